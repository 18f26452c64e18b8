/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "marks.h"

#include <dlfcn.h>

static GAsyncQueue *events;
static GAsyncQueue *gate;
static int n_threads_started;
static int n_threads_allowed;

/* Stands in front of GLib's, to count the workers and to refuse them. */
__attribute__ ((visibility ("default"))) GThread *
g_thread_try_new (const char *name, GThreadFunc func, gpointer data, GError **error)
{
  __typeof__ (&g_thread_try_new) real = dlsym (RTLD_NEXT, "g_thread_try_new");

  if (g_str_equal (name, "gcogen-worker"))
    {
      if (g_atomic_int_get (&n_threads_started) >= g_atomic_int_get (&n_threads_allowed))
        {
          g_set_error_literal (error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN, "No more threads");
          return NULL;
        }
      g_atomic_int_inc (&n_threads_started);
    }
  return real (name, func, data, error);
}

static GcogenScheduler *
pool_new (guint n_workers, int n_allowed)
{
  GcogenScheduler *pool = gcogen_scheduler_new ("thread-pool", NULL);

  g_atomic_int_set (&n_threads_started, 0);
  g_atomic_int_set (&n_threads_allowed, n_allowed);
  g_object_set (pool, "workers", n_workers, NULL);
  return pool;
}

static void
send_worker (gpointer user_data)
{
  g_async_queue_push (events, gcogen_scheduler_get_current ());
}

static void
block (gpointer user_data)
{
  send_worker (NULL);
  g_async_queue_pop (gate);
  send_worker (NULL);
}

static gpointer
run_on (GcogenScheduler *scheduler, GcogenSchedulerFunc func, gpointer user_data)
{
  g_assert_true (gcogen_scheduler_post_func (scheduler, func, user_data, NULL, NULL));
  return g_async_queue_pop (events);
}

static void
unblock (void)
{
  g_async_queue_push (gate, gate);
  g_async_queue_pop (events);
}

static void
test_starts_lazily (void)
{
  g_autoptr (GcogenScheduler) pool = pool_new (3, G_MAXINT);
  GcogenScheduler *first;
  GcogenScheduler *second;

  g_assert_cmpint (n_threads_started, ==, 0);
  first = gcogen_scheduler_pin (pool);
  g_assert_cmpint (n_threads_started, ==, 1);
  second = gcogen_scheduler_pin (pool);
  g_assert_true (second != first);
  g_assert_true (gcogen_scheduler_pin (pool) != second);
  g_assert_true (gcogen_scheduler_pin (pool) == first);
  g_assert_cmpint (n_threads_started, ==, 3);
  g_assert_true (run_on (second, send_worker, NULL) == second);
}

static void
test_passes_blocked_workers (void)
{
  g_autoptr (GcogenScheduler) pool = pool_new (3, G_MAXINT);
  gpointer pinned = run_on (gcogen_scheduler_pin (pool), block, NULL);
  gpointer plain = run_on (pool, block, NULL);

  for (guint i = 0; i < 500; i++)
    {
      gpointer worker = run_on (pool, send_worker, NULL);

      g_assert_true (worker != pinned && worker != plain);
    }
  unblock ();
  unblock ();
}

static void
send_exit (gpointer data)
{
  g_async_queue_push (events, data);
}

static void
watch_exit (gpointer user_data)
{
  static GPrivate watch = G_PRIVATE_INIT (send_exit);

  g_private_set (&watch, &events);
  send_worker (NULL);
}

static void
test_worker_outlives_pool (void)
{
  GcogenScheduler *pool = pool_new (2, G_MAXINT);
  GcogenScheduler *worker = g_object_ref (gcogen_scheduler_pin (pool));

  g_object_unref (pool);
  g_assert_true (run_on (worker, watch_exit, NULL) == worker);
  g_object_unref (worker);
  g_assert_true (g_async_queue_pop (events) == &events);
}

static void
drop_pool (gpointer pool)
{
  g_async_queue_pop (gate);
  g_object_unref (pool);
}

static void
test_last_unref_on_worker (void)
{
  GcogenScheduler *pool = pool_new (1, G_MAXINT);

  run_on (pool, watch_exit, NULL);
  gcogen_scheduler_post_func (pool, drop_pool, pool, NULL, NULL);
  g_async_queue_push (gate, gate);
  g_assert_true (g_async_queue_pop (events) == &events);
}

static void
test_shutdown_does_not_wait (void)
{
  GcogenScheduler *pool = pool_new (1, G_MAXINT);
  g_autoptr (GString) log = g_string_new (NULL);

  run_on (pool, block, NULL);
  gcogen_scheduler_post (pool, mark_work (log, 'a'), NULL);
  gcogen_scheduler_shutdown (pool);
  g_object_unref (pool);
  g_assert_cmpstr (log->str, ==, "A");
  unblock ();
}

static void
test_no_thread (void)
{
  g_autoptr (GcogenScheduler) pool = pool_new (4, 0);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GError) cause = NULL;

  g_assert_false (gcogen_scheduler_post (pool, mark_work (log, 'a'), &error));
  g_assert_error (error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN);
  g_assert_false (gcogen_scheduler_add_timer (pool, mark_timer (log, 'b'), 0, &cause));
  g_assert_cmpstr (log->str, ==, "AB");
  g_assert_error (cause, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN);

  /* With fewer threads than it may have, it makes do. */
  g_atomic_int_set (&n_threads_allowed, 1);
  for (guint i = 0; i < 4; i++)
    g_assert_true (run_on (pool, send_worker, NULL) == gcogen_scheduler_pin (pool));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  events = g_async_queue_new ();
  gate = g_async_queue_new ();
  g_test_add_func ("/thread-pool/starts-lazily-and-spreads", test_starts_lazily);
  g_test_add_func ("/thread-pool/work-passes-blocked-workers", test_passes_blocked_workers);
  g_test_add_func ("/thread-pool/worker-outlives-the-pool", test_worker_outlives_pool);
  g_test_add_func ("/thread-pool/last-unref-on-a-worker", test_last_unref_on_worker);
  g_test_add_func ("/thread-pool/shutdown-does-not-wait", test_shutdown_does_not_wait);
  g_test_add_func ("/thread-pool/no-thread-is-an-error", test_no_thread);
  return g_test_run ();
}
