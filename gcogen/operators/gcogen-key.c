/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/operators/gcogen-key-private.h>
#include <glib/gi18n-lib.h>
#include <math.h>

typedef enum
{
  KIND_OPAQUE,
  KIND_ADDRESS,
  KIND_NATURAL,
  KIND_NEGATIVE,
  KIND_FRACTION,
  KIND_BYTES,
  KIND_STRV,
  KIND_VARIANT,
  KIND_FILE,
} Kind;

/* What matters of a value. Two keys are equal if the kind, the number and the data are. */
typedef struct
{
  Kind kind;
  guint64 number; /* for bytes, how many there are */
  gconstpointer data;
} Key;

static Key
read_signed (gint64 number)
{
  return (Key) { number < 0 ? KIND_NEGATIVE : KIND_NATURAL, (guint64) number };
}

static Key
read_double (double number)
{
  Key key = { KIND_FRACTION };

  if (number >= -0x1p63 && number < 0x1p63 && number == (double) (gint64) number)
    return read_signed ((gint64) number);
  if (!isnan (number))
    memcpy (&key.number, &number, sizeof number);
  return key;
}

static Key
read_pointer (GType type, gpointer pointer)
{
  const GcogenElementType *element_type;

  if (pointer == NULL)
    return (Key) { KIND_ADDRESS };
  if (gcogen_type_holds_bytes (type))
    {
      GcogenView view =
        gcogen_view_of_element (type, type == GCOGEN_TYPE_VIEW ? pointer : &pointer, 0, G_MAXSSIZE);

      return (Key) { KIND_BYTES, view.length, view.data };
    }
  if (type == G_TYPE_VARIANT)
    return (Key) { KIND_VARIANT, 0, pointer };
  if (type == G_TYPE_STRV)
    return (Key) { KIND_STRV, 0, pointer };
  if (g_type_is_a (type, G_TYPE_OBJECT) && G_IS_FILE (pointer))
    return (Key) { KIND_FILE, 0, pointer };
  if (!G_TYPE_IS_BOXED (type))
    return (Key) { KIND_ADDRESS, (guintptr) pointer };

  element_type = gcogen_element_type_get (type);
  return element_type->is_plain ? (Key) { KIND_BYTES, element_type->size, pointer }
                                : (Key) { KIND_OPAQUE };
}

static Key
read_key (const GValue *value)
{
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (value)))
    {
    case G_TYPE_CHAR:
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
      return read_signed (value->data[0].v_int);
    case G_TYPE_LONG:
    case G_TYPE_ENUM:
      return read_signed (value->data[0].v_long);
    case G_TYPE_INT64:
      return read_signed (value->data[0].v_int64);
    case G_TYPE_UCHAR:
    case G_TYPE_UINT:
      return (Key) { KIND_NATURAL, value->data[0].v_uint };
    case G_TYPE_ULONG:
    case G_TYPE_FLAGS:
      return (Key) { KIND_NATURAL, value->data[0].v_ulong };
    case G_TYPE_UINT64:
      return (Key) { KIND_NATURAL, value->data[0].v_uint64 };
    case G_TYPE_FLOAT:
      return read_double (value->data[0].v_float);
    case G_TYPE_DOUBLE:
      return read_double (value->data[0].v_double);
    default:
      return read_pointer (G_VALUE_TYPE (value), value->data[0].v_pointer);
    }
}

gboolean
gcogen_key_check (const GValue *key, GError **error)
{
  if (G_VALUE_TYPE (key) <= G_TYPE_STRING || read_key (key).kind != KIND_OPAQUE)
    return TRUE;
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
               _("Values of type %s cannot be compared; use a number or a string as the key"),
                 G_VALUE_TYPE_NAME (key));
  return FALSE;
}

gboolean
gcogen_key_get (GcogenCallback *key_func, gconstpointer element, GValue *key, GError **error)
{
  if (key_func->func == NULL)
    gcogen_element_peek_value (key_func->argument_type, element, key);
  else if (!gcogen_callback_map (element, key, key_func, error))
    return FALSE;

  if (gcogen_key_check (key, error))
    return TRUE;
  if (key_func->func != NULL)
    gcogen_element_type_clear (key_func->result_type, key, 1);
  return FALSE;
}

static guint
hash_bytes (guint hash, const guint8 *bytes, gsize length)
{
  for (gsize i = 0; i < length; i++)
    hash = (hash ^ bytes[i]) * 16777619U;
  return hash;
}

/* g_variant_hash() takes no container, and equal variants may be stored differently. */
static guint
hash_variant (GVariant *variant)
{
  g_autoptr (GVariant) normal = g_variant_get_normal_form (variant);

  return hash_bytes (1, g_variant_get_data (normal), g_variant_get_size (normal));
}

guint
gcogen_key_hash (gconstpointer key)
{
  Key self = read_key (key);
  guint hash = 1;

  switch (self.kind)
    {
    case KIND_BYTES:
      return hash_bytes (hash, self.data, self.number);
    case KIND_STRV:
      for (const char *const *string = self.data; *string != NULL; string++)
        hash = hash_bytes (hash, (const guint8 *) *string, strlen (*string) + 1);
      return hash;
    case KIND_VARIANT:
      return hash_variant ((GVariant *) self.data);
    case KIND_FILE:
      return g_file_hash (self.data);
    default:
      return (guint) (self.number * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32);
    }
}

gboolean
gcogen_key_equal (gconstpointer key, gconstpointer other)
{
  Key a = read_key (key);
  Key b = read_key (other);

  if (a.kind != b.kind || a.number != b.number)
    return FALSE;

  switch (a.kind)
    {
    case KIND_BYTES:
      return a.number == 0 || memcmp (a.data, b.data, a.number) == 0;
    case KIND_STRV:
      return g_strv_equal (a.data, b.data);
    case KIND_VARIANT:
      return g_variant_equal (a.data, b.data);
    case KIND_FILE:
      return g_file_equal ((GFile *) a.data, (GFile *) b.data);
    default:
      return TRUE;
    }
}
