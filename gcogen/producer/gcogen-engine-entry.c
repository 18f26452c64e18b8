/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/producer/gcogen-engine-entry-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>

static gboolean
has_lost_context (GcogenScheduler *scheduler)
{
  return GCOGEN_IS_MAIN_SCHEDULER (scheduler) && gcogen_scheduler_get_context (scheduler) == NULL;
}

/* Nobody can wake it, and nothing that it has waited for is left on its scheduler. */
static gboolean
can_change_scheduler (GcogenCoro *coro)
{
  return g_atomic_int_get (&coro->waiter.ref_count) == 1
         && ((!coro->has_parked && coro->extra == NULL)
             || (has_lost_context (coro->waiter.scheduler) && !coro->waiter.is_orphaned));
}

/* The producer takes the scheduler of its first pull, and keeps it unless it can still change. */
void
gcogen_engine_choose_scheduler (GcogenEngine *self, GcogenWaiter *waiter, GcogenSlice *slice)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenWaiter *own = &coro->waiter;

  if (own->scheduler != NULL && !gcogen_state_is_closing (waiter->passage.state)
      && can_change_scheduler (coro))
    {
      /* It has no slice if its first pull had to wait for a turn. A new thread may have the record of
       * one that has ended. */
      if (gcogen_coro_get_slice (coro) == NULL
          || gcogen_coro_get_slice (coro)->thread != slice->thread
          || (!gcogen_scheduler_is_private (own->scheduler)
              && gcogen_shutdown_guard_has_lost_owner (gcogen_shutdown_guard_get (own->scheduler))))
        g_clear_object (&own->scheduler);
      else if (gcogen_scheduler_is_private (own->scheduler) && waiter->scheduler != NULL
               && !gcogen_scheduler_is_private (waiter->scheduler))
        {
          g_set_object (&gcogen_engine_get_extra (self)->aside, own->scheduler);
          g_clear_object (&own->scheduler);
        }
    }

  if (own->scheduler != NULL)
    gcogen_waiter_run_too (waiter, own->scheduler);
  else
    own->scheduler = gcogen_scheduler_take_ref (gcogen_waiter_bind (waiter));
}

/* Once its own context has been freed, the producer's calls go to a private one. Whoever waits for the
 * producer runs that, which is not so for the thread default. */
static GcogenScheduler *
get_scheduler_for_calls (GcogenEngine *self)
{
  GcogenScheduler *own = self->producer.coro.waiter.scheduler;

  if (!has_lost_context (own))
    return self->producer.coro.waiter.is_orphaned ? NULL : own;

  if (gcogen_engine_get_extra (self)->aside == NULL)
    self->extra->aside = gcogen_private_scheduler_acquire ();
  gcogen_private_scheduler_reserve (self->extra->aside);
  return self->extra->aside;
}

/* If the context of a thread that has ended were freed, the cleanup thread would run the producer's wakes
 * while this one is inside it. */
static void
adopt_context (GcogenEngine *self, GcogenScheduler *scheduler, GMainContext *context)
{
  if (GCOGEN_IS_MAIN_SCHEDULER (scheduler)
      && gcogen_shutdown_guard_has_lost_owner (gcogen_shutdown_guard_get (scheduler))
      && self->producer.coro.status != GCOGEN_CORO_FINISHED
      && gcogen_engine_get_extra (self)->adopted == NULL)
    self->extra->adopted = g_main_context_ref (context);
}

static gboolean
borrow_context (GcogenEngine *self, GcogenWaiter *waiter, GcogenEngineEntry *entry)
{
  GcogenScheduler *scheduler = waiter->is_orphaned ? NULL : get_scheduler_for_calls (self);
  GMainContext *context = scheduler != NULL ? gcogen_scheduler_try_open (scheduler) : NULL;
  GcogenThread *thread = gcogen_thread_get ();

  if (context == NULL
      || (thread->borrowed_context == NULL && context == gcogen_context_get_thread_default ()))
    return TRUE;

  if (gcogen_context_borrow (context, &entry->borrow))
    {
      entry->context = context;
      entry->borrowed_fiber = thread->borrowed_fiber;
      thread->borrowed_fiber = thread->fiber;
      adopt_context (self, scheduler, context);
    }
  else if (gcogen_scheduler_is_unattended (scheduler))
    {
      gcogen_callback_lock_wait (scheduler, waiter);
      return FALSE;
    }
  return TRUE;
}

/* After a shutdown the producer's wakes run on the cleanup thread, which owning a context does not stop. */
gboolean
gcogen_engine_borrow_context (GcogenEngine *self, GcogenWaiter *waiter, GcogenEngineEntry *entry)
{
  GcogenScheduler *own = self->producer.coro.waiter.scheduler;

  if (!gcogen_scheduler_is_private (own) && !gcogen_callback_lock_try (&entry->lock, own, waiter))
    return FALSE;
  if (borrow_context (self, waiter, entry))
    return TRUE;
  if (entry->lock.scheduler != NULL)
    gcogen_callback_lock_release (&entry->lock);
  return FALSE;
}

#define MAX_LAST_TURNS 8

/* A private context ends with its producer. Libraries leave the end of their cleanup in idles there:
 * libsoup would never give a connection back to its session. */
static void
run_last_turns (gpointer context)
{
  for (guint i = 0; i < MAX_LAST_TURNS && g_main_context_iteration (context, FALSE); i++)
    ;
}

void
gcogen_engine_return_context (GcogenEngine *self, const GcogenEngineEntry *entry)
{
  if (self->producer.coro.status == GCOGEN_CORO_FINISHED && self->producer.coro.has_parked
      && gcogen_scheduler_is_private (self->producer.coro.waiter.scheduler))
    gcogen_hop (run_last_turns, entry->context);
  gcogen_thread_get ()->borrowed_fiber = entry->borrowed_fiber;
  gcogen_context_return (&entry->borrow);
}
