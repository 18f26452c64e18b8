/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-pool-private.h>
#include <gcogen/scheduler/gcogen-scheduler.h>

typedef struct
{
  GcogenWork work;
  GcogenSchedulerFunc func;
  gpointer user_data;
  GDestroyNotify destroy;
} Closure;

static void
run_closure (GcogenWork *work, gboolean dropped)
{
  Closure closure = *(Closure *) work;

  gcogen_pool_free (work, sizeof closure);
  if (!dropped)
    closure.func (closure.user_data);
  if (closure.destroy != NULL)
    closure.destroy (closure.user_data);
}

static GcogenWork *
closure_new (GcogenSchedulerFunc func, gpointer user_data, GDestroyNotify destroy)
{
  Closure *closure = gcogen_pool_alloc (sizeof *closure);

  *closure = (Closure) { { NULL, run_closure }, func, user_data, destroy };
  return &closure->work;
}

/**
 * gcogen_scheduler_post_func:
 * @self: a scheduler
 * @func: (scope notified) (closure user_data) (destroy destroy): what to call
 * @user_data: its argument
 * @destroy: (nullable): frees @user_data, whether or not @func has run
 * @error: a #GError
 *
 * Has @func called later, after what this thread has posted before, and never inside this call. Any
 * thread may.
 *
 * Returns: %FALSE, with %G_IO_ERROR_CLOSED, if the scheduler has shut down
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_post_func (GcogenScheduler *self, GcogenSchedulerFunc func, gpointer user_data,
                            GDestroyNotify destroy, GError **error)
{
  g_return_val_if_fail (self != NULL && func != NULL, FALSE);

  return gcogen_scheduler_post (self, closure_new (func, user_data, destroy), error);
}

/**
 * gcogen_scheduler_defer_func:
 * @self: a scheduler
 * @func: (scope notified) (closure user_data) (destroy destroy): what to call
 * @user_data: its argument
 * @destroy: (nullable): frees @user_data, whether or not @func has run
 * @error: a #GError
 *
 * Has @func called as the continuation of the work that is running, so that the scheduler may call
 * it next, on the same thread. It never runs inside this call. Any thread may.
 *
 * Returns: %FALSE, with %G_IO_ERROR_CLOSED, if the scheduler has shut down
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_defer_func (GcogenScheduler *self, GcogenSchedulerFunc func, gpointer user_data,
                             GDestroyNotify destroy, GError **error)
{
  g_return_val_if_fail (self != NULL && func != NULL, FALSE);

  return gcogen_scheduler_defer (self, closure_new (func, user_data, destroy), error);
}

/**
 * gcogen_scheduler_dispatch_func:
 * @self: a scheduler
 * @func: (scope notified) (closure user_data) (destroy destroy): what to call
 * @user_data: its argument
 * @destroy: (nullable): frees @user_data, whether or not @func has run
 * @error: a #GError
 *
 * Calls @func inside this call if that is allowed, and posts it otherwise. It is allowed in work of
 * the same scheduler, on the thread's own stack, while the time slice lasts, up to 16 calls deep.
 * Any thread may.
 *
 * Returns: %FALSE, with %G_IO_ERROR_CLOSED, if the scheduler has shut down
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_dispatch_func (GcogenScheduler *self, GcogenSchedulerFunc func, gpointer user_data,
                                GDestroyNotify destroy, GError **error)
{
  g_return_val_if_fail (self != NULL && func != NULL, FALSE);

  return gcogen_scheduler_dispatch (self, closure_new (func, user_data, destroy), error);
}
