/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Keeps many generators suspended at once: `crowd frames|fibers N`. It does so for a tenth of N
 * first, each size in a process of its own, to show that time and memory grow in proportion. */

#include "core-producers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIB (1024.0 * 1024.0)

/* A fiber's stack has a page table of its own, which is not part of the resident size. */
static double
get_peak_bytes (void)
{
  g_autofree char *status = NULL;
  const char *tables;
  struct rusage usage;

  g_file_get_contents ("/proc/self/status", &status, NULL, NULL);
  tables = status != NULL ? strstr (status, "VmPTE:") : NULL;
  if (tables == NULL)
    bench_fail ("the size of the page tables is not known");
  getrusage (RUSAGE_SELF, &usage);
  return ((double) usage.ru_maxrss + g_ascii_strtod (tables + strlen ("VmPTE:"), NULL)) * 1024;
}

static void
pull_each (GPtrArray *generators, int expected)
{
  for (guint i = 0; i < generators->len; i++)
    {
      g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
      g_autoptr (GError) error = NULL;
      int value = -1;

      gcogen_iter_init (&iter, generators->pdata[i]);
      gcogen_iter_next_int (&iter, &value, &error);
      bench_check (error);
      if (value != expected)
        bench_fail ("generator %u gave %d, not %d", i, value, expected);
    }
}

static void
measure (const char *kind, guint n)
{
  GPtrArray *generators = g_ptr_array_new_full (n, g_object_unref);
  GcogenBody body = g_str_equal (kind, "frames")
                      ? GCOGEN_FRAME (count_frame, &(Count) { 3 }, NULL)
                      : GCOGEN_FIBER (count_fiber, GINT_TO_POINTER (3), NULL);
  double before = get_peak_bytes ();
  gint64 start = bench_now ();
  double peak;

  for (guint i = 0; i < n; i++)
    g_ptr_array_add (generators, gcogen_generator_new (G_TYPE_INT, NULL, body));
  pull_each (generators, 0);
  pull_each (generators, 1);
  peak = get_peak_bytes ();
  g_ptr_array_unref (generators);

  g_print ("%u-%s-time %.0f ns/generator\n", n, kind, (double) (bench_now () - start) / n);
  g_print ("%u-%s-memory %.0f bytes/generator\n", n, kind, (peak - before) / n);
  g_print ("%u-%s-peak %.0f MiB\n", n, kind, peak / MIB);
}

static void
measure_apart (const char *kind, guint n)
{
  pid_t child = fork ();
  int status = 0;

  if (child == 0)
    {
      measure (kind, n);
      exit (0);
    }
  bench_check_errno (child > 0 && waitpid (child, &status, 0) == child, "fork");
  if (status != 0)
    bench_fail ("%u %s did not run", n, kind);
}

int
main (int argc, char **argv)
{
  guint64 n;

  if (argc != 3 || (!g_str_equal (argv[1], "frames") && !g_str_equal (argv[1], "fibers"))
      || !g_ascii_string_to_unsigned (argv[2], 10, 10, G_MAXINT, &n, NULL))
    bench_fail ("usage: crowd frames|fibers N");

  measure_apart (argv[1], n / 10);
  measure_apart (argv[1], n);
  return 0;
}
