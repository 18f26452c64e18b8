/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "awaits.h"

static gboolean
do_return (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_task_set_result (co, g_strdup ("replaced"), g_free);
  gcogen_task_set_result (co, g_strdup ("result"), g_free);
  return TRUE;
}

static gboolean
do_fail (GcogenCoroutine *co, Script *script, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "as planned");
  return FALSE;
}

static void
test_result (Fixture *f, gconstpointer data)
{
  Script script = { { do_sleep, do_return }, 10 };
  g_autoptr (GcogenTask) task = spawn (f, &script);
  Script joining = { { do_join }, .tasks = { task } };
  g_autoptr (GcogenTask) joiner = spawn (f, &joining);

  advance (f, 9);
  g_assert_false (gcogen_task_is_done (task) || gcogen_task_is_done (joiner));
  advance (f, 1);
  g_assert_cmpstr (expect_done (task, 0), ==, "result");
  expect_done (joiner, 0);
  g_assert_cmpstr (joining.value, ==, "result");
  g_assert_cmpint (script.n_cleanups, ==, 1);
}

static void
test_error (Fixture *f, gconstpointer data)
{
  Script script = { { do_return, do_fail } };
  g_autoptr (GcogenTask) task = spawn (f, &script);
  Script joining = { { do_join }, .tasks = { task } };
  g_autoptr (GcogenTask) joiner = spawn (f, &joining);

  g_assert_cmpint (script.position, ==, 0);
  advance (f, 0);
  g_assert_null (expect_done (task, G_IO_ERROR_INVALID_DATA));
  expect_done (joiner, G_IO_ERROR_INVALID_DATA);
}

static void
test_uncollected (Fixture *f, gconstpointer data)
{
  Script script = { { do_fail } };

  gcogen_task_unref (spawn (f, &script));
  g_test_expect_message ("Gcogen", G_LOG_LEVEL_WARNING, "*script_f*nobody joined it: as planned");
  advance (f, 0);
  g_test_assert_expected_messages ();
}

static void
test_cancel (Fixture *f, gconstpointer data)
{
  for (int has_begun = 0; has_begun <= 1; has_begun++)
    {
      Script script = { { do_return, do_sleep }, G_TIME_SPAN_HOUR };
      g_autoptr (GcogenTask) task = spawn (f, &script);

      if (has_begun)
        advance (f, 0);
      gcogen_task_cancel (task);
      advance (f, 0);
      expect_done (task, G_IO_ERROR_CANCELLED);
      g_assert_cmpint (script.position, ==, has_begun);
      g_assert_cmpint (script.n_cleanups, ==, 1);
      gcogen_task_cancel (task);
    }
}

static void
test_interrupted_join (Fixture *f, gconstpointer data)
{
  Script script = { { do_sleep }, 10 };
  g_autoptr (GcogenTask) task = spawn (f, &script);
  Script joining = { { do_join }, .tasks = { task } };
  g_autoptr (GcogenTask) joiner = spawn (f, &joining);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  advance (f, 0);
  gcogen_task_cancel (joiner);
  advance (f, 0);
  expect_done (joiner, G_IO_ERROR_CANCELLED);
  g_cancellable_cancel (cancellable);
  expect_join (task, cancellable, G_IO_ERROR_CANCELLED);
  advance (f, 10);
  expect_done (task, 0);
}

static void
test_join_itself (Fixture *f, gconstpointer data)
{
  Script script = { { do_join } };
  g_autoptr (GcogenTask) task = script.tasks[0] = spawn (f, &script);

  advance (f, 0);
  expect_done (task, G_IO_ERROR_WOULD_RECURSE);
}

static gboolean
do_join_first (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_join_first (co, script->tasks, 3, &script->index, error);
}

static gboolean
do_join_all (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_join_all (co, script->tasks, 3, error);
}

static void
test_first_and_all (Fixture *f, gconstpointer data)
{
  Script scripts[] = { { { do_sleep }, 20 }, { { do_sleep, do_fail }, 10 }, { { do_sleep }, 30 } };
  Script script = { { do_join_first, do_join_all } };
  g_autoptr (GcogenTask) task = NULL;

  for (int i = 0; i < 3; i++)
    script.tasks[i] = spawn (f, &scripts[i]);
  task = spawn (f, &script);

  advance (f, 9);
  g_assert_cmpint (script.position, ==, 0);
  advance (f, 1);
  g_assert_cmpint (script.position, ==, 1);
  g_assert_cmpuint (script.index, ==, 1);
  advance (f, 19);
  g_assert_false (gcogen_task_is_done (task));
  advance (f, 1);
  expect_done (task, G_IO_ERROR_INVALID_DATA);
  for (int i = 0; i < 3; i++)
    gcogen_task_unref (script.tasks[i]);
}

static gboolean
do_spawn_child (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_task_unref (
    gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (script_fiber, script->data, clean_fiber)));
  return TRUE;
}

static void
test_children_end_first (Fixture *f, gconstpointer data)
{
  Script child = { { do_sleep_until_cancelled, do_shield, do_sleep }, 5 };
  Script parent = { { do_spawn_child, do_sleep }, 10, .data = &child };
  g_autoptr (GcogenTask) task = spawn (f, &parent);

  advance (f, 14);
  g_assert_cmpint (child.position, ==, 2);
  g_assert_cmpint (parent.n_cleanups, ==, 0);
  advance (f, 1);
  expect_done (task, 0);
  g_assert_cmpint (child.n_cleanups + parent.n_cleanups, ==, 2);
}

static gboolean
do_start_pull (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_generator_next_async (script->data, NULL, NULL, NULL);
  return TRUE;
}

static gboolean
do_start_close (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_generator_close_async (script->data, NULL, keep_result, &script->value);
  return TRUE;
}

static void
test_children_end_before_close (Fixture *f, gconstpointer data)
{
  Script child = { { do_sleep_until_cancelled, do_shield, do_sleep }, 5 };
  Script producer = { { do_spawn_child, do_sleep }, G_TIME_SPAN_DAY, .data = &child };
  Script *state = &producer;
  g_autoptr (GcogenGenerator) generator =
    gcogen_generator_new (G_TYPE_INT, NULL,
                          f->is_frame ? GCOGEN_FRAME (script_frame, &state, clean_frame)
                                      : GCOGEN_FIBER (script_fiber, state, clean_fiber));
  Script consumer = { { do_start_pull, do_sleep, do_start_close }, 10, .data = generator };

  gcogen_task_unref (spawn (f, &consumer));
  advance (f, 14);
  g_assert_cmpint (child.position, ==, 2);
  g_assert_null (consumer.value);
  advance (f, 1);
  g_assert_cmpint (child.n_cleanups + producer.n_cleanups, ==, 2);
  g_assert_true (gcogen_generator_close_finish (generator, consumer.value, NULL));
  g_object_unref (consumer.value);
}

static void
test_shutdown (Fixture *f, gconstpointer data)
{
  Script scripts[] = { { { do_sleep }, 10 }, { { do_sleep }, 10 }, { { do_sleep }, 10 } };
  GcogenTask *tasks[3];

  tasks[0] = spawn (f, &scripts[0]);
  advance (f, 0);
  tasks[1] = spawn (f, &scripts[1]);
  gcogen_scheduler_shutdown (f->manual);
  tasks[2] = spawn (f, &scripts[2]);

  for (int i = 0; i < 3; i++)
    {
      expect_join (tasks[i], NULL, G_IO_ERROR_CLOSED);
      g_assert_cmpint (scripts[i].n_cleanups, ==, 1);
      gcogen_task_unref (tasks[i]);
    }
}

typedef struct
{
  int n_begun;
  int n_ended;
  gboolean may_end;
} Overlap;

static void
stay_inside (gpointer data)
{
  Overlap *overlap = data;
  int n_earlier = g_atomic_int_add (&overlap->n_begun, 1);

  g_assert_cmpint (g_atomic_int_get (&overlap->n_ended), ==, n_earlier);
  while (!g_atomic_int_get (&overlap->may_end))
    g_thread_yield ();
  g_atomic_int_inc (&overlap->n_ended);
}

static void
test_shutdown_while_running (Fixture *f, gconstpointer data)
{
  g_autoptr (GcogenScheduler) pool = gcogen_scheduler_new ("thread-pool", NULL);
  Overlap overlap = { 0 };
  g_autoptr (GcogenWaiter) waiter = gcogen_waiter_new (pool, stay_inside, &overlap);
  Script script = { { do_sleep } };
  g_autoptr (GcogenTask) later_orphan = NULL;

  gcogen_waiter_wake (waiter);
  while (g_atomic_int_get (&overlap.n_begun) == 0)
    g_thread_yield ();
  gcogen_scheduler_shutdown (pool);
  gcogen_waiter_wake (waiter);

  /* Orphans are taken in order, so by the end of this one the waiter has had its chance. */
  gcogen_scheduler_shutdown (f->manual);
  later_orphan = spawn (f, &script);
  expect_join (later_orphan, NULL, G_IO_ERROR_CLOSED);

  g_atomic_int_set (&overlap.may_end, TRUE);
  while (g_atomic_int_get (&overlap.n_ended) < 2)
    g_thread_yield ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add_for_both ("/task/gives-its-result", test_result);
  add_for_both ("/task/gives-its-error", test_error);
  add_for_both ("/task/logs-an-uncollected-error", test_uncollected);
  add_for_both ("/task/cancel", test_cancel);
  add_for_both ("/task/outlives-an-interrupted-join", test_interrupted_join);
  add_for_both ("/task/cannot-join-itself", test_join_itself);
  add_for_both ("/task/join-first-and-all", test_first_and_all);
  add_for_both ("/task/children-end-before-their-parent", test_children_end_first);
  add_for_both ("/task/children-end-before-a-close", test_children_end_before_close);
  add_for_both ("/task/fails-when-its-scheduler-shuts-down", test_shutdown);
  add_for_both ("/task/an-orphan-waits-for-the-last-slice", test_shutdown_while_running);
  return g_test_run ();
}
