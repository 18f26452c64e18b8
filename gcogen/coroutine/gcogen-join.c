/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-operation-private.h>
#include <gcogen/coroutine/gcogen-task-private.h>
#include <glib/gi18n-lib.h>

typedef enum
{
  WAIT_DONE,
  WAIT_FAILED,
  WAIT_SUSPENDED,
} Wait;

static Wait
wait_for_any (GcogenCoroutine *co, GcogenTask *const *tasks, gsize n_tasks, gsize *index,
              GError **error)
{
  GcogenWaiter *waiter = &((GcogenCoro *) co)->waiter;
  Wait outcome = WAIT_FAILED;

  for (;;)
    {
      for (*index = 0; *index < n_tasks && (gpointer) tasks[*index] != co; ++*index)
        if (gcogen_task_watch (tasks[*index], waiter))
          break;

      if (*index < n_tasks)
        {
          if ((gpointer) tasks[*index] != co)
            outcome = WAIT_DONE;
          else
            g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE,
                                 _("A task cannot join itself"));
          break;
        }
      if (!gcogen_coroutine_check (co, error))
        break;

      /* If none of them can end, neither can the first. */
      gcogen_coro_wait_for ((GcogenCoro *) co, (GcogenCoro *) tasks[0]);
      for (gsize i = 1; i < n_tasks; i++)
        gcogen_waiter_run_too (waiter, ((GcogenCoro *) tasks[i])->waiter.scheduler);
      if (!gcogen_coro_park (co, GCOGEN_AWAITED_TASK))
        return WAIT_SUSPENDED;
    }

  for (gsize i = 0; i < n_tasks; i++)
    if (!gcogen_task_is_done (tasks[i]))
      gcogen_task_unwatch (tasks[i], waiter);
  return outcome;
}

/**
 * gcogen_join: (skip)
 * @co: the calling coroutine
 * @task: a task, on any scheduler
 * @value: (out) (optional): where to put its result, which the task goes on owning
 * @error: a #GError
 *
 * Waits for @task to end. If the wait is interrupted, @task goes on. A task that has ended gives
 * its outcome even after a timeout or a cancellation.
 *
 * Returns: %FALSE if the task or the wait has failed
 *
 * Since: 1.0
 */
gboolean
gcogen_join (GcogenCoroutine *co, GcogenTask *task, gpointer *value, GError **error)
{
  gsize index;

  return wait_for_any (co, &task, 1, &index, error) == WAIT_DONE
         && gcogen_task_collect (task, value, error);
}

/**
 * gcogen_join_first: (skip)
 * @co: the calling coroutine
 * @tasks: (array length=n_tasks): tasks
 * @n_tasks: how many there are, at least one
 * @index: (out): where to put the position of one that has ended
 * @error: a #GError
 *
 * Waits until one of @tasks has ended; gcogen_join() then gives its outcome. The others go on.
 *
 * Returns: %FALSE if the wait has failed
 *
 * Since: 1.0
 */
gboolean
gcogen_join_first (GcogenCoroutine *co, GcogenTask *const *tasks, gsize n_tasks, gsize *index,
                   GError **error)
{
  g_return_val_if_fail (n_tasks > 0 && index != NULL, FALSE);

  return wait_for_any (co, tasks, n_tasks, index, error) == WAIT_DONE;
}

/**
 * gcogen_join_all: (skip)
 * @co: the calling coroutine
 * @tasks: (array length=n_tasks): tasks
 * @n_tasks: how many there are
 * @error: a #GError
 *
 * Waits until all of @tasks have ended; gcogen_join() then gives each one's outcome.
 *
 * Returns: %FALSE if the wait has failed, or with the error of the first in @tasks that has
 *
 * Since: 1.0
 */
gboolean
gcogen_join_all (GcogenCoroutine *co, GcogenTask *const *tasks, gsize n_tasks, GError **error)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  Wait outcome = WAIT_DONE;
  gboolean ok = TRUE;
  gsize index;

  while (extra->progress < n_tasks
         && (outcome = wait_for_any (co, &tasks[extra->progress], 1, &index, error)) == WAIT_DONE)
    extra->progress++;
  if (outcome != WAIT_SUSPENDED)
    extra->progress = 0;
  if (outcome != WAIT_DONE)
    return FALSE;

  for (gsize i = 0; i < n_tasks; i++)
    ok = gcogen_task_collect (tasks[i], NULL, ok ? error : NULL) && ok;
  return ok;
}

static gboolean
poll_join (GcogenOperation *operation)
{
  GcogenTask *task = *(GcogenTask **) operation->data;

  if (gcogen_task_watch (task, operation->waiter))
    return TRUE;
  gcogen_waiter_wait_for (operation->waiter, &((GcogenCoro *) task)->waiter);
  return FALSE;
}

static void
stop_join (GcogenOperation *operation)
{
  gcogen_task_unwatch (*(GcogenTask **) operation->data, operation->waiter);
}

static void
clear_join (gpointer data)
{
  gcogen_task_unref (*(GcogenTask **) data);
}

/**
 * gcogen_task_join_async:
 * @self: a task
 * @cancellable: (nullable): ends the wait, but not the task
 * @callback: is called on the caller's thread-default context, with no source object
 * @user_data: its data
 *
 * Waits for the task to end, from code that is not a coroutine. Any thread may call it. Get the
 * outcome with gcogen_task_join_finish().
 *
 * Since: 1.0
 */
void
gcogen_task_join_async (GcogenTask *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                        gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (GcogenTask *), poll_join, stop_join,
                                              clear_join };
  GcogenOperation *operation;

  g_return_if_fail (self != NULL);

  operation =
    gcogen_operation_new (&funcs, NULL, gcogen_task_join_async, cancellable, callback, user_data);
  *(GcogenTask **) operation->data = gcogen_task_ref (self);
  gcogen_operation_start (operation);
}

/**
 * gcogen_task_join_finish:
 * @self: a task
 * @result: what the callback was given
 * @value: (out) (optional) (transfer none): where to put the task's result, which it goes on owning
 * @error: a #GError
 *
 * Gives the outcome of the task that gcogen_task_join_async() has waited for: its result, a copy of
 * its error, or %G_IO_ERROR_CANCELLED if the wait was cancelled.
 *
 * Returns: %FALSE if the task has failed, or the wait was cancelled
 *
 * Since: 1.0
 */
gboolean
gcogen_task_join_finish (GcogenTask *self, GAsyncResult *result, gpointer *value, GError **error)
{
  g_return_val_if_fail (gcogen_operation_is_valid (result, NULL, gcogen_task_join_async), FALSE);
  g_return_val_if_fail (*(GcogenTask **) GCOGEN_OPERATION (result)->data == self, FALSE);

  return gcogen_operation_finish (result, error) != NULL
         && gcogen_task_collect (self, value, error);
}
