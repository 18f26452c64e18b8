/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each consumer is a task on the default main context, so preemption is live. */

#include "operators-stages.h"

typedef struct
{
  GcogenGenerator *generator;
  guint64 checksum;
} Job;

static gboolean
add_up (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  guint64 sum = 0;
  int value;

  gcogen_iter_init (&iter, job->generator);
  while (gcogen_iter_next_int (&iter, &value, error))
    sum += value;
  job->checksum = sum;
  return *error == NULL;
}

static gboolean
fold_in_order (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Job *job = user_data;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_init (&iter, job->generator);
  while (gcogen_iter_next_int (&iter, &value, error))
    job->checksum = bench_heavy_fold (job->checksum, value);
  return *error == NULL;
}

/* Takes @generator. */
static guint64
consume (GcogenFiberFunc consumer, GcogenGenerator *generator)
{
  Job job = { generator };
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, GCOGEN_FIBER (consumer, &job, NULL));

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  g_object_unref (generator);
  return job.checksum;
}

static guint64
pipeline (gsize n)
{
  g_autoptr (GcogenGenerator) ints = count_to (bench_pipeline_source_length (n));
  g_autoptr (GcogenGenerator) passed = map_and_filter (ints);

  return consume (add_up, gcogen_generator_take (passed, bench_pipeline_take (n)));
}

static guint64
pipeline_raw (gsize n)
{
  g_autoptr (GcogenGenerator) ints = count_to (bench_pipeline_source_length (n));
  g_autoptr (GcogenGenerator) mapped =
    gcogen_generator_map_raw (ints, G_TYPE_INT, G_TYPE_INT, light_map, NULL, NULL);
  g_autoptr (GcogenGenerator) passed =
    gcogen_generator_filter_raw (mapped, G_TYPE_INT, light_filter, NULL, NULL);

  return consume (add_up, gcogen_generator_take (passed, bench_pipeline_take (n)));
}

static guint64
pipeline_values (gsize n)
{
  g_autoptr (GcogenGenerator) ints = count_to (bench_pipeline_source_length (n));
  g_autoptr (GcogenGenerator) mapped =
    gcogen_generator_map (ints, G_TYPE_INT, light_map_value, NULL, NULL);
  g_autoptr (GcogenGenerator) passed =
    gcogen_generator_filter (mapped, light_filter_value, NULL, NULL);

  return consume (add_up, gcogen_generator_take (passed, bench_pipeline_take (n)));
}

static guint64
serial_map (gsize n)
{
  g_autoptr (GcogenGenerator) ints = count_to (n);

  return consume (fold_in_order,
                  gcogen_generator_map_raw (ints, G_TYPE_INT, G_TYPE_INT, heavy_map, NULL, NULL));
}

static guint64
parallel_map (gsize n)
{
  g_autoptr (GcogenGenerator) ints = count_to (n);

  return consume (fold_in_order,
                  gcogen_generator_parallel_map_raw (ints, G_TYPE_INT, G_TYPE_INT, NULL,
                                                     BENCH_THREADS, 0, heavy_map, NULL, NULL));
}

static guint64
one_consumer (gsize n)
{
  return consume (add_up, count_to (n));
}

static guint64
tee (gsize n)
{
  g_autoptr (GcogenGenerator) ints = count_to (n);
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (ints, 2, 0);
  Job other = { branches->pdata[0] };
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, GCOGEN_FIBER (add_up, &other, NULL));
  guint64 checksum = consume (add_up, g_object_ref (branches->pdata[1]));

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  return checksum == other.checksum ? checksum : 0;
}

int
main (int argc, char **argv)
{
  static const BenchSide sides[] = {
    { "pipeline", &bench_pipeline, pipeline },
    { "pipeline-raw", &bench_pipeline, pipeline_raw },
    { "pipeline-values", &bench_pipeline, pipeline_values },
    { "parallel-map", &bench_heavy, parallel_map },
    { "tee", &bench_ints, tee },
    { "one-consumer", &bench_ints, one_consumer },
    { "serial-map", &bench_heavy, serial_map },
  };

  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
