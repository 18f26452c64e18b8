/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/gcogen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB ((gsize) 1024 * 1024)
#define STACK_SIZE (sizeof (gpointer) >= 8 ? 8 * MIB : MIB)
#define GUARD_SIZE ((gsize) 64 * 1024)

static guint n_stacks_mapped;
static gboolean mapping_fails;

/* This stands in front of the C library's. An emulator would ignore a limit on the address space. */
void *
mmap (void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
  void *(*real) (void *, size_t, int, int, int, off_t) = dlsym (RTLD_NEXT, "mmap64");

  if ((flags & MAP_STACK) != 0 && mapping_fails)
    {
      errno = ENOMEM;
      return MAP_FAILED;
    }
  if ((flags & MAP_STACK) != 0)
    g_atomic_int_inc (&n_stacks_mapped);
  return real (addr, len, prot, flags, fd, offset);
}

static gboolean
count_up (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; gcogen_yield_int (co, i); i++)
    ;
  return TRUE;
}

static void
assert_next (GcogenIter *iter, int expected)
{
  g_autoptr (GError) error = NULL;
  int value = -1;

  gcogen_iter_next_int (iter, &value, &error);
  g_assert_no_error (error);
  g_assert_cmpint (value, ==, expected);
}

static void
start (GcogenIter *iter, GcogenBody body)
{
  gcogen_iter_start (iter, G_TYPE_INT, NULL, body);
  assert_next (iter, 0);
}

/* Returns TRUE in a fresh process. In this one it returns when that has ended. */
static gboolean
in_subprocess (void)
{
  if (g_test_subprocess ())
    return TRUE;
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  return FALSE;
}

typedef float Vector __attribute__ ((vector_size (16)));

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH(F) F (1) F (2) F (3) F (4) F (5) F (6) F (7) F (8) F (9) F (10) F (11) F (12)
#define DECLARE(n)                                                                                 \
  double real##n = n;                                                                              \
  guint64 whole##n = n;                                                                            \
  Vector vector##n = { n, 0, 0, -n };
#define ADVANCE(n)                                                                                 \
  real##n += step * n;                                                                             \
  whole##n += (guint64) step * n;                                                                  \
  vector##n += (float) step * n;
#define CHECK(n)                                                                                   \
  is_right &= real##n == n + total * n && whole##n == n + (guint64) total * n                      \
              && vector##n[0] == n + total * n && vector##n[3] == total * n - n;
/* NOLINTEND(bugprone-macro-parentheses) */

/* Keeps more values live across each switch than a call has registers to preserve. It yields if it has
 * @co, and otherwise pulls. */
__attribute__ ((noinline)) static void
juggle (GcogenCoroutine *co, GcogenIter *iter, double first_step)
{
  volatile double step = first_step;
  long double wide = 0;
  double total = 0;
  gboolean is_right = TRUE;
  int value;

  EACH (DECLARE)
  while (total < 100 * first_step
         && (co != NULL ? gcogen_yield_int (co, 0) : gcogen_iter_next_int (iter, &value, NULL)))
    {
      EACH (ADVANCE)
      wide += step;
      total += step;
    }
  EACH (CHECK)
  g_assert_true (is_right);
  g_assert_cmpfloat (total, ==, 100 * first_step);
  g_assert_cmpfloat (wide, ==, total);
}

static gboolean
juggle_and_yield (GcogenCoroutine *co, gpointer has_ended, GError **error)
{
  juggle (co, NULL, 3);
  *(gboolean *) has_ended = TRUE;
  return TRUE;
}

static void
test_registers (void)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gboolean has_ended = FALSE;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (juggle_and_yield, &has_ended, NULL));
  juggle (NULL, &iter, 7);
  g_assert_false (gcogen_iter_next_int (&iter, &value, NULL));
  g_assert_true (has_ended);
}

static guintptr stack_top;

static void
report_fault (int number, siginfo_t *info, void *context)
{
  gsize depth = stack_top - (guintptr) info->si_addr;

  /* The library's own frames lie above the producer's. */
  _exit (depth > STACK_SIZE - 8192 && depth < STACK_SIZE + GUARD_SIZE
             && write (STDOUT_FILENO, "guard", 5) == 5
           ? 0
           : 1);
}

__attribute__ ((noinline, no_sanitize_address)) static int
recurse (int depth)
{
  char bytes[1000];
  volatile char *volatile frame = bytes;

  frame[0] = 1;
  return depth == 0 ? 0 : recurse (depth - 1) + frame[0];
}

static gboolean
overflow (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  stack_top = (guintptr) __builtin_frame_address (0);
  return gcogen_yield_int (co, 0) && gcogen_yield_int (co, recurse (100000));
}

static void
assert_stops_at_the_guard (GcogenFiberFunc func)
{
  if (in_subprocess ())
    {
      static char signal_stack[65536];
      struct sigaction action = { .sa_sigaction = report_fault,
                                  .sa_flags = SA_SIGINFO | SA_ONSTACK };
      GcogenIter iters[3];

      /* With no guard, it would run on into one of its neighbours. */
      start (&iters[0], GCOGEN_FIBER (count_up, NULL, NULL));
      start (&iters[1], GCOGEN_FIBER (func, NULL, NULL));
      start (&iters[2], GCOGEN_FIBER (count_up, NULL, NULL));
      sigaltstack (&(stack_t) { .ss_sp = signal_stack, .ss_size = sizeof signal_stack }, NULL);
      sigaction (SIGSEGV, &action, NULL);
      assert_next (&iters[1], 1000);
      _exit (1);
    }
  g_test_trap_assert_passed ();
  g_test_trap_assert_stdout ("*guard");
}

static void
test_overflow (void)
{
  assert_stops_at_the_guard (overflow);
}

static void
count_call (gpointer n_calls)
{
  ++*(guint *) n_calls;
}

static void
test_unstarted (void)
{
  GPtrArray *generators = g_ptr_array_new_with_free_func (g_object_unref);
  guint before = n_stacks_mapped;
  guint n_cleanups = 0;

  for (guint i = 0; i < 100000; i++)
    g_ptr_array_add (
      generators,
      gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (count_up, &n_cleanups, count_call)));
  g_ptr_array_unref (generators);
  g_assert_cmpuint (n_stacks_mapped, ==, before);
  g_assert_cmpuint (n_cleanups, ==, 100000);
}

static void
test_mapping_fails (void)
{
  guint n_cleanups = 0;
  /* No stack of this size is kept for reuse. */
  GcogenBody body = GCOGEN_FIBER_WITH_STACK (count_up, &n_cleanups, count_call, 2 * STACK_SIZE);
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (G_TYPE_INT, NULL, body);
  g_autoptr (GError) error = NULL;
  const GValue *value;

  mapping_fails = TRUE;
  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, &error), ==,
                   GCOGEN_STATUS_ERROR);
  mapping_fails = FALSE;

  g_assert_error (error, G_IO_ERROR, (int) g_io_error_from_errno (ENOMEM));
  g_assert_true (g_str_has_prefix (error->message, "Cannot map a stack"));
  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_END);
  g_assert_cmpuint (n_cleanups, ==, 1);
}

/* Each depth puts the arrays, and a sanitizer's marks around them, where others have been. */
__attribute__ ((noinline)) static gboolean
yield_from_depth (GcogenCoroutine *co, guint depth)
{
  int numbers[37];

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    numbers[i] = (int) i;
  return (depth == 0 || yield_from_depth (co, depth - 1))
         && gcogen_yield_span (co, G_TYPE_INT, numbers, G_N_ELEMENTS (numbers));
}

static gboolean
dive (GcogenCoroutine *co, gpointer depth, GError **error)
{
  yield_from_depth (co, GPOINTER_TO_UINT (depth));
  return TRUE;
}

static gpointer
use_stacks (gpointer n_stacks)
{
  g_autofree GcogenIter *iters = g_new (GcogenIter, GPOINTER_TO_UINT (n_stacks));

  for (guint i = 0; i < GPOINTER_TO_UINT (n_stacks); i++)
    start (&iters[i], GCOGEN_FIBER (dive, GUINT_TO_POINTER (g_test_rand_int_range (0, 50)), NULL));
  for (guint i = 0; i < GPOINTER_TO_UINT (n_stacks); i++)
    {
      assert_next (&iters[i], 1);
      gcogen_iter_clear (&iters[i]);
    }
  return NULL;
}

static void
test_reuse (void)
{
  guint before;

  use_stacks (GUINT_TO_POINTER (10));
  before = n_stacks_mapped;
  for (guint i = 0; i < 100; i++)
    use_stacks (GUINT_TO_POINTER (10));
  g_assert_cmpuint (n_stacks_mapped, ==, before);
}

/* The compiler's probes alone dirty each page of the array. */
__attribute__ ((no_sanitize_address)) static gboolean
use_large_array (GcogenCoroutine *co, gpointer start, GError **error)
{
  volatile guint8 array[STACK_SIZE * 7 / 8];

  *(guintptr *) start = (guintptr) array;
  array[0] = 0;
  return gcogen_yield_int (co, array[0]);
}

static gboolean
is_resident (guintptr address)
{
  guintptr page_size = sysconf (_SC_PAGESIZE);
  unsigned char state;

  g_assert_no_errno (mincore ((gpointer) (address & -page_size), 1, &state));
  return (state & 1) != 0;
}

static void
test_trimming (void)
{
  for (guint i = 0; i < 3; i++)
    {
      GcogenIter iter;
      guintptr array;

      start (&iter, GCOGEN_FIBER (use_large_array, &array, NULL));
      g_assert_true (is_resident (array));
      gcogen_iter_clear (&iter);
      g_assert_false (is_resident (array));
    }
}

__attribute__ ((no_sanitize_address)) static gboolean
use_array_beyond_the_stack (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  guint8 array[STACK_SIZE + MIB];
  guint8 *volatile start = array; /* or clang keeps only the byte that is used */

  *start = 0;
  return gcogen_yield_int (co, *start);
}

static gboolean
step_over_the_guard (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  GcogenFiberFunc volatile func = use_array_beyond_the_stack;

  stack_top = (guintptr) __builtin_frame_address (0);
  return gcogen_yield_int (co, 0) && func (co, NULL, error);
}

static void
test_large_array (void)
{
  assert_stops_at_the_guard (step_over_the_guard);
}

static void
test_thread_exits (void)
{
  guint before;

  g_thread_join (g_thread_new (NULL, use_stacks, GUINT_TO_POINTER (40)));
  before = n_stacks_mapped;
  g_assert_cmpuint (before, >=, 40);

  use_stacks (GUINT_TO_POINTER (40));
  g_assert_cmpuint (n_stacks_mapped, ==, before);
}

#if GCOGEN_ASAN

static gboolean
write_past_array (GcogenCoroutine *co, gpointer index, GError **error)
{
  int numbers[4] = { 0 };
  int *volatile first = numbers;

  gcogen_yield_int (co, 0);
  first[GPOINTER_TO_INT (index)] = 1;
  return gcogen_yield_int (co, numbers[0]);
}

static void
test_planted_overflow (void)
{
  if (in_subprocess ())
    {
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

      test_reuse ();
      start (&iter, GCOGEN_FIBER (write_past_array, GINT_TO_POINTER (4), NULL));
      assert_next (&iter, 0);
      return;
    }
  g_test_trap_assert_failed ();
  g_test_trap_assert_stderr ("*stack-buffer-overflow*write_past_array*");
}

static gboolean
hold_memory (GcogenCoroutine *co, gpointer size, GError **error)
{
  char *volatile block = g_malloc (GPOINTER_TO_UINT (size));

  gcogen_yield_int (co, 0);
  g_free (block);
  return TRUE;
}

/* The thread's stack and registers go with it, so that no stale pointer hides the leak. */
static gpointer
keep_one_and_leak_one (gpointer data)
{
  static GcogenIter kept;

  start (&kept, GCOGEN_FIBER (hold_memory, GUINT_TO_POINTER (11111), NULL));
  start (g_new (GcogenIter, 1), GCOGEN_FIBER (hold_memory, GUINT_TO_POINTER (22222), NULL));
  return NULL;
}

static void
test_leaks (void)
{
  if (in_subprocess ())
    {
      g_thread_join (g_thread_new (NULL, keep_one_and_leak_one, NULL));
      exit (0);
    }
  g_test_trap_assert_stderr ("*leak of 22222 byte*");
  g_test_trap_assert_stderr_unmatched ("*leak of 11111 byte*");
}

#endif

static gboolean
spin (GcogenCoroutine *co, gpointer n_spinning, GError **error)
{
  g_atomic_int_inc ((int *) n_spinning);
  for (;;)
    {
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

      start (&iter, GCOGEN_FIBER (count_up, NULL, NULL));
      if (!gcogen_maybe_preempt (co, error))
        return FALSE;
    }
}

/* Leaves a fiber suspended, a thread blocked on a full buffer, and a pool's worker busy. */
static GcogenIter *
start_producers (void)
{
  static GcogenIter iters[2];
  static GcogenScheduler *volatile pool;
  static GcogenTask *volatile task;
  static int n_spinning;

  start (&iters[0], GCOGEN_FIBER (count_up, NULL, NULL));
  start (&iters[1], GCOGEN_THREAD (count_up, NULL, NULL));
  pool = gcogen_scheduler_new ("thread-pool", NULL);
  task = gcogen_task_spawn (pool, GCOGEN_FIBER (spin, &n_spinning, NULL));
  while (g_atomic_int_get (&n_spinning) == 0)
    g_thread_yield ();
  g_assert_false (gcogen_task_is_done (task));
  return iters;
}

static void
test_exit (void)
{
  if (in_subprocess ())
    {
      start_producers ();
      exit (0);
    }
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("");
}

static gboolean
exit_from_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  exit (0);
}

static void
test_exit_from_fiber (void)
{
  if (in_subprocess ())
    {
      static GcogenIter iter;

      start (&iter, GCOGEN_FIBER (exit_from_fiber, NULL, NULL));
      g_assert_not_reached ();
    }
  g_test_trap_assert_passed ();
  g_test_trap_assert_stderr ("");
}

static gboolean
run_shell (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  pid_t child = fork ();
  int status;

  if (child == 0)
    {
      execl ("/bin/sh", "sh", "-c", "exit 7", NULL);
      _exit (1);
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  return gcogen_yield_int (co, WEXITSTATUS (status));
}

static void
test_fork (void)
{
  if (in_subprocess ())
    {
      GcogenIter *running = start_producers ();
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

      gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (run_shell, NULL, NULL));
      assert_next (&iter, 7);
      assert_next (&running[0], 1);
      assert_next (&running[1], 1);
      return;
    }
  g_test_trap_assert_passed ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stack/outlives-its-thread-in-the-pool", test_thread_exits);
  g_test_add_func ("/stack/overflow-stops-at-the-guard", test_overflow);
  g_test_add_func ("/stack/a-large-array-stops-at-the-guard", test_large_array);
  g_test_add_func ("/stack/is-trimmed-after-deep-use", test_trimming);
  g_test_add_func ("/stack/is-not-mapped-before-a-pull", test_unstarted);
  g_test_add_func ("/stack/failed-mapping-is-an-error", test_mapping_fails);
  g_test_add_func ("/stack/is-reused-silently", test_reuse);
#if GCOGEN_ASAN
  g_test_add_func ("/stack/planted-overflow-is-reported", test_planted_overflow);
  g_test_add_func ("/stack/leaks-only-with-its-generator", test_leaks);
#endif
  g_test_add_func ("/yield/keeps-numbers-and-vectors", test_registers);
  g_test_add_func ("/process/exits-with-producers-running", test_exit);
  g_test_add_func ("/process/exits-from-a-fiber", test_exit_from_fiber);
  g_test_add_func ("/process/forks-and-execs", test_fork);
  return g_test_run ();
}
