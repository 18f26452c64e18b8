/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The main loop makes no call on a file that could wait. This program stands in for the C library's
 * close(), to see which thread makes it. */

#include "reading.h"

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

static GThread *main_thread;
static struct stat watched;
static int n_closes[2]; /* elsewhere, and on the main thread */

int
close (int fd)
{
  int (*real_close) (int) = dlsym (RTLD_NEXT, "close");
  struct stat status;

  /* A descriptor that only names a file cannot seek, and its close asks the file system nothing. */
  if (g_atomic_pointer_get (&main_thread) != NULL && fstat (fd, &status) == 0
      && status.st_dev == watched.st_dev && status.st_ino == watched.st_ino
      && lseek (fd, 0, SEEK_CUR) >= 0)
    g_atomic_int_inc (&n_closes[g_thread_self () == main_thread]);
  return real_close (fd);
}

static GFile *
watch (const char *path)
{
  g_assert_no_errno (stat (path, &watched));
  g_atomic_pointer_set (&main_thread, g_thread_self ());
  return g_file_new_for_path (path);
}

static void
assert_closed_elsewhere (void)
{
  while (g_atomic_int_get (&n_closes[FALSE]) + g_atomic_int_get (&n_closes[TRUE]) == 0)
    g_usleep (1000);
  g_atomic_pointer_set (&main_thread, NULL);
  g_assert_cmpint (n_closes[TRUE], ==, 0);
  n_closes[FALSE] = 0;
}

static void
pull_once (GcogenGenerator *generator, PullMode mode)
{
  g_autoptr (GAsyncResult) result = NULL;
  const GValue *value;

  if (mode == PULL_BLOCKING)
    gcogen_generator_next (generator, &value, NULL, NULL);
  else
    {
      gcogen_generator_next_async (generator, NULL, keep_result, &result);
      gcogen_generator_next_finish (generator, wait_for_result (&result), &value, NULL);
    }
  g_assert_nonnull (value);
}

/* Like FUSE and NFS, procfs is no file system that is known to be quick. */
static void
test_unknown_file_system (PullMode mode)
{
  for (int round = 0; round < 3; round++)
    {
      g_autoptr (GFile) file = watch ("/proc/version");
      g_autoptr (GcogenGenerator) bytes = gcogen_read_blocks (file, 1);

      pull_once (bytes, mode);
      if (round > 0)
        close_async_and_wait (bytes);
      g_clear_object (&bytes);
      assert_closed_elsewhere ();
    }
}

static void
test_deleted_file (PullMode mode)
{
  g_autoptr (GFile) file = NULL;
  g_autoptr (GcogenGenerator) lines = NULL;

  shell ("seq 1000000 > file");
  lines = gcogen_read_lines (file = watch ("file"), NULL, 0);
  pull_once (lines, mode);
  g_assert_no_errno (unlink ("file"));
  close_async_and_wait (lines);
  assert_closed_elsewhere ();
}

static void
test_stream_without_owner (PullMode mode)
{
  g_autoptr (GFile) file = watch ("/proc/version");
  GFileInputStream *stream = g_file_read (file, NULL, NULL);
  g_autoptr (GcogenGenerator) lines = gcogen_read_lines (stream, NULL, 0);

  g_object_unref (stream);
  close_async_and_wait (lines);
  assert_closed_elsewhere ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/slow-files/unknown-file-system-closes-on-a-thread",
                     test_unknown_file_system);
  add_in_both_modes ("/slow-files/deleted-file-closes-on-a-thread", test_deleted_file);
  add_in_both_modes ("/slow-files/stream-without-owner-closes-on-a-thread",
                     test_stream_without_owner);
  return g_test_run ();
}
