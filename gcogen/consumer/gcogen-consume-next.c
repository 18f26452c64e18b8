/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/consumer/gcogen-value-batch-private.h>

typedef struct
{
  GcogenIter iter;
  guint max_values;
  GcogenValueBatch taken;
  const GValue *values;
  gsize n_values;
} Batch;

typedef struct
{
  GcogenIter iter;
  guint max_values;
  GcogenWaiter *waiter;
  GcogenValueBatch *taken;
} BlockingBatch;

static void
refill (gpointer data)
{
  BlockingBatch *batch = data;

  gcogen_value_batch_empty (batch->taken);
  gcogen_value_batch_gather (batch->taken, &batch->iter, batch->waiter, batch->max_values);
}

static GcogenStatus
pull_blocking (GcogenGenerator *self, guint max_values, const GValue **values, gsize *n_values,
               GCancellable *cancellable, GError **error)
{
  BlockingBatch batch = { .max_values = max_values };
  GcogenStatus status = GCOGEN_STATUS_READY;
  GError *failure = NULL;

  *values = NULL;
  *n_values = 0;
  if (!gcogen_iter_init_for_call (&batch.iter, self, cancellable))
    return GCOGEN_STATUS_ERROR;

  if (gcogen_iter_wait (&batch.iter, &failure))
    {
      GcogenState *state = gcogen_iter_get_consumer (&batch.iter)->state;

      batch.taken = gcogen_state_take_kept (state);
      if (batch.taken == NULL)
        batch.taken = gcogen_value_batch_new (gcogen_iter_get_element_type (&batch.iter));
      batch.waiter = gcogen_iter_get_waiter (&batch.iter);
      gcogen_hop (refill, &batch);
      gcogen_state_keep (state, batch.taken, (GDestroyNotify) gcogen_value_batch_free);
      *values = gcogen_value_batch_get_values (batch.taken, n_values);
    }
  else
    status = failure != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_END;

  gcogen_iter_clear (&batch.iter);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return status;
}

static gboolean
poll_batch (GcogenOperation *operation)
{
  GcogenStatus status = gcogen_pull_operation_poll (operation);
  Batch *batch = operation->data;

  if (status == GCOGEN_STATUS_READY)
    {
      gcogen_value_batch_init (&batch->taken, gcogen_iter_get_element_type (&batch->iter));
      gcogen_value_batch_gather (&batch->taken, &batch->iter, operation->waiter, batch->max_values);
      batch->values = gcogen_value_batch_get_values (&batch->taken, &batch->n_values);
    }
  return status != GCOGEN_STATUS_PENDING;
}

static void
clear_batch (gpointer data)
{
  Batch *batch = data;

  if (batch->values != NULL)
    gcogen_value_batch_clear (&batch->taken);
}

static void
start_batch (GcogenGenerator *self, guint max_values, gpointer tag, GCancellable *cancellable,
             GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (Batch), poll_batch,
                                              gcogen_pull_operation_stop, clear_batch };
  GcogenOperation *operation;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self));

  operation = gcogen_pull_operation_new (&funcs, self, tag, cancellable, callback, user_data);
  ((Batch *) operation->data)->max_values = max_values;
  gcogen_operation_start (operation);
}

/**
 * gcogen_generator_next:
 * @self: a generator
 * @value: (out) (transfer none) (nullable): where to put the element, which the generator keeps until
 *   its next blocking pull
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Pulls one element. In a fiber it suspends. Elsewhere it blocks, and runs none of the
 * application's sources.
 *
 * It fails with the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or, losing
 * nothing, with %G_IO_ERROR_CANCELLED, with %G_IO_ERROR_PENDING if there is another consumer, or
 * with %G_IO_ERROR_WOULD_BLOCK if it would have to wait for its own thread, or if another thread's
 * blocking pull has started the generator's fiber.
 *
 * Returns: %GCOGEN_STATUS_READY, %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_generator_next (GcogenGenerator *self, const GValue **value, GCancellable *cancellable,
                       GError **error)
{
  gsize n_values;

  g_return_val_if_fail (value != NULL, GCOGEN_STATUS_ERROR);

  return pull_blocking (self, 1, value, &n_values, cancellable, error);
}

/**
 * gcogen_generator_next_async:
 * @self: a generator
 * @cancellable: (nullable): a cancellable
 * @callback: what to call when there is an element, the end or an error
 * @user_data: its data
 *
 * Pulls one element. For many, a batch or gcogen_generator_foreach_async() is much faster.
 *
 * @callback runs on the caller's thread-default context, never inside this call, and calls
 * gcogen_generator_next_finish(). The generator is kept alive until then.
 *
 * Since: 1.0
 */
void
gcogen_generator_next_async (GcogenGenerator *self, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  start_batch (self, 1, gcogen_generator_next_async, cancellable, callback, user_data);
}

/**
 * gcogen_generator_next_finish:
 * @self: a generator
 * @result: what the callback was given
 * @value: (out) (transfer none) (nullable): where to put the element, which @result owns
 * @error: a #GError
 *
 * Gets the element, the end or the error that gcogen_generator_next_async() has pulled.
 *
 * It fails with the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or, losing
 * nothing, with %G_IO_ERROR_CANCELLED, with %G_IO_ERROR_PENDING if there is another consumer, or
 * with %G_IO_ERROR_WOULD_BLOCK if another thread's blocking pull has started the generator's fiber.
 *
 * Returns: %GCOGEN_STATUS_READY, %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_generator_next_finish (GcogenGenerator *self, GAsyncResult *result, const GValue **value,
                              GError **error)
{
  const Batch *batch;

  g_return_val_if_fail (value != NULL, GCOGEN_STATUS_ERROR);
  *value = NULL;
  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_next_async),
                        GCOGEN_STATUS_ERROR);

  batch = gcogen_operation_finish (result, error);
  if (batch == NULL)
    return GCOGEN_STATUS_ERROR;
  *value = batch->values;
  return *value != NULL ? GCOGEN_STATUS_READY : GCOGEN_STATUS_END;
}

/**
 * gcogen_generator_next_batch:
 * @self: a generator
 * @max_values: the most elements to give, or 0 for #GCOGEN_DEFAULT_BATCH_SIZE
 * @n_values: (out): where to put how many there are
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Waits for one element, and pulls as many more as come without waiting, within one time slice. If
 * the generator fails after some, the batch has those, and the next pull has the error. In a fiber
 * it suspends. Elsewhere it blocks, and runs none of the application's sources.
 *
 * It fails with the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or, losing
 * nothing, with %G_IO_ERROR_CANCELLED, with %G_IO_ERROR_PENDING if there is another consumer, or
 * with %G_IO_ERROR_WOULD_BLOCK if it would have to wait for its own thread, or if another thread's
 * blocking pull has started the generator's fiber.
 *
 * Returns: (array length=n_values) (transfer none): the elements, which the generator keeps until its
 *   next blocking pull; none at the end, or with an error
 *
 * Since: 1.0
 */
const GValue *
gcogen_generator_next_batch (GcogenGenerator *self, guint max_values, gsize *n_values,
                             GCancellable *cancellable, GError **error)
{
  const GValue *values;

  pull_blocking (self, max_values > 0 ? max_values : GCOGEN_DEFAULT_BATCH_SIZE, &values, n_values,
                 cancellable, error);
  return values;
}

/**
 * gcogen_generator_next_batch_async:
 * @self: a generator
 * @max_values: the most elements to give, or 0 for #GCOGEN_DEFAULT_BATCH_SIZE
 * @cancellable: (nullable): a cancellable
 * @callback: what to call when there are elements, the end or an error
 * @user_data: its data
 *
 * Waits for one element, and pulls as many more as come without waiting, within one time slice. If
 * the generator fails after some, the batch has those, and the next pull has the error. A batch of
 * structs that are larger than 256 bytes ends at 256 KiB.
 *
 * @callback runs on the caller's thread-default context, never inside this call, and calls
 * gcogen_generator_next_batch_finish(). The generator is kept alive until then.
 *
 * Since: 1.0
 */
void
gcogen_generator_next_batch_async (GcogenGenerator *self, guint max_values,
                                   GCancellable *cancellable, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  start_batch (self, max_values > 0 ? max_values : GCOGEN_DEFAULT_BATCH_SIZE,
               gcogen_generator_next_batch_async, cancellable, callback, user_data);
}

/**
 * gcogen_generator_next_batch_finish:
 * @self: a generator
 * @result: what the callback was given
 * @n_values: (out): where to put how many elements there are
 * @error: a #GError
 *
 * Gets the elements that gcogen_generator_next_batch_async() has pulled.
 *
 * It fails with the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or, losing
 * nothing, with %G_IO_ERROR_CANCELLED, with %G_IO_ERROR_PENDING if there is another consumer, or
 * with %G_IO_ERROR_WOULD_BLOCK if another thread's blocking pull has started the generator's fiber.
 *
 * Returns: (array length=n_values) (transfer none): the elements, which @result owns; none at the end,
 *   or with an error
 *
 * Since: 1.0
 */
const GValue *
gcogen_generator_next_batch_finish (GcogenGenerator *self, GAsyncResult *result, gsize *n_values,
                                    GError **error)
{
  const Batch *batch;

  *n_values = 0;
  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_next_batch_async),
                        NULL);

  batch = gcogen_operation_finish (result, error);
  if (batch == NULL)
    return NULL;
  *n_values = batch->n_values;
  return batch->values;
}

/**
 * gcogen_generator_next_batch_finish_reader:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_next_batch_async() for a script, which gets the elements more safely
 * from a reader.
 *
 * Returns: (transfer full): a reader whose batch is a copy of them, or %NULL with an error
 *
 * Since: 1.0
 */
GcogenReader *
gcogen_generator_next_batch_finish_reader (GcogenGenerator *self, GAsyncResult *result,
                                           GError **error)
{
  const Batch *batch;

  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_next_batch_async),
                        NULL);

  batch = gcogen_operation_finish (result, error);
  if (batch == NULL)
    return NULL;
  return gcogen_reader_new_for_elements (
    gcogen_element_type_get (gcogen_generator_get_element_type (self)), batch->taken.array.elements,
    batch->n_values);
}
