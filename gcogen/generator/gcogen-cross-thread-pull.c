/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-cross-thread-pull-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

struct _GcogenCrossThreadPull
{
  GcogenWaiter waiter;
  GcogenCrossThreadPullFunc func;
  gpointer data;

  GMutex lock;
  GcogenWaiter *consumer; /* set while a pull is unanswered */
  GcogenStatus answer;
  GcogenRun run;
};

static void
serve (GcogenWaiter *waiter)
{
  GcogenCrossThreadPull *self = (GcogenCrossThreadPull *) waiter;
  g_autoptr (GcogenWaiter) consumer = NULL;
  GcogenStatus status = GCOGEN_STATUS_PENDING;
  gboolean is_asked;
  GcogenRun run = { NULL };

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

GcogenCrossThreadPull *
gcogen_cross_thread_pull_new (GcogenScheduler *scheduler, GcogenCrossThreadPullFunc func,
                              gpointer data)
{
  GcogenCrossThreadPull *self = gcogen_waiter_alloc (sizeof *self, scheduler, serve);

  self->func = func;
  self->data = data;
  self->answer = GCOGEN_STATUS_PENDING;
  return self;
}

GcogenStatus
gcogen_cross_thread_pull_poll (GcogenCrossThreadPull *self, GcogenWaiter *waiter, GcogenRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GcogenStatus status = self->answer;

  *run = self->run;
  self->answer = GCOGEN_STATUS_PENDING;
  if (status == GCOGEN_STATUS_PENDING && self->consumer == NULL)
    gcogen_waiter_wake (&self->waiter);
  if (status == GCOGEN_STATUS_PENDING)
    {
      gcogen_waiter_set (&self->consumer, waiter);
      gcogen_waiter_wait_for (waiter, &self->waiter);
    }
  return status;
}

GcogenStatus
gcogen_cross_thread_pull_withdraw (GcogenCrossThreadPull *self, GcogenRun *run)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  *run = self->run;
  return self->answer;
}

void
gcogen_cross_thread_pull_free (GcogenCrossThreadPull *self)
{
  g_clear_pointer (&self->consumer, gcogen_waiter_unref);
  gcogen_waiter_retire (&self->waiter);
}
