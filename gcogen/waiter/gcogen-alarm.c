/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-alarm-private.h>

struct _GcogenAlarm
{
  GcogenTimer timer;
  GcogenWaiter *waiter;
  int ref_count; /* the owner's and the scheduler's: a shutdown drops timers on any thread */
  gboolean has_rung;
};

static void
unref (GcogenAlarm *self)
{
  if (!g_atomic_int_dec_and_test (&self->ref_count))
    return;
  gcogen_waiter_unref (self->waiter);
  gcogen_pool_free (self, sizeof *self);
}

static void
ring (GcogenWork *work, gboolean dropped)
{
  GcogenAlarm *self = (GcogenAlarm *) work;

  g_atomic_int_set (&self->has_rung, !dropped);
  (dropped ? gcogen_waiter_wake : gcogen_waiter_dispatch) (self->waiter);
  unref (self);
}

GcogenAlarm *
gcogen_alarm_new (GcogenWaiter *waiter, GTimeSpan delay)
{
  GcogenAlarm *self = gcogen_pool_alloc (sizeof *self);

  *self =
    (GcogenAlarm) { .timer.work.func = ring, .waiter = gcogen_waiter_ref (waiter), .ref_count = 2 };
  gcogen_scheduler_add_timer (waiter->scheduler, &self->timer, delay, NULL);
  return self;
}

gboolean
gcogen_alarm_has_rung (GcogenAlarm *self)
{
  return g_atomic_int_get (&self->has_rung);
}

void
gcogen_alarm_free (GcogenAlarm *self)
{
  if (!gcogen_alarm_has_rung (self)
      && gcogen_scheduler_remove_timer (self->waiter->scheduler, &self->timer))
    g_atomic_int_add (&self->ref_count, -1);
  unref (self);
}
