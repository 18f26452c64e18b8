/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static gssize
await_open (GcogenCoroutine *co, Op *op)
{
  op->io = gcogen_io_open (co, op->object, (GcogenIoMode) op->offset, &op->error);
  return op->io != NULL ? 0 : -1;
}

static gssize
await_read_at (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_read_at (co, op->io, op->offset, op->buffer, op->size, &op->error);
}

static gssize
await_write_all_at (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_write_all_at (co, op->io, op->offset, op->buffer, op->size, NULL, &op->error)
         - 1;
}

static gssize
await_sync (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_sync (co, op->io, &op->error) - 1;
}

static gssize
await_size (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_query_size (co, op->io, &op->error);
}

static GcogenIo *
open_file (const char *path, GcogenIoMode mode)
{
  Op op = { await_open, .object = (gpointer) path, .offset = mode };

  succeed (&op);
  return op.io;
}

static void
put_in_file (const char *path, GcogenIoMode mode, const char *text, const char *expected)
{
  g_autoptr (GcogenIo) file = open_file (path, mode);
  g_autofree char *contents = NULL;

  put (file, text);
  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, expected);
}

static void
test_modes (void)
{
  g_autofree char *path = new_path ("caf\xe9");
  g_autoptr (GcogenIo) file = NULL;

  fail_with (OP (await_open, .object = path, .offset = GCOGEN_IO_MODE_READ), G_IO_ERROR_NOT_FOUND);
  put_in_file (path, GCOGEN_IO_MODE_APPEND, "one", "one");
  put_in_file (path, GCOGEN_IO_MODE_APPEND, "two", "onetwo");
  put_in_file (path, GCOGEN_IO_MODE_UPDATE, "O", "Onetwo");
  put_in_file (path, GCOGEN_IO_MODE_TRUNCATE, "new", "new");

  file = open_file (path, GCOGEN_IO_MODE_READ);
  expect (file, "new");
  expect (file, "");
  g_assert_null (gcogen_io_get_socket (file));
}

static void
test_folder (void)
{
  g_autoptr (GcogenIo) folder = open_file (g_get_tmp_dir (), GCOGEN_IO_MODE_READ);
  char byte;

  fail_with (OP (await_read, folder, &byte, 1), G_IO_ERROR_IS_DIRECTORY);
}

static void
test_offsets (void)
{
  g_autofree char *path = new_path ("file");
  g_autoptr (GcogenIo) file = open_file (path, GCOGEN_IO_MODE_UPDATE);
  g_autofree guint8 *sent = new_noise (2 * BIG);
  g_autofree guint8 *received = g_malloc (2 * BIG);
  const goffset far = (goffset) 5 << 30;
  g_auto (Pair) pair = pair_new (PAIR_UNIX);

  succeed (OP (await_write_all_at, file, sent, 2 * BIG, far));
  put (file, "start");
  g_assert_cmpint (succeed (OP (await_read_at, file, received, 2 * BIG, far)), ==, 2 * BIG);
  g_assert_cmpmem (received, 2 * BIG, sent, 2 * BIG);
  g_assert_cmpint (succeed (OP (await_read_at, file, received, 4, 1)), ==, 4);
  g_assert_cmpmem (received, 4, "tart", 4);
  g_assert_cmpint (succeed (OP (await_read_at, file, received, 4, 2 * far)), ==, 0);

  fail_with (OP (await_read_at, pair.reader, received, 1, 0), G_IO_ERROR_FAILED);
}

static void
test_size (void)
{
  g_autofree char *path = new_path ("file");
  g_autoptr (GcogenIo) file = open_file (path, GCOGEN_IO_MODE_UPDATE);
  g_autoptr (GcogenIo) folder = open_file (g_get_tmp_dir (), GCOGEN_IO_MODE_READ);
  g_auto (Pair) pair = pair_new (PAIR_UNIX);

  g_assert_cmpint (succeed (OP (await_size, file)), ==, 0);
  succeed (OP (await_write_all_at, file, (gpointer) "abc", 3, 0));
  g_assert_cmpint (succeed (OP (await_size, file)), ==, 3);
  expect (file, "abc");
  fail_with (OP (await_size, folder), G_IO_ERROR_IS_DIRECTORY);
  fail_with (OP (await_size, pair.reader), G_IO_ERROR_NOT_SUPPORTED);
}

static void
test_uncached (void)
{
  g_autofree char *path = new_path ("file");
  g_autoptr (GcogenIo) writer = open_file (path, GCOGEN_IO_MODE_TRUNCATE);
  int fd = open (path, O_RDONLY);
  g_autoptr (GcogenIo) reader = wrap_fd (fd);

  put (writer, "from the disk");
  succeed (OP (await_sync, writer));
  g_assert_cmpint (posix_fadvise (fd, 0, 0, POSIX_FADV_DONTNEED), ==, 0);
  expect (reader, "from the disk");
}

static void
test_named_pipe (void)
{
  g_autofree char *path = new_path ("pipe");
  g_auto (Pair) pair = { NULL, NULL };
  char byte;
  Op read = { await_read, NULL, &byte, 1, .timeout = 1000 };

  g_assert_no_errno (mkfifo (path, 0600));
  read.io = pair.reader = open_file (path, GCOGEN_IO_MODE_READ);
  fail_with (OP (await_read_at, pair.reader, &byte, 1), g_io_error_from_errno (ESPIPE));
  g_assert_cmpint (succeed (OP (await_read, pair.reader, &byte, 0)), ==, 0);
  fail_with (&read, G_IO_ERROR_TIMED_OUT);
  read.timeout = 0;
  start_waiting (&read);

  pair.writer = open_file (path, GCOGEN_IO_MODE_APPEND);
  put (pair.writer, "x");
  g_assert_cmpint (succeed (&read), ==, 1);
  gcogen_io_close (pair.writer);
  expect (pair.reader, "");
}

static void
test_full_device (void)
{
  g_autoptr (GcogenIo) full = open_file ("/dev/full", GCOGEN_IO_MODE_UPDATE);

  fail_with (OP (await_write_all, full, (gpointer) "x", 1), G_IO_ERROR_NO_SPACE);
}

/* A size limit makes a real file take part of a write and refuse the rest, as a full disk does. */
static void
test_file_fills_up (void)
{
  g_autofree char *path = new_path ("file");
  g_autoptr (GcogenIo) file = open_file (path, GCOGEN_IO_MODE_TRUNCATE);
  g_autofree guint8 *sent = new_noise (BIG);
  g_autofree char *message = g_strdup_printf ("“%s”: Could not write: File too large", path);
  Op write = { await_write_all, file, sent, BIG };
  struct rlimit before;

  signal (SIGXFSZ, SIG_IGN);
  g_assert_no_errno (getrlimit (RLIMIT_FSIZE, &before));
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &(struct rlimit) { 5000, before.rlim_max }));
  wait_for (start (&write)->task);
  g_assert_no_errno (setrlimit (RLIMIT_FSIZE, &before));

  g_assert_nonnull (write.error);
  g_assert_cmpstr (write.error->message, ==, message);
  g_assert_cmpuint (write.total, ==, 5000);
  fail_with (&write, write.error->code);
}

static void
test_lease (void)
{
  g_autofree char *path = new_path ("leased");
  Op op = { await_open, .object = path, .offset = GCOGEN_IO_MODE_READ };
  int holder = open (path, O_RDWR | O_CREAT, 0600);

  signal (SIGIO, SIG_IGN);
  g_assert_no_errno (fcntl (holder, F_SETLEASE, F_WRLCK));
  fail_with (OP (await_open, .object = path, .timeout = 5000), G_IO_ERROR_TIMED_OUT);

  start_waiting (&op);
  while (fcntl (holder, F_GETLEASE) == F_WRLCK)
    g_thread_yield ();
  close (holder);
  succeed (&op);
  g_object_unref (op.io);
}

static int slow_fd = -1;
static GMutex slow_server;

/* As on a network file system, the close of one descriptor waits for a server, and then fails. */
int
close (int fd)
{
  if (!g_atomic_int_compare_and_exchange (&slow_fd, fd, -1))
    return (int) syscall (SYS_close, fd);

  g_mutex_lock (&slow_server);
  g_mutex_unlock (&slow_server);
  syscall (SYS_close, fd);
  errno = ENOSPC;
  return -1;
}

static GcogenIo *
open_on_slow_server (void)
{
  g_autofree char *path = new_path ("slow");
  int fd = open (path, O_RDWR | O_CREAT, 0600);

  g_atomic_int_set (&slow_fd, fd);
  g_mutex_lock (&slow_server);
  return wrap_fd (fd);
}

static void
test_slow_close (void)
{
  for (int is_explicit = 0; is_explicit <= 1; is_explicit++)
    {
      GcogenIo *file = open_on_slow_server ();

      if (is_explicit)
        gcogen_io_close (file);
      g_object_unref (file);
      g_mutex_unlock (&slow_server);
      while (g_atomic_int_get (&slow_fd) >= 0)
        g_thread_yield ();
    }
}

static gssize
await_close (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_await_close (co, op->io, &op->error) - 1;
}

static void
test_awaited_close (void)
{
  g_autoptr (GcogenIo) slow = open_on_slow_server ();
  Op *closing = start_waiting (OP (await_close, slow));
  g_autofree char *path = new_path ("locked");
  int fds[] = { open (path, O_RDWR | O_CREAT, 0600), open (path, O_RDWR) };
  g_autoptr (GcogenIo) locked = wrap_fd (fds[0]);
  g_auto (Pair) pair = pair_new (PAIR_PIPE);
  char byte;

  g_mutex_unlock (&slow_server);
  fail_with (closing, G_IO_ERROR_NO_SPACE);
  fail_with (OP (await_read, slow, &byte, 1), G_IO_ERROR_CLOSED);

  g_assert_no_errno (flock (fds[0], LOCK_EX));
  succeed (OP (await_close, locked));
  g_assert_no_errno (flock (fds[1], LOCK_EX | LOCK_NB));
  close (fds[1]);

  succeed (OP (await_close, pair.writer));
  g_assert_cmpint (succeed (OP (await_read, pair.reader, &byte, 1)), ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_io_test ("/io/file/opens-in-each-mode", test_modes);
  add_io_test ("/io/file/folder-cannot-be-read", test_folder);
  add_io_test ("/io/file/offsets-leave-the-position", test_offsets);
  add_io_test ("/io/file/tells-its-size", test_size);
  add_io_test ("/io/file/is-read-when-not-cached", test_uncached);
  add_io_test ("/io/file/named-pipe-waits-for-its-writer", test_named_pipe);
  add_io_test ("/io/file/full-device-is-an-error", test_full_device);
  add_io_test ("/io/file/partial-write-is-counted", test_file_fills_up);
  add_io_test ("/io/file/open-waits-for-a-lease", test_lease);
  add_io_test ("/io/file/slow-close-holds-nobody-up", test_slow_close);
  add_io_test ("/io/file/close-can-be-awaited", test_awaited_close);
  return g_test_run ();
}
