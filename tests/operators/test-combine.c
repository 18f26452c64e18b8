/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Operators over arrays of sources, and those that pair or group elements. */

#include "rig.h"

#define N_MANY 300

static GPtrArray *
make_scripts (const char *scripts)
{
  g_auto (GStrv) each = g_strsplit (scripts, "|", -1);
  GPtrArray *sources = g_ptr_array_new_with_free_func (g_object_unref);

  for (char **script = each; *script != NULL; script++)
    g_ptr_array_add (sources, rig_script (*script));
  return sources;
}

#define ARRAY(sources) (GcogenGenerator **) (sources)->pdata, (sources)->len

static GcogenGenerator *
merge (const char *scripts, GcogenMergeFlags flags)
{
  g_autoptr (GPtrArray) sources = make_scripts (scripts);

  return gcogen_merge (TYPE_TOKEN, ARRAY (sources), flags);
}

static GcogenGenerator *
zip (const char *scripts)
{
  g_autoptr (GPtrArray) sources = make_scripts (scripts);

  return gcogen_zip (ARRAY (sources));
}

static void
test_merge (void)
{
  assert_timeline (merge ("+30 3|+10 1|+20 2 +20 4", 0), "1@10 2@20 3@30 4@40 end@40");
  assert_timeline (merge ("+5 1 !|+10 2 ...", 0), "1@5 error@5");
  assert_timeline (merge ("", 0), "end@0");
  assert_timeline (gcogen_concat (TYPE_TOKEN, NULL, 0), "end@0");
}

static void
test_merge_delays_error (void)
{
  assert_timeline (merge ("+5 1 !|+10 2 +10 3|+15 !", GCOGEN_MERGE_DELAY_ERROR),
                   "1@5 2@10 3@20 error@20");
  assert_timeline (merge ("1|+10 2", GCOGEN_MERGE_DELAY_ERROR), "1@0 2@10 end@10");
}

static void
test_merge_wrong_type (void)
{
  g_autoptr (GPtrArray) sources = make_scripts ("1");

  g_ptr_array_add (sources, gcogen_range (0, 3, 1));
  assert_timeline (gcogen_merge (G_TYPE_NONE, ARRAY (sources), GCOGEN_MERGE_DELAY_ERROR),
                   "error@0");
}

/* Never has an element, and counts how often it is asked. */
typedef struct
{
  GcogenBaseGenerator parent_instance;
  GcogenWaiter *waiter;
  int *n_pulls;
} Quiet;

static GcogenStatus
quiet_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  ++*((Quiet *) generator)->n_pulls;
  gcogen_waiter_set (&((Quiet *) generator)->waiter, waiter);
  return GCOGEN_STATUS_PENDING;
}

static gboolean
quiet_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  gcogen_waiter_set (&((Quiet *) generator)->waiter, NULL);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (Quiet, quiet, quiet_pull, quiet_close)

static GPtrArray *
make_quiet (GcogenGenerator *first, int *n_pulls)
{
  GPtrArray *sources = g_ptr_array_new_with_free_func (g_object_unref);

  g_ptr_array_add (sources, first);
  for (int i = 0; i < N_MANY; i++)
    {
      Quiet *quiet = gcogen_base_generator_new (quiet_get_type (), TYPE_TOKEN);

      quiet->n_pulls = n_pulls;
      g_ptr_array_add (sources, quiet);
    }
  return sources;
}

/* Each of these pulls comes with a new waiter. */
static void
test_quiet_sources_are_asked_once (gconstpointer is_async)
{
  int n_pulls = 0;
  g_autoptr (GPtrArray) sources = make_quiet (rig_script ("+1 0 +1 1 2 +1 3 4 +1 5"), &n_pulls);
  g_autoptr (GcogenGenerator) merged = gcogen_merge (G_TYPE_NONE, ARRAY (sources), 0);

  for (int i = 0; i < 6; i++)
    {
      g_autoptr (GAsyncResult) result = NULL;
      const GValue *value = NULL;

      if (is_async != NULL)
        {
          gcogen_generator_next_async (merged, NULL, keep_result, &result);
          gcogen_generator_next_finish (merged, wait_for_result (&result), &value, NULL);
        }
      else
        gcogen_generator_next (merged, &value, NULL, NULL);
      g_assert_cmpint (token_from_value (value), ==, i);
    }
  g_assert_cmpint (n_pulls, ==, N_MANY);
}

static void
test_wake_names_its_source (gconstpointer is_zip)
{
  int n_pulls = 0;
  g_autoptr (GPtrArray) sources = make_quiet (rig_script ("..."), &n_pulls);
  g_autoptr (GcogenGenerator) joined =
    is_zip != NULL ? gcogen_zip (ARRAY (sources)) : gcogen_merge (G_TYPE_NONE, ARRAY (sources), 0);
  Watcher watcher;

  watcher_start (&watcher, joined, 0);
  watcher_advance (&watcher, 1);
  for (int i = 1; i <= 10; i++)
    {
      gcogen_waiter_wake (((Quiet *) sources->pdata[i])->waiter);
      watcher_advance (&watcher, 1);
    }
  g_assert_cmpint (n_pulls, ==, N_MANY + 10);
  watcher_clear (&watcher);
}

static void
test_merge_checks_the_slice (void)
{
  int n_pulls = 0;
  g_autoptr (GPtrArray) sources = make_quiet (rig_script ("..."), &n_pulls);
  g_autoptr (GcogenGenerator) merged = gcogen_merge (G_TYPE_NONE, ARRAY (sources), 0);
  Watcher watcher;

  watcher_start (&watcher, merged, 1);
  while (n_pulls < N_MANY)
    {
      int before = n_pulls;
      gboolean ran;

      g_signal_emit_by_name (watcher.manual, "step", &ran);
      g_assert_true (ran);
      g_assert_cmpint (n_pulls - before, <=, 1);
    }
  watcher_clear (&watcher);
}

static void
take_one_of_slow (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  g_autoptr (GcogenGenerator) inner =
    GCOGEN_CHAIN (rig_script ("~50 7 8"), GCOGEN_THEN (gcogen_generator_take, 1));

  gcogen_reply_set_object (reply, inner);
}

static void
test_flat_map_overlaps_cleanups (void)
{
  assert_timeline (
    GCOGEN_CHAIN (rig_script ("1 2 +10 3"), GCOGEN_THEN (gcogen_generator_flat_map, TYPE_TOKEN,
                                                         take_one_of_slow, NULL, NULL)),
    "7@0 7@0 7@10 end@60");
}

static void
test_zip_ends_after_cleanup (void)
{
  assert_timeline (zip ("1|~50 2 3"), "[1,2]@0 end@50");
}

static void
test_zip_rows (void)
{
  assert_timeline (zip ("1 2 3|+10 4 +10 5|6 +30 7 8"), "[1,4,6]@10 [2,5,7]@40 end@40");
  assert_timeline (zip ("1 2|3 +10 !"), "[1,3]@0 error@10");
  assert_timeline (zip (""), "end@0");
}

static void
test_zip_mixed_types (void)
{
  g_autoptr (GcogenGenerator) numbers = gcogen_range (7, 9, 1);
  g_autoptr (GcogenGenerator) words = gcogen_from_strv ((const char *[]) { "a", NULL });
  g_autoptr (GcogenGenerator) rows = gcogen_zip ((GcogenGenerator *[]) { numbers, words }, 2);
  const GValue *row, *values;
  gsize length;

  g_assert_cmpint (gcogen_generator_first (rows, &row, NULL, NULL), ==, GCOGEN_STATUS_READY);
  values = gcogen_chunk_get_values (g_value_get_object (row), &length);
  g_assert_cmpuint (length, ==, 2);
  g_assert_cmpint (g_value_get_int64 (&values[0]), ==, 7);
  g_assert_cmpstr (g_value_get_string (&values[1]), ==, "a");
}

static void
join_digits (const GValue *first, const GValue *second, GcogenReply *reply, gpointer user_data)
{
  if (token_from_value (second) != 0)
    token_reply (reply, 10 * token_from_value (first) + token_from_value (second));
}

static GcogenGenerator *
combine (const char *first, const char *second)
{
  g_autoptr (GcogenGenerator) other = rig_script (second);

  return GCOGEN_CHAIN (rig_script (first),
                       GCOGEN_THEN (gcogen_generator_combine_latest, other, TYPE_TOKEN, join_digits,
                                    rig_hold (NULL), rig_release));
}

static void
test_combine_latest (void)
{
  assert_timeline (combine ("1 2 +20 3", "+10 5 +20 6"), "25@10 35@20 36@30 end@30");
  assert_timeline (combine ("1 2 3", "5 6"), "15@0 25@0 26@0 36@0 end@0");
  assert_timeline (combine ("1 ...", "+10"), "end@10");
  assert_timeline (combine ("1 +10 !", "5 ..."), "15@0 error@10");
  assert_timeline (combine ("1", "5 0 6"), "15@0 error@0");
}

static void
get_tens (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  if (token_from_value (value) != 0)
    gcogen_reply_set_int64 (reply, token_from_value (value) / 10);
}

static GcogenGenerator *
group (const char *script, GcogenElementFunc key)
{
  return GCOGEN_CHAIN (rig_script (script), GCOGEN_THEN (gcogen_generator_group_adjacent, key,
                                                         rig_hold (NULL), rig_release));
}

static void
test_group_adjacent (void)
{
  assert_timeline (group ("11 +5 12 +5 21 13 +5 14", get_tens),
                   "[11,12]@10 [21]@10 [13,14]@15 end@15");
  assert_timeline (group ("11 12 !", get_tens), "[11,12]@0 error@0");
  assert_timeline (group ("11 21 0 22", get_tens), "[11]@0 [21]@0 error@0");
  assert_timeline (group ("", get_tens), "end@0");
  /* A token points to its number, so it is no key. */
  assert_timeline (group ("1 1", NULL), "error@0");
}

/* Equal keys are neighbours here, so there are as many distinct elements. */
static gint64
count_groups (GType type, gconstpointer elements, gsize length)
{
  g_autoptr (GcogenGenerator) groups =
    GCOGEN_CHAIN (gcogen_from_array (type, elements, length),
                  GCOGEN_THEN (gcogen_generator_group_adjacent, NULL, NULL, NULL));
  g_autoptr (GcogenGenerator) distinct =
    GCOGEN_CHAIN (gcogen_from_array (type, elements, length),
                  GCOGEN_THEN (gcogen_generator_distinct, NULL, NULL, NULL));
  gint64 count = gcogen_generator_count (groups, NULL, NULL);

  g_assert_cmpint (gcogen_generator_count (distinct, NULL, NULL), ==, count);
  return count;
}

static void
test_kinds_of_key (void)
{
  g_autoptr (GFile) file = g_file_new_for_path ("a");
  g_autoptr (GFile) same_file = g_file_new_for_path ("a");
  g_autoptr (GCancellable) object = g_cancellable_new ();
  g_autoptr (GCancellable) other = g_cancellable_new ();
  g_autoptr (GVariant) pair = g_variant_parse (NULL, "(1, 'a')", NULL, NULL, NULL);
  g_autoptr (GVariant) same_pair = g_variant_parse (NULL, "(1, 'a')", NULL, NULL, NULL);
  GValue numbers[] = { { G_TYPE_INT, { { .v_int = -1 } } },
                       { G_TYPE_DOUBLE, { { .v_double = -1 } } },
                       { G_TYPE_UINT64, { { .v_uint64 = G_MAXUINT64 } } },
                       { G_TYPE_DOUBLE, { { .v_double = 0.5 } } },
                       { G_TYPE_FLOAT, { { .v_float = 0.5F } } } };
  const char *words[] = { "a", "a", "", NULL, NULL, "ab" };
  const char *const *lists[] = { words, words + 1, (const char *[]) { "a", "", NULL } };

  g_assert_cmpint (count_groups (G_TYPE_STRING, words, 6), ==, 4);
  g_assert_cmpint (count_groups (G_TYPE_STRV, lists, 3), ==, 2);
  g_assert_cmpint (count_groups (G_TYPE_VALUE, numbers, 5), ==, 3);
  g_assert_cmpint (count_groups (G_TYPE_VARIANT, (gpointer[]) { pair, same_pair, NULL }, 3), ==, 2);
  g_assert_cmpint (
    count_groups (G_TYPE_OBJECT, (gpointer[]) { file, same_file, object, object, other }, 5), ==,
    3);
  g_assert_cmpint (
    count_groups (GCOGEN_TYPE_VIEW, (GcogenView[]) { { "ab", 1 }, { "ac", 1 }, { "ac", 2 } }, 3),
    ==, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/merge/takes-an-array", test_merge);
  g_test_add_func ("/merge/delays-an-error", test_merge_delays_error);
  g_test_add_func ("/merge/refuses-a-wrong-type-at-once", test_merge_wrong_type);
  g_test_add_data_func ("/merge/blocking/asks-quiet-sources-once", NULL,
                        test_quiet_sources_are_asked_once);
  g_test_add_data_func ("/merge/async/asks-quiet-sources-once", "",
                        test_quiet_sources_are_asked_once);
  g_test_add_data_func ("/merge/wake-names-its-source", NULL, test_wake_names_its_source);
  g_test_add_func ("/merge/checks-the-slice", test_merge_checks_the_slice);
  g_test_add_data_func ("/zip/wake-names-its-source", "", test_wake_names_its_source);
  g_test_add_func ("/flat-map/overlaps-cleanups", test_flat_map_overlaps_cleanups);
  g_test_add_func ("/zip/ends-after-the-cleanup", test_zip_ends_after_cleanup);
  g_test_add_func ("/zip/gives-rows", test_zip_rows);
  g_test_add_func ("/zip/mixed-types-become-values", test_zip_mixed_types);
  g_test_add_func ("/combine-latest/timelines", test_combine_latest);
  g_test_add_func ("/group-adjacent/timelines", test_group_adjacent);
  g_test_add_func ("/group-adjacent/kinds-of-key", test_kinds_of_key);
  return g_test_run ();
}
