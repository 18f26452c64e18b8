/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the model cannot show: laziness, early closes, preemption, fairness and refusals. */

#include "rig.h"

static void
copy_counting (const GValue *value, GcogenReply *reply, gpointer n_calls)
{
  ++*(int *) n_calls;
  gcogen_reply_set_value (reply, value);
}

static void
true_counting (const GValue *value, GcogenReply *reply, gpointer n_calls)
{
  ++*(int *) n_calls;
  gcogen_reply_set_boolean (reply, TRUE);
}

static void
false_counting (const GValue *value, GcogenReply *reply, gpointer n_calls)
{
  ++*(int *) n_calls;
  gcogen_reply_set_boolean (reply, FALSE);
}

static void
nothing_counting (const GValue *value, GcogenReply *reply, gpointer n_calls)
{
  ++*(int *) n_calls;
  gcogen_reply_set_object (reply, NULL);
}

static void
first_counting (const GValue *first, const GValue *second, GcogenReply *reply, gpointer n_calls)
{
  copy_counting (first, reply, n_calls);
}

static GcogenGenerator *
endless (void)
{
  return gcogen_range (0, G_MAXINT64, 1);
}

static void
assert_fails (GcogenGenerator *generator, gint64 n_before, int code, const char *message)
{
  g_autoptr (GError) error = NULL;
  const GValue *value;

  while (gcogen_generator_next (generator, &value, NULL, &error) == GCOGEN_STATUS_READY)
    n_before--;
  g_assert_cmpint (n_before, ==, 0);
  g_assert_error (error, G_IO_ERROR, code);
  g_assert_cmpstr (error->message, ==, message);
  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_END);
  g_object_unref (generator);
}

static void
test_unused (void)
{
  GcogenGenerator *generator = rig_script ("*");
  int n_calls = 0;

  CHAIN (generator, map, TYPE_TOKEN, copy_counting, rig_hold (&n_calls), rig_release);
  CHAIN (generator, filter, true_counting, rig_hold (&n_calls), rig_release);
  g_object_unref (generator);
  g_assert_cmpint (n_calls, ==, 0);
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

static void
test_take_wastes_little (void)
{
  for (int wanted = 0; wanted < 5000; wanted = wanted * 3 + 1)
    {
      g_autoptr (GcogenGenerator) generator = endless ();
      int n_calls = 0;

      CHAIN (generator, map, G_TYPE_INT64, copy_counting, &n_calls, NULL);
      CHAIN (generator, take, wanted);
      g_assert_cmpint (gcogen_generator_count (generator, NULL, NULL), ==, wanted);
      g_assert_cmpint (n_calls - wanted, <=, MIN (wanted, 255));
    }
}

static void
test_take_closes_at_once (void)
{
  g_autoptr (GcogenGenerator) generator = rig_script ("*");
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const Token *token;

  CHAIN (generator, take, 2);
  gcogen_iter_init (&iter, generator);
  g_assert_nonnull (gcogen_iter_next (&iter, Token, TYPE_TOKEN, NULL));
  token = gcogen_iter_next (&iter, Token, TYPE_TOKEN, NULL);

  /* The producer has gone, and what is alive is the copy of its last element. */
  g_assert_cmpint (rig_count_alive (), ==, 1);
  g_assert_cmpint (*token->number, ==, 1);
  g_assert_null (gcogen_iter_next (&iter, Token, TYPE_TOKEN, NULL));
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

static gboolean
lend_own_data (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  while (gcogen_yield (co, G_TYPE_POINTER, &user_data))
    ;
  return TRUE;
}

static void
test_take_keeps_pointers_valid (void)
{
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
    G_TYPE_POINTER, NULL, GCOGEN_FIBER (lend_own_data, rig_hold (NULL), rig_release));
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  CHAIN (generator, take, 1);
  gcogen_iter_init (&iter, generator);
  g_assert_nonnull (gcogen_iter_next (&iter, gpointer, G_TYPE_POINTER, NULL));
  g_assert_cmpint (rig_count_alive (), ==, 1);
  g_assert_null (gcogen_iter_next (&iter, gpointer, G_TYPE_POINTER, NULL));
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

static void
start_counting (gpointer generator)
{
  gcogen_generator_count_async (generator, NULL, NULL, NULL);
}

/* When every check says that the slice is over, a step makes one call, however long the run is. */
static void
test_preemption (void)
{
  for (int kind = 0; kind < 6; kind++)
    {
      g_autoptr (GcogenScheduler) manual = rig_manual (1, 0);
      g_autoptr (GcogenGenerator) generator = endless ();
      g_autoptr (GcogenGenerator) other = endless ();
      int n_calls = 0;

      if (kind == 0)
        CHAIN (generator, map, G_TYPE_INT64, copy_counting, &n_calls, NULL);
      else if (kind == 1)
        CHAIN (generator, filter, false_counting, &n_calls, NULL);
      else if (kind == 2)
        CHAIN (generator, take_while, true_counting, &n_calls, NULL);
      else if (kind == 3)
        CHAIN (generator, flat_map, G_TYPE_INT, nothing_counting, &n_calls, NULL);
      else if (kind == 4)
        CHAIN (generator, zip, other, G_TYPE_INT64, first_counting, &n_calls, NULL);
      else
        CHAIN (generator, parallel_map, G_TYPE_INT64, manual, 1, 0, copy_counting, &n_calls, NULL);

      gcogen_scheduler_run_slice (manual, 0, start_counting, generator);
      while (n_calls < 100)
        {
          int before = n_calls;
          gboolean ran;

          g_signal_emit_by_name (manual, "step", &ran);
          g_assert_true (ran);
          g_assert_cmpint (n_calls - before, <=, 1);
        }
      gcogen_generator_start_close (generator);
      g_signal_emit_by_name (manual, "run-until-idle");
    }
}

static gboolean
cancel (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

/* Each of these computes for ever and gives nothing, so only preemption lets the timeout run. */
static void
test_silent_work_gives_way (void)
{
  for (int kind = 0; kind < 5; kind++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 0, NULL);
      g_autoptr (GcogenGenerator) generator = endless ();
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GError) error = NULL;
      int n_calls = 0;

      if (kind == 0)
        CHAIN (generator, skip, G_MAXUINT64);
      else if (kind == 1)
        CHAIN (generator, debounce, G_TIME_SPAN_DAY);
      else
        CHAIN (generator, filter, false_counting, &n_calls, NULL);
      if (kind == 3)
        CHAIN (generator, buffer, ring);
      else if (kind == 4)
        CHAIN (generator, chunk, 10);

      g_timeout_add (2, cancel, cancellable);
      gcogen_generator_first_async (generator, cancellable, keep_result, &result);
      gcogen_generator_first_finish (generator, wait_for_result (&result), NULL, &error);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
}

static void
test_merge_is_fair (void)
{
  g_autoptr (GcogenGenerator) generator = endless ();
  g_autoptr (GcogenGenerator) negative = gcogen_range (-1, G_MININT64, -1);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int lead = 0;

  CHAIN (generator, merge, &negative, 1);
  gcogen_iter_init (&iter, generator);
  for (int i = 0; i < 10000; i++)
    {
      gint64 number = 0;

      g_assert_true (gcogen_iter_next_int64 (&iter, &number, NULL));
      lead += number >= 0 ? 1 : -1;
      g_assert_cmpint (ABS (lead), <=, 64);
    }
}

static gboolean
wants_more (GcogenBuffer *buffer, gpointer user_data)
{
  return gcogen_buffer_get_size (buffer) < 3;
}

static void
test_buffer_holds_back (void)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 16, NULL);
  g_autoptr (GcogenBuffer) policy = gcogen_policy_buffer_new (ring, wants_more, NULL, NULL);
  g_autoptr (GcogenGenerator) generator = rig_script ("*");
  g_autoptr (GcogenGenerator) second = endless ();
  const GValue *value;
  int n_calls = 0;

  CHAIN (generator, map, TYPE_TOKEN, copy_counting, &n_calls, NULL);
  CHAIN (generator, buffer, policy);
  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  g_assert_true (n_calls >= 1 && n_calls <= 3);

  assert_fails (gcogen_generator_buffer (second, policy), 0, G_IO_ERROR_BUSY,
                "The buffer is in use by another generator");
}

static void
test_latest_buffer (void)
{
  g_autoptr (GcogenBuffer) latest = gcogen_buffer_new ("latest", 2, NULL);
  g_autoptr (GcogenGenerator) source = rig_script ("1 2 3 4 +10 5");

  assert_timeline (gcogen_generator_buffer (source, latest), "3@0 4@0 5@10 end@10");
}

static gboolean
never_called (gconstpointer element, gpointer user_data, GError **error)
{
  g_assert_not_reached ();
}

static void
reply_endless (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  g_autoptr (GcogenGenerator) numbers = endless ();

  gcogen_reply_set_object (reply, numbers);
}

static void
test_wrong_types (void)
{
  const char *message = "The elements are of type gint64, not gchararray";

  for (int kind = 0; kind < 3; kind++)
    {
      g_autoptr (GcogenGenerator) strings = gcogen_from_strv ((const char *[]) { "a", NULL });
      g_autoptr (GcogenGenerator) numbers = endless ();
      GcogenGenerator *generator;

      if (kind == 0)
        generator = gcogen_generator_filter_raw (numbers, G_TYPE_STRING, never_called, NULL, NULL);
      else if (kind == 1)
        generator = gcogen_generator_concat (strings, &numbers, 1);
      else
        generator = gcogen_generator_flat_map (strings, G_TYPE_STRING, reply_endless, NULL, NULL);
      assert_fails (generator, 0, G_IO_ERROR_INVALID_ARGUMENT, message);
    }
}

static void
test_result_must_fit (void)
{
  g_autoptr (GcogenGenerator) numbers = endless ();
  int n_calls = 0;

  assert_fails (gcogen_generator_map (numbers, G_TYPE_UCHAR, copy_counting, &n_calls, NULL), 256,
                G_IO_ERROR_INVALID_ARGUMENT,
                "An element of type guchar cannot hold the number 256");
}

static void
reply_whole (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_int64 (reply, g_value_get_int64 (value));
}

static gint64
get_whole (const GValue *value)
{
  if (G_VALUE_HOLDS_UCHAR (value))
    return g_value_get_uchar (value);
  return G_VALUE_HOLDS_INT (value) ? g_value_get_int (value) : g_value_get_int64 (value);
}

static void
add_one (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_int64 (reply, get_whole (value) + 1);
}

static void
is_even (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_boolean (reply, get_whole (value) % 2 == 0);
}

/* Each of these takes another loop in the map and in the filter. */
static void
test_element_sizes (void)
{
  const GType types[] = { G_TYPE_UCHAR, G_TYPE_INT, G_TYPE_INT64 };

  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    {
      g_autoptr (GcogenGenerator) generator = gcogen_range (0, 200, 1);
      g_autoptr (GcogenChunk) chunk = NULL;
      const GValue *values;
      gsize count;

      CHAIN (generator, map, types[i], add_one, NULL, NULL);
      CHAIN (generator, map, types[i], add_one, NULL, NULL);
      CHAIN (generator, filter, is_even, NULL, NULL);
      chunk = gcogen_generator_collect (generator, NULL, NULL);
      values = gcogen_chunk_get_values (chunk, &count);
      g_assert_cmpuint (count, ==, 100);
      for (gsize j = 0; j < count; j++)
        g_assert_cmpint (get_whole (&values[j]), ==, 2 * j + 2);
    }
}

static void
test_int_must_fit (void)
{
  g_autoptr (GcogenGenerator) numbers = gcogen_range (G_MAXINT - 1, G_MAXINT64, 1);

  assert_fails (gcogen_generator_map (numbers, G_TYPE_INT, reply_whole, NULL, NULL), 2,
                G_IO_ERROR_INVALID_ARGUMENT,
                "An element of type gint cannot hold the number 2147483648");
}

static void
forget_the_third (const GValue *value, GcogenReply *reply, gpointer kept)
{
  if (g_value_get_int64 (value) == 2)
    {
      *(GcogenReply **) kept = gcogen_reply_ref (reply);
      return;
    }
  gcogen_reply_set_string (reply, "replaced");
  gcogen_reply_set_double (reply, 1.5);
}

static void
test_reply_is_due_in_the_call (void)
{
  g_autoptr (GcogenGenerator) numbers = endless ();
  g_autoptr (GcogenReply) kept = NULL;

  assert_fails (gcogen_generator_map (numbers, G_TYPE_VALUE, forget_the_third, &kept, NULL), 2,
                G_IO_ERROR_FAILED,
                "The function of an operator gave neither a result nor an error");

  g_test_expect_message ("Gcogen", G_LOG_LEVEL_CRITICAL, "*takes_an_answer*");
  gcogen_reply_set_int64 (kept, 1);
  g_test_assert_expected_messages ();
}

static void
test_source_in_use (void)
{
  g_autoptr (GcogenGenerator) numbers = endless ();
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gint64 number = 0;

  gcogen_iter_init (&iter, numbers);
  g_assert_true (gcogen_iter_next_int64 (&iter, &number, NULL));
  assert_fails (gcogen_generator_skip (numbers, 1), 0, G_IO_ERROR_PENDING,
                "The generator has another consumer, or is pulling from itself");
  g_assert_cmpint (gcogen_generator_count (numbers, NULL, NULL), ==, -1);
  g_assert_true (gcogen_iter_next_int64 (&iter, &number, NULL));
  g_assert_cmpint (number, ==, 1);
}

static void
close_the_data (const GValue *value, GcogenReply *reply, gpointer generator)
{
  gcogen_generator_start_close (*(GcogenGenerator **) generator);
  gcogen_reply_set_value (reply, value);
}

static void
test_function_closes (void)
{
  for (int which = 0; which < 2; which++)
    {
      g_autoptr (GcogenGenerator) source = rig_script ("*");
      g_autoptr (GcogenGenerator) map = NULL;
      g_autoptr (GError) error = NULL;

      map = gcogen_generator_map (source, TYPE_TOKEN, close_the_data, which == 0 ? &source : &map,
                                  NULL);
      g_assert_cmpint (gcogen_generator_count (map, NULL, &error), ==, -1);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
      g_assert_cmpint (rig_count_alive (), ==, 0);
    }
}

static GcogenGenerator *
make_chain (int length, int *n_calls)
{
  GcogenGenerator *generator = rig_script ("1 2 3");

  for (int i = 1; i < length; i++)
    if (i % 2 == 0)
      CHAIN (generator, take, 3);
    else
      CHAIN (generator, map, TYPE_TOKEN, copy_counting, rig_hold (n_calls), rig_release);
  return generator;
}

static void
finish_closing (void)
{
  while (rig_count_alive () > 0)
    g_main_context_iteration (NULL, TRUE);
}

static void
test_long_chains (void)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  GcogenGenerator *generator;
  int n_calls = 0;

  g_object_unref (make_chain (10000, &n_calls));
  finish_closing ();

  assert_fails (make_chain (10000, &n_calls), 0, G_IO_ERROR_WOULD_RECURSE,
                "More than 1000 generators pull from one another");
  finish_closing ();

  generator = make_chain (10000, &n_calls);
  gcogen_generator_count_async (generator, NULL, keep_result, &result);
  g_assert_cmpint (gcogen_generator_count_finish (generator, wait_for_result (&result), &error), ==,
                   -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE);
  g_object_unref (generator);
  finish_closing ();
  g_assert_cmpint (n_calls, ==, 0);

  generator = make_chain (1000, &n_calls);
  g_assert_cmpint (gcogen_generator_count (generator, NULL, NULL), ==, 3);
  g_object_unref (generator);
  finish_closing ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/untimed/unused-chain-runs-nothing", test_unused);
  g_test_add_func ("/untimed/take-wastes-few-calls", test_take_wastes_little);
  g_test_add_func ("/untimed/take-closes-at-once", test_take_closes_at_once);
  g_test_add_func ("/untimed/take-keeps-pointers-valid", test_take_keeps_pointers_valid);
  g_test_add_func ("/untimed/preempts-after-each-call", test_preemption);
  g_test_add_func ("/untimed/silent-work-gives-way", test_silent_work_gives_way);
  g_test_add_func ("/untimed/merge-is-fair", test_merge_is_fair);
  g_test_add_func ("/untimed/buffer-holds-back", test_buffer_holds_back);
  g_test_add_func ("/untimed/latest-buffer-drops", test_latest_buffer);
  g_test_add_func ("/untimed/wrong-types", test_wrong_types);
  g_test_add_func ("/untimed/result-must-fit", test_result_must_fit);
  g_test_add_func ("/untimed/element-sizes", test_element_sizes);
  g_test_add_func ("/untimed/int-must-fit", test_int_must_fit);
  g_test_add_func ("/untimed/reply-is-due-in-the-call", test_reply_is_due_in_the_call);
  g_test_add_func ("/untimed/source-in-use-is-left-alone", test_source_in_use);
  g_test_add_func ("/untimed/function-may-close", test_function_closes);
  g_test_add_func ("/untimed/long-chains", test_long_chains);
  return g_test_run ();
}
