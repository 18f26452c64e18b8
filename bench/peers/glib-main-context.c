/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Ways to get elements to a callback on the main context. */
#include "glib-sides.h"

#include <bench-owned.h>

static struct
{
  guint64 sum;
  gsize left;
  GAsyncQueue *queue;
} consumer;

static void
expect (gsize n)
{
  consumer.sum = 0;
  consumer.left = n;
}

static void
receive (guint64 value)
{
  consumer.sum += value;
  consumer.left--;
}

static guint64
wait_for_all (void)
{
  while (consumer.left > 0)
    g_main_context_iteration (NULL, TRUE);
  return consumer.sum;
}

static void
on_next (GObject *source, GAsyncResult *result, gpointer counter)
{
  g_autoptr (GError) error = NULL;

  receive (counter_next_finish (result, &error));
  bench_check (error);
  if (consumer.left > 0)
    counter_next_async (counter, on_next, counter);
}

guint64
run_task (gsize n)
{
  Counter counter = { .end = (int) n };

  expect (n);
  counter_next_async (&counter, on_next, &counter);
  return wait_for_all ();
}

static gboolean
queue_prepare (GSource *source, int *timeout)
{
  return g_async_queue_length (consumer.queue) > 0;
}

static gboolean
dispatch_ints (GSource *source, GSourceFunc callback, gpointer user_data)
{
  gpointer item;

  g_async_queue_lock (consumer.queue);
  while ((item = g_async_queue_try_pop_unlocked (consumer.queue)) != NULL)
    receive (GPOINTER_TO_SIZE (item) - 1);
  g_async_queue_unlock (consumer.queue);
  return G_SOURCE_CONTINUE;
}

/* The strings are read and freed outside the lock, so that the producer can go on. */
static gboolean
dispatch_strings (GSource *source, GSourceFunc callback, gpointer user_data)
{
  char *strings[256];
  gsize n = 0;

  g_async_queue_lock (consumer.queue);
  while (n < G_N_ELEMENTS (strings)
         && (strings[n] = g_async_queue_try_pop_unlocked (consumer.queue)) != NULL)
    n++;
  g_async_queue_unlock (consumer.queue);

  for (gsize i = 0; i < n; i++)
    {
      receive (bench_string_checksum (strings[i]));
      g_free (strings[i]);
    }
  return G_SOURCE_CONTINUE;
}

static guint64
drain_queue (gsize n, GSourceFuncs *funcs, GThread *(*start) (GAsyncQueue *queue, gsize n))
{
  g_autoptr (GAsyncQueue) queue = g_async_queue_new ();
  g_autoptr (GSource) source = g_source_new (funcs, sizeof (GSource));

  expect (n);
  consumer.queue = queue;
  g_source_attach (source, NULL);

  GThread *thread = start (queue, n);
  guint64 sum = wait_for_all ();

  g_thread_join (thread);
  g_source_destroy (source);
  return sum;
}

guint64
run_async_queue (gsize n)
{
  static GSourceFuncs funcs = { .prepare = queue_prepare, .dispatch = dispatch_ints };

  return drain_queue (n, &funcs, push_ints_from_thread);
}

guint64
run_string_queue (gsize n)
{
  static GSourceFuncs funcs = { .prepare = queue_prepare, .dispatch = dispatch_strings };

  return drain_queue (n, &funcs, push_strings_from_thread);
}

static gboolean
on_string (gpointer string)
{
  receive (bench_string_checksum (string));
  return G_SOURCE_REMOVE;
}

guint64
run_invoke (gsize n)
{
  expect (n);
  /* Or the producer could acquire the context between iterations, and call on_string() itself. */
  g_main_context_acquire (NULL);

  GThread *thread = invoke_strings_from_thread (on_string, n);
  guint64 sum = wait_for_all ();

  g_thread_join (thread);
  g_main_context_release (NULL);
  return sum;
}
