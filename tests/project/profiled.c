/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What test-marks.py records. Whatever has "slow" in its name holds the thread for 20 ms, and so
 * does not give way; whatever has "sleep" in it waits as long. */

#include <gcogen/gcogen.h>

#define DELAY (20 * G_TIME_SPAN_MILLISECOND)

static gboolean
slow_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int n = 0; n < 100 && gcogen_yield_int (co, n); n++)
    if (n == 50)
      g_usleep (DELAY);
  return TRUE;
}

static GcogenStep
slow_frame (GcogenCoroutine *co, gpointer state)
{
  int *n = state;

  GCOGEN_BEGIN (co);
  for (; *n < 100; ++*n)
    {
      GCOGEN_YIELD_INT (co, *n);
      if (*n == 50)
        g_usleep (DELAY);
    }
  GCOGEN_END (co);
}

static gboolean
quick_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int n = 0; n < 100 && gcogen_yield_int (co, n); n++)
    ;
  return TRUE;
}

static gboolean
sleeping_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  return gcogen_sleep (co, DELAY, error);
}

static void
drain (GcogenBody body, int pause_at)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int n;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, body);
  while (gcogen_iter_next_int (&iter, &n, NULL))
    if (n == pause_at)
      g_usleep (DELAY);
}

static void
slow_function (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  if (g_value_get_int (value) == 50)
    g_usleep (DELAY);
  gcogen_reply_set_boolean (reply, TRUE);
}

static gboolean
quick_task (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_autoptr (GcogenGenerator) numbers =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (quick_fiber, NULL, NULL));
  g_autoptr (GcogenGenerator) filtered =
    gcogen_generator_filter (numbers, slow_function, NULL, NULL);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int n;

  gcogen_iter_init (&iter, filtered);
  while (gcogen_iter_next_int (&iter, &n, NULL))
    ;
  drain (GCOGEN_FIBER (slow_fiber, NULL, NULL), -1);
  drain (GCOGEN_FRAME (slow_frame, &(int) { 0 }, NULL), -1);
  drain (GCOGEN_FIBER (sleeping_fiber, NULL, NULL), -1);
  return TRUE;
}

static gboolean
slow_task (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  drain (GCOGEN_FIBER (quick_fiber, NULL, NULL), 50);
  return TRUE;
}

static void
run (GcogenBody body)
{
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, body);

  while (!gcogen_task_is_done (task))
    g_main_context_iteration (NULL, TRUE);
}

int
main (void)
{
  run (GCOGEN_FIBER (quick_task, NULL, NULL));
  run (GCOGEN_FIBER (slow_task, NULL, NULL));
  drain (GCOGEN_FIBER (sleeping_fiber, NULL, NULL), -1);
  return 0;
}
