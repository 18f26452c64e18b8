/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-prefetcher-private.h>
#include <gcogen/channel/gcogen-run-on.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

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
  guint8 *cursor;
  guint8 *limit;
  GcogenTextStore store;
  GcogenTextStore *text;     /* that, if the channel takes it */
  GcogenSlice flush_request; /* only the channel raises it */
  GError *error;
  GcogenLatch *done;
  gboolean is_over;
} Feeder;

G_DECLARE_FINAL_TYPE (GcogenRunOn, gcogen_run_on, GCOGEN, RUN_ON, GcogenPrefetcher)

struct _GcogenRunOn
{
  GcogenPrefetcher parent_instance;
  Feeder *feeder;
  GcogenLatch *done;
};

G_DEFINE_FINAL_TYPE (GcogenRunOn, gcogen_run_on, GCOGEN_TYPE_PREFETCHER)

/* Returns whether there is room. */
static gboolean
next_window (Feeder *self, gboolean flush)
{
  GcogenWindowStatus outcome;

  __atomic_store_n (&self->flush_request.over, 0, __ATOMIC_RELAXED);
  outcome = gcogen_channel_next_window (self->channel, flush);
  self->is_over |= outcome == GCOGEN_WINDOW_CLOSED;
  return outcome == GCOGEN_WINDOW_OPEN;
}

static void
fetch (Feeder *self)
{
  gboolean has_room = next_window (self, FALSE);

  while (has_room)
    {
      GcogenRun run;
      GcogenStatus status = gcogen_iter_pull (&self->iter, &self->waiter, &run, &self->error);
      gboolean is_flushed = (run.flags & GCOGEN_RUN_FLUSHED) != 0;

      if (status != GCOGEN_STATUS_READY)
        {
          self->is_over = status != GCOGEN_STATUS_PENDING;
          next_window (self, TRUE);
          return;
        }

      gcogen_prefetch (&self->iter, &self->cursor, self->limit, self->text);
      if (self->cursor == self->limit || is_flushed
          || gcogen_slice_is_raised (&self->flush_request))
        has_room = next_window (self, is_flushed);
      if (has_room && gcogen_waiter_need_preempt (&self->waiter))
        {
          gcogen_waiter_wake (&self->waiter);
          return;
        }
    }
}

static void
feed (GcogenWaiter *waiter)
{
  Feeder *self = (Feeder *) waiter;

  if (!self->is_over && waiter->is_orphaned)
    {
      gcogen_scheduler_get_refusal (waiter->scheduler, &self->error);
      self->is_over = TRUE;
    }
  if (!self->is_over)
    fetch (self);

  if (!self->is_over
      || gcogen_iter_poll_close (&self->iter, waiter, GCOGEN_CLOSE_SKIP_THREADS)
           != GCOGEN_CLOSE_DONE)
    return;

  /* The end does not wait for thread producers, but a close does. */
  gcogen_channel_finish (self->channel, g_steal_pointer (&self->error));
  if (gcogen_iter_poll_close (&self->iter, waiter, GCOGEN_CLOSE_NONE) != GCOGEN_CLOSE_DONE)
    return;

  gcogen_iter_clear (&self->iter);
  g_clear_pointer (&self->channel, gcogen_channel_unref);
  gcogen_latch_open (self->done);
  gcogen_latch_unref (self->done);
  g_clear_object (&self->scheduler);
  gcogen_waiter_retire (waiter);
}

static gboolean
run_on_start (GcogenPrefetcher *prefetcher, GError **error)
{
  Feeder *self = ((GcogenRunOn *) prefetcher)->feeder;

  self->channel = gcogen_channel_ref (prefetcher->channel);
  self->waiter.scheduler = g_object_ref (gcogen_scheduler_pin (self->scheduler));
  self->done = gcogen_latch_new (&self->waiter);
  ((GcogenRunOn *) prefetcher)->done = gcogen_latch_ref (self->done);
  if (gcogen_channel_attach (self->channel,
                             &(GcogenWriter) { &self->cursor, &self->limit, &self->flush_request,
                                               &self->store, gcogen_waiter_ref (&self->waiter) }))
    self->text = &self->store;
  gcogen_waiter_wake (&self->waiter);
  return TRUE;
}

static gboolean
run_on_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenPrefetcher *prefetcher = (GcogenPrefetcher *) generator;
  Feeder *self = ((GcogenRunOn *) generator)->feeder;
  gboolean is_in_unref = waiter->passage.is_in_unref;

  if (!prefetcher->has_started)
    {
      g_clear_object (&self->scheduler);
      gcogen_channel_finish (prefetcher->channel, NULL);
      gcogen_channel_close (prefetcher->channel, NULL);
      return gcogen_iter_close (&self->iter, waiter);
    }

  /* The feeder cleans up by itself, so an unref need not leave anybody waiting for it. */
  if (!gcogen_channel_close (prefetcher->channel, is_in_unref ? NULL : waiter) && !is_in_unref)
    {
      gcogen_waiter_wait_for (waiter, &self->waiter);
      return FALSE;
    }
  gcogen_state_close_after (waiter, ((GcogenRunOn *) generator)->done);
  return TRUE;
}

static GcogenWaiter *
run_on_get_writer (GcogenPrefetcher *prefetcher)
{
  return &((GcogenRunOn *) prefetcher)->feeder->waiter;
}

static void
gcogen_run_on_finalize (GObject *object)
{
  g_clear_pointer (&GCOGEN_RUN_ON (object)->done, gcogen_latch_unref);
  gcogen_waiter_unref (&GCOGEN_RUN_ON (object)->feeder->waiter);

  G_OBJECT_CLASS (gcogen_run_on_parent_class)->finalize (object);
}

static void
gcogen_run_on_class_init (GcogenRunOnClass *klass)
{
  GcogenPrefetcherClass *prefetcher_class = GCOGEN_PREFETCHER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gcogen_run_on_finalize;
  prefetcher_class->start = run_on_start;
  prefetcher_class->get_writer = run_on_get_writer;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->close = run_on_close;
}

static void
gcogen_run_on_init (GcogenRunOn *self)
{
  self->feeder = gcogen_waiter_alloc (sizeof *self->feeder, NULL, feed);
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
 * It keeps references of its own to its arguments. Any thread may pull the result.
 *
 * Returns: (transfer full): the generator
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_run_on (GcogenGenerator *self, GcogenScheduler *scheduler, GcogenBuffer *buffer)
{
  static const GcogenStateFuncs funcs = { .is_thread_safe = TRUE };
  GcogenState *state = gcogen_generator_get_state (self);
  GcogenRunOn *result;

  g_return_val_if_fail (state != NULL, NULL);
  g_return_val_if_fail (GCOGEN_IS_SCHEDULER (scheduler), NULL);
  g_return_val_if_fail (buffer == NULL || GCOGEN_IS_BUFFER (buffer), NULL);

  result = gcogen_prefetcher_new (gcogen_run_on_get_type (), gcogen_state_get_element_type (state),
                                  buffer, &funcs);
  result->feeder->scheduler = g_object_ref (scheduler);
  gcogen_iter_init (&result->feeder->iter, self);
  return (GcogenGenerator *) result;
}
