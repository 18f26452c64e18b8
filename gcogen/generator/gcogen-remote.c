/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-remote-private.h>

struct _GcogenRemote
{
  GcogenWaiter waiter;
  GcogenRemoteFunc func;
  gpointer data;

  GMutex lock;
  GcogenWaiter *consumer; /* set while a pull is unanswered */
  GcogenStatus answer;
  GcogenRun run;
};

static void
serve (GcogenWaiter *waiter)
{
  GcogenRemote *self = (GcogenRemote *) waiter;
  g_autoptr (GcogenWaiter) consumer = NULL;
  GcogenStatus status = GCOGEN_STATUS_PENDING;
  gboolean is_asked;
  GcogenRun run;

  g_mutex_lock (&self->lock);
  is_asked = self->consumer != NULL;
  g_mutex_unlock (&self->lock);

  if (is_asked)
    status = self->func (self->data, waiter, &run);
  if (status == GCOGEN_STATUS_PENDING)
    return;

  g_mutex_lock (&self->lock);
  self->answer = status;
  self->run = run;
  consumer = g_steal_pointer (&self->consumer);
  g_mutex_unlock (&self->lock);
  if (consumer != NULL)
    gcogen_waiter_wake (consumer);
}

GcogenRemote *
gcogen_remote_new (GcogenScheduler *scheduler, GcogenRemoteFunc func, gpointer data)
{
  GcogenRemote *self = gcogen_waiter_alloc (sizeof *self, scheduler, serve);

  self->func = func;
  self->data = data;
  self->answer = GCOGEN_STATUS_PENDING;
  return self;
}

GcogenStatus
gcogen_remote_pull (GcogenRemote *self, GcogenWaiter *waiter, GcogenRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GcogenStatus status = self->answer;

  *run = self->run;
  self->answer = GCOGEN_STATUS_PENDING;
  if (status == GCOGEN_STATUS_PENDING && self->consumer == NULL)
    gcogen_waiter_wake (&self->waiter);
  if (status == GCOGEN_STATUS_PENDING)
    gcogen_waiter_set (&self->consumer, waiter);
  return status;
}

GcogenStatus
gcogen_remote_withdraw (GcogenRemote *self, GcogenRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  *run = self->run;
  return self->answer;
}

void
gcogen_remote_free (GcogenRemote *self)
{
  g_clear_pointer (&self->consumer, gcogen_waiter_unref);
  gcogen_waiter_retire (&self->waiter);
}
