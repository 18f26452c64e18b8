/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-delegation-private.h>
#include <gcogen/producer/gcogen-thread-generator-private.h>
#include <gcogen/scheduler/gcogen-blocking-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>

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

/* Goes on with the close of an iter's own producer after the iter has gone. */
typedef struct
{
  GcogenWaiter waiter;
  GcogenEngine *engine;
} Closer;

/* Lets a cancel handler reach an iter. Disconnecting does not wait for one that is running. */
typedef struct
{
  GMutex lock;
  GcogenIter *iter;
  gulong handler_id;
} Lookout;

/**
 * gcogen_iter_init: (skip)
 * @iter: an iter that has not been started, or has been cleared
 * @generator: a generator
 *
 * Starts @iter on @generator, and takes a reference. From its first pull until it is cleared, @iter
 * is the generator's one consumer, and other pulls fail with %G_IO_ERROR_PENDING.
 */
void
gcogen_iter_init (GcogenIter *iter, GcogenGenerator *generator)
{
  GcogenFront *front = gcogen_generator_get_front (generator);

  *iter = (GcogenIter){ .front = front };
  if (front == NULL)
    return;
  iter->element_type = front->type;
  gcogen_hop ((GcogenHopFunc) g_object_ref, generator);
}

void
gcogen_iter_start_ (GcogenIter *iter, GType element_type, GcogenBuffer *buffer,
                    const GcogenBody *body)
{
  const GcogenElementType *type = gcogen_element_type_get (element_type);

  gcogen_zero (iter, sizeof *iter);
  g_return_if_fail (type != NULL);
  g_return_if_fail (gcogen_body_is_valid (body));

  iter->element_type = type;
  if (G_LIKELY (body->kind != GCOGEN_KIND_THREAD_))
    iter->engine = gcogen_engine_new (type, buffer, body);
  else
    {
      iter->front = gcogen_generator_get_front (gcogen_thread_generator_new (type, buffer, body));
      iter->owns_generator = TRUE;
    }
}

static void
on_cancelled (GCancellable *cancellable, Lookout *lookout)
{
  g_mutex_lock (&lookout->lock);
  if (lookout->iter != NULL)
    gcogen_iter_interrupt (lookout->iter);
  g_mutex_unlock (&lookout->lock);
}

static void
free_lookout (gpointer data, GClosure *closure)
{
  g_mutex_clear (&((Lookout *) data)->lock);
  g_free (data);
}

/**
 * gcogen_iter_set_cancellable: (skip)
 * @iter: an iter that has been started
 * @cancellable: (nullable): a cancellable, or %NULL for none
 *
 * Makes pulls fail with %G_IO_ERROR_CANCELLED while @cancellable is cancelled. The generator is not
 * affected: after a reset, or with another cancellable, the next pull goes on where it was.
 */
void
gcogen_iter_set_cancellable (GcogenIter *iter, GCancellable *cancellable)
{
  Lookout *lookout = iter->lookout;

  g_return_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable));

  /* The blocking twins set a cancellable with no lookout. */
  if (lookout != NULL)
    {
      iter->lookout = NULL;
      g_mutex_lock (&lookout->lock);
      lookout->iter = NULL;
      g_mutex_unlock (&lookout->lock);
      g_signal_handler_disconnect (iter->cancellable, lookout->handler_id);
    }
  if (iter->cancellable != NULL)
    {
      g_clear_signal_handler (&iter->watch_id, iter->cancellable);
      gcogen_hop (g_object_unref, g_steal_pointer (&iter->cancellable));
    }
  if (cancellable == NULL)
    return;

  gcogen_hop ((GcogenHopFunc) g_object_ref, iter->cancellable = cancellable);
  iter->lookout = lookout = g_new0 (Lookout, 1);
  g_mutex_init (&lookout->lock);
  lookout->iter = iter;
  lookout->handler_id = g_signal_connect_data (cancellable, "cancelled", G_CALLBACK (on_cancelled),
                                               lookout, free_lookout, 0);
  /* It may be cancelled already. */
  gcogen_iter_disarm (iter);
}

static void
go_on_closing (GcogenWaiter *waiter)
{
  GcogenEngine *engine = ((Closer *) waiter)->engine;

  if (!gcogen_engine_close (engine, waiter))
    return;
  gcogen_engine_free (engine);
  gcogen_waiter_retire (waiter);
}

static void
close_later (GcogenEngine *engine)
{
  Closer *closer =
    gcogen_waiter_alloc (sizeof *closer, engine->producer.coro.waiter.scheduler, go_on_closing);

  closer->engine = engine;
  gcogen_waiter_hold (&closer->waiter);
  go_on_closing (&closer->waiter);
  if (closer->waiter.func != NULL && gcogen_scheduler_is_private (closer->waiter.scheduler))
    gcogen_blocking_leave_behind (&closer->waiter);
  gcogen_waiter_unref (&closer->waiter);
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
 */
void
gcogen_iter_clear (GcogenIter *iter)
{
  GcogenFront *front = iter->front;
  GcogenEngine *engine = iter->engine;

  if (G_UNLIKELY (iter->cancellable != NULL))
    gcogen_iter_set_cancellable (iter, NULL);

  if (G_UNLIKELY (front != NULL))
    {
      if (iter->owns_generator && iter->frame == NULL && !iter->passes_runs_on)
        gcogen_iter_wait_for_close (iter, NULL);
      gcogen_front_release (iter);
      gcogen_hop (g_object_unref, front->generator);
    }
  else if (engine != NULL)
    {
      if (G_LIKELY (engine->producer.coro.status == GCOGEN_CORO_FINISHED)
          || gcogen_engine_close (engine, NULL)
          || (iter->frame == NULL && !iter->passes_runs_on
              && gcogen_iter_wait_for_close (iter, NULL)))
        gcogen_engine_free (engine);
      else
        close_later (engine);
    }

  if (G_UNLIKELY (iter->waiter != NULL))
    gcogen_waiter_retire (iter->waiter);
  gcogen_zero (iter, sizeof *iter);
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
 */
gboolean
gcogen_iter_close (GcogenIter *iter, GcogenWaiter *waiter)
{
  iter->cursor = iter->limit = NULL;
  iter->direct = NULL;
  if (!gcogen_iter_poll_close (iter, waiter))
    return FALSE;
  gcogen_iter_clear (iter);
  return TRUE;
}
