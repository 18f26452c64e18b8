/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each element arrives once and in order, through every way to consume. */

#include "support/play.h"

#include <stdlib.h>

typedef struct
{
  const char *script;
  int n_elements;
  gboolean fails;
} Script;

static const Script scripts[] = {
  { "", 0 },
  { "y3", 3 },
  { "y7", 7 },
  { "y16", 16 },
  { "t100", 100 },
  { "y610", 610 },
  { "s610", 610 },
  { "s0 y1 s16 s15 f f v5 s33 t2", 72 },
  { "y5 w1 y20 r s3 w0 r", 28 },
  { "s3 s5 y2 s1 y1 y1 s7 s2", 22 },
  { "e", 0, TRUE },
  { "y7 e", 7, TRUE },
  { "s40 w1 t3 e", 43, TRUE },
};

typedef struct
{
  GcogenGenerator *generator;
  GcogenIter iter;
  int *n_seen;
  GError **error;
} Consumer;

typedef void (*Consume) (GcogenGenerator *generator, int *n_seen, GError **error);

static gboolean
pull_one (GcogenIter *iter, GType type, int *n_seen, GError **error)
{
  const char *text;
  int number = -1;

  if (type == G_TYPE_INT ? !gcogen_iter_next_int (iter, &number, error)
                         : !gcogen_iter_next_string (iter, &text, error))
    return FALSE;
  g_assert_cmpint (type == G_TYPE_INT ? number : strtol (text, NULL, 10), ==, (*n_seen)++);
  return TRUE;
}

static void
by_iter (GcogenGenerator *generator, int *n_seen, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  gcogen_iter_init (&iter, generator);
  while (pull_one (&iter, gcogen_generator_get_element_type (generator), n_seen, error))
    ;
}

static gboolean
iterate_in_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  Consumer *consumer = data;

  by_iter (consumer->generator, consumer->n_seen, consumer->error);
  return TRUE;
}

static void
by_fiber (GcogenGenerator *generator, int *n_seen, GError **error)
{
  Consumer consumer = { generator, GCOGEN_ITER_INIT, n_seen, error };

  play_run_task (GCOGEN_FIBER (iterate_in_fiber, &consumer, NULL));
}

static GcogenStep
iterate_in_frame (GcogenCoroutine *co, gpointer state)
{
  Consumer *self = state;
  GType type = gcogen_generator_get_element_type (self->generator);
  gboolean more;

  GCOGEN_BEGIN (co);
  gcogen_iter_init (&self->iter, self->generator);
  do
    GCOGEN_AWAIT_ITER (co, &self->iter,
                       more = pull_one (&self->iter, type, self->n_seen, self->error));
  while (more);
  gcogen_iter_clear (&self->iter);
  GCOGEN_END (co);
}

static void
by_frame (GcogenGenerator *generator, int *n_seen, GError **error)
{
  Consumer consumer = { generator, GCOGEN_ITER_INIT, n_seen, error };

  play_run_task (GCOGEN_FRAME (iterate_in_frame, &consumer, NULL));
}

static gboolean
check_value (const GValue *value, gpointer n_seen)
{
  g_assert_cmpint (play_value_to_int (value), ==, (*(int *) n_seen)++);
  return TRUE;
}

static void
by_foreach (GcogenGenerator *generator, int *n_seen, GError **error)
{
  gboolean ok = gcogen_generator_foreach (generator, check_value, n_seen, NULL, error);

  g_assert_true (ok == (*error == NULL));
}

static void
by_foreach_async (GcogenGenerator *generator, int *n_seen, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  gcogen_generator_foreach_async (generator, check_value, n_seen, NULL, NULL, keep_result, &result);
  g_assert_cmpint (*n_seen, ==, 0);
  wait_for_result (&result);
  gcogen_generator_foreach_finish (generator, result, error);
}

static gboolean
check_int (gconstpointer element, gpointer n_seen)
{
  g_assert_cmpint (*(const int *) element, ==, (*(int *) n_seen)++);
  return TRUE;
}

/* Strings are refused, and none of them is lost. */
static void
by_foreach_raw (GcogenGenerator *generator, int *n_seen, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  gcogen_generator_foreach_raw_async (generator, G_TYPE_INT, check_int, n_seen, NULL, NULL,
                                      keep_result, &result);
  wait_for_result (&result);
  gcogen_generator_foreach_finish (generator, result, error);
  if (gcogen_generator_get_element_type (generator) == G_TYPE_INT)
    return;

  g_assert_error (*error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  g_clear_error (error);
  by_foreach_async (generator, n_seen, error);
}

static void
by_next (GcogenGenerator *generator, int *n_seen, GError **error)
{
  for (int number; (number = play_next (generator, error)) >= 0;)
    g_assert_cmpint (number, ==, (*n_seen)++);
}

static void
by_next_async (GcogenGenerator *generator, int *n_seen, GError **error)
{
  for (int number; (number = play_next_async (generator, NULL, error)) >= 0;)
    g_assert_cmpint (number, ==, (*n_seen)++);
}

static gboolean
check_batch (const GValue *values, const gsize *n_values, int *n_seen)
{
  g_assert_cmpuint (*n_values, <=, 23);
  for (gsize i = 0; i < *n_values; i++)
    check_value (&values[i], n_seen);
  return *n_values > 0;
}

static void
by_batch (GcogenGenerator *generator, int *n_seen, GError **error)
{
  gsize n_values;

  while (check_batch (gcogen_generator_next_batch (generator, 23, &n_values, NULL, error),
                      &n_values, n_seen))
    ;
}

static void
by_batch_async (GcogenGenerator *generator, int *n_seen, GError **error)
{
  gsize n_values;

  do
    {
      g_autoptr (GAsyncResult) result = NULL;

      gcogen_generator_next_batch_async (generator, 23, NULL, keep_result, &result);
      wait_for_result (&result);
      check_batch (gcogen_generator_next_batch_finish (generator, result, &n_values, error),
                   &n_values, n_seen);
    }
  while (n_values > 0);
}

static void
check_outcome (const Script *script, const PlayLog *log, int n_seen, const GError *error)
{
  g_assert_cmpint (n_seen, ==, script->n_elements);
  if (script->fails)
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE);
  else
    g_assert_no_error (error);
  g_assert_cmpint (log->n_starts, ==, 1);
  g_assert_cmpint (log->n_cleanups, ==, 1);
}

static void
test_consumers (const PlayKind *kind)
{
  static const Consume consumers[] = {
    by_iter,        by_fiber, by_frame,      by_foreach, by_foreach_async,
    by_foreach_raw, by_next,  by_next_async, by_batch,   by_batch_async,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts) * G_N_ELEMENTS (consumers) * 2; i++)
    {
      const Script *script = &scripts[i / 2 % G_N_ELEMENTS (scripts)];
      Consume consume = consumers[i / 2 / G_N_ELEMENTS (scripts)];
      PlayLog log = { 0 };
      g_autoptr (GcogenGenerator) generator =
        play_new (kind, i % 2 ? G_TYPE_STRING : G_TYPE_INT, script->script, &log);
      g_autoptr (GError) error = NULL;
      int n_seen = 0;

      g_assert_cmpint (log.n_starts, ==, 0);
      consume (generator, &n_seen, &error);
      check_outcome (script, &log, n_seen, error);

      /* After the end or the error comes the end, however often it is asked for. */
      for (int again = 0; again < 2; again++)
        {
          g_clear_error (&error);
          n_seen = 0;
          consume (generator, &n_seen, &error);
          check_outcome (&scripts[0], &log, n_seen, error);
        }
    }
}

static void
test_preempted_at_every_check (const PlayKind *kind)
{
  g_autoptr (GMainContext) context = g_main_context_new ();

  g_object_set (gcogen_scheduler_get_for_context (context), "time-slice", 0, NULL);
  g_main_context_push_thread_default (context);
  test_consumers (kind);
  g_main_context_pop_thread_default (context);
}

static void
test_without_an_object (const PlayKind *kind)
{
  for (gsize i = 0; i < G_N_ELEMENTS (scripts) * 2; i++)
    {
      GType type = i % 2 ? G_TYPE_STRING : G_TYPE_INT;
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
      g_autoptr (GError) error = NULL;
      PlayLog log = { 0 };
      int n_seen = 0;

      play_start (&iter, kind, type, scripts[i / 2].script, &log);
      g_assert_cmpint (log.n_starts, ==, 0);
      while (pull_one (&iter, type, &n_seen, &error))
        ;
      check_outcome (&scripts[i / 2], &log, n_seen, error);

      g_clear_error (&error);
      g_assert_false (pull_one (&iter, type, &n_seen, &error));
      g_assert_no_error (error);
    }
}

/* A consumer that leaves gives back what it has not used. */
static void
test_consumers_take_turns (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_STRING, "y40 s40 t40 *", &log);
  int n_seen = 0;

  while (n_seen < 400)
    {
      GcogenIter iter;

      gcogen_iter_init (&iter, generator);
      for (int i = 0; i < 5; i++)
        g_assert_true (pull_one (&iter, G_TYPE_STRING, &n_seen, NULL));
      gcogen_iter_clear (&iter);
      g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, n_seen++);
      g_assert_cmpint (play_next (generator, NULL), ==, n_seen++);
    }
}

static void
test_batches_come_before_the_error (const PlayKind *kind)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y7 e", &log);
  static const gsize sizes[] = { 5, 2, 0, 0 };

  g_object_set (gcogen_scheduler_get_for_context (context), "time-slice", G_MAXINT, NULL);
  g_main_context_push_thread_default (context);
  for (gsize i = 0; i < G_N_ELEMENTS (sizes); i++)
    {
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GError) error = NULL;
      gsize n_values;

      gcogen_generator_next_batch_async (generator, 5, NULL, keep_result, &result);
      wait_for_result (&result);
      gcogen_generator_next_batch_finish (generator, result, &n_values, &error);
      g_assert_cmpuint (n_values, ==, sizes[i]);
      g_assert_true ((error != NULL) == (i == 2));
    }
  g_main_context_pop_thread_default (context);
}

static void
test_partial_batch_before_a_wait (const PlayKind *kind)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) generator = play_new (kind, G_TYPE_INT, "y1 p", &log);

  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, 0);
}

static void
test_flush_hands_over (const PlayKind *kind)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  PlayLog log = { 0 };
  int n_seen = 0;

  play_start (&iter, kind, G_TYPE_INT, "y1 f y50", &log);
  g_assert_true (pull_one (&iter, G_TYPE_INT, &n_seen, NULL));
  g_assert_cmpint (log.n_yielded, ==, 1);
}

static void
test_back_pressure (const PlayKind *kind)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GcogenBuffer) buffer = play_buffer_new (kind);
  int capacity = buffer != NULL ? (int) gcogen_buffer_get_capacity (buffer) : 1;
  PlayLog log = { 0 };

  play_start (&iter, kind, G_TYPE_INT, "y1 *", &log);
  for (int n_seen = 0; n_seen < 5000;)
    {
      g_assert_true (pull_one (&iter, G_TYPE_INT, &n_seen, NULL));
      g_assert_cmpint (log.n_yielded - n_seen, <, capacity);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  play_add_test ("/order/holds-for-each-consumer", test_consumers);
  play_add_test ("/order/holds-when-preempted-at-every-check", test_preempted_at_every_check);
  play_add_test ("/order/holds-without-an-object", test_without_an_object);
  play_add_test ("/order/holds-when-consumers-take-turns", test_consumers_take_turns);
  play_add_test ("/order/batches-come-before-the-error", test_batches_come_before_the_error);
  play_add_test ("/order/partial-batch-comes-before-a-wait", test_partial_batch_before_a_wait);
  play_add_test ("/order/flush-hands-over", test_flush_hands_over);
  play_add_test ("/order/producer-stays-within-capacity", test_back_pressure);
  return g_test_run ();
}
