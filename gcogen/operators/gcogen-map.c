/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that make one result for each element. */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/operators/gcogen-operator-private.h>

typedef struct
{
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

static gboolean
convert (gconstpointer element, gpointer result, gpointer data, GError **error)
{
  const GcogenCallback *callback = data;
  GValue value;

  gcogen_element_peek_value (callback->argument_type, element, &value);
  return gcogen_element_from_value (callback->result_type, &value, result, error);
}

static GcogenStatus
map_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);
  gsize count;

  if (run->n_elements == 0)
    return status;

  count =
    gcogen_operator_call (self, waiter, run->elements, NULL, next_step (self, run->n_elements),
                          gcogen_operator_get_slots (self));
  gcogen_operator_use (self->sources, run, count);
  return gcogen_operator_lend_slots (self, run, count);
}

static const GcogenOperatorFuncs map_funcs = { sizeof (Map), map_pull, NULL };

/**
 * gcogen_generator_map:
 * @self: a generator
 * @result_type: the type of the results; %G_TYPE_VALUE carries any value
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with the result
 *   for an element; or %NULL, to only convert each to @result_type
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

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL, NULL);

  map = gcogen_operator_new (&map_funcs, type, self, 1);
  gcogen_operator_set_callback (map, type, G_CALLBACK (func), user_data, destroy);
  if (func == NULL)
    {
      gcogen_callback_clear (&map->callback);
      gcogen_operator_set_callback (map, type, G_CALLBACK (convert), &map->callback, NULL);
      map->loop = gcogen_map_loop_;
    }
  return (GcogenGenerator *) map;
}

GcogenGenerator *
gcogen_generator_map_in_ (GcogenGenerator *self, GType element_type, GType result_type,
                          GcogenLoop_ loop, GCallback func, gpointer user_data,
                          GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && func != NULL, NULL);

  map = gcogen_operator_new (&map_funcs, type, self, 1);
  gcogen_operator_set_callback (map, type, func, user_data, destroy);
  gcogen_operator_check_type (map, map->sources, element_type);
  map->loop = loop;
  return (GcogenGenerator *) map;
}
