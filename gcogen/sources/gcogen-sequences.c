/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/sources/gcogen-sequences.h>
#include <gcogen/sources/gcogen-source-private.h>

/**
 * SECTION:gcogen-sequences
 * @title: Sequences
 * @short_description: Ranges, arrays and list models as generators
 *
 * These generators never wait.
 */

#define RANGE_RUN 256

typedef struct
{
  guint64 next; /* unsigned, so that a step past the last number may wrap */
  guint64 step;
  guint64 n_left;
  gint64 *numbers;
} Range;

static GcogenStatus
range_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Range *self = state;
  gsize count = MIN (self->n_left, RANGE_RUN);
  guint64 next = self->next;
  guint64 step = self->step;

  if (count == 0)
    return GCOGEN_STATUS_END;

  if (self->numbers == NULL)
    self->numbers = g_new (gint64, count);
  for (gsize i = 0; i < count; i++, next += step)
    self->numbers[i] = (gint64) next;
  self->next = next;
  self->n_left -= count;
  *run = (GcogenRun){ self->numbers, count, GCOGEN_RUN_OWNED };
  return GCOGEN_STATUS_READY;
}

static gboolean
range_close (gpointer state, GcogenWaiter *waiter)
{
  g_free (((Range *) state)->numbers);
  return TRUE;
}

/**
 * gcogen_range:
 * @start: the first number
 * @stop: the number to stop short of
 * @step: what to add each time; negative to count down, and not 0
 *
 * Counts.
 *
 * Returns: (transfer full): a generator of %G_TYPE_INT64
 */
GcogenGenerator *
gcogen_range (gint64 start, gint64 stop, gint64 step)
{
  static const GcogenSourceFuncs funcs = { sizeof (Range), range_pull, range_close };
  Range range = { start, step };

  g_return_val_if_fail (step != 0, NULL);

  if (step > 0 && start < stop)
    range.n_left = ((guint64) stop - range.next - 1) / range.step + 1;
  else if (step < 0 && start > stop)
    range.n_left = (range.next - (guint64) stop - 1) / -range.step + 1;
  return gcogen_source_new (G_TYPE_INT64, &funcs, &range);
}

typedef struct
{
  const GcogenElementType *type;
  guint8 *elements;
  gsize n_elements;
  gboolean is_lent;
} Array;

static GcogenStatus
array_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Array *self = state;

  if (self->is_lent)
    return GCOGEN_STATUS_END;
  self->is_lent = TRUE;
  *run = (GcogenRun){ self->elements, self->n_elements, GCOGEN_RUN_OWNED };
  return GCOGEN_STATUS_READY;
}

static gboolean
array_close (gpointer state, GcogenWaiter *waiter)
{
  Array *self = state;

  gcogen_element_type_clear (self->type, self->elements, self->n_elements);
  g_free (self->elements);
  return TRUE;
}

static const GcogenSourceFuncs array_funcs = { sizeof (Array), array_pull, array_close };

/**
 * gcogen_from_array: (skip)
 * @element_type: the type of the elements
 * @elements: an array of them, of which the generator takes a deep copy
 * @n_elements: how many there are
 *
 * Gives the elements of a C array.
 *
 * Returns: (transfer full): a generator of @element_type
 */
GcogenGenerator *
gcogen_from_array (GType element_type, gconstpointer elements, gsize n_elements)
{
  Array array = { gcogen_element_type_get (element_type), NULL, n_elements };

  g_return_val_if_fail (array.type != NULL, NULL);
  g_return_val_if_fail (elements != NULL || n_elements == 0, NULL);

  array.elements = g_malloc_n (n_elements, array.type->size);
  if (n_elements > 0)
    gcogen_element_type_copy (array.type, array.elements, elements, n_elements);
  return gcogen_source_new (element_type, &array_funcs, &array);
}

/**
 * gcogen_from_values:
 * @element_type: the type of the elements
 * @values: (array length=n_values): values, which are copied and converted to @element_type
 * @n_values: how many there are
 * @error: a #GError
 *
 * Gives the elements of an array of #GValue. It fails if one of them cannot be converted.
 *
 * Returns: (transfer full): a generator of @element_type, or %NULL
 */
GcogenGenerator *
gcogen_from_values (GType element_type, const GValue *values, gsize n_values, GError **error)
{
  Array array = { gcogen_element_type_get (element_type) };

  g_return_val_if_fail (array.type != NULL, NULL);
  g_return_val_if_fail (values != NULL || n_values == 0, NULL);

  array.elements = g_malloc_n (n_values, array.type->size);
  for (gsize i = 0; i < n_values; i++, array.n_elements++)
    if (!gcogen_element_from_value (array.type, &values[i], array.elements + i * array.type->size,
                                    error))
      {
        array_close (&array, NULL);
        return NULL;
      }
  return gcogen_source_new (element_type, &array_funcs, &array);
}

/**
 * gcogen_from_strv:
 * @strings: (array zero-terminated=1): strings, which are copied
 *
 * Gives the strings of a vector.
 *
 * Returns: (transfer full): a generator of %G_TYPE_STRING
 */
GcogenGenerator *
gcogen_from_strv (const char *const *strings)
{
  g_return_val_if_fail (strings != NULL, NULL);

  return gcogen_from_array (G_TYPE_STRING, strings, g_strv_length ((GStrv) strings));
}

typedef struct
{
  GListModel *model;
  gulong handler;
  guint position;
  GObject *item;
} Items;

static void
on_items_changed (GListModel *model, guint position, guint removed, guint added, gpointer state)
{
  Items *self = state;

  if (position < self->position)
    self->position = MAX (self->position, position + removed) - removed + added;
}

/* One item a run: any that were read ahead could have left the model by their turn. */
static GcogenStatus
items_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Items *self = state;

  if (self->handler == 0)
    self->handler =
      g_signal_connect (self->model, "items-changed", G_CALLBACK (on_items_changed), self);

  g_clear_object (&self->item);
  self->item = g_list_model_get_object (self->model, self->position++);
  *run = (GcogenRun){ &self->item, 1, GCOGEN_RUN_OWNED };
  return self->item != NULL ? GCOGEN_STATUS_READY : GCOGEN_STATUS_END;
}

static gboolean
items_close (gpointer state, GcogenWaiter *waiter)
{
  Items *self = state;

  if (self->handler != 0)
    g_signal_handler_disconnect (self->model, self->handler);
  g_clear_object (&self->item);
  g_object_unref (self->model);
  return TRUE;
}

/**
 * gcogen_from_list_model:
 * @model: a model, which belongs to the thread that will pull
 *
 * Gives the items of @model, and ends at its end. If the model changes on the way, the generator keeps
 * its place: it gives what is added ahead, and neither skips nor repeats an item that stays.
 *
 * Returns: (transfer full): a generator of the model's item type
 */
GcogenGenerator *
gcogen_from_list_model (GListModel *model)
{
  static const GcogenSourceFuncs funcs = { sizeof (Items), items_pull, items_close };

  g_return_val_if_fail (G_IS_LIST_MODEL (model), NULL);

  return gcogen_source_new (g_list_model_get_item_type (model), &funcs,
                            &(Items){ g_object_ref (model) });
}
