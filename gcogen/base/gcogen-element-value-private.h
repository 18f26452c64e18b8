/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type-private.h>

/* Elements to and from GValues. An element of type G_TYPE_VALUE is shown as itself, not wrapped in
 * another value. Call these on the thread's own stack. */

/* Makes @value show @element without owning it. It is valid as long as @element, and is never
 * unset. */
static inline void
gcogen_element_peek_value (const GcogenElementType *type, gconstpointer element, GValue *value)
{
  *value = (GValue) { .g_type = type->gtype };

  switch (type->fundamental)
    {
    case G_TYPE_CHAR:
      value->data[0].v_int = (int) *(const gint8 *) element;
      break;
    case G_TYPE_UCHAR:
      value->data[0].v_uint = *(const guint8 *) element;
      break;
    case G_TYPE_ENUM:
      value->data[0].v_long = *(const int *) element;
      break;
    case G_TYPE_FLAGS:
      value->data[0].v_ulong = *(const guint *) element;
      break;
    case GCOGEN_FUNDAMENTAL_STRUCT:
      if (type->gtype == G_TYPE_VALUE)
        *value = *(const GValue *) element;
      else
        value->data[0].v_pointer = (gpointer) element;
      break;
    default:
      if (type->size == 4)
        memcpy (&value->data[0], element, 4);
      else
        memcpy (&value->data[0], element, 8);
      break;
    }
}

/* Runs @statement, in which @layout stands for @type. For the common types that is a constant, so
 * that an inlined loop of peeks has no choice left to make for each element. */
#define GCOGEN_WITH_LAYOUT(type, layout, statement)                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if ((type)->fundamental == G_TYPE_INT || (type)->fundamental == G_TYPE_UINT)                   \
      {                                                                                            \
        const GcogenElementType layout[] = { { (type)->gtype, sizeof (int), G_TYPE_INT } };        \
        statement;                                                                                 \
      }                                                                                            \
    else if ((type)->size == 8 && (type)->fundamental != GCOGEN_FUNDAMENTAL_STRUCT)                \
      {                                                                                            \
        const GcogenElementType layout[] = { { (type)->gtype, 8, G_TYPE_INT64 } };                 \
        statement;                                                                                 \
      }                                                                                            \
    else                                                                                           \
      {                                                                                            \
        const GcogenElementType *layout = (type);                                                  \
        statement;                                                                                 \
      }                                                                                            \
  }                                                                                                \
  G_STMT_END

void gcogen_element_peek_values (const GcogenElementType *type, gconstpointer elements,
                                 gsize n_elements, GValue *values);

/* Initialises @values with owned values. If @owned, the elements are moved out and zeroed. */
void gcogen_element_to_values (const GcogenElementType *type, gpointer elements, gsize n_elements,
                               gboolean owned, GValue *values);

/* Makes an owned element from @value. A number that the type cannot hold is an error, not rounded. */
gboolean gcogen_element_from_value (const GcogenElementType *type, const GValue *value,
                                    gpointer element, GError **error);
