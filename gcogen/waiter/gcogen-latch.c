/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-dependencies-private.h>
#include <gcogen/waiter/gcogen-latch-private.h>

struct _GcogenLatch
{
  GMutex lock;
  GcogenWaiter *opener; /* NULL once it is open */
  GcogenWaiters waiting;
};

GcogenLatch *
gcogen_latch_new (GcogenWaiter *opener)
{
  GcogenLatch *self = g_atomic_rc_box_new0 (GcogenLatch);

  g_mutex_init (&self->lock);
  self->opener = gcogen_waiter_ref (opener);
  return self;
}

GcogenLatch *
gcogen_latch_ref (GcogenLatch *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GcogenLatch *self = data;

  g_assert (self->opener == NULL);
  g_mutex_clear (&self->lock);
}

void
gcogen_latch_unref (GcogenLatch *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
gcogen_latch_open (GcogenLatch *self)
{
  g_autoptr (GcogenWaiter) opener = NULL;

  g_mutex_lock (&self->lock);
  opener = g_steal_pointer (&self->opener);
  g_mutex_unlock (&self->lock);
  gcogen_waiters_wake (&self->waiting, FALSE);
}

gboolean
gcogen_latch_poll (GcogenLatch *self, GcogenWaiter *waiter)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->opener != NULL && waiter != NULL)
    {
      gcogen_waiters_add (&self->waiting, waiter);
      gcogen_waiter_wait_for (waiter, self->opener);
    }
  return self->opener == NULL;
}
