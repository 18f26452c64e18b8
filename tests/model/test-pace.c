/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/model/gcogen-pace-private.h>

/* What the handlers take, in microseconds. */
typedef struct
{
  double a_signal;
  double a_row;
  double a_row_of_the_list;
  double a_row_between; /* the first and the last of a batch, once it has been sorted in */
  double noise;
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
      double n_between = (double) load->n_rows * (count - 1) / (count + 1);
      double cost = costs.a_signal + costs.a_row * count + costs.a_row_of_the_list * load->n_rows
                    + costs.a_row_between * n_between;
      GTimeSpan elapsed = (GTimeSpan) (cost * g_test_rand_double_range (1, 1 + costs.noise));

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

      load_rows (&load, (Costs) { .a_row = row_costs[i] }, 100000);
      g_assert_cmpfloat (load.longest, <=, MAX (4000, 8 * row_costs[i]));
      g_assert_cmpuint (load.n_batches, <, 50 + 100 * row_costs[i]);
    }
}

static void
test_slow_signals (void)
{
  Load fixed = { GCOGEN_PACE_INIT };
  Load growing = { GCOGEN_PACE_INIT };

  load_rows (&fixed, (Costs) { .a_signal = 10000 }, 1000000);
  g_assert_cmpuint (fixed.n_batches, <, 300);
  load_rows (&growing, (Costs) { .a_row_of_the_list = 0.1 }, 1000000);
  g_assert_cmpuint (growing.n_batches, <, 1000);
}

/* What a sorting handler costs must not be taken for a cost for each row. */
static void
test_sorting_handler (void)
{
  for (guint i = 0; i < 100; i++)
    {
      Load load = { GCOGEN_PACE_INIT, .n_rows = i % 2 * 20000 };

      load_rows (&load, (Costs) { i % 3 * 1000, i % 5, 0.02, 0.5, 0.3 }, 20000);
      g_assert_cmpuint (load.n_batches, <, 200);
    }
}

static void
test_changes (void)
{
  Load load = { GCOGEN_PACE_INIT };

  load_rows (&load, (Costs) { .a_signal = 50000 }, 1);
  load_rows (&load, (Costs) { .a_row = 100 }, 10000);
  g_assert_cmpint (load.longest, <=, 4000);

  load_rows (&load, (Costs) { .a_row = 0.01 }, 100000);
  g_assert_cmpuint (load.n_batches, <, 50);

  load_rows (&load, (Costs) { .a_row = 100 }, 1);
  load_rows (&load, (Costs) { .a_row = 100 }, 10000);
  g_assert_cmpint (load.longest, <=, 4000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pace/slow-rows-get-small-batches", test_slow_rows);
  g_test_add_func ("/pace/slow-signals-get-big-batches", test_slow_signals);
  g_test_add_func ("/pace/a-sorting-handler-gets-big-batches", test_sorting_handler);
  g_test_add_func ("/pace/follows-handlers-that-change", test_changes);
  return g_test_run ();
}
