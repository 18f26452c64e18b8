/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-alarm-private.h>

/* A time that holds from one pull to the next, though each may come with another waiter. A zeroed
 * one is not set. */
typedef struct
{
  gint64 time;
  gboolean is_set;
  GcogenAlarm *alarm;
  GcogenWaiter *waiter; /* the alarm's, which holds the reference */
} GcogenDeadline;

void gcogen_deadline_set (GcogenDeadline *self, GcogenWaiter *waiter, GTimeSpan delay);
void gcogen_deadline_clear (GcogenDeadline *self);

/* Whether it is set, and still to come. */
gboolean gcogen_deadline_is_ahead (GcogenDeadline *self, GcogenWaiter *waiter);

/* Has @waiter woken when it comes, if it is set. */
void gcogen_deadline_watch (GcogenDeadline *self, GcogenWaiter *waiter);
