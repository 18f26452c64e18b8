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

/* A binary heap that counts from 1, so a timer's position is 0 exactly when it is in none.
 *
 * Most timers are taken back long before they are due, so removing one only empties its entry. Empty
 * entries go as they reach the top, or all at once when they are three in four. */

typedef struct
{
  gint64 due;
  guint64 order;
  GcogenTimer *timer; /* NULL once removed */
} Entry;

static gboolean
is_before (const Entry *a, const Entry *b)
{
  return a->due != b->due ? a->due < b->due : a->order < b->order;
}

static void
put (Entry *heap, gsize position, Entry entry)
{
  heap[position] = entry;
  if (entry.timer != NULL)
    entry.timer->position = position;
}

G_ALWAYS_INLINE static inline void
sift_up (Entry *heap, gsize hole, Entry entry)
{
  for (; hole > 1 && is_before (&entry, &heap[hole / 2]); hole /= 2)
    put (heap, hole, heap[hole / 2]);
  put (heap, hole, entry);
}

static void
remove_top (GcogenTimerQueue *self)
{
  Entry *heap = self->heap;
  Entry last = heap[self->length--];
  gsize hole = 1;

  for (gsize child = 2; child <= self->length; hole = child, child *= 2)
    {
      if (child < self->length && is_before (&heap[child + 1], &heap[child]))
        child++;
      if (!is_before (&heap[child], &last))
        break;
      put (heap, hole, heap[child]);
    }
  put (heap, hole, last);
}

static void
compact (GcogenTimerQueue *self)
{
  Entry *heap = self->heap;
  gsize n_kept = 0;

  for (gsize i = 1; i <= self->length; i++)
    if (heap[i].timer != NULL)
      sift_up (heap, ++n_kept, heap[i]);
  self->length = n_kept;
  self->n_removed = 0;
}

/**
 * gcogen_timer_queue_add: (skip)
 * @self: a queue
 * @timer: a timer that is in no queue
 *
 * Adds @timer, for the time in its `due` field.
 *
 * Since: 1.0
 */
void
gcogen_timer_queue_add (GcogenTimerQueue *self, GcogenTimer *timer)
{
  g_return_if_fail (timer->position == 0);

  if (++self->length >= self->allocated)
    {
      self->allocated = MAX (16, self->allocated * 2);
      self->heap = g_renew (Entry, self->heap, self->allocated);
    }
  sift_up (self->heap, self->length, (Entry) { timer->due, self->n_added++, timer });
}

/**
 * gcogen_timer_queue_remove: (skip)
 * @self: a queue
 * @timer: a timer that is in this queue or in none
 *
 * Takes @timer out.
 *
 * Returns: whether it was in the queue
 *
 * Since: 1.0
 */
gboolean
gcogen_timer_queue_remove (GcogenTimerQueue *self, GcogenTimer *timer)
{
  Entry *heap = self->heap;

  if (timer->position == 0)
    return FALSE;

  heap[timer->position].timer = NULL;
  timer->position = 0;
  if (++self->n_removed > self->length / 4 * 3)
    compact (self);
  for (; self->length > 0 && heap[1].timer == NULL; self->n_removed--)
    remove_top (self);
  return TRUE;
}

/**
 * gcogen_timer_queue_get_next_due: (skip)
 * @self: a queue
 *
 * Tells when the first timer is due.
 *
 * Returns: its time, or %G_MAXINT64 if the queue is empty
 *
 * Since: 1.0
 */
gint64
gcogen_timer_queue_get_next_due (const GcogenTimerQueue *self)
{
  return self->length > 0 ? ((Entry *) self->heap)[1].due : G_MAXINT64;
}

/**
 * gcogen_timer_queue_pop: (skip)
 * @self: a queue
 * @now: the time
 *
 * Takes the first timer out, if it is due. Run it before you pop the next, which it may remove.
 *
 * Returns: the timer, or %NULL
 *
 * Since: 1.0
 */
GcogenTimer *
gcogen_timer_queue_pop (GcogenTimerQueue *self, gint64 now)
{
  GcogenTimer *first = self->length > 0 ? ((Entry *) self->heap)[1].timer : NULL;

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
 *
 * Since: 1.0
 */
void
gcogen_timer_queue_clear (GcogenTimerQueue *self, GcogenWorkQueue *dropped)
{
  while (self->length > 0)
    gcogen_work_queue_push (dropped, &gcogen_timer_queue_pop (self, G_MAXINT64)->work);
  g_free (self->heap);
  *self = (GcogenTimerQueue) { NULL };
}
