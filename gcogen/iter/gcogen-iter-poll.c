/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The ways to use an iter that never wait. */

#include "config.h"

#include <gcogen/iter/gcogen-iter-private.h>

GcogenCloseResult
gcogen_iter_poll_close (GcogenIter *iter, GcogenWaiter *waiter, GcogenCloseFlags flags)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  gboolean is_refused =
    self->problem == GCOGEN_PROBLEM_PENDING || self->problem == GCOGEN_PROBLEM_WRONG_THREAD;

  if (self->state == NULL || (is_refused && !self->owns_generator))
    return GCOGEN_CLOSE_DONE;

  self->cursor = self->limit = NULL;
  self->direct = NULL;
  self->shortcuts = NULL;
  if (waiter != NULL)
    return gcogen_consumer_poll_close (self, waiter, flags | GCOGEN_CLOSE_REFUSE);

  gcogen_consumer_rest (self);
  gcogen_state_start_close (self->state, flags | GCOGEN_CLOSE_REFUSE);
  return gcogen_state_is_closed (self->state) ? GCOGEN_CLOSE_DONE : GCOGEN_CLOSE_PENDING;
}

/**
 * gcogen_iter_pull: (skip)
 * @iter: an iter
 * @waiter: whom to wake if there is nothing yet
 * @run: (out caller-allocates): where to put the elements
 * @error: a #GError
 *
 * The primitive under all other pulls, for operators and for consumers with a waiter of their own. It
 * never waits. It lends what is left of the last run, or else the next, until the next pull.
 *
 * The run is empty if the generator has had to give way. Pull again then, unless
 * gcogen_waiter_need_preempt() says that you must give way too.
 *
 * It gives %GCOGEN_STATUS_PENDING if there is nothing yet, and wakes @waiter later. It fails with
 * the generator's error, once; with %G_IO_ERROR_CLOSED after a close; or with %G_IO_ERROR_PENDING
 * if there is another consumer. Mark what you use with gcogen_iter_advance().
 *
 * Returns: how the pull has turned out
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_iter_pull (GcogenIter *iter, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  GcogenStatus status;

  g_return_val_if_fail (self->state != NULL && waiter != NULL, GCOGEN_STATUS_END);

  self->passes_runs_on = TRUE;
  status = gcogen_consumer_poll (self, waiter);
  gcogen_consumer_get_run (self, run);
  if (G_UNLIKELY (status == GCOGEN_STATUS_ERROR))
    gcogen_consumer_take_error (self, error);
  return status;
}

/**
 * gcogen_iter_advance: (skip)
 * @iter: an iter
 * @n_used: how many elements, from the start of the run that gcogen_iter_pull() gave
 *
 * Marks elements as used. They stay valid until the next pull, which lends the rest again.
 *
 * Since: 1.0
 */
void
gcogen_iter_advance (GcogenIter *iter, gsize n_used)
{
  gsize length = n_used * gcogen_iter_get_element_type (iter)->size;

  g_return_if_fail (length <= (gsize) (iter->limit - iter->cursor));

  if (length > 0)
    iter->cursor += length;
}

/**
 * gcogen_iter_steal: (skip)
 * @iter: an iter that has just given an element
 * @element: where to put that element, which you then own
 *
 * Keeps the last element past the next pull. It is moved out if the generator owns it, so that what
 * the pull gave may be zeroed; otherwise it is copied. Steal an element at most once.
 *
 * Since: 1.0
 */
void
gcogen_iter_steal (GcogenIter *iter, gpointer element)
{
  gboolean has_an_element = iter->cursor != NULL;

  g_return_if_fail (has_an_element);

  gcogen_element_type_keep (gcogen_iter_get_element_type (iter), element,
                            iter->cursor - gcogen_iter_get_element_type (iter)->size, 1,
                            gcogen_iter_can_move (iter));
}

gsize
gcogen_iter_get_struct_size_ (GcogenIter *iter)
{
  const GcogenElementType *type = gcogen_iter_get_element_type (iter);

  return type != NULL && type->fundamental == GCOGEN_FUNDAMENTAL_STRUCT ? type->size : 0;
}
