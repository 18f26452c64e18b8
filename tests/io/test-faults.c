/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the kernel does now and then. This program stands in front of the C library's calls, to make
 * it happen on demand. */

#include "config.h"

#include "io-fixture.h"
#include "support/leftovers.h"
#include "support/shortage.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>

#define REAL(function) ((__typeof__ (&(function))) dlsym (RTLD_NEXT, #function))

static int fault;
static int n_calls;
static int n_file_writes_here;
static _Thread_local gboolean is_main_thread;
static int n_signals;

/* Two calls in three fail. */
static gboolean
should_fail (void)
{
  if (g_atomic_int_get (&fault) == 0 || g_atomic_int_add (&n_calls, 1) % 3 == 2)
    return FALSE;
  errno = g_atomic_int_get (&fault);
  return TRUE;
}

static void
set_fault (int code)
{
  g_atomic_int_set (&fault, code);
  g_atomic_int_set (&n_calls, 0);
}

ssize_t
recv (int fd, void *buf, size_t n, int flags)
{
  return should_fail () ? -1 : REAL (recv) (fd, buf, n, flags);
}

ssize_t
send (int fd, const void *buf, size_t n, int flags)
{
  return should_fail () ? -1 : REAL (send) (fd, buf, n, flags);
}

ssize_t
readv (int fd, const struct iovec *iovec, int count)
{
  return should_fail () ? -1 : REAL (readv) (fd, iovec, count);
}

ssize_t
writev (int fd, const struct iovec *iovec, int count)
{
  if (is_main_thread)
    n_file_writes_here++;
  return should_fail () ? -1 : REAL (writev) (fd, iovec, count);
}

int
accept4 (int fd, __SOCKADDR_ARG addr, socklen_t *restrict addr_len, int flags)
{
  return should_fail () ? -1 : test_accept4 (fd, addr, addr_len, flags);
}

static void
test_interrupted_calls (void)
{
  for (PairKind kind = 0; kind < N_PAIR_KINDS; kind++)
    {
      g_auto (Pair) pair = { NULL, NULL };

      set_fault (EINTR);
      pair = pair_new (kind);
      assert_carries (&pair);
      g_assert_cmpint (n_calls, >, 2);
      set_fault (0);
    }
}

static void
count_signal (int number)
{
  g_atomic_int_inc (&n_signals);
}

/* Once only: under valgrind a short period leaves no time between one signal and the next. */
static void
signal_after (int microseconds)
{
  g_assert_no_errno (
    setitimer (ITIMER_REAL, &(struct itimerval) { .it_value = { 0, microseconds } }, NULL));
}

static void
test_signals (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  struct sigaction action = { .sa_handler = count_signal };

  g_atomic_int_set (&n_signals, 0);
  g_assert_no_errno (sigaction (SIGALRM, &action, NULL));
  while (g_atomic_int_get (&n_signals) < 20)
    {
      char byte;

      signal_after (g_test_rand_int_range (1, 100));
      assert_carries (&pair);
      signal_after (500);
      fail_with (OP (await_read, pair.reader, &byte, 1, .timeout = 2000), G_IO_ERROR_TIMED_OUT);
    }
  signal_after (0);
}

static void
test_file_faults (void)
{
  g_autofree char *path = new_path ("file");
  g_autoptr (GcogenIo) file = wrap_fd (open (path, O_WRONLY | O_CREAT, 0600));
  g_autofree char *contents = NULL;

  n_file_writes_here = 0;
  set_fault (EINTR);
  put (file, "once");
  set_fault (ENOSPC);
  fail_with (OP (await_write_all, file, (gpointer) "lost", 4), G_IO_ERROR_NO_SPACE);
  set_fault (0);
  put (file, " more");

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, "once more");
  g_assert_cmpint (n_file_writes_here, ==, 0);
}

static void
test_aborted_connection (void)
{
  g_auto (Pair) pair = { NULL, NULL };

  set_fault (ECONNABORTED);
  pair = pair_new (PAIR_TCP);
  g_assert_cmpint (n_calls, ==, 3);
  set_fault (0);
  assert_carries (&pair);
}

static void
reset (GcogenIo *io)
{
  struct linger linger = { .l_onoff = 1 };

  g_assert_no_errno (setsockopt (g_socket_get_fd (gcogen_io_get_socket (io)), SOL_SOCKET, SO_LINGER,
                                 &linger, sizeof linger));
  gcogen_io_close (io);
}

static void
test_reset_peer (void)
{
  g_auto (Pair) reading = pair_new (PAIR_TCP);
  g_auto (Pair) writing = pair_new (PAIR_TCP);
  g_autofree guint8 *buffer = g_malloc0 (BIG);
  Op *read = start_waiting (OP (await_read, reading.reader, buffer, 1));
  Op *write = start_waiting (OP (await_write_all, writing.writer, buffer, BIG));

  reset (reading.writer);
  reset (writing.reader);
  fail_with (read, G_IO_ERROR_CONNECTION_CLOSED);
  fail_with (write, G_IO_ERROR_CONNECTION_CLOSED);
  fail_with (write, G_IO_ERROR_BROKEN_PIPE);
  settle ();
}

static gboolean
is_sigpipe_pending (void)
{
  sigset_t pending;

  sigpending (&pending);
  return sigismember (&pending, SIGPIPE);
}

static void
test_sigpipe (void)
{
  g_auto (Pair) pair = pair_new (PAIR_PIPE);
  g_autofree guint8 *buffer = g_malloc0 (BIG);
  Op *write = start_waiting (OP (await_write_all, pair.writer, buffer, BIG));
  sigset_t signals;
  sigset_t before;

  gcogen_io_close (pair.reader);
  fail_with (write, G_IO_ERROR_BROKEN_PIPE);

  /* A program that holds the signal back gets none of ours, and loses none of its own. */
  sigemptyset (&signals);
  sigaddset (&signals, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &signals, &before);
  g_assert_false (sigismember (&before, SIGPIPE));
  fail_with (write, G_IO_ERROR_BROKEN_PIPE);
  g_assert_false (is_sigpipe_pending ());
  raise (SIGPIPE);
  fail_with (write, G_IO_ERROR_BROKEN_PIPE);
  g_assert_true (is_sigpipe_pending ());
  sigwaitinfo (&signals, NULL);
  pthread_sigmask (SIG_SETMASK, &before, NULL);
}

/* Returns the limits to go back to. */
static struct rlimit
use_up_descriptors (void)
{
  struct rlimit before;
  int lowest_free = dup (STDERR_FILENO);

  g_assert_no_errno (close (lowest_free));
  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &before));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &(struct rlimit) { lowest_free, before.rlim_max }));
  return before;
}

static void
test_out_of_descriptors (void)
{
  g_autoptr (GcogenIo) listener = new_listener ();
  g_autoptr (GSocketAddress) address = get_address (listener);
  g_auto (Pair) pair = { NULL, new_socket (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM) };
  Op accept = { await_accept, listener };
  struct rlimit limits;
  gint64 began;

  succeed (OP (await_connect, pair.writer, .object = address));
  limits = use_up_descriptors ();
  began = g_get_monotonic_time ();
  fail_with (&accept, G_IO_ERROR_TOO_MANY_OPEN_FILES);
  fail_with (&accept, G_IO_ERROR_TOO_MANY_OPEN_FILES);
  g_assert_cmpint (g_get_monotonic_time () - began, >=, 10 * G_TIME_SPAN_MILLISECOND);
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &limits));

  succeed (&accept);
  pair.reader = accept.object;
  assert_carries (&pair);
}

static gssize
await_backend_name (GcogenCoroutine *co, Op *op)
{
  g_assert_cmpstr (gcogen_io_get_backend_name (co), ==, op->object);
  return 0;
}

static void
assert_works_with (const char *backend, Pair *pair)
{
  succeed (OP (await_backend_name, .object = (gpointer) backend));
  assert_carries (pair);
}

static void
test_backend (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);

  assert_works_with (expected_backend, &pair);
}

static void
test_unknown_backend (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);

  g_setenv ("GCOGEN_IO_BACKEND", "no-such-thing", TRUE);
  assert_works_with ("epoll", &pair);
}

static void
test_no_descriptor_for_backend (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  struct rlimit limits = use_up_descriptors ();

  assert_works_with ("poll", &pair);
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &limits));
}

#ifdef HAVE_IO_URING
/* The filter binds only this thread, and ends with it. */
static gpointer
work_in_sandbox (gpointer refused_call)
{
  struct sock_filter filter[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JEQ | BPF_K, *(guint *) refused_call, 0, 1),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    BPF_STMT (BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = { G_N_ELEMENTS (filter), filter };
  g_auto (Pair) pair = pair_new (PAIR_UNIX);

  g_assert_no_errno (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  g_assert_no_errno (prctl (PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
  assert_works_with (g_str_equal (expected_backend, "poll") ? "poll" : "epoll", &pair);
  return NULL;
}

static void
test_setup_refused (void)
{
  g_thread_join (g_thread_new ("sandbox", work_in_sandbox, &(guint) { SYS_io_uring_setup }));
}

static void
test_enter_refused (void)
{
  g_thread_join (g_thread_new ("sandbox", work_in_sandbox, &(guint) { SYS_io_uring_enter }));
}
#endif

static void
test_passing_accept_errors (void)
{
  static const int codes[] = { ENOBUFS, ENOMEM, EPERM, ETIMEDOUT };

  for (gsize i = 0; i < G_N_ELEMENTS (codes); i++)
    {
      g_auto (Pair) pair = { NULL, NULL };

      /* The next call fails, and the one after it works. */
      set_fault (codes[i]);
      n_calls = 1;
      pair = pair_new (PAIR_TCP);
      g_assert_cmpint (n_calls, >=, 3);
      set_fault (0);
    }
}

/* ThreadSanitizer otherwise ends a child that starts a thread. */
const char *__tsan_default_options (void);

const char *
__tsan_default_options (void)
{
  return "die_after_fork=0";
}

static void
use_sockets (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);

  assert_carries (&pair);
}

static void
use_file (void)
{
  g_autofree char *path = new_path ("file");
  g_autoptr (GcogenIo) file = wrap_fd (open (path, O_WRONLY | O_CREAT, 0600));

  put (file, "on a thread");
}

/* Both processes wait at once, for sockets that have the same numbers. A thread's wake goes through
 * GLib's own descriptor, which they share, so the child has that to itself. */
static void
test_fork (void)
{
  int turn[2];
  int status;
  pid_t child;

  use_sockets ();
  use_file ();
  /* The child goes on with the scheduler, so the worker must have finished waking it. */
  leftovers_wait_for_rest ("a file's job");
  g_assert_no_errno (pipe (turn));
  child = fork ();
  g_assert_no_errno (child);
  alarm (child == 0 ? 30 : 0);
  use_sockets ();
  close (turn[1]);
  if (child == 0)
    {
      g_assert_cmpint (read (turn[0], &status, 1), ==, 0);
      use_file ();
      execlp ("true", "true", NULL);
      _exit (1);
    }
  close (turn[0]);
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  is_main_thread = TRUE;
  add_io_test ("/io/backend/is-the-one-asked-for", test_backend);
  add_io_test ("/io/backend/unknown-name-falls-back", test_unknown_backend);
  add_io_test ("/io/backend/no-descriptor-falls-back", test_no_descriptor_for_backend);
#ifdef HAVE_IO_URING
  add_io_test ("/io/backend/refused-setup-falls-back", test_setup_refused);
  add_io_test ("/io/backend/refused-entry-falls-back", test_enter_refused);
#endif
  add_io_test ("/io/fault/interrupted-calls-are-repeated", test_interrupted_calls);
  add_io_test ("/io/fault/signals-do-no-harm", test_signals);
  add_io_test ("/io/fault/full-disk-is-an-error-off-the-loop", test_file_faults);
  add_io_test ("/io/fault/aborted-connection-is-passed-over", test_aborted_connection);
  add_io_test ("/io/fault/reset-peer-is-an-error", test_reset_peer);
  add_io_test ("/io/fault/broken-pipe-raises-no-signal", test_sigpipe);
  add_io_test ("/io/fault/accept-outlasts-a-lack-of-descriptors", test_out_of_descriptors);
  add_io_test ("/io/fault/accept-outlasts-passing-errors", test_passing_accept_errors);
  add_io_test ("/io/fault/forked-child-waits-by-itself", test_fork);
  return g_test_run ();
}
