/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>

/**
 * SECTION:gcogen-consume
 * @title: Consuming
 * @short_description: GIO-style pulls, batches and closing
 *
 * These calls give elements as #GValue, and work from any language.
 *
 * An asynchronous one calls back on the caller's thread-default context, and never inside the call
 * that started it. Its blocking form waits as a #GcogenIter does, so in a fiber it suspends.
 *
 * While one pull is pending, another fails with %G_IO_ERROR_PENDING. After a close, pulls fail with
 * %G_IO_ERROR_CLOSED. Cancelling a pull loses nothing: the next one goes on where it was.
 */

GcogenOperation *
gcogen_pull_operation_new (const GcogenOperationFuncs *funcs, GcogenGenerator *generator,
                           gpointer tag, GCancellable *cancellable, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  GcogenOperation *operation =
    gcogen_operation_new (funcs, generator, tag, cancellable, callback, user_data);
  GcogenIter *iter = operation->data;

  gcogen_iter_init (iter, generator);
  if (!gcogen_consumer_claim (gcogen_iter_get_consumer (iter)))
    gcogen_consumer_take_error (gcogen_iter_get_consumer (iter), &operation->error);
  return operation;
}

void
gcogen_pull_operation_stop (GcogenOperation *operation)
{
  gcogen_iter_clear (operation->data);
}

gboolean
gcogen_pull_operation_must_give_way (GcogenOperation *operation)
{
  if (!gcogen_waiter_need_preempt (operation->waiter)
      && !g_cancellable_is_cancelled (operation->cancellable))
    return FALSE;
  gcogen_waiter_wake (operation->waiter);
  return TRUE;
}

GcogenStatus
gcogen_pull_operation_poll (GcogenOperation *operation)
{
  GcogenConsumer *consumer = operation->data;
  GcogenStatus status;

  while ((status = gcogen_consumer_poll (consumer, operation->waiter)) == GCOGEN_STATUS_READY
         && consumer->cursor == consumer->limit)
    if (gcogen_pull_operation_must_give_way (operation))
      return GCOGEN_STATUS_PENDING;

  if (status == GCOGEN_STATUS_ERROR)
    gcogen_consumer_take_error (consumer, &operation->error);
  return status;
}

/* These calls look at the cancellable themselves, so the iter needs no handler on it. */
gboolean
gcogen_iter_init_for_call (GcogenIter *iter, GcogenGenerator *generator, GCancellable *cancellable)
{
  g_return_val_if_fail (cancellable == NULL || G_IS_CANCELLABLE (cancellable), FALSE);

  gcogen_iter_init (iter, generator);
  if (cancellable != NULL)
    gcogen_hop ((GcogenHopFunc) g_object_ref,
                gcogen_iter_get_consumer (iter)->cancellable = cancellable);
  return gcogen_iter_get_consumer (iter)->state != NULL;
}

/**
 * gcogen_generator_keep_on_thread:
 * @self: a generator that has not been pulled
 * @context: (nullable): a context that the calling thread runs, or %NULL for the global default
 *
 * Has the generator's code, and so its callbacks and its cleanup, run only on the calling thread. A
 * pull or a close from another thread is carried out from @context.
 *
 * Since: 1.0
 */
void
gcogen_generator_keep_on_thread (GcogenGenerator *self, GMainContext *context)
{
  GcogenState *state = gcogen_generator_get_state (self);

  g_return_if_fail (state != NULL && gcogen_state_is_new (state));

  gcogen_state_set_owner (state, gcogen_scheduler_get_for_context (context));
}
