/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that make a generator for an element, and pass on its elements. */

#include "config.h"

#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/operators/combine/gcogen-inner-private.h>
#include <gcogen/operators/combine/gcogen-relay-private.h>
#include <gcogen/operators/gcogen-operators.h>

typedef struct
{
  GcogenRelay relay;

  GcogenInput *outer; /* NULL after its end */
  GcogenInner inner;
} Flatten;

typedef Flatten GcogenFlatMap;
typedef Flatten GcogenSwitch;

/* Uses @count elements of the outer @run, and opens the generator for the last of them. */
static GcogenStatus
open_inner (Flatten *self, GcogenWaiter *waiter, GcogenRun *run, gsize count, GError **error)
{
  const guint8 *element = (guint8 *) run->elements + (count - 1) * self->outer->type->size;

  gcogen_iter_advance (&self->outer->iter, count);
  if (!gcogen_inner_open (&self->inner, element, waiter, error))
    return GCOGEN_STATUS_ERROR;
  if (self->inner.current != NULL)
    gcogen_iter_skip_cleanup (&self->inner.current->iter);
  return gcogen_run_lend_nothing (run);
}

static GcogenStatus
flat_map_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Flatten *self = (Flatten *) generator;
  GcogenStatus status = gcogen_inner_pull (&self->inner, waiter, run, G_MAXSIZE, error);

  if (status == GCOGEN_STATUS_READY)
    gcogen_relay_offer (&self->relay, &self->inner.current->iter, waiter);
  if (status != GCOGEN_STATUS_END)
    return status;

  status = gcogen_iter_pull (&self->outer->iter, waiter, run, error);
  if (status != GCOGEN_STATUS_READY || run->n_elements == 0)
    return status;
  return open_inner (self, waiter, run, 1, error);
}

static GcogenStatus
switch_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Flatten *self = (Flatten *) generator;
  GcogenStatus outer_status = GCOGEN_STATUS_END;
  GcogenStatus status;

  if (self->outer != NULL)
    outer_status = gcogen_iter_pull (&self->outer->iter, waiter, run, error);
  if (outer_status == GCOGEN_STATUS_ERROR)
    return outer_status;
  if (outer_status == GCOGEN_STATUS_READY && run->n_elements > 0)
    return open_inner (self, waiter, run, run->n_elements, error);
  if (outer_status == GCOGEN_STATUS_END)
    gcogen_input_retire (g_steal_pointer (&self->outer), &self->inner.closing, waiter);

  /* Short runs, since what has been lent cannot be taken back at a switch. */
  status = gcogen_inner_pull (&self->inner, waiter, run, GCOGEN_INPUT_STEP, error);
  if (status == GCOGEN_STATUS_READY || status == GCOGEN_STATUS_ERROR)
    return status;
  if (outer_status == GCOGEN_STATUS_READY)
    return gcogen_run_lend_nothing (run);
  return status == GCOGEN_STATUS_END ? outer_status : status;
}

/* An inner generator may point into the outer element, so it goes first. */
static gboolean
flatten_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  Flatten *self = (Flatten *) generator;

  gcogen_input_retire (g_steal_pointer (&self->inner.current), &self->inner.closing, waiter);
  gcogen_input_retire (g_steal_pointer (&self->outer), &self->inner.closing, waiter);
  return gcogen_inner_close (&self->inner, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenFlatMap, gcogen_flat_map, flat_map_pull, flatten_close)
GCOGEN_DEFINE_GENERATOR_TYPE (GcogenSwitch, gcogen_switch, switch_pull, flatten_close)

static GcogenGenerator *
flatten_new (GType subclass, GcogenGenerator *outer, GType result_type, GcogenElementFunc func,
             gpointer user_data, GDestroyNotify destroy)
{
  Flatten *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (outer) && func != NULL, NULL);
  g_return_val_if_fail (gcogen_element_type_get (result_type) != NULL, NULL);

  self = gcogen_relay_new (subclass, result_type);
  self->outer = gcogen_input_new (outer);
  gcogen_inner_init (&self->inner, result_type, self->outer->type->gtype, func, user_data, destroy);
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_flat_map:
 * @self: a generator
 * @result_type: the type of the elements of the generators that @func makes
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with a generator for
 *   an element, or with %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Makes a generator for each element, and gives all of its elements before it makes the next, which
 * does not wait for a slow close. It fails if @self, @func or one of those generators does.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_flat_map (GcogenGenerator *self, GType result_type, GcogenElementFunc func,
                           gpointer user_data, GDestroyNotify destroy)
{
  return flatten_new (gcogen_flat_map_get_type (), self, result_type, func, user_data, destroy);
}

/**
 * gcogen_generator_switch_to_latest:
 * @self: a generator, such as one of the texts in a search box
 * @result_type: the type of the elements of the generators that @func makes
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with a generator for
 *   an element, or with %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the elements of the generator for the newest element of @self. A newer element closes that
 * generator, and does not wait for its cleanup. Of elements that come in one run, @func sees only the
 * last. It ends once @self and the last generator have, and fails as soon as either does.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_switch_to_latest (GcogenGenerator *self, GType result_type, GcogenElementFunc func,
                                   gpointer user_data, GDestroyNotify destroy)
{
  return flatten_new (gcogen_switch_get_type (), self, result_type, func, user_data, destroy);
}
