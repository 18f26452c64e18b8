/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "threads.h"

#include "support/shortage.h"

/* It is static, since a thread may outlive the unref that ends a test. */
static Plan plan;

static GcogenGenerator *
start (GcogenFiberFunc func)
{
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 4);
  GcogenGenerator *generator;

  plan = (Plan) { .end = G_MAXINT };
  generator = gcogen_generator_new (G_TYPE_INT, buffer, GCOGEN_THREAD (func, &plan, clean_up));
  plan.generator = generator;
  g_assert_cmpint (next_async (generator, NULL), ==, 0);
  run_what_is_ready ();
  return generator;
}

static void
expect_cleanup (void)
{
  g_assert_cmpint (gate_wait (&plan.cleaned, 1), ==, 1);
  g_assert_true (plan.cleaned_on != g_thread_self ());
}

static void
test_never_started (void)
{
  plan = (Plan) { .end = 1 };
  g_object_unref (
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (count_up, &plan, clean_up)));
  g_assert_cmpint (gate_get (&plan.started), ==, 0);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
}

static void
test_no_thread (void)
{
  g_autoptr (GcogenGenerator) generator = NULL;
  g_autoptr (GError) error = NULL;

  plan = (Plan) { .end = 1 };
  generator = gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (count_up, &plan, clean_up));

  test_refuse_threads (TRUE);
  next_blocking (generator, &error);
  test_refuse_threads (FALSE);

  g_assert_error (error, G_THREAD_ERROR, G_THREAD_ERROR_AGAIN);
  g_assert_nonnull (strstr (error->message, "count_up"));
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
  expect_all (generator, 0, 0);
}

static gboolean
get_stuck (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_yield_int (co, 0);
  gate_wait (&plan.go, 1);
  g_assert_false (gcogen_yield_int (co, 1));
  return TRUE;
}

static void
test_unref_does_not_wait (void)
{
  for (int how = 0; how < 3; how++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      GcogenGenerator *generator = start (get_stuck);

      g_signal_connect (cancellable, "cancelled", G_CALLBACK (unref_when_cancelled), generator);
      if (how == 0)
        g_object_unref (generator);
      else if (how == 1)
        unref_on_thread (generator);
      else
        g_cancellable_cancel (cancellable);

      g_assert_cmpint (gate_get (&plan.cleaned), ==, 0);
      gate_raise (&plan.go);
      expect_cleanup ();
    }
}

static void
test_close_async (void)
{
  g_autoptr (GcogenGenerator) generator = start (get_stuck);
  g_autoptr (GError) error = NULL;
  GAsyncResult *pulled = NULL;
  GAsyncResult *closed = NULL;

  gcogen_generator_next_async (generator, NULL, keep_result, &pulled);
  run_what_is_ready ();
  next_blocking (generator, &error);
  expect_error (&error, G_IO_ERROR_PENDING);

  gcogen_generator_close_async (generator, NULL, keep_result, &closed);
  finish_next (generator, &pulled, &error);
  expect_error (&error, G_IO_ERROR_CLOSED);
  run_what_is_ready ();
  g_assert_null (closed);

  gate_raise (&plan.go);
  finish_close (generator, &closed);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
  next_blocking (generator, &error);
  expect_error (&error, G_IO_ERROR_CLOSED);
}

static void
announce (GcogenCoroutine *co)
{
  gcogen_yield_int (co, 0);
  gcogen_flush (co);
  gate_raise (&plan.started);
}

static gboolean
receive_nothing (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  GCancellable *cancellable = gcogen_coroutine_get_cancellable (co);
  g_autoptr (GInetAddress) loopback = g_inet_address_new_loopback (G_SOCKET_FAMILY_IPV4);
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new (loopback, 0);
  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, 0, NULL);
  char byte;

  g_assert_true (g_socket_bind (socket, address, FALSE, NULL));
  announce (co);
  g_socket_receive (socket, &byte, 1, cancellable, error);
  expect_error (error, G_IO_ERROR_CANCELLED);
  return TRUE;
}

static gboolean
sleep_then_shield (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_coroutine_get_cancellable (co);
  announce (co);
  gcogen_sleep (co, G_TIME_SPAN_DAY, error);
  expect_error (error, G_IO_ERROR_CANCELLED);

  gcogen_shield_begin (co);
  g_assert_true (gcogen_sleep (co, 1, NULL));
  g_assert_false (g_cancellable_is_cancelled (gcogen_coroutine_get_cancellable (co)));
  gcogen_shield_end (co);
  return TRUE;
}

static gboolean
sleep_for_a_day (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

static gboolean
pull_silence (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (sleep_for_a_day, NULL, NULL));
  announce (co);
  g_assert_false (gcogen_iter_next_int (&iter, &value, error));
  expect_error (error, G_IO_ERROR_CANCELLED);
  return TRUE;
}

static gboolean
pull_for_ever (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan inner = { .end = G_MAXINT };
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_start (&iter, G_TYPE_INT, NULL, GCOGEN_FIBER (count_up, &inner, NULL));
  announce (co);
  while (gcogen_iter_next_int (&iter, &value, error))
    ;
  expect_error (error, G_IO_ERROR_CANCELLED);
  return TRUE;
}

static gboolean
delegate_to_silence (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan inner = { 0 };
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (sleep_for_a_day, &inner, clean_up));

  gcogen_yield_int (co, 0);
  gate_raise (&plan.started);
  g_assert_false (gcogen_yield_from (co, generator, error));
  expect_error (error, G_IO_ERROR_CANCELLED);
  close_blocking (generator);
  g_assert_cmpint (gate_get (&inner.cleaned), ==, 1);
  return TRUE;
}

static void
end_child (gpointer user_data)
{
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 0);
  gate_raise (&plan.offered);
}

static gboolean
count_with_a_helper (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_task_unref (
    gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (sleep_for_a_day, NULL, end_child)));
  return count_up (co, user_data, error);
}

static void
test_interrupts (gconstpointer func)
{
  g_autoptr (GcogenGenerator) generator = start ((GcogenFiberFunc) func);

  gate_wait (&plan.started, 1);
  close_blocking (generator);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
  g_assert_cmpint (gate_get (&plan.offered), ==, func == (gconstpointer) count_with_a_helper);
}

static gboolean
drop_itself (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_autoptr (GCancellable) own = g_cancellable_new ();
  GCancellable *cancellable = gcogen_coroutine_get_cancellable (co);

  gcogen_yield_int (co, 0);
  gate_wait (&plan.go, 1);
  g_signal_connect (own, "cancelled", G_CALLBACK (unref_when_cancelled), plan.generator);
  g_cancellable_cancel (own);
  g_assert_true (g_cancellable_is_cancelled (cancellable));
  g_assert_false (gcogen_yield_int (co, 1));
  return TRUE;
}

static void
test_drops_itself (void)
{
  start (drop_itself);
  gate_raise (&plan.go);
  expect_cleanup ();
}

static gboolean
drop_when_closed (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_signal_connect (gcogen_coroutine_get_cancellable (co), "cancelled",
                    G_CALLBACK (unref_when_cancelled), plan.generator);
  announce (co);
  return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

static void
test_dropped_by_the_close (void)
{
  gpointer generator = start (drop_when_closed);
  GWeakRef weak;

  g_weak_ref_init (&weak, generator);
  gate_wait (&plan.started, 1);
  gcogen_generator_start_close (generator);
  expect_cleanup ();
  while ((generator = g_weak_ref_get (&weak)) != NULL)
    {
      g_object_unref (generator);
      g_main_context_iteration (NULL, FALSE);
    }
  g_weak_ref_clear (&weak);
}

static gboolean
use_itself (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_yield_int (co, 0);
  gate_wait (&plan.go, 1);
  next_blocking (plan.generator, error);
  expect_error (error, G_IO_ERROR_PENDING);
  gcogen_yield_from (co, plan.generator, error);
  expect_error (error, G_IO_ERROR_PENDING);
  gcogen_generator_close (plan.generator, NULL, error);
  expect_error (error, G_IO_ERROR_WOULD_BLOCK);
  return TRUE;
}

static void
test_uses_itself (void)
{
  g_autoptr (GcogenGenerator) generator = start (use_itself);

  gate_raise (&plan.go);
  expect_cleanup ();
  close_blocking (generator);
}

static gboolean
ignore_false (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (;;)
    gcogen_yield_int (co, 0);
  return TRUE;
}

static void
test_abandoned (void)
{
  g_autoptr (GcogenGenerator) generator = NULL;

  g_test_expect_message ("Gcogen", G_LOG_LEVEL_CRITICAL, "*went on yielding*");
  generator = start (ignore_false);
  close_blocking (generator);
  g_test_assert_expected_messages ();
  expect_cleanup ();
}

static gboolean
yield_object (GcogenCoroutine *co, gpointer object, GError **error)
{
  while (gcogen_yield_take_object (co, g_object_ref (object)) && gcogen_yield_object (co, object))
    ;
  return TRUE;
}

static void
test_frees_elements (void)
{
  g_autoptr (GObject) object = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GcogenBuffer) buffer = new_buffer ("ring", 8);

  for (int count = 0; count < 200; count++)
    {
      GcogenIter iter;
      gpointer element;

      gcogen_iter_start (&iter, G_TYPE_OBJECT, buffer, GCOGEN_THREAD (yield_object, object, NULL));
      for (int i = 0; i < count % 20; i++)
        g_assert_true (gcogen_iter_next_object (&iter, &element, NULL));
      gcogen_iter_clear (&iter);
      g_assert_cmpuint (g_atomic_int_get (&object->ref_count), ==, 1);
    }
}

static gboolean
delegate_to_data (GcogenCoroutine *co, gpointer generator, GError **error)
{
  return gcogen_yield_from (co, generator, error);
}

static void
clean_up_when_told (gpointer own)
{
  gate_wait (&((Plan *) own)->go, 1);
  clean_up (own);
}

static void
test_thread_of_a_finished_delegate (gconstpointer is_thread)
{
  static Plan plans[2];
  Plan *own = &plans[is_thread != NULL];
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GcogenGenerator) source =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_THREAD (count_up, own, clean_up_when_told));
  g_autoptr (GcogenGenerator) few = gcogen_generator_take (source, 3);
  g_autoptr (GcogenGenerator) outer =
    gcogen_generator_new (G_TYPE_INT, NULL,
                          is_thread != NULL ? GCOGEN_THREAD (delegate_to_data, few, NULL)
                                            : GCOGEN_FIBER (delegate_to_data, few, NULL));
  GError *error = NULL;

  own->end = G_MAXINT;
  expect_all (outer, 0, 3);

  g_cancellable_cancel (cancellable);
  g_assert_false (gcogen_generator_close (outer, cancellable, &error));
  expect_error (&error, G_IO_ERROR_CANCELLED);

  gate_raise (&own->go);
  close_blocking (outer);
  g_assert_cmpint (gate_get (&own->cleaned), ==, 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  g_test_add_func ("/thread/close/never-started", test_never_started);
  g_test_add_func ("/thread/close/unref-does-not-wait", test_unref_does_not_wait);
  g_test_add_func ("/thread/close/thread-cannot-start", test_no_thread);
  g_test_add_func ("/thread/close/completes-after-the-cleanup", test_close_async);
  g_test_add_data_func ("/thread/close/ends/a-blocking-call", receive_nothing, test_interrupts);
  g_test_add_data_func ("/thread/close/ends/an-await", sleep_then_shield, test_interrupts);
  g_test_add_data_func ("/thread/close/ends/a-waiting-iter", pull_silence, test_interrupts);
  g_test_add_data_func ("/thread/close/ends/a-busy-iter", pull_for_ever, test_interrupts);
  g_test_add_data_func ("/thread/close/ends/a-delegate", delegate_to_silence, test_interrupts);
  g_test_add_data_func ("/thread/close/ends/a-helper", count_with_a_helper, test_interrupts);
  g_test_add_func ("/thread/close/last-unref-on-its-own-thread", test_drops_itself);
  g_test_add_func ("/thread/close/last-unref-in-its-cancel-handler", test_dropped_by_the_close);
  g_test_add_func ("/thread/close/pulls-and-closes-itself", test_uses_itself);
  g_test_add_func ("/thread/close/abandons-who-ignores-it", test_abandoned);
  g_test_add_func ("/thread/close/frees-each-element", test_frees_elements);
  g_test_add_data_func ("/thread/close/is-waited-for-after-a-yield-from/in-a-fiber", NULL,
                        test_thread_of_a_finished_delegate);
  g_test_add_data_func ("/thread/close/is-waited-for-after-a-yield-from/in-a-thread", "",
                        test_thread_of_a_finished_delegate);
  return g_test_run ();
}
