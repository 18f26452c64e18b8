/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/base/gcogen-view.h>

gboolean
gcogen_element_type_is_text (const GcogenElementType *type)
{
  return type->gtype == G_TYPE_STRING || (!type->is_plain && type->gtype == GCOGEN_TYPE_VIEW);
}

void
gcogen_element_copy_to_store (const GcogenElementType *type, gpointer copies,
                              gconstpointer elements, gsize n_elements, GcogenTextStore *store)
{
  if (type->gtype == G_TYPE_STRING)
    for (gsize i = 0; i < n_elements; i++)
      {
        const char *string = ((const char *const *) elements)[i];

        ((char **) copies)[i] =
          string != NULL ? gcogen_text_store_add (store, string, strlen (string)) : NULL;
      }
  else if (gcogen_element_type_is_text (type))
    for (gsize i = 0; i < n_elements; i++)
      {
        GcogenView view = ((const GcogenView *) elements)[i];

        if (view.data != NULL)
          view.data = gcogen_text_store_add (store, view.data, view.length);
        ((GcogenView *) copies)[i] = view;
      }
  else
    gcogen_element_type_copy (type, copies, elements, n_elements);
}

void
gcogen_element_array_reset (GcogenElementArray *self)
{
  gsize length = self->length;

  /* Freeing an element can run a script, which must find none left. */
  self->length = 0;
  if (length > 0)
    gcogen_element_type_clear (self->type, self->elements, length);
  gcogen_text_store_reset (&self->text);
}

void
gcogen_element_array_clear (GcogenElementArray *self)
{
  gcogen_element_array_reset (self);
  gcogen_text_store_clear (&self->text);
  g_clear_pointer (&self->elements, g_free);
  self->capacity = 0;
}

gboolean
gcogen_element_array_try_reserve (GcogenElementArray *self, gsize n_more)
{
  gsize capacity = MAX (self->length + n_more, 2 * self->capacity);
  guint8 *grown;

  if (G_LIKELY (n_more <= self->capacity - self->length))
    return TRUE;

  grown = g_try_realloc_n (self->elements, capacity, self->type->size);
  if (grown == NULL)
    return FALSE;
  self->elements = grown;
  self->capacity = capacity;
  return TRUE;
}

gpointer
gcogen_element_array_reserve (GcogenElementArray *self, gsize n_more)
{
  if (G_UNLIKELY (!gcogen_element_array_try_reserve (self, n_more)))
    g_error ("Cannot allocate memory for %zu elements", self->length + n_more);
  return self->length > 0 ? gcogen_element_array_index (self, self->length) : self->elements;
}

void
gcogen_element_array_append (GcogenElementArray *self, gpointer elements, gsize n_elements,
                             gboolean owned)
{
  gpointer slots = gcogen_element_array_reserve (self, n_elements);

  if (n_elements == 1 && self->type->is_plain)
    gcogen_element_move (self->type, slots, elements);
  else if (owned)
    gcogen_element_type_keep (self->type, slots, elements, n_elements, TRUE);
  else
    gcogen_element_copy_to_store (self->type, slots, elements, n_elements, &self->text);
  self->length += n_elements;
}
