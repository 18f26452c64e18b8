/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-run-queue-private.h>

typedef struct
{
  GcogenRunQueue *self;
  gint64 now; /* or G_MININT64, if there are no timers */
} Run;

gboolean
gcogen_run_queue_add_timer (GcogenRunQueue *self, GcogenTimer *timer, gboolean *is_first)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (gcogen_inbox_is_closed (&self->inbox))
    return FALSE;

  gcogen_timer_queue_add (&self->timers, timer);
  *is_first = timer->position == 1 && self->runner != gcogen_thread_get ();
  return TRUE;
}

gboolean
gcogen_run_queue_remove_timer (GcogenRunQueue *self, GcogenTimer *timer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gcogen_timer_queue_remove (&self->timers, timer);
}

gint64
gcogen_run_queue_get_next_due (GcogenRunQueue *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (gcogen_inbox_is_closed (&self->inbox))
    return G_MAXINT64;
  if (self->queue.head != NULL || self->deferred.head != NULL
      || gcogen_inbox_has_work (&self->inbox))
    return G_MININT64;
  return gcogen_timer_queue_get_next_due (&self->timers);
}

static GcogenTimer *
pop_timer (GcogenRunQueue *self, gint64 now)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gcogen_timer_queue_pop (&self->timers, now);
}

static GcogenWork *
pop_work (GcogenRunQueue *self)
{
  if (G_UNLIKELY (gcogen_inbox_is_closed (&self->inbox)))
    return NULL;
  if (self->deferred.head != NULL)
    return gcogen_work_queue_pop (&self->deferred);
  if (self->queue.head == NULL)
    gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
  return gcogen_work_queue_pop (&self->queue);
}

/* However short the slice, it runs a timer and a work item, so neither kind starves the other. */
static void
run_slice (gpointer data)
{
  const Run *run = data;
  GcogenRunQueue *self = run->self;
  GcogenSlice *slice = &gcogen_thread_get ()->scheduled;
  GcogenTimer *timer;
  GcogenWork *work;

  while (run->now != G_MININT64 && (timer = pop_timer (self, run->now)) != NULL)
    {
      timer->work.func (&timer->work, FALSE);
      if (gcogen_slice_is_raised (slice))
        break;
    }

  while ((work = pop_work (self)) != NULL)
    {
      work->func (work, FALSE);
      if (gcogen_slice_is_raised (slice))
        break;
    }

  /* An endless chain of continuations goes to the back once a slice. */
  if (self->deferred.head != NULL)
    {
      gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
      gcogen_work_queue_append (&self->queue, &self->deferred);
    }
}

GcogenScheduler *
gcogen_run_queue_run (GcogenRunQueue *self, GTimeSpan length)
{
  GcogenScheduler *scheduler;
  GcogenThread *outer;
  gboolean has_timers;
  gboolean is_closed;
  GcogenRunLock run_lock;

  g_mutex_lock (&self->lock);
  scheduler = self->scheduler != NULL ? g_object_ref (self->scheduler) : NULL;
  if (scheduler != NULL && self->guard == NULL)
    self->guard = gcogen_shutdown_guard_get (scheduler);
  if (scheduler == NULL || !gcogen_run_lock_try (&run_lock, self->guard))
    {
      g_mutex_unlock (&self->lock);
      /* The caller finds the work still there, and must not spin. */
      if (scheduler != NULL)
        g_usleep (GCOGEN_POLLING_INTERVAL);
      return scheduler;
    }
  has_timers = self->timers.length > 0;
  outer = __atomic_exchange_n (&self->runner, gcogen_thread_get (), __ATOMIC_RELAXED);
  g_mutex_unlock (&self->lock);

  gcogen_scheduler_run_slice (
    scheduler, length, run_slice,
    &(Run) { self, has_timers ? gcogen_scheduler_get_time (scheduler) : G_MININT64 });

  g_mutex_lock (&self->lock);
  __atomic_store_n (&self->runner, outer, __ATOMIC_RELAXED);
  is_closed = gcogen_inbox_is_closed (&self->inbox);
  gcogen_run_lock_release (&run_lock);
  g_mutex_unlock (&self->lock);

  /* A shutdown during the slice has left the runner's queues alone. */
  if (is_closed)
    gcogen_run_queue_shutdown (self);
  return scheduler;
}

gboolean
gcogen_run_queue_withdraw (GcogenRunQueue *self, GcogenWork *work, gboolean *is_here)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GcogenWork *previous = NULL;

  *is_here = self->runner == NULL || self->runner == gcogen_thread_get ();
  if (!*is_here)
    return FALSE;

  gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
  for (GcogenWork *item = self->queue.head; item != NULL; previous = item, item = item->next)
    if (item == work)
      {
        *(previous != NULL ? &previous->next : &self->queue.head) = work->next;
        if (work->next == NULL)
          self->queue.tail = previous;
        return TRUE;
      }
  return FALSE;
}

void
gcogen_run_queue_shutdown (GcogenRunQueue *self)
{
  GcogenWorkQueue dropped = { NULL, NULL };
  GcogenWork *work;

  g_mutex_lock (&self->lock);
  if (self->runner == NULL)
    {
      gcogen_work_queue_append (&dropped, &self->deferred);
      gcogen_work_queue_append (&dropped, &self->queue);
    }
  gcogen_inbox_take (&self->inbox, &dropped, TRUE);
  /* The runner's own queues are dropped only after its slice, which must be able to tell. */
  if (self->runner != NULL)
    gcogen_shutdown_guard_end (self->guard);
  gcogen_timer_queue_clear (&self->timers, &dropped);
  g_mutex_unlock (&self->lock);

  while ((work = gcogen_work_queue_pop (&dropped)) != NULL)
    work->func (work, TRUE);
}

void
gcogen_run_queue_disown (GcogenRunQueue *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->scheduler = NULL;
}
