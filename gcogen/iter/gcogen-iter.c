/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/iter/gcogen-iter-private.h>

/**
 * SECTION:gcogen-iter
 * @title: GcogenIter
 * @short_description: Consuming a generator in a loop
 *
 * The fastest way to consume: while there are elements at hand, a pull is a few inline instructions.
 *
 * When there are none, a pull in a fiber suspends that fiber, and one in GCOGEN_AWAIT_ITER() that
 * frame. In plain code it blocks, on a private context, and runs none of the application's sources.
 *
 * An element is borrowed until the next pull or a close; gcogen_iter_steal() keeps it. A pull of the
 * wrong type fails with %G_IO_ERROR_INVALID_ARGUMENT. Neither that nor a cancellation loses anything.
 */

/* Lets a cancel handler reach an iter. Disconnecting does not wait for one that is running. */
typedef struct
{
  GMutex lock;
  GcogenConsumer *consumer;
  gulong handler_id;
} CancelWatch;

/**
 * gcogen_iter_init: (skip)
 * @iter: an iter that has not been started, or has been cleared
 * @generator: a generator
 *
 * Starts @iter on @generator, and takes a reference. From its first pull until it is cleared, @iter
 * is the generator's one consumer, and other pulls fail with %G_IO_ERROR_PENDING.
 *
 * Since: 1.0
 */
void
gcogen_iter_init (GcogenIter *iter, GcogenGenerator *generator)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);

  gcogen_zero (self, sizeof *self);
  self->state = gcogen_generator_get_state (generator);
  if (self->state == NULL)
    return;

  self->element_type = gcogen_state_get_element_type (self->state);
  gcogen_state_ref (self->state);
}

static void
on_cancelled (GCancellable *cancellable, CancelWatch *watch)
{
  g_mutex_lock (&watch->lock);
  if (watch->consumer != NULL)
    gcogen_consumer_interrupt (watch->consumer);
  g_mutex_unlock (&watch->lock);
}

static void
free_watch (gpointer data, GClosure *closure)
{
  g_mutex_clear (&((CancelWatch *) data)->lock);
  g_free (data);
}

/**
 * gcogen_iter_set_cancellable: (skip)
 * @iter: an iter that has been started
 * @cancellable: (nullable): a cancellable, or %NULL for none
 *
 * Makes pulls fail with %G_IO_ERROR_CANCELLED while @cancellable is cancelled. The generator is not
 * affected: after a reset, or with another cancellable, the next pull goes on where it was.
 *
 * Since: 1.0
 */
void
gcogen_iter_set_cancellable (GcogenIter *iter, GCancellable *cancellable)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  CancelWatch *watch = self->cancel_watch;

  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  /* The blocking calls on a generator set a cancellable with no watch. */
  if (watch != NULL)
    {
      self->cancel_watch = NULL;
      g_mutex_lock (&watch->lock);
      watch->consumer = NULL;
      g_mutex_unlock (&watch->lock);
      g_signal_handler_disconnect (self->cancellable, watch->handler_id);
    }
  if (self->cancellable != NULL)
    {
      g_clear_signal_handler (&self->watch_id, self->cancellable);
      gcogen_hop (g_object_unref, g_steal_pointer (&self->cancellable));
    }
  if (cancellable == NULL)
    return;

  gcogen_hop ((GcogenHopFunc) g_object_ref, self->cancellable = cancellable);
  self->cancel_watch = watch = g_new0 (CancelWatch, 1);
  g_mutex_init (&watch->lock);
  watch->consumer = self;
  watch->handler_id = g_signal_connect_data (cancellable, "cancelled", G_CALLBACK (on_cancelled),
                                             watch, free_watch, 0);
  /* It may be cancelled already. */
  gcogen_consumer_disarm (self);
}

/**
 * gcogen_iter_clear: (skip)
 * @iter: an iter
 *
 * Ends @iter, and leaves it safe to clear again.
 *
 * After gcogen_iter_init(), the generator stays open if it has other references, and its next consumer
 * goes on from the next element.
 *
 * After gcogen_iter_start(), the producer is closed. If that has to wait, so does this call, as a pull
 * would: the producer's data may lie on the caller's stack. Only a frame cannot wait, and leaves the
 * close to go on by itself.
 *
 * Since: 1.0
 */
void
gcogen_iter_clear (GcogenIter *iter)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);

  if (G_UNLIKELY (self->cancellable != NULL))
    gcogen_iter_set_cancellable (iter, NULL);

  if (self->state != NULL && (self->shortcuts == NULL || !self->shortcuts->free (self)))
    {
      if (self->owns_generator && self->frame == NULL && !self->passes_runs_on)
        gcogen_iter_wait_for_close (iter, NULL);
      else if (self->owns_generator)
        gcogen_iter_poll_close (iter, NULL, GCOGEN_CLOSE_NONE);
      gcogen_consumer_release (self);
      gcogen_state_unref (g_steal_pointer (&self->state));
    }

  if (G_UNLIKELY (self->waiter != NULL))
    gcogen_waiter_retire (self->waiter);
  gcogen_zero (self, sizeof *self);
}

/**
 * gcogen_iter_close: (skip)
 * @iter: an iter
 * @waiter: whom to wake if the cleanup has to wait
 *
 * Closes the generator of @iter, for the `close` of an operator. It never waits. If the last pull
 * has found another consumer, the generator is left to that one.
 *
 * Returns: %TRUE once the cleanup is over, and @iter is cleared; otherwise call it again after the wake
 *
 * Since: 1.0
 */
gboolean
gcogen_iter_close (GcogenIter *iter, GcogenWaiter *waiter)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  GcogenState *caller = waiter != NULL ? waiter->passage.state : NULL;

  if (gcogen_iter_poll_close (iter, waiter, caller != NULL ? GCOGEN_CLOSE_SKIP_THREADS : 0)
      != GCOGEN_CLOSE_DONE)
    {
      /* Only a close virtual is sure to be called again after the wake. */
      if (waiter != NULL && (caller == NULL || !gcogen_state_is_closing (caller)))
        gcogen_state_go_on_closing (self->state, waiter);
      return FALSE;
    }

  if (caller != NULL && self->state != NULL)
    gcogen_state_close_after (waiter, gcogen_state_get_threads (self->state));
  self->owns_generator = FALSE;
  gcogen_iter_clear (iter);
  return TRUE;
}
