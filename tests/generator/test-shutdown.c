/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What happens to work that is pending when its scheduler, or its context, goes away. */

#include "support/leftovers.h"
#include "threads.h"

#define N_RACES 300

static void
expect_join (GcogenTask *task, GIOErrorEnum code)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_task_join_async (task, NULL, keep_result, &result);
  g_assert_false (gcogen_task_join_finish (task, wait_for_result (&result), NULL, &error));
  expect_error (&error, code);
}

static gboolean
return_cancelled (GCancellable *cancellable, gpointer call)
{
  g_assert_true (g_task_return_error_if_cancelled (call));
  return G_SOURCE_REMOVE;
}

/* A call that ends only when it is cancelled. */
static gboolean
await_endless_call (GcogenCoroutine *co, Plan *plan, GError **error)
{
  g_autoptr (GTask) call = g_task_new (NULL, GCOGEN_ASYNC (co));
  g_autoptr (GSource) source = g_cancellable_source_new (g_task_get_cancellable (call));

  g_task_attach_source (call, source, G_SOURCE_FUNC (return_cancelled));
  gate_raise (&plan->started);
  return g_task_propagate_boolean (G_TASK (gcogen_await (co)), error);
}

/* The second call begins on the cleanup thread. */
static gboolean
call_twice (GcogenCoroutine *co, gpointer plan, GError **error)
{
  g_autoptr (GError) first = NULL;

  await_endless_call (co, plan, &first);
  expect_error (&first, G_IO_ERROR_CANCELLED);
  await_endless_call (co, plan, &first);
  expect_error (&first, G_IO_ERROR_CANCELLED);
  return gcogen_coroutine_check (co, error);
}

static gboolean
block_until_cancelled (gpointer plan, GCancellable *cancellable, GError **error)
{
  GPollFD fd;

  g_assert_true (g_cancellable_make_pollfd (cancellable, &fd));
  gate_raise (&((Plan *) plan)->started);
  while (!g_cancellable_is_cancelled (cancellable))
    g_poll (&fd, 1, -1);
  g_cancellable_release_fd (cancellable);
  return TRUE;
}

static gboolean
call_thread (GcogenCoroutine *co, gpointer plan, GError **error)
{
  return gcogen_await_thread (co, block_until_cancelled, plan, error)
         && gcogen_coroutine_check (co, error);
}

static void
test_call_on_pool (gconstpointer func)
{
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  Plan plan = { 0 };
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (pool, GCOGEN_FIBER ((GcogenFiberFunc) func, &plan, clean_up));

  gate_wait (&plan.started, 1);
  gcogen_scheduler_shutdown (pool);
  expect_join (task, G_IO_ERROR_CLOSED);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
}

static gboolean
sleep_in_child (GcogenCoroutine *co, gpointer plan, GError **error)
{
  gate_raise (&((Plan *) plan)->started);
  return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

static gboolean
leave_child_unjoined (GcogenCoroutine *co, gpointer plan, GError **error)
{
  gcogen_task_unref (gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (sleep_in_child, plan, NULL)));
  return gcogen_sleep (co, G_TIME_SPAN_DAY, error);
}

/* The call keeps its context alive, and needs it once more. The second call does not. */
static void
test_call_on_context (void)
{
  GMainContext *context = g_main_context_new ();
  GcogenScheduler *scheduler = gcogen_scheduler_get_for_context (context);
  Plan plan = { 0 };
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (scheduler, GCOGEN_FIBER (call_twice, &plan, clean_up));

  while (gate_get (&plan.started) == 0)
    g_main_context_iteration (context, TRUE);
  gcogen_scheduler_shutdown (scheduler);
  while (gate_get (&plan.started) == 1)
    g_main_context_iteration (context, FALSE);
  g_main_context_unref (context);

  expect_join (task, G_IO_ERROR_CLOSED);
  g_assert_cmpint (gate_get (&plan.cleaned), ==, 1);
}

static gboolean
sleep_long (GcogenCoroutine *co, gpointer plan, GError **error)
{
  gcogen_coroutine_get_cancellable (co);
  gate_raise (&((Plan *) plan)->started);
  return gcogen_sleep (co, G_TIME_SPAN_HOUR, error);
}

/* Leaves the producer asleep on a context, and frees that. */
static gpointer
leave_asleep (gpointer data)
{
  Plan *plan = data;
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  GAsyncResult *result = NULL;

  plan->generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (sleep_long, plan, clean_up));
  g_main_context_push_thread_default (context);
  gcogen_generator_next_async (plan->generator, cancellable, keep_result, &result);
  while (gate_get (&plan->started) == 0)
    g_main_context_iteration (context, TRUE);
  g_cancellable_cancel (cancellable);
  finish_next (plan->generator, &result, &error);
  expect_error (&error, G_IO_ERROR_CANCELLED);
  g_main_context_pop_thread_default (context);
  return NULL;
}

/* Each use comes while the cleanup thread is waking the producer. */
static void
test_context_freed (gconstpointer thread_ends)
{
  for (int i = 0; i < N_RACES; i++)
    {
      g_autoptr (GError) error = NULL;
      Plan plan = { 0 };

      if (thread_ends != NULL)
        g_thread_join (g_thread_new ("home", leave_asleep, &plan));
      else
        leave_asleep (&plan);

      if (i % 4 < 2)
        {
          (i % 4 == 0 ? next_blocking : next_async) (plan.generator, &error);
          expect_error (&error, G_IO_ERROR_CLOSED);
        }
      else if (i % 4 == 2)
        close_blocking (plan.generator);
      g_object_unref (plan.generator);
      g_assert_cmpint (gate_wait (&plan.cleaned, 1), ==, 1);
      g_assert_true (plan.cleaned_on != g_thread_self ());
    }
}

static void
note_thread (gpointer data)
{
  Plan *plan = data;

  plan->ran_on = g_thread_self ();
  gate_raise (&plan->started);
}

/* A slice that starts after the shutdown would run the waiter beside the cleanup thread. */
static void
test_late_slice (void)
{
  g_autoptr (GcogenScheduler) manual = new_scheduler ("manual");
  Plan plan = { 0 };
  GcogenWaiter *waiter = gcogen_waiter_new (manual, note_thread, &plan);

  gcogen_scheduler_shutdown (manual);
  gcogen_waiter_wake (waiter);
  gate_wait (&plan.started, 1);
  gcogen_scheduler_run_slice (manual, 0, (GcogenSchedulerFunc) gcogen_waiter_dispatch, waiter);
  gate_wait (&plan.started, 2);
  g_assert_true (plan.ran_on != g_thread_self ());
  gcogen_waiter_unref (waiter);
}

typedef struct
{
  GcogenWaiter *waiter;
  gboolean is_waking;
  gboolean was_dropped;
} Wake;

static Wake wake;

static void
wake_when_dropped (GcogenWork *work, gboolean dropped)
{
  wake.is_waking = TRUE;
  gcogen_waiter_wake (wake.waiter);
  wake.is_waking = FALSE;
}

static void
note_drop (GcogenWork *work, gboolean dropped)
{
  g_assert_false (wake.is_waking);
  wake.was_dropped = dropped;
}

/* The wake comes when the inner scheduler refuses work, and has yet to tell the strand. */
static void
test_wake_on_strand (void)
{
  g_autoptr (GcogenScheduler) manual = new_scheduler ("manual");
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (manual);
  GcogenTimer timer = { .work.func = note_drop };
  GcogenWork work = { .func = wake_when_dropped };
  Plan plan = { 0 };

  wake.waiter = gcogen_waiter_new (strand, note_thread, &plan);
  gcogen_scheduler_add_timer (strand, &timer, 100, NULL);
  g_signal_emit_by_name (manual, "run-until-idle");
  gcogen_scheduler_post (manual, &work, NULL);
  gcogen_scheduler_shutdown (manual);

  g_assert_true (wake.was_dropped);
  gate_wait (&plan.started, 1);
  g_clear_pointer (&wake.waiter, gcogen_waiter_unref);
}

static gboolean
wake_self (GcogenCoroutine *co, gpointer scheduler, GError **error)
{
  *(gpointer *) scheduler = gcogen_coroutine_get_scheduler (co);
  g_object_add_weak_pointer (*(gpointer *) scheduler, scheduler);
  gcogen_waiter_wake (gcogen_coroutine_get_waiter (co));
  return TRUE;
}

/* Nobody runs the private scheduler again, and the wake must not keep it. */
static void
test_unused_wake (void)
{
  gpointer scheduler = NULL;
  GcogenGenerator *generator =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (wake_self, &scheduler, NULL));

  expect_all (generator, 0, 0);
  g_object_unref (generator);
  g_assert_null (scheduler);
}

/* Once a waiter of its scheduler has gone to the cleanup thread, so do the pulls of @generator. */
static gpointer
leave_waiting (gpointer generator)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GAsyncResult *result = NULL;
  GError *error = NULL;
  GcogenWaiter *waiter;
  Plan plan = { 0 };

  g_main_context_push_thread_default (context);
  waiter = gcogen_waiter_new (NULL, note_thread, &plan);
  gcogen_generator_next_async (generator, cancellable, keep_result, &result);
  run_what_is_ready ();
  g_cancellable_cancel (cancellable);
  finish_next (generator, &result, &error);
  expect_error (&error, G_IO_ERROR_CANCELLED);
  gcogen_scheduler_shutdown (gcogen_scheduler_get_for_context (context));
  gcogen_waiter_wake (waiter);
  gate_wait (&plan.started, 1);
  gcogen_waiter_retire (waiter);
  g_main_context_pop_thread_default (context);
  return NULL;
}

static void
test_clock_goes_on (void)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) silent = gcogen_push_handle_create_generator (handle);
  g_autoptr (GcogenGenerator) calm =
    gcogen_generator_debounce (silent, 10 * G_TIME_SPAN_MILLISECOND);
  g_autoptr (GcogenGenerator) generator = gcogen_generator_timeout (calm, G_TIME_SPAN_HOUR);

  g_thread_join (g_thread_new ("home", leave_waiting, generator));
  g_assert_true (gcogen_push_handle_push (handle, G_TYPE_INT, &(int) { 7 }, 1, NULL));
  g_assert_cmpint (next_blocking (generator, NULL), ==, 7);
  close_blocking (generator);
}

static void
keep_first (const GValue *first, const GValue *second, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_value (reply, first);
}

/* Each branch sets the alarm of the channel anew. */
static void
test_wait_is_quiet (void)
{
  g_autoptr (GcogenPushHandle) handle = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenGenerator) silent = gcogen_push_handle_create_generator (handle);
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  g_autoptr (GcogenGenerator) moved = gcogen_generator_run_on (silent, pool, NULL);
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (moved, 2, 0);
  g_autoptr (GcogenGenerator) generator = gcogen_generator_zip (
    branches->pdata[0], branches->pdata[1], G_TYPE_INT, keep_first, NULL, NULL);
  GAsyncResult *result = NULL;

  g_thread_join (g_thread_new ("home", leave_waiting, generator));
  gcogen_generator_next_async (generator, NULL, keep_result, &result);
  run_what_is_ready ();
  leftovers_wait_for_rest ("a pull that is carried to the cleanup thread");

  g_assert_true (gcogen_push_handle_push (handle, G_TYPE_INT, &(int) { 7 }, 1, NULL));
  g_assert_cmpint (finish_next (generator, &result, NULL), ==, 7);
  close_blocking (generator);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/shutdown/cancels-a-gio-call", call_twice, test_call_on_pool);
  g_test_add_data_func ("/shutdown/cancels-a-blocking-call", call_thread, test_call_on_pool);
  g_test_add_data_func ("/shutdown/stops-a-child-with-no-warning", leave_child_unjoined,
                        test_call_on_pool);
  g_test_add_func ("/shutdown/gio-call-ends-on-its-context", test_call_on_context);
  g_test_add_data_func ("/shutdown/context-is-freed", NULL, test_context_freed);
  g_test_add_data_func ("/shutdown/context-ends-with-its-thread", "", test_context_freed);
  g_test_add_func ("/shutdown/late-slice-runs-no-waiter", test_late_slice);
  g_test_add_func ("/shutdown/wake-on-a-strand-drops-nothing", test_wake_on_strand);
  g_test_add_func ("/shutdown/unused-wake-keeps-no-scheduler", test_unused_wake);
  g_test_add_func ("/shutdown/clock-of-an-operator-goes-on", test_clock_goes_on);
  g_test_add_func ("/shutdown/wait-does-not-spin", test_wait_is_quiet);
  return g_test_run ();
}
