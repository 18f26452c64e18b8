/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

/* Maps one element, and gives the result in a chunk. */
static GcogenChunk *
collect_answer (GType result_type, GcogenElementFunc func, gpointer data, GError **error)
{
  g_autoptr (GcogenGenerator) results =
    GCOGEN_CHAIN (gcogen_range (0, 1, 1), GCOGEN_MAP (result_type, func, data));

  return gcogen_generator_collect (results, NULL, error);
}

static const GValue *
get_only (GcogenChunk *chunk)
{
  gsize length;
  const GValue *values = gcogen_chunk_get_values (chunk, &length);

  g_assert_cmpuint (length, ==, 1);
  return values;
}

static void
give_unsigned (const GValue *value, GcogenReply *reply, gpointer number)
{
  gcogen_reply_set_uint64 (reply, *(guint64 *) number);
}

static void
test_unsigned (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GcogenChunk) wide =
    collect_answer (G_TYPE_UINT64, give_unsigned, &(guint64) { G_MAXUINT64 }, NULL);
  g_autoptr (GcogenChunk) narrow =
    collect_answer (G_TYPE_UINT, give_unsigned, &(guint64) { G_MAXUINT }, NULL);

  g_assert_cmpuint (g_value_get_uint64 (get_only (wide)), ==, G_MAXUINT64);
  g_assert_cmpuint (g_value_get_uint (get_only (narrow)), ==, G_MAXUINT);
  g_assert_null (collect_answer (G_TYPE_UINT, give_unsigned, &(guint64) { 1ULL << 32 }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

static void
give_enum (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_enum (reply, GCOGEN_TYPE_STATUS, GCOGEN_STATUS_ERROR);
}

static void
give_flags (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_flags (reply, GCOGEN_TYPE_RUN_FLAGS, GCOGEN_RUN_OWNED | GCOGEN_RUN_FLUSHED);
}

static void
give_bytes (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  g_autoptr (GBytes) bytes = g_bytes_new ("abc", 3);

  gcogen_reply_set_boxed (reply, G_TYPE_BYTES, bytes);
}

static void
test_named_types (gconstpointer as_value)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GcogenChunk) status =
    collect_answer (as_value != NULL ? G_TYPE_VALUE : GCOGEN_TYPE_STATUS, give_enum, NULL, NULL);
  g_autoptr (GcogenChunk) flags = collect_answer (
    as_value != NULL ? G_TYPE_VALUE : GCOGEN_TYPE_RUN_FLAGS, give_flags, NULL, NULL);
  g_autoptr (GcogenChunk) bytes =
    collect_answer (as_value != NULL ? G_TYPE_VALUE : G_TYPE_BYTES, give_bytes, NULL, NULL);

  g_assert_cmpint (g_value_get_enum (get_only (status)), ==, GCOGEN_STATUS_ERROR);
  g_assert_cmpuint (g_value_get_flags (get_only (flags)), ==,
                    GCOGEN_RUN_OWNED | GCOGEN_RUN_FLUSHED);
  g_assert_cmpmem (g_bytes_get_data (g_value_get_boxed (get_only (bytes)), NULL), 3, "abc", 3);
  g_assert_null (collect_answer (TYPE_TOKEN, give_bytes, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

static void
give_floating_variant (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  static const guint8 byte = 7;

  gcogen_reply_set_variant (reply, g_variant_new_from_data (G_VARIANT_TYPE_BYTE, &byte, 1, TRUE,
                                                            rig_release, rig_hold (NULL)));
}

static void
give_floating_object (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  GObject *object = g_object_new (G_TYPE_INITIALLY_UNOWNED, NULL);

  g_object_set_data_full (object, "hold", rig_hold (object), rig_release);
  gcogen_reply_set_object (reply, object);
}

static void
test_floating (gconstpointer as_value)
{
  GcogenChunk *variant = collect_answer (as_value != NULL ? G_TYPE_VALUE : G_TYPE_VARIANT,
                                         give_floating_variant, NULL, NULL);
  GcogenChunk *object = collect_answer (as_value != NULL ? G_TYPE_VALUE : G_TYPE_OBJECT,
                                        give_floating_object, NULL, NULL);

  g_assert_cmpint (rig_count_alive (), ==, 2);
  g_assert_false (g_variant_is_floating (g_value_get_variant (get_only (variant))));
  g_assert_false (g_object_is_floating (g_value_get_object (get_only (object))));
  g_object_unref (variant);
  g_object_unref (object);
  g_assert_cmpint (rig_count_alive (), ==, 0);

  /* Also if the result is refused. */
  g_assert_null (collect_answer (G_TYPE_INT, give_floating_variant, NULL, NULL));
  g_assert_null (collect_answer (G_TYPE_INT, give_floating_object, NULL, NULL));
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/reply/unsigned-must-fit", test_unsigned);
  g_test_add_data_func ("/reply/enum-flags-and-boxed", NULL, test_named_types);
  g_test_add_data_func ("/reply/enum-flags-and-boxed-in-values", "", test_named_types);
  g_test_add_data_func ("/reply/sinks-floating-references", NULL, test_floating);
  g_test_add_data_func ("/reply/sinks-floating-references-in-values", "", test_floating);
  return g_test_run ();
}
