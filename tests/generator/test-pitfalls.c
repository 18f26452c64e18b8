/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What generators commonly get wrong, for each kind of producer, buffer and scheduler. */

#include "support/specimen.h"
#include "trial.h"

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gio/gunixinputstream.h>
#include <glib-unix.h>

static void
expect_elements (Trial *trial, int n_elements, guint batch_size)
{
  while (trial->n_seen < n_elements)
    g_assert_cmpuint (trial_pull (trial, batch_size, NULL), >, 0);
  g_assert_cmpint (trial->n_seen, ==, n_elements);
}

static void
expect_end (Trial *trial)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (trial_pull (trial, 1, &error), ==, 0);
  g_assert_no_error (error);
}

static void
expect_failure (Trial *trial, TrialCall *call, GIOErrorEnum code)
{
  g_autoptr (GError) error = NULL;

  g_assert_cmpuint (trial_finish_pull (trial, call, &error), ==, 0);
  g_assert_error (error, G_IO_ERROR, (int) code);
}

static void
expect_pull_to_fail (Trial *trial, GIOErrorEnum code)
{
  TrialCall call;

  trial_start_pull (trial, &call, 5, NULL);
  expect_failure (trial, &call, code);
}

static void
close_and_wait (Trial *trial)
{
  TrialCall call;

  trial_start_close (trial, &call);
  trial_finish_close (trial, &call);
}

static void
take_one (Trial *trial)
{
  g_assert_cmpuint (trial_pull (trial, 1, NULL), ==, 1);
}

/* The script must come to an `x`, and then wait. */
static void
start_waiting (Trial *trial, TrialCall *call, GCancellable *cancellable)
{
  trial_start_pull (trial, call, 1, cancellable);
  trial_wait_for_hooks (trial, 1);
}

static void
test_order (Trial *trial)
{
  trial_play (trial, G_TYPE_STRING, "y9 t9 s9 g9 v3");
  expect_elements (trial, 39, 7);
  expect_end (trial);
}

static void
test_endings (Trial *trial)
{
  static const char *const scripts[] = { [0] = "", [3] = "y3", [7] = "y7" };

  for (int i = 0; i < (int) G_N_ELEMENTS (scripts); i++)
    if (scripts[i] != NULL)
      {
        trial_play (trial, G_TYPE_INT, scripts[i]);
        expect_elements (trial, i, 3);
        expect_end (trial);
        expect_end (trial);
      }
}

/* The producer checks its span when it gets it back. */
static void
test_spans (Trial *trial)
{
  gboolean is_slow = trial->kind.capacity != 16 || trial->kind.limit + trial->kind.max_bytes > 0;

  trial_play (trial, G_TYPE_INT, is_slow ? "s20" : "s1000");
  expect_elements (trial, is_slow ? 20 : 1000, 1000);
  expect_end (trial);
  trial_play (trial, G_TYPE_STRING, "s20");
  expect_elements (trial, 20, 1000);
  expect_end (trial);
}

static void
test_error_comes_last (Trial *trial)
{
  trial_play (trial, G_TYPE_INT, "y7 e");
  expect_elements (trial, 7, 5);
  expect_pull_to_fail (trial, G_IO_ERROR_BROKEN_PIPE);
  expect_end (trial);
}

/* On `manual` the clock stands still, so no latency can help. */
static void
test_partial_batch (Trial *trial)
{
  trial_play (trial, G_TYPE_INT, "y1 p");
  g_assert_cmpuint (trial_pull (trial, 100, NULL), ==, 1);
}

static void
test_prefetch (Trial *trial)
{
  const PlayKind *kind = &trial->kind;
  int room = kind->limit + kind->max_bytes > 0 ? 1 : (int) kind->capacity;

  /* The default buffers are large, and `latest` is never full. */
  if (room == 0 || trial->drops)
    return;

  trial_play (trial, G_TYPE_INT, "x y1 *");
  take_one (trial);
  trial_wait_for_hooks (trial, room);
  close_and_wait (trial);
  g_assert_cmpint (trial->log.n_accepted, <=, room);
}

static void
test_helper (Trial *trial)
{
  trial_play (trial, G_TYPE_STRING, "h w0 t5 p");
  take_one (trial);
  g_assert_cmpint (g_atomic_int_get (&trial->log.n_helpers), ==, 1);
}

static void
test_never_started (Trial *trial)
{
  trial_play (trial, G_TYPE_INT, "y1");
  g_clear_object (&trial->generator);
  STAGE_WAIT_UNTIL (trial->stage, g_atomic_int_get (&trial->log.is_cleaned_up));
  g_assert_cmpint (trial->log.n_starts, ==, 0);
}

static void
test_close_under_a_pull (Trial *trial)
{
  TrialCall pull;

  trial_play (trial, G_TYPE_INT, "x p");
  start_waiting (trial, &pull, NULL);
  close_and_wait (trial);
  expect_failure (trial, &pull, G_IO_ERROR_CLOSED);
}

static void
test_silent_pipe (Trial *trial)
{
  g_autoptr (GInputStream) stream = NULL;
  TrialCall pull;
  int fds[2];

  g_assert_true (g_unix_open_pipe (fds, FD_CLOEXEC, NULL));
  trial_play (trial, G_TYPE_INT, "x b y1");
  trial->log.stream = stream = g_unix_input_stream_new (fds[0], TRUE);
  start_waiting (trial, &pull, NULL);
  close_and_wait (trial);
  expect_failure (trial, &pull, G_IO_ERROR_CLOSED);
  close (fds[1]);
}

static void
test_owned_elements (Trial *trial)
{
  trial_play (trial, G_TYPE_VARIANT, "g30 t30 p");
  take_one (trial);
  close_and_wait (trial);
}

static void
test_unref_elsewhere (Trial *trial)
{
  trial_play (trial, G_TYPE_STRING, "t5 p");
  take_one (trial);
  unref_on_thread (g_steal_pointer (&trial->generator));
  STAGE_WAIT_UNTIL (trial->stage, g_atomic_int_get (&trial->log.is_cleaned_up));
  g_assert_cmpint (g_atomic_int_get (&trial->log.n_moves), ==, 0);
}

static gpointer
cancel_on_thread (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
drop_generator (GCancellable *cancellable, gpointer trial)
{
  g_clear_object (&((Trial *) trial)->generator);
}

static void
test_unref_in_a_cancel_handler (Trial *trial)
{
  for (int i = 0; i < 4; i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      gboolean is_pending = i % 2;
      TrialCall pull;

      trial_play (trial, G_TYPE_INT, is_pending ? "x p" : "x y1 p");
      g_cancellable_connect (cancellable, G_CALLBACK (drop_generator), trial, NULL);
      start_waiting (trial, &pull, cancellable);
      if (!is_pending)
        g_assert_cmpuint (trial_finish_pull (trial, &pull, NULL), ==, 1);

      if (i < 2)
        g_cancellable_cancel (cancellable);
      else
        g_thread_join (g_thread_new (NULL, cancel_on_thread, cancellable));
      if (is_pending)
        expect_failure (trial, &pull, G_IO_ERROR_CANCELLED);
    }
}

static void
test_cancel_in_mid_wait (Trial *trial)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  TrialCall pull;

  trial_play (trial, G_TYPE_INT, "x p");
  start_waiting (trial, &pull, cancellable);
  g_cancellable_cancel (cancellable);
  expect_failure (trial, &pull, G_IO_ERROR_CANCELLED);
  g_assert_false (g_atomic_int_get (&trial->log.is_cleaned_up));
}

static void
test_cancel_races (Trial *trial)
{
  gboolean is_cheap =
    trial->venue < STAGE_POOL && !(trial->producer & (TRIAL_THREAD | TRIAL_RUN_ON));

  trial_play (trial, G_TYPE_STRING, "t3 w0 y2 s4 *");
  for (int i = 0; i < (is_cheap && !GCOGEN_TSAN ? 1100 : 20); i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GError) error = NULL;
      TrialCall pull;

      trial_start_pull (trial, &pull, 2, cancellable);
      for (int n_steps = i % 3; n_steps > 0; n_steps--)
        stage_step (trial->stage, FALSE);
      g_cancellable_cancel (cancellable);
      if (trial_finish_pull (trial, &pull, &error) == 0)
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }
  take_one (trial);
}

static void
pull_from_itself (gpointer data)
{
  g_autoptr (GError) error = NULL;
  Trial *trial = data;

  g_assert_cmpint (play_next (trial->generator, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PENDING);
  g_atomic_int_inc (&trial->n_hooks);
  stage_notify ();
}

static void
test_misuse (Trial *trial)
{
  TrialCall first;

  trial_play (trial, G_TYPE_INT, "x p");
  trial->log.hook = pull_from_itself;
  start_waiting (trial, &first, NULL);
  expect_pull_to_fail (trial, G_IO_ERROR_PENDING);
  close_and_wait (trial);
  expect_failure (trial, &first, G_IO_ERROR_CLOSED);
  expect_pull_to_fail (trial, G_IO_ERROR_CLOSED);
}

static gboolean
consume_slowly (GcogenCoroutine *co, gpointer data, GError **error)
{
  Trial *trial = data;

  g_assert_cmpint (play_next (trial->generator, NULL), ==, 0);
  g_assert_true (gcogen_sleep (co, 0, NULL) && gcogen_sleep (co, 0, NULL));
  g_assert_cmpint (play_next (trial->generator, NULL), ==, 1);
  g_atomic_int_inc (&trial->n_hooks);
  stage_notify ();
  return TRUE;
}

static void
test_timeout_spares_the_consumer (Trial *trial)
{
  trial_play (trial, G_TYPE_INT, "o y1 f z w0 y1");
  gcogen_task_unref (gcogen_task_spawn (trial->stage->schedulers[trial->venue],
                                        GCOGEN_FIBER (consume_slowly, trial, NULL)));
  trial_wait_for_hooks (trial, 1);
}

static gboolean
redraw (gpointer trial)
{
  g_atomic_int_inc (&((Trial *) trial)->n_hooks);
  return G_SOURCE_REMOVE;
}

static gboolean
go_on_until_redrawn (const GValue *value, gpointer data)
{
  Trial *trial = data;

  if (trial->n_seen++ == 0)
    {
      g_autoptr (GSource) source = g_timeout_source_new (0);

      g_source_set_priority (source, 120);
      g_source_set_callback (source, redraw, trial, NULL);
      g_source_attach (source, g_main_context_get_thread_default ());
    }
  return g_atomic_int_get (&trial->n_hooks) == 0;
}

static void
on_stopped (GObject *source, GAsyncResult *result, gpointer trial)
{
  g_assert_true (gcogen_generator_foreach_finish (GCOGEN_GENERATOR (source), result, NULL));
  redraw (trial);
  stage_notify ();
}

static void
start_foreach (gpointer data)
{
  gcogen_generator_foreach_async (((Trial *) data)->generator, go_on_until_redrawn, data, NULL,
                                  NULL, on_stopped, data);
}

static void
test_endless_producer (Trial *trial)
{
  trial_play (trial, G_TYPE_INT, "y1000 *");
  stage_run (trial->stage, trial->venue, start_foreach, trial);
  trial_wait_for_hooks (trial, 2);
}

/* Nobody iterates the maker's context. */
static void
test_other_context (Trial *trial)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_main_context_push_thread_default (context);
  trial_play (trial, G_TYPE_INT, "a y1 w0 y1");
  g_main_context_pop_thread_default (context);
  expect_elements (trial, 2, 1);
}

static gboolean
fail_if_run (gpointer data)
{
  g_assert_not_reached ();
}

static void
test_blocking_pull (Trial *trial)
{
  g_autoptr (GSource) idle = g_idle_source_new ();

  g_source_set_priority (idle, G_PRIORITY_HIGH);
  g_source_set_callback (idle, fail_if_run, NULL, NULL);
  g_source_attach (idle, trial->stage->context);
  trial_play (trial, G_TYPE_INT, "w0 a r y1");
  g_assert_cmpint (play_next (trial->generator, NULL), ==, 0);
  g_source_destroy (idle);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  trial_add_test ("/delivery/is-once-and-in-order", TRIAL_ALL, test_order);
  trial_add_test ("/delivery/ends-after-what-is-buffered", TRIAL_ALL, test_endings);
  trial_add_test ("/delivery/of-a-span-leaves-it-untouched", TRIAL_ALL, test_spans);
  trial_add_test ("/delivery/comes-before-the-error", TRIAL_ALL, test_error_comes_last);
  trial_add_test ("/delivery/comes-before-a-wait", TRIAL_ALL, test_partial_batch);
  trial_add_test ("/prefetch/fills-the-buffer-then-stops", TRIAL_THREAD | TRIAL_RUN_ON,
                  test_prefetch);
  trial_add_test ("/unref/stops-a-helper", TRIAL_COROUTINES, test_helper);
  trial_add_test ("/unref/never-runs-an-unstarted-body", TRIAL_ALL, test_never_started);
  trial_add_test ("/unref/elsewhere-cleans-up-at-home", TRIAL_ALL, test_unref_elsewhere);
  trial_add_test ("/unref/in-a-cancel-handler", TRIAL_ALL, test_unref_in_a_cancel_handler);
  trial_add_test ("/close/completes-a-pending-pull", TRIAL_ALL, test_close_under_a_pull);
  trial_add_test ("/close/wakes-a-producer-on-a-silent-pipe", TRIAL_COROUTINES, test_silent_pipe);
  trial_add_test ("/close/frees-each-element-once", TRIAL_ALL, test_owned_elements);
  trial_add_test ("/cancel/needs-nothing-of-the-producer", TRIAL_ALL, test_cancel_in_mid_wait);
  trial_add_test ("/cancel/leaves-no-gap-and-no-repeat", TRIAL_ALL, test_cancel_races);
  trial_add_test ("/misuse/is-a-clear-error", TRIAL_ALL, test_misuse);
  trial_add_test ("/timeout/spares-the-consumer", TRIAL_COROUTINES,
                  test_timeout_spares_the_consumer);
  trial_add_test ("/loop/turns-beside-an-endless-producer", TRIAL_ALL, test_endless_producer);
  trial_add_test ("/loop/of-the-puller-is-called-back", TRIAL_ALL, test_other_context);
  trial_add_test ("/loop/is-not-run-by-a-blocking-pull", TRIAL_ALL, test_blocking_pull);
  return g_test_run ();
}
