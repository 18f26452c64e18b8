/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-work.h>

/* Work from any thread for one thread to take, with no lock: a stack, newest first. */
typedef struct
{
  GcogenWork *top;
} GcogenInbox;

typedef enum
{
  GCOGEN_INBOX_CLOSED,
  GCOGEN_INBOX_WAS_EMPTY,
  GCOGEN_INBOX_HAD_WORK,
} GcogenInboxResult;

/* A closed inbox points to itself. */
static inline gboolean
gcogen_inbox_is_closed (GcogenInbox *inbox)
{
  return g_atomic_pointer_get (&inbox->top) == (gpointer) inbox;
}

static inline gboolean
gcogen_inbox_has_work (GcogenInbox *inbox)
{
  GcogenWork *top = g_atomic_pointer_get (&inbox->top);

  return top != NULL && top != (gpointer) inbox;
}

static inline GcogenInboxResult
gcogen_inbox_push (GcogenInbox *inbox, GcogenWork *work)
{
  GcogenWork *top = g_atomic_pointer_get (&inbox->top);

  do
    {
      if (top == (gpointer) inbox)
        return GCOGEN_INBOX_CLOSED;
      work->next = top;
    }
  while (!__atomic_compare_exchange_n (&inbox->top, &top, work, TRUE, __ATOMIC_SEQ_CST,
                                       __ATOMIC_RELAXED));
  return top == NULL ? GCOGEN_INBOX_WAS_EMPTY : GCOGEN_INBOX_HAD_WORK;
}

/* Appends the work to @queue, oldest first. If @close, no more is accepted. */
static inline void
gcogen_inbox_take (GcogenInbox *inbox, GcogenWorkQueue *queue, gboolean close)
{
  GcogenWork *top = g_atomic_pointer_get (&inbox->top);
  GcogenWorkQueue taken = { NULL, NULL };

  do
    {
      if (top == (gpointer) inbox || (top == NULL && !close))
        return;
    }
  while (!__atomic_compare_exchange_n (&inbox->top, &top, close ? (GcogenWork *) inbox : NULL, TRUE,
                                       __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));

  taken.tail = top;
  while (top != NULL)
    {
      GcogenWork *older = top->next;

      top->next = taken.head;
      taken.head = top;
      top = older;
    }
  gcogen_work_queue_append (queue, &taken);
}
