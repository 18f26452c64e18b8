/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "marks.h"

#include <sys/wait.h>
#include <unistd.h>

#define REDRAW_PRIORITY 120

static gboolean
redraw (gpointer log)
{
  g_string_append_c (log, 'r');
  return G_SOURCE_REMOVE;
}

static void
test_ranks_below_redraws (void)
{
  GcogenScheduler *scheduler = gcogen_scheduler_get_for_context (NULL);
  g_autoptr (GString) log = g_string_new (NULL);

  gcogen_scheduler_post (scheduler, mark_work (log, 'w'), NULL);
  gcogen_scheduler_add_timer (scheduler, mark_timer (log, 't'), 0, NULL);
  g_idle_add_full (REDRAW_PRIORITY, redraw, log, NULL);
  run_until_idle (NULL);
  g_assert_cmpstr (log->str, ==, "rtw");
}

static GcogenScheduler *
scheduler_with_slice (int length)
{
  return g_object_new (GCOGEN_TYPE_MAIN_SCHEDULER, "time-slice", length, NULL);
}

static void
queue_three_ways (gpointer log)
{
  GcogenScheduler *scheduler = gcogen_scheduler_get_current ();

  gcogen_scheduler_post (scheduler, mark_work (log, 'p'), NULL);
  gcogen_scheduler_defer (scheduler, mark_work (log, 'f'), NULL);
  gcogen_scheduler_dispatch (scheduler, mark_work (log, 'd'), NULL);
  g_string_append_c (log, '.');
}

static void
test_three_ways (void)
{
  g_autoptr (GcogenScheduler) scheduler = scheduler_with_slice (G_MAXINT);
  g_autoptr (GString) log = g_string_new (NULL);

  gcogen_scheduler_post_func (scheduler, queue_three_ways, log, NULL, NULL);
  g_main_context_iteration (NULL, FALSE);
  g_assert_cmpstr (log->str, ==, "d.fp");

  g_object_set (scheduler, "time-slice", 0, NULL);
  gcogen_scheduler_post_func (scheduler, queue_three_ways, g_string_truncate (log, 0), NULL, NULL);
  g_main_context_iteration (NULL, FALSE);
  g_assert_cmpstr (log->str, ==, ".");
  run_until_idle (NULL);
  g_assert_cmpstr (log->str, ==, ".pdf");
}

static void
use_up_slice (gpointer count)
{
  while (!gcogen_scheduler_need_preempt ())
    g_thread_yield ();
  ++*(guint *) count;
}

static void
run_two_slices (void)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GcogenScheduler) scheduler = gcogen_main_scheduler_new (context);
  gint64 start = g_get_monotonic_time ();
  guint count = 0;

  gcogen_scheduler_post_func (scheduler, use_up_slice, &count, NULL, NULL);
  gcogen_scheduler_post_func (scheduler, use_up_slice, &count, NULL, NULL);
  g_main_context_iteration (context, FALSE);
  g_assert_cmpuint (count, ==, 1);
  g_assert_cmpint (g_get_monotonic_time () - start, >=, GCOGEN_DEFAULT_TIME_SLICE);
  g_main_context_iteration (context, FALSE);
  g_assert_cmpuint (count, ==, 2);
}

static gboolean
dispatch_from_source (gpointer log)
{
  gcogen_scheduler_dispatch (gcogen_scheduler_get_thread_default (), mark_work (log, 'd'), NULL);
  g_string_append_c (log, 's');
  return G_SOURCE_REMOVE;
}

static void
run_dialog (gpointer log)
{
  gcogen_scheduler_post (gcogen_scheduler_get_current (), mark_work (log, 'b'), NULL);
  g_idle_add_full (G_PRIORITY_DEFAULT, dispatch_from_source, log, NULL);
  run_until_idle (NULL);
  g_string_append_c (log, '.');
}

static void
check_nested_loop (GcogenScheduler *scheduler, const char *expected)
{
  g_autoptr (GString) log = g_string_new (NULL);

  gcogen_scheduler_post_func (scheduler, run_dialog, log, NULL, NULL);
  gcogen_scheduler_post (scheduler, mark_work (log, 'a'), NULL);
  run_until_idle (NULL);
  g_assert_cmpstr (log->str, ==, expected);
}

static void
test_nested_loop (void)
{
  g_autoptr (GcogenScheduler) scheduler = scheduler_with_slice (G_MAXINT);
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (scheduler);

  check_nested_loop (scheduler, "sabd.");
  check_nested_loop (strand, "s.abd");
}

static void
test_context_freed (void)
{
  GMainContext *context = g_main_context_new ();
  g_autoptr (GcogenScheduler) scheduler = g_object_ref (gcogen_scheduler_get_for_context (context));
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  gcogen_scheduler_post (scheduler, mark_work (log, 'a'), NULL);
  gcogen_scheduler_add_timer (scheduler, mark_timer (log, 'b'), G_TIME_SPAN_HOUR, NULL);
  g_main_context_unref (context);
  g_assert_cmpstr (log->str, ==, "AB");
  g_assert_null (gcogen_scheduler_get_context (scheduler));

  g_assert_false (gcogen_scheduler_post (scheduler, mark_work (log, 'c'), &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
  g_assert_cmpstr (log->str, ==, "ABC");
}

static void
post_to_dying_context (gpointer data)
{
  gpointer *scheduler_and_log = data;

  gcogen_scheduler_post (scheduler_and_log[0], mark_work (scheduler_and_log[1], 'a'), NULL);
}

/* Either source is destroyed when the context has no references, and the scheduler has yet to learn. */
static void
test_post_while_context_is_freed (void)
{
  static const int priorities[] = { G_PRIORITY_HIGH, G_PRIORITY_LOW };
  GMainContext *context = g_main_context_new ();
  g_autoptr (GcogenScheduler) scheduler = g_object_ref (gcogen_scheduler_get_for_context (context));
  g_autoptr (GString) log = g_string_new (NULL);
  gpointer scheduler_and_log[] = { scheduler, log };

  for (gsize i = 0; i < G_N_ELEMENTS (priorities); i++)
    {
      g_autoptr (GSource) idle = g_idle_source_new ();

      g_source_set_priority (idle, priorities[i]);
      g_source_set_callback (idle, NULL, scheduler_and_log, post_to_dying_context);
      g_source_attach (idle, context);
    }
  g_main_context_unref (context);
  g_assert_cmpstr (log->str, ==, "AA");
}

/* The ticker's count of context switches, which stands still once it has parked; or NULL. */
static char *
get_ticker_switches (void)
{
  g_autoptr (GDir) tasks = g_dir_open ("/proc/self/task", 0, NULL);
  const char *task;

  while ((task = g_dir_read_name (tasks)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", task, "status", NULL);
      g_autofree char *status = NULL;

      if (g_file_get_contents (path, &status, NULL, NULL) && strstr (status, "gcogen-ticker"))
        return g_strdup (strstr (status, "voluntary_ctxt_switches"));
    }
  return NULL;
}

static void
set_true (gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

static void
test_ticker_parks (void)
{
  gboolean is_parked = FALSE;

  run_two_slices ();
  for (guint i = 0; i < 200 && !is_parked; i++)
    {
      g_autofree char *before = get_ticker_switches ();
      g_autofree char *after = NULL;
      gboolean is_over = FALSE;

      g_timeout_add_once (50, set_true, &is_over);
      while (!is_over)
        g_main_context_iteration (NULL, TRUE);
      after = get_ticker_switches ();
      is_parked = g_strcmp0 (before, after) == 0;
    }
  g_assert_true (is_parked);
  run_two_slices ();
}

static void
test_ticker_ends (void)
{
  char *switches;

  run_two_slices ();
  for (guint i = 0; (switches = get_ticker_switches ()) != NULL; i++)
    {
      g_assert_cmpuint (i, <, 600);
      g_free (switches);
      g_usleep (50 * G_TIME_SPAN_MILLISECOND);
    }
  run_two_slices ();
}

/* ThreadSanitizer otherwise ends a child that starts a thread. */
const char *__tsan_default_options (void);

const char *
__tsan_default_options (void)
{
  return "die_after_fork=0";
}

static void
test_ticker_survives_fork (void)
{
  int status;
  pid_t child;

  run_two_slices ();
  child = fork ();
  g_assert_cmpint (child, >=, 0);
  if (child == 0)
    {
      alarm (20);
      run_two_slices ();
      /* A leak check at an exit would report what belonged to the parent's other threads. */
      execlp ("true", "true", NULL);
      _exit (1);
    }
  g_assert_cmpint (waitpid (child, &status, 0), ==, child);
  g_assert_cmpint (status, ==, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/main/ranks-below-redraws", test_ranks_below_redraws);
  g_test_add_func ("/main/post-defer-and-dispatch", test_three_ways);
  g_test_add_func ("/main/one-slice-an-iteration", run_two_slices);
  g_test_add_func ("/main/nested-loop", test_nested_loop);
  g_test_add_func ("/main/context-freed-with-work-pending", test_context_freed);
  g_test_add_func ("/main/takes-a-post-while-its-context-is-freed",
                   test_post_while_context_is_freed);
  g_test_add_func ("/ticker/ends-when-idle-and-comes-back", test_ticker_ends);
  g_test_add_func ("/ticker/parks-and-comes-back", test_ticker_parks);
  g_test_add_func ("/ticker/survives-a-fork", test_ticker_survives_fork);
  return g_test_run ();
}
