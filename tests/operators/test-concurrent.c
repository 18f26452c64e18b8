/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each call takes as many microseconds as its element says. One of 13 then fails. */

#include "rig.h"

#define UNLUCKY 13

static int n_started, n_running, most_running, n_cancelled;

static gboolean
wait_in_fiber (GcogenCoroutine *co, gconstpointer element, gpointer result, gpointer user_data,
               GError **error)
{
  int number = *((const Token *) element)->number;
  gboolean ok;

  n_started++;
  n_running++;
  most_running = MAX (most_running, n_running);
  ok = gcogen_sleep (co, number, error);
  n_running--;
  n_cancelled += !ok;

  if (ok && number == UNLUCKY)
    g_set_error_literal (error, RIG_ERROR, 1, "unlucky");
  if (*error == NULL)
    *(Token *) result = token_make (number);
  return *error == NULL;
}

static GcogenGenerator *
map_in_fibers (const char *script, guint max_jobs, GcogenConcurrentFlags flags)
{
  n_started = most_running = n_cancelled = 0;
  return GCOGEN_CHAIN (rig_script (script),
                       GCOGEN_THEN (gcogen_generator_concurrent_map_raw, TYPE_TOKEN, TYPE_TOKEN,
                                    max_jobs, flags, wait_in_fiber, rig_hold (NULL), rig_release));
}

static void
test_order (void)
{
  assert_timeline (map_in_fibers ("30 10 25 1", 2, 0), "30@30 10@30 25@35 1@35 end@35");
  g_assert_cmpint (most_running, ==, 2);
  assert_timeline (map_in_fibers ("30 10 25 1", 2, GCOGEN_CONCURRENT_UNORDERED),
                   "10@10 30@30 1@31 25@35 end@35");
  g_assert_cmpint (most_running, ==, 2);
  assert_timeline (map_in_fibers ("5 +100 6", 0, 0), "5@5 6@106 end@106");
  assert_timeline (map_in_fibers ("", 2, 0), "end@0");
}

static void
test_errors (void)
{
  assert_timeline (map_in_fibers ("30 13 1000 7 7", 3, 0), "30@30 error@30");
  g_assert_true (n_started == 3 && n_cancelled == 1);
  assert_timeline (map_in_fibers ("30 13 5", 3, GCOGEN_CONCURRENT_UNORDERED), "5@5 error@13");
  assert_timeline (map_in_fibers ("30 10 !", 3, 0), "30@30 10@30 error@30");
}

static void
test_slow_call_bounds_the_rest (void)
{
  assert_timeline (map_in_fibers ("2000000 *", 3, 0), "");
  g_assert_cmpint (n_started, ==, 4 * 3);
  g_assert_cmpint (n_cancelled, ==, 1);
}

static void
test_wrong_type (void)
{
  assert_timeline (GCOGEN_CHAIN (gcogen_range (0, 3, 1),
                                 GCOGEN_THEN (gcogen_generator_concurrent_map_raw, TYPE_TOKEN,
                                              TYPE_TOKEN, 0, 0, wait_in_fiber, NULL, NULL)),
                   "error@0");
}

static void
answer_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_int (task, GPOINTER_TO_INT (data));
}

static void
on_answer (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GcogenReply) reply = data;

  token_reply (reply, (int) g_task_propagate_int (G_TASK (result), NULL));
}

static void
start_gtask (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, on_answer, gcogen_reply_ref (reply));

  g_task_set_task_data (task, GINT_TO_POINTER (token_from_value (value)), NULL);
  g_task_run_in_thread (task, answer_in_thread);
}

static void
answer_on_pool (gpointer reply)
{
  token_reply (reply, 7);
  gcogen_reply_unref (reply);
}

static void
start_on_pool (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer data)
{
  if (token_from_value (value) % 2 == 0)
    rig_run_elsewhere (answer_on_pool, gcogen_reply_ref (reply));
  else
    token_reply (reply, 7);
}

static GcogenGenerator *
map_async (const char *script, GcogenAsyncElementFunc func, gpointer data)
{
  return GCOGEN_CHAIN (
    rig_script (script), GCOGEN_THEN (gcogen_generator_take, 100),
    GCOGEN_THEN (gcogen_generator_concurrent_map, TYPE_TOKEN, 3, 0, func, data, NULL));
}

static void
test_gio_calls (gconstpointer is_async)
{
  g_autoptr (GcogenGenerator) map = map_async ("*", start_gtask, NULL);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GcogenChunk) all = NULL;
  const Token *tokens;
  gsize length;

  if (is_async != NULL)
    gcogen_generator_collect_async (map, NULL, keep_result, &result);
  all = is_async != NULL ? gcogen_generator_collect_finish (map, wait_for_result (&result), NULL)
                         : gcogen_generator_collect (map, NULL, NULL);
  tokens = gcogen_chunk_get_elements (all, TYPE_TOKEN, &length);
  g_assert_cmpuint (length, ==, 100);
  for (int i = 0; i < 100; i++)
    g_assert_cmpint (*tokens[i].number, ==, i);
}

static void
test_answer_from_a_thread (void)
{
  g_autoptr (GcogenGenerator) map = map_async ("*", start_on_pool, NULL);

  g_assert_cmpint (gcogen_generator_count (map, NULL, NULL), ==, 100);
  assert_all_freed ();
}

typedef struct
{
  GcogenReply *reply;
  GCancellable *cancellable;
  gboolean needs_main_loop;
} Kept;

static void
keep_reply (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer data)
{
  Kept *kept = data;

  kept->reply = gcogen_reply_ref (reply);
  kept->cancellable = cancellable;
  if (kept->needs_main_loop)
    gcogen_reply_set_context (reply, NULL);
}

static void
test_close_waits_for_the_answer (void)
{
  Kept kept = { NULL };
  g_autoptr (GcogenGenerator) map = map_async ("1", keep_reply, &kept);
  g_autoptr (GAsyncResult) pulled = NULL;
  g_autoptr (GAsyncResult) closed = NULL;

  gcogen_generator_next_async (map, NULL, keep_result, &pulled);
  run_what_is_ready ();
  g_assert_false (g_cancellable_is_cancelled (kept.cancellable));
  gcogen_generator_close_async (map, NULL, keep_result, &closed);
  run_what_is_ready ();
  g_assert_true (g_cancellable_is_cancelled (kept.cancellable));
  g_assert_null (closed);

  token_reply (kept.reply, 1);
  g_assert_true (gcogen_generator_close_finish (map, wait_for_result (&closed), NULL));
  assert_all_freed ();

  g_test_expect_message ("Gcogen", G_LOG_LEVEL_CRITICAL, "*takes_an_answer*");
  gcogen_reply_set_int64 (kept.reply, 2);
  g_test_assert_expected_messages ();
  gcogen_reply_unref (kept.reply);
}

static void
test_dropped_reply_fails (void)
{
  Kept kept = { NULL };
  g_autoptr (GcogenGenerator) map = map_async ("1", keep_reply, &kept);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_generator_count_async (map, NULL, keep_result, &result);
  run_what_is_ready ();
  gcogen_reply_unref (kept.reply);
  gcogen_generator_count_finish (map, wait_for_result (&result), &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_FAILED);
  assert_all_freed ();
}

static void
test_blocking_pull_is_refused (void)
{
  Kept kept = { .needs_main_loop = TRUE };
  g_autoptr (GcogenGenerator) map = map_async ("1", keep_reply, &kept);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (map, &value, NULL, &error), ==, GCOGEN_STATUS_ERROR);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  token_reply (kept.reply, 1);
  gcogen_reply_unref (kept.reply);
  g_assert_cmpint (gcogen_generator_count (map, NULL, NULL), ==, 1);
  assert_all_freed ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fibers/keep-order-unless-asked", test_order);
  g_test_add_func ("/fibers/error-comes-in-its-place", test_errors);
  g_test_add_func ("/fibers/slow-call-bounds-the-rest", test_slow_call_bounds_the_rest);
  g_test_add_func ("/fibers/wrong-type", test_wrong_type);
  g_test_add_data_func ("/replies/blocking/gio-calls", NULL, test_gio_calls);
  g_test_add_data_func ("/replies/async/gio-calls", "", test_gio_calls);
  g_test_add_func ("/replies/come-from-any-thread", test_answer_from_a_thread);
  g_test_add_func ("/replies/close-waits-for-the-answer", test_close_waits_for_the_answer);
  g_test_add_func ("/replies/dropped-one-fails", test_dropped_reply_fails);
  g_test_add_func ("/replies/blocking-pull-is-refused", test_blocking_pull_is_refused);
  return g_test_run ();
}
