/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-alarm-private.h>

struct _GcogenAlarm
{
  GcogenTimer timer;
  GcogenWaiter *waiter;
  GcogenAlarm
    *successor;  /* on the cleanup thread, after a shutdown; or this one, once it has been freed */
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

static GcogenAlarm *start (GcogenWaiter *waiter, GcogenScheduler *scheduler, GTimeSpan delay);

static void
move_to_cleanup_thread (GcogenAlarm *self)
{
  GTimeSpan left = self->timer.due - gcogen_scheduler_get_time (self->timer.scheduler);
  GcogenAlarm *successor = start (self->waiter, gcogen_cleanup_get_scheduler (), MAX (left, 0));

  if (!g_atomic_pointer_compare_and_exchange (&self->successor, NULL, successor))
    gcogen_alarm_free (successor);
}

static void
ring (GcogenWork *work, gboolean dropped)
{
  GcogenAlarm *self = (GcogenAlarm *) work;

  if (dropped && self->timer.due != G_MAXINT64)
    move_to_cleanup_thread (self);
  g_atomic_int_set (&self->has_rung, !dropped);
  (dropped ? gcogen_waiter_wake : gcogen_waiter_dispatch) (self->waiter);
  unref (self);
}

static GcogenAlarm *
start (GcogenWaiter *waiter, GcogenScheduler *scheduler, GTimeSpan delay)
{
  GcogenAlarm *self = gcogen_pool_alloc (sizeof *self);

  *self = (GcogenAlarm) { { .work.func = ring }, waiter, .ref_count = 2 };
  gcogen_waiter_hold (waiter);
  gcogen_scheduler_add_timer (scheduler, &self->timer, delay, NULL);
  return self;
}

GcogenAlarm *
gcogen_alarm_new (GcogenWaiter *waiter, GTimeSpan delay)
{
  return start (waiter,
                waiter->is_orphaned && delay != G_MAXINT64 ? gcogen_cleanup_get_scheduler ()
                                                           : gcogen_waiter_reserve (waiter),
                delay);
}

gboolean
gcogen_alarm_has_rung (GcogenAlarm *self)
{
  GcogenAlarm *successor = g_atomic_pointer_get (&self->successor);

  return g_atomic_int_get (&(successor != NULL ? successor : self)->has_rung);
}

void
gcogen_alarm_free (GcogenAlarm *self)
{
  gboolean has_rung = g_atomic_int_get (&self->has_rung);
  GcogenAlarm *successor = NULL;

  if (!has_rung && gcogen_scheduler_remove_timer (self->timer.scheduler, &self->timer))
    g_atomic_int_add (&self->ref_count, -1);
  else if (!has_rung)
    successor = __atomic_exchange_n (&self->successor, self, __ATOMIC_ACQ_REL);
  g_clear_pointer (&successor, gcogen_alarm_free);
  unref (self);
}
