/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/base/gcogen-text-store-private.h>

/* A growing array that owns its elements. Lent strings and views are copied into its text store, so
 * that filling it again allocates nothing. Use it on the thread's own stack. */
typedef struct
{
  const GcogenElementType *type;
  guint8 *elements;
  gsize length;
  gsize capacity;
  GcogenTextStore text;
} GcogenElementArray;

#define GCOGEN_ELEMENT_ARRAY_INIT(type) ((GcogenElementArray) { (type) })

/* Clears the elements, and keeps the memory. */
void gcogen_element_array_reset (GcogenElementArray *self);

/* Frees the memory too. The array can be used again. */
void gcogen_element_array_clear (GcogenElementArray *self);

/* Makes room for @n_more elements. Returns FALSE if memory has run out. */
gboolean gcogen_element_array_try_reserve (GcogenElementArray *self, gsize n_more);

/* Makes room, and returns where the next elements go. The caller adds to the length. */
gpointer gcogen_element_array_reserve (GcogenElementArray *self, gsize n_more);

/* Moves the elements in and zeroes them if they are @owned, and copies them otherwise. */
void gcogen_element_array_append (GcogenElementArray *self, gpointer elements, gsize n_elements,
                                  gboolean owned);

static inline gpointer
gcogen_element_array_index (const GcogenElementArray *self, gsize index)
{
  return self->elements + index * self->type->size;
}

/* Whether the elements may be moved out, as from a GCOGEN_RUN_OWNED run. */
static inline gboolean
gcogen_element_array_is_movable (const GcogenElementArray *self)
{
  return gcogen_text_store_is_empty (&self->text);
}

/* Whether a text store can hold its elements. */
gboolean gcogen_element_type_is_text (const GcogenElementType *type);

/* As gcogen_element_type_copy(), but the bytes of strings and views go into @store. */
void gcogen_element_copy_to_store (const GcogenElementType *type, gpointer copies,
                                   gconstpointer elements, gsize n_elements,
                                   GcogenTextStore *store);
