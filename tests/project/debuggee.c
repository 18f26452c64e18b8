/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What test-gdb.py runs. */

#include <gcogen/gcogen.h>

static volatile int n_stops;

__attribute__ ((noinline)) static void
stop_here (void)
{
  n_stops++;
}

static void
hopped (gpointer data)
{
  stop_here ();
  n_stops++;
}

static gboolean
producer (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  stop_here ();
  gcogen_hop (hopped, NULL);
  return gcogen_yield_int (co, 1);
}

int
main (void)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (producer, NULL, NULL));
  return gcogen_iter_next_int (&iter, &value, NULL) ? 0 : 1;
}
