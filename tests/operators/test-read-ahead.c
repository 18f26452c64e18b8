/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Functions that answer for many elements in one call, and the readers that show scripts a batch. */

#include "rig.h"

#include <gcogen/gcogen-bindings.h>

typedef enum
{
  MAP,
  ZIP,
  FILTER,
  TAKE_WHILE,
  N_KINDS,
} Kind;

typedef struct
{
  Kind kind;
  gint64 next;
  gint64 fails_at;
  gint64 refused;
  int n_calls;
} Plan;

static void
answer_one (Plan *plan, GcogenReply *reply, gint64 number, gboolean is_ahead)
{
  gboolean passes = plan->kind == FILTER ? number % 3 == 0 : number != plan->refused;
  gint64 result = 2 * number;
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, result);
  gboolean packs = is_ahead && g_test_rand_bit ();

  if (!packs && plan->kind >= FILTER)
    gcogen_reply_set_boolean (reply, passes);
  else if (!packs)
    gcogen_reply_set_string (reply, text);
  else if (plan->kind >= FILTER)
    gcogen_reply_set_packed (reply, G_TYPE_BOOLEAN, (guint8 *) &passes, sizeof passes);
  else if (g_test_rand_bit ())
    gcogen_reply_set_packed (reply, G_TYPE_INT64, (guint8 *) &result, sizeof result);
  else
    gcogen_reply_set_strv (reply, (const char *[]) { text, NULL });
}

/* It does not stop at an answer that ends a take_while, which the operator must see to. */
static void
answer_some (const GValue *value, GcogenReply *reply, gpointer data)
{
  Plan *plan = data;
  g_autoptr (GcogenReader) ahead = gcogen_reply_read_ahead (reply, 0);
  g_autoptr (GError) error = g_error_new_literal (RIG_ERROR, 0, "Planned");
  gsize count = 1;
  const GValue *values = ahead != NULL ? gcogen_reader_get_values (ahead, &count) : value;

  plan->n_calls++;
  count = g_test_rand_bit () ? count : (gsize) g_test_rand_int_range (1, (int) count + 1);
  for (gsize i = 0; i < count; i++)
    {
      g_assert_cmpint (g_value_get_int64 (&values[i]), ==, plan->next);
      if (plan->next == plan->fails_at)
        {
          gcogen_reply_fail (reply, error);
          return;
        }
      answer_one (plan, reply, plan->next++, ahead != NULL);
    }
}

static void
answer_pairs (const GValue *first, const GValue *second, GcogenReply *reply, gpointer plan)
{
  g_autoptr (GcogenReader) seconds = gcogen_reply_read_ahead (reply, 1);
  gsize count = 1;
  const GValue *values = seconds != NULL ? gcogen_reader_get_values (seconds, &count) : second;

  for (gsize i = 0; i < count; i++)
    g_assert_cmpint (g_value_get_int64 (&values[i]), ==, -g_value_get_int64 (first) - (gint64) i);
  answer_some (first, reply, plan);
}

static void
check_plan (Plan *plan, gint64 length)
{
  g_autoptr (GcogenGenerator) generator = gcogen_range (0, length, 1);
  g_autoptr (GcogenGenerator) other = gcogen_range (0, G_MININT64, -1);
  g_autoptr (GError) error = NULL;
  gint64 end = MIN (length, plan->kind == TAKE_WHILE ? plan->refused : length);
  const GValue *value;

  if (plan->kind == MAP)
    CHAIN (generator, map, G_TYPE_STRING, answer_some, plan, NULL);
  else if (plan->kind == ZIP)
    CHAIN (generator, zip, other, G_TYPE_STRING, answer_pairs, plan, NULL);
  else if (plan->kind == FILTER)
    CHAIN (generator, filter, answer_some, plan, NULL);
  else
    CHAIN (generator, take_while, answer_some, plan, NULL);

  for (gint64 i = 0; i < MIN (end, plan->fails_at); i += plan->kind == FILTER ? 3 : 1)
    {
      g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==,
                       GCOGEN_STATUS_READY);
      if (plan->kind >= FILTER)
        g_assert_cmpint (g_value_get_int64 (value), ==, i);
      else
        g_assert_cmpint (g_ascii_strtoll (g_value_get_string (value), NULL, 10), ==, 2 * i);
    }

  gcogen_generator_next (generator, &value, NULL, &error);
  g_assert_null (value);
  if (plan->fails_at < length && plan->fails_at <= end)
    g_assert_error (error, RIG_ERROR, 0);
  else
    g_assert_no_error (error);
}

static void
test_each_element_is_answered_once (void)
{
  gint64 n_elements = 0;
  gint64 n_calls = 0;

  for (int round = 0; round < 200; round++)
    {
      Plan plan = { round % N_KINDS, 0, g_test_rand_int_range (0, 900),
                    g_test_rand_int_range (0, 900) };

      check_plan (&plan, g_test_rand_int_range (0, 600));
      n_elements += plan.next;
      n_calls += plan.n_calls;
    }
  g_assert_cmpint (n_calls, <, n_elements / 2);
}

static void
test_map_converts (void)
{
  g_autoptr (GcogenGenerator) generator = gcogen_range (G_MAXINT, G_MAXINT64, 1);
  g_autoptr (GError) error = NULL;
  const GValue *value;

  CHAIN (generator, map, G_TYPE_VALUE, NULL, NULL, NULL);
  CHAIN (generator, map, G_TYPE_INT, NULL, NULL, NULL);
  gcogen_generator_next (generator, &value, NULL, NULL);
  g_assert_cmpint (g_value_get_int (value), ==, G_MAXINT);
  gcogen_generator_next (generator, &value, NULL, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
}

static void
assert_shows_texts (GcogenReader *reader)
{
  gsize length;
  const GValue *values = gcogen_reader_get_values (reader, &length);

  g_assert_cmpuint (length, ==, 3);
  g_assert_cmpstr (g_value_get_string (&values[1]), ==, "");
  g_assert_true (G_VALUE_HOLDS (&values[2], GCOGEN_TYPE_VIEW));
  g_assert_cmpstr (((GcogenView *) g_value_get_boxed (&values[2]))->data, ==, "\xff");

  g_assert_cmpuint (gcogen_reader_advance (reader, 1), ==, 1);
  g_assert_cmpstr ((const char *) gcogen_reader_get_joined (reader, '|', &length), ==, "|\xff|");
  g_assert_cmpuint (length, ==, 3);

  gcogen_reader_release (reader);
  g_assert_cmpuint (gcogen_reader_advance (reader, G_MAXSIZE), ==, 0);
  g_object_unref (reader);
}

static void
test_readers_show_any_string (void)
{
  const char *texts[] = { "a", "", "\xff", NULL };
  g_autoptr (GcogenGenerator) collected = gcogen_from_strv (texts);
  g_autoptr (GcogenGenerator) pulled = gcogen_from_strv (texts);
  g_autoptr (GcogenChunk) chunk = gcogen_generator_collect (collected, NULL, NULL);
  g_autoptr (GAsyncResult) result = NULL;

  assert_shows_texts (gcogen_chunk_create_reader (chunk));
  gcogen_generator_next_batch_async (pulled, 0, NULL, keep_result, &result);
  assert_shows_texts (
    gcogen_generator_next_batch_finish_reader (pulled, wait_for_result (&result), NULL));
}

typedef struct
{
  guint8 bytes[4096];
} Page;

GType page_get_type (void);
GCOGEN_DEFINE_STRUCT_TYPE (Page, page, NULL, NULL)

static void
test_batch_of_large_elements_is_short (void)
{
  g_autofree Page *pages = g_new0 (Page, 100);
  g_autoptr (GcogenGenerator) generator = NULL;
  const GValue *values;
  gsize length;

  pages[64].bytes[4095] = 7;
  generator = gcogen_from_array (page_get_type (), pages, 100);
  gcogen_generator_next_batch (generator, 0, &length, NULL, NULL);
  g_assert_cmpuint (length, ==, 64);
  values = gcogen_generator_next_batch (generator, 0, &length, NULL, NULL);
  g_assert_cmpuint (length, ==, 36);
  g_assert_cmpint (((Page *) g_value_get_boxed (values))->bytes[4095], ==, 7);
}

static void
test_copies_between_neighbouring_pages (void)
{
  g_autofree guint8 *memory = g_malloc0 (4 * sizeof (Page) + 64);

  for (gsize i = 0; i < 2 * sizeof (Page); i++)
    memory[i] = (guint8) (i % 251);
  for (gsize shift = 0; shift < 64; shift += 16)
    {
      guint8 *copies = memory + 2 * sizeof (Page) + shift;

      gcogen_element_type_copy (gcogen_element_type_get (G_TYPE_UCHAR), copies, memory, 8000);
      g_assert_cmpmem (copies, 8000, memory, 8000);
      g_assert_cmpint (copies[8000], ==, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/read-ahead/each-element-is-answered-once", test_each_element_is_answered_once);
  g_test_add_func ("/read-ahead/map-converts-with-no-function", test_map_converts);
  g_test_add_func ("/read-ahead/readers-show-any-string", test_readers_show_any_string);
  g_test_add_func ("/read-ahead/batch-of-large-elements-is-short",
                   test_batch_of_large_elements_is_short);
  g_test_add_func ("/read-ahead/copies-between-neighbouring-pages",
                   test_copies_between_neighbouring_pages);
  return g_test_run ();
}
