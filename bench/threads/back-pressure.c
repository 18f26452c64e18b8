/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A probe: how memory grows while a thread produces much faster than its consumer takes.
 *
 * At a thousandth of the producer's speed, 100M elements take minutes. So the consumer keeps that pace
 * for the first elements of each stretch, long enough for a producer with no back-pressure to get
 * through all that is left of the stretch, and is fast for the rest. */

#include <bench.h>
#include <gcogen/gcogen.h>
#include <stdio.h>
#include <sys/resource.h>

#define N_ELEMENTS 100000000
#define STRETCH 10000000
#define N_SLOW 200000
#define SLOW_NS 2000

static gboolean
produce (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  int *produced = user_data;

  for (int i = 0; i < N_ELEMENTS && gcogen_yield_int (co, i); i++)
    __atomic_store_n (produced, i, __ATOMIC_RELAXED);
  return TRUE;
}

static long
get_peak_kib (void)
{
  struct rusage usage;

  bench_check_errno (getrusage (RUSAGE_SELF, &usage) == 0, "getrusage");
  return usage.ru_maxrss;
}

int
main (void)
{
  static int produced __attribute__ ((aligned (64)));
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  long at_start = 0;
  int lead = 0;
  int count = 0;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_THREAD (produce, &produced, NULL));
  for (; gcogen_iter_next_int (&iter, &value, &error) && value == count; count++)
    {
      if (count == 0)
        at_start = get_peak_kib ();
      if (count % STRETCH >= N_SLOW)
        continue;

      for (gint64 until = bench_now () + SLOW_NS; bench_now () < until;)
        ;
      lead = MAX (lead, __atomic_load_n (&produced, __ATOMIC_RELAXED) - count);
    }

  bench_check (error);
  if (count != N_ELEMENTS)
    bench_fail ("Element %d is wrong or missing", count);
  printf ("growth\t%ld\tKiB\nlead\t%d\telements\n", get_peak_kib () - at_start, lead);
  return 0;
}
