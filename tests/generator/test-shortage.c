/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What happens when threads or descriptors have run out. Each test has a process of its own, in which
 * the library has started no thread yet. */

#include "config.h"

#include "support/shortage.h"
#include "threads.h"

#include <fcntl.h>
#include <gcogen/gcogen-bindings.h>
#include <glib-unix.h>
#include <sys/resource.h>

static struct rlimit usual_limit;
static int hoard[100];
static guint n_hoarded;
static GcogenScheduler *pool;

static void
use_up_threads (void)
{
  test_refuse_threads (TRUE);
}

static void
use_up_descriptors (void)
{
  int fd;

  g_assert_no_errno (
    setrlimit (RLIMIT_NOFILE, &(struct rlimit) { G_N_ELEMENTS (hoard), usual_limit.rlim_max }));
  while ((fd = dup (STDERR_FILENO)) >= 0)
    hoard[n_hoarded++] = fd;
}

static void
end_shortage (void)
{
  test_refuse_threads (FALSE);
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &usual_limit));
  while (n_hoarded > 0)
    close (hoard[--n_hoarded]);
}

typedef struct
{
  void (*begin) (void);
  GQuark (*domain) (void);
  int code;
} Shortage;

static const Shortage no_threads = { use_up_threads, g_thread_error_quark, G_THREAD_ERROR_AGAIN };
static const Shortage no_descriptors = { use_up_descriptors, g_io_error_quark,
                                         G_IO_ERROR_TOO_MANY_OPEN_FILES };
static const Shortage *shortage;

typedef int (*NextFunc) (GcogenGenerator *generator, GError **error);

static void
expect_shortage (GcogenGenerator *given, NextFunc next)
{
  g_autoptr (GcogenGenerator) generator = given;
  g_autoptr (GError) error = NULL;

  next (generator, &error);
  g_assert_error (error, shortage->domain (), shortage->code);
}

static GcogenGenerator *
new_fiber (GcogenFiberFunc func, gpointer data)
{
  return gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (func, data, NULL));
}

static GcogenGenerator *
new_count (void)
{
  static Plan plan = { .end = 3 };

  return new_fiber (count_up, &plan);
}

/* Both kinds of pull fail with the cause, and the same thing works once the shortage is over. */
static void
expect_failure_for_now (GcogenGenerator *(*make) (void) )
{
  g_autoptr (GcogenGenerator) later = NULL;

  shortage->begin ();
  expect_shortage (make (), next_blocking);
  expect_shortage (make (), next_async);
  end_shortage ();
  later = make ();
  expect_all (later, 0, 3);
}

static GcogenGenerator *
make_thread_producer (void)
{
  static Plan plan = { .end = 3 };

  return gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (count_up, &plan, NULL));
}

static void
test_thread_producer (void)
{
  expect_failure_for_now (make_thread_producer);
}

static gboolean
do_nothing (gpointer user_data, GCancellable *cancellable, GError **error)
{
  return TRUE;
}

static gboolean
count_after_threads (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < 3; i++)
    if (!gcogen_await_thread (co, do_nothing, NULL, error) || !gcogen_yield_int (co, i))
      return FALSE;
  return TRUE;
}

static GcogenGenerator *
make_thread_awaiter (void)
{
  return new_fiber (count_after_threads, NULL);
}

static void
test_await_thread (void)
{
  expect_failure_for_now (make_thread_awaiter);
}

static GcogenGenerator *
make_run_on (void)
{
  g_autoptr (GcogenGenerator) source = new_count ();

  return gcogen_generator_run_on (source, pool, NULL);
}

static void
test_run_on (void)
{
  expect_failure_for_now (make_run_on);
}

static gboolean
copy_int (gconstpointer element, gpointer result, gpointer user_data, GError **error)
{
  *(int *) result = *(const int *) element;
  return TRUE;
}

static GcogenGenerator *
make_parallel_map (void)
{
  g_autoptr (GcogenGenerator) source = new_count ();

  return gcogen_generator_parallel_map_raw (source, G_TYPE_INT, G_TYPE_INT, NULL, 0, 0, copy_int,
                                            NULL, NULL);
}

static void
test_parallel_map (void)
{
  expect_failure_for_now (make_parallel_map);
}

static gboolean
sleep_briefly (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  return gcogen_sleep (co, 1, error);
}

static gboolean
count_after_children (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < 3; i++)
    {
      g_autoptr (GcogenScheduler) strand = gcogen_strand_new (pool);
      g_autoptr (GcogenTask) child =
        gcogen_task_spawn_child (co, strand, GCOGEN_FIBER (sleep_briefly, NULL, NULL));

      if (!gcogen_join (co, child, NULL, error) || !gcogen_yield_int (co, i))
        return FALSE;
    }
  return TRUE;
}

static GcogenGenerator *
make_parent (void)
{
  return new_fiber (count_after_children, NULL);
}

static void
test_child_on_pool (void)
{
  expect_failure_for_now (make_parent);
}

static int
next_of_any_type (GcogenGenerator *generator, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  const GValue *value;

  gcogen_generator_next_async (generator, NULL, keep_result, &result);
  return gcogen_generator_next_finish (generator, wait_for_result (&result), &value, error);
}

static void
test_file_source (void)
{
  g_autoptr (GFile) file = g_file_new_for_path ("/proc/self/exe");
  g_autoptr (GcogenGenerator) later = NULL;

  shortage->begin ();
  expect_shortage (gcogen_read_blocks (file, 16), next_of_any_type);
  end_shortage ();
  later = gcogen_read_blocks (file, 16);
  g_assert_cmpint (next_of_any_type (later, NULL), ==, GCOGEN_STATUS_READY);
  close_blocking (later);
}

static gboolean
count_slowly (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; i < 4; i++)
    if (!gcogen_sleep (co, 100, error) || !gcogen_yield_int (co, i))
      return FALSE;
  return TRUE;
}

static gboolean
spin (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  while (gcogen_maybe_preempt (co, error))
    ;
  return FALSE;
}

static gboolean
relay_both (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  GcogenGenerator **both = user_data;

  return gcogen_sleep (co, 1, error) && gcogen_yield_from (co, both[0], error)
         && gcogen_yield_from (co, both[1], error);
}

/* With no thread there is no ticker either, and the endless task must still give way. */
static void
test_waits_go_on (void)
{
  g_autoptr (GcogenGenerator) first = new_fiber (count_slowly, NULL);
  g_autoptr (GcogenGenerator) second = new_fiber (count_slowly, NULL);
  GcogenGenerator *both[] = { first, second };
  g_autoptr (GcogenTask) task = NULL;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  shortage->begin ();
  task = gcogen_task_spawn (NULL, GCOGEN_FIBER (spin, NULL, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS (both); i++)
    {
      g_assert_cmpint (next_blocking (both[i], NULL), ==, 0);
      g_assert_cmpint (next_async (both[i], NULL), ==, 1);
    }

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (relay_both, both, NULL));
  for (int i = 0; i < 4; i++)
    {
      g_assert_true (gcogen_iter_next_int (&iter, &value, NULL));
      g_assert_cmpint (value, ==, 2 + i % 2);
    }

  gcogen_task_cancel (task);
  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
}

static gboolean
read_byte (GcogenCoroutine *co, gpointer io, GError **error)
{
  char byte;

  return gcogen_io_read (co, io, &byte, 1, error) >= 0;
}

static void
test_io_wait (void)
{
  g_autoptr (GcogenIo) reader = NULL;
  int ends[2];

  g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
  reader = gcogen_io_new_for_fd (ends[0], NULL);
  shortage->begin ();
  expect_shortage (new_fiber (read_byte, reader), next_blocking);
  close (ends[1]);
}

static gboolean
poll_pull (GcogenWaiter *waiter, gpointer iter)
{
  GcogenStatus status = gcogen_iter_pull (iter, waiter, &(GcogenRun) { NULL }, NULL);

  g_assert_cmpint (status, >=, GCOGEN_STATUS_READY);
  return status == GCOGEN_STATUS_READY;
}

static void
test_reader (void)
{
  g_autoptr (GcogenGenerator) generator = new_fiber (count_slowly, NULL);
  g_autoptr (GArray) fds = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  GcogenWaiter *waiter = gcogen_waiter_new_blocking (NULL);
  GcogenIter iter;

  gcogen_iter_init (&iter, generator);
  shortage->begin ();
  while (!gcogen_waiter_block (waiter, poll_pull, &iter, 0, NULL, NULL))
    g_assert_cmpint (gcogen_waiter_query (waiter, fds), >=, 0);
  gcogen_iter_clear (&iter);
  gcogen_waiter_retire (waiter);
}

typedef struct
{
  const Shortage *shortage;
  const char *name;
  GTestFunc func;
} Case;

static void
run_case (gconstpointer data)
{
  const Case *self = data;

  if (!g_test_subprocess ())
    {
      g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
      g_test_trap_assert_passed ();
      return;
    }

  /* Loading a plugin takes a descriptor, and so does GLib's default context. */
  pool = new_scheduler ("thread-pool");
  g_object_unref (new_buffer ("ring", 1));
  g_main_context_default ();

  shortage = self->shortage;
  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &usual_limit));
  self->func ();
  end_shortage ();
  g_clear_object (&pool);
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { &no_threads, "/no-threads/thread-producer-fails", test_thread_producer },
    { &no_threads, "/no-threads/await-thread-fails", test_await_thread },
    { &no_threads, "/no-threads/run-on-a-pool-fails", test_run_on },
    { &no_threads, "/no-threads/parallel-map-fails", test_parallel_map },
    { &no_threads, "/no-threads/child-on-a-pool-fails", test_child_on_pool },
    { &no_threads, "/no-threads/file-source-fails", test_file_source },
    { &no_threads, "/no-threads/waits-go-on", test_waits_go_on },
    { &no_descriptors, "/no-descriptors/thread-producer-fails", test_thread_producer },
    { &no_descriptors, "/no-descriptors/run-on-a-pool-fails", test_run_on },
    { &no_descriptors, "/no-descriptors/parallel-map-fails", test_parallel_map },
    { &no_descriptors, "/no-descriptors/child-on-a-pool-fails", test_child_on_pool },
    { &no_descriptors, "/no-descriptors/file-source-fails", test_file_source },
    { &no_descriptors, "/no-descriptors/io-wait-fails", test_io_wait },
    { &no_descriptors, "/no-descriptors/reader-is-polled", test_reader },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].name, &cases[i], run_case);
  return g_test_run ();
}
