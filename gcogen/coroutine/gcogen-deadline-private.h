/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-alarm-private.h>

/* A time that holds from one pull to the next, though each may come with another waiter. A zeroed
 * one is not set. */
typedef struct
{
  gint64 time;
  gboolean is_set;
  guint n_looks; /* by gcogen_deadline_is_missed(), since the time came */
  GcogenAlarm *alarm;
  GcogenWaiter *waiter; /* the alarm's, which holds the reference */
} GcogenDeadline;

void gcogen_deadline_set (GcogenDeadline *self, GcogenWaiter *waiter, GTimeSpan delay);
void gcogen_deadline_clear (GcogenDeadline *self);

/* Whether it is set, and still to come. */
gboolean gcogen_deadline_is_ahead (GcogenDeadline *self, GcogenWaiter *waiter);

/* For whoever acts on a silence, and has just found nothing: whether to give up. A result may be on
 * its way through a main loop that was held up, so this stays FALSE for a few turns after the time
 * has come, and for a short while if the loop is late. Follow FALSE with gcogen_deadline_watch(). */
gboolean gcogen_deadline_is_missed (GcogenDeadline *self, GcogenWaiter *waiter);

/* Has @waiter woken when it comes, if it is set. */
void gcogen_deadline_watch (GcogenDeadline *self, GcogenWaiter *waiter);
