/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Between elements and the pointers of Vala's generics. Vala packs a small integer into the pointer,
 * points to a 64-bit or floating-point number, and passes anything else as the pointer that it is. */

#pragma once

#include <gcogen/gcogen.h>

/* It spares the numbers and strings a call. */
#define GCOGEN_VALA_FUNDAMENTAL(type)                                                              \
  (G_TYPE_IS_FUNDAMENTAL (type) ? (type) : G_TYPE_FUNDAMENTAL (type))

static inline gpointer
gcogen_vala_from_element (const GcogenElementType *type, gconstpointer element)
{
  switch (type->fundamental)
    {
    case G_TYPE_CHAR:
      return GINT_TO_POINTER (*(const gint8 *) element);
    case G_TYPE_UCHAR:
      return GUINT_TO_POINTER (*(const guint8 *) element);
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
    case G_TYPE_ENUM:
      return GINT_TO_POINTER (*(const int *) element);
    case G_TYPE_UINT:
    case G_TYPE_FLAGS:
      return GUINT_TO_POINTER (*(const guint *) element);
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
    case G_TYPE_NONE: /* a struct that lies inline */
      return (gpointer) element;
    default:
      return *(const gpointer *) element;
    }
}

static inline gpointer
gcogen_vala_from_value (GType type, const GValue *value)
{
  if (type == G_TYPE_VALUE)
    return (gpointer) value;

  switch (GCOGEN_VALA_FUNDAMENTAL (type))
    {
    case G_TYPE_CHAR:
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
      return GINT_TO_POINTER (value->data[0].v_int);
    case G_TYPE_UCHAR:
    case G_TYPE_UINT:
      return GUINT_TO_POINTER (value->data[0].v_uint);
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
      return (gpointer) &value->data[0];
    default:
      return value->data[0].v_pointer;
    }
}

/* The value borrows from @element, and is not to be unset. A null where a number or a value is due
 * becomes a null pointer, which the library refuses with an error. */
static inline GValue
gcogen_vala_to_value (GType type, gconstpointer element)
{
  GValue value = { type };

  switch (type == G_TYPE_VALUE ? type : GCOGEN_VALA_FUNDAMENTAL (type))
    {
    case G_TYPE_CHAR:
    case G_TYPE_UCHAR:
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
    case G_TYPE_UINT:
      value.data[0].v_int = GPOINTER_TO_INT (element);
      break;
    case G_TYPE_INT64:
    case G_TYPE_UINT64:
    case G_TYPE_FLOAT:
    case G_TYPE_DOUBLE:
      if (element == NULL)
        value.g_type = G_TYPE_POINTER;
      else
        memcpy (&value.data[0], element, type == G_TYPE_FLOAT ? sizeof (float) : sizeof (gint64));
      break;
    default:
      if (type != G_TYPE_VALUE)
        value.data[0].v_pointer = (gpointer) element;
      else if (element != NULL)
        value = *(const GValue *) element;
      else
        value.g_type = G_TYPE_POINTER;
      break;
    }
  return value;
}

/* A generator knows only a GType. That does not tell `int?` from `int`, nor how to copy a struct or a
 * compact class that has none. */
static inline gboolean
gcogen_vala_is_element_type (GType type, GDestroyNotify destroy)
{
  GType fundamental = G_TYPE_FUNDAMENTAL (type);
  gboolean is_packed = (fundamental >= G_TYPE_CHAR && fundamental <= G_TYPE_ULONG)
                       || fundamental == G_TYPE_ENUM || fundamental == G_TYPE_FLAGS
                       || fundamental == G_TYPE_POINTER;

  return gcogen_element_type_get (type) != NULL && !(is_packed && destroy != NULL);
}
