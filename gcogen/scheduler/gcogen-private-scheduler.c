/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-main-source-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <pthread.h>
#include <unistd.h>

G_DECLARE_FINAL_TYPE (GcogenPrivateScheduler, gcogen_private_scheduler, GCOGEN, PRIVATE_SCHEDULER,
                      GObject)

struct _GcogenPrivateScheduler
{
  GcogenSourceOwner owner; /* the source's context is ours */
  gboolean has_thread;
  gboolean is_reserved;
  gboolean is_contended;
};

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenPrivateScheduler, gcogen_private_scheduler, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER,
                                                      gcogen_source_owner_iface_init))

static gpointer private_class;
static char private_mark; /* the data of a source whose context is a private one */

gboolean
gcogen_check_descriptors (GError **error)
{
  /* The first context to be entered also makes the global default one. */
  int fds[2] = { open ("/", O_RDONLY | O_CLOEXEC), open ("/", O_RDONLY | O_CLOEXEC) };
  int code = fds[1] < 0 ? errno : 0;

  for (gsize i = 0; i < G_N_ELEMENTS (fds); i++)
    if (fds[i] >= 0)
      close (fds[i]);
  if (code != EMFILE && code != ENFILE)
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES, g_strerror (code));
  return FALSE;
}

/* Others poll it without owning it, and must still be woken by a source that a thread adds. */
static GMainContext *
new_context (void)
{
  return g_main_context_new_with_flags (G_MAIN_CONTEXT_FLAGS_OWNERLESS_POLLING);
}

GcogenScheduler *
gcogen_scheduler_new_for_thread (void)
{
  GcogenPrivateScheduler *self = g_object_new (gcogen_private_scheduler_get_type (), NULL);

  self->has_thread = TRUE;
  return (GcogenScheduler *) self;
}

static gboolean
is_ours (GcogenScheduler *scheduler)
{
  return (gpointer) G_OBJECT_GET_CLASS (scheduler) == g_atomic_pointer_get (&private_class);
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
  GcogenMainSource *source = ((GcogenSourceOwner *) object)->source;
  g_autoptr (GMainContext) context = source->context;

  g_source_destroy (&source->source);
  g_source_unref (&source->source);
  G_OBJECT_CLASS (gcogen_private_scheduler_parent_class)->finalize (object);
}

static void
drop_spares (GcogenThread *thread)
{
  for (gsize i = 0; i < G_N_ELEMENTS (thread->private_schedulers); i++)
    g_clear_object (&thread->private_schedulers[i]);
}

/* The parent still waits on the descriptors of these. */
static void
forget_spares (void)
{
  if (gcogen_this_thread != NULL)
    memset (gcogen_this_thread->private_schedulers, 0,
            sizeof gcogen_this_thread->private_schedulers);
}

static void
gcogen_private_scheduler_class_init (GcogenPrivateSchedulerClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = gcogen_private_scheduler_dispose;
  G_OBJECT_CLASS (klass)->finalize = gcogen_private_scheduler_finalize;
  g_atomic_pointer_set (&private_class, klass);
  gcogen_thread_add_exit_func (drop_spares);
  pthread_atfork (NULL, NULL, forget_spares);
}

static void
gcogen_private_scheduler_init (GcogenPrivateScheduler *self)
{
  self->owner.source = gcogen_main_source_new (&self->owner);
}

/* A producer needs a context from its first step on, in case it sets something up there, but most
 * never wait. So a thread keeps a few, and idle producers share them once all are taken. */
GcogenScheduler *
gcogen_private_scheduler_acquire (void)
{
  GcogenThread *thread = gcogen_thread_get ();
  gpointer *spares = thread->private_schedulers;
  gpointer *vacant = NULL;
  gpointer shared = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (thread->private_schedulers); i++)
    {
      GcogenPrivateScheduler *spare = spares[i];

      if (spare != NULL && g_atomic_int_get (&spare->owner.object.ref_count) == 1)
        {
          spare->is_reserved = spare->is_contended = FALSE;
          return g_object_ref ((GcogenScheduler *) spare);
        }
      if (spare == NULL || g_atomic_int_get (&spare->is_reserved))
        vacant = vacant != NULL && *vacant == NULL ? vacant : &spares[i];
      else if (shared == NULL || spare->owner.source->context != thread->borrowed_context)
        shared = spare;
    }

  if (vacant == NULL)
    return g_object_ref (shared);
  g_clear_object (vacant);
  return g_object_ref (*vacant = g_object_new (gcogen_private_scheduler_get_type (), NULL));
}

GMainContext *
gcogen_scheduler_open (GcogenScheduler *scheduler)
{
  static GMutex lock;
  GMainContext *context = gcogen_scheduler_get_context (scheduler);

  if (G_LIKELY (context != NULL) || !is_ours (scheduler))
    return context;

  g_mutex_lock (&lock);
  if (gcogen_scheduler_is_private (scheduler))
    g_source_set_callback (&((GcogenSourceOwner *) scheduler)->source->source, NULL, &private_mark,
                           NULL);
  if (gcogen_scheduler_get_context (scheduler) == NULL)
    gcogen_main_source_set_context (((GcogenSourceOwner *) scheduler)->source, new_context ());
  g_mutex_unlock (&lock);
  return gcogen_scheduler_get_context (scheduler);
}

GMainContext *
gcogen_scheduler_try_open (GcogenScheduler *scheduler)
{
  GMainContext *context = gcogen_scheduler_get_context (scheduler);

  return context == NULL && is_ours (scheduler) && gcogen_check_descriptors (NULL)
           ? gcogen_scheduler_open (scheduler)
           : context;
}

/* What has been waited for on a context leaves sources and descriptors there, so that one ends with its
 * last user. The caller has a reference. */
void
gcogen_private_scheduler_reserve (GcogenScheduler *scheduler)
{
  GcogenPrivateScheduler *self = (GcogenPrivateScheduler *) scheduler;
  GcogenThread *thread = gcogen_thread_get ();

  __atomic_store_n (&self->is_reserved, TRUE, __ATOMIC_RELAXED);
  if (g_atomic_pointer_get (&self->owner.source->context) != NULL)
    for (gsize i = 0; i < G_N_ELEMENTS (thread->private_schedulers); i++)
      if (thread->private_schedulers[i] == scheduler)
        g_clear_object (&thread->private_schedulers[i]);
}

gboolean
gcogen_scheduler_is_private (GcogenScheduler *self)
{
  return self != NULL && is_ours (self) && !((GcogenPrivateScheduler *) self)->has_thread;
}

gboolean
gcogen_context_is_private (GMainContext *context)
{
  return g_main_context_find_source_by_user_data (context, &private_mark) != NULL;
}

gboolean
gcogen_scheduler_is_unattended (GcogenScheduler *self)
{
  GcogenShutdownGuard *guard;
  GMainContext *context;

  if (gcogen_scheduler_is_private (self))
    return TRUE;

  guard = gcogen_shutdown_guard_get (self);
  if (gcogen_shutdown_guard_get_owner (guard) != NULL || gcogen_shutdown_guard_has_ended (guard))
    return FALSE;
  context = gcogen_scheduler_get_context (self);
  return context != NULL && context != g_main_context_default ()
         && (gcogen_shutdown_guard_has_lost_owner (guard) || gcogen_context_is_private (context));
}

void
gcogen_private_scheduler_contend (GcogenScheduler *scheduler)
{
  if (gcogen_scheduler_is_private (scheduler)
      && g_atomic_int_compare_and_exchange (&((GcogenPrivateScheduler *) scheduler)->is_contended,
                                            FALSE, TRUE))
    g_main_context_wakeup (gcogen_scheduler_open (scheduler));
}

static gboolean
do_nothing (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

static gboolean
iterate_context (GMainContext *context, const gboolean *is_woken, gint64 deadline)
{
  GTimeSpan left = deadline != G_MAXINT64 ? deadline - g_get_monotonic_time () : G_MAXINT64;
  g_autoptr (GSource) alarm = NULL;
  gboolean has_run = FALSE;

  if (left > 0 && deadline != G_MAXINT64)
    {
      alarm = g_timeout_source_new (MIN (left / 1000 + 1, G_MAXINT));
      g_source_set_priority (alarm, G_PRIORITY_LOW);
      g_source_set_callback (alarm, do_nothing, NULL, NULL);
      g_source_attach (alarm, context);
      /* The attaching has woken the context, which would end the wait at once. */
      has_run = g_main_context_iteration (context, FALSE);
    }
  if (!has_run)
    has_run = g_main_context_iteration (
      context, left > 0 && (is_woken == NULL || !g_atomic_int_get (is_woken)));
  if (alarm != NULL)
    g_source_destroy (alarm);
  return has_run;
}

/* A thread that sleeps owns the context, or with none the run lock. Two that need the same scheduler open it,
 * and do not sleep in it. */
gboolean
gcogen_scheduler_iterate (GcogenScheduler *scheduler, const gboolean *is_woken, gint64 deadline)
{
  g_autoptr (GcogenScheduler) kept = g_object_ref (scheduler);
  GMainContext *context = gcogen_scheduler_get_context (kept);
  gboolean takes_turns = gcogen_scheduler_is_private (kept)
                         && g_atomic_int_get (&((GcogenPrivateScheduler *) kept)->is_contended);
  gboolean has_run = FALSE;
  GcogenBorrow borrow;
  GcogenRunLock run_lock;

  if (context == NULL && gcogen_run_lock_try (&run_lock, gcogen_shutdown_guard_get (kept)))
    {
      has_run =
        gcogen_main_source_iterate (((GcogenSourceOwner *) kept)->source,
                                    is_woken != NULL && g_atomic_int_get (is_woken) ? 0 : deadline);
      gcogen_run_lock_release (&run_lock);
    }
  else if (context != NULL && gcogen_context_borrow (context, &borrow))
    {
      has_run = iterate_context (context, is_woken, takes_turns ? 0 : deadline);
      gcogen_context_return (&borrow);
      /* The caller may not come back for what is left. One that sleeps says so after its last turn. */
      if (is_woken == NULL)
        gcogen_context_source_notify (context);
    }
  else
    {
      gcogen_private_scheduler_contend (kept);
      takes_turns = TRUE;
    }

  if (takes_turns && !has_run && deadline > g_get_monotonic_time ())
    g_usleep (GCOGEN_POLLING_INTERVAL);
  return has_run;
}

gboolean
gcogen_private_scheduler_withdraw (GcogenScheduler *scheduler, GcogenWork *work, gboolean *is_here)
{
  return gcogen_run_queue_withdraw (&((GcogenSourceOwner *) scheduler)->source->queue, work,
                                    is_here);
}
