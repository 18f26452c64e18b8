/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/scheduler/gcogen-inbox-private.h>
#include <gcogen/scheduler/gcogen-tenancy-private.h>

#define ENDED 1
#define ONE_TENANT 2

struct _GcogenTenancy
{
  int state; /* a sum of the two above */
  GcogenInbox retries;
};

static GQuark tenancy_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-tenancy", tenancy)

GcogenTenancy *
gcogen_tenancy_get (GcogenScheduler *scheduler)
{
  GObject *object = G_OBJECT (scheduler);
  GcogenTenancy *self;

  while (G_UNLIKELY ((self = g_object_get_qdata (object, tenancy_quark ())) == NULL))
    {
      self = g_new0 (GcogenTenancy, 1);
      if (!g_object_replace_qdata (object, tenancy_quark (), NULL, self, g_free, NULL))
        g_free (self);
    }
  return self;
}

gboolean
gcogen_tenancy_enter (GcogenTenancy *self)
{
  int state;

  do
    state = g_atomic_int_get (&self->state);
  while ((state & ENDED) == 0
         && !g_atomic_int_compare_and_exchange (&self->state, state, state + ONE_TENANT));
  return (state & ENDED) == 0;
}

static void
call_retries (GcogenTenancy *self)
{
  GcogenWorkQueue retries = { NULL, NULL };
  GcogenWork *work;

  gcogen_inbox_take (&self->retries, &retries, FALSE);
  while ((work = gcogen_work_queue_pop (&retries)) != NULL)
    work->func (work, TRUE);
}

void
gcogen_tenancy_leave (GcogenTenancy *self)
{
  if (g_atomic_int_add (&self->state, -ONE_TENANT) == ENDED + ONE_TENANT)
    call_retries (self);
}

void
gcogen_tenancy_end (GcogenTenancy *self)
{
  __atomic_fetch_or (&self->state, ENDED, __ATOMIC_SEQ_CST);
}

gboolean
gcogen_tenancy_has_ended (GcogenTenancy *self)
{
  return (g_atomic_int_get (&self->state) & ENDED) != 0;
}

gboolean
gcogen_tenancy_take_over (GcogenTenancy *self, GcogenWork *retry)
{
  gcogen_tenancy_end (self);
  if (g_atomic_int_get (&self->state) == ENDED)
    return TRUE;

  gcogen_inbox_push (&self->retries, retry);
  /* The last tenant may have left just before the push. */
  if (g_atomic_int_get (&self->state) == ENDED)
    call_retries (self);
  return FALSE;
}
