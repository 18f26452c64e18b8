/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum
{
  /* Keeps every value of every workload within an int. */
  MAX_N = 300 * 1000 * 1000,
  WARM_UP_DIVISOR = 10,
  /* A quick side is repeated, because one run of a few milliseconds is mostly noise. */
  ENOUGH_NS = 100 * 1000 * 1000,
  MAX_RUNS = 15,
  WATCHDOG_SECONDS = 120,
};

static char *fixture;

void
bench_fail (const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  g_printerr ("%s\n", message);
  exit (EXIT_FAILURE);
}

void
bench_check (const GError *error)
{
  if (error != NULL)
    bench_fail ("%s", error->message);
}

void
bench_check_errno (gboolean ok, const char *what)
{
  if (!ok)
    bench_fail ("%s: %s", what, g_strerror (errno));
}

gint64
bench_now (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

static gint64 held_since;
static gint64 longest_hold;

static int
timed_poll (GPollFD *fds, guint n_fds, int timeout)
{
  int result;

  longest_hold = MAX (longest_hold, bench_now () - held_since);
  result = g_poll (fds, n_fds, timeout);
  held_since = bench_now ();
  return result;
}

void
bench_start_timing_holds (void)
{
  g_main_context_set_poll_func (NULL, timed_poll);
  longest_hold = 0;
  held_since = bench_now ();
}

double
bench_get_longest_hold_ms (void)
{
  return (double) longest_hold / 1e6;
}

const char *
bench_fixture (void)
{
  return fixture;
}

gsize
bench_parse_n (const BenchWorkload *workload, const char *text)
{
  g_autoptr (GError) error = NULL;
  guint64 n = workload->default_n;

  if (text != NULL)
    g_ascii_string_to_unsigned (text, 10, 1, MAX_N, &n, &error);
  bench_check (error);
  return n;
}

static gint64
run_once (const BenchSide *side, gsize n, guint64 *checksum)
{
  g_clear_pointer (&fixture, g_free);
  if (side->workload->fixture != NULL)
    fixture = side->workload->fixture (n);
  if (side->set_up != NULL)
    side->set_up (n);

  gint64 start = bench_now ();
  *checksum = side->run (n);
  gint64 elapsed = bench_now () - start;

  if (side->tear_down != NULL)
    side->tear_down ();

  guint64 expected = side->workload->expected (n);
  if (*checksum != expected)
    bench_fail ("%s gave the checksum %" G_GUINT64_FORMAT " for %" G_GSIZE_FORMAT
                " elements, not %" G_GUINT64_FORMAT,
                side->name, *checksum, n, expected);
  return elapsed;
}

static int
compare_times (const void *a, const void *b)
{
  gint64 left = *(const gint64 *) a;
  gint64 right = *(const gint64 *) b;

  return (left > right) - (left < right);
}

static void
measure (const BenchSide *side, gsize n)
{
  gint64 times[MAX_RUNS];
  gsize runs = 0;
  guint64 checksum = 0;

  run_once (side, MAX (n / WARM_UP_DIVISOR, 1), &checksum);
  for (gint64 start = bench_now (); runs == 0 || bench_now () - start < ENOUGH_NS;)
    {
      times[runs++] = run_once (side, n, &checksum);
      if (runs == MAX_RUNS)
        break;
    }
  qsort (times, runs, sizeof times[0], compare_times);

  gint64 median = times[runs / 2];
  g_print ("%.4f %" G_GUINT64_FORMAT "\n", (double) median / (double) n, checksum);
}

int
bench_main (int argc, char **argv, const BenchSide *sides, gsize n_sides)
{
  if (argc == 2 || argc == 3)
    {
      for (gsize i = 0; i < n_sides; i++)
        if (g_str_equal (argv[1], sides[i].name))
          {
            alarm (WATCHDOG_SECONDS);
            measure (&sides[i], bench_parse_n (sides[i].workload, argv[2]));
            return EXIT_SUCCESS;
          }
      g_printerr ("There is no side named '%s'.\n", argv[1]);
    }

  g_printerr ("Usage: %s SIDE [N]\nSides:", argv[0]);
  for (gsize i = 0; i < n_sides; i++)
    g_printerr (" %s", sides[i].name);
  g_printerr ("\n");
  return EXIT_FAILURE;
}
