/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each consumer is a task on the default main context, so preemption is live. */

#include "core-producers.h"

#define ARRAY_CAPACITY 1024

typedef struct
{
  gsize n;
  GcogenBuffer *buffer;
  GcogenBody body;
  guint64 sum;
} Job;

static guint64
sum_ints (GcogenIter *iter, GError **error)
{
  guint64 sum = 0;
  int value;

  while (gcogen_iter_next_int (iter, &value, error))
    sum += value;
  return sum;
}

static gboolean
sum_one_by_one (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  gcogen_iter_start (&iter, G_TYPE_INT, job->buffer, job->body);
  job->sum = sum_ints (&iter, error);
  return *error == NULL;
}

static gboolean
sum_short_runs (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;

  for (gsize done = 0; done < job->n && *error == NULL; done += BENCH_SHORT_LENGTH)
    {
      Count count = { (int) MIN (BENCH_SHORT_LENGTH, job->n - done) };
      GcogenIter iter;

      gcogen_iter_start (&iter, G_TYPE_INT, job->buffer, GCOGEN_FRAME (count_frame, &count, NULL));
      job->sum += sum_ints (&iter, error);
      gcogen_iter_clear (&iter);
    }
  return *error == NULL;
}

/* At -O2, gcc 12 vectorises only a loop whose length it knows. */
static guint64
sum_batch (const int *values, gsize n_values)
{
  guint64 sum = 0;
  gsize i = 0;

  for (; i + 256 <= n_values; i += 256)
#pragma GCC unroll 8
    for (gsize j = 0; j < 256; j++)
      sum += (guint) values[i + j];
  for (; i < n_values; i++)
    sum += (guint) values[i];
  return sum;
}

static gboolean
sum_by_batch (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const int *values;
  gsize n_values;

  gcogen_iter_start (&iter, G_TYPE_INT, job->buffer, job->body);
  while ((values = gcogen_iter_next_batch (&iter, int, G_TYPE_INT, &n_values, error)) != NULL)
    job->sum += sum_batch (values, n_values);
  return *error == NULL;
}

static GcogenBuffer *
make_buffer (const char *name, guint capacity)
{
  g_autoptr (GError) error = NULL;
  GcogenBuffer *buffer = gcogen_buffer_new (name, capacity, &error);

  bench_check (error);
  return buffer;
}

/* Takes @buffer. */
static guint64
run_task (GcogenFiberFunc consumer, gsize n, GcogenBuffer *buffer, GcogenBody body)
{
  Job job = { n, buffer, body };
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, GCOGEN_FIBER (consumer, &job, NULL));

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  g_clear_object (&buffer);
  return job.sum;
}

#define FRAME_OF_INTS GCOGEN_FRAME (count_frame, &(Count){ (int) n }, NULL)
#define FIBER_OF_INTS GCOGEN_FIBER (count_fiber, GSIZE_TO_POINTER (n), NULL)

#define DEFINE_SIDE(name, consumer, buffer, body)                                                  \
  static guint64 name (gsize n)                                                                    \
  {                                                                                                \
    return run_task (consumer, n, buffer, body);                                                   \
  }

/* clang-format off */
DEFINE_SIDE (frame_unbuffered, sum_one_by_one, NULL, FRAME_OF_INTS)
DEFINE_SIDE (frame_ring16, sum_one_by_one, make_buffer ("ring", 16), FRAME_OF_INTS)
DEFINE_SIDE (fiber_ring16, sum_one_by_one, make_buffer ("ring", 16), FIBER_OF_INTS)
DEFINE_SIDE (fiber_default, sum_one_by_one, make_buffer ("ring", 0), FIBER_OF_INTS)
DEFINE_SIDE (fiber_unbuffered, sum_one_by_one, NULL, FIBER_OF_INTS)
DEFINE_SIDE (short_unbuffered, sum_short_runs, NULL, (GcogenBody){ 0 })
DEFINE_SIDE (short_ring16, sum_short_runs, make_buffer ("ring", 16), (GcogenBody){ 0 })
DEFINE_SIDE (span, sum_by_batch, NULL, GCOGEN_FRAME (span_frame, (&(Spans){ { (int) n }, bench_span_array () }), NULL))
DEFINE_SIDE (array, sum_one_by_one, make_buffer ("array", ARRAY_CAPACITY), FRAME_OF_INTS)
DEFINE_SIDE (array_peer, sum_one_by_one, make_buffer ("ring", ARRAY_CAPACITY), FRAME_OF_INTS)
DEFINE_SIDE (tree_fiber, sum_one_by_one, make_buffer ("ring", 0), GCOGEN_FIBER (walk_fiber, NULL, NULL))
DEFINE_SIDE (tree_nested, sum_one_by_one, make_buffer ("ring", 0),
             GCOGEN_FRAME (walk_frame, &(Walk){ bench_tree_root () }, NULL))
/* clang-format on */

static gboolean
add (gconstpointer element, gpointer user_data)
{
  ((Job *) user_data)->sum += *(const int *) element;
  return TRUE;
}

static gboolean
add_value (const GValue *value, gpointer user_data)
{
  ((Job *) user_data)->sum += g_value_get_int (value);
  return TRUE;
}

static void
on_summed (GObject *source, GAsyncResult *result, gpointer loop)
{
  g_autoptr (GError) error = NULL;

  gcogen_generator_foreach_finish (GCOGEN_GENERATOR (source), result, &error);
  bench_check (error);
  g_main_loop_quit (loop);
}

static guint64
sum_under_a_loop (gsize n, gboolean is_raw)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GcogenBuffer) ring = make_buffer ("ring", 0);
  g_autoptr (GcogenGenerator) ints = gcogen_generator_new (G_TYPE_INT, ring, FIBER_OF_INTS);
  Job job = { n };

  if (is_raw)
    gcogen_generator_foreach_raw_async (ints, G_TYPE_INT, add, &job, NULL, NULL, on_summed, loop);
  else
    gcogen_generator_foreach_async (ints, add_value, &job, NULL, NULL, on_summed, loop);
  g_main_loop_run (loop);
  return job.sum;
}

static guint64
foreach_async (gsize n)
{
  return sum_under_a_loop (n, TRUE);
}

static guint64
foreach_values (gsize n)
{
  return sum_under_a_loop (n, FALSE);
}

int
main (int argc, char **argv)
{
  static const BenchSide sides[] = {
    { "frame-unbuffered", &bench_ints, frame_unbuffered },
    { "frame-ring16", &bench_ints, frame_ring16 },
    { "fiber-ring16", &bench_ints, fiber_ring16 },
    { "fiber-default", &bench_ints, fiber_default },
    { "fiber-unbuffered", &bench_ints, fiber_unbuffered },
    { "short-unbuffered", &bench_short_runs, short_unbuffered },
    { "short-ring16", &bench_short_runs, short_ring16 },
    { "span", &bench_spans, span },
    { "array", &bench_ints, array },
    { "array-peer", &bench_ints, array_peer },
    { "tree-fiber", &bench_tree, tree_fiber, bench_tree_set_up },
    { "tree-nested", &bench_tree, tree_nested, bench_tree_set_up },
    { "foreach-async", &bench_ints, foreach_async },
    { "foreach-values", &bench_ints, foreach_values },
  };

  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
