/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A blocking pull whose producer waits, in each way that it can, for the main loop that is blocked. */

#include "support/play.h"

#define ANSWER 7

/* Longer than a blocking call waits for a source of the main loop's. */
#define SLOW (1200 * G_TIME_SPAN_MILLISECOND)

typedef GcogenGenerator *(*MakeFunc) (void);

static gboolean
return_answer (gpointer task)
{
  g_task_return_int (task, ANSWER);
  return G_SOURCE_REMOVE;
}

/* Like much application code, this ignores the thread-default context. */
static void
ask_async (gpointer cursor, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data)
{
  g_timeout_add_full (G_PRIORITY_DEFAULT, 1, return_answer,
                      g_task_new (NULL, cancellable, callback, data), g_object_unref);
}

static gboolean
ask_finish (gpointer cursor, GAsyncResult *result, gpointer element, GError **error)
{
  *(int *) element = (int) g_task_propagate_int (G_TASK (result), error);
  return *(int *) element == ANSWER;
}

static GcogenGenerator *
new_fiber (GcogenFiberFunc func, gpointer data, GDestroyNotify destroy)
{
  return gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (func, data, destroy));
}

static gboolean
await_answer (GcogenCoroutine *co, gpointer data, GError **error)
{
  int answer;

  ask_async (NULL, GCOGEN_ASYNC (co));
  return ask_finish (NULL, gcogen_await (co), &answer, error);
}

static gboolean
await_and_yield (GcogenCoroutine *co, gpointer data, GError **error)
{
  return await_answer (co, NULL, error) && gcogen_yield_int (co, ANSWER);
}

static GcogenGenerator *
make_awaiting (void)
{
  return new_fiber (await_and_yield, NULL, NULL);
}

static GcogenGenerator *
make_cursor (void)
{
  return gcogen_from_async (G_TYPE_INT, ask_async, ask_finish, NULL, NULL);
}

static gboolean
reply_answer (gpointer reply)
{
  gcogen_reply_set_int64 (reply, ANSWER);
  return G_SOURCE_REMOVE;
}

static void
reply_in_idle (const GValue *value, GcogenReply *reply, GCancellable *cancellable, gpointer data)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, reply_answer, gcogen_reply_ref (reply),
                   (GDestroyNotify) gcogen_reply_unref);
}

static gboolean
yield_answer (GcogenCoroutine *co, gpointer data, GError **error)
{
  return gcogen_yield_int (co, ANSWER);
}

static GcogenGenerator *
make_concurrent_map (void)
{
  g_autoptr (GcogenGenerator) one = new_fiber (yield_answer, NULL, NULL);

  return gcogen_generator_concurrent_map (one, G_TYPE_INT, 1, 0, reply_in_idle, NULL, NULL);
}

static gboolean
wake (gpointer slot)
{
  g_autoptr (GcogenWaiter) waiter = g_steal_pointer ((GcogenWaiter **) slot);

  gcogen_waiter_wake (waiter);
  return G_SOURCE_REMOVE;
}

static gboolean
park_and_yield (GcogenCoroutine *co, gpointer data, GError **error)
{
  GcogenWaiter *waiter = gcogen_waiter_ref (gcogen_coroutine_get_waiter (co));

  g_idle_add (wake, &waiter);
  while (waiter != NULL)
    gcogen_coroutine_park (co);
  return gcogen_yield_int (co, ANSWER);
}

static GcogenGenerator *
make_parking (void)
{
  return new_fiber (park_and_yield, NULL, NULL);
}

static gboolean
sleep_briefly (GcogenCoroutine *co, gpointer data, GError **error)
{
  return gcogen_sleep (co, 1, error);
}

static gboolean
join_and_yield (GcogenCoroutine *co, gpointer task, GError **error)
{
  return gcogen_join (co, task, NULL, error) && gcogen_yield_int (co, ANSWER);
}

static GcogenGenerator *
make_joining (void)
{
  return new_fiber (join_and_yield,
                    gcogen_task_spawn (NULL, GCOGEN_FIBER (sleep_briefly, NULL, NULL)),
                    (GDestroyNotify) gcogen_task_unref);
}

static GcogenGenerator *
make_joining_thread (void)
{
  GcogenTask *task = gcogen_task_spawn (NULL, GCOGEN_FIBER (sleep_briefly, NULL, NULL));

  return gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_THREAD (join_and_yield, task, (GDestroyNotify) gcogen_task_unref));
}

static gboolean
join_a_child (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GcogenTask) child =
    gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (await_answer, NULL, NULL));
  gsize index;

  return gcogen_join_first (co, &child, 1, &index, error) && gcogen_yield_int (co, ANSWER);
}

static GcogenGenerator *
make_joining_a_child (void)
{
  return new_fiber (join_a_child, NULL, NULL);
}

static gboolean
leave_a_child (GcogenCoroutine *co, gpointer scheduler, GError **error)
{
  gcogen_task_unref (
    gcogen_task_spawn_child (co, scheduler, GCOGEN_FIBER (sleep_briefly, NULL, NULL)));
  return TRUE;
}

static GcogenGenerator *
make_leaving_a_child (void)
{
  g_autoptr (GcogenGenerator) first =
    new_fiber (leave_a_child, gcogen_scheduler_get_thread_default (), NULL);
  g_autoptr (GcogenGenerator) second = new_fiber (yield_answer, NULL, NULL);

  return gcogen_generator_concat (first, &second, 1);
}

static gboolean
sleep_and_yield (GcogenCoroutine *co, gpointer data, GError **error)
{
  return gcogen_yield_int (co, 0) && sleep_briefly (co, NULL, error)
         && gcogen_yield_int (co, ANSWER);
}

/* Its next element needs a timer of the main loop's. */
static GcogenGenerator *
new_bound (void)
{
  GcogenGenerator *bound = new_fiber (sleep_and_yield, NULL, NULL);

  g_assert_cmpint (play_next_async (bound, NULL, NULL), ==, 0);
  return bound;
}

static gboolean
await_a_pull (GcogenCoroutine *co, gpointer bound, GError **error)
{
  const GValue *value;

  gcogen_generator_next_async (bound, GCOGEN_ASYNC (co));
  return gcogen_generator_next_finish (bound, gcogen_await (co), &value, error)
           == GCOGEN_STATUS_READY
         && gcogen_yield_int (co, g_value_get_int (value));
}

static GcogenGenerator *
make_awaiting_a_pull (void)
{
  return new_fiber (await_a_pull, new_bound (), g_object_unref);
}

static gboolean
await_a_join (GcogenCoroutine *co, gpointer task, GError **error)
{
  gcogen_task_join_async (task, GCOGEN_ASYNC (co));
  return gcogen_task_join_finish (task, gcogen_await (co), NULL, error)
         && gcogen_yield_int (co, ANSWER);
}

static GcogenGenerator *
make_awaiting_a_join (void)
{
  return new_fiber (await_a_join,
                    gcogen_task_spawn (NULL, GCOGEN_FIBER (sleep_briefly, NULL, NULL)),
                    (GDestroyNotify) gcogen_task_unref);
}

static void
test_would_block (gconstpointer make)
{
  g_autoptr (GcogenGenerator) generator = ((MakeFunc) make) ();
  g_autoptr (GAsyncResult) closed = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (play_next (generator, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  g_assert_cmpint (play_next_async (generator, NULL, NULL), ==, ANSWER);
  gcogen_generator_close_async (generator, NULL, keep_result, &closed);
  g_assert_true (gcogen_generator_close_finish (generator, wait_for_result (&closed), NULL));
}

static gboolean
pull_one (gpointer generator, GCancellable *cancellable, GError **error)
{
  return play_next (generator, error) >= 0;
}

static gboolean
pull_on_a_thread (GcogenCoroutine *co, gpointer generator, GError **error)
{
  return gcogen_await_thread (co, pull_one, generator, error) && gcogen_yield_int (co, ANSWER);
}

/* Whichever of the two threads is the later to block is refused. */
static void
test_through_a_thread (void)
{
  PlayLog log = { 0 };
  g_autoptr (GcogenGenerator) bound =
    play_new (&(PlayKind) { .is_frame = TRUE }, G_TYPE_INT, "y3", &log);
  g_autoptr (GcogenGenerator) generator = new_fiber (pull_on_a_thread, bound, NULL);
  g_autoptr (GAsyncResult) closed = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (play_next_async (bound, NULL, NULL), ==, 0);
  g_assert_cmpint (play_next (generator, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  gcogen_generator_close_async (generator, NULL, keep_result, &closed);
  wait_for_result (&closed);
}

#define N_THREADS 64

static int n_outer_calls;

static gboolean
do_nothing (gpointer data, GCancellable *cancellable, GError **error)
{
  return TRUE;
}

static gboolean
await_a_thread (GcogenCoroutine *co, gpointer func, GError **error)
{
  return gcogen_await_thread (co, func, NULL, error);
}

static gboolean
nest_once_all_are_taken (gpointer data, GCancellable *cancellable, GError **error)
{
  g_autoptr (GcogenGenerator) inner = new_fiber (await_a_thread, do_nothing, NULL);

  g_atomic_int_inc (&n_outer_calls);
  while (g_atomic_int_get (&n_outer_calls) < N_THREADS)
    g_thread_yield ();
  play_next (inner, error);
  return *error == NULL;
}

static gboolean
take_all_threads (GcogenCoroutine *co, gpointer data, GError **error)
{
  GcogenTask *tasks[N_THREADS];
  gboolean ok;

  for (gsize i = 0; i < N_THREADS; i++)
    tasks[i] =
      gcogen_task_spawn (NULL, GCOGEN_FIBER (await_a_thread, nest_once_all_are_taken, NULL));
  ok = gcogen_join_all (co, tasks, N_THREADS, error);
  for (gsize i = 0; i < N_THREADS; i++)
    gcogen_task_unref (tasks[i]);
  return ok;
}

static void
test_threads_nest (void)
{
  g_autoptr (GcogenGenerator) first = new_fiber (yield_answer, NULL, NULL);

  /* This sets up the classes, under a lock that ThreadSanitizer cannot see. */
  g_assert_cmpint (play_next (first, NULL), ==, ANSWER);
  play_run_task (GCOGEN_FIBER (take_all_threads, NULL, NULL));
  g_assert_cmpint (n_outer_calls, ==, N_THREADS);
}

static void
answer_slowly (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_usleep (SLOW);
  g_task_return_int (task, ANSWER);
}

static gboolean
await_a_slow_call (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GTask) task = g_task_new (NULL, GCOGEN_ASYNC (co));

  g_task_run_in_thread (task, answer_slowly);
  return gcogen_yield_int (co, (int) g_task_propagate_int (G_TASK (gcogen_await (co)), error));
}

static gboolean
fail_if_run (gpointer data)
{
  g_assert_not_reached ();
}

static void
test_slow_call (void)
{
  g_autoptr (GcogenGenerator) generator = new_fiber (await_a_slow_call, NULL, NULL);
  guint idle = g_idle_add (fail_if_run, NULL);

  g_assert_cmpint (play_next (generator, NULL), ==, ANSWER);
  g_source_remove (idle);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    MakeFunc make;
  } cases[] = {
    { "/blocking/would-block/for-an-awaited-call", make_awaiting },
    { "/blocking/would-block/for-a-cursor", make_cursor },
    { "/blocking/would-block/for-a-late-reply", make_concurrent_map },
    { "/blocking/would-block/for-an-await-of-ones-own", make_parking },
    { "/blocking/would-block/for-a-task", make_joining },
    { "/blocking/would-block/for-a-task-that-a-thread-joins", make_joining_thread },
    { "/blocking/would-block/for-a-call-of-a-child", make_joining_a_child },
    { "/blocking/would-block/for-a-child-to-end", make_leaving_a_child },
    { "/blocking/would-block/for-an-asynchronous-pull", make_awaiting_a_pull },
    { "/blocking/would-block/for-an-asynchronous-join", make_awaiting_a_join },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, cases[i].make, test_would_block);
  g_test_add_func ("/blocking/would-block/by-way-of-an-awaited-thread", test_through_a_thread);
  g_test_add_func ("/blocking/awaited-threads-nest", test_threads_nest);
  g_test_add_func ("/blocking/a-slow-call-is-waited-for", test_slow_call);
  return g_test_run ();
}
