/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each consumer is a task on the default main context. */

#include "producing.h"

#include <bench-owned.h>
#include <gcogen/gcogen.h>

typedef struct
{
  gsize n;
  guint64 *sum;
  gsize i;
  GcogenTask *child;
  GcogenFiberFunc producer;
} Job;

static void
run_task (GcogenBody body)
{
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, body);

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
}

static GcogenStep
add (GcogenCoroutine *co, gpointer state)
{
  Job *job = state;

  GCOGEN_BEGIN (co);
  *job->sum += job->i;
  GCOGEN_END (co);
}

static GcogenStep
spawn_and_join (GcogenCoroutine *co, gpointer state)
{
  Job *job = state;
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  for (; job->i < job->n; job->i++)
    {
      job->child = gcogen_task_spawn_child (co, NULL, GCOGEN_FRAME (add, job, NULL));
      GCOGEN_AWAIT (co, gcogen_join (co, job->child, NULL, &error));
      gcogen_task_unref (job->child);
      if (error != NULL)
        GCOGEN_FAIL (co, error);
    }
  GCOGEN_END (co);
}

guint64
run_spawn (gsize n)
{
  guint64 sum = 0;
  Job job = { n, &sum };

  run_task (GCOGEN_FRAME (spawn_and_join, &job, NULL));
  return sum;
}

static gboolean
produce_ints (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  int end = (int) ((Job *) user_data)->n;

  for (int i = 0; i < end; i++)
    if (!gcogen_yield_int (co, i))
      break;
  return TRUE;
}

static gboolean
consume_ints (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  guint64 sum = 0;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_THREAD (produce_ints, user_data, NULL));
  while (gcogen_iter_next_int (&iter, &value, error))
    sum += value;
  *((Job *) user_data)->sum = sum;
  return *error == NULL;
}

guint64
run_thread_ints (gsize n)
{
  guint64 sum = 0;
  Job job = { n, &sum };

  run_task (GCOGEN_FIBER (consume_ints, &job, NULL));
  return sum;
}

static gboolean
produce_strings (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gsize n = ((Job *) user_data)->n;

  for (gsize i = 0; i < n; i++)
    if (!gcogen_yield_take_string (co, bench_string_new (i)))
      break;
  return TRUE;
}

static gboolean
lend_strings (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gsize n = ((Job *) user_data)->n;

  for (gsize i = 0; i < n; i++)
    if (!gcogen_yield_string (co, bench_string_lend (i)))
      break;
  return TRUE;
}

static gboolean
consume_strings (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  guint64 sum = 0;
  const char *value;

  gcogen_iter_start (&iter, G_TYPE_STRING, NULL,
                     GCOGEN_THREAD (((Job *) user_data)->producer, user_data, NULL));
  while (gcogen_iter_next_string (&iter, &value, error))
    sum += bench_string_checksum (value);
  *((Job *) user_data)->sum = sum;
  return *error == NULL;
}

static guint64
sum_strings_from (GcogenFiberFunc producer, gsize n)
{
  guint64 sum = 0;
  Job job = { n, &sum, .producer = producer };

  run_task (GCOGEN_FIBER (consume_strings, &job, NULL));
  return sum;
}

guint64
run_thread_strings (gsize n)
{
  return sum_strings_from (produce_strings, n);
}

guint64
run_thread_strings_lent (gsize n)
{
  return sum_strings_from (lend_strings, n);
}
