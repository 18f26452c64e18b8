/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each consumer is a task on the default main context, so preemption is live. */

#include "core-producers.h"

#define ARRAY_CAPACITY 1024

typedef struct
{
  gsize n;
  GcogenBuffer *buffer;
  GcogenBody body;
  GcogenGenerator *generator;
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

static guint64
sum_generator (GcogenGenerator *generator, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  gcogen_iter_init (&iter, generator);
  return sum_ints (&iter, error);
}

static gboolean
sum_object (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;

  job->sum = sum_generator (job->generator, error);
  return *error == NULL;
}

static gboolean
sum_strings (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  guint64 sum = 0;
  const char *string;

  gcogen_iter_init (&iter, job->generator);
  while (gcogen_iter_next_string (&iter, &string, error))
    sum += bench_string_checksum (string);
  job->sum = sum;
  return *error == NULL;
}

/* A @capacity of 0 means no buffer. */
static GcogenGenerator *
make_generator (GType type, guint capacity, GcogenBody body)
{
  g_autoptr (GcogenBuffer) ring = capacity > 0 ? make_buffer ("ring", capacity) : NULL;

  return gcogen_generator_new (type, ring, body);
}

static gboolean
sum_short_objects (Job *job, guint capacity, GError **error)
{
  for (gsize done = 0; done < job->n && *error == NULL; done += BENCH_SHORT_LENGTH)
    {
      Count count = { (int) MIN (BENCH_SHORT_LENGTH, job->n - done) };
      g_autoptr (GcogenGenerator) ints =
        make_generator (G_TYPE_INT, capacity, GCOGEN_FRAME (count_frame, &count, NULL));

      job->sum += sum_generator (ints, error);
    }
  return *error == NULL;
}

static gboolean
sum_unbuffered_objects (GcogenCoroutine *co, gpointer job, GError **error)
{
  return sum_short_objects (job, 0, error);
}

static gboolean
sum_buffered_objects (GcogenCoroutine *co, gpointer job, GError **error)
{
  return sum_short_objects (job, 16, error);
}

/* Takes the job's buffer and generator. */
static guint64
run_task (GcogenFiberFunc consumer, Job job)
{
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, GCOGEN_FIBER (consumer, &job, NULL));

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  g_clear_object (&job.buffer);
  g_clear_object (&job.generator);
  return job.sum;
}

#define FRAME_OF(func) GCOGEN_FRAME (func, &(Count) { (int) n }, NULL)
#define FIBER_OF(func) GCOGEN_FIBER (func, GSIZE_TO_POINTER (n), NULL)
#define FRAME_OF_INTS FRAME_OF (count_frame)
#define FIBER_OF_INTS FIBER_OF (count_fiber)
#define FRAME_OF_SPANS                                                                             \
  GCOGEN_FRAME (span_frame, (&(Spans) { { (int) n }, bench_span_array () }), NULL)

#define DEFINE_SIDE(name, consumer, buffer, body)                                                  \
  static guint64 name (gsize n)                                                                    \
  {                                                                                                \
    return run_task (consumer, (Job) { n, buffer, body });                                         \
  }

#define DEFINE_OBJECT_SIDE(name, consumer, object)                                                 \
  static guint64 name (gsize n)                                                                    \
  {                                                                                                \
    return run_task (consumer, (Job) { n, .generator = (object) });                                \
  }

/* clang-format off */
DEFINE_SIDE (frame_unbuffered, sum_one_by_one, NULL, FRAME_OF_INTS)
DEFINE_SIDE (frame_ring16, sum_one_by_one, make_buffer ("ring", 16), FRAME_OF_INTS)
DEFINE_SIDE (fiber_ring16, sum_one_by_one, make_buffer ("ring", 16), FIBER_OF_INTS)
DEFINE_SIDE (fiber_default, sum_one_by_one, make_buffer ("ring", 0), FIBER_OF_INTS)
DEFINE_SIDE (fiber_unbuffered, sum_one_by_one, NULL, FIBER_OF_INTS)
DEFINE_SIDE (short_unbuffered, sum_short_runs, NULL, (GcogenBody){ 0 })
DEFINE_SIDE (short_ring16, sum_short_runs, make_buffer ("ring", 16), (GcogenBody){ 0 })
DEFINE_SIDE (span, sum_by_batch, NULL, FRAME_OF_SPANS)
DEFINE_SIDE (array, sum_one_by_one, make_buffer ("array", ARRAY_CAPACITY), FRAME_OF_INTS)
DEFINE_SIDE (array_peer, sum_one_by_one, make_buffer ("ring", ARRAY_CAPACITY), FRAME_OF_INTS)
DEFINE_SIDE (tree_fiber, sum_one_by_one, make_buffer ("ring", 0), GCOGEN_FIBER (walk_fiber, NULL, NULL))
DEFINE_SIDE (tree_nested, sum_one_by_one, make_buffer ("ring", 0),
             GCOGEN_FRAME (walk_frame, &(Walk){ bench_tree_root () }, NULL))
DEFINE_SIDE (tree_unbuffered, sum_one_by_one, NULL, GCOGEN_FIBER (walk_fiber, NULL, NULL))
DEFINE_SIDE (span_ring16, sum_one_by_one, make_buffer ("ring", 16), FRAME_OF_SPANS)
DEFINE_OBJECT_SIDE (short_object, sum_unbuffered_objects, NULL)
DEFINE_OBJECT_SIDE (short_object_ring16, sum_buffered_objects, NULL)
DEFINE_OBJECT_SIDE (pipeline_unbuffered, sum_object,
                    filter_and_map_raw (make_generator (G_TYPE_INT, 0, FRAME_OF_INTS)))
DEFINE_OBJECT_SIDE (pipeline_fiber, sum_object,
                    filter_and_map_raw (make_generator (G_TYPE_INT, 0, FIBER_OF_INTS)))
DEFINE_OBJECT_SIDE (pipeline_values, sum_object,
                    filter_and_map_values (make_generator (G_TYPE_INT, 0, FRAME_OF_INTS)))
DEFINE_OBJECT_SIDE (pipeline_ring16, sum_object,
                    filter_and_map_raw (make_generator (G_TYPE_INT, 16, FIBER_OF_INTS)))
DEFINE_OBJECT_SIDE (strings_taken, sum_strings,
                    make_generator (G_TYPE_STRING, 0, FRAME_OF (give_strings_frame)))
DEFINE_OBJECT_SIDE (strings_taken_fiber, sum_strings,
                    make_generator (G_TYPE_STRING, 0, FIBER_OF (give_strings_fiber)))
DEFINE_OBJECT_SIDE (strings_ring16, sum_strings,
                    make_generator (G_TYPE_STRING, 16, FIBER_OF (lend_strings_fiber)))
/* clang-format on */

static guint64
delegate_unbuffered (gsize n)
{
  g_autoptr (GcogenGenerator) inner = make_generator (G_TYPE_INT, 0, FRAME_OF_INTS);
  GcogenGenerator *outer =
    make_generator (G_TYPE_INT, 0, GCOGEN_FRAME (delegate_frame, &inner, NULL));

  return run_task (sum_object, (Job) { n, .generator = outer });
}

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
    { "tree-unbuffered", &bench_tree, tree_unbuffered, bench_tree_set_up },
    { "span-ring16", &bench_spans, span_ring16 },
    { "short-object", &bench_short_runs, short_object },
    { "short-object-ring16", &bench_short_runs, short_object_ring16 },
    { "pipeline-unbuffered", &bench_filter_map, pipeline_unbuffered },
    { "pipeline-fiber", &bench_filter_map, pipeline_fiber },
    { "pipeline-values", &bench_filter_map, pipeline_values },
    { "pipeline-ring16", &bench_filter_map, pipeline_ring16 },
    { "delegate-unbuffered", &bench_ints, delegate_unbuffered },
    { "strings-taken", &bench_short_strings, strings_taken, bench_strings_set_up },
    { "strings-taken-fiber", &bench_short_strings, strings_taken_fiber, bench_strings_set_up },
    { "strings-ring16", &bench_short_strings, strings_ring16, bench_strings_set_up },
    { "foreach-async", &bench_ints, foreach_async },
    { "foreach-values", &bench_ints, foreach_values },
  };

  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
