/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-main-source-private.h>

/* GLib's ready time would cost a lock and a write to the wake-up descriptor for each post. */
static gboolean
prepare (GSource *source, int *timeout)
{
  gint64 due = gcogen_run_queue_get_next_due (&((GcogenMainSource *) source)->queue);

  *timeout = -1;
  if (due == G_MININT64 || due == G_MAXINT64)
    return due == G_MININT64;

  due -= g_source_get_time (source);
  *timeout = (int) CLAMP ((due - 1) / 1000 + 1, 0, G_MAXINT);
  return due <= 0;
}

static gboolean
check (GSource *source)
{
  int timeout;

  return prepare (source, &timeout);
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  GcogenMainSource *self = (GcogenMainSource *) source;
  GcogenScheduler *scheduler =
    gcogen_run_queue_run (&self->queue, g_atomic_int_get (&self->time_slice));

  g_clear_object (&scheduler);
  return G_SOURCE_CONTINUE;
}

static void
finalize (GSource *source)
{
  g_mutex_clear (&((GcogenMainSource *) source)->queue.lock);
}

GcogenMainSource *
gcogen_main_source_new (GcogenScheduler *scheduler, GMainContext *context)
{
  static GSourceFuncs funcs = { prepare, check, dispatch, finalize };
  GcogenMainSource *self = (GcogenMainSource *) g_source_new (&funcs, sizeof *self);

  g_mutex_init (&self->queue.lock);
  self->queue.scheduler = scheduler;
  self->context = context;
  self->time_slice = GCOGEN_DEFAULT_TIME_SLICE;
  g_source_set_static_name (&self->source, "[gcogen] scheduler");
  g_source_set_priority (&self->source, G_PRIORITY_DEFAULT_IDLE);
  /* Work may run a nested loop, such as a modal dialog's, and the rest must go on under it. */
  g_source_set_can_recurse (&self->source, TRUE);
  return self;
}

/* The thread that iterates the context looks at the queue again before it sleeps. */
static void
wake (GcogenMainSource *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->queue.lock);

  if (self->context != NULL && !g_main_context_is_owner (self->context))
    g_main_context_wakeup (self->context);
}

gboolean
gcogen_main_source_post (GcogenMainSource *self, GcogenWork *work, gboolean deferred)
{
  GcogenInboxResult result;

  if (gcogen_run_queue_push_local (&self->queue, work, deferred))
    return TRUE;

  result = gcogen_inbox_push (&self->queue.inbox, work);
  if (result == GCOGEN_INBOX_WAS_EMPTY)
    wake (self);
  return result != GCOGEN_INBOX_CLOSED;
}

gboolean
gcogen_main_source_add_timer (GcogenMainSource *self, GcogenTimer *timer)
{
  gboolean is_first;

  if (!gcogen_run_queue_add_timer (&self->queue, timer, &is_first))
    return FALSE;
  if (is_first)
    wake (self);
  return TRUE;
}
