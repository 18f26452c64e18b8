/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-inbox-private.h>
#include <gcogen/scheduler/gcogen-run-lock-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

/* The work and the timers of a serial scheduler. Any thread may add to it or shut it down, and one
 * thread at a time runs it. How that thread is woken is up to the scheduler. */
typedef struct
{
  GcogenInbox inbox;

  /* These belong to the runner while there is one, and are under the lock otherwise. */
  GcogenWorkQueue queue;
  GcogenWorkQueue deferred;

  GMutex lock;
  GcogenThread *runner;
  GcogenScheduler *scheduler; /* not owned; NULL once it is being disposed of */
  GcogenShutdownGuard *guard; /* the scheduler's, once it has run */
  GcogenTimerQueue timers;
} GcogenRunQueue;

/* If this thread is running the queue, adds @work with no atomic write and no need for a wake. */
static inline gboolean
gcogen_run_queue_push_local (GcogenRunQueue *self, GcogenWork *work, gboolean deferred)
{
  if (__atomic_load_n (&self->runner, __ATOMIC_RELAXED) != gcogen_thread_get ()
      || gcogen_inbox_is_closed (&self->inbox))
    return FALSE;

  if (!deferred)
    gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
  gcogen_work_queue_push (deferred ? &self->deferred : &self->queue, work);
  return TRUE;
}

/* Returns FALSE after a shutdown. @is_first tells whether the runner must look at the time again. */
gboolean gcogen_run_queue_add_timer (GcogenRunQueue *self, GcogenTimer *timer, gboolean *is_first);
gboolean gcogen_run_queue_remove_timer (GcogenRunQueue *self, GcogenTimer *timer);

/* When there is something to run: G_MININT64 for work, and G_MAXINT64 for never. It is for the
 * thread that runs the queue. */
gint64 gcogen_run_queue_get_next_due (GcogenRunQueue *self);

/* Runs one time slice, unless another thread has the run lock. Returns a reference to the scheduler, or NULL
 * if that has been disposed of. */
GcogenScheduler *gcogen_run_queue_run (GcogenRunQueue *self, GTimeSpan length);

/* Takes back posted work, and tells whether it was there. If another thread is the runner, it only
 * unsets @is_here. */
gboolean gcogen_run_queue_withdraw (GcogenRunQueue *self, GcogenWork *work, gboolean *is_here);

void gcogen_run_queue_shutdown (GcogenRunQueue *self);

/* For the scheduler's dispose. */
void gcogen_run_queue_disown (GcogenRunQueue *self);
