/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-call-scope-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

/* How many of the newest sources to look at. */
#define MAX_NEW_SOURCES 64

/* A context numbers its sources in order. */
static guint
take_source_id (void)
{
  static GSourceFuncs never_ready;
  g_autoptr (GSource) source = g_source_new (&never_ready, sizeof (GSource));
  guint id = g_source_attach (source, NULL);

  g_source_destroy (source);
  return id;
}

void
gcogen_new_sources_begin (GcogenNewSources *self)
{
  *self = (GcogenNewSources) { take_source_id () + 1 };
}

/* On any other thread, taking an ID would wake the main loop. */
void
gcogen_new_sources_begin_for (GcogenNewSources *self, GcogenWaiter *waiter)
{
  if (gcogen_scheduler_is_private (waiter->scheduler)
      && gcogen_context_is_ours (g_main_context_default ()))
    gcogen_new_sources_begin (self);
  else
    *self = (GcogenNewSources) { 0 };
}

void
gcogen_new_sources_end (GcogenNewSources *self)
{
  if (self->first != 0 && self->end == 0)
    self->end = take_source_id ();
}

static void
wait_for_main_context (GcogenWaiter *waiter)
{
  gcogen_waiter_may_wait_for_context (waiter, g_main_context_default (), gcogen_thread_get (),
                                      FALSE);
}

/* Nothing says whether such a source will answer, or only reports progress while a thread does. */
void
gcogen_new_sources_follow (const GcogenNewSources *self, GcogenWaiter *waiter)
{
  guint id = self->first != 0 && self->end == 0 ? take_source_id () : self->end;

  for (guint n = 0; n < MAX_NEW_SOURCES && id > self->first; n++)
    if (g_main_context_find_source_by_id (NULL, --id) != NULL)
      {
        wait_for_main_context (waiter);
        return;
      }
}

void
gcogen_call_scope_enter (GcogenCallScope *self, GcogenWaiter *waiter)
{
  self->entered = gcogen_context_enter (gcogen_waiter_get_context (waiter));
  gcogen_new_sources_begin_for (&self->sources, waiter);
}

void
gcogen_call_scope_leave (GcogenCallScope *self)
{
  gcogen_new_sources_end (&self->sources);
  gcogen_context_leave (g_steal_pointer (&self->entered));
}

/* libdex queues its work on sources that it keeps, so no single call shows that it is libdex's. */
void
gcogen_call_scope_follow (const GcogenCallScope *self, GcogenWaiter *waiter)
{
  if (self->sources.first != 0 && g_type_from_name ("DexAsyncResult") != G_TYPE_INVALID)
    wait_for_main_context (waiter);
  else
    gcogen_new_sources_follow (&self->sources, waiter);
}
