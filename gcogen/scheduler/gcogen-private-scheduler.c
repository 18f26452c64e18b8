/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <gcogen/scheduler/gcogen-main-source-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <unistd.h>

G_DECLARE_FINAL_TYPE (GcogenPrivateScheduler, gcogen_private_scheduler, GCOGEN, PRIVATE_SCHEDULER,
                      GObject)

/* How a host runs a scheduler while either of them lacks a context. */
typedef struct
{
  GcogenTimer timer;
  GWeakRef guest;
} Visit;

struct _GcogenPrivateScheduler
{
  GcogenSourceOwner owner; /* the source's context is ours */
  gboolean has_thread;
  GSource *driver;
  GWeakRef private_host;
  GcogenScheduler *host; /* this and the next two are only compared */
  GMainContext *host_context;
  Visit *last_visit;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenPrivateScheduler, gcogen_private_scheduler, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER,
                                                      gcogen_source_owner_iface_init))

static gpointer private_class;
static char private_mark;     /* the data of a source whose context is a private one */
static GMutex lock;           /* for making contexts */
static GMainContext *reserve; /* for when descriptors have run out */

/* GLib ends the process if it cannot make the descriptor of a context, so this tries first. */
static gboolean
check_descriptors (GError **error)
{
  int fd = open ("/", O_RDONLY | O_CLOEXEC);
  int code = errno;

  if (fd >= 0)
    close (fd);
  else if (code == EMFILE || code == ENFILE)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES, g_strerror (code));
      return FALSE;
    }
  return TRUE;
}

/* A host polls it without owning it, and must still be woken by a source that a thread adds. */
static GMainContext *
new_context (void)
{
  return g_main_context_new_with_flags (G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING);
}

/* Entering any context makes the global default one, so that comes first. */
static gboolean
restock_locked (GError **error)
{
  if (reserve == NULL && check_descriptors (error) && g_main_context_default () != NULL
      && check_descriptors (error))
    reserve = new_context ();
  return reserve != NULL;
}

static void
clear_driver (GcogenPrivateScheduler *self)
{
  if (self->driver != NULL)
    gcogen_context_source_detach (g_steal_pointer (&self->driver));
}

static void
gcogen_private_scheduler_dispose (GObject *object)
{
  gcogen_source_owner_dispose ((GcogenSourceOwner *) object);

  G_OBJECT_CLASS (gcogen_private_scheduler_parent_class)->dispose (object);
}

static void
gcogen_private_scheduler_finalize (GObject *object)
{
  GcogenPrivateScheduler *self = GCOGEN_PRIVATE_SCHEDULER (object);
  GMainContext *context = self->owner.source->context;

  clear_driver (self);
  g_weak_ref_clear (&self->private_host);
  g_source_destroy (&self->owner.source->source);
  g_source_unref (&self->owner.source->source);
  if (context != NULL)
    {
      g_main_context_unref (context);
      g_mutex_lock (&lock);
      restock_locked (NULL);
      g_mutex_unlock (&lock);
    }

  G_OBJECT_CLASS (gcogen_private_scheduler_parent_class)->finalize (object);
}

static void
gcogen_private_scheduler_class_init (GcogenPrivateSchedulerClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = gcogen_private_scheduler_dispose;
  G_OBJECT_CLASS (klass)->finalize = gcogen_private_scheduler_finalize;
  g_atomic_pointer_set (&private_class, klass);
}

static void
gcogen_private_scheduler_init (GcogenPrivateScheduler *self)
{
  self->owner.source = gcogen_main_source_new (&self->owner);
}

GcogenScheduler *
gcogen_private_scheduler_new (void)
{
  return g_object_new (gcogen_private_scheduler_get_type (), NULL);
}

GcogenScheduler *
gcogen_private_scheduler_new_for_thread (void)
{
  GcogenScheduler *scheduler = gcogen_private_scheduler_new ();

  ((GcogenPrivateScheduler *) scheduler)->has_thread = TRUE;
  return scheduler;
}

static gboolean
is_ours (GcogenScheduler *scheduler)
{
  return (gpointer) G_OBJECT_GET_CLASS (scheduler) == g_atomic_pointer_get (&private_class);
}

gboolean
gcogen_scheduler_is_private (GcogenScheduler *self)
{
  return self != NULL && is_ours (self) && !((GcogenPrivateScheduler *) self)->has_thread;
}

static GMainContext *
peek_context (GcogenScheduler *scheduler)
{
  return g_atomic_pointer_get (&((GcogenSourceOwner *) scheduler)->source->context);
}

static gboolean
open_context (GcogenScheduler *scheduler, gboolean must, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gboolean has_room;

  if (peek_context (scheduler) != NULL)
    return TRUE;

  has_room = restock_locked (error) && check_descriptors (error);
  if (gcogen_scheduler_is_private (scheduler))
    g_source_set_callback (&((GcogenSourceOwner *) scheduler)->source->source, NULL, &private_mark,
                           NULL);
  if (has_room || must)
    gcogen_main_source_set_context (((GcogenSourceOwner *) scheduler)->source,
                                    has_room || reserve == NULL ? new_context ()
                                                                : g_steal_pointer (&reserve));
  return has_room || must;
}

gboolean
gcogen_private_scheduler_open (GcogenScheduler *scheduler, GError **error)
{
  return peek_context (scheduler) != NULL || open_context (scheduler, FALSE, error);
}

GMainContext *
gcogen_scheduler_require_context (GcogenScheduler *scheduler)
{
  if (is_ours (scheduler) && peek_context (scheduler) == NULL)
    open_context (scheduler, TRUE, NULL);
  return gcogen_scheduler_get_context (scheduler);
}

static gboolean
is_lasting (GMainContext *context)
{
  return g_main_context_find_source_by_user_data (context, &private_mark) == NULL;
}

GcogenScheduler *
gcogen_scheduler_get_lasting (void)
{
  GcogenThread *thread = gcogen_thread_get ();
  guint depth = MIN (thread->n_covered, G_N_ELEMENTS (thread->covered));

  if (depth == 0 || is_lasting (gcogen_context_get_thread_default ()))
    return gcogen_scheduler_get_thread_default ();

  /* The outermost lasts even if it is private: it is that of a thread producer then. */
  while (depth > 1 && !is_lasting (thread->covered[depth - 1]))
    depth--;
  return gcogen_scheduler_get_for_context (thread->covered[depth - 1]);
}

static gboolean
do_nothing (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

/* Callbacks that start further I/O must find the context as the thread default. */
static gboolean
iterate_context (GMainContext *context, gint64 deadline)
{
  GTimeSpan left = deadline - g_get_monotonic_time ();
  GMainContext *entered = gcogen_context_enter (context);
  g_autoptr (GSource) alarm = NULL;
  gboolean dispatched = FALSE;

  if (left > 0 && deadline != G_MAXINT64)
    {
      alarm = g_timeout_source_new (MIN (left / 1000 + 1, G_MAXINT));
      g_source_set_priority (alarm, G_PRIORITY_LOW);
      g_source_set_callback (alarm, do_nothing, NULL, NULL);
      g_source_attach (alarm, context);
      /* The attaching has woken the context, which would end the wait at once. */
      dispatched = g_main_context_iteration (context, FALSE);
    }

  dispatched = dispatched || g_main_context_iteration (context, left > 0);
  if (alarm != NULL)
    g_source_destroy (alarm);
  gcogen_context_leave (entered);
  return dispatched;
}

gboolean
gcogen_private_scheduler_iterate (GcogenScheduler *scheduler, gint64 deadline)
{
  g_autoptr (GcogenScheduler) kept = g_object_ref (scheduler);
  GMainContext *context = peek_context (kept);

  return context != NULL
           ? iterate_context (context, deadline)
           : gcogen_main_source_iterate (((GcogenSourceOwner *) kept)->source, deadline);
}

gboolean
gcogen_private_scheduler_withdraw (GcogenScheduler *scheduler, GcogenWork *work, gboolean *is_here)
{
  return gcogen_run_queue_withdraw (&((GcogenSourceOwner *) scheduler)->source->queue, work,
                                    is_here);
}

static void
run_visit (GcogenWork *work, gboolean dropped)
{
  g_autofree Visit *visit = (Visit *) work;
  g_autoptr (GcogenPrivateScheduler) self = g_weak_ref_get (&visit->guest);

  g_weak_ref_clear (&visit->guest);
  if (dropped || self == NULL || self->host != visit->timer.scheduler)
    return;

  gcogen_private_scheduler_iterate ((GcogenScheduler *) self, 0);
  if (self->last_visit == visit)
    gcogen_private_scheduler_set_host ((GcogenScheduler *) self, self->host);
}

static gboolean
is_run_by (GcogenPrivateScheduler *self, GcogenPrivateScheduler *other)
{
  g_autoptr (GcogenPrivateScheduler) host = g_weak_ref_get (&self->private_host);

  return host != NULL && (host == other || is_run_by (host, other));
}

static void
leave_host (GcogenPrivateScheduler *self)
{
  clear_driver (self);
  self->host = NULL;
  self->last_visit = NULL;
  g_weak_ref_set (&self->private_host, NULL);
}

void
gcogen_private_scheduler_set_host (GcogenScheduler *scheduler, GcogenScheduler *host)
{
  GcogenPrivateScheduler *self = (GcogenPrivateScheduler *) scheduler;
  gboolean are_open;

  if (self->host == host && self->driver != NULL && !gcogen_context_source_is_lost (self->driver)
      && self->host_context == gcogen_scheduler_get_context (host))
    return;

  if (host == scheduler
      || (peek_context (scheduler) != NULL
          && peek_context (scheduler) == gcogen_scheduler_get_context (host)))
    return;

  leave_host (self);
  self->host = host;
  if (is_ours (host))
    {
      /* An earlier pull may have had it the other way round. */
      if (is_run_by ((GcogenPrivateScheduler *) host, self))
        leave_host ((GcogenPrivateScheduler *) host);
      g_weak_ref_set (&self->private_host, host);
    }

  are_open = gcogen_private_scheduler_open (scheduler, NULL)
             && (!is_ours (host) || gcogen_private_scheduler_open (host, NULL));

  self->host_context = gcogen_scheduler_get_context (host);
  if (are_open && self->host_context != NULL)
    self->driver = gcogen_context_source_attach (peek_context (scheduler), self->host_context);
  else
    {
      self->last_visit = g_new0 (Visit, 1);
      self->last_visit->timer.work.func = run_visit;
      g_weak_ref_init (&self->last_visit->guest, self);
      gcogen_scheduler_add_timer (host, &self->last_visit->timer, GCOGEN_POLLING_INTERVAL, NULL);
    }
}
