/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>

typedef struct
{
  GcogenIter iter;
  GcogenForeachFunc func;
  GcogenRawForeachFunc raw_func; /* or this */
  gpointer data;
  GDestroyNotify destroy;
  gboolean is_stopped;
} Foreach;

/* The function may close the generator, so this looks at the iter afresh for each element. */
G_ALWAYS_INLINE static inline void
visit_elements (Foreach *self, const GcogenElementType *type, gboolean is_raw)
{
  GcogenIter *iter = &self->iter;
  GcogenRawForeachFunc raw_func = self->raw_func;
  gpointer data = self->data;
  gboolean goes_on;

  do
    {
      guint8 *element = iter->cursor;
      GValue value;

      if (!is_raw)
        gcogen_element_peek_value (type, element, &value);
      iter->cursor = element + type->size;
      goes_on = is_raw ? raw_func (element, data) : self->func (&value, data);
    }
  while (goes_on && gcogen_iter_step (iter));
  self->is_stopped = !goes_on;
}

static void
visit_run (gpointer data)
{
  const GcogenElementType *type = gcogen_iter_get_element_type (&((Foreach *) data)->iter);

  if (((Foreach *) data)->raw_func != NULL)
    visit_elements (data, &(const GcogenElementType) { .size = type->size }, TRUE);
  else
    GCOGEN_WITH_LAYOUT (type, layout, visit_elements (data, layout, FALSE));
}

/**
 * gcogen_generator_foreach:
 * @self: a generator
 * @func: (scope call) (closure func_data): what to call for each element
 * @func_data: its data
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Calls @func for each element, on the calling thread, until it returns %FALSE; the generator then
 * stays open. In a fiber it suspends. Elsewhere it blocks, and runs none of the application's
 * sources.
 *
 * It fails with the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or, losing
 * nothing, with %G_IO_ERROR_CANCELLED, with %G_IO_ERROR_PENDING if there is another consumer, or
 * with %G_IO_ERROR_WOULD_BLOCK if it would have to wait for its own thread, or if another thread's
 * blocking pull has started the generator's fiber.
 *
 * Returns: %TRUE at the end, or once @func has stopped it
 *
 * Since: 1.0
 */
gboolean
gcogen_generator_foreach (GcogenGenerator *self, GcogenForeachFunc func, gpointer func_data,
                          GCancellable *cancellable, GError **error)
{
  Foreach each = { .func = func, .data = func_data };
  GError *failure = NULL;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, FALSE);

  gcogen_iter_init (&each.iter, self);
  gcogen_iter_set_cancellable (&each.iter, cancellable);
  while (!each.is_stopped && gcogen_iter_wait (&each.iter, &failure))
    gcogen_hop (visit_run, &each);
  gcogen_iter_clear (&each.iter);

  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}

static gboolean
poll_foreach (GcogenOperation *operation)
{
  Foreach *self = operation->data;

  if (gcogen_iter_get_consumer (&self->iter)->cancellable != operation->cancellable)
    gcogen_iter_set_cancellable (&self->iter, operation->cancellable);

  do
    {
      GcogenStatus status = gcogen_pull_operation_poll (operation);

      if (status != GCOGEN_STATUS_READY)
        return status != GCOGEN_STATUS_PENDING;
      visit_run (self);
    }
  while (!self->is_stopped
         && !(GCOGEN_READ_FLAG_ (gcogen_iter_get_flag_ (&self->iter))
              && gcogen_pull_operation_must_give_way (operation)));
  return self->is_stopped;
}

static void
stop_foreach (GcogenOperation *operation)
{
  Foreach *self = operation->data;

  gcogen_pull_operation_stop (operation);
  if (self->destroy != NULL)
    self->destroy (self->data);
}

static GcogenOperation *
foreach_new (GcogenGenerator *generator, gpointer func_data, GDestroyNotify func_destroy,
             GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (Foreach), poll_foreach, stop_foreach };
  GcogenOperation *operation = gcogen_pull_operation_new (
    &funcs, generator, gcogen_generator_foreach_async, cancellable, callback, user_data);

  ((Foreach *) operation->data)->data = func_data;
  ((Foreach *) operation->data)->destroy = func_destroy;
  return operation;
}

/**
 * gcogen_generator_foreach_async:
 * @self: a generator
 * @func: (scope notified) (closure func_data) (destroy func_destroy): what to call for each element
 * @func_data: its data
 * @func_destroy: (nullable): frees @func_data, before @callback is called
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over
 * @user_data: its data
 *
 * Calls @func for each element, on the caller's thread-default context, until it returns %FALSE;
 * the generator then stays open. The main loop gets a turn after each time slice, however slow
 * @func or the producer is.
 *
 * @callback runs on the caller's thread-default context, never inside this call, and calls
 * gcogen_generator_foreach_finish(). The generator is kept alive until then.
 *
 * Since: 1.0
 */
void
gcogen_generator_foreach_async (GcogenGenerator *self, GcogenForeachFunc func, gpointer func_data,
                                GDestroyNotify func_destroy, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  GcogenOperation *operation;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL);

  operation = foreach_new (self, func_data, func_destroy, cancellable, callback, user_data);
  ((Foreach *) operation->data)->func = func;
  gcogen_operation_start (operation);
}

/**
 * gcogen_generator_foreach_raw_async: (skip)
 * @self: a generator
 * @element_type: the type that @func expects; if the elements are of another, the call fails
 * @func: what to call for each element
 * @func_data: its data
 * @func_destroy: (nullable): frees @func_data, before @callback is called
 * @cancellable: (nullable): a cancellable
 * @callback: what to call when it is over
 * @user_data: its data
 *
 * Calls @func with the address of each element, on the caller's thread-default context, until it
 * returns %FALSE. It makes no #GValue, and so is a little faster than
 * gcogen_generator_foreach_async().
 *
 * @callback runs on the caller's thread-default context, never inside this call, and calls
 * gcogen_generator_foreach_finish(). The generator is kept alive until then.
 *
 * Since: 1.0
 */
void
gcogen_generator_foreach_raw_async (GcogenGenerator *self, GType element_type,
                                    GcogenRawForeachFunc func, gpointer func_data,
                                    GDestroyNotify func_destroy, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  GcogenOperation *operation;
  Foreach *each;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL);

  operation = foreach_new (self, func_data, func_destroy, cancellable, callback, user_data);
  each = operation->data;
  each->raw_func = func;
  if (operation->error == NULL
      && !g_type_is_a (gcogen_iter_get_element_type (&each->iter)->gtype, element_type))
    gcogen_element_type_set_mismatch (&operation->error, gcogen_iter_get_element_type (&each->iter),
                                      element_type, 0);
  gcogen_operation_start (operation);
}

/**
 * gcogen_generator_foreach_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Gets the outcome of gcogen_generator_foreach_async(), or of its raw form.
 *
 * It fails with the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or, losing
 * nothing, with %G_IO_ERROR_CANCELLED, with %G_IO_ERROR_PENDING if there is another consumer, or
 * with %G_IO_ERROR_WOULD_BLOCK if another thread's blocking pull has started the generator's fiber.
 *
 * Returns: %TRUE at the end, or once the function has stopped it
 *
 * Since: 1.0
 */
gboolean
gcogen_generator_foreach_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_foreach_async),
                        FALSE);

  return gcogen_operation_finish (result, error) != NULL;
}
