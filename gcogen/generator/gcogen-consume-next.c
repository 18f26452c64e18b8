/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-consume.h>
#include <gcogen/generator/gcogen-consumer-private.h>
#include <gcogen/generator/gcogen-front-private.h>

typedef struct
{
  GcogenIter iter;
  GcogenWaiter *waiter;
  guint max_values;
  GArray *values;
} Batch;

static void
unset_value (gpointer value)
{
  g_value_unset (value);
}

/* Takes the elements that the iter has, and then whatever more comes without waiting. An error or the
 * end stays for the next pull. */
static void
gather (gpointer data)
{
  Batch *batch = data;
  GcogenIter *iter = &batch->iter;
  const GcogenElementType *type = iter->element_type;

  if (batch->values == NULL)
    {
      batch->values = g_array_sized_new (FALSE, FALSE, sizeof (GValue),
                                         MIN (batch->max_values, gcogen_iter_count (iter)));
      if (!type->is_plain || type->fundamental == GCOGEN_FUNDAMENTAL_STRUCT)
        g_array_set_clear_func (batch->values, unset_value);
    }

  do
    {
      guint done = batch->values->len;
      gsize count = MIN (gcogen_iter_count (iter), batch->max_values - done);

      if (count == 0)
        continue;
      g_array_set_size (batch->values, done + count);
      gcogen_element_to_values (type, iter->cursor, count,
                                (iter->run_flags & GCOGEN_RUN_OWNED) != 0,
                                &g_array_index (batch->values, GValue, done));
      iter->cursor += count * type->size;
    }
  while (batch->values->len < batch->max_values && (iter->run_flags & GCOGEN_RUN_FLUSHED) == 0
         && !gcogen_waiter_need_preempt (batch->waiter)
         && gcogen_iter_poll (iter, batch->waiter) == GCOGEN_STATUS_READY);
}

static const GValue *
get_values (const GArray *values, gsize *n_values)
{
  *n_values = values != NULL ? values->len : 0;
  return *n_values > 0 ? &g_array_index (values, GValue, 0) : NULL;
}

static void
empty_values (gpointer values)
{
  g_array_set_size (values, 0);
}

static GcogenStatus
pull_blocking (GcogenGenerator *self, guint max_values, const GValue **values, gsize *n_values,
               GCancellable *cancellable, GError **error)
{
  Batch batch = { .max_values = max_values };
  GcogenStatus status = GCOGEN_STATUS_READY;
  GError *failure = NULL;

  *values = get_values (NULL, n_values);
  if (!gcogen_consumer_init_blocking (&batch.iter, self, cancellable))
    return GCOGEN_STATUS_ERROR;

  if (gcogen_iter_wait (&batch.iter, &failure))
    {
      GcogenFront *front = batch.iter.front;

      batch.values = g_steal_pointer (&front->values);
      batch.waiter = gcogen_iter_get_waiter (&batch.iter);
      if (batch.values != NULL)
        gcogen_hop (empty_values, batch.values);
      gcogen_hop (gather, &batch);
      *values = get_values (front->values = batch.values, n_values);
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
  GcogenStatus status = gcogen_consumer_poll (operation);

  if (status == GCOGEN_STATUS_READY)
    gather (operation->data);
  return status != GCOGEN_STATUS_PENDING;
}

static void
clear_batch (gpointer data)
{
  g_clear_pointer (&((Batch *) data)->values, g_array_unref);
}

static void
start_batch (GcogenGenerator *self, guint max_values, gpointer tag, GCancellable *cancellable,
             GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (Batch), poll_batch, gcogen_consumer_stop,
                                              clear_batch };
  GcogenOperation *operation;
  Batch *batch;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self));

  operation = gcogen_consumer_new (&funcs, self, tag, cancellable, callback, user_data);
  batch = operation->data;
  batch->waiter = operation->waiter;
  batch->max_values = max_values;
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
 * The blocking twin of gcogen_generator_next_async().
 *
 * Returns: %GCOGEN_STATUS_READY, %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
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
 * Completes gcogen_generator_next_async().
 *
 * Returns: %GCOGEN_STATUS_READY, %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
 */
GcogenStatus
gcogen_generator_next_finish (GcogenGenerator *self, GAsyncResult *result, const GValue **value,
                              GError **error)
{
  const Batch *batch;
  gsize n_values;

  g_return_val_if_fail (value != NULL, GCOGEN_STATUS_ERROR);
  *value = NULL;
  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_next_async),
                        GCOGEN_STATUS_ERROR);

  batch = gcogen_operation_finish (result, error);
  if (batch == NULL)
    return GCOGEN_STATUS_ERROR;
  *value = get_values (batch->values, &n_values);
  return n_values > 0 ? GCOGEN_STATUS_READY : GCOGEN_STATUS_END;
}

/**
 * gcogen_generator_next_batch:
 * @self: a generator
 * @max_values: the most elements to give, or 0 for #GCOGEN_DEFAULT_BATCH_SIZE
 * @n_values: (out): where to put how many there are
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * The blocking twin of gcogen_generator_next_batch_async().
 *
 * Returns: (array length=n_values) (transfer none): the elements, which the generator keeps until its
 *   next blocking pull; none at the end, or with an error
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
 * the generator fails after some, the batch has those, and the next pull has the error.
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
 * Completes gcogen_generator_next_batch_async().
 *
 * Returns: (array length=n_values) (transfer none): the elements, which @result owns; none at the end,
 *   or with an error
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
  return get_values (batch != NULL ? batch->values : NULL, n_values);
}
