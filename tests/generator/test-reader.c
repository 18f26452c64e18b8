/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/waits.h"

#include <gcogen/gcogen-bindings.h>

#define LENGTH 200

static gboolean
count_then_fail (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < LENGTH; i++)
    if (!gcogen_yield_take_string (co, g_strdup_printf ("%d", i)))
      return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE, "Full");
  return FALSE;
}

static gboolean
stall (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  return gcogen_sleep (co, G_TIME_SPAN_HOUR, error);
}

static GcogenGenerator *
new_counter (guint capacity)
{
  g_autoptr (GcogenBuffer) buffer =
    capacity > 0 ? gcogen_buffer_new ("ring", capacity, NULL) : NULL;

  return gcogen_generator_new (G_TYPE_STRING, buffer, GCOGEN_FIBER (count_then_fail, NULL, NULL));
}

static void
assert_number (const GValue *value, int expected)
{
  g_assert_cmpint (g_ascii_strtoll (g_value_get_string (value), NULL, 10), ==, expected);
}

/* Each of these uses a few elements, and returns FALSE with the generator's error. */

static gboolean
use_reader (GcogenGenerator *generator, int *next, GError **error)
{
  g_autoptr (GcogenReader) reader = gcogen_reader_new (generator, g_test_rand_int_range (0, 40));

  for (int fills = g_test_rand_int_range (1, 4); fills > 0; fills--)
    {
      const GValue *values;
      gsize n_values;
      int n_used;

      if (gcogen_reader_fill (reader, -1, error) != GCOGEN_STATUS_READY)
        return FALSE;
      values = gcogen_reader_get_values (reader, &n_values);
      n_used = g_test_rand_int_range (0, (int) n_values + 1);
      for (int i = 0; i < n_used; i++)
        assert_number (&values[i], (*next)++);
      gcogen_reader_advance (reader, n_used);
    }
  return TRUE;
}

static gboolean
use_next (GcogenGenerator *generator, int *next, GError **error)
{
  const GValue *value;

  if (gcogen_generator_next (generator, &value, NULL, error) != GCOGEN_STATUS_READY)
    return FALSE;
  assert_number (value, (*next)++);
  return TRUE;
}

static void
test_gives_back_what_is_unused (void)
{
  for (int round = 0; round < 300; round++)
    {
      g_autoptr (GcogenGenerator) generator = new_counter (round % 3 * 7);
      g_autoptr (GError) error = NULL;
      int next = 0;

      while ((g_test_rand_bit () ? use_reader : use_next) (generator, &next, &error))
        ;
      g_assert_cmpint (next, ==, LENGTH);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
      g_assert_false (use_reader (generator, &next, NULL));
    }
}

static void
test_is_the_one_consumer (void)
{
  g_autoptr (GcogenGenerator) generator = new_counter (16);
  g_autoptr (GcogenReader) reader = gcogen_reader_new (generator, 8);
  g_autoptr (GError) error = NULL;
  int next = 0;

  g_assert_cmpint (gcogen_reader_fill (reader, -1, NULL), ==, GCOGEN_STATUS_READY);
  g_assert_false (use_next (generator, &next, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_PENDING);

  gcogen_reader_release (reader);
  g_assert_true (use_next (generator, &next, NULL));
}

static void
test_close_drops_the_batch (void)
{
  g_autoptr (GcogenGenerator) generator = new_counter (16);
  g_autoptr (GcogenReader) reader = gcogen_reader_new (generator, 8);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (gcogen_reader_fill (reader, -1, NULL), ==, GCOGEN_STATUS_READY);
  gcogen_generator_start_close (generator);
  g_assert_cmpint (gcogen_reader_fill (reader, -1, &error), ==, GCOGEN_STATUS_ERROR);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
}

static void
test_runs_out_of_time (void)
{
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (stall, NULL, NULL));
  g_autoptr (GcogenReader) reader = gcogen_reader_new (generator, 0);

  g_assert_cmpint (gcogen_reader_fill (reader, 1000, NULL), ==, GCOGEN_STATUS_PENDING);
  g_assert_cmpint (gcogen_reader_fill (reader, 0, NULL), ==, GCOGEN_STATUS_PENDING);
}

static gboolean
poll_pull (GcogenWaiter *waiter, gpointer iter)
{
  return gcogen_iter_pull (iter, waiter, &(GcogenRun) { NULL }, NULL) != GCOGEN_STATUS_PENDING;
}

static gboolean
poll_cleanup (GcogenWaiter *waiter, gpointer iter)
{
  return gcogen_iter_poll_cleanup (iter, waiter, TRUE);
}

static void
test_another_event_loop_waits (void)
{
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (stall, NULL, NULL));
  g_autoptr (GArray) fds = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  GcogenWaiter *waiter = gcogen_waiter_new_blocking (NULL);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int timeout;

  gcogen_iter_init (&iter, generator);
  do
    {
      g_assert_false (gcogen_waiter_block (waiter, poll_pull, &iter, 0, NULL, NULL));
      timeout = gcogen_waiter_query (waiter, fds);
    }
  while (timeout == 0);
  g_assert_cmpint (timeout, >, 1000);
  g_assert_cmpuint (fds->len, >, 0);

  gcogen_iter_rest (&iter);
  gcogen_generator_start_close (generator);
  g_assert_true (gcogen_waiter_block (waiter, poll_cleanup, &iter, G_MAXINT64, NULL, NULL));
  gcogen_iter_clear (&iter);
  gcogen_waiter_retire (waiter);
}

static void
test_release_withdraws_a_fill (void)
{
  g_autoptr (GcogenGenerator) generator = new_counter (16);
  g_autoptr (GcogenReader) reader = gcogen_reader_new (generator, 0);
  g_autoptr (GAsyncResult) first = NULL;
  g_autoptr (GAsyncResult) second = NULL;
  g_autoptr (GError) error = NULL;
  gsize n_values;

  gcogen_reader_fill_async (reader, NULL, keep_result, &first);
  gcogen_reader_release (reader);
  gcogen_reader_fill_async (reader, NULL, keep_result, &second);
  while (first == NULL || second == NULL)
    g_main_context_iteration (NULL, TRUE);

  g_assert_cmpint (gcogen_reader_fill_finish (reader, first, &error), ==, GCOGEN_STATUS_ERROR);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (gcogen_reader_fill_finish (reader, second, NULL), ==, GCOGEN_STATUS_READY);
  assert_number (gcogen_reader_get_values (reader, &n_values), 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/reader/gives-back-what-is-unused", test_gives_back_what_is_unused);
  g_test_add_func ("/reader/is-the-one-consumer", test_is_the_one_consumer);
  g_test_add_func ("/reader/close-drops-the-batch", test_close_drops_the_batch);
  g_test_add_func ("/reader/runs-out-of-time", test_runs_out_of_time);
  g_test_add_func ("/reader/release-withdraws-a-fill", test_release_withdraws_a_fill);
  g_test_add_func ("/reader/another-event-loop-waits", test_another_event_loop_waits);
  return g_test_run ();
}
