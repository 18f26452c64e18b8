/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that make one result for each element. */

#include "config.h"

#include <gcogen/operators/gcogen-operator-private.h>

typedef struct
{
  GcogenRawMapFunc func;
  gpointer data;
  gsize n_ahead;
} Map;

/* Steps start at one element and double, so a consumer that wants few wastes few calls. */
static gsize
next_step (GcogenOperator *self, gsize n_available)
{
  Map *map = self->state;
  gsize count = MIN (n_available, map->n_ahead + 1);

  map->n_ahead = MIN (map->n_ahead + count, self->n_slots - 1);
  return count;
}

/* Returns how many results it has put in the slots. */
__attribute__ ((always_inline)) static inline gsize
map_run (GcogenOperator *self, GcogenSlice *slice, const guint8 *elements, gsize count,
         gsize element_size, gsize result_size)
{
  const Map map = *(Map *) self->state;
  guint8 *results = gcogen_operator_get_slots (self);
  gsize done = 0;

  do
    if (!GCOGEN_USUALLY_ (map.func (elements + done * element_size, results + done * result_size,
                                    map.data, &self->error)
                          != FALSE))
      {
        gcogen_callback_ensure_error (&self->error);
        self->is_over = TRUE;
        break;
      }
  while (gcogen_operator_goes_on (slice, ++done, count));
  return done;
}

static GcogenStatus
map_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  gsize element_size = self->callback.argument_type->size;
  gsize result_size = self->type->size;
  gsize count;

  if (run->n_elements == 0)
    return status;

  /* With the sizes known, the loop fits in the registers. */
  count = next_step (self, run->n_elements);
  if (element_size == 4 && result_size == 4)
    count = map_run (self, slice, run->elements, count, 4, 4);
  else if (element_size == 8 && result_size == 8)
    count = map_run (self, slice, run->elements, count, 8, 8);
  else
    count = map_run (self, slice, run->elements, count, element_size, result_size);

  gcogen_operator_use (self->sources, run, count);
  return gcogen_operator_lend_slots (self, run, count);
}

static const GcogenOperatorFuncs map_funcs = { sizeof (Map), map_pull, NULL };

/**
 * gcogen_generator_map:
 * @self: a generator
 * @result_type: the type of the results; %G_TYPE_VALUE carries any value
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the result for an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Turns each element into another. @func may run ahead of the consumer, by no more elements than
 * that has taken, and by fewer than 256.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_map (GcogenGenerator *self, GType result_type, GcogenElementFunc func,
                      gpointer user_data, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && func != NULL, NULL);

  map = gcogen_operator_new (&map_funcs, type, self, 1);
  gcogen_operator_set_callback (map, type, G_CALLBACK (func), user_data, destroy);
  *(Map *) map->state = (Map){ gcogen_callback_map, &map->callback };
  return (GcogenGenerator *) map;
}

/**
 * gcogen_generator_map_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads
 * @result_type: the type that it writes
 * @func: makes the result for an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * The faster form of gcogen_generator_map(), for C.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_map_raw (GcogenGenerator *self, GType element_type, GType result_type,
                          GcogenRawMapFunc func, gpointer user_data, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && func != NULL, NULL);

  map = gcogen_operator_new (&map_funcs, type, self, 1);
  gcogen_operator_set_callback (map, NULL, NULL, user_data, destroy);
  gcogen_operator_check_type (map, map->sources, element_type);
  *(Map *) map->state = (Map){ func, user_data };
  return (GcogenGenerator *) map;
}

static GcogenStatus
zip_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenIter *sources = self->sources;
  GcogenRun other;
  GcogenStatus status = gcogen_operator_read (self, &sources[0], waiter, run);
  GcogenStatus other_status;
  gsize count;
  gsize done = 0;

  if (gcogen_status_is_final (status))
    return status;
  other_status = gcogen_operator_read (self, &sources[1], waiter, &other);
  if (gcogen_status_is_final (other_status))
    return other_status;

  if (run->n_elements == 0 || other.n_elements == 0)
    {
      gboolean is_at_work = (status == GCOGEN_STATUS_READY && run->n_elements == 0)
                            || (other_status == GCOGEN_STATUS_READY && other.n_elements == 0);

      *run = (GcogenRun){ NULL };
      return is_at_work ? GCOGEN_STATUS_READY : GCOGEN_STATUS_PENDING;
    }

  count = next_step (self, MIN (run->n_elements, other.n_elements));
  do
    self->is_over = !gcogen_callback_join (
      &self->callback, (guint8 *) run->elements + done * sources[0].element_type->size,
      sources[1].element_type, (guint8 *) other.elements + done * sources[1].element_type->size,
      gcogen_operator_get_slots (self) + done * self->type->size, &self->error);
  while (!self->is_over && ++done < count && !gcogen_waiter_need_preempt (waiter));

  gcogen_operator_use (&sources[0], run, done);
  gcogen_operator_use (&sources[1], &other, done);
  run->flags |= other.flags;
  return gcogen_operator_lend_slots (self, run, done);
}

/**
 * gcogen_generator_zip:
 * @self: a generator
 * @other: another, of any type
 * @result_type: the type of the results
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the result for a pair
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Joins the first elements of both generators, then the second ones, and so on. It waits for both at
 * the same time, and is over as soon as either is.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_zip (GcogenGenerator *self, GcogenGenerator *other, GType result_type,
                      GcogenPairFunc func, gpointer user_data, GDestroyNotify destroy)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Map), zip_pull, NULL };
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *zip;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && GCOGEN_IS_GENERATOR (other), NULL);
  g_return_val_if_fail (type != NULL && func != NULL, NULL);

  zip = gcogen_operator_new (&funcs, type, self, 2);
  gcogen_iter_init (&zip->sources[1], other);
  gcogen_operator_set_callback (zip, type, G_CALLBACK (func), user_data, destroy);
  return (GcogenGenerator *) zip;
}
