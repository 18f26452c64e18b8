/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "rig.h"

/* Answers with the next of its scripts. "-" stands for no generator, "?" for an error, and "#" for a
 * generator of the wrong type. */
typedef struct
{
  char **scripts;
  guint n_calls;
  gboolean is_retry;
} Plan;

static void
follow_plan (const GError *failure, GcogenReply *reply, gpointer data)
{
  Plan *self = data;
  const char *script = self->scripts[self->n_calls];
  g_autoptr (GError) error = g_error_new_literal (RIG_ERROR, 1, "planned");
  g_autoptr (GcogenGenerator) next = NULL;

  g_assert_nonnull (script);
  if (self->n_calls++ == 0 && self->is_retry)
    g_assert_no_error (failure);
  else
    g_assert_error (failure, RIG_ERROR, 1);

  if (*script == '#')
    next = gcogen_range (0, 1, 1);
  else if (*script != '-' && *script != '?')
    next = rig_script (script);
  if (*script == '?')
    gcogen_reply_fail (reply, error);
  else
    gcogen_reply_set_object (reply, next);
}

static Plan *
plan_new (const char *scripts, gboolean is_retry)
{
  return rig_hold (
    g_memdup2 (&(Plan) { g_strsplit (scripts, "|", -1), 0, is_retry }, sizeof (Plan)));
}

static void
plan_free (gpointer data)
{
  g_strfreev (((Plan *) data)->scripts);
  g_free (data);
  rig_release (NULL);
}

static GcogenGenerator *
catching (const char *script, const char *plan)
{
  return GCOGEN_CHAIN (rig_script (script), GCOGEN_THEN (gcogen_generator_catch, follow_plan,
                                                         plan_new (plan, FALSE), plan_free));
}

static GcogenGenerator *
retrying (const char *plan, guint attempts, GTimeSpan delay, GTimeSpan max_delay)
{
  return gcogen_retry (TYPE_TOKEN, attempts, delay, max_delay, follow_plan, plan_new (plan, TRUE),
                       plan_free);
}

static void
test_catch (void)
{
  assert_timeline (catching ("1 2", ""), "1@0 2@0 end@0");
  assert_timeline (catching ("1 +10 !", "2 +10 3"), "1@0 2@10 3@20 end@20");
  assert_timeline (catching ("~10 1 !", "2"), "1@0 2@10 end@10");
  assert_timeline (catching ("1 !", "-"), "1@0 end@0");
  assert_timeline (catching ("1 !", "?"), "1@0 error@0");
  assert_timeline (catching ("1 !", "2 !"), "1@0 2@0 error@0");
  assert_timeline (catching ("1 !", "#"), "1@0 error@0");
}

static void
test_cancellation_is_not_caught (void)
{
  g_autoptr (GcogenGenerator) generator = catching ("...", "");
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_generator_count_async (generator, cancellable, keep_result, &result);
  run_what_is_ready ();
  g_cancellable_cancel (cancellable);
  gcogen_generator_count_finish (generator, wait_for_result (&result), &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_all_freed ();
}

static void
test_retry (void)
{
  assert_timeline (retrying ("1 !|2 !|?|3", 9, 10, 0), "1@0 2@10 3@70 end@70");
  assert_timeline (retrying ("!|!|!|!|1", 9, 10, 25), "1@80 end@80");
  assert_timeline (retrying ("1 !|2 !", 2, 10, 0), "1@0 2@10 error@10");
  assert_timeline (retrying ("!|!|1", 3, 0, 0), "1@0 end@0");
  assert_timeline (retrying ("1 !|-", 9, 10, 0), "1@0 error@10");
  assert_timeline (retrying ("-", 9, 10, 0), "end@0");
  assert_timeline (retrying ("#", 9, 10, 0), "error@0");
}

static void
test_close_ends_the_pause (void)
{
  assert_timeline (retrying ("1 !", 2, G_MAXINT64, 0), "1@0 ");
}

static void
test_blocking_retry (void)
{
  g_autoptr (GcogenGenerator) generator = retrying ("1 !|2 !|3", 3, 100, 0);
  gint64 start = g_get_monotonic_time ();

  g_assert_cmpint (gcogen_generator_count (generator, NULL, NULL), ==, 3);
  g_assert_cmpint (g_get_monotonic_time () - start, >=, 300);
  assert_all_freed ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catch/goes-on-ends-or-fails", test_catch);
  g_test_add_func ("/catch/leaves-a-cancellation", test_cancellation_is_not_caught);
  g_test_add_func ("/retry/backs-off", test_retry);
  g_test_add_func ("/retry/close-ends-the-pause", test_close_ends_the_pause);
  g_test_add_func ("/retry/blocking-pull-waits", test_blocking_retry);
  return g_test_run ();
}
