/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-dependencies-private.h>
#include <gcogen/waiter/gcogen-latch-private.h>

struct _GcogenLatch
{
  GMutex lock;
  GcogenWaiter *opener; /* NULL once it is open */
  GcogenWaiters waiting;
  GPtrArray *others;
};

GcogenLatch *
gcogen_latch_new (GcogenWaiter *opener)
{
  GcogenLatch *self = g_atomic_rc_box_new0 (GcogenLatch);

  g_mutex_init (&self->lock);
  gcogen_waiter_set (&self->opener, opener);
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
  g_clear_pointer (&self->others, g_ptr_array_unref);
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

static void
append (gpointer other, gpointer latch)
{
  GcogenLatch *self = latch;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  guint length;

  if (self->others == NULL)
    self->others = g_ptr_array_new_with_free_func ((GDestroyNotify) gcogen_latch_unref);

  /* Dropping the open ones each time that the length is a power of two keeps this linear. */
  length = self->others->len;
  for (guint i = length & (length - 1) ? 0 : length; i-- > 0;)
    if (gcogen_latch_poll (self->others->pdata[i], NULL))
      g_ptr_array_remove_index_fast (self->others, i);
  g_ptr_array_add (self->others, gcogen_latch_ref (other));
}

/* One that only stands for others is left out, so that a long chain of generators does not nest them. */
void
gcogen_latch_add (GcogenLatch *self, GcogenLatch *other)
{
  g_autoptr (GPtrArray) members = NULL;

  if (other == NULL || gcogen_latch_poll (other, NULL))
    return;

  g_mutex_lock (&other->lock);
  if (other->opener == NULL && other->others != NULL)
    members = g_ptr_array_copy (other->others, (GCopyFunc) gcogen_latch_ref, NULL);
  g_mutex_unlock (&other->lock);

  if (members != NULL)
    g_ptr_array_foreach (members, append, self);
  else
    append (other, self);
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
  if (self->opener != NULL)
    return FALSE;

  while (self->others != NULL && self->others->len > 0)
    {
      if (!gcogen_latch_poll (self->others->pdata[self->others->len - 1], waiter))
        return FALSE;
      g_ptr_array_remove_index (self->others, self->others->len - 1);
    }
  return TRUE;
}
