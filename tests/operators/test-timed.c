/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that go by time, on a virtual clock. */

#include "rig.h"

typedef struct
{
  const char *script;
  const char *timeline;
} Case;

static void
check_cases (GcogenGenerator *(*make) (GcogenGenerator *, GTimeSpan), const Case *cases)
{
  for (; cases->script != NULL; cases++)
    {
      g_autoptr (GcogenGenerator) source = rig_script (cases->script);

      assert_timeline (make (source, 100), cases->timeline);
    }
}

static void
test_throttle (void)
{
  static const Case cases[] = {
    { "", "end@0" },
    { "1 +10 2 +10 3 +300 4 +150", "1@0 3@100 4@320 end@470" },
    { "1 2 3", "1@0 3@100 end@100" },
    { "1 +30 2 !", "1@0 2@100 error@100" },
    { "1 +10", "1@0 end@10" },
    { "1 +90 2 +20 3 ...", "1@0 2@100 3@200 " },
    { NULL },
  };

  check_cases (gcogen_generator_throttle, cases);
}

static void
test_debounce (void)
{
  static const Case cases[] = {
    { "+5", "end@5" },
    { "1 +99 2 +99 3 +101 4 +500", "3@298 4@399 end@799" },
    { "1 +10 2", "2@10 end@10" },
    { "1 +10 2 +10 !", "2@20 error@20" },
    { "1 2 ...", "2@100 " },
    { NULL },
  };

  check_cases (gcogen_generator_debounce, cases);
}

static void
test_timeout (void)
{
  static const Case cases[] = {
    { "+99 1 +99 2 +99", "1@99 2@198 end@297" },
    { "+60 +60 1", "error@100" },
    { "1 +50 2 ...", "1@0 2@50 error@150" },
    { NULL },
  };

  check_cases (gcogen_generator_timeout, cases);
}

static void
test_timeout_closes (void)
{
  g_autoptr (GcogenGenerator) generator = rig_script ("...");
  Watcher watcher;

  CHAIN (generator, timeout, 250 * G_TIME_SPAN_MILLISECOND);
  watcher_start (&watcher, generator, 0);
  watcher_advance (&watcher, G_TIME_SPAN_SECOND);
  g_assert_error (watcher.error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_cmpstr (watcher.error->message, ==, "No element came within 0.25 s");
  g_assert_cmpint (rig_count_alive (), ==, 0);
  watcher_clear (&watcher);
}

static void
reply_false (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_boolean (reply, FALSE);
}

/* One source waits for ever, and the other computes for ever. */
static void
test_timeout_blocking (void)
{
  const char *const scripts[] = { "...", "*" };

  for (gsize i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (GcogenGenerator) generator = rig_script (scripts[i]);
      g_autoptr (GError) error = NULL;

      CHAIN (generator, filter, reply_false, NULL, NULL);
      CHAIN (generator, timeout, 100);
      g_assert_cmpint (gcogen_generator_count (generator, NULL, &error), ==, -1);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
      g_assert_true (gcogen_generator_close (generator, NULL, NULL));
    }
}

/* Yields the source's tokens, and a 0 for each 100 microseconds of silence. */
static gboolean
fill_silences (GcogenCoroutine *co, gpointer source, GError **error)
{
  const GValue *value;
  GcogenStatus status;

  while ((status = gcogen_generator_next_timeout (source, 100, &value, NULL, error))
         > GCOGEN_STATUS_END)
    {
      Token token = token_make (status == GCOGEN_STATUS_READY ? token_from_value (value) : 0);

      if (!gcogen_yield_take (co, TYPE_TOKEN, &token))
        break;
    }
  return status != GCOGEN_STATUS_ERROR;
}

static GcogenGenerator *
with_silences (const char *script)
{
  return gcogen_generator_new (TYPE_TOKEN, NULL,
                               GCOGEN_FIBER (fill_silences, rig_script (script), g_object_unref));
}

static void
test_next_timeout (void)
{
  assert_timeline (with_silences ("1 2 +99 3"), "1@0 2@0 3@99 end@99");
  assert_timeline (with_silences ("+250 1 +110 !"), "0@100 0@200 1@250 0@350 error@360");
}

static void
test_next_timeout_blocking (void)
{
  const char *const scripts[] = { "...", "*" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (GcogenGenerator) generator = rig_script (scripts[i / 2]);
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GError) error = NULL;
      const GValue *value;

      CHAIN (generator, filter, reply_false, NULL, NULL);
      for (int j = 0; j < 2; j++)
        g_assert_cmpint (
          gcogen_generator_next_timeout (generator, i % 2 * 100, &value, NULL, &error), ==,
          GCOGEN_STATUS_PENDING);
      g_assert_null (value);

      g_cancellable_cancel (cancellable);
      gcogen_generator_next_timeout (generator, G_MAXINT64, &value, cancellable, &error);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      g_assert_cmpint (rig_count_alive (), >, 0);
      g_assert_true (gcogen_generator_close (generator, NULL, NULL));
    }
}

static void
test_next_timeout_polls (void)
{
  g_autoptr (GcogenGenerator) generator = rig_script ("+10 7");
  const GValue *value;

  while (gcogen_generator_next_timeout (generator, 0, &value, NULL, NULL) == GCOGEN_STATUS_PENDING)
    ;
  g_assert_cmpint (token_from_value (value), ==, 7);
}

static GcogenGenerator *
chunk_by_three (GcogenGenerator *source, GTimeSpan delay)
{
  return gcogen_generator_chunk_timed (source, 3, delay / 10, delay);
}

static void
test_chunk (void)
{
  static const Case cases[] = {
    { "+500", "end@500" },
    { "+50 1 +5 2 +15 3 +50 4 +200 5", "[1,2]@60 [3,4]@170 [5]@320 end@320" },
    { "1 2 3 4 +50 5 6 7 +20 !", "[1,2,3]@0 [4,5,6]@50 [7]@70 error@70" },
    { "1 ...", "[1]@10 " },
    { NULL },
  };

  check_cases (chunk_by_three, cases);
}

/* A pull that is cancelled takes its waiter with it, and the next one must be woken in its place. */
static void
test_deadline_outlives_a_pull (void)
{
  g_autoptr (GcogenGenerator) generator = rig_script ("1 ...");
  Watcher first;
  Watcher second;

  CHAIN (generator, debounce, 100);
  watcher_start (&first, generator, 0);
  watcher_advance (&first, 40);
  gcogen_iter_clear (&first.iter);
  first.is_over = TRUE;

  watcher_start_on (&second, generator, first.manual);
  watcher_advance (&second, 500);
  g_assert_cmpstr (second.log->str, ==, "1@100 ");
  watcher_clear (&second);
  watcher_clear (&first);
}

static void
search (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  static const char *const scripts[] = {
    NULL, "10 +10 11 +10 12 ...", "~500 20 +10 21 ...", "+5 30 +10 31", "40 !",
  };
  const char *script = scripts[token_from_value (value)];
  g_autoptr (GcogenGenerator) results = script != NULL ? rig_script (script) : NULL;

  gcogen_reply_set_object (reply, results);
}

static GcogenGenerator *
switch_to_search (GcogenGenerator *source, GTimeSpan unused)
{
  return gcogen_generator_switch_to_latest (source, TYPE_TOKEN, search, NULL, NULL);
}

static void
test_switch (void)
{
  static const Case cases[] = {
    { "+7", "end@7" },
    { "1 +15 3", "10@0 11@10 30@20 31@30 end@30" },
    { "1 2 3", "30@5 31@15 end@15" },
    { "2 +5 3", "20@0 30@10 31@20 end@505" },
    { "1 +5 0 +50", "10@0 end@55" },
    { "3 +100 3 +100", "30@5 31@15 30@105 31@115 end@200" },
    { "1 +15 !", "10@0 11@10 error@15" },
    { "4 ...", "40@0 error@0" },
    { NULL },
  };

  check_cases (switch_to_search, cases);
}

static void
test_end_waits_for_old_searches (void)
{
  g_autoptr (GcogenGenerator) queries = rig_script ("2 +5 0");
  g_autoptr (GcogenGenerator) results = switch_to_search (queries, 0);
  Watcher watcher;

  watcher_start (&watcher, results, 0);
  watcher_advance (&watcher, 504);
  g_assert_cmpstr (watcher.log->str, ==, "20@0 ");
  watcher_advance (&watcher, 1);
  g_assert_cmpstr (watcher.log->str, ==, "20@0 end@505");
  watcher_clear (&watcher);
}

static void
test_merge (void)
{
  g_autoptr (GcogenGenerator) first = rig_script ("+10 1 +20 2");
  g_autoptr (GcogenGenerator) second = rig_script ("3 +15 4 +40");
  g_autoptr (GcogenGenerator) third = rig_script ("+20 5");

  assert_timeline (gcogen_generator_merge (first, (GcogenGenerator *[]) { second, third }, 2),
                   "3@0 1@10 4@15 5@20 2@30 end@55");
}

static void
add (const GValue *first, const GValue *second, GcogenReply *reply, gpointer user_data)
{
  token_reply (reply, token_from_value (first) + token_from_value (second));
}

static void
test_zip (void)
{
  g_autoptr (GcogenGenerator) first = rig_script ("+10 1 +10 2 ...");
  g_autoptr (GcogenGenerator) second = rig_script ("+15 10 +5 20");

  assert_timeline (gcogen_generator_zip (first, second, TYPE_TOKEN, add, NULL, NULL),
                   "11@15 22@25 end@25");
}

static void
test_buffer_hands_over_before_a_wait (void)
{
  g_autoptr (GcogenGenerator) source = rig_script ("1 2 +10 3 !");
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 16, NULL);

  assert_timeline (gcogen_generator_buffer (source, ring), "1@0 2@0 3@10 error@10");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/timed/throttle", test_throttle);
  g_test_add_func ("/timed/debounce", test_debounce);
  g_test_add_func ("/timed/timeout", test_timeout);
  g_test_add_func ("/timed/timeout-closes-the-source", test_timeout_closes);
  g_test_add_func ("/timed/timeout-ends-a-blocking-pull", test_timeout_blocking);
  g_test_add_func ("/timed/next-timeout-loses-nothing", test_next_timeout);
  g_test_add_func ("/timed/next-timeout-ends-a-blocking-pull", test_next_timeout_blocking);
  g_test_add_func ("/timed/next-timeout-of-zero-makes-progress", test_next_timeout_polls);
  g_test_add_func ("/timed/chunk", test_chunk);
  g_test_add_func ("/timed/deadline-outlives-a-pull", test_deadline_outlives_a_pull);
  g_test_add_func ("/timed/switch-to-latest", test_switch);
  g_test_add_func ("/timed/end-waits-for-old-searches", test_end_waits_for_old_searches);
  g_test_add_func ("/timed/merge-goes-by-arrival", test_merge);
  g_test_add_func ("/timed/zip-waits-for-both-at-once", test_zip);
  g_test_add_func ("/timed/buffer-hands-over-before-a-wait", test_buffer_hands_over_before_a_wait);
  return g_test_run ();
}
