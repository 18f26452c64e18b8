/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "threads.h"

#include <support/allocations.h>

static void
test_order (gconstpointer name)
{
  static const guint capacities[] = { 1, 2, 4, 16, 1000 };
  static const int ends[] = { 0, 3, 7, 3000 };

  for (gsize i = 0; i < G_N_ELEMENTS (capacities) * G_N_ELEMENTS (ends); i++)
    {
      g_autoptr (GcogenBuffer) buffer =
        name != NULL ? new_buffer (name, capacities[i / G_N_ELEMENTS (ends)]) : NULL;
      Plan plan = { .end = ends[i % G_N_ELEMENTS (ends)] };
      g_autoptr (GcogenGenerator) generator =
        gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, clean_up));

      expect_all (generator, 0, plan.end);
      g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
      g_assert_true (plan.ran_on != g_thread_self () && plan.cleaned_on == plan.ran_on);
      expect_all (generator, 0, 0);
    }
}

static void
test_error_comes_last (void)
{
  Plan plan = { .end = 7, .fails = TRUE };
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 5);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, clean_up));
  g_autoptr (GError) error = NULL;

  expect_rest (generator, 0, 7, &error);
  expect_error (&error, G_IO_ERROR_INVALID_DATA);
  expect_all (generator, 0, 0);
}

static gpointer
pull_one (gpointer generator)
{
  return GINT_TO_POINTER (next_blocking (generator, NULL));
}

static void
test_mixed_pulls (void)
{
  Plan plan = { .end = 300 };
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 1);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, clean_up));

  for (int i = 0; i < plan.end; i += 3)
    {
      g_assert_cmpint (next_async (generator, NULL), ==, i);
      g_assert_cmpint (next_blocking (generator, NULL), ==, i + 1);
      g_assert_cmpint (GPOINTER_TO_INT (g_thread_join (g_thread_new ("pull", pull_one, generator))),
                       ==, i + 2);
    }
  expect_all (generator, 0, 0);
}

static gboolean
holds_fewer_than_five (GcogenBuffer *buffer, gpointer refusals)
{
  if (gcogen_buffer_get_size (buffer) < 5)
    return TRUE;
  gate_raise (refusals);
  return FALSE;
}

static void
test_stops_when_full (void)
{
  Gate refusals = { 0 };
  g_autoptr (GcogenBuffer) storage = new_buffer ("ring", 16);
  g_autoptr (GcogenBuffer) buffer =
    gcogen_policy_buffer_new (storage, holds_fewer_than_five, &refusals, NULL);

  for (int i = 0; i < 2; i++)
    {
      Plan plan = { .end = G_MAXINT, .is_watched = TRUE };
      g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
        G_TYPE_INT, i == 0 ? storage : buffer, GCOGEN_THREAD (count_up, &plan, clean_up));

      g_assert_cmpint (next_blocking (generator, NULL), ==, 0);
      gate_wait (i == 0 ? &plan.offered : &refusals, i == 0 ? 16 : 1);
      close_blocking (generator);
      g_assert_cmpint (gate_get (&plan.offered), ==, i == 0 ? 16 : 5);
    }
}

static gboolean
always_full (GcogenBuffer *buffer, gpointer data)
{
  return FALSE;
}

static void
test_always_full (void)
{
  Plan plan = { .end = 50 };
  g_autoptr (GcogenBuffer) storage = new_buffer ("array", 0);
  g_autoptr (GcogenBuffer) buffer = gcogen_policy_buffer_new (storage, always_full, NULL, NULL);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, NULL));

  expect_all (generator, 0, 50);
}

static const char *const words[] = { "a", "longer than the budget", NULL, "b" };

static gboolean
yield_words (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    gcogen_yield_string (co, words[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    gcogen_yield_take_string (co, g_strdup (words[i]));
  return gcogen_yield_span (co, G_TYPE_STRING, words, G_N_ELEMENTS (words));
}

static void
test_over_budget (void)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("budget", 0);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  const char *word;
  gsize count = 0;

  g_object_set (buffer, "max-bytes", (guint64) 4, NULL);
  gcogen_iter_start (&iter, G_TYPE_STRING, buffer, GCOGEN_THREAD (yield_words, NULL, NULL));
  while (gcogen_iter_next_string (&iter, &word, &error))
    g_assert_cmpstr (word, ==, words[count++ % G_N_ELEMENTS (words)]);
  g_assert_no_error (error);
  g_assert_cmpuint (count, ==, 3 * G_N_ELEMENTS (words));
}

static void
test_latest (void)
{
  Plan plan = { .end = 20000 };
  g_autoptr (GcogenBuffer) buffer = new_buffer ("latest", 4);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  guint64 n_dropped;
  int count = 0;
  int last = -1;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, clean_up));
  for (; gcogen_iter_next_int (&iter, &value, NULL); count++, last = value)
    {
      /* It ends though the consumer takes nothing more. */
      gate_wait (&plan.cleaned, 1);
      g_assert_cmpint (value, >, last);
    }

  g_object_get (buffer, "dropped", &n_dropped, NULL);
  g_assert_cmpint (last, ==, plan.end - 1);
  g_assert_cmpint (count, <=, 8);
  g_assert_cmpuint (count + n_dropped, ==, plan.end);
}

static gboolean
count_from (GcogenCoroutine *co, gpointer first, GError **error)
{
  for (int i = 0; i < 100 && gcogen_yield_int (co, GPOINTER_TO_INT (first) + i); i++)
    if (i == 50 && !gcogen_sleep (co, 1, error))
      return FALSE;
  return TRUE;
}

static gboolean
do_nothing (gpointer user_data, GCancellable *cancellable, GError **error)
{
  return TRUE;
}

static gboolean
note_thread (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_task_set_result (co, g_thread_self (), NULL);
  return TRUE;
}

static void
await_in_every_way (GcogenCoroutine *co)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data ("abc", 3, NULL);
  g_autoptr (GcogenTask) child =
    gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (note_thread, NULL, NULL));
  g_autoptr (GError) error = NULL;
  gpointer thread;
  gint64 outer;

  g_input_stream_skip_async (stream, 2, G_PRIORITY_DEFAULT, GCOGEN_ASYNC (co));
  g_assert_cmpint (g_input_stream_skip_finish (stream, gcogen_await (co), NULL), ==, 2);
  g_assert_true (gcogen_await_thread (co, do_nothing, NULL, NULL));
  g_assert_true (gcogen_join (co, child, &thread, NULL));
  g_assert_true (thread == g_thread_self ());

  outer = gcogen_timeout_begin (co, 1);
  g_assert_false (gcogen_sleep (co, G_TIME_SPAN_HOUR, &error));
  gcogen_timeout_end (co, outer, &error);
  expect_error (&error, G_IO_ERROR_TIMED_OUT);
}

static gboolean
yield_in_every_way (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan plan = { .fails = TRUE };
  g_autoptr (GcogenGenerator) fiber = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_FIBER (count_from, GINT_TO_POINTER (1001), NULL));
  g_autoptr (GcogenGenerator) thread = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_THREAD (count_from, GINT_TO_POINTER (1101), NULL));
  g_autoptr (GcogenGenerator) failing =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (count_up, &plan, NULL));
  GValue value = G_VALUE_INIT;
  int span[1000];

  for (int i = 0; i < 1000; i++)
    span[i] = i;
  g_value_set_double (g_value_init (&value, G_TYPE_DOUBLE), 1000);

  g_assert_true (gcogen_yield_span (co, G_TYPE_INT, span, 1000));
  await_in_every_way (co);
  g_assert_true (gcogen_yield_value (co, &value));
  g_assert_true (gcogen_flush (co));
  g_assert_true (gcogen_yield_from (co, fiber, NULL));
  g_assert_true (gcogen_yield_from (co, thread, NULL));
  g_assert_false (gcogen_yield_from (co, failing, error));
  expect_error (error, G_IO_ERROR_INVALID_DATA);
  g_assert_true (gcogen_yield_int (co, 1201));
  g_assert_false (gcogen_yield_string (co, "the wrong type"));
  return TRUE;
}

static void
test_yields_and_awaits (void)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 16);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (yield_in_every_way, NULL, NULL));
  g_autoptr (GError) error = NULL;

  expect_rest (generator, 0, 1202, &error);
  expect_error (&error, G_IO_ERROR_INVALID_ARGUMENT);
}

/* Element i comes once the gate is at i. After 3 it flushes, and after 4 it awaits. */
static gboolean
yield_when_told (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan *plan = user_data;

  for (int i = 0; i <= 4; i++)
    {
      gate_wait (&plan->go, i);
      gcogen_yield_int (co, i);
      gate_raise (&plan->offered);
      if (i == 3)
        gcogen_flush (co);
    }
  return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

typedef struct
{
  GcogenScheduler *manual;
  GcogenGenerator *generator;
  int count;
} Consumer;

static gboolean
count_elements (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Consumer *consumer = user_data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_init (&iter, consumer->generator);
  while (consumer->count < 5 && gcogen_iter_next_int (&iter, &value, error))
    g_assert_cmpint (value, ==, consumer->count++);
  return TRUE;
}

/* The clock stands still meanwhile. */
static void
wait_for_count (Consumer *consumer, int count)
{
  gboolean has_run;

  g_signal_emit_by_name (consumer->manual, "run-until-idle");
  while (consumer->count < count)
    g_signal_emit_by_name (consumer->manual, "wait", &has_run);
  g_signal_emit_by_name (consumer->manual, "run-until-idle");
}

static void
test_latency (void)
{
  Plan plan = { 0 };
  g_autoptr (GcogenScheduler) manual = new_scheduler ("manual");
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (yield_when_told, &plan, NULL));
  Consumer consumer = { manual, generator };
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (manual, GCOGEN_FIBER (count_elements, &consumer, NULL));

  gcogen_generator_set_latency (generator, G_TIME_SPAN_SECOND);
  wait_for_count (&consumer, 1);

  /* The producer is stuck after an element. */
  gate_raise (&plan.go);
  gate_wait (&plan.offered, 2);
  g_signal_emit_by_name (manual, "advance", G_TIME_SPAN_SECOND);
  g_assert_cmpint (consumer.count, ==, 2);

  /* An idle consumer runs out of timers, and is then told of the next element at once. */
  g_signal_emit_by_name (manual, "run-all");
  g_assert_cmpint (gcogen_scheduler_get_time (manual), <=, 3 * G_TIME_SPAN_SECOND);
  for (int count = 3; count <= 5; count++)
    {
      gate_raise (&plan.go);
      wait_for_count (&consumer, count);
    }
  g_assert_true (gcogen_task_is_done (task));
  close_blocking (generator);
}

static gboolean
count_allocations (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan plan = { .end = G_MAXINT };
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 256);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gsize fewest = G_MAXSIZE;
  int value;

  /* A pool or a queue may have its first use in any one round. */
  gcogen_iter_start (&iter, G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, NULL));
  for (int round = 0; round < 5 && fewest > 0; round++)
    {
      test_allocations_begin ();
      for (int i = 0; i < 50000; i++)
        g_assert_true (gcogen_iter_next_int (&iter, &value, NULL));
      fewest = test_allocations_end ();
    }
  g_assert_cmpuint (fewest, ==, 0);
  return TRUE;
}

static void
test_no_allocation (void)
{
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (NULL, GCOGEN_FIBER (count_allocations, NULL, NULL));

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
}

static void
test_no_allocation_blocking (void)
{
  count_allocations (NULL, NULL, NULL);
}

/* A context that nobody runs stops the pull. A strand on the producer's own scheduler does not. */
static gboolean
pull_from_own_thread (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan plan = { .end = 3 };
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (gcogen_coroutine_get_scheduler (co));
  g_autoptr (GcogenGenerator) first =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (count_up, &plan, NULL));
  g_autoptr (GcogenGenerator) second =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (count_up, &plan, NULL));
  g_autoptr (GcogenGenerator) on_strand = gcogen_generator_run_on (first, strand, NULL);
  g_autoptr (GcogenGenerator) on_context =
    gcogen_generator_run_on (second, gcogen_scheduler_get_for_context (context), NULL);

  expect_all (on_strand, 0, 3);

  g_assert_true (g_main_context_acquire (context));
  expect_rest (on_context, 0, 0, error);
  expect_error (error, G_IO_ERROR_WOULD_BLOCK);
  while (g_main_context_iteration (context, FALSE))
    ;
  g_main_context_release (context);
  expect_all (on_context, 0, 3);
  return TRUE;
}

static void
test_stuck_pull (void)
{
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (pull_from_own_thread, NULL, NULL));

  expect_all (generator, 0, 0);
}

static void
test_cancel_race (void)
{
  Plan plan = { .end = G_MAXINT };
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 8);
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, NULL));

  race_with_cancellation (generator, 100000);
  close_blocking (generator);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/thread/keeps-order/default", NULL, test_order);
  g_test_add_data_func ("/thread/keeps-order/ring", "ring", test_order);
  g_test_add_data_func ("/thread/keeps-order/array", "array", test_order);
  g_test_add_data_func ("/thread/keeps-order/budget", "budget", test_order);
  g_test_add_func ("/thread/error-comes-last", test_error_comes_last);
  g_test_add_func ("/thread/pulls-mix-on-any-thread", test_mixed_pulls);
  g_test_add_func ("/thread/fills-the-buffer-then-stops", test_stops_when_full);
  g_test_add_func ("/thread/always-full-buffer", test_always_full);
  g_test_add_func ("/thread/element-over-the-budget", test_over_budget);
  g_test_add_func ("/thread/latest-never-blocks", test_latest);
  g_test_add_func ("/thread/yields-and-awaits-as-a-fiber", test_yields_and_awaits);
  g_test_add_func ("/thread/partial-batch-within-the-latency", test_latency);
  g_test_add_func ("/thread/allocates-nothing", test_no_allocation);
  g_test_add_func ("/thread/allocates-nothing-for-a-blocking-consumer",
                   test_no_allocation_blocking);
  g_test_add_func ("/thread/stuck-pull-would-block", test_stuck_pull);
  g_test_add_func ("/thread/cancellation-loses-nothing", test_cancel_race);
  return g_test_run ();
}
