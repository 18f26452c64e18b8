/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/scheduler/gcogen-discard-private.h>
#include <gcogen/sources/gcogen-sequences.h>
#include <string.h>

/**
 * SECTION:gcogen-sequences
 * @title: Sequences
 * @short_description: Ranges, arrays and list models as generators
 *
 * These generators never wait.
 */

/* A range of up to a block of numbers allocates nothing. */
#define RANGE_BLOCK 16
#define RANGE_RUN 512

typedef struct
{
  GcogenBaseGenerator parent_instance;

  guint64 next; /* unsigned, so that a step past the last number may wrap */
  guint64 step;
  guint64 n_left;
  guint64 *numbers;
  guint64 block[RANGE_BLOCK];
} GcogenRange;

/* Whole blocks, of a length that the compiler knows, become vector instructions. */
static void
count_up (guint64 *numbers, gsize count, guint64 first, guint64 step)
{
  for (gsize i = 0; i < count; i += RANGE_BLOCK, first += RANGE_BLOCK * step)
    {
      guint64 number = first;

#pragma GCC unroll 8
      for (gsize j = 0; j < RANGE_BLOCK; j++, number += step)
        numbers[i + j] = number;
    }
}

static GcogenStatus
range_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenRange *self = (GcogenRange *) generator;
  gsize count = MIN (self->n_left, RANGE_RUN);

  if (count == 0)
    return GCOGEN_STATUS_END;

  if (self->numbers == NULL && count > RANGE_BLOCK)
    self->numbers = g_new (guint64, MIN (count + RANGE_BLOCK, RANGE_RUN));
  *run =
    (GcogenRun) { self->numbers != NULL ? self->numbers : self->block, count, GCOGEN_RUN_OWNED };
  count_up (run->elements, count, self->next, self->step);
  self->next += count * self->step;
  self->n_left -= count;
  return GCOGEN_STATUS_READY;
}

static gboolean
range_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenRange *self = (GcogenRange *) generator;

  g_free (self->numbers);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenRange, gcogen_range, range_pull, range_close)

/**
 * gcogen_range:
 * @start: the first number
 * @stop: the number to stop short of
 * @step: what to add each time; negative to count down, and not 0
 *
 * Gives the numbers from @start to short of @stop. It never waits or fails.
 *
 * Returns: (transfer full): a generator of %G_TYPE_INT64
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_range (gint64 start, gint64 stop, gint64 step)
{
  GcogenRange *self;

  g_return_val_if_fail (step != 0, NULL);

  self = gcogen_base_generator_new (gcogen_range_get_type (), G_TYPE_INT64);
  self->next = start;
  self->step = step;
  if (step > 0 && start < stop)
    self->n_left = ((guint64) stop - self->next - 1) / self->step + 1;
  else if (step < 0 && start > stop)
    self->n_left = (self->next - (guint64) stop - 1) / -self->step + 1;
  return (GcogenGenerator *) self;
}

typedef struct
{
  GcogenBaseGenerator parent_instance;

  const GcogenElementType *type;
  GcogenRun run; /* all the elements */
  gboolean is_lent;
} GcogenArraySource;

static GcogenStatus
array_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenArraySource *self = (GcogenArraySource *) generator;

  if (self->is_lent || self->run.n_elements == 0)
    return GCOGEN_STATUS_END;
  self->is_lent = TRUE;
  *run = self->run;
  return GCOGEN_STATUS_READY;
}

/* Frees a block of owned elements, without holding up the main loop. */
static void
discard (const GcogenElementType *type, gpointer elements, gsize n_elements)
{
  GcogenElementArray array = GCOGEN_ELEMENT_ARRAY_INIT (type);

  array.elements = elements;
  array.length = array.capacity = n_elements;
  gcogen_element_array_discard (&array);
}

static gboolean
array_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenArraySource *self = (GcogenArraySource *) generator;

  if ((self->run.flags & GCOGEN_RUN_OWNED) != 0 && !self->type->is_plain)
    discard (self->type, self->run.elements, self->run.n_elements);
  else
    g_free (self->run.elements);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenArraySource, gcogen_array_source, array_pull, array_close)

static GcogenGenerator *
array_source_new (const GcogenElementType *type, GcogenRun run)
{
  GcogenArraySource *self =
    gcogen_base_generator_new (gcogen_array_source_get_type (), type->gtype);

  self->type = type;
  self->run = run;
  return (GcogenGenerator *) self;
}

/* The copies lie in one block, after the pointers to them. */
static GcogenRun
copy_strings (const char *const *strings, gsize n_strings)
{
  gsize size = n_strings * sizeof (char *);
  char **copies;
  char *text;

  for (gsize i = 0; i < n_strings; i++)
    size += strings[i] != NULL ? strlen (strings[i]) + 1 : 0;

  copies = g_malloc (size);
  text = (char *) (copies + n_strings);
  for (gsize i = 0; i < n_strings; i++)
    {
      copies[i] = strings[i] != NULL ? text : NULL;
      if (strings[i] != NULL)
        text = stpcpy (text, strings[i]) + 1;
    }
  return (GcogenRun) { copies, n_strings };
}

/**
 * gcogen_from_array: (skip)
 * @element_type: the type of the elements
 * @elements: an array of them, of which the generator takes a deep copy
 * @n_elements: how many there are
 *
 * Gives the elements of a C array, which may be freed as soon as this returns. It never waits or fails.
 *
 * Returns: (transfer full): a generator of @element_type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_array (GType element_type, gconstpointer elements, gsize n_elements)
{
  const GcogenElementType *type = gcogen_element_type_get (element_type);
  GcogenRun run = { NULL, n_elements, GCOGEN_RUN_OWNED };

  g_return_val_if_fail (type != NULL, NULL);
  g_return_val_if_fail (elements != NULL || n_elements == 0, NULL);

  if (n_elements > 0 && element_type == G_TYPE_STRING)
    run = copy_strings (elements, n_elements);
  else if (n_elements > 0)
    {
      run.elements = g_malloc_n (n_elements, type->size);
      gcogen_element_type_copy (type, run.elements, elements, n_elements);
    }
  return array_source_new (type, run);
}

/**
 * gcogen_from_values:
 * @element_type: the type of the elements
 * @values: (array length=n_values): values, which are copied and converted to @element_type
 * @n_values: how many there are
 * @error: a #GError
 *
 * Gives the elements of an array of #GValue. This call fails if one of them cannot be converted, or
 * is a number that @element_type cannot hold; the generator itself never waits or fails.
 *
 * Returns: (transfer full): a generator of @element_type, or %NULL
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_values (GType element_type, const GValue *values, gsize n_values, GError **error)
{
  const GcogenElementType *type = gcogen_element_type_get (element_type);
  guint8 *elements;

  g_return_val_if_fail (type != NULL, NULL);
  g_return_val_if_fail (values != NULL || n_values == 0, NULL);

  elements = g_malloc_n (n_values, type->size);
  for (gsize i = 0; i < n_values; i++)
    if (!gcogen_element_from_value (type, &values[i], elements + i * type->size, error))
      {
        discard (type, elements, i);
        return NULL;
      }
  return array_source_new (type, (GcogenRun) { elements, n_values, GCOGEN_RUN_OWNED });
}

/**
 * gcogen_from_strv:
 * @strings: (array zero-terminated=1): strings, which are copied
 *
 * Gives the strings of a vector, which may be freed as soon as this returns. It never waits or fails.
 *
 * Returns: (transfer full): a generator of %G_TYPE_STRING
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_strv (const char *const *strings)
{
  g_return_val_if_fail (strings != NULL, NULL);

  return gcogen_from_array (G_TYPE_STRING, strings, g_strv_length ((GStrv) strings));
}

/* A model that is sorted or filtered again says only that a wide range has been replaced. So the items
 * that have been given are known by their identity, which a model keeps up only for those that are
 * alive. */
typedef struct
{
  GcogenBaseGenerator parent_instance;

  GListModel *model;
  gulong handler;
  guint position;
  GPtrArray *given; /* for each position, the item if it has been given; at least up to @position */
  GHashTable *removed; /* how often each given item has left the model, and not come back */
  GObject *lent;
} GcogenItemSource;

/* Takes the reference. The table has one for each time that it counts. */
static void
note_removal (GcogenItemSource *self, gpointer item)
{
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->removed, item));

  g_hash_table_insert (self->removed, item, GUINT_TO_POINTER (count + 1));
}

/* Returns the item at @position, with the table's reference, if it is a given one that is back. */
static gpointer
take_back (GcogenItemSource *self, guint position)
{
  g_autoptr (GObject) item = g_list_model_get_object (self->model, position);
  guint count = GPOINTER_TO_UINT (g_hash_table_lookup (self->removed, item));

  if (count > 1)
    g_hash_table_insert (self->removed, item, GUINT_TO_POINTER (count - 1));
  else
    g_hash_table_remove (self->removed, item);
  return count > 0 ? item : NULL;
}

static void
splice_given (GcogenItemSource *self, guint position, guint removed, guint added)
{
  GPtrArray *given = self->given;
  guint end = MIN (position + removed, given->len);
  guint n_after = given->len - end;

  for (guint i = position; i < end; i++)
    if (given->pdata[i] != NULL)
      note_removal (self, given->pdata[i]);

  g_ptr_array_set_size (given, (int) MAX (given->len, position + added + n_after));
  memmove (given->pdata + position + added, given->pdata + end, n_after * sizeof (gpointer));
  memset (given->pdata + position, 0, added * sizeof (gpointer));
  g_ptr_array_set_size (given, (int) (position + added + n_after));
}

static void
on_items_changed (GListModel *model, guint position, guint removed, guint added, gpointer data)
{
  GcogenItemSource *self = data;
  gboolean is_behind = position + removed <= self->position;

  if (position < self->given->len)
    splice_given (self, position, removed, added);

  for (guint i = position; i < position + added && g_hash_table_size (self->removed) > 0; i++)
    {
      gpointer item = take_back (self, i);

      if (item != NULL)
        {
          g_ptr_array_set_size (self->given, (int) MAX (self->given->len, i + 1));
          self->given->pdata[i] = item;
          is_behind = FALSE;
        }
    }

  /* Where given items and others are mixed, the generator goes through them again. */
  if (position < self->position)
    self->position = is_behind ? self->position - removed + added : position;
}

/* One item a run: any that were read ahead could have left the model by their turn. */
static GcogenStatus
items_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenItemSource *self = (GcogenItemSource *) generator;
  GPtrArray *given = self->given;

  if (self->handler == 0)
    self->handler =
      g_signal_connect (self->model, "items-changed", G_CALLBACK (on_items_changed), self);

  while (self->position < given->len && given->pdata[self->position] != NULL)
    self->position++;
  self->lent = g_list_model_get_object (self->model, self->position);
  if (self->lent == NULL)
    return GCOGEN_STATUS_END;

  if (self->position < given->len)
    given->pdata[self->position] = self->lent;
  else
    g_ptr_array_add (given, self->lent);
  self->position++;
  *run = (GcogenRun) { &self->lent, 1 };
  return GCOGEN_STATUS_READY;
}

static void
add_removed (gpointer item, gpointer count, gpointer items)
{
  for (guint i = 0; i < GPOINTER_TO_UINT (count); i++)
    g_ptr_array_add (items, item);
}

static gboolean
items_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenItemSource *self = (GcogenItemSource *) generator;
  guint n_items;

  g_clear_signal_handler (&self->handler, self->model);
  g_object_unref (self->model);
  g_hash_table_foreach (self->removed, add_removed, self->given);
  g_hash_table_unref (self->removed);
  n_items = self->given->len;
  discard (gcogen_element_type_get (G_TYPE_OBJECT), g_ptr_array_free (self->given, FALSE), n_items);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenItemSource, gcogen_item_source, items_pull, items_close)

/**
 * gcogen_from_list_model:
 * @model: a model, which belongs to the thread that will pull
 *
 * Gives the items of @model, and ends at its end. If the model changes on the way, the generator keeps
 * its place: it gives what is added ahead, never skips an item that stays, and never repeats one. That
 * holds when the model is sorted or filtered again too: the items that have not been given then come
 * in their new order.
 *
 * To know them again, the generator keeps the items that it has given alive until it ends or is closed.
 *
 * Returns: (transfer full): a generator of the model's item type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_list_model (GListModel *model)
{
  GcogenItemSource *self;

  g_return_val_if_fail (G_IS_LIST_MODEL (model), NULL);

  self =
    gcogen_base_generator_new (gcogen_item_source_get_type (), g_list_model_get_item_type (model));
  self->model = g_object_ref (model);
  self->given = g_ptr_array_new ();
  self->removed = g_hash_table_new (NULL, NULL);
  return (GcogenGenerator *) self;
}
