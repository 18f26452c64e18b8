/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The private context that the push handles of a thread share under blocking pulls. */

#include "support/play.h"

/* Answers only the first demand, and keeps the context that it came under. */
static void
answer_once (GcogenPushHandle *handle, guint n_wanted, gpointer data)
{
  GMainContext **context = data;
  const int value = 7;

  if (*context != NULL)
    return;
  *context = g_main_context_ref_thread_default ();
  gcogen_push_handle_push (handle, G_TYPE_INT, &value, 1, NULL);
}

static GcogenGenerator *
pull_blocking (GcogenPushHandle *handle, GMainContext **context)
{
  GcogenGenerator *generator;

  gcogen_push_handle_set_demand_func (handle, answer_once, context, NULL);
  generator = gcogen_push_handle_create_generator (handle);
  g_assert_cmpint (play_next (generator, NULL), ==, 7);
  return generator;
}

static gpointer
wait_and_give_up (gpointer generator)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GAsyncResult) result = NULL;

  g_main_context_push_thread_default (context);
  gcogen_generator_next_async (generator, cancellable, keep_result, &result);
  run_what_is_ready ();
  g_cancellable_cancel (cancellable);
  wait_for_result (&result);
  g_clear_object (&result);
  g_assert_true (gcogen_generator_close (generator, NULL, NULL));
  run_what_is_ready ();
  g_main_context_pop_thread_default (context);
  return NULL;
}

static void
test_moves_with_its_waiter (void)
{
  g_autoptr (GMainContext) first_context = NULL;
  g_autoptr (GMainContext) second_context = NULL;
  g_autoptr (GcogenPushHandle) first_handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenPushHandle) second_handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) first = pull_blocking (first_handle, &first_context);
  g_autoptr (GcogenGenerator) second = NULL;

  g_thread_join (g_thread_new ("consumer", wait_and_give_up, first));
  second = pull_blocking (second_handle, &second_context);
  g_assert_true (second_context != first_context);
  g_assert_true (gcogen_generator_close (second, NULL, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/push/context-that-another-thread-runs-is-not-shared",
                   test_moves_with_its_waiter);
  return g_test_run ();
}
