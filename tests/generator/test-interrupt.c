/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Closes and cancellations that come during an inline pull. All iters of a thread read one flag, so
 * another may lower it before the one that it was meant for has looked. */

#include "support/play.h"

static void
lower_the_flag (void)
{
  g_autoptr (GcogenGenerator) other = gcogen_range (0, 1, 1);

  g_assert_cmpint (gcogen_generator_count (other, NULL, NULL), ==, 1);
}

static void
pull_up_to (GcogenIter *iter, int from, int end)
{
  int value;

  for (int i = from; i < end; i++)
    {
      g_assert_true (gcogen_iter_next_int (iter, &value, NULL));
      g_assert_cmpint (value, ==, i);
    }
}

static void
assert_pull_fails (GcogenIter *iter, int code)
{
  g_autoptr (GError) error = NULL;
  int value;

  g_assert_false (gcogen_iter_next_int (iter, &value, &error));
  g_assert_error (error, G_IO_ERROR, code);
}

static void
test_cancel (const PlayKind *kind)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  PlayLog log = { 0 };
  GcogenIter iter;

  play_start (&iter, kind, G_TYPE_INT, "y100 *", &log);
  gcogen_iter_set_cancellable (&iter, cancellable);
  pull_up_to (&iter, 0, 5);
  g_cancellable_cancel (cancellable);
  lower_the_flag ();
  assert_pull_fails (&iter, G_IO_ERROR_CANCELLED);

  g_cancellable_reset (cancellable);
  pull_up_to (&iter, 5, 10);
  gcogen_iter_clear (&iter);
  g_cancellable_cancel (cancellable);
  g_assert_cmpint (log.n_cleanups, ==, 1);
}

static gpointer
start_close (gpointer generator)
{
  gcogen_generator_start_close (generator);
  return NULL;
}

static void
test_close_from_a_thread (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y100 *", &log);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  gcogen_iter_init (&iter, generator);
  pull_up_to (&iter, 0, 5);
  g_thread_join (g_thread_new ("closer", start_close, generator));
  lower_the_flag ();
  assert_pull_fails (&iter, G_IO_ERROR_CLOSED);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  g_assert_cmpint (log.n_cleanups, ==, 1);
}

static void
close_the_source (const GValue *value, GcogenReply *reply, gpointer source)
{
  gcogen_generator_start_close (source);
  lower_the_flag ();
  gcogen_reply_set_value (reply, value);
}

static void
test_close_under_an_operator (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) source = play_new (kind, G_TYPE_INT, "y10000", &log);
  g_autoptr (GcogenGenerator) map =
    gcogen_generator_map (source, G_TYPE_INT, close_the_source, source, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (gcogen_generator_count (map, NULL, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_true (gcogen_generator_close (source, NULL, NULL));
  g_assert_cmpint (log.n_yielded, <, 10000);
}

static gboolean
close_as_the_slice_ends (GcogenCoroutine *co, gpointer slot, GError **error)
{
  for (int i = 0; gcogen_yield_int (co, i); i++)
    if (i == 3)
      {
        gcogen_generator_start_close (*(GcogenGenerator **) slot);
        while (!gcogen_need_preempt (co))
          ;
      }
  return TRUE;
}

/* A batch steps the producer itself, and at the end of a slice it leaves with no further pull. */
static void
test_close_inside_a_batch (gconstpointer is_blocking)
{
  GcogenGenerator *until_cleanup = NULL;
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
    G_TYPE_INT, NULL,
    GCOGEN_FIBER (close_as_the_slice_ends, &until_cleanup, (GDestroyNotify) g_nullify_pointer));
  gsize n_seen = 0;

  until_cleanup = generator;
  for (gsize n_values = 1; n_seen < 4 && n_values > 0; n_seen += n_values)
    {
      g_autoptr (GAsyncResult) result = NULL;

      if (is_blocking)
        gcogen_generator_next_batch (generator, 0, &n_values, NULL, NULL);
      else
        {
          gcogen_generator_next_batch_async (generator, 0, NULL, keep_result, &result);
          gcogen_generator_next_batch_finish (generator, wait_for_result (&result), &n_values,
                                              NULL);
        }
    }

  g_clear_object (&generator);
  run_what_is_ready ();
  g_assert_null (until_cleanup);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/interrupt/cancel-outlasts-another-pull", test_cancel);
  play_add_test ("/interrupt/close-outlasts-another-pull", test_close_from_a_thread);
  play_add_test ("/interrupt/close-reaches-an-operator", test_close_under_an_operator);
  g_test_add_data_func ("/interrupt/close-outlasts-a-batch/blocking", "",
                        test_close_inside_a_batch);
  g_test_add_data_func ("/interrupt/close-outlasts-a-batch/async", NULL, test_close_inside_a_batch);
  return g_test_run ();
}
