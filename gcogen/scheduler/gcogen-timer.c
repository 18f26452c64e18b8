/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-timer.h>

/**
 * SECTION:gcogen-timer
 * @title: GcogenTimer
 * @short_description: Work for later
 *
 * Timers are added with gcogen_scheduler_add_timer(). A coroutine uses gcogen_sleep() instead.
 */

/* The heap counts from 1, so a timer's position is 0 exactly when it is in none. */

static gboolean
is_before (const GcogenTimer *a, const GcogenTimer *b)
{
  return a->due != b->due ? a->due < b->due : a->order < b->order;
}

static void
put (GcogenTimerQueue *self, gsize position, GcogenTimer *timer)
{
  self->heap[position] = timer;
  timer->position = position;
}

static void
settle (GcogenTimerQueue *self, gsize hole, GcogenTimer *timer)
{
  for (; hole > 1 && is_before (timer, self->heap[hole / 2]); hole /= 2)
    put (self, hole, self->heap[hole / 2]);

  for (gsize child = hole * 2; child <= self->length; hole = child, child *= 2)
    {
      if (child < self->length && is_before (self->heap[child + 1], self->heap[child]))
        child++;
      if (!is_before (self->heap[child], timer))
        break;
      put (self, hole, self->heap[child]);
    }
  put (self, hole, timer);
}

/**
 * gcogen_timer_queue_add: (skip)
 * @self: a queue
 * @timer: a timer that is in no queue
 *
 * Adds @timer, for the time in its `due` field.
 */
void
gcogen_timer_queue_add (GcogenTimerQueue *self, GcogenTimer *timer)
{
  g_return_if_fail (timer->position == 0);

  if (++self->length >= self->allocated)
    {
      self->allocated = MAX (16, self->allocated * 2);
      self->heap = g_renew (GcogenTimer *, self->heap, self->allocated);
    }
  timer->order = self->n_added++;
  settle (self, self->length, timer);
}

/**
 * gcogen_timer_queue_remove: (skip)
 * @self: a queue
 * @timer: a timer that is in this queue or in none
 *
 * Takes @timer out.
 *
 * Returns: whether it was in the queue
 */
gboolean
gcogen_timer_queue_remove (GcogenTimerQueue *self, GcogenTimer *timer)
{
  GcogenTimer *last;

  if (timer->position == 0)
    return FALSE;

  last = self->heap[self->length--];
  if (last != timer)
    settle (self, timer->position, last);
  timer->position = 0;
  return TRUE;
}

/**
 * gcogen_timer_queue_get_next_due: (skip)
 * @self: a queue
 *
 * Tells when the first timer is due.
 *
 * Returns: its time, or %G_MAXINT64 if the queue is empty
 */
gint64
gcogen_timer_queue_get_next_due (const GcogenTimerQueue *self)
{
  return self->length > 0 ? self->heap[1]->due : G_MAXINT64;
}

/**
 * gcogen_timer_queue_pop: (skip)
 * @self: a queue
 * @now: the time
 *
 * Takes the first timer out, if it is due. Run it before you pop the next, which it may remove.
 *
 * Returns: the timer, or %NULL
 */
GcogenTimer *
gcogen_timer_queue_pop (GcogenTimerQueue *self, gint64 now)
{
  GcogenTimer *first = self->length > 0 ? self->heap[1] : NULL;

  if (first == NULL || first->due > now)
    return NULL;
  gcogen_timer_queue_remove (self, first);
  return first;
}

/**
 * gcogen_timer_queue_clear: (skip)
 * @self: a queue
 * @dropped: where to put the work of the timers that were left
 *
 * Empties the queue and frees its memory.
 */
void
gcogen_timer_queue_clear (GcogenTimerQueue *self, GcogenWorkQueue *dropped)
{
  while (self->length > 0)
    gcogen_work_queue_push (dropped, &gcogen_timer_queue_pop (self, G_MAXINT64)->work);
  g_free (self->heap);
  *self = (GcogenTimerQueue){ NULL };
}
