/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter-private.h>

/* Wakes a waiter after a delay, on the clock of its scheduler. It comes from a pool. If the scheduler
 * shuts down, it wakes the waiter at once, and rings on the cleanup thread, where the waiter goes on. */
typedef struct _GcogenAlarm GcogenAlarm;

GcogenAlarm *gcogen_alarm_new (GcogenWaiter *waiter, GTimeSpan delay);
gboolean gcogen_alarm_has_rung (GcogenAlarm *self);
void gcogen_alarm_free (GcogenAlarm *self);

/* One that never rings, and so wakes @waiter only if its scheduler shuts down. */
static inline GcogenAlarm *
gcogen_alarm_new_for_shutdown (GcogenWaiter *waiter)
{
  return gcogen_alarm_new (waiter, G_MAXINT64);
}
