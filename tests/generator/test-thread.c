/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "threads.h"

static void
test_order (gconstpointer name)
{
  static const guint capacities[] = { 1, 2, 4, 16, 1000 };
  static const int ends[] = { 0, 3, 7, 3000 };

  for (gsize i = 0; i < G_N_ELEMENTS (capacities) * G_N_ELEMENTS (ends); i++)
    {
      g_autoptr (GcogenBuffer) buffer =
        name != NULL ? new_buffer (name, capacities[i / G_N_ELEMENTS (ends)]) : NULL;
      Plan plan = { .end = ends[i % G_N_ELEMENTS (ends)] };
      g_autoptr (GcogenGenerator) generator =
        gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (count_up, &plan, clean_up));

      expect_all (generator, 0, plan.end);
      g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
      g_assert_true (plan.ran_on != g_thread_self () && plan.cleaned_on == plan.ran_on);
      expect_all (generator, 0, 0);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_data_func ("/thread/keeps-order/default", NULL, test_order);
  g_test_add_data_func ("/thread/keeps-order/ring", "ring", test_order);
  g_test_add_data_func ("/thread/keeps-order/array", "array", test_order);
  g_test_add_data_func ("/thread/keeps-order/budget", "budget", test_order);
  return g_test_run ();
}
