/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/model/gcogen-pace-private.h>

/* What the handlers take, in microseconds. */
typedef struct
{
  double a_signal;
  double a_row;
  double a_row_of_the_list;
} Costs;

typedef struct
{
  GcogenPace pace;
  guint n_rows;
  guint n_batches;
  GTimeSpan longest;
} Load;

static void
load_rows (Load *load, Costs costs, guint n_rows)
{
  guint end = load->n_rows + n_rows;

  load->longest = 0;
  load->n_batches = 0;
  while (load->n_rows < end)
    {
      guint count = load->pace.limit;
      GTimeSpan elapsed =
        (GTimeSpan) (costs.a_signal + costs.a_row * count + costs.a_row_of_the_list * load->n_rows);

      g_assert_cmpuint (count, >, 0);
      gcogen_pace_record (&load->pace, count, elapsed);
      load->n_rows += count;
      load->n_batches++;
      load->longest = MAX (load->longest, elapsed);
    }
}

static void
test_slow_rows (void)
{
  static const double row_costs[] = { 0.01, 1, 10, 100, 1000 };

  for (gsize i = 0; i < G_N_ELEMENTS (row_costs); i++)
    {
      Load load = { GCOGEN_PACE_INIT };

      load_rows (&load, (Costs){ .a_row = row_costs[i] }, 100000);
      g_assert_cmpint (load.longest, <=, 4000);
      g_assert_cmpuint (load.n_batches, <, 50 + 100 * row_costs[i]);
    }
}

static void
test_slow_signals (void)
{
  Load fixed = { GCOGEN_PACE_INIT };
  Load growing = { GCOGEN_PACE_INIT };

  load_rows (&fixed, (Costs){ .a_signal = 10000 }, 1000000);
  g_assert_cmpuint (fixed.n_batches, <, 300);
  load_rows (&growing, (Costs){ .a_row_of_the_list = 0.1 }, 1000000);
  g_assert_cmpuint (growing.n_batches, <, 1000);
}

static void
test_changes (void)
{
  Load load = { GCOGEN_PACE_INIT };

  load_rows (&load, (Costs){ .a_signal = 50000 }, 1);
  load_rows (&load, (Costs){ .a_row = 100 }, 10000);
  g_assert_cmpint (load.longest, <=, 4000);

  load_rows (&load, (Costs){ .a_row = 0.01 }, 100000);
  g_assert_cmpuint (load.n_batches, <, 50);

  load_rows (&load, (Costs){ .a_row = 100 }, 1);
  load_rows (&load, (Costs){ .a_row = 100 }, 10000);
  g_assert_cmpint (load.longest, <=, 4000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pace/slow-rows-get-small-batches", test_slow_rows);
  g_test_add_func ("/pace/slow-signals-get-big-batches", test_slow_signals);
  g_test_add_func ("/pace/follows-handlers-that-change", test_changes);
  return g_test_run ();
}
