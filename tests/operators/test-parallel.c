/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The parallel map, with calls that the test holds at a gate. */

#include "rig.h"

/* A call for a number from @first_held up waits until the gate opens. */
typedef struct
{
  GMutex lock;
  GCond changed;
  gint64 first_held;
  gboolean is_open;
  int n_calls;
  int n_held;
  GcogenScheduler *pool;
  GcogenGenerator *generator;
} Gate;

static gboolean
pass_gate (gconstpointer element, gpointer result, gpointer data, GError **error)
{
  Gate *gate = data;
  gint64 number = *(const gint64 *) element;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  gate->n_calls++;
  gate->n_held += number >= gate->first_held;
  g_cond_broadcast (&gate->changed);
  while (number >= gate->first_held && !gate->is_open)
    g_cond_wait (&gate->changed, &gate->lock);
  *(Token *) result = token_make ((int) number);
  return TRUE;
}

static void
set_up (Gate *gate, gconstpointer data)
{
  gate->pool = gcogen_scheduler_new ("thread-pool", NULL);
  g_object_set (gate->pool, "workers", 4, NULL);
  gate->generator = gcogen_range (0, G_MAXINT64, 1);
}

static void
add_map (Gate *gate, GcogenScheduler *scheduler, guint max_jobs, guint max_ahead)
{
  CHAIN (gate->generator, parallel_map_raw, G_TYPE_INT64, TYPE_TOKEN, scheduler, max_jobs,
         max_ahead, pass_gate, rig_hold (gate), rig_release);
}

static void
open_gate (Gate *gate)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  gate->is_open = TRUE;
  g_cond_broadcast (&gate->changed);
}

static void
tear_down (Gate *gate, gconstpointer data)
{
  open_gate (gate);
  g_assert_true (gcogen_generator_close (gate->generator, NULL, NULL));
  g_object_unref (gate->generator);
  g_object_unref (gate->pool);
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

static void
wait_for (Gate *gate, const int *count, int wanted)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gate->lock);

  while (*count < wanted)
    g_cond_wait (&gate->changed, &gate->lock);
}

static void
expect_next (Gate *gate, int number)
{
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (gate->generator, &value, NULL, NULL), ==,
                   GCOGEN_STATUS_READY);
  g_assert_cmpint (token_from_value (value), ==, number);
}

static void
expect_error (Gate *gate, int code)
{
  g_autoptr (GError) error = NULL;
  const GValue *value;

  gcogen_generator_next (gate->generator, &value, NULL, &error);
  g_assert_error (error, G_IO_ERROR, code);
}

static void
test_stuck_call (Gate *gate, gconstpointer data)
{
  gate->first_held = 300;
  add_map (gate, NULL, 0, 0);
  for (int i = 0; i < 300; i++)
    expect_next (gate, i);
}

static void
test_close_waits (Gate *gate, gconstpointer data)
{
  g_autoptr (GAsyncResult) result = NULL;

  gate->first_held = 1;
  add_map (gate, gate->pool, 3, 0);
  expect_next (gate, 0);
  wait_for (gate, &gate->n_held, 3);

  gcogen_generator_close_async (gate->generator, NULL, keep_result, &result);
  run_what_is_ready ();
  g_assert_null (result);
  open_gate (gate);
  g_assert_true (gcogen_generator_close_finish (gate->generator, wait_for_result (&result), NULL));
  g_assert_cmpint (gate->n_calls, ==, 4);
}

static void
test_bounded (Gate *gate, gconstpointer data)
{
  gate->is_open = TRUE;
  add_map (gate, gate->pool, 4, 10);
  for (int i = 0; i < 500; i++)
    {
      expect_next (gate, i);
      g_mutex_lock (&gate->lock);
      g_assert_cmpint (gate->n_calls, <=, i + 10);
      g_mutex_unlock (&gate->lock);
    }
}

static void
test_shut_down (Gate *gate, gconstpointer data)
{
  add_map (gate, gate->pool, 0, 0);
  gcogen_scheduler_shutdown (gate->pool);
  expect_error (gate, G_IO_ERROR_CLOSED);
}

static void
test_own_context (Gate *gate, gconstpointer data)
{
  g_autoptr (GAsyncResult) result = NULL;
  const GValue *value;

  gate->is_open = TRUE;
  add_map (gate, gcogen_scheduler_get_thread_default (), 0, 0);
  expect_error (gate, G_IO_ERROR_WOULD_BLOCK);

  gcogen_generator_first_async (gate->generator, NULL, keep_result, &result);
  gcogen_generator_first_finish (gate->generator, wait_for_result (&result), &value, NULL);
  g_assert_cmpint (token_from_value (value), ==, 0);
}

static void
test_thread_for_each_job (Gate *gate, gconstpointer data)
{
  gate->first_held = 1;
  add_map (gate, NULL, 2 * g_get_num_processors () + 1, 0);
  expect_next (gate, 0);
  wait_for (gate, &gate->n_held, 2 * (int) g_get_num_processors () + 1);
}

static gboolean
copy_alone (gconstpointer element, gpointer result, gpointer n_running, GError **error)
{
  g_assert_cmpint (g_atomic_int_add ((int *) n_running, 1), ==, 0);
  *(gint64 *) result = *(const gint64 *) element;
  g_atomic_int_add ((int *) n_running, -1);
  return TRUE;
}

static gboolean
count_on_pool (gconstpointer element, gpointer result, gpointer pool, GError **error)
{
  int n_running = 0;
  g_autoptr (GcogenGenerator) map =
    GCOGEN_CHAIN (gcogen_range (0, *(const gint64 *) element, 1),
                  GCOGEN_THEN (gcogen_generator_parallel_map_raw, G_TYPE_INT64, G_TYPE_INT64, pool,
                               1, 0, copy_alone, &n_running, NULL));

  *(Token *) result = token_make ((int) gcogen_generator_count (map, NULL, NULL));
  return TRUE;
}

static void
test_nested (Gate *gate, gconstpointer data)
{
  CHAIN (gate->generator, parallel_map_raw, G_TYPE_INT64, TYPE_TOKEN, gate->pool, 4, 0,
         count_on_pool, gate->pool, NULL);
  for (int i = 0; i < 200; i++)
    expect_next (gate, i);
}

static gboolean
count_other (gconstpointer element, gpointer result, gpointer other, GError **error)
{
  if (gcogen_generator_count (other, NULL, error) < 0)
    return FALSE;
  *(Token *) result = token_make (0);
  return TRUE;
}

/* The call needs the main thread, which blocks on the call. */
static void
test_cycle_through_a_call (Gate *gate, gconstpointer data)
{
  g_autoptr (GcogenGenerator) other = gcogen_range (0, 3, 1);
  g_autoptr (GAsyncResult) closed = NULL;

  gcogen_generator_keep_on_thread (other, NULL);
  CHAIN (gate->generator, take, 1);
  CHAIN (gate->generator, parallel_map_raw, G_TYPE_INT64, TYPE_TOKEN, gate->pool, 1, 0, count_other,
         other, NULL);
  expect_error (gate, G_IO_ERROR_WOULD_BLOCK);
  gcogen_generator_close_async (gate->generator, NULL, keep_result, &closed);
  wait_for_result (&closed);
}

static void
test_limits (Gate *gate, gconstpointer data)
{
  add_map (gate, NULL, 0, G_MAXUINT);
  expect_error (gate, G_IO_ERROR_INVALID_ARGUMENT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(path, func) g_test_add ("/parallel/" path, Gate, NULL, set_up, func, tear_down)
  ADD ("stuck-call-holds-back-no-earlier-result", test_stuck_call);
  ADD ("close-waits-for-calls-and-starts-no-more", test_close_waits);
  ADD ("works-only-so-far-ahead", test_bounded);
  ADD ("scheduler-has-shut-down", test_shut_down);
  ADD ("blocking-on-own-context-is-refused", test_own_context);
  ADD ("own-pool-has-a-thread-for-each-job", test_thread_for_each_job);
  ADD ("nests-on-one-pool", test_nested);
  ADD ("cycle-through-a-call-is-refused", test_cycle_through_a_call);
  ADD ("limits", test_limits);
  return g_test_run ();
}
