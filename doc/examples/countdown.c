/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A producer that waits, and a consumer under a main loop. */

#include <gcogen/gcogen.h>

static gboolean
count_down (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int n = 3; n > 0; n--)
    if (!gcogen_yield_int (co, n) || !gcogen_sleep (co, 10 * G_TIME_SPAN_MILLISECOND, error))
      return FALSE;
  return TRUE;
}

static gboolean
print_all (GcogenCoroutine *co, gpointer generator, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int n;

  gcogen_iter_init (&iter, generator);
  while (gcogen_iter_next_int (&iter, &n, error)) /* The main loop runs while this waits. */
    g_print ("%d\n", n);
  return *error == NULL;
}

int
main (void)
{
  g_autoptr (GcogenGenerator) numbers = NULL;
  g_autoptr (GcogenTask) task = NULL;

  numbers = gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (count_down, NULL, NULL));
  task = gcogen_task_spawn (NULL, GCOGEN_FIBER (print_all, numbers, NULL));
  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
