/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/model/rows/gcogen-sort-key-private.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <math.h>

/* The first byte of a key, or of a part of one. */
enum
{
  TAG_END,
  TAG_NULL,
  TAG_NUMBER,
  TAG_TEXT,
  TAG_SEQUENCE,
};

#define SIGN_BIT (G_GUINT64_CONSTANT (1) << 63)

/* Numbers of all types share one order. @rest is what a double cannot hold of a large integer. */
static void
append_number (GString *bytes, double number, guint rest)
{
  guint8 key[] = { TAG_NUMBER, [9] = rest >> 8, rest & 0xff };
  guint64 bits = 0;

  if (number != 0)
    memcpy (&bits, &number, sizeof bits);
  bits = GUINT64_TO_BE (isnan (number) ? G_MAXUINT64 : number < 0 ? ~bits : bits | SIGN_BIT);
  memcpy (key + 1, &bits, sizeof bits);
  g_string_append_len (bytes, (const char *) key, sizeof key);
}

/* The bits at the end of @magnitude for which a double has no room. */
static guint64
get_lost_bits (guint64 magnitude)
{
  return magnitude >> 53 == 0 ? 0 : G_MAXUINT64 >> (53 + __builtin_clzll (magnitude));
}

static void
append_unsigned (GString *bytes, guint64 number)
{
  guint64 rest = number & get_lost_bits (number);

  append_number (bytes, (double) (number - rest), rest);
}

static void
append_signed (GString *bytes, gint64 number)
{
  guint64 rest =
    (guint64) number & get_lost_bits (number < 0 ? -(guint64) number : (guint64) number);

  append_number (bytes, (double) (number - (gint64) rest), rest);
}

/* Two zeros end the text, and a zero inside it is followed by a one. */
static void
append_text (GString *bytes, const char *text, gsize length)
{
  const char *zero;

  g_string_append_c (bytes, TAG_TEXT);
  while (length > 0 && (zero = memchr (text, 0, length)) != NULL)
    {
      g_string_append_len (bytes, text, zero + 1 - text);
      g_string_append_c (bytes, 1);
      length -= zero + 1 - text;
      text = zero + 1;
    }
  g_string_append_len (bytes, text, (gssize) length);
  g_string_append_c (bytes, 0);
  g_string_append_c (bytes, 0);
}

static void
append_variant (GString *bytes, GVariant *variant)
{
  g_auto (GValue) value = G_VALUE_INIT;

  if (!g_variant_is_container (variant))
    {
      g_dbus_gvariant_to_gvalue (variant, &value);
      gcogen_sort_key_append (bytes, &value, NULL);
      return;
    }

  g_string_append_c (bytes, TAG_SEQUENCE);
  for (gsize i = 0; i < g_variant_n_children (variant); i++)
    {
      g_autoptr (GVariant) child = g_variant_get_child_value (variant, i);

      append_variant (bytes, child);
    }
  g_string_append_c (bytes, TAG_END);
}

static gboolean
append_pointer (GString *bytes, GType type, gpointer pointer, GError **error)
{
  GcogenView view;

  if (pointer == NULL)
    g_string_append_c (bytes, TAG_NULL);
  else if (gcogen_type_holds_bytes (type))
    {
      view =
        gcogen_view_of_element (type, type == GCOGEN_TYPE_VIEW ? pointer : &pointer, 0, G_MAXSSIZE);
      append_text (bytes, view.data, view.length);
    }
  else if (type == G_TYPE_VARIANT)
    append_variant (bytes, pointer);
  else if (type == G_TYPE_DATE_TIME)
    append_signed (bytes, g_date_time_to_unix (pointer) * G_USEC_PER_SEC
                            + g_date_time_get_microsecond (pointer));
  else
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("Values of type %s have no order; use a number or a string as the sort key"),
                     g_type_name (type));
      return FALSE;
    }
  return TRUE;
}

gboolean
gcogen_sort_key_append (GString *bytes, const GValue *key, GError **error)
{
  switch (G_TYPE_FUNDAMENTAL (G_VALUE_TYPE (key)))
    {
    case G_TYPE_CHAR:
    case G_TYPE_BOOLEAN:
    case G_TYPE_INT:
      append_signed (bytes, key->data[0].v_int);
      return TRUE;
    case G_TYPE_LONG:
    case G_TYPE_ENUM:
      append_signed (bytes, key->data[0].v_long);
      return TRUE;
    case G_TYPE_INT64:
      append_signed (bytes, key->data[0].v_int64);
      return TRUE;
    case G_TYPE_UCHAR:
    case G_TYPE_UINT:
      append_unsigned (bytes, key->data[0].v_uint);
      return TRUE;
    case G_TYPE_ULONG:
    case G_TYPE_FLAGS:
      append_unsigned (bytes, key->data[0].v_ulong);
      return TRUE;
    case G_TYPE_UINT64:
      append_unsigned (bytes, key->data[0].v_uint64);
      return TRUE;
    case G_TYPE_FLOAT:
      append_number (bytes, key->data[0].v_float, 0);
      return TRUE;
    case G_TYPE_DOUBLE:
      append_number (bytes, key->data[0].v_double, 0);
      return TRUE;
    default:
      return append_pointer (bytes, G_VALUE_TYPE (key), key->data[0].v_pointer, error);
    }
}
