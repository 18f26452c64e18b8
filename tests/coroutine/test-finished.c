/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A close or a timeout that comes after a result must not undo it. */

#include "awaits.h"

#include <gio/gunixinputstream.h>
#include <glib-unix.h>

#define TIMEOUT (20 * G_TIME_SPAN_MILLISECOND)

static gboolean
do_timeout (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_timeout_begin (co, 15);
  return TRUE;
}

static gboolean
do_start_call (GcogenCoroutine *co, Script *script, GError **error)
{
  script->data = g_task_new (NULL, GCOGEN_ASYNC (co));
  return TRUE;
}

static gboolean
do_start_shared_call (GcogenCoroutine *co, Script *script, GError **error)
{
  script->data = g_task_new (NULL, gcogen_coroutine_get_cancellable (co), GCOGEN_CALLBACK (co));
  return TRUE;
}

static gboolean
do_await (GcogenCoroutine *co, Script *script, GError **error)
{
  GAsyncResult *result = gcogen_await (co);

  return result == NULL || g_task_propagate_boolean (G_TASK (result), error);
}

/* The call calls back, and the task is stopped before it has been resumed. */
static void
finish_then_stop (Fixture *f, Step start, gboolean times_out)
{
  Script script = { { do_timeout, start, do_await, do_sleep }, G_TIME_SPAN_DAY };
  g_autoptr (GcogenTask) task = spawn (f, &script);
  g_autoptr (GTask) call = NULL;

  advance (f, 0);
  call = script.data;
  g_task_return_boolean (call, TRUE);
  while (!g_task_get_completed (call))
    g_main_context_iteration (g_task_get_context (call), TRUE);

  if (!times_out)
    gcogen_task_cancel (task);
  advance (f, 15);
  expect_done (task, times_out ? G_IO_ERROR_TIMED_OUT : G_IO_ERROR_CANCELLED);
  g_assert_cmpint (script.position, ==, 3);
  g_assert_cmpint (g_cancellable_is_cancelled (g_task_get_cancellable (call)), ==,
                   start == do_start_shared_call);
}

static void
test_call (Fixture *f, gconstpointer data)
{
  for (int times_out = 0; times_out <= 1; times_out++)
    {
      finish_then_stop (f, do_start_call, times_out);
      finish_then_stop (f, do_start_shared_call, times_out);
    }
}

static gboolean
keep_cancellable (gpointer script, GCancellable *cancellable, GError **error)
{
  ((Script *) script)->data = g_object_ref (cancellable);
  return TRUE;
}

static gboolean
do_await_thread (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_await_thread (co, keep_cancellable, script, error);
}

static void
test_thread (Fixture *f, gconstpointer data)
{
  Script script = { { do_await_thread, do_sleep }, G_TIME_SPAN_DAY };
  g_autoptr (GcogenTask) task = spawn (f, &script);
  gboolean has_run;

  while (script.position == 0)
    g_signal_emit_by_name (f->manual, "wait", &has_run);
  gcogen_task_cancel (task);
  advance (f, 0);
  expect_done (task, G_IO_ERROR_CANCELLED);
  g_assert_false (g_cancellable_is_cancelled (script.data));
  g_object_unref (script.data);
}

static gboolean
do_join_first (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_join_first (co, script->tasks, 1, &script->index, error);
}

static gboolean
do_join_all (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_join_all (co, script->tasks, 1, error);
}

static void
test_join (Fixture *f, gconstpointer data)
{
  Script brief = { { do_sleep } };
  g_autoptr (GcogenTask) joined = spawn_on (f, NULL, &brief);
  Script script = { { do_join_first, do_join, do_join_all }, .tasks = { joined } };
  g_autoptr (GcogenTask) task = spawn (f, &script);

  advance (f, 0);
  g_assert_cmpint (script.position, ==, 0);
  expect_join (joined, NULL, 0);
  gcogen_task_cancel (task);
  advance (f, 0);
  expect_done (task, 0);
}

static void
return_cancelled (GCancellable *cancellable, gpointer call)
{
  g_task_return_error_if_cancelled (call);
}

/* The close comes after the call has begun, and before the thread waits for it. */
static gboolean
await_after_close (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_autoptr (GTask) call = g_task_new (NULL, GCOGEN_ASYNC (co));

  g_cancellable_connect (g_task_get_cancellable (call), G_CALLBACK (return_cancelled), call, NULL);
  gcogen_yield_int (co, 1);
  while (gcogen_coroutine_check (co, NULL))
    g_thread_yield ();
  return g_task_propagate_boolean (G_TASK (gcogen_await (co)), error);
}

static void
test_unfinished_call (void)
{
  Script script = { 0 };
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_THREAD (await_after_close, &script, clean_fiber));
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpint (script.n_cleanups, ==, 1);
}

static gboolean
await_call (GcogenCoroutine *co, gpointer data, GError **error)
{
  Script *script = data;

  do_start_call (co, script, error);
  script->position = do_await (co, script, error);
  return TRUE;
}

static gboolean
sleep_and_clean_up (GcogenCoroutine *co, gpointer script, GError **error)
{
  gcogen_sleep (co, G_TIME_SPAN_DAY, NULL);
  gcogen_shield_begin (co);
  gcogen_sleep (co, 0, NULL);
  gcogen_shield_end (co);
  return TRUE;
}

/* The close comes from outside the main loop, which it must not run. */
static void
close_while_awaiting (GcogenFiberFunc func, Script *script)
{
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (func, script, clean_fiber));
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (generator);

  run_what_is_ready ();
  if (script->data != NULL)
    g_task_return_boolean (script->data, TRUE);
  gcogen_list_model_set_generator (model, NULL);
  g_clear_object (&generator);
  g_assert_cmpint (script->n_cleanups, ==, 0);
  while (script->n_cleanups == 0)
    g_main_context_iteration (NULL, TRUE);
  g_clear_object (&script->data);
}

static void
test_callback_in_an_idle (void)
{
  Script call = { 0 };
  Script sleep = { 0 };

  close_while_awaiting (await_call, &call);
  g_assert_true (call.position);
  close_while_awaiting (sleep_and_clean_up, &sleep);
}

typedef struct
{
  GInputStream *stream;
  GcogenIo *io;
  char text[8];
} Reading;

static gboolean
do_long_timeout (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_timeout_begin (co, TIMEOUT);
  return TRUE;
}

static gboolean
do_read (GcogenCoroutine *co, Script *script, GError **error)
{
  Reading *reading = script->data;

  if (reading->io != NULL)
    return gcogen_io_read (co, reading->io, reading->text, 7, error) >= 0;
  return gcogen_stream_read (co, reading->stream, reading->text, 7, error) >= 0;
}

static void
read_on_a_late_loop (Fixture *f, gboolean is_stream, const char *text)
{
  Reading reading = { NULL };
  Script script = { { do_long_timeout, do_read }, .data = &reading };
  g_autoptr (GcogenTask) task = NULL;
  int ends[2];

  g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
  if (is_stream)
    reading.stream = g_unix_input_stream_new (ends[0], TRUE);
  else
    reading.io = gcogen_io_new_for_fd (ends[0], NULL);

  task = spawn_on (f, NULL, &script);
  while (script.position == 0)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpint (write (ends[1], text, strlen (text)), ==, strlen (text));
  g_usleep (2 * TIMEOUT);

  expect_join (task, NULL, *text != '\0' ? 0 : G_IO_ERROR_TIMED_OUT);
  g_assert_cmpstr (reading.text, ==, text);
  g_clear_object (&reading.stream);
  g_clear_object (&reading.io);
  close (ends[1]);
}

static void
test_late_loop (Fixture *f, gconstpointer data)
{
  for (int is_stream = 0; is_stream <= 1; is_stream++)
    {
      read_on_a_late_loop (f, is_stream, "waiting");
      read_on_a_late_loop (f, is_stream, "");
    }
}

static char *
finish_next (GcogenGenerator *generator, GAsyncResult **slot)
{
  g_autoptr (GAsyncResult) result = wait_for_result (slot);
  g_autoptr (GError) error = NULL;
  const GValue *value;

  gcogen_generator_next_finish (generator, result, &value, &error);
  g_assert_no_error (error);
  return g_value_dup_string (value);
}

/* The line "new" comes in time, but the main loop is held up until after the operator's deadline. */
static void
assert_new_line_wins (GcogenGenerator *(*apply) (GcogenGenerator *source, GTimeSpan span),
                      const char *before)
{
  /* It is long enough for a loaded machine to get through the first turns of the loop. */
  const GTimeSpan span = 15 * TIMEOUT;
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GcogenGenerator) lines = NULL;
  g_autoptr (GcogenGenerator) timed = NULL;
  g_autofree char *line = NULL;
  GAsyncResult *result = NULL;
  int ends[2];

  g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
  stream = g_unix_input_stream_new (ends[0], TRUE);
  lines = gcogen_read_lines (stream, NULL, 0);
  timed = apply (lines, span);

  g_assert_cmpint (write (ends[1], before, strlen (before)), ==, strlen (before));
  if (apply == gcogen_generator_throttle)
    {
      gcogen_generator_next_async (timed, NULL, keep_result, &result);
      g_free (finish_next (timed, &result));
      result = NULL;
    }
  gcogen_generator_next_async (timed, NULL, keep_result, &result);
  run_what_is_ready ();
  g_assert_cmpint (write (ends[1], "new\n", 4), ==, 4);
  g_usleep (span + TIMEOUT);

  line = finish_next (timed, &result);
  g_assert_cmpstr (line, ==, "new");
  close (ends[1]);
}

static void
test_timeout_operator (void)
{
  assert_new_line_wins (gcogen_generator_timeout, "");
}

static void
test_debounce (void)
{
  assert_new_line_wins (gcogen_generator_debounce, "old\n");
}

static void
test_throttle (void)
{
  assert_new_line_wins (gcogen_generator_throttle, "first\nold\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add_for_both ("/finished/a-call-keeps-its-result", test_call);
  add_for_both ("/finished/a-blocking-call-is-not-cancelled-later", test_thread);
  add_for_both ("/finished/a-join-gives-the-outcome", test_join);
  add_for_both ("/finished/a-late-loop-is-no-timeout", test_late_loop);
  g_test_add_func ("/finished/a-call-under-way-is-cancelled", test_unfinished_call);
  g_test_add_func ("/finished/a-close-lets-a-queued-callback-run", test_callback_in_an_idle);
  g_test_add_func ("/finished/the-timeout-operator-looks-first", test_timeout_operator);
  g_test_add_func ("/finished/debounce-looks-first", test_debounce);
  g_test_add_func ("/finished/throttle-looks-first", test_throttle);
  return g_test_run ();
}
