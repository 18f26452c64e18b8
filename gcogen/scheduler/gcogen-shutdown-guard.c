/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/scheduler/gcogen-inbox-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>

#define ENDED 1
#define ONE_INSIDE 2

struct _GcogenShutdownGuard
{
  int state; /* a sum of the two above */
  GcogenInbox retries;
  GcogenThread *owner;
  guint owner_serial;
  GcogenThread *lock_holder;
};

static GQuark guard_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-shutdown-guard", guard)

GcogenShutdownGuard *
gcogen_shutdown_guard_get (GcogenScheduler *scheduler)
{
  GObject *object = G_OBJECT (scheduler);
  GcogenShutdownGuard *self;

  while (G_UNLIKELY ((self = g_object_get_qdata (object, guard_quark ())) == NULL))
    {
      self = g_new0 (GcogenShutdownGuard, 1);
      if (!g_object_replace_qdata (object, guard_quark (), NULL, self, g_free, NULL))
        g_free (self);
    }
  return self;
}

void
gcogen_shutdown_guard_set_owner (GcogenShutdownGuard *self, GcogenThread *thread)
{
  __atomic_store_n (&self->owner_serial, thread->serial, __ATOMIC_RELAXED);
  __atomic_store_n (&self->owner, thread, __ATOMIC_RELEASE);
}

GcogenThread *
gcogen_shutdown_guard_get_owner (GcogenShutdownGuard *self)
{
  GcogenThread *owner = __atomic_load_n (&self->owner, __ATOMIC_ACQUIRE);

  return gcogen_thread_is_alive (owner, __atomic_load_n (&self->owner_serial, __ATOMIC_RELAXED))
           ? owner
           : NULL;
}

gboolean
gcogen_shutdown_guard_has_lost_owner (GcogenShutdownGuard *self)
{
  return g_atomic_pointer_get (&self->owner) != NULL
         && gcogen_shutdown_guard_get_owner (self) == NULL;
}

gboolean
gcogen_shutdown_guard_is_vacant (GcogenShutdownGuard *self)
{
  return g_atomic_int_get (&self->state) == ENDED;
}

gboolean
gcogen_shutdown_guard_enter (GcogenShutdownGuard *self)
{
  int state;

  do
    state = g_atomic_int_get (&self->state);
  while ((state & ENDED) == 0
         && !g_atomic_int_compare_and_exchange (&self->state, state, state + ONE_INSIDE));
  return (state & ENDED) == 0;
}

static void
call_retries (GcogenShutdownGuard *self)
{
  GcogenWorkQueue retries = { NULL, NULL };
  GcogenWork *work;

  gcogen_inbox_take (&self->retries, &retries, FALSE);
  while ((work = gcogen_work_queue_pop (&retries)) != NULL)
    work->func (work, TRUE);
}

void
gcogen_shutdown_guard_leave (GcogenShutdownGuard *self)
{
  if (g_atomic_int_add (&self->state, -ONE_INSIDE) == ENDED + ONE_INSIDE)
    call_retries (self);
}

GcogenThread **
gcogen_shutdown_guard_get_lock_holder (GcogenShutdownGuard *self)
{
  return &self->lock_holder;
}

void
gcogen_shutdown_guard_end (GcogenShutdownGuard *self)
{
  __atomic_fetch_or (&self->state, ENDED, __ATOMIC_SEQ_CST);
}

gboolean
gcogen_shutdown_guard_has_ended (GcogenShutdownGuard *self)
{
  return (g_atomic_int_get (&self->state) & ENDED) != 0;
}

gboolean
gcogen_shutdown_guard_take_over (GcogenShutdownGuard *self, GcogenWork *retry)
{
  gcogen_shutdown_guard_end (self);
  if (g_atomic_int_get (&self->state) == ENDED)
    return TRUE;

  gcogen_inbox_push (&self->retries, retry);
  /* The last one may have left just before the push. */
  if (g_atomic_int_get (&self->state) == ENDED)
    call_retries (self);
  return FALSE;
}
