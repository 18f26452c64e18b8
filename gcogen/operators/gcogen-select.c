/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that let some elements through as they are. */

#include "config.h"

#include <gcogen/operators/gcogen-operator-private.h>

typedef struct
{
  GcogenRawFilterFunc func;
  gpointer data;
} Filter;

/* Copies the bytes of each element that passes to the slots, without a branch on the answer. Returns
 * how many pass; @count becomes how many were tested. */
__attribute__ ((always_inline)) static inline gsize
sift (GcogenOperator *self, GcogenSlice *slice, guint8 *elements, gsize *count, gsize size,
      gboolean moves)
{
  const Filter filter = *(Filter *) self->state;
  guint8 *element = elements;
  const guint8 *limit = elements + *count * size;
  guint8 *slot = gcogen_operator_get_slots (self);

  do
    {
      gsize passes = filter.func (element, filter.data, &self->error) != FALSE;

      if (!GCOGEN_USUALLY_ (self->error == NULL))
        break;
      memcpy (slot, element, size);
      if (moves && passes)
        memset (element, 0, size);
      slot += passes * size;
      element += size;
    }
  while (gcogen_operator_goes_on (slice, (guintptr) element, (guintptr) limit));

  *count = (element - elements) / size;
  return (slot - self->slots) / size;
}

static GcogenStatus
filter_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  gboolean moves = gcogen_run_is_owned (run) && !self->type->is_plain;
  gsize count = MIN (run->n_elements, self->n_slots);
  gsize size = self->type->size;
  gsize n_passed;

  if (count == 0)
    return status;

  if (size == 4 && !moves)
    n_passed = sift (self, slice, run->elements, &count, 4, FALSE);
  else if (size == 8)
    n_passed = sift (self, slice, run->elements, &count, 8, moves);
  else
    n_passed = sift (self, slice, run->elements, &count, size, moves);
  gcogen_operator_use (self->sources, run, count);

  /* What the source only lends stays valid, since it is not pulled again before we are. */
  self->n_owned = moves ? n_passed : 0;
  run->elements = self->slots;
  run->n_elements = n_passed;
  return GCOGEN_STATUS_READY;
}

static const GcogenOperatorFuncs filter_funcs = { sizeof (Filter), filter_pull, NULL };

static GcogenGenerator *
new_with_test (const GcogenOperatorFuncs *funcs, GcogenGenerator *source, GcogenElementFunc func,
               gpointer user_data, GDestroyNotify destroy)
{
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && func != NULL, NULL);

  self = gcogen_operator_new (funcs, NULL, source, 1);
  gcogen_operator_set_callback (self, gcogen_element_type_get (G_TYPE_BOOLEAN), G_CALLBACK (func),
                                user_data, destroy);
  *(Filter *) self->state = (Filter){ gcogen_callback_test, &self->callback };
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_filter:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): replies whether an element passes
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives only the elements that pass a test. None is copied.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_filter (GcogenGenerator *self, GcogenElementFunc func, gpointer user_data,
                         GDestroyNotify destroy)
{
  return new_with_test (&filter_funcs, self, func, user_data, destroy);
}

/**
 * gcogen_generator_filter_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads
 * @func: tells whether an element passes
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * The faster form of gcogen_generator_filter(), for C.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_filter_raw (GcogenGenerator *self, GType element_type, GcogenRawFilterFunc func,
                             gpointer user_data, GDestroyNotify destroy)
{
  GcogenOperator *filter;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  filter = gcogen_operator_new (&filter_funcs, NULL, self, 1);
  gcogen_operator_set_callback (filter, NULL, NULL, user_data, destroy);
  gcogen_operator_check_type (filter, filter->sources, element_type);
  *(Filter *) filter->state = (Filter){ func, user_data };
  return (GcogenGenerator *) filter;
}

/* Lends @run as the last. Its elements are made our own, so that the source can close now. Only a
 * bare pointer cannot be, and keeps the source open until the next pull. */
static GcogenStatus
lend_last (GcogenOperator *self, GcogenRun *run)
{
  self->is_over = TRUE;
  if (self->type->fundamental == G_TYPE_POINTER)
    return GCOGEN_STATUS_READY;

  gcogen_element_type_keep (self->type, gcogen_operator_get_slots (self), run->elements,
                            run->n_elements, gcogen_run_is_owned (run));
  gcogen_operator_retire (self, self->sources);
  return gcogen_operator_lend_slots (self, run, run->n_elements);
}

static GcogenStatus
take_while_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  const Filter *filter = self->state;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  gsize count = MIN (run->n_elements, self->n_slots);
  gsize done = 0;
  gboolean passes;

  if (count == 0)
    return status;

  do
    passes =
      filter->func ((guint8 *) run->elements + done * self->type->size, filter->data, &self->error);
  while (passes && ++done < count && !gcogen_waiter_need_preempt (waiter));

  gcogen_operator_use (self->sources, run, done);
  return passes ? GCOGEN_STATUS_READY : lend_last (self, run);
}

/**
 * gcogen_generator_take_while:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): replies whether to go on
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the elements before the first one that fails a test, and then closes @self.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_take_while (GcogenGenerator *self, GcogenElementFunc func, gpointer user_data,
                             GDestroyNotify destroy)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Filter), take_while_pull, NULL };

  return new_with_test (&funcs, self, func, user_data, destroy);
}

static GcogenGenerator *
new_with_count (const GcogenOperatorFuncs *funcs, GcogenGenerator *source, guint64 count)
{
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source), NULL);

  self = gcogen_operator_new (funcs, NULL, source, 1);
  *(guint64 *) self->state = count;
  return (GcogenGenerator *) self;
}

static GcogenStatus
take_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  guint64 *left = self->state;
  GcogenStatus status;
  gsize count;

  if (*left == 0)
    return GCOGEN_STATUS_END;
  status = gcogen_operator_read (self, self->sources, waiter, run);
  if (run->n_elements == 0)
    return status;

  /* The last run must fit in the slots. */
  count = MIN (run->n_elements, *left > self->n_slots ? *left - 1 : *left);
  gcogen_operator_use (self->sources, run, count);
  *left -= count;
  return *left > 0 ? GCOGEN_STATUS_READY : lend_last (self, run);
}

/**
 * gcogen_generator_take:
 * @self: a generator
 * @count: the most elements to give
 *
 * Gives the first elements. It starts to close @self in the pull that gets the last of them, or for
 * elements of %G_TYPE_POINTER in the next one.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_take (GcogenGenerator *self, guint64 count)
{
  static const GcogenOperatorFuncs funcs = { sizeof (guint64), take_pull, NULL };

  return new_with_count (&funcs, self, count);
}

static GcogenStatus
skip_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  guint64 *left = self->state;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  gsize n_skipped = MIN (run->n_elements, *left);

  if (run->n_elements == 0)
    return status;

  gcogen_operator_use (self->sources, run, run->n_elements);
  *left -= n_skipped;
  run->elements = (guint8 *) run->elements + n_skipped * self->type->size;
  run->n_elements -= n_skipped;
  return GCOGEN_STATUS_READY;
}

/**
 * gcogen_generator_skip:
 * @self: a generator
 * @count: how many elements to leave out
 *
 * Gives all but the first elements.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_skip (GcogenGenerator *self, guint64 count)
{
  static const GcogenOperatorFuncs funcs = { sizeof (guint64), skip_pull, NULL };

  return new_with_count (&funcs, self, count);
}
