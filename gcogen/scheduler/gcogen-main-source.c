/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-main-source-private.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The context's own lock orders these accesses, but ThreadSanitizer cannot see that one. */
static void
acknowledge_wakeup (GcogenMainSource *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->queue.lock);
  eventfd_t count;

  if (self->event.revents != 0)
    eventfd_read (self->event.fd, &count);
  self->event.revents = 0;
}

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

  acknowledge_wakeup ((GcogenMainSource *) source);
  return prepare (source, &timeout);
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  GcogenMainSource *self = (GcogenMainSource *) source;
  GcogenScheduler *scheduler;

  /* GLib does not check a source that was ready before the poll. */
  acknowledge_wakeup (self);
  scheduler = gcogen_run_queue_run (&self->queue, g_atomic_int_get (&self->time_slice));
  g_clear_object (&scheduler);
  return G_SOURCE_CONTINUE;
}

static void
finalize (GSource *source)
{
  g_mutex_clear (&((GcogenMainSource *) source)->queue.lock);
  g_cond_clear (&((GcogenMainSource *) source)->bell);
}

GcogenMainSource *
gcogen_main_source_new (GcogenSourceOwner *owner)
{
  static GSourceFuncs funcs = { prepare, check, dispatch, finalize };
  GcogenMainSource *self = (GcogenMainSource *) g_source_new (&funcs, sizeof *self);

  g_mutex_init (&self->queue.lock);
  g_cond_init (&self->bell);
  self->queue.scheduler = (GcogenScheduler *) owner;
  self->time_slice = GCOGEN_DEFAULT_TIME_SLICE;
  self->event = (GPollFD) { -1, G_IO_IN };
  g_source_set_static_name (&self->source, "[gcogen] scheduler");
  g_source_set_priority (&self->source, G_PRIORITY_DEFAULT_IDLE);
  /* Work may run a nested loop, such as a modal dialog's, and the rest must go on under it. */
  g_source_set_can_recurse (&self->source, TRUE);
  return self;
}

/* The thread that iterates the context looks at the queue again before it sleeps; one that has only
 * borrowed or locked it may not. The bell rings after the unlock, or the woken thread would run into the lock. */
static void
wake (GcogenMainSource *self)
{
  gboolean is_asleep;

  g_mutex_lock (&self->queue.lock);
  if (self->context != NULL && !g_main_context_is_owner (self->context))
    {
      if (self->event.fd >= 0)
        eventfd_write (self->event.fd, 1);
      else
        g_main_context_wakeup (self->context);
    }
  else if (self->context != gcogen_context_get_own ())
    gcogen_context_source_notify (self->context);
  self->has_rung = TRUE;
  is_asleep = self->is_asleep;
  g_mutex_unlock (&self->queue.lock);

  if (is_asleep)
    g_cond_signal (&self->bell);
}

void
gcogen_main_source_use_own_wakeup (GcogenMainSource *self)
{
  int fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);

  g_mutex_lock (&self->queue.lock);
  self->event.fd = fd;
  g_mutex_unlock (&self->queue.lock);
  if (fd >= 0)
    g_source_add_poll (&self->source, &self->event);
}

void
gcogen_main_source_set_context (GcogenMainSource *self, GMainContext *context)
{
  g_mutex_lock (&self->queue.lock);
  g_atomic_pointer_set (&self->context, context);
  if (context == NULL && self->event.fd >= 0)
    close (self->event.fd);
  g_mutex_unlock (&self->queue.lock);

  if (context != NULL)
    g_source_attach (&self->source, context);
  g_cond_broadcast (&self->bell);
}

static void
sleep_until (GcogenMainSource *self, gint64 time)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->queue.lock);

  self->is_asleep = TRUE;
  self->has_rung |= self->context != NULL;
  if (!self->has_rung && time == G_MAXINT64)
    g_cond_wait (&self->bell, &self->queue.lock);
  else if (!self->has_rung)
    g_cond_wait_until (&self->bell, &self->queue.lock, time);
  self->is_asleep = self->has_rung = FALSE;
}

gboolean
gcogen_main_source_iterate (GcogenMainSource *self, gint64 deadline)
{
  for (;;)
    {
      gint64 due = gcogen_run_queue_get_next_due (&self->queue);
      gint64 now = g_get_monotonic_time ();

      if (due <= now)
        break;
      if (deadline <= now || g_atomic_pointer_get (&self->context) != NULL)
        return FALSE;
      sleep_until (self, MIN (due, deadline));
    }

  dispatch (&self->source, NULL, NULL);
  return TRUE;
}

static GcogenMainSource *
get_source (GcogenScheduler *scheduler)
{
  return ((GcogenSourceOwner *) scheduler)->source;
}

static inline gboolean
push (GcogenMainSource *self, GcogenWork *work, gboolean deferred)
{
  GcogenInboxResult result;

  if (gcogen_run_queue_push_local (&self->queue, work, deferred))
    return TRUE;

  result = gcogen_inbox_push (&self->queue.inbox, work);
  if (result == GCOGEN_INBOX_WAS_EMPTY)
    wake (self);
  return result != GCOGEN_INBOX_CLOSED;
}

static gboolean
owner_post (GcogenScheduler *scheduler, GcogenWork *work)
{
  return push (get_source (scheduler), work, FALSE);
}

static gboolean
owner_defer (GcogenScheduler *scheduler, GcogenWork *work)
{
  return push (get_source (scheduler), work, TRUE);
}

static gboolean
owner_add_timer (GcogenScheduler *scheduler, GcogenTimer *timer)
{
  GcogenMainSource *self = get_source (scheduler);
  gboolean is_first;

  if (!gcogen_run_queue_add_timer (&self->queue, timer, &is_first))
    return FALSE;
  if (is_first)
    wake (self);
  return TRUE;
}

static gboolean
owner_remove_timer (GcogenScheduler *scheduler, GcogenTimer *timer)
{
  return gcogen_run_queue_remove_timer (&get_source (scheduler)->queue, timer);
}

static GMainContext *
owner_get_context (GcogenScheduler *scheduler)
{
  return g_atomic_pointer_get (&get_source (scheduler)->context);
}

static void
owner_shutdown (GcogenScheduler *scheduler)
{
  GSource *source = g_source_ref (&get_source (scheduler)->source);
  g_autoptr (GRecMutexLocker) locker = NULL;

  gcogen_run_queue_shutdown (&((GcogenMainSource *) source)->queue);
  /* Work that is running may be waiting in a loop of its own for what has been dropped. */
  wake ((GcogenMainSource *) source);
  locker = gcogen_context_guard_lock ();
  g_source_unref (source);
}

void
gcogen_source_owner_iface_init (GcogenSchedulerInterface *iface)
{
  iface->post = owner_post;
  iface->defer = owner_defer;
  iface->add_timer = owner_add_timer;
  iface->remove_timer = owner_remove_timer;
  iface->get_context = owner_get_context;
  iface->shutdown = owner_shutdown;
}

void
gcogen_source_owner_dispose (GcogenSourceOwner *owner)
{
  gcogen_run_queue_disown (&owner->source->queue);
  gcogen_scheduler_shutdown ((GcogenScheduler *) owner);
}
