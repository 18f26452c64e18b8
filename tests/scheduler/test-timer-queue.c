/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/gcogen.h>

#define N_TIMERS 200

/* The first of the earliest, in a list that is in order of arrival. */
static GcogenTimer *
find_first (GPtrArray *model)
{
  GcogenTimer *first = NULL;

  for (guint i = 0; i < model->len; i++)
    if (first == NULL || ((GcogenTimer *) model->pdata[i])->due < first->due)
      first = model->pdata[i];
  return first;
}

static void
test_against_model (void)
{
  g_autofree GcogenTimer *timers = g_new0 (GcogenTimer, N_TIMERS);
  g_autoptr (GPtrArray) model = g_ptr_array_new ();
  GcogenTimerQueue queue = { NULL };
  GcogenWorkQueue dropped = { NULL, NULL };

  for (guint i = 0; i < 20000; i++)
    {
      GcogenTimer *timer = &timers[g_test_rand_int_range (0, N_TIMERS)];
      GcogenTimer *first = find_first (model);
      gint64 now = g_test_rand_int_range (0, 50);

      g_assert_cmpint (gcogen_timer_queue_get_next_due (&queue), ==,
                       first != NULL ? first->due : G_MAXINT64);
      if (i % 4 == 0)
        {
          timer = gcogen_timer_queue_pop (&queue, now);
          g_assert_true (timer == (first != NULL && first->due <= now ? first : NULL));
          g_ptr_array_remove (model, timer);
        }
      else if (g_ptr_array_remove (model, timer))
        g_assert_true (gcogen_timer_queue_remove (&queue, timer));
      else
        {
          g_assert_false (gcogen_timer_queue_remove (&queue, timer));
          timer->due = now;
          gcogen_timer_queue_add (&queue, timer);
          g_ptr_array_add (model, timer);
        }
    }

  gcogen_timer_queue_clear (&queue, &dropped);
  while (dropped.head != NULL)
    g_assert_true (g_ptr_array_remove (model, gcogen_work_queue_pop (&dropped)));
  g_assert_cmpuint (model->len, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timer-queue/agrees-with-a-list", test_against_model);
  return g_test_run ();
}
