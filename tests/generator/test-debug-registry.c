/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "support/waits.h"

#include <gcogen/gcogen.h>
#include <stdlib.h>

static gboolean
count_up (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (int i = 0; gcogen_yield_int (co, i); i++)
    ;
  return TRUE;
}

static GcogenStep
doze (GcogenCoroutine *co, gpointer state)
{
  GCOGEN_BEGIN (co);
  GCOGEN_AWAIT (co, gcogen_sleep (co, G_TIME_SPAN_DAY, NULL));
  GCOGEN_END (co);
}

static gboolean
relay (GcogenCoroutine *co, gpointer source, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_init (&iter, source);
  gcogen_debug_print_generators ();
  while (gcogen_iter_next_int (&iter, &value, error) && gcogen_yield_int (co, value))
    ;
  return *error == NULL;
}

static gboolean
delegate (GcogenCoroutine *co, gpointer source, GError **error)
{
  return gcogen_yield_from (co, source, error);
}

static GcogenGenerator *
make (GcogenBody body)
{
  return gcogen_generator_new (G_TYPE_INT, NULL, body);
}

static void
note_done (GObject *source, GAsyncResult *result, gpointer is_done)
{
  *(gboolean *) is_done = TRUE;
}

static void
list_a_pipeline (void)
{
  g_autoptr (GcogenGenerator) unstarted = make (GCOGEN_THREAD (count_up, NULL, NULL));
  g_autoptr (GcogenGenerator) sleeper = make (GCOGEN_FRAME (doze, &(int) { 0 }, NULL));
  g_autoptr (GcogenGenerator) few = gcogen_generator_take (sleeper, 5);
  g_autoptr (GcogenGenerator) reader = make (GCOGEN_FIBER (relay, few, NULL));
  g_autoptr (GcogenGenerator) outer = make (GCOGEN_FIBER (delegate, reader, NULL));
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gboolean is_done = FALSE;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (count_up, NULL, NULL));
  g_assert_true (gcogen_iter_next_int (&iter, &value, NULL));
  gcogen_generator_next_async (outer, NULL, note_done, &is_done);
  run_what_is_ready ();
  gcogen_debug_print_generators ();

  gcogen_generator_start_close (outer);
  while (g_main_context_iteration (NULL, !is_done) || !is_done)
    ;
  gcogen_debug_print_generators ();
}

static void
leak_one (void)
{
  static GcogenGenerator *volatile leaked;

  g_object_unref (make (GCOGEN_FIBER (relay, NULL, NULL)));
  leaked = make (GCOGEN_FIBER (count_up, NULL, NULL));
  g_assert_nonnull (leaked);
}

/* Returns FALSE in the subprocess. */
static gboolean
run_with_debug (const char *words, void (*func) (void))
{
  if (g_test_subprocess ())
    {
      func ();
      return FALSE;
    }
  g_setenv ("GCOGEN_DEBUG", words, TRUE);
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  g_test_trap_assert_passed ();
  return TRUE;
}

static void
test_lists_waits (void)
{
  if (!run_with_debug ("generators", list_a_pipeline))
    return;
  g_test_trap_assert_stderr ("*4. fiber relay() of gint at *: is running\n"
                             "*gcogen: live generators: 6\n"
                             "   1. thread count_up() of gint at *: has not started\n"
                             "   2. frame doze() of gint at *: waits for a timer\n"
                             "   3. Gcogen* of gint at *: waits for its source\n"
                             "   4. fiber relay() of gint at *: waits for a generator, number 3\n"
                             "   5. fiber delegate() of gint at *: waits for its delegate to end\n"
                             "   6. fiber count_up() of gint: waits for a pull\n"
                             "gcogen: live generators: 6\n"
                             "*5. fiber delegate() of gint at *: is closed\n"
                             "   6. fiber count_up() of gint: waits for a pull\n");
}

static void
test_lists_at_exit (void)
{
  if (run_with_debug ("generators", leak_one))
    g_test_trap_assert_stderr ("gcogen: live generators: 1\n"
                               "   1. fiber count_up() of gint at *: has not started\n");
}

static void
leak_and_list (void)
{
  leak_one ();
  gcogen_debug_print_generators ();
}

static void
test_off (void)
{
  if (run_with_debug ("", leak_and_list))
    g_test_trap_assert_stderr ("gcogen: generators are listed only with GCOGEN_DEBUG=generators\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/debug-registry/says-what-each-waits-for", test_lists_waits);
  g_test_add_func ("/debug-registry/lists-what-is-left-at-exit", test_lists_at_exit);
  g_test_add_func ("/debug-registry/is-off-by-default", test_off);
  return g_test_run ();
}
