/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keys, orders, limits, replacing and searching. test-mirror.c mixes them at random. */

#include "rows.h"

#include <math.h>

typedef struct
{
  GcogenListModel *model;
  GPtrArray *items;
  GString *signals;
} Fixture;

static void
note_signal (GListModel *list, guint position, guint n_removed, guint n_added, GString *signals)
{
  g_string_append_printf (signals, "%u-%u+%u ", position, n_removed, n_added);
}

static void
set_up (Fixture *self, gconstpointer data)
{
  self->model = gcogen_list_model_new (NULL);
  self->items = follow (self->model);
  self->signals = g_string_new (NULL);
  g_signal_connect (self->model, "items-changed", G_CALLBACK (note_signal), self->signals);
}

static void
tear_down (Fixture *self, gconstpointer data)
{
  assert_same_items (self->model, self->items);
  g_object_unref (self->model);
  g_ptr_array_unref (self->items);
  g_string_free (self->signals, TRUE);
  run_until_idle ();
}

/* Yields the words of a text. It fails at "!", and waits for ever at "~". */
static gboolean
produce_words (GcogenCoroutine *co, gpointer text, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  for (char **word = words; *word != NULL; word++)
    if (**word == '!')
      {
        g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "broken");
        return FALSE;
      }
    else if (**word == '~' ? !gcogen_sleep (co, G_TIME_SPAN_DAY, NULL)
                           : !gcogen_yield_string (co, *word))
      break;
  return TRUE;
}

static GcogenGenerator *
new_words (const char *text)
{
  return gcogen_generator_new (G_TYPE_STRING, NULL,
                               GCOGEN_FIBER (produce_words, g_strdup (text), g_free));
}

static void
replace_with (Fixture *self, GcogenGenerator *taken)
{
  g_string_truncate (self->signals, 0);
  gcogen_list_model_replace (self->model, taken);
  g_object_unref (taken);
}

static void
replace (Fixture *self, const char *text)
{
  replace_with (self, new_words (text));
  run_until_idle ();
}

static void
assert_words (Fixture *self, const char *expected)
{
  g_autoptr (GString) words = g_string_new (NULL);

  for (guint i = 0; i < self->items->len; i++)
    g_string_append_printf (words, "%s%s", i > 0 ? " " : "",
                            gcogen_item_get_string (self->items->pdata[i]));
  g_assert_cmpstr (words->str, ==, expected);
}

static void
get_initial (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_string (reply, (char[]) { g_value_get_string (value)[0], 0 });
}

static void
get_whole (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_value (reply, value);
}

static void
test_kept_rows (Fixture *self, gconstpointer data)
{
  g_autoptr (GObject) kept = NULL;

  gcogen_list_model_set_key_func (self->model, get_initial, NULL, NULL);
  replace (self, "a b c d e");
  kept = g_object_ref (self->items->pdata[3]);

  replace (self, "e d c b a");
  g_assert_cmpstr (self->signals->str, ==, "");

  replace (self, "d b2 f ~");
  assert_words (self, "a b2 c d e f");
  g_assert_cmpstr (self->signals->str, ==, "1-1+1 5-0+1 ");
  g_assert_true (gcogen_list_model_get_loading (self->model));

  replace (self, "d b2 f");
  assert_words (self, "b2 d f");
  g_assert_cmpstr (self->signals->str, ==, "4-1+0 2-1+0 0-1+0 ");
  g_assert_true (self->items->pdata[1] == kept);
}

static void
test_without_keys (Fixture *self, gconstpointer data)
{
  replace (self, "a b c");
  replace (self, "~");
  assert_words (self, "a b c");
  replace (self, "d ~");
  g_assert_cmpstr (self->signals->str, ==, "0-3+1 ");
  replace (self, "!");
  assert_words (self, "d");
  g_assert_error (gcogen_list_model_get_error (self->model), G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);

  gcogen_list_model_replace (self->model, NULL);
  g_assert_no_error (gcogen_list_model_get_error (self->model));
  run_until_done (self->model);
  assert_words (self, "");
}

static void
test_best_again (Fixture *self, gconstpointer data)
{
  gcogen_list_model_set_key_func (self->model, get_initial, NULL, NULL);
  gcogen_list_model_set_sort_key_func (self->model, get_whole, NULL, NULL);
  gcogen_list_model_set_max_items (self->model, 3);
  replace (self, "f e d c b a");
  assert_words (self, "a b c");
  replace (self, "f e d c b a");
  g_assert_cmpstr (self->signals->str, ==, "");
  replace (self, "z y x w b");
  assert_words (self, "b w x");
}

static void
test_lower_limit (Fixture *self, gconstpointer data)
{
  for (int kind = 0; kind < 3; kind++)
    {
      gcogen_list_model_set_generator (self->model, NULL);
      gcogen_list_model_set_key_func (self->model, kind == 1 ? get_initial : NULL, NULL, NULL);
      gcogen_list_model_set_sort_key_func (self->model, kind == 2 ? get_whole : NULL, NULL, NULL);
      g_object_set (self->model, "max-items", 0, NULL);
      replace (self, "c a d b");
      g_object_set (self->model, "max-items", 2, NULL);
      run_until_idle ();
      assert_words (self, kind == 2 ? "a b" : "d b");
    }
}

static void
test_new_rules (Fixture *self, gconstpointer data)
{
  gcogen_list_model_set_key_func (self->model, get_initial, NULL, NULL);
  gcogen_list_model_set_sort_key_func (self->model, get_whole, NULL, NULL);
  replace (self, "b c a");
  gcogen_list_model_set_descending (self->model, TRUE);
  replace (self, "b c a");
  assert_words (self, "c b a");
}

static void
test_pages (Fixture *self, gconstpointer data)
{
  g_autoptr (GcogenGenerator) first = gcogen_range (0, G_MAXINT64, 1);
  g_autoptr (GcogenGenerator) second = gcogen_range (5, G_MAXINT64, 1);
  g_autoptr (GcogenListModel) model = gcogen_list_model_new_paged (first, 10);
  g_autoptr (GcogenItem) item = NULL;

  gcogen_list_model_set_key_func (model, get_whole, NULL, NULL);
  run_until_idle ();
  gcogen_list_model_load_more (model);
  run_until_idle ();
  gcogen_list_model_replace (model, second);
  run_until_idle ();

  g_assert_false (gcogen_list_model_get_loading (model));
  g_assert_cmpuint (count_items (model), ==, 20);
  item = g_list_model_get_item (G_LIST_MODEL (model), 0);
  g_assert_cmpint (read_item (item), ==, 5);
}

static void
test_stop (Fixture *self, gconstpointer data)
{
  Ints ints = { .count = 3, .waits = TRUE };

  replace_with (self, new_ints (&ints, NULL));
  run_until_idle ();
  gcogen_list_model_stop (self->model);
  g_assert_true (gcogen_list_model_get_done (self->model));
  g_assert_false (gcogen_list_model_get_loading (self->model));
  run_until_idle ();
  g_assert_no_error (gcogen_list_model_get_error (self->model));
  g_assert_cmpint (ints.n_cleanups, ==, 1);
  assert_words (self, "0 1 2");
}

static void
fail_at_x (const GValue *value, GcogenReply *reply, gpointer data)
{
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_EXISTS, "x");

  if (strchr (g_value_get_string (value), 'x') != NULL)
    gcogen_reply_fail (reply, error);
  else if (data != NULL)
    gcogen_reply_set_boolean (reply, FALSE);
  else
    get_initial (value, reply, NULL);
}

static void
fail_at_second_x (const GValue *old, const GValue *new, GcogenReply *reply, gpointer data)
{
  fail_at_x (new, reply, data);
}

static void
test_failing_functions (Fixture *self, gconstpointer data)
{
  for (int i = 0; i < 8; i++)
    {
      g_autoptr (GcogenGenerator) words = new_words ("a b bx c ~");
      g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 16, NULL);
      GcogenListModel *model = self->model;

      gcogen_list_model_set_key_func (model, i / 2 == 0 ? fail_at_x : get_initial, NULL, NULL);
      gcogen_list_model_set_remove_func (model, i / 2 == 1 ? fail_at_x : NULL, self, NULL);
      gcogen_list_model_set_sort_key_func (model, i / 2 == 2 ? fail_at_x : NULL, NULL, NULL);
      gcogen_list_model_set_equal_func (model, i / 2 == 3 ? fail_at_second_x : NULL, self, NULL);
      replace_with (self, i % 2 ? gcogen_generator_buffer (words, ring) : g_object_ref (words));
      run_until_done (model);
      g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_EXISTS);
      assert_words (self, "a b");
    }
}

static void
get_opaque (const GValue *value, GcogenReply *reply, gpointer data)
{
  g_auto (GValue) key = G_VALUE_INIT;

  g_value_take_boxed (g_value_init (&key, G_TYPE_GSTRING), g_string_new (NULL));
  gcogen_reply_set_value (reply, &key);
}

static void
test_unfit_keys (Fixture *self, gconstpointer data)
{
  for (int i = 0; i < 2; i++)
    {
      const GError *error;

      gcogen_list_model_set_key_func (self->model, i == 0 ? get_opaque : NULL, NULL, NULL);
      gcogen_list_model_set_sort_key_func (self->model, i == 1 ? get_opaque : NULL, NULL, NULL);
      replace (self, "a b");
      error = gcogen_list_model_get_error (self->model);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
      g_assert_nonnull (strstr (error->message, "GString"));
    }
}

static void
ignore_case (const GValue *old, const GValue *new, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_boolean (
    reply, g_ascii_strcasecmp (g_value_get_string (old), g_value_get_string (new)) == 0);
}

static void
test_equal_func (Fixture *self, gconstpointer data)
{
  gcogen_list_model_set_key_func (self->model, get_initial, NULL, NULL);
  gcogen_list_model_set_equal_func (self->model, ignore_case, NULL, NULL);
  replace (self, "ax bx");
  replace (self, "aX by");
  g_assert_cmpstr (self->signals->str, ==, "1-1+1 ");
  assert_words (self, "ax by");
}

static void
look_up_key (const GValue *index, GcogenReply *reply, gpointer keys)
{
  gcogen_reply_set_value (reply, (GValue *) keys + g_value_get_int64 (index));
}

#define KEY(type, field, value)                                                                    \
  {                                                                                                \
    type,                                                                                          \
    {                                                                                              \
      {                                                                                            \
        .field = (value)                                                                           \
      }                                                                                            \
    }                                                                                              \
  }

static void
test_sort_keys (Fixture *self, gconstpointer data)
{
  g_autoptr (GDateTime) date = g_date_time_new_from_unix_utc (1000);
  g_autoptr (GVariant) pairs = g_variant_ref_sink (
    g_variant_new_parsed ("((-1, 'z'), (2,), (2, ''), (2, 'a'), (2.5, 'a'), (10, 'a'))"));
  GcogenView zeros[] = { { "a\0", 2 }, { "a\0b", 3 } };
  GValue keys[32] = {
    KEY (G_TYPE_STRING, v_pointer, NULL),
    KEY (G_TYPE_DOUBLE, v_double, -INFINITY),
    KEY (G_TYPE_INT64, v_int64, G_MININT64),
    KEY (G_TYPE_INT64, v_int64, G_MININT64 + 1),
    KEY (G_TYPE_INT64, v_int64, -(G_GINT64_CONSTANT (1) << 53) - 1),
    KEY (G_TYPE_DOUBLE, v_double, -0x1p53),
    KEY (G_TYPE_FLOAT, v_float, -1.5F),
    KEY (G_TYPE_LONG, v_long, -1),
    KEY (G_TYPE_DOUBLE, v_double, -0.0),
    KEY (G_TYPE_BOOLEAN, v_int, TRUE),
    KEY (G_TYPE_ULONG, v_ulong, 2),
    KEY (G_TYPE_DATE_TIME, v_pointer, date),
    KEY (G_TYPE_UINT, v_uint, G_MAXUINT),
    KEY (G_TYPE_INT64, v_int64, G_MAXINT64 - 1),
    KEY (G_TYPE_INT64, v_int64, G_MAXINT64),
    KEY (G_TYPE_DOUBLE, v_double, 0x1p63),
    KEY (G_TYPE_UINT64, v_uint64, G_MAXUINT64),
    KEY (G_TYPE_DOUBLE, v_double, NAN),
    KEY (G_TYPE_STRING, v_pointer, (char *) ""),
    KEY (G_TYPE_STRING, v_pointer, (char *) "a"),
    KEY (GCOGEN_TYPE_VIEW, v_pointer, &zeros[0]),
    KEY (GCOGEN_TYPE_VIEW, v_pointer, &zeros[1]),
    KEY (G_TYPE_STRING, v_pointer, (char *) "a\1"),
    KEY (G_TYPE_STRING, v_pointer, (char *) "é"),
  };
  const int n_plain = 24;
  int count = n_plain;

  for (gsize i = 0; i < g_variant_n_children (pairs); i++)
    g_value_take_variant (g_value_init (&keys[count++], G_TYPE_VARIANT),
                          g_variant_get_child_value (pairs, i));
  gcogen_list_model_set_sort_key_func (self->model, look_up_key, keys, NULL);
  replace_with (self, gcogen_range (count - 1, -1, -1));
  run_until_done (self->model);

  g_assert_cmpint (self->items->len, ==, count);
  for (int i = 0; i < count; i++)
    g_assert_cmpint (read_item (self->items->pdata[i]), ==, i);
  for (int i = n_plain; i < count; i++)
    g_value_unset (&keys[i]);
}

#define N_MANY 20000

static void
scatter (const GValue *value, GcogenReply *reply, gpointer factor)
{
  gint64 key = g_value_get_int64 (value);

  gcogen_reply_set_int64 (reply, ROW (key * GPOINTER_TO_INT (factor) % 1009, key, 0));
}

static int
count_comparison (const GValue *first, const GValue *second, gpointer count)
{
  ++*(guint *) count;
  return compare_ranks (first, second, NULL);
}

/* Enough rows for a tree of three levels, which then grows in other places, and shrinks. */
static void
test_many_rows (Fixture *self, gconstpointer data)
{
  static const int steps[] = { 1, 3, 1, 701 };
  guint n_comparisons = 0;

  gcogen_list_model_set_key_func (self->model, get_key, NULL, NULL);
  gcogen_list_model_set_compare_func (self->model, count_comparison, &n_comparisons, NULL);
  for (guint pass = 0; pass < G_N_ELEMENTS (steps); pass++)
    {
      g_autoptr (GcogenGenerator) keys = gcogen_range (0, N_MANY, steps[pass]);
      int factor = 389 + (int) pass;

      n_comparisons = 0;
      replace_with (
        self, gcogen_generator_map (keys, G_TYPE_INT64, scatter, GINT_TO_POINTER (factor), NULL));
      run_until_done (self->model);

      g_assert_cmpuint (n_comparisons, <, N_MANY * 32);
      g_assert_cmpuint (self->items->len, ==, (N_MANY - 1) / steps[pass] + 1);
      assert_same_items (self->model, self->items);
      for (guint i = 1; i < self->items->len; i++)
        {
          gint64 before = read_item (self->items->pdata[i - 1]);
          gint64 row = read_item (self->items->pdata[i]);

          g_assert_cmpint (RANK_OF (row), ==, KEY_OF (row) * factor % 1009);
          g_assert_cmpint (KEY_OF (row) % steps[pass], ==, 0);
          g_assert_true (pass == 0 ? before < row : RANK_OF (before) <= RANK_OF (row));
        }
    }
}

/* A signal is dear only beside what its rows cost, and valgrind makes those far slower. */
static void
take_time (GListModel *list, guint position, guint n_removed, guint n_added, guint counts[2])
{
  counts[0]++;
  counts[1] += n_removed;
  g_usleep (2000);
}

/* Under a limit each row that gets in takes two signals, unless those are joined. */
static void
test_dear_signals (Fixture *self, gconstpointer data)
{
  guint counts[2] = { 0 };

  gcogen_list_model_set_key_func (self->model, get_key, NULL, NULL);
  gcogen_list_model_set_sort_key_func (self->model, get_rank, NULL, NULL);
  gcogen_list_model_set_max_items (self->model, 500);
  g_signal_connect (self->model, "items-changed", G_CALLBACK (take_time), counts);
  for (int step = 1; step <= 2; step++)
    {
      g_autoptr (GcogenGenerator) keys = gcogen_range (0, 4000, step);

      counts[0] = counts[1] = 0;
      replace_with (
        self, gcogen_generator_map (keys, G_TYPE_INT64, scatter, GINT_TO_POINTER (389), NULL));
      run_until_done (self->model);
      g_assert_cmpuint (self->items->len, ==, 500);
      g_assert_cmpuint (counts[0], <, 1000);
    }

  /* A replacement stays exact: only the odd keys have gone. */
  g_assert_cmpuint (counts[1], <, 300);
  g_signal_handlers_disconnect_by_data (self->model, counts);
}

static void
pad (const GValue *value, GcogenReply *reply, gpointer data)
{
  gint64 number = g_value_get_int64 (value);
  g_autofree char *text =
    g_strdup_printf ("%0*" G_GINT64_FORMAT, number % 97 == 0 ? 5000 : (int) (number % 90), number);

  gcogen_reply_set_string (reply, text);
}

/* Blocks of rows and of text are used again and again, also under items that someone holds. */
static void
test_log (Fixture *self, gconstpointer data)
{
  for (int i = 0; i < 4; i++)
    {
      g_autoptr (GcogenGenerator) numbers = gcogen_range (0, N_MANY, 1);
      guint limit = i % 2 ? 1500 : 3;

      gcogen_list_model_set_key_func (self->model, i / 2 ? get_whole : NULL, NULL, NULL);
      gcogen_list_model_set_max_items (self->model, limit);
      replace_with (self, gcogen_generator_map (numbers, G_TYPE_STRING, pad, NULL, NULL));
      run_until_done (self->model);
      g_assert_cmpuint (self->items->len, ==, limit);
      for (guint j = 0; j < limit; j++)
        g_assert_cmpint (read_item (self->items->pdata[j]), ==, N_MANY - limit + j);
    }
}

static void
find_words (const GValue *query, GcogenReply *reply, gpointer data)
{
  const char *text = g_value_get_string (query);
  g_autoptr (GcogenGenerator) words = *text != '\0' ? new_words (text) : NULL;

  if (*text == 'x')
    fail_at_x (query, reply, NULL);
  else
    gcogen_reply_set_object (reply, words);
}

static GcogenPushHandle *
start_search (Fixture *self, GcogenElementFunc func)
{
  GcogenPushHandle *handle = gcogen_push_handle_new (G_TYPE_STRING, NULL);
  g_autoptr (GcogenGenerator) queries = gcogen_push_handle_create_generator (handle);

  gcogen_list_model_search (self->model, queries, func, self, NULL);
  run_until_idle ();
  return handle;
}

static void
type (GcogenPushHandle *handle, const char *query)
{
  g_assert_true (gcogen_push_handle_push_strv (handle, (const char *[]) { query, NULL }, NULL));
  run_until_idle ();
}

static void
test_search (Fixture *self, gconstpointer data)
{
  g_autoptr (GcogenPushHandle) queries = start_search (self, find_words);
  g_autoptr (GError) error = g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CLOSED, "closed");
  GcogenListModel *model = self->model;

  gcogen_list_model_set_key_func (model, get_initial, NULL, NULL);
  type (queries, "a b ~");
  g_assert_true (gcogen_list_model_get_loading (model));
  gcogen_list_model_stop (model);
  type (queries, "b c");
  assert_words (self, "b c");
  g_assert_false (gcogen_list_model_get_loading (model));

  type (queries, "x");
  g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_EXISTS);
  assert_words (self, "b c");
  type (queries, "d !");
  g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  assert_words (self, "d");
  type (queries, "");
  g_assert_no_error (gcogen_list_model_get_error (model));
  assert_words (self, "");

  type (queries, "e");
  gcogen_push_handle_fail (queries, error);
  run_until_idle ();
  g_assert_error (gcogen_list_model_get_error (model), G_IO_ERROR, G_IO_ERROR_CLOSED);
  assert_words (self, "e");
}

static void
end_search (const GValue *query, GcogenReply *reply, gpointer self)
{
  gcogen_list_model_set_generator (((Fixture *) self)->model, NULL);
  run_until_idle ();
  find_words (query, reply, NULL);
}

static void
test_end_of_search (Fixture *self, gconstpointer data)
{
  g_autoptr (GcogenPushHandle) first = start_search (self, find_words);
  g_autoptr (GcogenPushHandle) second = start_search (self, end_search);

  g_assert_false (gcogen_push_handle_is_open (first));
  type (second, "a");
  g_assert_false (gcogen_push_handle_is_open (second));
  assert_words (self, "");
}

static void
repeat_object (const GValue *value, GcogenReply *reply, gpointer object)
{
  gcogen_reply_set_object (reply, object);
}

/* Freeing goes on from the main loop if it takes long, and the functions go with the model. */
static void
test_last_unref (Fixture *self, gconstpointer data)
{
  for (int i = 0; i < 4; i++)
    {
      g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
      g_autoptr (GcogenGenerator) numbers = gcogen_range (0, i % 2 ? 10 * N_MANY : 100, 1);
      g_autoptr (GcogenGenerator) objects =
        gcogen_generator_map (numbers, G_TYPE_OBJECT, repeat_object, object, NULL);
      GcogenListModel *model = gcogen_list_model_new (objects);
      gpointer slot = model;

      gcogen_list_model_set_sort_key_func (model, i / 2 ? repeat_object : NULL, NULL, NULL);
      gcogen_list_model_set_key_func (model, NULL, &slot, (GDestroyNotify) g_nullify_pointer);
      g_assert_null (slot);
      run_until_done (model);
      g_clear_object (&objects);
      g_object_unref (model);

      g_assert_cmpint (object->ref_count > 1, ==, i % 2);
      run_until_idle ();
      g_assert_cmpuint (object->ref_count, ==, 1);
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*func) (Fixture *self, gconstpointer data);
  } tests[] = {
    { "/replace/a-row-in-both-causes-no-signal", test_kept_rows },
    { "/replace/without-keys-old-rows-go-as-new-ones-come", test_without_keys },
    { "/replace/the-same-best-rows-cause-no-signal", test_best_again },
    { "/replace/takes-up-new-rules", test_new_rules },
    { "/replace/loads-as-many-pages-as-there-were", test_pages },
    { "/stop/is-no-failure", test_stop },
    { "/limit/may-be-lowered", test_lower_limit },
    { "/limit/keeps-the-newest-lines", test_log },
    { "/rules/a-function-that-fails-fails-the-load", test_failing_functions },
    { "/rules/an-unfit-key-is-named", test_unfit_keys },
    { "/rules/an-equal-element-keeps-its-item", test_equal_func },
    { "/sort/keys-of-all-types-have-one-order", test_sort_keys },
    { "/sort/many-rows-take-n-log-n", test_many_rows },
    { "/sort/dear-signals-are-joined", test_dear_signals },
    { "/search/goes-on-after-a-failure", test_search },
    { "/search/closes-its-queries", test_end_of_search },
    { "/unref/frees-a-long-list-from-the-main-loop", test_last_unref },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].func, tear_down);
  return g_test_run ();
}
