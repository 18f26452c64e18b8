/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The manual scheduler, and what is best seen through it: strands and waiters. */

#include "marks.h"

typedef struct
{
  GcogenScheduler *manual;
  GString *log;
} Fixture;

static void
set_up (Fixture *f, gconstpointer data)
{
  f->manual = gcogen_scheduler_new ("manual", NULL);
  f->log = g_string_new (NULL);
}

static void
tear_down (Fixture *f, gconstpointer data)
{
  g_object_unref (f->manual);
  g_string_free (f->log, TRUE);
}

static gboolean
ask (GcogenScheduler *manual, const char *action)
{
  gboolean ran;

  g_signal_emit_by_name (manual, action, &ran);
  return ran;
}

static void
test_steps (Fixture *f, gconstpointer data)
{
  gcogen_scheduler_post (f->manual, mark_work (f->log, 'a'), NULL);
  gcogen_scheduler_post (f->manual, mark_work (f->log, 'b'), NULL);
  g_assert_true (ask (f->manual, "step"));
  g_assert_cmpstr (f->log->str, ==, "a");
  g_assert_true (ask (f->manual, "step"));
  g_assert_false (ask (f->manual, "step"));
  g_assert_cmpstr (f->log->str, ==, "ab");
}

static void
test_clock (Fixture *f, gconstpointer data)
{
  gcogen_scheduler_add_timer (f->manual, mark_timer (f->log, 'c'), G_TIME_SPAN_DAY, NULL);
  gcogen_scheduler_add_timer (f->manual, mark_timer (f->log, 'b'), 20, NULL);
  gcogen_scheduler_add_timer (f->manual, mark_timer (f->log, 'a'), 10, NULL);
  gcogen_scheduler_add_timer (f->manual, mark_timer (f->log, 'n'), G_MAXINT64, NULL);

  g_signal_emit_by_name (f->manual, "run-until-idle");
  g_signal_emit_by_name (f->manual, "advance", (GTimeSpan) -5);
  g_assert_cmpint (gcogen_scheduler_get_time (f->manual), ==, 0);
  g_signal_emit_by_name (f->manual, "advance", (GTimeSpan) 19);
  g_assert_cmpstr (f->log->str, ==, "a");
  g_assert_cmpint (gcogen_scheduler_get_time (f->manual), ==, 19);
  g_signal_emit_by_name (f->manual, "run-all");
  g_assert_cmpstr (f->log->str, ==, "abc");
  g_assert_cmpint (gcogen_scheduler_get_time (f->manual), ==, G_TIME_SPAN_DAY);
}

static void
return_true (GTask *task, gpointer object, gpointer data, GCancellable *cancellable)
{
  g_task_return_boolean (task, TRUE);
}

static void
on_task_done (GObject *manual, GAsyncResult *result, gpointer log)
{
  g_assert_true (gcogen_scheduler_get_thread_default () == GCOGEN_SCHEDULER (manual));
  g_string_append_c (log, 't');
}

static void
start_task (gpointer log)
{
  g_autoptr (GTask) task = g_task_new (gcogen_scheduler_get_current (), NULL, on_task_done, log);

  g_task_run_in_thread (task, return_true);
}

static gpointer
post_from_thread (gpointer data)
{
  Fixture *f = data;

  gcogen_scheduler_post (f->manual, mark_work (f->log, 'p'), NULL);
  return NULL;
}

static void
test_wait (Fixture *f, gconstpointer data)
{
  GThread *thread = g_thread_new ("poster", post_from_thread, f);

  g_assert_true (ask (f->manual, "wait"));
  g_thread_join (thread);
  gcogen_scheduler_run_slice (f->manual, 0, start_task, f->log);
  g_assert_true (ask (f->manual, "wait"));
  g_assert_cmpstr (f->log->str, ==, "pt");

  gcogen_scheduler_shutdown (f->manual);
  g_assert_false (ask (f->manual, "wait"));
}

static void
check_often (gpointer log)
{
  for (guint i = 0; i < 64; i++)
    g_string_append_c (log, gcogen_scheduler_need_preempt () ? 'y' : 'n');
}

static char *
record_checks (Fixture *f, GcogenScheduler *scheduler, double probability, guint seed)
{
  g_object_set (f->manual, "preempt-probability", probability, "seed", seed, NULL);
  gcogen_scheduler_post_func (scheduler, check_often, g_string_truncate (f->log, 0), NULL, NULL);
  g_signal_emit_by_name (f->manual, "run-until-idle");
  g_assert_cmpuint (f->log->len, ==, 64);
  return g_strdup (f->log->str);
}

static void
test_preemption (Fixture *f, gconstpointer data)
{
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (f->manual);
  g_autofree char *never = record_checks (f, f->manual, 0, 1);
  g_autofree char *always = record_checks (f, f->manual, 1, 1);
  g_autofree char *first = record_checks (f, f->manual, 0.5, 1);
  g_autofree char *other = record_checks (f, f->manual, 0.5, 2);
  g_autofree char *again = record_checks (f, strand, 0.5, 1);

  g_assert_null (strchr (never, 'y'));
  g_assert_null (strchr (always, 'n'));
  g_assert_cmpstr (first, !=, other);
  g_assert_cmpstr (first, ==, again);
}

static void
test_strand_ends_alone (Fixture *f, gconstpointer data)
{
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (f->manual);

  gcogen_scheduler_add_timer (strand, mark_timer (f->log, 't'), 100, NULL);
  g_signal_emit_by_name (f->manual, "run-until-idle");
  gcogen_scheduler_post (strand, mark_work (f->log, 'a'), NULL);
  g_clear_object (&strand);
  gcogen_scheduler_post (f->manual, mark_work (f->log, 'b'), NULL);
  g_signal_emit_by_name (f->manual, "run-all");
  g_assert_cmpstr (f->log->str, ==, "ATb");
  g_assert_cmpint (gcogen_scheduler_get_time (f->manual), ==, 0);
}

static void
test_strand_ends_with_inner (Fixture *f, gconstpointer data)
{
  g_autoptr (GcogenScheduler) busy = gcogen_strand_new (f->manual);
  g_autoptr (GcogenScheduler) asleep = gcogen_strand_new (f->manual);
  g_autoptr (GcogenScheduler) idle = gcogen_strand_new (f->manual);
  g_autoptr (GcogenScheduler) also_idle = gcogen_strand_new (f->manual);

  gcogen_scheduler_add_timer (asleep, mark_timer (f->log, 't'), G_MAXINT64, NULL);
  g_signal_emit_by_name (f->manual, "run-until-idle");
  gcogen_scheduler_post (busy, mark_work (f->log, 'a'), NULL);
  gcogen_scheduler_shutdown (f->manual);
  g_assert_cmpstr (f->log->str, ==, "AT");

  g_assert_false (gcogen_scheduler_post (busy, mark_work (f->log, 'b'), NULL));
  g_assert_false (gcogen_scheduler_post (idle, mark_work (f->log, 'c'), NULL));
  g_assert_false (gcogen_scheduler_add_timer (also_idle, mark_timer (f->log, 'd'), 0, NULL));
  g_assert_cmpstr (f->log->str, ==, "ATBCD");
}

static void
test_strand_removed_timer (Fixture *f, gconstpointer data)
{
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (f->manual);
  g_autofree GcogenTimer *late = mark_timer (f->log, 'l');

  gcogen_scheduler_add_timer (strand, late, 100, NULL);
  gcogen_scheduler_add_timer (strand, mark_timer (f->log, 'a'), 10, NULL);
  g_signal_emit_by_name (f->manual, "advance", (GTimeSpan) 10);
  g_assert_true (gcogen_scheduler_remove_timer (strand, late));
  g_signal_emit_by_name (f->manual, "run-all");
  g_assert_cmpstr (f->log->str, ==, "a");
  g_assert_cmpint (gcogen_scheduler_get_time (strand), ==, 10);
}

static void
note_wake (gpointer log)
{
  g_string_append_c (log, 'w');
}

static void
test_wakes_count_as_one (Fixture *f, gconstpointer data)
{
  GcogenWaiter *waiter = gcogen_waiter_new (f->manual, note_wake, f->log);

  gcogen_waiter_wake (waiter);
  gcogen_waiter_wake (waiter);
  g_assert_cmpstr (f->log->str, ==, "");
  g_signal_emit_by_name (f->manual, "run-until-idle");
  g_assert_cmpstr (f->log->str, ==, "w");

  gcogen_scheduler_run_slice (f->manual, 0, (GcogenSchedulerFunc) gcogen_waiter_dispatch, waiter);
  g_assert_cmpstr (f->log->str, ==, "ww");
  gcogen_waiter_retire (waiter);
}

static void
test_retired_waiter (Fixture *f, gconstpointer data)
{
  GcogenWaiter *waiter = gcogen_waiter_new (f->manual, note_wake, f->log);
  GcogenWaiter *kept = NULL;

  gcogen_waiter_set (&kept, waiter);
  gcogen_waiter_wake (waiter);
  gcogen_waiter_retire (waiter);
  g_signal_emit_by_name (f->manual, "run-until-idle");
  gcogen_waiter_wake (kept);
  gcogen_waiter_set (&kept, NULL);
  g_signal_emit_by_name (f->manual, "run-until-idle");
  g_assert_cmpstr (f->log->str, ==, "");
  g_assert_cmpuint (G_OBJECT (f->manual)->ref_count, ==, 1);
}

static void
send_thread (gpointer queue)
{
  g_async_queue_push (queue, g_thread_self ());
}

static void
test_orphaned_waiter (Fixture *f, gconstpointer data)
{
  static GAsyncQueue *queue;
  GcogenWaiter *waiter;

  queue = g_async_queue_new ();
  waiter = gcogen_waiter_new (f->manual, send_thread, queue);
  gcogen_scheduler_shutdown (f->manual);
  gcogen_waiter_wake (waiter);
  g_assert_true (g_async_queue_pop (queue) != g_thread_self ());
  gcogen_waiter_retire (waiter);
}

static void
add (const char *path, void (*test) (Fixture *, gconstpointer))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add ("/manual/runs-one-item-a-step", test_steps);
  add ("/manual/clock-moves-when-told", test_clock);
  add ("/manual/waits-for-threads-and-gio", test_wait);
  add ("/manual/preempts-by-the-seed", test_preemption);
  add ("/strand/ends-alone", test_strand_ends_alone);
  add ("/strand/ends-with-its-scheduler", test_strand_ends_with_inner);
  add ("/strand/removed-timer-leaves-no-trace", test_strand_removed_timer);
  add ("/waiter/wakes-count-as-one", test_wakes_count_as_one);
  add ("/waiter/retired-is-not-called", test_retired_waiter);
  add ("/waiter/outlives-its-scheduler", test_orphaned_waiter);
  return g_test_run ();
}
