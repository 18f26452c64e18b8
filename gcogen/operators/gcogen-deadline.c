/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/gcogen-deadline-private.h>

/* A blocking pull gets no scheduler just to tell the time. */
static gint64
get_time (GcogenWaiter *waiter)
{
  return waiter->scheduler != NULL ? gcogen_scheduler_get_time (waiter->scheduler)
                                   : g_get_monotonic_time ();
}

void
gcogen_deadline_clear (GcogenDeadline *self)
{
  g_clear_pointer (&self->alarm, gcogen_alarm_free);
  self->is_set = FALSE;
}

void
gcogen_deadline_set (GcogenDeadline *self, GcogenWaiter *waiter, GTimeSpan delay)
{
  gcogen_deadline_clear (self);
  if (__builtin_add_overflow (get_time (waiter), delay, &self->time))
    self->time = G_MAXINT64;
  self->is_set = TRUE;
}

gboolean
gcogen_deadline_is_ahead (GcogenDeadline *self, GcogenWaiter *waiter)
{
  return self->is_set && get_time (waiter) < self->time;
}

void
gcogen_deadline_watch (GcogenDeadline *self, GcogenWaiter *waiter)
{
  if (!self->is_set
      || (self->alarm != NULL && self->waiter == waiter && !gcogen_alarm_has_rung (self->alarm)))
    return;

  g_clear_pointer (&self->alarm, gcogen_alarm_free);
  self->waiter = waiter;
  self->alarm = gcogen_alarm_new (waiter, MAX (0, self->time - get_time (waiter)));
}
