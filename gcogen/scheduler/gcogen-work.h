/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-work
 * @title: GcogenWork
 * @short_description: Work items that allocate nothing
 *
 * A work item is a small struct that its owner embeds in its own state, and that a #GcogenScheduler
 * links into its queue. It is in at most one queue at a time.
 */

typedef struct _GcogenWork GcogenWork;
typedef struct _GcogenWorkQueue GcogenWorkQueue;

/**
 * GcogenWorkFunc:
 * @work: the work item, which the function may queue again or free
 * @dropped: %TRUE if the scheduler has shut down, so that the work is only to be freed
 *
 * Is called exactly once each time that @work is given to a scheduler.
 */
typedef void (*GcogenWorkFunc) (GcogenWork *work, gboolean dropped);

/**
 * GcogenWork:
 * @next: the link, which belongs to the scheduler while the work is queued
 * @func: what to call
 *
 * Something for a scheduler to run.
 */
struct _GcogenWork
{
  GcogenWork *next;
  GcogenWorkFunc func;
};

/**
 * GcogenWorkQueue:
 * @head: the oldest item, or %NULL
 * @tail: the newest item, if there is a @head
 *
 * A first-in, first-out list of work, for those who write a scheduler. A zeroed one is empty. It
 * has no lock.
 */
struct _GcogenWorkQueue
{
  GcogenWork *head;
  GcogenWork *tail;
};

/**
 * gcogen_work_queue_push: (skip)
 * @queue: a queue
 * @work: work that is in no queue
 *
 * Adds @work at the end.
 *
 * Since: 1.0
 */
static inline void
gcogen_work_queue_push (GcogenWorkQueue *queue, GcogenWork *work)
{
  work->next = NULL;
  if (queue->head == NULL)
    queue->head = work;
  else
    queue->tail->next = work;
  queue->tail = work;
}

/**
 * gcogen_work_queue_pop: (skip)
 * @queue: a queue
 *
 * Removes the oldest item.
 *
 * Returns: the item, or %NULL if the queue is empty
 *
 * Since: 1.0
 */
static inline GcogenWork *
gcogen_work_queue_pop (GcogenWorkQueue *queue)
{
  GcogenWork *work = queue->head;

  if (work != NULL)
    queue->head = work->next;
  return work;
}

/**
 * gcogen_work_queue_append: (skip)
 * @queue: a queue
 * @other: another, which is left empty
 *
 * Moves all of @other to the end of @queue.
 *
 * Since: 1.0
 */
static inline void
gcogen_work_queue_append (GcogenWorkQueue *queue, GcogenWorkQueue *other)
{
  if (other->head == NULL)
    return;
  if (queue->head == NULL)
    queue->head = other->head;
  else
    queue->tail->next = other->head;
  queue->tail = other->tail;
  other->head = NULL;
}

G_END_DECLS
