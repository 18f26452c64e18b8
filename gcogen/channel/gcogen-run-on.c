/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-prefetcher-private.h>
#include <gcogen/channel/gcogen-run-on.h>

/**
 * SECTION:gcogen-run-on
 * @title: Running elsewhere
 * @short_description: A generator on another scheduler, consumed here
 *
 * gcogen_generator_run_on() moves the work of any generator, a whole pipeline included, to another
 * scheduler, and lets it run ahead of its consumer.
 */

/* Pulls upstream and writes to the channel, on the other scheduler. It may outlive its generator. */
typedef struct
{
  GcogenWaiter waiter;
  GcogenIter iter;
  GcogenChannel *channel;
  GcogenScheduler *scheduler; /* as it was given: a pool would shut down with its last reference */
  GcogenThread *thread;       /* where it ran last; any thread may read it */
  guint8 *cursor;
  guint8 *limit;
  GcogenSlice summons; /* only the channel raises it */
  GError *error;
  gboolean is_over;
} Pump;

G_DECLARE_FINAL_TYPE (GcogenRunOn, gcogen_run_on, GCOGEN, RUN_ON, GcogenPrefetcher)

struct _GcogenRunOn
{
  GcogenPrefetcher parent_instance;
  Pump *pump;
};

G_DEFINE_FINAL_TYPE (GcogenRunOn, gcogen_run_on, GCOGEN_TYPE_PREFETCHER)

/* Returns whether there is room. */
static gboolean
turn (Pump *self, gboolean flush)
{
  GcogenTurn outcome;

  __atomic_store_n (&self->summons.over, 0, __ATOMIC_RELAXED);
  outcome = gcogen_channel_turn (self->channel, flush);
  self->is_over |= outcome == GCOGEN_TURN_CLOSED;
  return outcome == GCOGEN_TURN_ROOM;
}

static void
fetch (Pump *self)
{
  gboolean has_room = turn (self, FALSE);

  while (has_room)
    {
      GcogenRun run;
      GcogenStatus status = gcogen_iter_pull (&self->iter, &self->waiter, &run, &self->error);
      gboolean is_flushed = (run.flags & GCOGEN_RUN_FLUSHED) != 0;

      if (status != GCOGEN_STATUS_READY)
        {
          self->is_over = status != GCOGEN_STATUS_PENDING;
          turn (self, TRUE);
          return;
        }

      gcogen_prefetch (&self->iter, &self->cursor, self->limit);
      if (self->cursor == self->limit || is_flushed || gcogen_slice_is_raised (&self->summons))
        has_room = turn (self, is_flushed);
      if (has_room && gcogen_waiter_need_preempt (&self->waiter))
        {
          gcogen_waiter_wake (&self->waiter);
          return;
        }
    }
}

static void
pump (GcogenWaiter *waiter)
{
  Pump *self = (Pump *) waiter;

  __atomic_store_n (&self->thread, gcogen_thread_get (), __ATOMIC_RELAXED);
  if (!self->is_over && waiter->is_orphaned)
    {
      gcogen_scheduler_get_refusal (waiter->scheduler, &self->error);
      self->is_over = TRUE;
    }
  if (!self->is_over)
    fetch (self);

  if (!self->is_over || !gcogen_iter_close (&self->iter, waiter))
    return;

  gcogen_channel_finish (self->channel, g_steal_pointer (&self->error));
  g_clear_pointer (&self->channel, gcogen_channel_unref);
  g_clear_object (&self->scheduler);
  gcogen_waiter_retire (waiter);
}

static gboolean
run_on_start (GcogenPrefetcher *prefetcher, GError **error)
{
  Pump *self = ((GcogenRunOn *) prefetcher)->pump;

  self->channel = gcogen_channel_ref (prefetcher->channel);
  self->waiter.scheduler = g_object_ref (gcogen_scheduler_pin (self->scheduler));
  gcogen_channel_attach (self->channel,
                         &(GcogenWriter){ &self->cursor, &self->limit, &self->summons,
                                          gcogen_waiter_ref (&self->waiter) });
  gcogen_waiter_wake (&self->waiter);
  return TRUE;
}

static gboolean
run_on_discard (GcogenPrefetcher *prefetcher, GcogenWaiter *waiter)
{
  Pump *self = ((GcogenRunOn *) prefetcher)->pump;

  g_clear_object (&self->scheduler);
  return gcogen_iter_close (&self->iter, waiter);
}

static void
run_on_note_if_stuck (GcogenPrefetcher *prefetcher, GcogenWaiter *waiter)
{
  Pump *self = ((GcogenRunOn *) prefetcher)->pump;
  GMainContext *context = gcogen_scheduler_get_context (self->waiter.scheduler);

  if (__atomic_load_n (&self->thread, __ATOMIC_RELAXED) == gcogen_thread_get ()
      || (context != NULL && g_main_context_is_owner (context)))
    gcogen_waiter_follow (waiter, self->waiter.scheduler);
}

static void
gcogen_run_on_finalize (GObject *object)
{
  gcogen_waiter_unref (&GCOGEN_RUN_ON (object)->pump->waiter);

  G_OBJECT_CLASS (gcogen_run_on_parent_class)->finalize (object);
}

static void
gcogen_run_on_class_init (GcogenRunOnClass *klass)
{
  GcogenPrefetcherClass *prefetcher_class = GCOGEN_PREFETCHER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gcogen_run_on_finalize;
  prefetcher_class->start = run_on_start;
  prefetcher_class->discard = run_on_discard;
  prefetcher_class->note_if_stuck = run_on_note_if_stuck;
}

static void
gcogen_run_on_init (GcogenRunOn *self)
{
  self->pump = gcogen_waiter_alloc (sizeof *self->pump, NULL, pump);
}

/**
 * gcogen_generator_run_on:
 * @self: a generator that has not been pulled
 * @scheduler: where to run it
 * @buffer: (nullable): a buffer that is not in use, or %NULL for a ring
 *
 * Makes a generator with the elements of @self. From its first pull on, @self runs on @scheduler
 * until @buffer is full, and goes on whenever there is room again. Closing the result closes @self, on
 * @scheduler. If that shuts down, the result fails with %G_IO_ERROR_CLOSED.
 *
 * Returns: (transfer full): the generator
 */
GcogenGenerator *
gcogen_generator_run_on (GcogenGenerator *self, GcogenScheduler *scheduler, GcogenBuffer *buffer)
{
  GcogenFront *front = gcogen_generator_get_front (self);
  GcogenRunOn *result;

  g_return_val_if_fail (front != NULL, NULL);
  g_return_val_if_fail (GCOGEN_IS_SCHEDULER (scheduler), NULL);
  g_return_val_if_fail (buffer == NULL || GCOGEN_IS_BUFFER (buffer), NULL);

  result = gcogen_prefetcher_new (gcogen_run_on_get_type (), front->type, buffer);
  result->pump->scheduler = g_object_ref (scheduler);
  gcogen_iter_init (&result->pump->iter, self);
  return (GcogenGenerator *) result;
}
