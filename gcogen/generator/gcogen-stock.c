/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-view.h>
#include <gcogen/generator/gcogen-stock-private.h>

static gboolean
has_strings (GcogenStock *self)
{
  return self->type->gtype == G_TYPE_STRING;
}

static gpointer
get_element (GcogenStock *self, gsize index)
{
  return self->elements->data + index * self->type->size;
}

void
gcogen_stock_init (GcogenStock *self, const GcogenElementType *type)
{
  *self = (GcogenStock){
    .type = type,
    .elements = g_array_sized_new (FALSE, FALSE, type->size, 1),
    .text = g_string_new (NULL),
    .values = g_array_new (FALSE, FALSE, sizeof (GValue)),
    .joined = g_string_new (NULL),
  };
}

void
gcogen_stock_clear (GcogenStock *self)
{
  gcogen_stock_empty (self);
  g_array_unref (self->elements);
  g_string_free (self->text, TRUE);
  g_array_unref (self->values);
  g_string_free (self->joined, TRUE);
}

void
gcogen_stock_append (GcogenStock *self, gpointer elements, gsize n_elements, gboolean owned)
{
  guint done = self->elements->len;
  const char *const *strings = elements;

  g_array_set_size (self->elements, done + n_elements);
  if (!has_strings (self))
    {
      gcogen_element_type_keep (self->type, get_element (self, done), elements, n_elements, owned);
      return;
    }

  /* The text may still move, so until the seal each element is its string's size. */
  for (gsize i = 0; i < n_elements; i++)
    {
      gsize size = strings[i] != NULL ? strlen (strings[i]) + 1 : 0;

      memcpy (get_element (self, done + i), &size, sizeof size);
      if (size > 0)
        g_string_append_len (self->text, strings[i], (gssize) size);
    }
}

void
gcogen_stock_seal (GcogenStock *self)
{
  char *next = self->text->str;

  for (guint i = 0; has_strings (self) && i < self->elements->len; i++)
    {
      gsize size;

      memcpy (&size, get_element (self, i), sizeof size);
      g_array_index (self->elements, char *, i) = size > 0 ? next : NULL;
      self->has_null_string |= size == 0;
      next += size;
    }
}

void
gcogen_stock_empty (GcogenStock *self)
{
  gsize count = self->elements->len;

  /* Freeing an element can run a script, which must find none left. */
  self->n_used = count;
  if (!has_strings (self))
    gcogen_element_type_clear (self->type, self->elements->data, count);
  g_array_set_size (self->elements, 0);
  self->n_used = 0;
  g_string_truncate (self->text, 0);
  self->has_null_string = FALSE;
}

GcogenRun
gcogen_stock_get_unused (GcogenStock *self)
{
  return (GcogenRun){ get_element (self, self->n_used), self->elements->len - self->n_used,
                      has_strings (self) ? GCOGEN_RUN_NONE : GCOGEN_RUN_OWNED };
}

const GValue *
gcogen_stock_get_values (GcogenStock *self, gsize *n_values)
{
  *n_values = self->elements->len - self->n_used;
  g_array_set_size (self->values, *n_values);
  for (gsize i = 0; i < *n_values; i++)
    gcogen_element_peek_value (self->type, get_element (self, self->n_used + i),
                               &g_array_index (self->values, GValue, i));
  return (gconstpointer) self->values->data;
}

const guint8 *
gcogen_stock_get_joined (GcogenStock *self, guint8 terminator, gsize *length)
{
  *length = 0;
  if (self->has_null_string || self->n_used == self->elements->len)
    return NULL;

  if (has_strings (self) && terminator == '\0')
    {
      const char *first = g_array_index (self->elements, char *, self->n_used);

      *length = self->text->str + self->text->len - first;
      return (const guint8 *) first;
    }

  g_string_truncate (self->joined, 0);
  for (gsize i = self->n_used; i < self->elements->len; i++)
    {
      const char *const *string = get_element (self, i);
      GcogenView view = has_strings (self) ? (GcogenView){ *string, strlen (*string) }
                                           : g_array_index (self->elements, GcogenView, i);

      if (view.data == NULL || memchr (view.data, terminator, view.length) != NULL)
        return NULL;
      g_string_append_len (self->joined, view.data, (gssize) view.length);
      g_string_append_c (self->joined, (char) terminator);
    }

  *length = self->joined->len;
  return (const guint8 *) self->joined->str;
}
