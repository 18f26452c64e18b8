/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-consumer-private.h>
#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>

/**
 * SECTION:gcogen-consume
 * @title: Consuming
 * @short_description: GIO-style pulls, batches and closing
 *
 * These calls give elements as #GValue, and work from any language.
 *
 * An asynchronous one calls back on the caller's thread-default context, and never inside the call
 * that started it. Its blocking twin waits as a #GcogenIter does, so in a fiber it suspends.
 *
 * While one pull is pending, another fails with %G_IO_ERROR_PENDING. After a close, pulls fail with
 * %G_IO_ERROR_CLOSED. Cancelling a pull loses nothing: the next one goes on where it was.
 */

GcogenOperation *
gcogen_consumer_new (const GcogenOperationFuncs *funcs, GcogenGenerator *generator, gpointer tag,
                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GcogenOperation *operation =
    gcogen_operation_new (funcs, generator, tag, cancellable, callback, user_data);
  GcogenIter *iter = operation->data;

  gcogen_iter_init (iter, generator);
  if (!gcogen_front_claim (iter, NULL))
    gcogen_iter_take_error (iter, &operation->error);
  return operation;
}

void
gcogen_consumer_stop (GcogenOperation *operation)
{
  gcogen_iter_clear (operation->data);
}

gboolean
gcogen_consumer_must_give_way (GcogenOperation *operation)
{
  if (!gcogen_waiter_need_preempt (operation->waiter)
      && !g_cancellable_is_cancelled (operation->cancellable))
    return FALSE;
  gcogen_waiter_wake (operation->waiter);
  return TRUE;
}

GcogenStatus
gcogen_consumer_poll (GcogenOperation *operation)
{
  GcogenIter *iter = operation->data;
  GcogenStatus status;

  while ((status = gcogen_iter_poll (iter, operation->waiter)) == GCOGEN_STATUS_READY
         && iter->cursor == iter->limit)
    if (gcogen_consumer_must_give_way (operation))
      return GCOGEN_STATUS_PENDING;

  if (status == GCOGEN_STATUS_ERROR)
    gcogen_iter_take_error (iter, &operation->error);
  return status;
}

/* These calls look at the cancellable themselves, so the iter needs no handler on it. */
gboolean
gcogen_consumer_init_blocking (GcogenIter *iter, GcogenGenerator *generator,
                               GCancellable *cancellable)
{
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);

  gcogen_iter_init (iter, generator);
  if (cancellable != NULL)
    gcogen_hop ((GcogenHopFunc) g_object_ref, iter->cancellable = cancellable);
  return iter->front != NULL;
}

/**
 * gcogen_generator_keep_on_thread:
 * @self: a generator that has not been pulled
 * @context: (nullable): a context that the calling thread runs, or %NULL for the global default
 *
 * Has the generator's code, and so its callbacks and its cleanup, run only on the calling thread. A
 * pull or a close from another thread is carried out from @context.
 */
void
gcogen_generator_keep_on_thread (GcogenGenerator *self, GMainContext *context)
{
  GcogenFront *front = gcogen_generator_get_front (self);
  GcogenScheduler *home = gcogen_scheduler_get_for_context (context);

  g_return_if_fail (front != NULL && !front->has_started);

  g_mutex_lock (&front->lock);
  g_set_object (&front->home, home);
  front->home_thread = gcogen_thread_get ();
  front->home_serial = front->home_thread->serial;
  g_mutex_unlock (&front->lock);
}
