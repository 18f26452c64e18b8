/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A close may be asked for on any thread. It is carried out on the generator's own, once no consumer
 * can be reading what it has lent. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/scheduler/gcogen-blocking-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-tenancy-private.h>

/* Deeper closes start from the scheduler, so that a long chain cannot use up the stack. */
#define MAX_CLOSE_NESTING 64

/* Calls the close virtual until that is done, and keeps the generator alive meanwhile. */
typedef struct
{
  GcogenWaiter waiter;
  GcogenFront *front;
} Closer;

typedef struct
{
  GcogenFront *front;
  GcogenWaiter *waiter;
  gboolean refuse;
  gboolean is_done;
} Close;

GcogenScheduler *
gcogen_front_begin_visit (GcogenFront *self, GcogenThread *thread)
{
  static GcogenThread nowhere;

  if (self->home == NULL || self->home == thread->scheduler
      || !gcogen_front_is_at_home (self, thread))
    return NULL;
  if (gcogen_tenancy_enter (gcogen_tenancy_get (self->home)))
    return g_object_ref (self->home);

  self->home_thread = &nowhere;
  self->home_serial = nowhere.serial;
  return NULL;
}

void
gcogen_front_end_visit (GcogenScheduler *visited)
{
  if (visited == NULL)
    return;
  gcogen_tenancy_leave (gcogen_tenancy_get (visited));
  g_object_unref (visited);
}

static void
poll_close (GcogenWaiter *closer)
{
  GcogenFront *self = ((Closer *) closer)->front;
  GcogenThread *thread = gcogen_thread_get ();
  GcogenWaiters waiting;
  gboolean is_done;

  if (self->is_busy)
    return;

  self->is_busy = TRUE;
  thread->nesting++;
  closer->is_stuck = FALSE;
  is_done = self->close == NULL || self->close (self->generator, closer);
  thread->nesting--;
  self->is_busy = FALSE;
  if (!is_done)
    return;

  g_mutex_lock (&self->lock);
  g_atomic_int_set (&self->is_closed, TRUE);
  self->closer = NULL;
  waiting = self->awaiting_close;
  self->awaiting_close = (GcogenWaiters){ NULL };
  g_mutex_unlock (&self->lock);

  g_clear_pointer (&self->remote, gcogen_remote_free);
  gcogen_front_clear_returned (self);
  gcogen_waiters_wake (&waiting, FALSE);
  gcogen_waiter_retire (closer);
  g_object_unref (self->generator);
}

/* Whether a blocking close would wait in vain. It does inside a virtual, which has to return first. */
static gboolean
is_stuck (GcogenWaiter *closer)
{
  return closer->is_stuck || ((Closer *) closer)->front->is_busy;
}

/* A later stage of the close may need a context that a blocking close cannot run, so that has to look
 * again. */
static void
on_closer_woken (GcogenWaiter *closer)
{
  GcogenFront *self = ((Closer *) closer)->front;
  GcogenWaiters waiting;

  poll_close (closer);
  if (closer->func == NULL || !is_stuck (closer))
    return;

  g_mutex_lock (&self->lock);
  waiting = self->awaiting_close;
  self->awaiting_close = (GcogenWaiters){ NULL };
  g_mutex_unlock (&self->lock);
  gcogen_waiters_wake (&waiting, FALSE);
}

/* Under the lock. Returns FALSE if the holder has to go on with the close itself: it is on another
 * thread, or has passed a run on to a consumer of its own, whom we cannot reach. */
static gboolean
dismiss_holder (GcogenFront *self, GcogenThread *thread)
{
  GcogenIter *holder = self->holder;

  if (holder == NULL)
    return TRUE;
  if (self->waiter != NULL)
    gcogen_waiter_wake (self->waiter);

  /* One that has yet to pull has nothing, and may be queued behind a blocking close. */
  if (self->holder_thread == NULL)
    {
      self->holder = NULL;
      return TRUE;
    }

  if (self->holder_thread == thread && !(holder->passes_runs_on && holder->limit != NULL))
    {
      holder->cursor = holder->limit = NULL;
      holder->direct = NULL;
      self->holder = NULL;
      return TRUE;
    }

  gcogen_iter_interrupt (holder);
  return FALSE;
}

/* Under the lock. */
static void
add_closer (GcogenFront *self, GcogenThread *thread, GcogenWaiter *waiter)
{
  gboolean is_here = gcogen_front_is_at_home (self, thread);
  GcogenScheduler *scheduler = is_here && self->home_thread != thread ? NULL : self->home;
  Closer *closer;

  if (is_here && waiter != NULL)
    scheduler = thread->nesting < MAX_CLOSE_NESTING ? waiter->scheduler
                                                    : gcogen_waiter_get_scheduler (waiter);
  if (is_here)
    {
      self->home_thread = thread;
      self->home_serial = thread->serial;
    }

  closer = gcogen_waiter_alloc (sizeof *closer, scheduler, on_closer_woken);
  closer->front = self;
  /* This only makes gcogen_waiter_follow() note when a blocking close would be stuck. */
  closer->waiter.is_blocking = TRUE;
  self->closer = &closer->waiter;
  g_object_ref (self->generator);
}

/* Returns the closer, with a reference, if it belongs to this thread. */
static GcogenWaiter *
begin (GcogenFront *self, GcogenWaiter *waiter, gboolean refuse, gboolean *may_poll,
       GcogenScheduler **visited)
{
  GcogenThread *thread = gcogen_thread_get ();
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gboolean is_new = self->closer == NULL;

  self->is_refusing |= refuse;
  g_atomic_int_set (&self->is_closing, TRUE);
  if (self->is_closed)
    return NULL;

  if (!dismiss_holder (self, thread))
    {
      /* Once the holder has let go, the close comes home through the scheduler. */
      if (waiter != NULL
          && (self->holder_thread == thread
              || (self->home_thread == thread && self->home_serial == thread->serial)))
        waiter->is_stuck = waiter->is_blocking;
      return NULL;
    }

  *visited = gcogen_front_begin_visit (self, thread);
  if (is_new)
    add_closer (self, thread, waiter);
  if (self->home_thread != thread)
    {
      if (is_new)
        gcogen_waiter_wake (self->closer);
      return NULL;
    }

  /* A deep close starts from the scheduler, once: waking it each time that somebody asks would go
   * down the whole rest of a long chain again. */
  *may_poll = thread->nesting < MAX_CLOSE_NESTING || self->is_busy || waiter == NULL;
  if (is_new && !*may_poll)
    gcogen_waiter_wake (self->closer);

  gcogen_waiter_hold (self->closer);
  return self->closer;
}

static gboolean
is_on_private_scheduler (GcogenWaiter *closer)
{
  return closer->func != NULL && closer->scheduler != NULL
         && gcogen_scheduler_is_private (closer->scheduler);
}

static void
run_close (gpointer data)
{
  Close *close = data;
  GcogenFront *self = close->front;
  GcogenWaiter *waiter = close->waiter;
  g_autoptr (GcogenGenerator) generator = g_object_ref (self->generator);
  gboolean may_poll = FALSE;
  GcogenScheduler *visited = NULL;
  g_autoptr (GcogenWaiter) closer = begin (self, waiter, close->refuse, &may_poll, &visited);

  if (may_poll)
    poll_close (closer);

  if (closer != NULL && waiter != NULL && closer->func != NULL)
    {
      if (closer->scheduler != NULL)
        gcogen_waiter_follow (waiter, closer->scheduler);
      waiter->is_stuck |= is_stuck (closer) && waiter->is_blocking;
    }
  else if (closer != NULL && is_on_private_scheduler (closer) && !self->is_busy)
    gcogen_blocking_leave_behind (closer);
  gcogen_front_end_visit (visited);

  g_mutex_lock (&self->lock);
  close->is_done = self->is_closed;
  if (!self->is_closed && waiter != NULL)
    gcogen_waiters_add (&self->awaiting_close, waiter);
  g_mutex_unlock (&self->lock);
}

gboolean
gcogen_front_close (GcogenFront *self, GcogenWaiter *waiter, gboolean refuse)
{
  Close close = { self, waiter, refuse, FALSE };

  gcogen_hop (run_close, &close);
  return close.is_done;
}

void
gcogen_front_stop_waiting (GcogenFront *self, GcogenWaiter *waiter)
{
  g_mutex_lock (&self->lock);
  gcogen_waiters_remove (&self->awaiting_close, waiter);
  g_mutex_unlock (&self->lock);
  gcogen_front_close (self, NULL, FALSE);
}
