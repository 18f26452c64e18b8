/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>
#include <string.h>

/* A struct type has no fundamental of its own: its GType is a boxed one. */
#define GCOGEN_FUNDAMENTAL_STRUCT G_TYPE_NONE

/* The common sizes become one move, where a call to memcpy() would cost more than the element. */
static inline void
gcogen_element_move (const GcogenElementType *type, gpointer to, gconstpointer from)
{
  if (type->size == 8)
    memcpy (to, from, 8);
  else if (type->size == 4)
    memcpy (to, from, 4);
  else
    memcpy (to, from, type->size);
}

/* How many elements take @length bytes. The common sizes need no division. */
static inline gsize
gcogen_element_count (const GcogenElementType *type, gsize length)
{
  return (type->size & (type->size - 1)) == 0 ? length >> __builtin_ctzl (type->size)
                                              : length / type->size;
}

/* Returns NULL unless @gtype is a fundamental type of number. */
static inline const GcogenElementType *
gcogen_element_type_get_for_number (GType gtype)
{
  return gtype >= G_TYPE_CHAR && gtype <= G_TYPE_DOUBLE ? gcogen_element_type_get (gtype) : NULL;
}

/* Moves the elements out and zeroes them if they are @owned, and copies them otherwise. */
void gcogen_element_type_keep (const GcogenElementType *self, gpointer kept, gpointer elements,
                               gsize n_elements, gboolean owned);

static inline gboolean
gcogen_element_may_float (const GcogenElementType *type)
{
  return type->fundamental == G_TYPE_OBJECT || type->fundamental == G_TYPE_VARIANT;
}

/* The flag of its data list by which gobject.c marks a floating object. */
#define GCOGEN_OBJECT_FLOATING_FLAG 0x2

/* For such a type. */
static inline gboolean
gcogen_element_is_floating (const GcogenElementType *type, gpointer pointer)
{
  return pointer != NULL
         && (type->fundamental == G_TYPE_OBJECT ? g_object_is_floating (pointer)
                                                : g_variant_is_floating (pointer));
}

/* For elements that have been given away: makes floating references ordinary ones. */
void gcogen_element_type_sink (const GcogenElementType *self, gconstpointer elements,
                               gsize n_elements);

/* @size is that of the C type that was used for @found, or 0. */
void gcogen_element_type_set_mismatch (GError **error, const GcogenElementType *expected,
                                       GType found, gsize size);
