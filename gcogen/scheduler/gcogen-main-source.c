/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-main-source-private.h>

static gint64
get_next_due (GcogenMainSource *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gcogen_timer_queue_get_next_due (&self->timers);
}

/* GLib's ready time would cost a lock and a write to the wake-up descriptor for each post. */
static gboolean
prepare (GSource *source, int *timeout)
{
  GcogenMainSource *self = (GcogenMainSource *) source;
  gint64 due;

  *timeout = -1;
  if (gcogen_inbox_is_closed (&self->inbox))
    return FALSE;
  if (self->queue.head != NULL || self->deferred.head != NULL
      || gcogen_inbox_has_work (&self->inbox))
    return TRUE;

  due = get_next_due (self);
  if (due == G_MAXINT64)
    return FALSE;

  due -= g_source_get_time (source);
  *timeout = (int) CLAMP ((due + 999) / 1000, 0, G_MAXINT);
  return due <= 0;
}

static gboolean
check (GSource *source)
{
  int timeout;

  return prepare (source, &timeout);
}

static GcogenTimer *
pop_timer (GcogenMainSource *self, gint64 now)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gcogen_timer_queue_pop (&self->timers, now);
}

static GcogenWork *
pop_work (GcogenMainSource *self)
{
  if (G_UNLIKELY (gcogen_inbox_is_closed (&self->inbox)))
    return NULL;
  if (self->deferred.head != NULL)
    return gcogen_work_queue_pop (&self->deferred);
  if (self->queue.head == NULL)
    gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
  return gcogen_work_queue_pop (&self->queue);
}

/* However short the slice, it runs a timer and a work item, so neither kind starves the other. */
static void
run (gpointer data)
{
  GcogenMainSource *self = data;
  GcogenSlice *slice = &gcogen_thread_get ()->scheduled;
  gint64 now = g_source_get_time (&self->source);
  GcogenTimer *timer;
  GcogenWork *work;

  while ((timer = pop_timer (self, now)) != NULL)
    {
      timer->work.func (&timer->work, FALSE);
      if (gcogen_slice_is_raised (slice))
        break;
    }

  while ((work = pop_work (self)) != NULL)
    {
      work->func (work, FALSE);
      if (gcogen_slice_is_raised (slice))
        break;
    }

  /* An endless chain of continuations goes to the back once a slice. */
  gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
  gcogen_work_queue_append (&self->queue, &self->deferred);
}

/* Unlocks. While a slice runs, its thread owns the queues, and drops them as it leaves. */
static void
drop_all_and_unlock (GcogenMainSource *self, GcogenWorkQueue *late)
{
  GcogenWorkQueue dropped = { NULL, NULL };
  GcogenWork *work;

  if (self->n_running == 0)
    {
      gcogen_work_queue_append (&dropped, &self->deferred);
      gcogen_work_queue_append (&dropped, &self->queue);
    }
  gcogen_work_queue_append (&dropped, late);
  gcogen_timer_queue_clear (&self->timers, &dropped);
  g_mutex_unlock (&self->lock);

  while ((work = gcogen_work_queue_pop (&dropped)) != NULL)
    work->func (work, TRUE);
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  GcogenMainSource *self = (GcogenMainSource *) source;
  g_autoptr (GcogenScheduler) scheduler = NULL;

  g_mutex_lock (&self->lock);
  if (self->scheduler != NULL && !gcogen_inbox_is_closed (&self->inbox))
    scheduler = g_object_ref (self->scheduler);
  self->n_running++;
  g_mutex_unlock (&self->lock);

  if (scheduler != NULL)
    gcogen_scheduler_run_slice (scheduler, g_atomic_int_get (&self->time_slice), run, self);

  g_mutex_lock (&self->lock);
  self->n_running--;
  if (gcogen_inbox_is_closed (&self->inbox))
    drop_all_and_unlock (self, &(GcogenWorkQueue){ NULL, NULL });
  else
    g_mutex_unlock (&self->lock);
  return G_SOURCE_CONTINUE;
}

static void
finalize (GSource *source)
{
  g_mutex_clear (&((GcogenMainSource *) source)->lock);
}

GcogenMainSource *
gcogen_main_source_new (GcogenScheduler *scheduler, GMainContext *context)
{
  static GSourceFuncs funcs = { prepare, check, dispatch, finalize };
  GcogenMainSource *self = (GcogenMainSource *) g_source_new (&funcs, sizeof *self);

  g_mutex_init (&self->lock);
  self->scheduler = scheduler;
  self->context = context;
  self->time_slice = GCOGEN_DEFAULT_TIME_SLICE;
  g_source_set_static_name (&self->source, "[gcogen] scheduler");
  g_source_set_priority (&self->source, G_PRIORITY_DEFAULT_IDLE);
  /* Work may run a nested loop, such as a modal dialog's, and the rest must go on under it. */
  g_source_set_can_recurse (&self->source, TRUE);
  return self;
}

/* The thread that iterates the context looks at the queues again before it sleeps. */
static void
wake_locked (GcogenMainSource *self)
{
  if (self->context != NULL && !g_main_context_is_owner (self->context))
    g_main_context_wakeup (self->context);
}

gboolean
gcogen_main_source_post (GcogenMainSource *self, GcogenScheduler *scheduler, GcogenWork *work,
                         gboolean deferred)
{
  GcogenInboxResult result;

  if (gcogen_thread_get ()->scheduler == scheduler && !gcogen_inbox_is_closed (&self->inbox))
    {
      gcogen_inbox_take (&self->inbox, &self->queue, FALSE);
      gcogen_work_queue_push (deferred ? &self->deferred : &self->queue, work);
      return TRUE;
    }

  result = gcogen_inbox_push (&self->inbox, work);
  if (result == GCOGEN_INBOX_WAS_EMPTY)
    {
      g_mutex_lock (&self->lock);
      wake_locked (self);
      g_mutex_unlock (&self->lock);
    }
  return result != GCOGEN_INBOX_CLOSED;
}

gboolean
gcogen_main_source_add_timer (GcogenMainSource *self, GcogenScheduler *scheduler,
                              GcogenTimer *timer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (gcogen_inbox_is_closed (&self->inbox))
    return FALSE;

  if (gcogen_thread_get ()->scheduler != scheduler
      && timer->due < gcogen_timer_queue_get_next_due (&self->timers))
    wake_locked (self);
  gcogen_timer_queue_add (&self->timers, timer);
  return TRUE;
}

gboolean
gcogen_main_source_remove_timer (GcogenMainSource *self, GcogenTimer *timer)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gcogen_timer_queue_remove (&self->timers, timer);
}

void
gcogen_main_source_shutdown (GcogenMainSource *self)
{
  GcogenWorkQueue late = { NULL, NULL };

  g_mutex_lock (&self->lock);
  gcogen_inbox_take (&self->inbox, &late, TRUE);
  drop_all_and_unlock (self, &late);
}
