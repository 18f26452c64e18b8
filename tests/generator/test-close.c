/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Closing and cancelling. */

#include "support/play.h"

#include <gio/gunixinputstream.h>
#include <glib-unix.h>

static void
test_never_started (const PlayKind *kind)
{
  PlayLog log = { 0 };
  GcogenIter iter;

  g_object_unref (play_new (kind, G_TYPE_INT, "y1", &log));
  play_start (&iter, kind, G_TYPE_INT, "y1", &log);
  gcogen_iter_clear (&iter);
  g_assert_cmpint (log.n_starts, ==, 0);
  g_assert_cmpint (log.n_cleanups, ==, 2);
}

/* The leak checker sees to the strings that are left in the buffer. */
static void
test_unwinds_inside_the_unref (const PlayKind *kind)
{
  static const char *const scripts[] = {
    "t5000", "y5000", "s5000", "t2 f t2", "t1 p", "t3 e", "v9"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts) * 2; i++)
    {
      PlayLog log = { 0 };
      GcogenGenerator *generator = play_new (kind, G_TYPE_STRING, scripts[i / 2], &log);

      g_assert_cmpint (
        i % 2 ? play_next (generator, NULL) : play_next_async (generator, NULL, NULL), ==, 0);
      g_object_unref (generator);
      g_assert_cmpint (log.n_cleanups, ==, 1);
    }
}

static void
test_iter_waits_for_its_producer (const PlayKind *kind)
{
  PlayLog log = { 0 };
  const char *text;
  GcogenIter iter;

  play_start (&iter, kind, G_TYPE_STRING, "t1 r *", &log);
  g_assert_true (gcogen_iter_next_string (&iter, &text, NULL));
  gcogen_iter_clear (&iter);
  g_assert_cmpint (log.n_cleanups, ==, 1);
}

static void
test_awaiting_producer_ends_later (const PlayKind *kind)
{
  for (int is_blocking = 0; is_blocking < 2; is_blocking++)
    {
      PlayLog log = { 0 };
      GcogenGenerator *generator = play_new (kind, G_TYPE_STRING, "t1 r *", &log);

      g_assert_cmpint (
        is_blocking ? play_next (generator, NULL) : play_next_async (generator, NULL, NULL), ==, 0);
      g_object_unref (generator);
      while (log.n_cleanups == 0)
        g_main_context_iteration (NULL, TRUE);
      run_what_is_ready ();
      g_assert_cmpint (log.n_cleanups, ==, 1);
    }
}

static void
test_pull_after_close (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y2 r *", &log);

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  for (int again = 0; again < 2; again++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_true (gcogen_generator_close (generator, NULL, NULL));
      g_assert_cmpint (log.n_cleanups, ==, 1);
      g_assert_cmpint (play_next_async (generator, NULL, &error), ==, -1);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
    }
  g_assert_cmpint (log.n_starts, ==, 1);
}

static void
test_with_a_pull_pending (const PlayKind *kind)
{
  for (int has_run = 0; has_run < 2; has_run++)
    {
      PlayLog log = { 0 };
      g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "p", &log);
      g_autoptr (GAsyncResult) pulled = NULL;
      g_autoptr (GAsyncResult) closed = NULL;
      g_autoptr (GError) error = NULL;
      const GValue *value;

      gcogen_generator_next_async (generator, NULL, keep_result, &pulled);
      if (has_run)
        run_what_is_ready ();
      gcogen_generator_close_async (generator, NULL, keep_result, &closed);
      g_assert_true (pulled == NULL && closed == NULL);

      wait_for_result (&closed);
      g_assert_cmpint (log.n_cleanups, ==, 1);
      wait_for_result (&pulled);
      run_what_is_ready ();
      g_assert_true (gcogen_generator_close_finish (generator, closed, NULL));
      g_assert_cmpint (gcogen_generator_next_finish (generator, pulled, &value, &error), ==,
                       GCOGEN_STATUS_ERROR);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
    }
}

static void
test_under_an_iter (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_STRING, "t100", &log);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  const char *text;

  gcogen_iter_init (&iter, generator);
  g_assert_true (gcogen_iter_next_string (&iter, &text, NULL));
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpint (log.n_cleanups, ==, 1);
  g_assert_false (gcogen_iter_next_string (&iter, &text, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
}

/* What the wrapper has lent is the inner generator's, and must stay valid. */
static void
test_under_a_wrapper (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) strings = play_new (kind, G_TYPE_STRING, "t100", &log);
  g_autoptr (GcogenGenerator) views = gcogen_generator_show_as_views (strings);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  GcogenView view;

  gcogen_iter_init (&iter, views);
  g_assert_true (gcogen_iter_next_view (&iter, &view, NULL));
  gcogen_generator_start_close (strings);
  do
    g_assert_true (g_ascii_isdigit (view.data[0]));
  while (gcogen_iter_next_view (&iter, &view, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_cmpint (log.n_cleanups, ==, 1);
}

static void
test_from_another_thread (const PlayKind *kind)
{
  PlayLog log = { 0 };
  GcogenGenerator *generator = play_new (kind, G_TYPE_STRING, "t100", &log);

  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  unref_on_thread (generator);
  g_assert_cmpint (log.n_cleanups, ==, 0);
  run_what_is_ready ();
  g_assert_cmpint (log.n_cleanups, ==, 1);
  g_assert_true (log.cleanup_thread == g_thread_self ());
}

static void
test_cancel_loses_nothing (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_STRING, "t3 r y2 w1 s4 *", &log);
  g_autoptr (GRand) random = g_rand_new_with_seed (7);
  int n_cancelled = 0;

  for (int n_seen = 0; n_seen < 200;)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GError) error = NULL;
      const GValue *value;

      gcogen_generator_next_async (generator, cancellable, keep_result, &result);
      for (int turns = g_rand_int_range (random, 0, 3); turns > 0 && result == NULL; turns--)
        g_main_context_iteration (NULL, TRUE);
      g_cancellable_cancel (cancellable);
      wait_for_result (&result);

      if (gcogen_generator_next_finish (generator, result, &value, &error) == GCOGEN_STATUS_READY)
        g_assert_cmpint (play_value_to_int (value), ==, n_seen++);
      else
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      n_cancelled += error != NULL;
    }
  g_assert_cmpint (n_cancelled, >, 0);

  gcogen_generator_start_close (generator);
  while (log.n_cleanups == 0)
    g_main_context_iteration (NULL, TRUE);
}

static gpointer
cancel_on_thread (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_cancel_ends_a_blocking_wait (const PlayKind *kind)
{

  static const char *const scripts[] = { "y1 p", "y1 f s0 s0 f w0 p" };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
      g_autoptr (GError) error = NULL;
      PlayLog log = { 0 };
      GThread *thread;
      int number;

      play_start (&iter, kind, G_TYPE_INT, scripts[i], &log);
      gcogen_iter_set_cancellable (&iter, cancellable);
      g_assert_true (gcogen_iter_next_int (&iter, &number, NULL));
      thread = g_thread_new (NULL, cancel_on_thread, cancellable);
      g_assert_false (gcogen_iter_next_int (&iter, &number, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      g_thread_join (thread);
      gcogen_iter_clear (&iter);
    }
}

static void
test_blocking_calls_take_a_cancellable (const PlayKind *kind)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y3", &log);
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (generator, &value, cancellable, NULL), ==,
                   GCOGEN_STATUS_READY);
  g_assert_true (gcogen_generator_close (generator, cancellable, NULL));
}

static void
test_cancel_stops_an_iter_at_once (const PlayKind *kind)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PlayLog log = { 0 };
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int number;

  play_start (&iter, kind, G_TYPE_INT, "y100", &log);
  gcogen_iter_set_cancellable (&iter, cancellable);
  for (int i = 0; i < 50; i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_true (gcogen_iter_next_int (&iter, &number, NULL));
      g_assert_cmpint (number, ==, i);
      g_cancellable_cancel (cancellable);
      g_assert_false (gcogen_iter_next_int (&iter, &number, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      g_cancellable_reset (cancellable);
    }
}

static gboolean
read_pipe (GcogenCoroutine *co, gpointer stream, GError **error)
{
  char byte;

  g_input_stream_read_async (stream, &byte, 1, G_PRIORITY_DEFAULT, GCOGEN_ASYNC (co));
  return g_input_stream_read_finish (stream, gcogen_await (co), error) >= 0;
}

static void
test_silent_pipe (void)
{
  g_autoptr (GcogenGenerator) generator = NULL;
  g_autoptr (GAsyncResult) pulled = NULL;
  g_autoptr (GAsyncResult) closed = NULL;
  gpointer stream;
  int fds[2];

  g_assert_true (g_unix_open_pipe (fds, FD_CLOEXEC, NULL));
  stream = g_unix_input_stream_new (fds[0], TRUE);
  g_object_add_weak_pointer (stream, &stream);
  generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (read_pipe, stream, g_object_unref));

  gcogen_generator_next_async (generator, NULL, keep_result, &pulled);
  run_what_is_ready ();
  gcogen_generator_close_async (generator, NULL, keep_result, &closed);
  wait_for_result (&closed);
  wait_for_result (&pulled);
  g_assert_null (stream);
  close (fds[1]);
}

static void
log_cleanup (gpointer log)
{
  g_string_append (log, "cleanup ");
}

static gboolean
help (GcogenCoroutine *co, gpointer log, GError **error)
{
  gboolean ok = gcogen_sleep (co, G_TIME_SPAN_DAY, error);

  g_string_append (log, "helper ");
  return ok;
}

static gboolean
produce_with_helper (GcogenCoroutine *co, gpointer log, GError **error)
{
  gcogen_task_unref (gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (help, log, NULL)));
  if (gcogen_sleep (co, 0, error))
    while (gcogen_yield_int (co, 0))
      ;
  return TRUE;
}

static void
test_stops_a_helper (void)
{
  for (int is_blocking = 0; is_blocking < 2; is_blocking++)
    {
      g_autoptr (GString) log = g_string_new (NULL);
      GcogenGenerator *generator = gcogen_generator_new (
        G_TYPE_INT, NULL, GCOGEN_FIBER (produce_with_helper, log, log_cleanup));

      g_assert_cmpint (
        is_blocking ? play_next (generator, NULL) : play_next_async (generator, NULL, NULL), ==, 0);
      run_what_is_ready ();
      g_object_unref (generator);
      if (!is_blocking)
        run_what_is_ready ();
      g_assert_true (g_str_has_suffix (log->str, "cleanup "));
      g_assert_true (g_str_equal (log->str, "helper cleanup ")
                     || g_str_equal (log->str, "cleanup "));
    }
}

static gboolean
clean_up_slowly (GcogenCoroutine *co, gpointer log, GError **error)
{
  g_autoptr (GError) refused = NULL;

  g_assert_false (gcogen_yield_int (co, 0));
  g_assert_false (gcogen_sleep (co, 1, &refused));
  g_assert_error (refused, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  gcogen_shield_begin (co);
  g_assert_false (g_cancellable_is_cancelled (gcogen_coroutine_get_cancellable (co)));
  g_assert_true (gcogen_sleep (co, 1, NULL));
  gcogen_shield_end (co);
  g_string_append (log, "shielded ");
  return TRUE;
}

static void
test_shielded_cleanup (void)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (clean_up_slowly, log, log_cleanup));

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpstr (log->str, ==, "shielded cleanup ");
}

static gboolean
ignore_false (GcogenCoroutine *co, gpointer log, GError **error)
{
  for (;;)
    gcogen_yield_take_string (co, g_strdup ("0"));
  return TRUE;
}

static void
test_abandons (void)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (ignore_false, log, log_cleanup));

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_test_expect_message ("Gcogen", G_LOG_LEVEL_CRITICAL, "ignore_false() went on yielding*");
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_test_assert_expected_messages ();
  g_assert_cmpstr (log->str, ==, "cleanup ");
}

static gboolean
close_itself (GcogenCoroutine *co, gpointer data, GError **error)
{
  GcogenGenerator **self = data;

  for (int i = 0; gcogen_yield_int (co, i); i++)
    if (i == 40)
      gcogen_generator_start_close (*self);
  g_clear_object (self);
  return TRUE;
}

static void
test_by_the_producer (const PlayKind *kind)
{
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  GcogenGenerator *generator =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_FIBER (close_itself, &generator, NULL));
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  int number;

  gcogen_iter_init (&iter, generator);
  for (int i = 0; gcogen_iter_next_int (&iter, &number, &error); i++)
    g_assert_cmpint (number, ==, i);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_null (generator);
}

static void
drop_generator (GCancellable *cancellable, gpointer generator)
{
  g_clear_object ((GcogenGenerator **) generator);
}

static void
test_inside_a_cancel_handler (const PlayKind *kind)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  PlayLog log = { 0 };
  GcogenGenerator *generator = play_new (kind, G_TYPE_INT, "p", &log);

  g_cancellable_connect (cancellable, G_CALLBACK (drop_generator), &generator, NULL);
  gcogen_generator_next_async (generator, cancellable, keep_result, &result);
  run_what_is_ready ();
  g_cancellable_cancel (cancellable);
  wait_for_result (&result);
  g_clear_object (&result);
  g_assert_cmpint (log.n_cleanups, ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/close/never-runs-an-unstarted-body", test_never_started);
  play_add_test ("/close/unwinds-inside-the-unref", test_unwinds_inside_the_unref);
  play_add_test ("/close/iter-waits-for-its-producer", test_iter_waits_for_its_producer);
  play_add_test ("/close/awaiting-producer-ends-later", test_awaiting_producer_ends_later);
  play_add_test ("/close/makes-pulls-fail", test_pull_after_close);
  play_add_test ("/close/completes-a-pending-pull", test_with_a_pull_pending);
  play_add_test ("/close/under-an-iter", test_under_an_iter);
  play_add_test ("/close/under-a-wrapper", test_under_a_wrapper);
  play_add_test ("/close/from-another-thread", test_from_another_thread);
  play_add_test ("/close/by-the-producer", test_by_the_producer);
  play_add_test ("/close/inside-a-cancel-handler", test_inside_a_cancel_handler);
  g_test_add_func ("/close/wakes-a-producer-on-a-silent-pipe", test_silent_pipe);
  g_test_add_func ("/close/stops-a-helper-task", test_stops_a_helper);
  g_test_add_func ("/close/waits-for-shielded-cleanup", test_shielded_cleanup);
  g_test_add_func ("/close/abandons-a-producer-that-goes-on", test_abandons);
  play_add_test ("/cancel/loses-nothing", test_cancel_loses_nothing);
  play_add_test ("/cancel/ends-a-blocking-wait", test_cancel_ends_a_blocking_wait);
  play_add_test ("/cancel/stops-an-iter-at-once", test_cancel_stops_an_iter_at_once);
  play_add_test ("/cancel/need-not-happen-in-a-blocking-call",
                 test_blocking_calls_take_a_cancellable);
  return g_test_run ();
}
