/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-work.h>

G_BEGIN_DECLS

typedef struct _GcogenTimer GcogenTimer;
typedef struct _GcogenTimerQueue GcogenTimerQueue;

/**
 * GcogenTimer:
 * @work: what runs when the time has come; set its function
 * @due: when that is, on the scheduler's clock
 *
 * Work for later. Zero it before its first use.
 */
struct _GcogenTimer
{
  GcogenWork work;
  gint64 due;

  /*< private >*/
  gpointer scheduler;
  gsize position;
  gpointer padding[2];
};

/**
 * GcogenTimerQueue:
 *
 * Timers in order of their time, and then of their arrival, for those who write a scheduler. A
 * zeroed one is empty. It has no lock.
 */
struct _GcogenTimerQueue
{
  /*< private >*/
  gpointer heap;
  gsize length;
  gsize n_removed;
  gsize allocated;
  guint64 n_added;
  gpointer padding[2];
};

GCOGEN_API
void gcogen_timer_queue_add (GcogenTimerQueue *self, GcogenTimer *timer);

GCOGEN_API
gboolean gcogen_timer_queue_remove (GcogenTimerQueue *self, GcogenTimer *timer);

GCOGEN_API
gint64 gcogen_timer_queue_get_next_due (const GcogenTimerQueue *self);

GCOGEN_API
GcogenTimer *gcogen_timer_queue_pop (GcogenTimerQueue *self, gint64 now);

GCOGEN_API
void gcogen_timer_queue_clear (GcogenTimerQueue *self, GcogenWorkQueue *dropped);

G_END_DECLS
