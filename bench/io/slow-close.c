/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How long the main loop is held when a file takes 300 ms to close, as one on FUSE may. This program
 * stands in for the C library's close(), and reads from procfs, which gcogen trusts no more than FUSE. */

#include <bench.h>
#include <dlfcn.h>
#include <gcogen/gcogen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH "/proc/version"
#define CLOSE_TIME (300 * G_TIME_SPAN_MILLISECOND)

static struct stat slow_file;
static int is_closed;

int
close (int fd)
{
  int (*real_close) (int) = dlsym (RTLD_NEXT, "close");
  struct stat status;

  /* A descriptor that only names a file cannot seek, and its close asks the file system nothing. */
  if (fstat (fd, &status) == 0 && status.st_dev == slow_file.st_dev
      && status.st_ino == slow_file.st_ino && lseek (fd, 0, SEEK_CUR) >= 0)
    {
      g_usleep (CLOSE_TIME);
      g_atomic_int_set (&is_closed, TRUE);
      g_main_context_wakeup (NULL);
    }
  return real_close (fd);
}

static gboolean
take (const GValue *value, gpointer takes_all)
{
  return GPOINTER_TO_INT (takes_all);
}

static void
on_taken (GObject *bytes, GAsyncResult *result, gpointer is_done)
{
  g_autoptr (GError) error = NULL;

  gcogen_generator_foreach_finish (GCOGEN_GENERATOR (bytes), result, &error);
  bench_check (error);
  *(gboolean *) is_done = TRUE;
}

static void
probe (const char *name, gboolean takes_all, gboolean closes)
{
  g_autoptr (GFile) file = g_file_new_for_path (PATH);
  GcogenGenerator *bytes = gcogen_read_blocks (file, 1);
  gboolean is_done = FALSE;

  is_closed = FALSE;
  bench_start_timing_holds ();
  gcogen_generator_foreach_async (bytes, take, GINT_TO_POINTER (takes_all), NULL, NULL, on_taken,
                                  &is_done);
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);
  if (closes)
    gcogen_generator_start_close (bytes);
  g_object_unref (bytes);
  while (!g_atomic_int_get (&is_closed))
    g_main_context_iteration (NULL, TRUE);
  while (g_main_context_iteration (NULL, FALSE))
    ;
  printf ("longest-hold-by-%s\t%.2f\tms\n", name, bench_get_longest_hold_ms ());
}

int
main (void)
{
  bench_check_errno (stat (PATH, &slow_file) == 0, PATH);
  probe ("end", TRUE, FALSE);
  probe ("close", FALSE, TRUE);
  probe ("unref", FALSE, FALSE);
  return 0;
}
