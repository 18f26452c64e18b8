/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <glib/gi18n-lib.h>
#include <math.h>

/**
 * gcogen_element_type_peek_value: (skip)
 * @self: an element type
 * @element: the address of an element
 * @value: uninitialised memory for a value
 *
 * Makes @value show @element, without a copy. It is valid as long as @element is, and must be
 * neither changed nor unset. An element that is a #GValue is shown as itself.
 *
 * Since: 1.0
 */
void
gcogen_element_type_peek_value (const GcogenElementType *self, gconstpointer element, GValue *value)
{
  gcogen_element_peek_value (self, element, value);
}

G_ALWAYS_INLINE static inline void
peek_all (const GcogenElementType *type, const guint8 *elements, gsize n_elements, GValue *values)
{
  for (gsize i = 0; i < n_elements; i++)
    gcogen_element_peek_value (type, elements + i * type->size, &values[i]);
}

void
gcogen_element_peek_values (const GcogenElementType *type, gconstpointer elements, gsize n_elements,
                            GValue *values)
{
  GCOGEN_WITH_LAYOUT (type, layout, peek_all (layout, elements, n_elements, values));
}

void
gcogen_element_to_values (const GcogenElementType *type, gpointer elements, gsize n_elements,
                          gboolean owned, GValue *values)
{
  gboolean is_value = type->gtype == G_TYPE_VALUE;

  for (gsize i = 0; i < n_elements; i++)
    {
      gpointer element = (guint8 *) elements + i * type->size;
      gpointer kept = &values[i].data[0];

      gcogen_element_peek_value (type, element, &values[i]);
      if (is_value)
        kept = &values[i];
      else if (type->fundamental == GCOGEN_FUNDAMENTAL_STRUCT)
        kept = values[i].data[0].v_pointer = g_malloc (type->size);
      else if (type->is_plain)
        continue;

      gcogen_element_type_keep (type, kept, element, 1, owned);
    }
}

static gboolean
is_number (GType type)
{
  return G_TYPE_FUNDAMENTAL (type) >= G_TYPE_CHAR && G_TYPE_FUNDAMENTAL (type) <= G_TYPE_DOUBLE;
}

/* GLib turns anything into a string that describes it, which is no conversion. */
static gboolean
is_convertible (GType from, GType to)
{
  if (to == G_TYPE_STRING && !is_number (from))
    return FALSE;
  return g_value_type_transformable (from, to);
}

/* A long double holds every 64-bit integer exactly on the supported machines. */
static long double
get_number (const GValue *value)
{
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value)))
    {
    case G_TYPE_UCHAR:
    case G_TYPE_UINT:
      return value->data[0].v_uint;
    case G_TYPE_LONG:
    case G_TYPE_ENUM:
      return value->data[0].v_long;
    case G_TYPE_ULONG:
    case G_TYPE_FLAGS:
      return value->data[0].v_ulong;
    case G_TYPE_INT64:
      return value->data[0].v_int64;
    case G_TYPE_UINT64:
      return value->data[0].v_uint64;
    case G_TYPE_FLOAT:
      return value->data[0].v_float;
    case G_TYPE_DOUBLE:
      return value->data[0].v_double;
    default:
      return value->data[0].v_int;
    }
}

/* Valgrind takes no long double for infinite, hence the casts. */
static gboolean
keeps_number (const GValue *from, const GValue *to)
{
  if (!is_number (G_VALUE_TYPE (from)) || !is_number (G_VALUE_TYPE (to)))
    return TRUE;
  if (G_VALUE_HOLDS_FLOAT (to) || G_VALUE_HOLDS_DOUBLE (to))
    return !isinf ((double) get_number (to)) || isinf ((double) get_number (from));
  return get_number (from) == get_number (to);
}

static void
copy_from_value (const GcogenElementType *type, const GValue *value, gpointer element)
{
  switch (type->fundamental)
    {
    case G_TYPE_CHAR:
    case G_TYPE_UCHAR:
      *(guint8 *) element = (guint8) value->data[0].v_uint;
      break;
    case G_TYPE_ENUM:
    case G_TYPE_FLAGS:
      *(guint *) element = (guint) value->data[0].v_ulong;
      break;
    case GCOGEN_FUNDAMENTAL_STRUCT:
      gcogen_element_type_copy (type, element, value->data[0].v_pointer, 1);
      break;
    default:
      if (type->is_plain)
        gcogen_element_move (type, element, &value->data[0]);
      else
        gcogen_element_type_copy (type, element, &value->data[0], 1);
      break;
    }
}

static gboolean
convert (const GcogenElementType *type, const GValue *value, gpointer element, GError **error)
{
  g_auto (GValue) converted = G_VALUE_INIT;

  g_value_transform (value, g_value_init (&converted, type->gtype));
  if (!keeps_number (value, &converted))
    {
      g_autofree char *number = g_strdup_value_contents (value);

      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("An element of type %s cannot hold the number %s"), g_type_name (type->gtype),
                     number);
      return FALSE;
    }

  return gcogen_element_from_value (type, &converted, element, error);
}

gboolean
gcogen_element_from_value (const GcogenElementType *type, const GValue *value, gpointer element,
                           GError **error)
{
  GType found = G_VALUE_TYPE (value);
  gboolean is_struct = type->fundamental == GCOGEN_FUNDAMENTAL_STRUCT;
  gpointer pointer = value->data[0].v_pointer;

  if (type->gtype == G_TYPE_VALUE)
    {
      gcogen_element_type_copy (type, element, value, 1);
      return TRUE;
    }

  if (found == type->gtype && (!is_struct || pointer != NULL))
    {
      copy_from_value (type, value, element);
      return TRUE;
    }

  if (found != G_TYPE_INVALID && g_value_fits_pointer (value))
    {
      gboolean is_object = G_VALUE_HOLDS_OBJECT (value) && pointer != NULL;

      /* Bindings give their "nothing" whichever pointer type they like. */
      if (pointer == NULL && is_struct)
        found = G_TYPE_INVALID;
      else if (pointer == NULL ? !type->is_plain
                               : is_object && g_type_is_a (G_OBJECT_TYPE (pointer), type->gtype))
        {
          copy_from_value (type, value, element);
          return TRUE;
        }
      else if (is_object)
        {
          gcogen_element_type_set_mismatch (error, type, G_OBJECT_TYPE (pointer), 0);
          return FALSE;
        }
    }

  if (found != G_TYPE_INVALID && is_convertible (found, type->gtype))
    return convert (type, value, element, error);

  gcogen_element_type_set_mismatch (error, type, found, 0);
  return FALSE;
}
