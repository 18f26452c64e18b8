/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/operators/gather/gcogen-chunk-private.h>
#include <gcogen/operators/gather/gcogen-endings-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-operators.h>
#include <gcogen/operators/gcogen-reply-private.h>

/**
 * SECTION:gcogen-endings
 * @title: Endings
 * @short_description: From a generator to one result
 *
 * An ending uses a generator up, and closes it however it turns out, unless it has another consumer.
 * The result or the error comes after the generator's cleanup. Only a thread producer's is not waited
 * for, and a cancellation ends the wait. After an error there is no result: to get the elements before
 * one, use gcogen_generator_foreach_async().
 *
 * An asynchronous ending calls back on the thread-default context. A blocking one waits as a
 * #GcogenIter does, so in a fiber it suspends.
 */

typedef struct _Ending Ending;

/* Uses some of the iter's elements, at least one. Returns whether it wants more. */
typedef gboolean (*Step) (Ending *self);

struct _Ending
{
  GcogenIter iter;
  GcogenGenerator *generator;
  GCancellable *cancellable; /* of a blocking call */
  Step step;                 /* NULL once the outcome is known, and only the cleanup is awaited */
  GError *error;

  gint64 count;
  GcogenChunk *kept;
  GcogenCallback callback;
  guint8 *totals; /* the total of a fold, and room for the next */
};

static void
keep (Ending *self, gsize count)
{
  GcogenIter *iter = &self->iter;

  gcogen_chunk_append (self->kept, iter->cursor, count, gcogen_iter_can_move (iter));
  gcogen_iter_advance (iter, count);
}

static gboolean
collect_step (Ending *self)
{
  do
    {
      gsize count = MIN (gcogen_iter_count (&self->iter), GCOGEN_INPUT_STEP);

      if (!gcogen_chunk_reserve (self->kept, count, &self->error))
        return FALSE;
      keep (self, count);
    }
  while (gcogen_iter_step (&self->iter));
  return TRUE;
}

static gboolean
first_step (Ending *self)
{
  keep (self, 1);
  return FALSE;
}

static gboolean
count_step (Ending *self)
{
  do
    {
      self->count += (gint64) gcogen_iter_count (&self->iter);
      self->iter.cursor = self->iter.limit;
    }
  while (gcogen_iter_step (&self->iter));
  return TRUE;
}

/* The function may close the generator, so this looks at the iter afresh for each element. */
static gboolean
fold_step (Ending *self)
{
  const GcogenElementType *type = self->callback.result_type;
  GcogenIter *iter = &self->iter;
  guint8 *next = self->totals + type->size;

  do
    {
      const guint8 *element = iter->cursor;

      iter->cursor += gcogen_iter_get_element_type (iter)->size;
      if (!gcogen_callback_join (&self->callback, self->totals, element, next, &self->error))
        return FALSE;
      gcogen_element_type_clear (type, self->totals, 1);
      gcogen_element_move (type, self->totals, next);
    }
  while (gcogen_iter_step (iter));
  return TRUE;
}

void
gcogen_iter_stop_early (GcogenIter *iter, GcogenGenerator *generator, GCancellable *cancellable)
{
  g_autoptr (GcogenGenerator) nothing = gcogen_generator_take (generator, 0);

  gcogen_iter_clear (iter);
  gcogen_iter_init (iter, nothing);
  gcogen_iter_set_cancellable (iter, cancellable);
}

static void
stop_reading (Ending *self)
{
  self->step = NULL;
  gcogen_iter_stop_early (&self->iter, self->generator, self->cancellable);
}

static void
take_step (gpointer data)
{
  Ending *self = data;

  if (!self->step (self))
    stop_reading (self);
}

static void
prepare (Ending *self, GcogenGenerator *generator, Step step)
{
  self->generator = generator;
  self->step = step;
  if (step == collect_step || step == first_step)
    self->kept = gcogen_chunk_new (gcogen_iter_get_element_type (&self->iter));
}

static void
prepare_fold (Ending *self, const GcogenElementType *type, const GValue *initial,
              GcogenPairFunc func, gpointer data, GDestroyNotify destroy)
{
  self->callback = (GcogenCallback) {
    G_CALLBACK (func), data, destroy, type, type, gcogen_iter_get_element_type (&self->iter)
  };
  self->kept = gcogen_chunk_new (type);
  self->totals = g_malloc0_n (2, type->size);
  if (!gcogen_element_from_value (type, initial, self->totals, &self->error))
    stop_reading (self);
}

static void
stop (gpointer data)
{
  Ending *self = data;

  if (self->totals != NULL)
    {
      gcogen_chunk_append (self->kept, self->totals, 1, TRUE);
      gcogen_element_type_clear (self->callback.result_type, self->totals, 1);
      g_clear_pointer (&self->totals, g_free);
    }

  gcogen_iter_close (&self->iter, NULL);
  gcogen_iter_clear (&self->iter);
  gcogen_callback_clear (&self->callback);
}

static void
clear (gpointer data)
{
  Ending *self = data;

  g_clear_object (&self->kept);
  g_clear_error (&self->error);
}

static void
init_blocking (Ending *self, GcogenGenerator *generator, Step step, GCancellable *cancellable)
{
  *self = (Ending) { GCOGEN_ITER_INIT, .cancellable = cancellable };
  gcogen_iter_init (&self->iter, generator);
  gcogen_iter_set_cancellable (&self->iter, cancellable);
  prepare (self, generator, step);
}

static gboolean
run_blocking (Ending *self, GError **error)
{
  while (gcogen_iter_wait (&self->iter, self->step != NULL ? &self->error : NULL))
    gcogen_hop (take_step, self);
  gcogen_hop (stop, self);

  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  clear (self);
  return FALSE;
}

static gboolean
poll_ending (GcogenOperation *operation)
{
  GcogenStatus status;

  while ((status = gcogen_pull_operation_poll (operation)) == GCOGEN_STATUS_READY)
    {
      take_step (operation->data);
      if (gcogen_pull_operation_must_give_way (operation))
        return FALSE;
    }
  return status != GCOGEN_STATUS_PENDING;
}

static void
stop_operation (GcogenOperation *operation)
{
  Ending *self = operation->data;

  stop (self);
  if (self->step != NULL)
    return;
  g_clear_error (&operation->error);
  operation->error = g_steal_pointer (&self->error);
}

static GcogenOperation *
new_operation (GcogenGenerator *generator, Step step, GCancellable *cancellable,
               GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (Ending), poll_ending, stop_operation, clear };
  GcogenOperation *operation =
    gcogen_pull_operation_new (&funcs, generator, step, cancellable, callback, user_data);

  prepare (operation->data, generator, step);
  return operation;
}

static Ending *
finish (GcogenGenerator *generator, GAsyncResult *result, Step step, GError **error)
{
  g_return_val_if_fail (gcogen_operation_is_valid (result, generator, step), NULL);

  return gcogen_operation_finish (result, error);
}

static const GValue *
get_value (Ending *self)
{
  gsize count = 0;
  const GValue *values = self != NULL ? gcogen_chunk_get_values (self->kept, &count) : NULL;

  return count > 0 ? values : NULL;
}

/* Leaves the result with @generator. Returns @self, or NULL with an error. */
static Ending *
run_for_value (Ending *self, GcogenGenerator *generator, GError **error)
{
  if (!run_blocking (self, error))
    return NULL;
  g_object_set_data_full (G_OBJECT (generator), "gcogen-result", self->kept, g_object_unref);
  return self;
}

static GcogenStatus
give_first (Ending *self, const GValue **value)
{
  const GValue *first = get_value (self);

  if (value != NULL)
    *value = first;
  if (self == NULL)
    return GCOGEN_STATUS_ERROR;
  return first != NULL ? GCOGEN_STATUS_READY : GCOGEN_STATUS_END;
}

/**
 * gcogen_generator_collect:
 * @self: a generator
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Keeps all the elements of @self, and closes it. It blocks, or in a fiber suspends. It fails if @self
 * does, or if it is cancelled.
 *
 * Returns: (transfer full): the elements, or %NULL with an error
 *
 * Since: 1.0
 */
GcogenChunk *
gcogen_generator_collect (GcogenGenerator *self, GCancellable *cancellable, GError **error)
{
  Ending ending;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);

  init_blocking (&ending, self, collect_step, cancellable);
  return run_blocking (&ending, error) ? ending.kept : NULL;
}

/**
 * gcogen_generator_collect_async:
 * @self: a generator
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over
 * @user_data: its data
 *
 * Keeps all the elements of @self, and closes it. @callback runs on the thread-default context.
 *
 * Since: 1.0
 */
void
gcogen_generator_collect_async (GcogenGenerator *self, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (GCOGEN_IS_GENERATOR (self));

  gcogen_operation_start (new_operation (self, collect_step, cancellable, callback, user_data));
}

/**
 * gcogen_generator_collect_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_collect_async().
 *
 * Returns: (transfer full): the elements, or %NULL with an error
 *
 * Since: 1.0
 */
GcogenChunk *
gcogen_generator_collect_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  Ending *ending = finish (self, result, collect_step, error);

  return ending != NULL ? g_object_ref (ending->kept) : NULL;
}

/**
 * gcogen_generator_count:
 * @self: a generator
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Counts the elements of @self, keeps none, and closes it. It blocks, or in a fiber suspends. It fails
 * if @self does, or if it is cancelled.
 *
 * Returns: the number of elements, or -1 with an error
 *
 * Since: 1.0
 */
gint64
gcogen_generator_count (GcogenGenerator *self, GCancellable *cancellable, GError **error)
{
  Ending ending;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), -1);

  init_blocking (&ending, self, count_step, cancellable);
  return run_blocking (&ending, error) ? ending.count : -1;
}

/**
 * gcogen_generator_count_async:
 * @self: a generator
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over
 * @user_data: its data
 *
 * Counts the elements of @self, keeps none, and closes it. @callback runs on the thread-default
 * context.
 *
 * Since: 1.0
 */
void
gcogen_generator_count_async (GcogenGenerator *self, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (GCOGEN_IS_GENERATOR (self));

  gcogen_operation_start (new_operation (self, count_step, cancellable, callback, user_data));
}

/**
 * gcogen_generator_count_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_count_async().
 *
 * Returns: the number of elements, or -1 with an error
 *
 * Since: 1.0
 */
gint64
gcogen_generator_count_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  Ending *ending = finish (self, result, count_step, error);

  return ending != NULL ? ending->count : -1;
}

/**
 * gcogen_generator_fold:
 * @self: a generator
 * @result_type: the type of the total
 * @initial: the total before the first element
 * @func: (scope call) (closure func_data): replies with the new total, given the old one and an element
 * @func_data: its data
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Works all the elements of @self into one total, and closes it. It blocks, or in a fiber suspends. It
 * fails if @self or @func does, or if it is cancelled.
 *
 * Returns: (transfer none): the total, which lasts as long as @self; or %NULL with an error
 *
 * Since: 1.0
 */
const GValue *
gcogen_generator_fold (GcogenGenerator *self, GType result_type, const GValue *initial,
                       GcogenPairFunc func, gpointer func_data, GCancellable *cancellable,
                       GError **error)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  Ending ending;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL, NULL);
  g_return_val_if_fail (initial != NULL && func != NULL, NULL);

  init_blocking (&ending, self, fold_step, cancellable);
  prepare_fold (&ending, type, initial, func, func_data, NULL);
  return get_value (run_for_value (&ending, self, error));
}

/**
 * gcogen_generator_fold_async:
 * @self: a generator
 * @result_type: the type of the total; %G_TYPE_VALUE carries any value
 * @initial: the total before the first element, which is converted to @result_type
 * @func: (scope notified) (closure func_data) (destroy func_destroy): replies with the new total,
 *   given the old one and an element
 * @func_data: its data
 * @func_destroy: (nullable): frees @func_data, before @callback is called
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over
 * @user_data: its data
 *
 * Works all the elements of @self into one total, and closes it. Both functions run on the
 * thread-default context.
 *
 * Since: 1.0
 */
void
gcogen_generator_fold_async (GcogenGenerator *self, GType result_type, const GValue *initial,
                             GcogenPairFunc func, gpointer func_data, GDestroyNotify func_destroy,
                             GCancellable *cancellable, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperation *operation;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && initial != NULL && func != NULL);

  operation = new_operation (self, fold_step, cancellable, callback, user_data);
  prepare_fold (operation->data, type, initial, func, func_data, func_destroy);
  gcogen_operation_start (operation);
}

/**
 * gcogen_generator_fold_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_fold_async().
 *
 * Returns: (transfer none): the total, which lasts as long as @result; or %NULL with an error
 *
 * Since: 1.0
 */
const GValue *
gcogen_generator_fold_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  return get_value (finish (self, result, fold_step, error));
}

/**
 * gcogen_generator_first:
 * @self: a generator
 * @value: (out) (transfer none) (nullable) (optional): the element, which lasts as long as @self
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Takes one element, closes @self, and waits for its cleanup. It blocks, or in a fiber suspends. It
 * fails if @self does, or if it is cancelled before there is an element.
 *
 * Returns: %GCOGEN_STATUS_READY; %GCOGEN_STATUS_END if there is no element; or %GCOGEN_STATUS_ERROR
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_generator_first (GcogenGenerator *self, const GValue **value, GCancellable *cancellable,
                        GError **error)
{
  Ending ending;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), GCOGEN_STATUS_ERROR);

  init_blocking (&ending, self, first_step, cancellable);
  return give_first (run_for_value (&ending, self, error), value);
}

/**
 * gcogen_generator_first_async:
 * @self: a generator
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over
 * @user_data: its data
 *
 * Takes one element, and closes @self. @callback runs after its cleanup, on the thread-default context.
 *
 * Since: 1.0
 */
void
gcogen_generator_first_async (GcogenGenerator *self, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (GCOGEN_IS_GENERATOR (self));

  gcogen_operation_start (new_operation (self, first_step, cancellable, callback, user_data));
}

/**
 * gcogen_generator_first_finish:
 * @self: a generator
 * @result: what the callback was given
 * @value: (out) (transfer none) (nullable) (optional): the element, which lasts as long as @result
 * @error: a #GError
 *
 * Completes gcogen_generator_first_async().
 *
 * Returns: %GCOGEN_STATUS_READY; %GCOGEN_STATUS_END if there is no element; or %GCOGEN_STATUS_ERROR
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_generator_first_finish (GcogenGenerator *self, GAsyncResult *result, const GValue **value,
                               GError **error)
{
  return give_first (finish (self, result, first_step, error), value);
}
