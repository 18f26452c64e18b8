/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Awaits the GIO-style calls of a library that is built on libdex. */

#include "neighbours.h"

#include <libdex.h>

static void
wait_async (GObject *source, DexFuture *future, GCancellable *cancellable,
            GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (DexAsyncResult) result =
    dex_async_result_new (source, cancellable, callback, user_data);

  dex_async_result_await (result, future);
}

static gssize
wait_finish (GAsyncResult *result, GError **error)
{
  return dex_async_result_propagate_int (DEX_ASYNC_RESULT (result), error);
}

static DexFuture *
give_number (gpointer number)
{
  dex_await (dex_timeout_new_msec (1), NULL);
  return dex_future_new_for_int (GPOINTER_TO_INT (number));
}

static gboolean
await_outcomes (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GObject) source = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GObject) found = NULL;
  g_autoptr (GError) failure = NULL;
  GAsyncResult *result;
  gint64 outer;

  wait_async (source, dex_scheduler_spawn (NULL, 0, give_number, GINT_TO_POINTER (7), NULL),
              GCOGEN_ASYNC (co));
  result = gcogen_await (co);
  g_assert_cmpint (wait_finish (result, error), ==, 7);
  found = g_async_result_get_source_object (result);
  g_assert_true (found == source);

  wait_async (NULL, dex_future_new_reject (G_IO_ERROR, G_IO_ERROR_BUSY, "Busy"), GCOGEN_ASYNC (co));
  wait_finish (gcogen_await (co), &failure);
  g_assert_error (failure, G_IO_ERROR, G_IO_ERROR_BUSY);
  g_clear_error (&failure);

  outer = gcogen_timeout_begin (co, G_TIME_SPAN_MILLISECOND);
  wait_async (NULL, dex_timeout_new_seconds (1000), GCOGEN_ASYNC (co));
  wait_finish (gcogen_await (co), &failure);
  gcogen_timeout_end (co, outer, &failure);
  g_assert_error (failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  return TRUE;
}

static void
test_task (void)
{
  run_task (await_outcomes, NULL);
}

static gboolean
await_and_yield (GcogenCoroutine *co, gpointer promise, GError **error)
{
  wait_async (NULL, dex_ref (promise), GCOGEN_ASYNC (co));
  return gcogen_yield_int (co, (int) wait_finish (gcogen_await (co), error));
}

/* Nobody is pulling when the call calls back. */
static void
test_late_pull (void)
{
  DexPromise *promise = dex_promise_new ();
  g_autoptr (GcogenGenerator) numbers =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (await_and_yield, promise, dex_unref));
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) cancelled = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  const GValue *value;

  gcogen_generator_next_async (numbers, cancellable, keep_result, &cancelled);
  run_what_is_ready ();
  g_cancellable_cancel (cancellable);
  wait_for_result (&cancelled);
  dex_promise_resolve_int (promise, 7);
  run_what_is_ready ();

  gcogen_generator_next_async (numbers, NULL, keep_result, &result);
  gcogen_generator_next_finish (numbers, wait_for_result (&result), &value, NULL);
  g_assert_cmpint (g_value_get_int (value), ==, 7);
}

static gboolean
spawn_and_yield (GcogenCoroutine *co, gpointer data, GError **error)
{
  wait_async (NULL, dex_scheduler_spawn (NULL, 0, give_number, GINT_TO_POINTER (7), NULL),
              GCOGEN_ASYNC (co));
  return gcogen_yield_int (co, (int) wait_finish (gcogen_await (co), error));
}

static void
test_blocking_pull (void)
{
  g_autoptr (GcogenGenerator) numbers =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (spawn_and_yield, NULL, NULL));
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (numbers, &value, NULL, &error), ==, GCOGEN_STATUS_ERROR);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);

  gcogen_generator_next_async (numbers, NULL, keep_result, &result);
  gcogen_generator_next_finish (numbers, wait_for_result (&result), &value, NULL);
  g_assert_cmpint (g_value_get_int (value), ==, 7);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  dex_init ();
  g_test_add_func ("/dex/a-task-gets-each-outcome", test_task);
  g_test_add_func ("/dex/a-result-waits-for-the-next-pull", test_late_pull);
  g_test_add_func ("/dex/a-blocking-pull-would-block", test_blocking_pull);
  return g_test_run ();
}
