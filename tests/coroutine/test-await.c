/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "awaits.h"

#include <support/allocations.h>

static gboolean
do_timeout (GcogenCoroutine *co, Script *script, GError **error)
{
  script->outer = gcogen_timeout_begin (co, 15);
  return TRUE;
}

static gboolean
do_end_timeout (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_timeout_end (co, script->outer, NULL);
  return TRUE;
}

static gboolean
do_later_timeout (GcogenCoroutine *co, Script *script, GError **error)
{
  script->outer = gcogen_timeout_begin (co, 1000);
  return TRUE;
}

static void
test_timeouts (Fixture *f, gconstpointer data)
{
  Script ended = { { do_timeout, do_sleep, do_end_timeout, do_sleep }, 10 };
  Script nested = { { do_timeout, do_later_timeout, do_sleep, do_end_timeout, do_shield, do_sleep },
                    10 };
  g_autoptr (GcogenTask) in_time = spawn (f, &ended);
  g_autoptr (GcogenTask) late = spawn (f, &nested);

  advance (f, 14);
  g_assert_false (gcogen_task_is_done (late));
  advance (f, 1);
  expect_done (late, G_IO_ERROR_TIMED_OUT);
  advance (f, 5);
  expect_done (in_time, 0);
}

static gboolean
do_unshield (GcogenCoroutine *co, Script *script, GError **error)
{
  gcogen_shield_end (co);
  return TRUE;
}

static void
test_shields (Fixture *f, gconstpointer data)
{
  Script script = {
    { do_shield, do_shield, do_sleep, do_unshield, do_sleep, do_unshield, do_sleep }, 10
  };
  g_autoptr (GcogenTask) task = spawn (f, &script);

  advance (f, 5);
  gcogen_task_cancel (task);
  advance (f, 14);
  g_assert_cmpint (script.position, ==, 4);
  advance (f, 1);
  expect_done (task, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (script.position, ==, 6);
}

static gboolean
block_until_cancelled (gpointer script, GCancellable *cancellable, GError **error)
{
  GPollFD fd;

  g_assert_true (g_cancellable_make_pollfd (cancellable, &fd));
  if (script != NULL)
    g_atomic_pointer_set (&((Script *) script)->value, g_thread_self ());
  while (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_poll (&fd, 1, -1);
  g_cancellable_release_fd (cancellable);
  return FALSE;
}

static gboolean
do_block (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_await_thread (co, block_until_cancelled, script, error);
}

static void
test_thread_is_cancelled (Fixture *f, gconstpointer data)
{
  Script script = { { do_block } };
  g_autoptr (GcogenTask) task = spawn (f, &script);

  advance (f, 0);
  while (g_atomic_pointer_get (&script.value) == NULL)
    g_thread_yield ();
  g_assert_true (script.value != g_thread_self ());
  gcogen_task_cancel (task);
  wait_until_done (f, task);
  expect_done (task, G_IO_ERROR_CANCELLED);
}

static void
block_in_task (GTask *call, gpointer source, gpointer blocks, GCancellable *cancellable)
{
  GError *error = NULL;

  if (blocks != NULL && !block_until_cancelled (NULL, cancellable, &error))
    g_task_return_error (call, error);
  else
    g_task_return_boolean (call, TRUE);
}

static void
call_async (Script *script, GCancellable *cancellable, GAsyncReadyCallback callback,
            gpointer user_data)
{
  g_autoptr (GTask) call = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_task_data (call, GINT_TO_POINTER (script->duration > 0), NULL);
  g_task_run_in_thread (call, block_in_task);
}

static gboolean
do_start_call (GcogenCoroutine *co, Script *script, GError **error)
{
  call_async (script, GCOGEN_ASYNC (co));
  return TRUE;
}

static gboolean
do_await (GcogenCoroutine *co, Script *script, GError **error)
{
  GAsyncResult *result = gcogen_await (co);

  if (result == NULL || g_task_propagate_boolean (G_TASK (result), error))
    return TRUE;
  gcogen_timeout_end (co, G_MAXINT64, error);
  return FALSE;
}

static void
test_call_is_stopped (Fixture *f, gconstpointer data)
{
  for (int times_out = 0; times_out <= 1; times_out++)
    {
      Script script = { { do_timeout, do_start_call, do_await }, .duration = 1 };
      g_autoptr (GcogenTask) task = spawn (f, &script);

      advance (f, times_out ? 15 : 0);
      if (!times_out)
        gcogen_task_cancel (task);
      wait_until_done (f, task);
      expect_done (task, times_out ? G_IO_ERROR_TIMED_OUT : G_IO_ERROR_CANCELLED);
    }
}

static gboolean
succeed (gpointer user_data, GCancellable *cancellable, GError **error)
{
  return TRUE;
}

static gboolean
do_await_thread (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_await_thread (co, succeed, NULL, error);
}

static gboolean
do_check_place (GcogenCoroutine *co, Script *script, GError **error)
{
  if (script->data == NULL)
    script->data = g_thread_self ();
  g_assert_true (script->data == g_thread_self ());
  g_assert_true (gcogen_scheduler_get_current () == gcogen_coroutine_get_scheduler (co));
  return TRUE;
}

static gboolean
note_thread (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  gcogen_task_set_result (co, g_thread_self (), NULL);
  return TRUE;
}

/* Every other child runs on the main thread, and the rest inherit the scheduler. */
static gboolean
do_spawn (GcogenCoroutine *co, Script *script, GError **error)
{
  gboolean inherits = script->n_rounds % 2 == 0;

  if (script->tasks[0] != NULL)
    g_assert_cmpint (script->value == g_thread_self (), ==, !inherits);
  g_clear_pointer (&script->tasks[0], gcogen_task_unref);
  script->tasks[0] =
    gcogen_task_spawn_child (co, inherits ? NULL : gcogen_scheduler_get_for_context (NULL),
                             GCOGEN_FIBER (note_thread, NULL, NULL));
  return TRUE;
}

static void
test_affinity (Fixture *f, gconstpointer data)
{
  g_autoptr (GcogenScheduler) pool = gcogen_scheduler_new ("thread-pool", NULL);
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (pool);
  Script scripts[4];
  GcogenTask *tasks[4];

  g_object_set (pool, "workers", 3, NULL);
  for (int i = 0; i < 4; i++)
    {
      scripts[i] = (Script) { { do_start_call, do_await, do_check_place, do_await_thread,
                                do_check_place, do_spawn, do_join, do_check_place, do_sleep },
                              .n_rounds = 50 };
      tasks[i] = spawn_on (f, i % 2 == 0 ? pool : strand, &scripts[i]);
    }
  for (int i = 0; i < 4; i++)
    {
      expect_join (tasks[i], NULL, 0);
      g_assert_true (scripts[i].data != NULL && scripts[i].data != g_thread_self ());
      gcogen_task_unref (scripts[i].tasks[0]);
      gcogen_task_unref (tasks[i]);
    }
}

/* Notes the lowest and the highest address of the stack. */
static gboolean
do_measure_stack (GcogenCoroutine *co, Script *script, GError **error)
{
  gsize here = GPOINTER_TO_SIZE (__builtin_frame_address (0));

  script->index = script->index == 0 ? here : MIN (script->index, here);
  script->data = GSIZE_TO_POINTER (MAX (GPOINTER_TO_SIZE (script->data), here));
  return TRUE;
}

static GcogenStep
end_at_once (GcogenCoroutine *co, gpointer state)
{
  GCOGEN_BEGIN (co);
  GCOGEN_END (co);
}

static gboolean
do_spawn_frame (GcogenCoroutine *co, Script *script, GError **error)
{
  g_clear_pointer (&script->tasks[0], gcogen_task_unref);
  script->tasks[0] = gcogen_task_spawn_child (co, NULL, GCOGEN_FRAME (end_at_once, &script, NULL));
  return TRUE;
}

static void
test_stack_is_flat (Fixture *f, gconstpointer data)
{
  Script spawning = { { do_spawn_frame, do_join, do_measure_stack }, .n_rounds = 20000 };
  Script ready = { { do_join, do_measure_stack }, .n_rounds = 1000000 };
  g_autoptr (GcogenTask) first = spawn (f, &spawning);
  g_autoptr (GcogenTask) second = NULL;

  ready.tasks[0] = first;
  second = spawn (f, &ready);
  advance (f, 0);
  expect_done (second, 0);
  g_assert_cmpuint (GPOINTER_TO_SIZE (spawning.data) - spawning.index, <, 32768);
  g_assert_cmpuint (GPOINTER_TO_SIZE (ready.data) - ready.index, <, 32768);
  gcogen_task_unref (spawning.tasks[0]);
}

static gboolean
do_count_allocations (GcogenCoroutine *co, Script *script, GError **error)
{
  if (script->n_rounds == 1000)
    test_allocations_begin ();
  if (script->n_rounds == 1)
    script->index = test_allocations_end ();
  return TRUE;
}

static gboolean
do_maybe_preempt (GcogenCoroutine *co, Script *script, GError **error)
{
  return gcogen_maybe_preempt (co, error);
}

static void
test_no_allocation (Fixture *f, gconstpointer data)
{
  Script script = { { do_count_allocations, do_later_timeout, do_end_timeout, do_sleep,
                      do_spawn_frame, do_join, do_maybe_preempt },
                    .n_rounds = 2000,
                    .index = G_MAXSIZE };
  g_autoptr (GcogenTask) task = spawn_on (f, NULL, &script);

  expect_join (task, NULL, 0);
  g_assert_cmpuint (script.index, ==, 0);
  gcogen_task_unref (script.tasks[0]);
}

static void
test_gives_way (Fixture *f, gconstpointer data)
{
  Script busy = { { do_maybe_preempt }, .n_rounds = G_MAXINT };
  Script other = { { do_sleep }, 1 };
  g_autoptr (GcogenTask) endless = spawn_on (f, NULL, &busy);
  g_autoptr (GcogenTask) task = spawn_on (f, NULL, &other);

  expect_join (task, NULL, 0);
  gcogen_task_cancel (endless);
  expect_join (endless, NULL, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);

  add_for_both ("/await/the-earliest-timeout-counts", test_timeouts);
  add_for_both ("/await/shields-nest", test_shields);
  add_for_both ("/await/a-blocking-call-is-cancelled", test_thread_is_cancelled);
  add_for_both ("/await/an-async-call-is-stopped", test_call_is_stopped);
  add_for_both ("/await/resumes-on-its-own-scheduler", test_affinity);
  add_for_both ("/await/keeps-the-stack-flat", test_stack_is_flat);
  add_for_both ("/await/allocates-nothing", test_no_allocation);
  add_for_both ("/await/a-computation-gives-way", test_gives_way);
  return g_test_run ();
}
