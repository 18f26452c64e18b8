/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/allocations.h"
#include "support/leftovers.h"
#include "support/rules.h"

#define N_ITEMS 100

typedef struct
{
  GcogenWork work;
  GcogenScheduler *scheduler;
  int n_left;
  gsize n_allocations;
} Repeater;

static gpointer
make (gconstpointer name, guint capacity, GError **error)
{
  GcogenScheduler *scheduler;

  if (g_str_equal (name, "main"))
    return gcogen_main_scheduler_new (NULL);
  if (g_str_equal (name, "of-the-context"))
    return g_object_ref (gcogen_scheduler_get_thread_default ());
  if (g_str_equal (name, "no-slice"))
    return g_object_new (GCOGEN_TYPE_MAIN_SCHEDULER, "time-slice", 0, NULL);
  if (!g_str_equal (name, "preempting"))
    return gcogen_scheduler_new (name, error);

  scheduler = gcogen_scheduler_new ("manual", error);
  g_object_set (scheduler, "preempt-probability", 0.5, NULL);
  return scheduler;
}

static gpointer
make_strand (gconstpointer name, guint capacity, GError **error)
{
  g_autoptr (GcogenScheduler) inner = make (name, capacity, error);

  return gcogen_strand_new (inner);
}

static gpointer
make_two_strands (gconstpointer name, guint capacity, GError **error)
{
  g_autoptr (GcogenScheduler) inner = make_strand (name, capacity, error);

  return gcogen_strand_new (inner);
}

static void
do_nothing (gpointer user_data)
{
}

static void
do_no_work (GcogenWork *work, gboolean dropped)
{
}

/* The first rounds fill the pool of closures, and start the threads. */
static void
repeat (GcogenWork *work, gboolean dropped)
{
  static GcogenWork items[N_ITEMS];
  Repeater *self = (Repeater *) work;

  /* The count is that of the whole process, and a new thread allocates as it starts. */
  leftovers_wait_for_rest ("the start of the threads");
  test_allocations_begin ();
  for (guint i = 0; i < N_ITEMS; i++)
    {
      items[i].func = do_no_work;
      gcogen_scheduler_post (self->scheduler, &items[i], NULL);
      gcogen_scheduler_post_func (self->scheduler, do_nothing, NULL, NULL, NULL);
    }
  self->n_allocations = test_allocations_end ();
  if (g_atomic_int_get (&self->n_left) > 1)
    gcogen_scheduler_post (self->scheduler, work, NULL);
  else
    gcogen_scheduler_shutdown (self->scheduler);
  g_atomic_int_add (&self->n_left, -1);
  g_main_context_wakeup (NULL);
}

static void
check_no_allocation (const char *name, gboolean on_strand)
{
  g_autoptr (GcogenScheduler) inner = make (name, 0, NULL);
  g_autoptr (GcogenScheduler) outer = NULL;
  Repeater repeater = { { NULL, repeat }, NULL, 5 };

  if (g_str_equal (name, "thread-pool"))
    g_object_set (inner, "workers", 1, NULL);
  repeater.scheduler = outer = on_strand ? gcogen_strand_new (inner) : g_object_ref (inner);

  g_main_context_iteration (NULL, FALSE);
  gcogen_scheduler_post (outer, &repeater.work, NULL);
  if (g_str_equal (name, "manual"))
    g_signal_emit_by_name (inner, "run-all");
  while (g_atomic_int_get (&repeater.n_left) > 0)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpuint (repeater.n_allocations, ==, 0);
}

static void
test_no_allocation (gconstpointer name)
{
  check_no_allocation (name, FALSE);
  check_no_allocation (name, TRUE);
}

static void
add_tests (const char *name)
{
  test_add_rules (gcogen_scheduler_rules, "alone", name, make);
  test_add_rules (gcogen_scheduler_rules, "strand", name, make_strand);
  test_add_rules (gcogen_scheduler_rules, "two-strands", name, make_two_strands);
}

int
main (int argc, char **argv)
{
  g_auto (GStrv) names = NULL;

  g_test_init (&argc, &argv, NULL);
  names = gcogen_scheduler_list_names ();
  g_assert_cmpuint (g_strv_length (names), >=, 2);

  /* These come first, while no other thread is allocating. */
  g_test_add_data_func ("/post/allocates-nothing/main", "main", test_no_allocation);
  g_test_add_data_func ("/post/allocates-nothing/manual", "manual", test_no_allocation);
  g_test_add_data_func ("/post/allocates-nothing/thread-pool", "thread-pool", test_no_allocation);

  for (guint i = 0; names[i] != NULL; i++)
    add_tests (names[i]);
  add_tests ("main");
  add_tests ("of-the-context");
  add_tests ("no-slice");
  add_tests ("preempting");
  return g_test_run ();
}
