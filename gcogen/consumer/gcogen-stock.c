/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-consumer-private.h>
#include <gcogen/consumer/gcogen-stock-private.h>

/* A batch of large elements is cut short at this size, which the processor's cache holds. */
#define LARGE_ELEMENT 256
#define LARGE_BATCH_BYTES ((gsize) GCOGEN_DEFAULT_BATCH_SIZE * LARGE_ELEMENT)

static gpointer
get_element (GcogenStock *self, gsize index)
{
  return self->elements + index * self->type->size;
}

void
gcogen_stock_init (GcogenStock *self, const GcogenElementType *type)
{
  *self = (GcogenStock){ type };
  if (type->gtype == G_TYPE_STRING || type->gtype == GCOGEN_TYPE_VIEW)
    self->text = g_string_new (NULL);
}

void
gcogen_stock_clear (GcogenStock *self)
{
  gcogen_stock_empty (self);
  g_free (self->elements);
  g_free (self->values);
  g_free (self->views);
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
  if (self->joined != NULL)
    g_string_free (self->joined, TRUE);
}

GcogenStock *
gcogen_stock_new (const GcogenElementType *type)
{
  GcogenStock *self = g_new (GcogenStock, 1);

  gcogen_stock_init (self, type);
  return self;
}

void
gcogen_stock_free (GcogenStock *self)
{
  gcogen_stock_clear (self);
  g_free (self);
}

/* The text may still move, so until the seal each element has its size there in place of its address. */
static void
append_text (GcogenStock *self, gpointer slot, gconstpointer element)
{
  GcogenView view = self->type->gtype == G_TYPE_STRING
                      ? gcogen_view_of_element (G_TYPE_STRING, element, 0, G_MAXSSIZE)
                      : (*(GcogenView *) slot = *(const GcogenView *) element);
  gsize size = view.data != NULL ? view.length + 1 : 0;
  gsize done = self->text->len;

  memcpy (slot, &size, sizeof size);
  if (size == 0)
    return;
  memcpy (g_string_set_size (self->text, done + size)->str + done, view.data, view.length);
  self->text->str[done + view.length] = '\0';
}

static void
seal (GcogenStock *self)
{
  for (gsize i = 0, done = 0; self->text != NULL && i < self->length; i++)
    {
      gsize size;

      memcpy (&size, get_element (self, i), sizeof size);
      *(char **) get_element (self, i) = size > 0 ? self->text->str + done : NULL;
      self->has_null_text |= size == 0;
      done += size;
    }
}

G_ALWAYS_INLINE static inline void
append (GcogenStock *self, guint8 *elements, gsize count, gboolean owned)
{
  const GcogenElementType *type = self->type;
  guint8 *slots;

  if (G_UNLIKELY (count > self->capacity - self->length))
    {
      self->capacity = MAX (self->length + count, 2 * self->capacity);
      self->elements = g_realloc_n (self->elements, self->capacity, type->size);
    }

  slots = get_element (self, self->length);
  self->length += count;
  if (count == 1 && type->is_plain && type->size <= sizeof (gint64))
    gcogen_element_move (type, slots, elements);
  else if (self->text == NULL)
    gcogen_element_type_keep (type, slots, elements, count, owned);
  else
    for (gsize offset = 0; offset < count * type->size; offset += type->size)
      append_text (self, slots + offset, elements + offset);
}

void
gcogen_stock_gather (GcogenStock *self, GcogenIter *iter, GcogenWaiter *waiter, gsize max_elements)
{
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  gsize size = self->type->size;

  if (size > LARGE_ELEMENT)
    max_elements = CLAMP (LARGE_BATCH_BYTES / size, 1, max_elements);

  do
    {
      gsize count = MIN (gcogen_iter_count (iter), max_elements - self->length);

      if (count == 0)
        continue;
      append (self, iter->cursor, count, (iter->run_flags & GCOGEN_RUN_OWNED) != 0);
      iter->cursor += count * size;
    }
  while (self->length < max_elements && (iter->run_flags & GCOGEN_RUN_FLUSHED) == 0
         && (gcogen_consumer_goes_on (iter)
             || (!gcogen_slice_is_over (slice)
                 && gcogen_iter_poll (iter, waiter) == GCOGEN_STATUS_READY)));
  seal (self);
}

void
gcogen_stock_copy (GcogenStock *self, gconstpointer elements, gsize n_elements)
{
  if (n_elements > 0)
    append (self, (guint8 *) elements, n_elements, FALSE);
  seal (self);
}

void
gcogen_stock_empty (GcogenStock *self)
{
  /* Freeing an element can run a script, which must find none left. */
  self->n_used = self->length;
  if (self->text == NULL)
    gcogen_element_type_clear (self->type, self->elements, self->length);
  else
    g_string_truncate (self->text, 0);
  self->length = self->n_used = 0;
  self->has_null_text = FALSE;
}

GcogenRun
gcogen_stock_get_unused (GcogenStock *self)
{
  return (GcogenRun){ self->length > 0 ? get_element (self, self->n_used) : NULL,
                      self->length - self->n_used,
                      self->text != NULL ? GCOGEN_RUN_NONE : GCOGEN_RUN_OWNED };
}

const GValue *
gcogen_stock_get_values (GcogenStock *self, gsize *n_values)
{
  GcogenRun run = gcogen_stock_get_unused (self);

  if (run.n_elements > self->values_capacity)
    self->values = g_renew (GValue, self->values, self->values_capacity = run.n_elements);
  gcogen_element_peek_values (self->type, run.elements, run.n_elements, self->values);
  *n_values = run.n_elements;
  return run.n_elements > 0 ? self->values : NULL;
}

const GValue *
gcogen_stock_get_script_values (GcogenStock *self, gsize *n_values)
{
  GValue *values = (GValue *) gcogen_stock_get_values (self, n_values);

  g_clear_pointer (&self->views, g_free);
  for (gsize i = 0; i < *n_values; i++)
    {
      const char *string = values[i].g_type == G_TYPE_STRING ? values[i].data[0].v_pointer : NULL;

      if (string == NULL || g_utf8_validate (string, -1, NULL))
        continue;
      if (self->views == NULL)
        self->views = g_new (GcogenView, *n_values);
      self->views[i] = (GcogenView){ string, strlen (string) };
      values[i] = (GValue){ GCOGEN_TYPE_VIEW, { { .v_pointer = &self->views[i] } } };
    }
  return values;
}

const guint8 *
gcogen_stock_get_joined (GcogenStock *self, guint8 terminator, gsize *length)
{
  GType type = self->type->gtype;
  const char *first;
  gsize size;

  *length = 0;
  if (self->has_null_text || self->n_used == self->length)
    return NULL;

  first = *(char **) get_element (self, self->n_used);
  size = self->text->str + self->text->len - first;
  if (type != G_TYPE_STRING || terminator != '\0')
    {
      if (self->joined == NULL)
        self->joined = g_string_new (NULL);
      g_string_append_len (g_string_truncate (self->joined, 0), first, (gssize) size);

      for (gsize i = self->n_used; i < self->length; i++)
        {
          GcogenView view = gcogen_view_of_element (type, get_element (self, i), 0, G_MAXSSIZE);

          if (memchr (view.data, terminator, view.length) != NULL)
            return NULL;
          self->joined->str[*(char **) get_element (self, i) - first + view.length] =
            (char) terminator;
        }
      first = self->joined->str;
    }

  *length = size;
  return (const guint8 *) first;
}
