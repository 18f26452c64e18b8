/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/coroutine/gcogen-task-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>

/**
 * SECTION:gcogen-task
 * @title: GcogenTask
 * @short_description: Coroutines that run by themselves
 *
 * A task runs to its end whether or not anyone holds it. It can await, and it can consume a
 * generator through a #GcogenIter without blocking its thread.
 *
 * Any thread may ref, unref, cancel and join a task. If a task fails and nobody joins it, its error
 * is logged as a warning when the last reference goes.
 */

struct _GcogenTask
{
  GcogenCoro coro;
  GcogenChildLink child;
  gpointer value;
  GDestroyNotify destroy_value;

  GMutex lock;
  GcogenWaiters joiners;
  int ref_count;
  gboolean is_done;
  gboolean is_collected;
};

G_DEFINE_BOXED_TYPE (GcogenTask, gcogen_task, gcogen_task_ref, gcogen_task_unref)

static void
complete (GcogenTask *self)
{
  GcogenWaiters joiners;

  __atomic_store_n (&self->coro.waiter.func, NULL, __ATOMIC_RELAXED);
  gcogen_waiter_forget_dependencies (&self->coro.waiter);
  g_mutex_lock (&self->lock);
  __atomic_store_n (&self->is_done, TRUE, __ATOMIC_RELEASE);
  joiners = self->joiners;
  g_mutex_unlock (&self->lock);

  if (self->child.parent != NULL)
    gcogen_child_link_detach (&self->child);
  gcogen_task_unref (self);
  gcogen_waiters_wake (&joiners, TRUE);
}

static void
run (GcogenWaiter *waiter)
{
  GcogenCoro *coro = gcogen_coro_from_waiter (waiter);
  GcogenSlice *slice = &gcogen_thread_get ()->scheduled;

  gcogen_coro_note_wake (coro);
  if (gcogen_coro_is_running (coro))
    return;

  gcogen_coro_set_slice (coro, slice);
  if (coro->status == GCOGEN_CORO_READY && !gcogen_coro_has_started (coro)
      && !gcogen_coroutine_check (&coro->handle, &coro->error))
    coro->status = GCOGEN_CORO_RETURNED;
  /* Whatever it was woken for, a task that is not parked is about to look for itself. */
  coro->is_woken = coro->status == GCOGEN_CORO_PARKED;

  while (coro->status != GCOGEN_CORO_RETURNED)
    {
      gcogen_coro_resume (coro, FALSE);
      if (gcogen_coro_must_wait (coro))
        return;
      if (coro->status == GCOGEN_CORO_PREEMPTED
          || (coro->status != GCOGEN_CORO_RETURNED && gcogen_slice_is_over (slice)))
        {
          gcogen_waiter_wake (waiter);
          return;
        }
    }

  if (gcogen_coro_finish (coro))
    complete ((GcogenTask *) coro);
}

/* A private scheduler is run by whoever pulls the producer, so that must be one thread from now on. */
static void
note_fiber (GcogenCoro *parent, GcogenScheduler *scheduler)
{
  while (parent != NULL && parent->waiter.scheduler == scheduler && !parent->is_producer)
    parent = ((GcogenTask *) parent)->child.parent;
  if (parent != NULL && parent->waiter.scheduler == scheduler)
    parent->extra->has_run_fiber = TRUE;
}

/* @scheduler is serial. */
static GcogenTask *
spawn (GcogenCoro *parent, GcogenScheduler *scheduler, const GcogenBody *body)
{
  GcogenTask *self;

  g_return_val_if_fail (gcogen_body_is_valid (body) && body->kind != GCOGEN_KIND_THREAD_, NULL);

  self = gcogen_coro_new (sizeof *self, body, run);
  self->ref_count = 2;
  self->coro.waiter.scheduler = gcogen_scheduler_take_ref (scheduler);
  /* The first wake needs no atomics, since nobody else has the task yet. */
  self->coro.waiter.is_queued = TRUE;
  self->coro.waiter.ref_count++;
  if (parent != NULL)
    gcogen_child_link_attach (&self->child, &self->coro, parent);
  if (parent != NULL && body->kind == GCOGEN_KIND_FIBER_ && gcogen_scheduler_is_private (scheduler))
    note_fiber (parent, scheduler);
  gcogen_scheduler_post (self->coro.waiter.scheduler, &self->coro.waiter.work, NULL);
  return self;
}

/**
 * gcogen_task_spawn: (skip)
 * @scheduler: (nullable): where to run it, or %NULL for gcogen_scheduler_get_thread_default()
 * @body: a GCOGEN_FIBER() or a GCOGEN_FRAME()
 *
 * Starts a task. None of it runs inside this call. On a scheduler with several threads, it stays on
 * the one that first runs it.
 *
 * Returns: (transfer full): the task
 *
 * Since: 1.0
 */
GcogenTask *
gcogen_task_spawn (GcogenScheduler *scheduler, GcogenBody body)
{
  return spawn (
    NULL,
    gcogen_scheduler_pin (scheduler != NULL ? scheduler : gcogen_scheduler_get_thread_default ()),
    &body);
}

/**
 * gcogen_task_spawn_child: (skip)
 * @parent: the calling coroutine, a task or a producer
 * @scheduler: (nullable): where to run it, or %NULL for the scheduler of @parent
 * @body: a GCOGEN_FIBER() or a GCOGEN_FRAME()
 *
 * Starts a task that does not outlive @parent. When the body of @parent ends, its children are
 * cancelled, and its cleanup waits for them. So a child may use its parent's data or state; if it uses
 * a fiber's local variables, join it before they go.
 *
 * Returns: (transfer full): the task
 *
 * Since: 1.0
 */
GcogenTask *
gcogen_task_spawn_child (GcogenCoroutine *parent, GcogenScheduler *scheduler, GcogenBody body)
{
  GcogenScheduler *own;

  g_return_val_if_fail (parent != NULL, NULL);

  /* The child may wake its parent from another thread, so the parent needs a scheduler in any case. */
  own = gcogen_coroutine_get_scheduler (parent);
  return spawn ((GcogenCoro *) parent, scheduler != NULL ? gcogen_scheduler_pin (scheduler) : own,
                &body);
}

/**
 * gcogen_task_ref:
 * @self: a task
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 *
 * Since: 1.0
 */
GcogenTask *
gcogen_task_ref (GcogenTask *self)
{
  g_atomic_int_inc (&self->ref_count);
  return self;
}

/* A shutdown stops a child without warning, as a cancellation does: its parent is stopped too, or gets
 * the error from its join. */
static void
drop_error (GcogenTask *self)
{
  g_autoptr (GError) error = self->coro.error;
  gboolean was_stopped =
    (self->coro.waiter.is_cancelled && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    || (self->coro.waiter.is_orphaned && self->child.coro != NULL
        && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CLOSED));

  if (!self->is_collected && !was_stopped)
    g_warning ("The task %s() failed, and nobody joined it: %s", self->coro.name, error->message);
}

/**
 * gcogen_task_unref:
 * @self: (transfer full): a task
 *
 * Drops a reference. This does not cancel the task.
 *
 * Since: 1.0
 */
void
gcogen_task_unref (GcogenTask *self)
{
  if (g_atomic_int_get (&self->ref_count) != 1 && !g_atomic_int_dec_and_test (&self->ref_count))
    return;

  if (G_UNLIKELY (self->coro.error != NULL))
    drop_error (self);
  if (self->destroy_value != NULL)
    gcogen_hop (self->destroy_value, self->value);
  gcogen_waiter_release (&self->coro.waiter);
}

/**
 * gcogen_task_cancel:
 * @self: a task
 *
 * Asks the task to stop, and does not wait for it. Its awaits fail with %G_IO_ERROR_CANCELLED from
 * now on. If it has not begun, it never does.
 *
 * Since: 1.0
 */
void
gcogen_task_cancel (GcogenTask *self)
{
  g_return_if_fail (self != NULL);

  if (gcogen_task_is_done (self))
    return;

  gcogen_coro_request_cancel (&self->coro);
  /* It may be in a loop of inline pulls, further up this very stack. */
  if (self->coro.waiter.scheduler == gcogen_thread_get ()->scheduler
      && gcogen_coro_is_running (&self->coro))
    gcogen_slice_raise (gcogen_coro_get_slice (&self->coro));
}

/**
 * gcogen_task_is_done:
 * @self: a task
 *
 * Asks whether the task and its children have ended, and its cleanup has run.
 *
 * Returns: whether a join would complete at once
 *
 * Since: 1.0
 */
gboolean
gcogen_task_is_done (GcogenTask *self)
{
  return __atomic_load_n (&self->is_done, __ATOMIC_ACQUIRE);
}

/**
 * gcogen_task_set_result: (skip)
 * @co: the calling task
 * @value: what a join is to give
 * @destroy: (nullable): frees @value with the task
 *
 * Sets the result of a task, in place of any earlier one.
 *
 * Since: 1.0
 */
void
gcogen_task_set_result (GcogenCoroutine *co, gpointer value, GDestroyNotify destroy)
{
  GcogenTask *self = (GcogenTask *) co;
  gboolean is_a_task = self->coro.waiter.func == run;

  g_return_if_fail (is_a_task);

  if (self->destroy_value != NULL)
    gcogen_hop (self->destroy_value, self->value);
  self->value = value;
  self->destroy_value = destroy;
}

gboolean
gcogen_task_watch (GcogenTask *self, GcogenWaiter *waiter)
{
  gboolean is_done;

  if (gcogen_task_is_done (self))
    return TRUE;

  g_mutex_lock (&self->lock);
  is_done = self->is_done;
  if (!is_done)
    gcogen_waiters_add (&self->joiners, waiter);
  g_mutex_unlock (&self->lock);
  return is_done;
}

void
gcogen_task_unwatch (GcogenTask *self, GcogenWaiter *waiter)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!self->is_done)
    gcogen_waiters_remove (&self->joiners, waiter);
}

gboolean
gcogen_task_collect (GcogenTask *self, gpointer *value, GError **error)
{
  __atomic_store_n (&self->is_collected, TRUE, __ATOMIC_RELAXED);
  if (value != NULL)
    *value = self->coro.error == NULL ? self->value : NULL;
  if (self->coro.error != NULL && error != NULL)
    g_propagate_error (error, g_error_copy (self->coro.error));
  return self->coro.error == NULL;
}
