/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-cleanup-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <gcogen/waiter/gcogen-waiter-private.h>

/**
 * SECTION:gcogen-waiter
 * @title: GcogenWaiter
 * @short_description: Whom to wake, and where
 *
 * A waiter travels with each pull. A generator that has nothing yet keeps a reference, and wakes it
 * when there may be something; the consumer then pulls again, on its own scheduler. A wake carries
 * no result, so one too many, or one that comes after the consumer has left, does no harm.
 *
 * Any thread may wake or unref a waiter. The other functions are for the thread that is pulling.
 */

typedef struct
{
  GcogenWaiter waiter;
  GcogenSchedulerFunc func;
  gpointer user_data;
} FuncWaiter;

G_DEFINE_BOXED_TYPE (GcogenWaiter, gcogen_waiter, gcogen_waiter_ref, gcogen_waiter_unref)

static inline void
run_queued (GcogenWaiter *self)
{
  GcogenWaiterFunc func;

  /* The exchange also makes what the waker wrote visible here. */
  __atomic_exchange_n (&self->is_queued, FALSE, __ATOMIC_ACQ_REL);
  gcogen_waiter_forget_dependencies (self);
  func = __atomic_load_n (&self->func, __ATOMIC_RELAXED);
  if (func != NULL)
    func (self);
  gcogen_waiter_release (self);
}

static void
run_orphan (GcogenWork *work, gboolean dropped)
{
  GcogenWaiter *self = (GcogenWaiter *) work;
  g_autoptr (GcogenScheduler) scheduler = g_object_ref (self->scheduler);
  GcogenRunLock run_lock;

  if (!gcogen_run_lock_try (&run_lock, gcogen_shutdown_guard_get (scheduler)))
    {
      g_usleep (GCOGEN_POLLING_INTERVAL);
      gcogen_scheduler_post (gcogen_cleanup_get_scheduler (), work, NULL);
      return;
    }

  self->is_orphaned = TRUE;
  work->func = gcogen_waiter_run;
  /* What it was running for others lasts through one wake, but is attached to the old context. */
  gcogen_waiter_forget_dependencies (self);
  run_queued (self);
  gcogen_run_lock_release (&run_lock);
}

/* A shutdown does not wait for the last slice, which may be running this very waiter. */
static void
orphan (GcogenWaiter *self)
{
  g_autoptr (GcogenScheduler) scheduler = g_object_ref (self->scheduler);

  if (!gcogen_shutdown_guard_take_over (gcogen_shutdown_guard_get (scheduler), &self->work))
    return;
  self->work.func = run_orphan;
  gcogen_scheduler_post (gcogen_cleanup_get_scheduler (), &self->work, NULL);
}

void
gcogen_waiter_run (GcogenWork *work, gboolean dropped)
{
  GcogenWaiter *self = (GcogenWaiter *) work;

  if (G_LIKELY (!dropped))
    run_queued (self);
  else if (gcogen_waiter_is_retired (self))
    gcogen_waiter_unref (self);
  else
    orphan (self);
}

gpointer
gcogen_waiter_alloc (gsize size, GcogenScheduler *scheduler, GcogenWaiterFunc func)
{
  GcogenWaiter *self = memset (gcogen_pool_alloc (size), 0, size);

  gcogen_waiter_init (self, self, size, func);
  if (scheduler != NULL)
    self->scheduler = gcogen_scheduler_take_ref (scheduler);
  return self;
}

static void
call_func (GcogenWaiter *waiter)
{
  FuncWaiter *self = (FuncWaiter *) waiter;

  self->func (self->user_data);
}

/**
 * gcogen_waiter_new: (skip)
 * @scheduler: (nullable): where to call @func, or %NULL for gcogen_scheduler_get_thread_default()
 * @func: what a wake calls
 * @user_data: its argument
 *
 * Makes a waiter for a consumer that is neither a coroutine nor a GIO-style call. Pull from inside
 * @func, where the time slice counts; wake the waiter yourself to get there the first time.
 *
 * Returns: the waiter, for gcogen_waiter_retire()
 *
 * Since: 1.0
 */
GcogenWaiter *
gcogen_waiter_new (GcogenScheduler *scheduler, GcogenSchedulerFunc func, gpointer user_data)
{
  FuncWaiter *self;

  g_return_val_if_fail (func != NULL, NULL);

  scheduler =
    scheduler != NULL ? gcogen_scheduler_pin (scheduler) : gcogen_scheduler_get_thread_default ();
  self = gcogen_waiter_alloc (sizeof *self, scheduler, call_func);
  self->func = func;
  self->user_data = user_data;
  return &self->waiter;
}

/* A queued wake holds the waiter, which holds the scheduler, and a private one may never run again.
 * Marking the waiter as queued keeps later wakes out. One that another thread has begun is waited for. */
static void
withdraw_wake (GcogenWaiter *self)
{
  gboolean is_here = TRUE;

  while (is_here && __atomic_exchange_n (&self->is_queued, TRUE, __ATOMIC_ACQ_REL))
    if (gcogen_private_scheduler_withdraw (self->scheduler, &self->work, &is_here))
      {
        g_atomic_int_add (&self->ref_count, -1);
        return;
      }
    else
      g_thread_yield ();
}

G_GNUC_NO_INLINE static void
retire_shared (GcogenWaiter *self)
{
  __atomic_store_n (&self->func, NULL, __ATOMIC_RELAXED);
  gcogen_waiter_forget_dependencies (self);
  /* A queued wake has a reference of its own, and so has whoever may yet send one. */
  if (g_atomic_int_get (&self->ref_count) > 1
      && (gcogen_scheduler_is_private (self->scheduler)
          || (self->occupies_thread && self->scheduler != NULL)))
    withdraw_wake (self);
  gcogen_waiter_release (self);
}

/**
 * gcogen_waiter_retire: (skip)
 * @self: a waiter that you made
 *
 * Drops the maker's reference. The waiter's function is not called again, even for a wake that is
 * queued already. Call this on the thread of its scheduler.
 *
 * Since: 1.0
 */
void
gcogen_waiter_retire (GcogenWaiter *self)
{
  if (G_LIKELY (g_atomic_int_get (&self->ref_count) == 1 && !gcogen_waiter_has_dependencies (self)))
    gcogen_waiter_free (self);
  else
    retire_shared (self);
}

/**
 * gcogen_waiter_ref:
 * @self: a waiter
 *
 * Takes a reference, so that @self can be woken later.
 *
 * Returns: (transfer full): @self
 *
 * Since: 1.0
 */
GcogenWaiter *
gcogen_waiter_ref (GcogenWaiter *self)
{
  gcogen_waiter_reserve (self);
  gcogen_waiter_hold (self);
  return self;
}

/**
 * gcogen_waiter_unref:
 * @self: (transfer full): a waiter
 *
 * Drops a reference. Any thread may.
 *
 * Since: 1.0
 */
void
gcogen_waiter_unref (GcogenWaiter *self)
{
  gcogen_waiter_release (self);
}

/**
 * gcogen_waiter_set: (skip)
 * @slot: holds a reference, or %NULL
 * @waiter: (nullable): the waiter to keep there instead
 *
 * Keeps a reference to @waiter in @slot, and drops the one that was there, as g_set_object() does.
 * A generator calls this before it gives %GCOGEN_STATUS_PENDING, and with %NULL as it closes.
 *
 * Since: 1.0
 */
void
gcogen_waiter_set (GcogenWaiter **slot, GcogenWaiter *waiter)
{
  GcogenWaiter *old = *slot;

  if (old == waiter)
    return;
  *slot = waiter != NULL ? gcogen_waiter_ref (waiter) : NULL;
  if (old != NULL)
    gcogen_waiter_unref (old);
}

/**
 * gcogen_waiter_wake:
 * @self: a waiter
 *
 * Has the waiter look again, on its scheduler. Any thread may. Nothing runs inside this call, so it
 * is safe under a lock and in a cancel handler. Wakes that come before the waiter has run count as
 * one.
 *
 * Since: 1.0
 */
void
gcogen_waiter_wake (GcogenWaiter *self)
{
  gcogen_waiter_bind (self);
  gcogen_waiter_post (self);
}

/**
 * gcogen_waiter_dispatch:
 * @self: a waiter
 *
 * Has the waiter look again: inside this call if its scheduler is running the caller and the time
 * slice lasts, and otherwise later. Use it as the last step of a work item or a timer, and never
 * under a lock.
 *
 * Since: 1.0
 */
void
gcogen_waiter_dispatch (GcogenWaiter *self)
{
  if (__atomic_exchange_n (&self->is_queued, TRUE, __ATOMIC_ACQ_REL))
    return;

  gcogen_waiter_hold (self);
  if (!gcogen_scheduler_try_inline (gcogen_waiter_bind (self), &self->work))
    gcogen_scheduler_post (self->scheduler, &self->work, NULL);
}

/**
 * gcogen_waiter_get_scheduler:
 * @self: a waiter
 *
 * Gets the scheduler to start timers and I/O on for this waiter. For a blocking pull this makes a
 * private one, so ask only when there is something to wait for. Callbacks on it never run at the same
 * time as the generator's `pull` or `close` on another thread.
 *
 * Returns: (transfer none): a serial scheduler
 *
 * Since: 1.0
 */
GcogenScheduler *
gcogen_waiter_get_scheduler (GcogenWaiter *self)
{
  if (gcogen_scheduler_is_private (gcogen_waiter_use_scheduler (self)))
    {
      gcogen_scheduler_try_open (self->scheduler);
      gcogen_private_scheduler_reserve (self->scheduler);
    }
  return self->scheduler;
}

/**
 * gcogen_waiter_need_preempt:
 * @self: the waiter of this pull
 *
 * Tells a generator that the time slice is over, so that it should lend what it has, even nothing.
 *
 * Returns: whether to give way
 *
 * Since: 1.0
 */
gboolean
gcogen_waiter_need_preempt (GcogenWaiter *self)
{
  return gcogen_slice_is_over (gcogen_waiter_get_slice (self));
}
