/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reads the output of child processes that the caller goes on holding. */

#include "neighbours.h"
#include "support/seeded.h"

#include <signal.h>

static GSubprocess *
start_child (const char *script)
{
  return g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                           "sh", "-c", script, NULL);
}

/* It writes more than a pipe holds, so it ends only if the pipe is closed. */
static GSubprocess *
start_endless_child (void)
{
  return start_child ("exec seq 0 1000000000");
}

static void
assert_is_cut_off (GSubprocess *child)
{
  g_autoptr (GAsyncResult) result = NULL;

  g_subprocess_wait_async (child, NULL, keep_result, &result);
  wait_for_result (&result);
  g_assert_false (g_subprocess_get_successful (child));
}

static void
swap_at_random (Dice *dice)
{
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (NULL);
  GSubprocess *children[5];

  for (gsize i = 0; i < G_N_ELEMENTS (children); i++)
    {
      g_autoptr (GcogenGenerator) lines = NULL;

      children[i] = start_endless_child ();
      lines = gcogen_read_lines (children[i], NULL, 0);
      gcogen_list_model_set_generator (model, lines);
      for (int n_turns = dice_roll (dice, 8); n_turns > 0; n_turns--)
        g_main_context_iteration (NULL, TRUE);
    }
  gcogen_list_model_set_generator (model, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (children); i++)
    {
      assert_is_cut_off (children[i]);
      g_object_unref (children[i]);
    }
}

static void
test_swaps (void)
{
  seeded_run (swap_at_random, 6);
}

static gboolean
take_a_few (GcogenCoroutine *co, gpointer child, GError **error)
{
  g_autoptr (GcogenGenerator) lines = gcogen_read_lines (child, NULL, 0);
  g_autoptr (GcogenGenerator) first = gcogen_generator_take (lines, 5);

  return take_numbers (first, 0, G_MAXUINT, error) == 5;
}

static void
test_take (void)
{
  g_autoptr (GSubprocess) awaited = start_endless_child ();
  g_autoptr (GSubprocess) blocked_on = start_endless_child ();

  run_task (take_a_few, awaited);
  assert_is_cut_off (awaited);

  g_assert_true (take_a_few (NULL, blocked_on, NULL));
  g_assert_true (g_subprocess_wait (blocked_on, NULL, NULL));
}

static gboolean
read_to_the_end (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GSubprocess) child = start_child ("seq 0 99999");
  g_autoptr (GcogenGenerator) lines = gcogen_read_lines (child, NULL, 0);

  g_assert_cmpuint (take_numbers (lines, 0, G_MAXUINT, error), ==, 100000);
  g_assert_true (g_input_stream_is_closed (g_subprocess_get_stdout_pipe (child)));
  return TRUE;
}

static void
test_end (void)
{
  run_task (read_to_the_end, NULL);
}

static gboolean
time_out_and_kill (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GSubprocess) child = start_child ("exec sleep 100");
  g_autoptr (GError) failure = NULL;
  gint64 outer = gcogen_timeout_begin (co, G_TIME_SPAN_MILLISECOND);

  g_subprocess_wait_async (child, GCOGEN_ASYNC (co));
  g_subprocess_wait_finish (child, gcogen_await (co), &failure);
  gcogen_timeout_end (co, outer, &failure);
  g_assert_error (failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);

  g_subprocess_force_exit (child);
  g_subprocess_wait_async (child, GCOGEN_ASYNC (co));
  return g_subprocess_wait_finish (child, gcogen_await (co), error)
         && g_subprocess_get_term_sig (child) == SIGKILL;
}

static void
test_timeout (void)
{
  run_task (time_out_and_kill, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/children/end-when-they-are-swapped-out", test_swaps);
  g_test_add_func ("/children/end-after-a-take", test_take);
  g_test_add_func ("/children/leave-no-pipe-after-their-end", test_end);
  g_test_add_func ("/children/are-awaited-again-after-a-timeout", test_timeout);
  return g_test_run ();
}
