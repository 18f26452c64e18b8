/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "threads.h"

static Plan plan;

static GcogenGenerator *
run_on (GcogenScheduler *scheduler, guint capacity, GcogenFiberFunc func)
{
  g_autoptr (GcogenBuffer) buffer = capacity > 0 ? new_buffer ("ring", capacity) : NULL;
  g_autoptr (GcogenGenerator) upstream =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (func, &plan, clean_up));

  return gcogen_generator_run_on (upstream, scheduler, buffer);
}

static void
test_order (void)
{
  static const guint capacities[] = { 0, 1, 2, 16 };
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (pool);

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (capacities); i++)
    {
      g_autoptr (GcogenGenerator) generator =
        run_on (i % 2 == 0 ? pool : strand, capacities[i / 2], count_up);
      g_autoptr (GError) error = NULL;

      plan = (Plan) { .end = 2000, .fails = TRUE };
      g_assert_cmpint (next_async (generator, NULL), ==, 0);
      expect_rest (generator, 1, plan.end, &error);
      expect_error (&error, G_IO_ERROR_INVALID_DATA);
      g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
      g_assert_true (plan.ran_on != g_thread_self () && plan.cleaned_on == plan.ran_on);
    }
}

static int
next_by_stepping (GcogenGenerator *generator, GcogenScheduler *manual, GError **error)
{
  GAsyncResult *result = NULL;

  gcogen_generator_next_async (generator, NULL, keep_result, &result);
  run_what_is_ready ();
  g_signal_emit_by_name (manual, "run-until-idle");
  return finish_next (generator, &result, error);
}

static void
test_prefetch (void)
{
  g_autoptr (GcogenScheduler) manual = new_scheduler ("manual");
  GcogenGenerator *generator = run_on (manual, 16, count_up);
  g_autoptr (GError) error = NULL;

  plan = (Plan) { .end = G_MAXINT, .is_watched = TRUE };
  g_object_set (manual, "preempt-probability", 0.5, NULL);
  g_signal_emit_by_name (manual, "run-all");
  g_assert_cmpint (gate_get (&plan.started), ==, 0);

  for (int i = 0; i < 100; i++)
    {
      g_assert_cmpint (next_by_stepping (generator, manual, NULL), ==, i);
      g_assert_cmpint (gate_get (&plan.offered), ==, i / 8 * 8 + 16);
    }

  /* Nobody steps the scheduler while this thread blocks. */
  expect_rest (generator, 100, 112, &error);
  expect_error (&error, G_IO_ERROR_WOULD_BLOCK);
  g_assert_cmpint (next_by_stepping (generator, manual, NULL), ==, 112);

  g_object_unref (generator);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 0);
  g_signal_emit_by_name (manual, "run-until-idle");
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
}

static void
test_never_started (void)
{
  g_autoptr (GcogenScheduler) manual = new_scheduler ("manual");

  plan = (Plan) { .end = 1 };
  g_object_unref (run_on (manual, 0, count_up));
  g_assert_cmpint (gate_get (&plan.started), ==, 0);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
}

static gboolean
yield_then_wait (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  plan.ran_on = g_thread_self ();
  return gcogen_yield_int (co, 0) && gcogen_yield_int (co, 1)
         && gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

static void
test_close (void)
{
  for (int how = 0; how < 3; how++)
    {
      GcogenScheduler *pool = new_scheduler ("thread-pool");
      GcogenGenerator *generator = run_on (pool, 100, yield_then_wait);

      plan = (Plan) { 0 };
      g_object_unref (pool);
      gcogen_generator_set_latency (generator, G_TIME_SPAN_DAY);
      g_assert_cmpint (next_blocking (generator, NULL), ==, 0);
      g_assert_cmpint (next_blocking (generator, NULL), ==, 1);

      if (how == 0)
        {
          close_blocking (generator);
          g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
        }
      if (how == 1)
        unref_on_thread (generator);
      else
        g_object_unref (generator);
      gate_wait (&plan.cleaned, 1);
      g_assert_true (plan.cleaned_on == plan.ran_on);
    }
}

static gboolean
yield_then_block (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < 3 && gcogen_yield_int (co, i); i++)
    gate_wait (&plan.go, i + 1);
  return TRUE;
}

static void
test_stuck (void)
{
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  g_autoptr (GcogenGenerator) generator = run_on (pool, 100, yield_then_block);

  plan = (Plan) { 0 };
  for (int i = 0; i < 3; i++)
    {
      g_assert_cmpint (next_blocking (generator, NULL), ==, i);
      gate_raise (&plan.go);
    }
  expect_all (generator, 0, 0);
}

static void
test_shutdown (void)
{
  for (int n_pulls = 0; n_pulls <= 2; n_pulls += 2)
    {
      g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
      g_autoptr (GcogenGenerator) generator = run_on (pool, 4, yield_then_wait);
      g_autoptr (GError) error = NULL;

      plan = (Plan) { 0 };
      for (int i = 0; i < n_pulls; i++)
        g_assert_cmpint (next_async (generator, NULL), ==, i);
      gcogen_scheduler_shutdown (pool);
      g_assert_cmpint (next_async (generator, &error), ==, -1);
      expect_error (&error, G_IO_ERROR_CLOSED);
      g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
    }
}

static gboolean
yield_numerals (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  char text[16];

  for (int i = 0; i < 1000; i++)
    {
      g_snprintf (text, sizeof text, "%d", i);
      if (!(i % 2 == 0 ? gcogen_yield_string (co, text)
                       : gcogen_yield_take_string (co, g_strdup (text))))
        break;
    }
  return TRUE;
}

static void
test_strings (void)
{
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  g_autoptr (GcogenGenerator) upstream =
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (yield_numerals, NULL, NULL));
  g_autoptr (GcogenGenerator) generator = gcogen_generator_run_on (upstream, pool, NULL);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const char *text = NULL;

  gcogen_iter_init (&iter, generator);
  for (int i = 0; i < 500; i++)
    {
      g_assert_true (gcogen_iter_next_string (&iter, &text, NULL));
      g_assert_cmpint (g_ascii_strtoll (text, NULL, 10), ==, i);
    }
  close_blocking (generator);
}

static void
test_cancel_race (void)
{
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  g_autoptr (GcogenGenerator) generator = run_on (pool, 8, count_up);

  plan = (Plan) { .end = G_MAXINT };
  race_with_cancellation (generator, 5000);
  close_blocking (generator);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/run-on/keeps-order-and-affinity", test_order);
  g_test_add_func ("/run-on/fills-the-buffer-then-stops", test_prefetch);
  g_test_add_func ("/run-on/never-started", test_never_started);
  g_test_add_func ("/run-on/cleans-up-on-its-scheduler", test_close);
  g_test_add_func ("/run-on/delivers-while-upstream-is-stuck", test_stuck);
  g_test_add_func ("/run-on/scheduler-shuts-down", test_shutdown);
  g_test_add_func ("/run-on/keeps-borrowed-elements", test_strings);
  g_test_add_func ("/run-on/cancellation-loses-nothing", test_cancel_race);
  return g_test_run ();
}
