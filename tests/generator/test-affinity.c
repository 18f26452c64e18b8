/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where producers and callbacks run, and that the main loop keeps turning. */

#include "support/play.h"

static void
test_second_pull_is_refused (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "w1000 y2", &log);
  g_autoptr (GAsyncResult) first = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  gcogen_generator_next_async (generator, NULL, keep_result, &first);
  g_assert_cmpint (play_next (generator, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PENDING);
  g_clear_error (&error);
  g_assert_cmpint (play_next_async (generator, NULL, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PENDING);

  wait_for_result (&first);
  gcogen_generator_next_finish (generator, first, &value, NULL);
  g_assert_cmpint (g_value_get_int (value), ==, 0);
  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 1);
}

static void
test_calls_back_on_the_pullers_context (const PlayKind *kind)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "r y1 w1 y1", &log);

  /* Only this context is iterated. */
  g_main_context_push_thread_default (context);
  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 1);
  g_main_context_pop_thread_default (context);
}

static gboolean
fail_if_run (gpointer data)
{
  g_assert_not_reached ();
}

static void
test_blocking_runs_no_source (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "w1000 r y1", &log);
  guint idle = g_idle_add_full (G_PRIORITY_HIGH, fail_if_run, NULL, NULL);

  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_source_remove (idle);
}

static void
test_async_after_blocking (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator =
    play_new (kind, G_TYPE_INT, "r y1 w1000 y1 r y1 w1 y1 r y1", &log);

  for (int i = 0; i < 5; i++)
    g_assert_cmpint (i == 0 || i == 3 ? play_next (generator, NULL)
                                      : play_next_async (generator, NULL, NULL),
                     ==, i);
}

static void
test_blocking_after_async (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y2 f w1000 y1", &log);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  g_assert_cmpint (play_next (generator, NULL), ==, 1);
  g_assert_cmpint (play_next (generator, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 2);
}

/* Gives the context on which it has pulled. */
static gpointer
pull_on_own_context (gpointer generator)
{
  GMainContext *context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
  g_main_context_pop_thread_default (context);
  return context;
}

static void
test_frame_outlives_its_context (gconstpointer is_waiting)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator =
    play_new (&(PlayKind) { .is_frame = TRUE }, G_TYPE_INT, "w1 y1 w2000 y1 a y1", &log);
  GMainContext *context = g_thread_join (g_thread_new (NULL, pull_on_own_context, generator));
  const GValue *value;
  int next = 1;

  if (is_waiting != NULL)
    next += gcogen_generator_next_timeout (generator, 0, &value, NULL, NULL) == GCOGEN_STATUS_READY;
  g_main_context_unref (context);
  for (; next < 3; next++)
    g_assert_cmpint (play_next (generator, NULL), ==, next);
}

typedef struct
{
  GcogenGenerator *generator;
  int first;
  int end;
  gboolean is_done;
} Share;

static gpointer
pull_share (gpointer data)
{
  Share *share = data;

  for (int i = share->first; i < share->end; i++)
    g_assert_cmpint (play_next (share->generator, NULL), ==, i);
  g_atomic_int_set (&share->is_done, TRUE);
  g_main_context_wakeup (NULL);
  return NULL;
}

/* A fiber stays on its thread. Returns the element that comes next. */
static gpointer
pull_until_refused (gpointer generator)
{
  g_autoptr (GError) error = NULL;
  int next = 1;

  while (play_next (generator, &error) == next)
    next++;
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  return GINT_TO_POINTER (next);
}

static void
test_pulls_from_another_thread (const PlayKind *kind)
{
  for (int is_bound = 0; is_bound < 2; is_bound++)
    {
      PlayLog log = { 0 };
      g_autoptr (GcogenGenerator) generator =
        play_new (kind, G_TYPE_STRING, "t1 w100 y30 r s30 w1 t9", &log);
      Share share = { generator, 1, 65 };
      GThread *thread;

      g_assert_cmpint (
        is_bound ? play_next_async (generator, NULL, NULL) : play_next (generator, NULL), ==, 0);
      if (!is_bound && !kind->is_frame)
        share.end =
          GPOINTER_TO_INT (g_thread_join (g_thread_new (NULL, pull_until_refused, generator)));
      if (share.end != 65)
        share.first = share.end;
      thread = g_thread_new (NULL, pull_share, &share);
      while (is_bound && !g_atomic_int_get (&share.is_done))
        g_main_context_iteration (NULL, TRUE);
      g_thread_join (thread);

      for (int i = share.end; i < 70; i++)
        g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, i);
      g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, -1);
      g_assert_true (log.cleanup_thread == g_thread_self ());
    }
}

static gboolean
keep_going (const GValue *value, gpointer data)
{
  return TRUE;
}

static gboolean
count_turn (gpointer n_turns)
{
  ++*(int *) n_turns;
  return G_SOURCE_CONTINUE;
}

/* The consumer never ends by itself, so this returns only if timers and redraws get their turns. */
static void
assert_loop_turns_beside (GcogenGenerator *generator)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  int n_turns = 0;
  guint redraw = g_timeout_add_full (120, 1, count_turn, &n_turns, NULL);

  gcogen_generator_foreach_async (generator, keep_going, NULL, NULL, cancellable, keep_result,
                                  &result);
  while (n_turns < 5)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (redraw);

  g_cancellable_cancel (cancellable);
  wait_for_result (&result);
  gcogen_generator_foreach_finish (generator, result, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static gboolean
pass_nothing (GcogenCoroutine *co, gpointer upstream, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int number;

  gcogen_iter_init (&iter, upstream);
  while (gcogen_iter_next_int (&iter, &number, error))
    ;
  return FALSE;
}

static gboolean
compute (GcogenCoroutine *co, gpointer data, GError **error)
{
  while (gcogen_maybe_preempt (co, error))
    ;
  return FALSE;
}

static void
test_preemption (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  g_autoptr (GcogenGenerator) endless = play_new (kind, G_TYPE_INT, "y1000 *", &log);
  g_autoptr (GcogenGenerator) empty = play_new (kind, G_TYPE_INT, "s0 *", &log);
  g_autoptr (GcogenGenerator) filter =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_FIBER (pass_nothing, endless, NULL));
  g_autoptr (GcogenGenerator) busy =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (compute, NULL, NULL));

  assert_loop_turns_beside (endless);
  assert_loop_turns_beside (empty);
  assert_loop_turns_beside (filter);
  assert_loop_turns_beside (busy);
}

static gboolean
cancel_and_compute (GcogenCoroutine *co, gpointer cancellable, GError **error)
{
  g_cancellable_cancel (cancellable);
  return compute (co, NULL, error);
}

static void
test_busy_blocking_pull_is_cancelled (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GcogenGenerator) busy =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (cancel_and_compute, cancellable, NULL));
  g_autoptr (GError) error = NULL;
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (busy, &value, cancellable, &error), ==,
                   GCOGEN_STATUS_ERROR);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static gboolean
yield_past_a_timeout (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GError) late = NULL;
  gint64 outer = gcogen_timeout_begin (co, 1);

  if (!gcogen_yield_int (co, 0))
    return TRUE;
  gcogen_sleep (co, G_TIME_SPAN_DAY, &late);
  gcogen_timeout_end (co, outer, &late);
  g_assert_error (late, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  return gcogen_sleep (co, 1, error) && gcogen_yield_int (co, 1);
}

static gboolean
consume_slowly (GcogenCoroutine *co, gpointer generator, GError **error)
{
  g_assert_cmpint (play_next (generator, NULL), ==, 0);
  g_assert_true (gcogen_sleep (co, 1000, NULL));
  g_assert_cmpint (play_next (generator, NULL), ==, 1);
  return TRUE;
}

static void
test_timeout_spares_the_consumer (void)
{
  GcogenGenerator *generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (yield_past_a_timeout, NULL, NULL));

  play_run_task (GCOGEN_FIBER (consume_slowly, generator, g_object_unref));
}

static gboolean
yield_in_callback (gpointer co)
{
  g_assert_false (gcogen_yield_int (co, 0));
  return G_SOURCE_REMOVE;
}

static gboolean
run_nested_loop (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_idle_add_full (G_PRIORITY_HIGH, yield_in_callback, co, NULL);
  g_main_context_iteration (NULL, TRUE);
  return TRUE;
}

static void
test_nested_loop_is_refused (void)
{
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (run_nested_loop, NULL, NULL));
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (play_next_async (generator, NULL, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE);
  g_assert_cmpint (g_main_depth (), ==, 0);
}

static gpointer
yield_on_thread (gpointer co)
{
  g_assert_false (gcogen_yield_int (co, 0));
  return NULL;
}

static gboolean
lend_handle_to_thread (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_thread_join (g_thread_new (NULL, yield_on_thread, co));
  return TRUE;
}

static void
test_foreign_yield_is_reported (gconstpointer is_thread)
{
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL,
                          is_thread ? GCOGEN_THREAD (lend_handle_to_thread, NULL, NULL)
                                    : GCOGEN_FIBER (lend_handle_to_thread, NULL, NULL));

  if (g_test_subprocess ())
    {
      play_next (generator, NULL);
      return;
    }

  g_setenv ("GCOGEN_DEBUG", "yields", TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_unsetenv ("GCOGEN_DEBUG");
  g_test_trap_assert_stderr ("*lend_handle_to_thread() yields from another thread*");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/misuse/yield-from-another-thread/fiber", NULL,
                        test_foreign_yield_is_reported);
  g_test_add_data_func ("/misuse/yield-from-another-thread/thread", GINT_TO_POINTER (TRUE),
                        test_foreign_yield_is_reported);
  g_test_add_func ("/misuse/yield-in-a-nested-loop", test_nested_loop_is_refused);
  play_add_test ("/misuse/second-pull", test_second_pull_is_refused);
  play_add_test ("/affinity/calls-back-on-the-pullers-context",
                 test_calls_back_on_the_pullers_context);
  play_add_test ("/affinity/blocking-runs-no-source", test_blocking_runs_no_source);
  play_add_test ("/affinity/async-after-blocking", test_async_after_blocking);
  play_add_test ("/affinity/blocking-after-async", test_blocking_after_async);
  play_add_test ("/affinity/pulls-from-another-thread", test_pulls_from_another_thread);
  g_test_add_data_func ("/affinity/a-frame-outlives-its-context/at-a-yield", NULL,
                        test_frame_outlives_its_context);
  g_test_add_data_func ("/affinity/a-frame-outlives-its-context/in-an-await", "",
                        test_frame_outlives_its_context);
  g_test_add_func ("/affinity/timeout-spares-the-consumer", test_timeout_spares_the_consumer);
  play_add_test ("/preemption/loop-turns-beside-endless-work", test_preemption);
  g_test_add_func ("/preemption/busy-blocking-pull-is-cancelled",
                   test_busy_blocking_pull_is_cancelled);
  return g_test_run ();
}
