/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

static GPtrArray *
tee_script (const char *script, guint n_branches, guint max_ahead)
{
  g_autoptr (GcogenGenerator) source = rig_script (script);

  return gcogen_generator_tee (source, n_branches, max_ahead);
}

static void
test_each_gets_all (void)
{
  g_autoptr (GPtrArray) branches = tee_script ("1 +10 2 3 4 +10 !", 3, 2);
  Watcher watchers[3];

  watcher_start (&watchers[0], branches->pdata[0], 0.3);
  for (guint i = 1; i < 3; i++)
    watcher_start_on (&watchers[i], branches->pdata[i], watchers[0].manual);
  watcher_advance (&watchers[0], 100);
  for (guint i = 0; i < 3; i++)
    {
      g_assert_cmpstr (watchers[i].log->str, ==, "1@0 2@10 3@10 4@10 error@20");
      g_assert_error (watchers[i].error, RIG_ERROR, 1);
      watcher_clear (&watchers[i]);
    }
}

static void
test_slowest_holds_back (void)
{
  g_autoptr (GPtrArray) branches = tee_script ("1 2 3 4 5 6 7", 2, 4);
  const GValue *value;
  Watcher watcher;

  watcher_start (&watcher, branches->pdata[0], 0);
  watcher_advance (&watcher, 10);
  g_assert_cmpstr (watcher.log->str, ==, "1@0 2@0 3@0 4@0 ");

  /* The third pull gives back the first run, of half the bound. */
  for (int i = 1; i <= 3; i++)
    {
      gcogen_generator_next (branches->pdata[1], &value, NULL, NULL);
      g_assert_cmpint (token_from_value (value), ==, i);
    }
  watcher_advance (&watcher, 10);
  gcogen_generator_start_close (branches->pdata[1]);
  watcher_advance (&watcher, 10);
  g_assert_cmpstr (watcher.log->str, ==, "1@0 2@0 3@0 4@0 5@10 6@10 7@20 end@20");
  g_ptr_array_set_size (branches, 1);
  watcher_clear (&watcher);
}

static void
test_last_close_closes_the_source (void)
{
  g_autoptr (GPtrArray) branches = tee_script ("*", 2, 0);

  g_assert_true (gcogen_generator_close (branches->pdata[0], NULL, NULL));
  g_assert_cmpint (rig_count_alive (), ==, 1);
  g_assert_true (gcogen_generator_close (branches->pdata[1], NULL, NULL));
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

typedef enum
{
  LEAVE_BY_CANCELLING,
  LEAVE_BY_CLOSING,
  LEAVE_BY_TIMING_OUT,
} Leaving;

/* The source keeps only the waiter of the branch that has asked last. */
static void
test_wake_outlasts_a_branch (gconstpointer how)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) source = gcogen_push_handle_create_generator (handle);
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (source, 2, 0);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) stays = NULL;
  g_autoptr (GAsyncResult) leaves = NULL;
  const GValue *value;

  gcogen_generator_next_async (branches->pdata[0], NULL, keep_result, &stays);
  run_what_is_ready ();
  if (GPOINTER_TO_INT (how) == LEAVE_BY_TIMING_OUT)
    g_assert_cmpint (gcogen_generator_next_timeout (branches->pdata[1], 0, &value, NULL, NULL), !=,
                     GCOGEN_STATUS_READY);
  else
    {
      gcogen_generator_next_async (branches->pdata[1], cancellable, keep_result, &leaves);
      run_what_is_ready ();
      if (GPOINTER_TO_INT (how) == LEAVE_BY_CLOSING)
        gcogen_generator_start_close (branches->pdata[1]);
      else
        g_cancellable_cancel (cancellable);
      wait_for_result (&leaves);
    }
  run_what_is_ready ();

  gcogen_push_handle_push_values (handle, &(GValue) { G_TYPE_INT, { { .v_int = 7 } } }, 1, NULL);
  gcogen_push_handle_end (handle);
  gcogen_generator_next_finish (branches->pdata[0], wait_for_result (&stays), &value, NULL);
  g_assert_cmpint (g_value_get_int (value), ==, 7);
}

static void
test_one_thread_does_not_hang (void)
{
  g_autoptr (GPtrArray) branches = tee_script ("*", 2, 8);
  g_autoptr (GError) error = NULL;
  const GValue *value;
  int n_read = 0;

  while (gcogen_generator_next (branches->pdata[0], &value, NULL, &error) == GCOGEN_STATUS_READY)
    n_read++;
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  g_assert_cmpint (n_read, ==, 8);

  gcogen_generator_start_close (branches->pdata[1]);
  gcogen_generator_next (branches->pdata[0], &value, NULL, NULL);
  g_assert_cmpint (token_from_value (value), ==, 8);
}

static gpointer
read_in_order (gpointer branch)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  const Token *token;
  int n_read = 0;

  gcogen_iter_init (&iter, branch);
  while ((token = gcogen_iter_next (&iter, Token, TYPE_TOKEN, &error)) != NULL)
    g_assert_cmpint (*token->number, ==, n_read++);
  g_assert_no_error (error);
  return GINT_TO_POINTER (n_read);
}

static void
make_token (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  token_reply (reply, (int) g_value_get_int64 (value));
}

static gboolean
count_up (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < 3000 && gcogen_yield_int64 (co, i); i++)
    if (i % 500 == 0 && !gcogen_sleep (co, 100, error))
      return FALSE;
  return TRUE;
}

static GcogenGenerator *
make_numbers (int kind)
{
  g_autoptr (GcogenScheduler) pool = NULL;
  g_autoptr (GcogenGenerator) fiber = NULL;

  if (kind == 0)
    return gcogen_range (0, 3000, 1);
  if (kind == 1)
    return gcogen_generator_new (G_TYPE_INT64, NULL, GCOGEN_THREAD (count_up, NULL, NULL));

  fiber = gcogen_generator_new (G_TYPE_INT64, NULL, GCOGEN_FIBER (count_up, NULL, NULL));
  if (kind == 2)
    return g_steal_pointer (&fiber);
  pool = gcogen_scheduler_new ("thread-pool", NULL);
  return gcogen_generator_run_on (fiber, pool, NULL);
}

static void
test_threads (gconstpointer kind)
{
  g_autoptr (GcogenGenerator) source =
    GCOGEN_CHAIN (make_numbers (GPOINTER_TO_INT (kind)), GCOGEN_MAP (TYPE_TOKEN, make_token));
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (source, 3, 64);
  GThread *threads[3];

  for (guint i = 0; i < 3; i++)
    threads[i] = g_thread_new ("branch", read_in_order, branches->pdata[i]);
  for (guint i = 0; i < 3; i++)
    g_assert_cmpint (GPOINTER_TO_INT (g_thread_join (threads[i])), ==, 3000);
  assert_all_freed ();
}

static gpointer
read_until_refused (gpointer branch)
{
  g_autoptr (GError) error = NULL;
  const GValue *value;
  int n_read = 0;

  while (gcogen_generator_next (branch, &value, NULL, &error) == GCOGEN_STATUS_READY)
    n_read++;
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  return GINT_TO_POINTER (n_read);
}

static void
test_fiber_thread_leaves (void)
{
  g_autoptr (GPtrArray) branches = tee_script ("*", 2, 0);
  const GValue *value;
  GThread *thread;

  gcogen_generator_next (branches->pdata[0], &value, NULL, NULL);
  thread = g_thread_new ("branch", read_until_refused, branches->pdata[1]);
  gcogen_generator_start_close (branches->pdata[0]);
  g_assert_cmpint (GPOINTER_TO_INT (g_thread_join (thread)), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tee/each-gets-all-and-the-error", test_each_gets_all);
  g_test_add_func ("/tee/slowest-holds-back", test_slowest_holds_back);
  g_test_add_func ("/tee/last-close-closes-the-source", test_last_close_closes_the_source);
  g_test_add_data_func ("/tee/wake-outlasts-a-cancel", GINT_TO_POINTER (LEAVE_BY_CANCELLING),
                        test_wake_outlasts_a_branch);
  g_test_add_data_func ("/tee/wake-outlasts-a-close", GINT_TO_POINTER (LEAVE_BY_CLOSING),
                        test_wake_outlasts_a_branch);
  g_test_add_data_func ("/tee/wake-outlasts-a-timeout", GINT_TO_POINTER (LEAVE_BY_TIMING_OUT),
                        test_wake_outlasts_a_branch);
  g_test_add_func ("/tee/one-thread-does-not-hang", test_one_thread_does_not_hang);
  g_test_add_data_func ("/tee/threads-share-a-range", GINT_TO_POINTER (0), test_threads);
  g_test_add_data_func ("/tee/threads-share-a-thread-producer", GINT_TO_POINTER (1), test_threads);
  g_test_add_data_func ("/tee/threads-share-a-fiber", GINT_TO_POINTER (2), test_threads);
  g_test_add_data_func ("/tee/threads-share-a-fiber-on-a-pool", GINT_TO_POINTER (3), test_threads);
  g_test_add_func ("/tee/fiber-whose-thread-has-left", test_fiber_thread_leaves);
  return g_test_run ();
}
