/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-deadline-private.h>

/* A descriptor's source, a GTask's idle and a wake each take a turn of the main loop. */
#define EXTRA_TURNS 3

/* GLib rounds its sleeps up to milliseconds. A loop that is later than that has been held up, and the
 * source gets as much time again, up to a limit, to finish what it could not begin meanwhile. */
#define USUAL_LATENESS (2 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_GRACE (50 * G_TIME_SPAN_MILLISECOND)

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
  self->n_looks = 0;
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

gboolean
gcogen_deadline_is_missed (GcogenDeadline *self, GcogenWaiter *waiter)
{
  gint64 now = get_time (waiter);

  if (!self->is_set || now < self->time)
    return FALSE;

  if (self->n_looks == 0 && now - self->time > USUAL_LATENESS)
    self->time = now + MIN (now - self->time, LONGEST_GRACE);
  return self->n_looks++ >= EXTRA_TURNS;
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
