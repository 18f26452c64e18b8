/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-value-batch-private.h>

/* A batch of large elements is cut short at this size, which the processor's cache holds. */
#define LARGE_ELEMENT 256
#define LARGE_BATCH_BYTES ((gsize) GCOGEN_DEFAULT_BATCH_SIZE * LARGE_ELEMENT)

void
gcogen_value_batch_init (GcogenValueBatch *self, const GcogenElementType *type)
{
  *self = (GcogenValueBatch) { GCOGEN_ELEMENT_ARRAY_INIT (type) };
}

void
gcogen_value_batch_clear (GcogenValueBatch *self)
{
  gcogen_value_batch_empty (self);
  gcogen_element_array_clear (&self->array);
  g_free (self->values);
  g_free (self->views);
  if (self->joined != NULL)
    g_string_free (self->joined, TRUE);
}

GcogenValueBatch *
gcogen_value_batch_new (const GcogenElementType *type)
{
  GcogenValueBatch *self = g_new (GcogenValueBatch, 1);

  gcogen_value_batch_init (self, type);
  return self;
}

void
gcogen_value_batch_free (GcogenValueBatch *self)
{
  gcogen_value_batch_clear (self);
  g_free (self);
}

void
gcogen_value_batch_gather (GcogenValueBatch *self, GcogenIter *iter, GcogenWaiter *waiter,
                           gsize max_elements)
{
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  GcogenElementArray *array = &self->array;
  gsize size = array->type->size;

  if (size > LARGE_ELEMENT)
    max_elements = CLAMP (LARGE_BATCH_BYTES / size, 1, max_elements);

  do
    {
      gsize count = MIN (gcogen_iter_count (iter), max_elements - array->length);

      if (count == 0)
        continue;
      gcogen_element_array_append (array, iter->cursor, count, gcogen_iter_can_move (iter));
      iter->cursor += count * size;
    }
  while (array->length < max_elements && !gcogen_iter_is_flushed (iter)
         && (gcogen_iter_step (iter)
             || (!gcogen_slice_is_over (slice)
                 && gcogen_consumer_poll (gcogen_iter_get_consumer (iter), waiter)
                      == GCOGEN_STATUS_READY)));
}

void
gcogen_value_batch_copy (GcogenValueBatch *self, gconstpointer elements, gsize n_elements)
{
  gcogen_element_array_append (&self->array, (gpointer) elements, n_elements, FALSE);
}

void
gcogen_value_batch_empty (GcogenValueBatch *self)
{
  self->n_used = 0;
  gcogen_element_array_reset (&self->array);
}

GcogenRun
gcogen_value_batch_get_unused (GcogenValueBatch *self)
{
  GcogenElementArray *array = &self->array;

  return (GcogenRun) { array->length > 0 ? gcogen_element_array_index (array, self->n_used) : NULL,
                       array->length - self->n_used,
                       gcogen_element_array_is_movable (array) ? GCOGEN_RUN_OWNED : 0 };
}

const GValue *
gcogen_value_batch_get_values (GcogenValueBatch *self, gsize *n_values)
{
  GcogenRun run = gcogen_value_batch_get_unused (self);

  if (run.n_elements > self->values_capacity)
    self->values = g_renew (GValue, self->values, self->values_capacity = run.n_elements);
  gcogen_element_peek_values (self->array.type, run.elements, run.n_elements, self->values);
  *n_values = run.n_elements;
  return run.n_elements > 0 ? self->values : NULL;
}

const GValue *
gcogen_value_batch_get_script_values (GcogenValueBatch *self, gsize *n_values)
{
  GValue *values = (GValue *) gcogen_value_batch_get_values (self, n_values);

  g_clear_pointer (&self->views, g_free);
  for (gsize i = 0; i < *n_values; i++)
    {
      const char *string = values[i].g_type == G_TYPE_STRING ? values[i].data[0].v_pointer : NULL;

      if (string == NULL || g_utf8_validate (string, -1, NULL))
        continue;
      if (self->views == NULL)
        self->views = g_new (GcogenView, *n_values);
      self->views[i] = (GcogenView) { string, strlen (string) };
      values[i] = (GValue) { GCOGEN_TYPE_VIEW, { { .v_pointer = &self->views[i] } } };
    }
  return values;
}

const guint8 *
gcogen_value_batch_get_joined (GcogenValueBatch *self, guint8 terminator, gsize *length)
{
  GType type = self->array.type->gtype;

  *length = 0;
  if (self->joined == NULL)
    self->joined = g_string_new (NULL);
  g_string_truncate (self->joined, 0);

  for (gsize i = self->n_used; i < self->array.length; i++)
    {
      GcogenView view =
        gcogen_view_of_element (type, gcogen_element_array_index (&self->array, i), 0, G_MAXSSIZE);

      if (view.data == NULL
          || ((type != G_TYPE_STRING || terminator != '\0')
              && memchr (view.data, terminator, view.length) != NULL))
        return NULL;
      g_string_append_len (self->joined, view.data, (gssize) view.length);
      g_string_append_c (self->joined, (char) terminator);
    }

  *length = self->joined->len;
  return *length > 0 ? (const guint8 *) self->joined->str : NULL;
}
