/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that let some elements through as they are. */

#include "config.h"

#include <gcogen/operators/gcogen-operator-private.h>

/* Copies the bytes of each element that passes to the slots, without a branch on the answer. Returns
 * how many pass. */
G_ALWAYS_INLINE static inline gsize
sift (guint8 *slots, guint8 *elements, const gboolean *answers, gsize count, gsize size,
      gboolean moves)
{
  gsize n_passed = 0;

#pragma GCC unroll 4
  for (gsize i = 0; i < count; i++)
    {
      memcpy (slots + n_passed * size, elements + i * size, size);
      if (moves && answers[i])
        memset (elements + i * size, 0, size);
      n_passed += answers[i] != FALSE;
    }
  return n_passed;
}

static GcogenStatus
filter_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  gboolean moves = gcogen_run_is_owned (run) && !self->type->is_plain;
  gboolean answers[GCOGEN_OPERATOR_STEP];
  gsize count = MIN (run->n_elements, self->n_slots);
  gsize size = self->type->size;
  gsize n_passed = 0;
  guint8 *slots;

  if (count == 0)
    return status;

  count = gcogen_operator_call (self, waiter, run->elements, NULL, count, answers);
  gcogen_operator_use (self->sources, run, count);
  while (n_passed < count && answers[n_passed])
    n_passed++;
  if (n_passed == count)
    return GCOGEN_STATUS_READY;

  slots = gcogen_operator_get_slots (self);
  if (size == 4 && !moves)
    n_passed = sift (slots, run->elements, answers, count, 4, FALSE);
  else if (size == 8)
    n_passed = sift (slots, run->elements, answers, count, 8, moves);
  else
    n_passed = sift (slots, run->elements, answers, count, size, moves);

  /* What the source only lends stays valid, since it is not pulled again before we are. */
  self->n_owned = moves ? n_passed : 0;
  run->elements = slots;
  run->n_elements = n_passed;
  return GCOGEN_STATUS_READY;
}

static const GcogenOperatorFuncs filter_funcs = { 0, filter_pull, NULL };

static GcogenGenerator *
new_with_test (const GcogenOperatorFuncs *funcs, GcogenGenerator *source, GCallback func,
               gpointer user_data, GDestroyNotify destroy)
{
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && func != NULL, NULL);

  self = gcogen_operator_new (funcs, NULL, source, 1);
  gcogen_operator_set_callback (self, gcogen_element_type_get (G_TYPE_BOOLEAN), func, user_data,
                                destroy);
  self->callback.stops_at_false = funcs != &filter_funcs;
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
  return new_with_test (&filter_funcs, self, G_CALLBACK (func), user_data, destroy);
}

GcogenGenerator *
gcogen_generator_filter_in_ (GcogenGenerator *self, GType element_type, GcogenLoop_ loop,
                             GCallback func, gpointer user_data, GDestroyNotify destroy)
{
  GcogenOperator *filter =
    (GcogenOperator *) new_with_test (&filter_funcs, self, func, user_data, destroy);

  if (filter == NULL)
    return NULL;
  gcogen_operator_check_type (filter, filter->sources, element_type);
  filter->loop = loop;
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
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  gsize count = MIN (run->n_elements, self->n_slots);
  gboolean answers[GCOGEN_OPERATOR_STEP];
  gboolean is_refused;

  if (count == 0)
    return status;

  count = gcogen_operator_call (self, waiter, run->elements, NULL, count, answers);
  is_refused = count > 0 && !answers[count - 1];
  gcogen_operator_use (self->sources, run, count - is_refused);
  return is_refused || self->error != NULL ? lend_last (self, run) : GCOGEN_STATUS_READY;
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
  static const GcogenOperatorFuncs funcs = { 0, take_while_pull, NULL };

  return new_with_test (&funcs, self, G_CALLBACK (func), user_data, destroy);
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
