/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What few programs do: wait where a fiber cannot be suspended, implement the interface, make mistakes. */

#include "threads.h"

#include <gcogen/gcogen-bindings.h>

static void
sleep_in_hop (gpointer co)
{
  gcogen_sleep (co, 1, NULL);
}

static gboolean
hop_and_sleep (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_hop (sleep_in_hop, co);
  return gcogen_coroutine_check (co, error);
}

static gboolean
join (GcogenTask *given, GError **error)
{
  g_autoptr (GcogenTask) task = given;
  g_autoptr (GAsyncResult) result = NULL;

  gcogen_task_join_async (task, NULL, keep_result, &result);
  return gcogen_task_join_finish (task, wait_for_result (&result), NULL, error);
}

static void
test_wait_in_place (void)
{
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (NULL);
  GcogenBody body = GCOGEN_FIBER (hop_and_sleep, NULL, NULL);
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (G_TYPE_INT, NULL, body);
  g_autoptr (GError) error = NULL;

  expect_all (generator, 0, 0);
  g_assert_true (join (gcogen_task_spawn (NULL, body), NULL));
  join (gcogen_task_spawn (strand, body), &error);
  expect_error (&error, G_IO_ERROR_WOULD_RECURSE);
}

static Gate is_in_hop;

static void
sleep_long_in_hop (gpointer co)
{
  gate_raise (&is_in_hop);
  g_assert_false (gcogen_sleep (co, G_TIME_SPAN_HOUR, NULL));
}

static gboolean
hop_and_sleep_long (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_hop (sleep_long_in_hop, co);
  return TRUE;
}

static void
test_shutdown_in_place (void)
{
  for (int i = 1; i <= 50; i++)
    {
      g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
      GcogenTask *task = gcogen_task_spawn (pool, GCOGEN_FIBER (hop_and_sleep_long, NULL, NULL));
      g_autoptr (GError) error = NULL;

      gate_wait (&is_in_hop, i);
      gcogen_scheduler_shutdown (pool);
      join (task, &error);
      expect_error (&error, G_IO_ERROR_CLOSED);
    }
}

/* A generator of 0, 1 and 2 that is not built on the library's classes. Its end has no reason. */
G_DECLARE_FINAL_TYPE (TestOwn, test_own, TEST, OWN, GObject)

struct _TestOwn
{
  GObject parent_instance;
  int value;
  int n_pulls;
  int n_closes;
  GThread *pulled_on;
};

static GType
own_get_element_type (GcogenGenerator *generator)
{
  return G_TYPE_INT;
}

static GcogenStatus
own_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  TestOwn *self = TEST_OWN (generator);

  self->pulled_on = g_thread_self ();
  self->value = self->n_pulls++;
  *run = (GcogenRun) { &self->value, 1 };
  return self->value < 3 ? GCOGEN_STATUS_READY : GCOGEN_STATUS_ERROR;
}

static gboolean
own_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  TEST_OWN (generator)->n_closes++;
  return TRUE;
}

static void
own_iface_init (GcogenGeneratorInterface *iface)
{
  iface->get_element_type = own_get_element_type;
  iface->pull = own_pull;
  iface->close = own_close;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (TestOwn, test_own, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_GENERATOR, own_iface_init))

static void
test_own_class_init (TestOwnClass *klass)
{
}

static void
test_own_init (TestOwn *self)
{
}

static void
test_own_generator (void)
{
  g_autoptr (TestOwn) own = g_object_new (test_own_get_type (), NULL);
  g_autoptr (GError) error = NULL;

  expect_rest (GCOGEN_GENERATOR (own), 0, 3, &error);
  g_assert_nonnull (strstr (error->message, "TestOwn"));
  expect_error (&error, G_IO_ERROR_FAILED);
  expect_all (GCOGEN_GENERATOR (own), 0, 0);
  g_assert_cmpint (own->n_pulls, ==, 4);
  g_assert_cmpint (own->n_closes, ==, 1);
}

static void
test_keep_on_thread (void)
{
  g_autoptr (TestOwn) own = g_object_new (test_own_get_type (), NULL);
  g_autoptr (GcogenScheduler) pool = new_scheduler ("thread-pool");
  g_autoptr (GcogenGenerator) elsewhere = NULL;
  g_autoptr (GAsyncResult) closed = NULL;

  gcogen_generator_keep_on_thread (GCOGEN_GENERATOR (own), NULL);
  elsewhere = gcogen_generator_run_on (GCOGEN_GENERATOR (own), pool, NULL);
  g_assert_cmpint (next_async (elsewhere, NULL), ==, 0);
  g_assert_true (own->pulled_on == g_thread_self ());

  gcogen_generator_close_async (elsewhere, NULL, keep_result, &closed);
  wait_for_result (&closed);
  g_assert_cmpint (own->n_closes, ==, 1);
}

static void
test_async_result (void)
{
  g_autoptr (TestOwn) own = g_object_new (test_own_get_type (), NULL);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GObject) source = NULL;

  gcogen_generator_close_async (GCOGEN_GENERATOR (own), NULL, keep_result, &result);
  source = g_async_result_get_source_object (wait_for_result (&result));
  g_assert_true (source == G_OBJECT (own));
  g_assert_true (g_async_result_get_user_data (result) == &result);
  g_assert_false (g_async_result_is_tagged (result, test_async_result));
}

static GcogenStep
return_plainly (GcogenCoroutine *co, gpointer state)
{
  GCOGEN_BEGIN (co);
  GCOGEN_YIELD_INT (co, 0);
  if (*(gboolean *) state)
    return NULL;
  GCOGEN_END (co);
}

static void
test_plain_return (void)
{
  g_autoptr (GcogenGenerator) generator = gcogen_generator_new (
    G_TYPE_INT, NULL, GCOGEN_FRAME (return_plainly, &(gboolean) { TRUE }, NULL));

  g_assert_cmpint (next_blocking (generator, NULL), ==, 0);
  g_test_expect_message ("Gcogen", G_LOG_LEVEL_CRITICAL, "*return_plainly()*plain return*");
  g_assert_cmpint (next_blocking (generator, NULL), ==, -1);
  g_test_assert_expected_messages ();
}

static void
count_close (GcogenPushHandle *handle, gpointer n_closes)
{
  ++*(int *) n_closes;
}

static void
test_push_for_scripts (void)
{
  g_autoptr (GcogenPushHandle) numbers = gcogen_push_handle_new (G_TYPE_INT, NULL);
  g_autoptr (GcogenPushHandle) strings = gcogen_push_handle_new (G_TYPE_STRING, NULL);
  g_autoptr (GcogenGenerator) generator = gcogen_push_handle_create_generator (numbers);
  const gint64 wide[] = { 0, 1, 2 };
  const GValue *value;
  int n_closes = 0;

  gcogen_push_handle_push_packed (numbers, G_TYPE_INT64, (const guint8 *) wide, sizeof wide, NULL);
  for (int i = 0; i < 3; i++)
    g_assert_cmpint (next_blocking (generator, NULL), ==, i);
  g_object_unref (generator);

  gcogen_push_handle_set_close_func (strings, count_close, &n_closes, NULL);
  gcogen_push_handle_set_close_in_unref (strings, TRUE);
  generator = gcogen_push_handle_create_generator (strings);
  g_assert_cmpuint (gcogen_push_handle_get_element_type (strings), ==, G_TYPE_STRING);
  gcogen_push_handle_push_strv (strings, (const char *[]) { "one", "two", NULL }, NULL);
  gcogen_generator_next (generator, &value, NULL, NULL);
  g_assert_cmpstr (g_value_get_string (value), ==, "one");
  g_clear_object (&generator);
  g_assert_cmpint (n_closes, ==, 1);
}

#define MAX_BLOCKING_CALLS 64

static gboolean
block_on_plan (gpointer data, GCancellable *cancellable, GError **error)
{
  Plan *plan = data;

  gate_raise (&plan->started);
  gate_wait (&plan->go, 1);
  return TRUE;
}

static gboolean
await_plan (GcogenCoroutine *co, gpointer plan, GError **error)
{
  return gcogen_await_thread (co, block_on_plan, plan, error);
}

/* One call too many waits for a thread, and can be cancelled meanwhile. */
static void
test_calls_take_turns (void)
{
  GcogenTask *tasks[MAX_BLOCKING_CALLS + 1];
  g_autoptr (GError) error = NULL;
  Plan plan = { 0 };

  for (gsize i = 0; i < G_N_ELEMENTS (tasks); i++)
    {
      tasks[i] = gcogen_task_spawn (NULL, GCOGEN_FIBER (await_plan, &plan, NULL));
      run_what_is_ready ();
      gate_wait (&plan.started, MIN (i + 1, MAX_BLOCKING_CALLS));
    }
  gcogen_task_cancel (tasks[MAX_BLOCKING_CALLS]);
  join (tasks[MAX_BLOCKING_CALLS], &error);
  expect_error (&error, G_IO_ERROR_CANCELLED);

  gate_raise (&plan.go);
  for (gsize i = 0; i < MAX_BLOCKING_CALLS; i++)
    g_assert_true (join (tasks[i], NULL));
  g_assert_cmpint (gate_get (&plan.started), ==, MAX_BLOCKING_CALLS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/in-place/waits-or-says-why-not", test_wait_in_place);
  g_test_add_func ("/in-place/ends-with-a-shutdown", test_shutdown_in_place);
  g_test_add_func ("/interface/front-serves-any-implementation", test_own_generator);
  g_test_add_func ("/interface/is-kept-on-a-thread", test_keep_on_thread);
  g_test_add_func ("/interface/result-is-an-async-result", test_async_result);
  g_test_add_func ("/misuse/plain-return-in-a-frame", test_plain_return);
  g_test_add_func ("/push/serves-scripts", test_push_for_scripts);
  g_test_add_func ("/await/blocking-calls-take-turns", test_calls_take_turns);
  return g_test_run ();
}
