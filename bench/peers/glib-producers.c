/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "glib-sides.h"

#include <bench-owned.h>

typedef struct
{
  gsize n;
  GAsyncQueue *queue;
  GSourceFunc receive;
} Job;

void
counter_next_async (Counter *counter, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_task_return_int (task, counter->next < counter->end ? counter->next++ : -1);
}

int
counter_next_finish (GAsyncResult *result, GError **error)
{
  return (int) g_task_propagate_int (G_TASK (result), error);
}

static inline void
push (GAsyncQueue *queue, gpointer item)
{
  g_async_queue_lock (queue);
  gboolean was_empty = g_async_queue_length_unlocked (queue) <= 0;
  g_async_queue_push_unlocked (queue, item);
  g_async_queue_unlock (queue);

  /* The consumer drains the queue, so only its first element needs the system call. */
  if (was_empty)
    g_main_context_wakeup (NULL);
}

static gpointer
push_ints (gpointer data)
{
  g_autofree Job *job = data;

  for (gsize i = 0; i < job->n; i++)
    push (job->queue, GSIZE_TO_POINTER (i + 1));
  return NULL;
}

static gpointer
push_strings (gpointer data)
{
  g_autofree Job *job = data;

  for (gsize i = 0; i < job->n; i++)
    push (job->queue, g_strdup (bench_string_lend (i)));
  return NULL;
}

GThread *
push_strings_from_thread (GAsyncQueue *queue, gsize n)
{
  Job job = { .n = n, .queue = queue };

  return g_thread_new ("producer", push_strings, g_memdup2 (&job, sizeof job));
}

GThread *
push_ints_from_thread (GAsyncQueue *queue, gsize n)
{
  Job job = { .n = n, .queue = queue };

  return g_thread_new ("producer", push_ints, g_memdup2 (&job, sizeof job));
}

static gpointer
invoke_strings (gpointer data)
{
  g_autofree Job *job = data;

  for (gsize i = 0; i < job->n; i++)
    g_main_context_invoke_full (NULL, G_PRIORITY_DEFAULT, job->receive, bench_string_new (i),
                                g_free);
  return NULL;
}

GThread *
invoke_strings_from_thread (GSourceFunc receive, gsize n)
{
  Job job = { .n = n, .receive = receive };

  return g_thread_new ("producer", invoke_strings, g_memdup2 (&job, sizeof job));
}
