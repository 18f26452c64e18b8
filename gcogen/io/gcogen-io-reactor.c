/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-plugin-private.h>
#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/io/gcogen-io-builtin-private.h>
#include <gcogen/io/gcogen-io-reactor-private.h>
#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-strand.h>
#include <pthread.h>

struct _GcogenReactor
{
  /* After new waits, this looks for results once the scheduler's other work has run. So a busy
   * program passes a whole batch to the kernel at once, and need not leave its time slice. */
  GcogenWork round;
  /* It is never due. Its being dropped is how a shutdown shows. */
  GcogenTimer sentinel;
  const char *backend_name;
  guint n_forks;        /* when it was made */
  gboolean shares_loop; /* the scheduler runs its work whenever the source is dispatched */

  GMutex lock;
  GcogenScheduler *scheduler; /* not owned; this and the next two are NULL after a shutdown */
  GcogenIoBackend *backend;
  GSource *source;
  GcogenIoBackend *inherited; /* never freed */
  GcogenIoBackendInterface *iface;
  GQueue waits;
  gboolean is_round_posted;
};

typedef struct
{
  GSource source;
  GcogenReactor *reactor;
} ReactorSource;

static GQuark reactor_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-reactor", reactor)

static guint n_forks;

static void
count_fork (void)
{
  n_forks++;
}

/* The child of a fork() shares the back end's kernel object with its parent, and would take the
 * parent's events. So it never touches the back end again, and its waits move to a new reactor. */
G_GNUC_NO_INLINE static void
abandon_backend (GcogenReactor *self)
{
  while (self->waits.head != NULL)
    {
      GcogenIoRequest *request = self->waits.head->data;

      request->complete (request, -EAGAIN);
    }
  self->inherited = g_steal_pointer (&self->backend);
  g_atomic_pointer_set (&self->scheduler, NULL);
}

static void
lock (GcogenReactor *self)
{
  g_mutex_lock (&self->lock);
  if (G_UNLIKELY (self->n_forks != n_forks) && self->backend != NULL)
    abandon_backend (self);
}

static void
reactor_clear (gpointer data)
{
  g_mutex_clear (&((GcogenReactor *) data)->lock);
}

static void
reactor_unref (gpointer data)
{
  g_atomic_rc_box_release_full (data, reactor_clear);
}

static gboolean
source_check (GSource *source)
{
  GcogenReactor *self = ((ReactorSource *) source)->reactor;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->n_forks != n_forks
         || (self->backend != NULL && self->iface->check != NULL
             && self->iface->check (self->backend));
}

static gboolean
source_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  GcogenReactor *self = ((ReactorSource *) source)->reactor;

  lock (self);
  /* Ahead of a round come coroutines that have yet to take what was last reported. */
  if (self->backend != NULL && !(self->is_round_posted && self->shares_loop))
    self->iface->collect (self->backend);
  g_mutex_unlock (&self->lock);
  return self->n_forks == n_forks ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
}

static void
source_finalize (GSource *source)
{
  reactor_unref (((ReactorSource *) source)->reactor);
}

static void
run_round (GcogenWork *work, gboolean dropped)
{
  GcogenReactor *self = (GcogenReactor *) work;

  lock (self);
  self->is_round_posted = FALSE;
  if (!dropped && self->backend != NULL)
    self->iface->collect (self->backend);
  g_mutex_unlock (&self->lock);
  reactor_unref (self);
}

static void
shut_down (GcogenWork *work, gboolean dropped)
{
  GcogenReactor *self = (gpointer) ((guint8 *) work - G_STRUCT_OFFSET (GcogenReactor, sentinel));
  g_autoptr (GcogenIoBackend) backend = NULL;
  GSource *source;

  lock (self);
  while (self->waits.head != NULL)
    self->iface->cancel (self->backend, self->waits.head->data);
  backend = g_steal_pointer (&self->backend);
  source = g_steal_pointer (&self->source);
  g_atomic_pointer_set (&self->scheduler, NULL);
  g_mutex_unlock (&self->lock);

  gcogen_context_guard_drop (source);
  reactor_unref (self);
}

static GType
find_backend (const char *name)
{
  g_autoptr (GError) error = NULL;
  GType type;

  if (g_str_equal (name, "poll"))
    return gcogen_io_poll_get_type ();
#ifdef __linux__
  if (g_str_equal (name, "epoll"))
    return gcogen_io_epoll_get_type ();
#endif

  type = gcogen_plugin_find_type (GCOGEN_PLUGIN_KIND_IO, GCOGEN_TYPE_IO_BACKEND, name, &error);
  if (type == G_TYPE_INVALID)
    g_debug ("%s", error->message);
  return type;
}

static gboolean
try_backend (GcogenReactor *self, const char *name)
{
  GType type = name != NULL ? find_backend (name) : G_TYPE_INVALID;
  int failure;

  if (type == G_TYPE_INVALID)
    return FALSE;

  self->backend = g_object_new (type, NULL);
  self->backend_name = g_intern_string (name);
  self->iface = GCOGEN_IO_BACKEND_GET_IFACE (self->backend);
  failure = self->iface->open (self->backend, self->source);
  if (failure == 0)
    return TRUE;

  g_debug ("The I/O back end %s is not available: %s", name, g_strerror (failure));
  g_clear_object (&self->backend);
  return FALSE;
}

static int
get_priority (GcogenScheduler *scheduler)
{
  g_autoptr (GcogenScheduler) inner = NULL;
  int priority = G_PRIORITY_DEFAULT_IDLE;

  if (GCOGEN_IS_STRAND (scheduler))
    g_object_get (scheduler, "scheduler", &inner, NULL);
  else if (GCOGEN_IS_MAIN_SCHEDULER (scheduler))
    g_object_get (scheduler, "priority", &priority, NULL);
  return inner != NULL ? get_priority (inner) : priority;
}

static void
follow_priority (GcogenScheduler *scheduler, GParamSpec *pspec, GcogenReactor *self)
{
  int priority = get_priority (scheduler);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->source != NULL)
    g_source_set_priority (self->source, priority);
}

static GcogenReactor *
reactor_new (GcogenScheduler *scheduler)
{
  static GSourceFuncs funcs = { NULL, source_check, source_dispatch, source_finalize };
  static int handles_fork;
  GcogenReactor *self = g_atomic_rc_box_new0 (GcogenReactor);
  GMainContext *context = gcogen_scheduler_open (scheduler);

  if (g_atomic_int_compare_and_exchange (&handles_fork, FALSE, TRUE))
    pthread_atfork (NULL, NULL, count_fork);

  g_mutex_init (&self->lock);
  self->n_forks = n_forks;
  self->round.func = run_round;
  self->sentinel.work.func = shut_down;
  self->scheduler = scheduler;
  self->shares_loop =
    GCOGEN_IS_MAIN_SCHEDULER (scheduler) || gcogen_scheduler_is_private (scheduler);
  self->source = g_source_new (&funcs, sizeof (ReactorSource));
  ((ReactorSource *) self->source)->reactor = g_atomic_rc_box_acquire (self);
  g_source_set_static_name (self->source, "[gcogen] I/O");
  g_source_set_priority (self->source, get_priority (scheduler));
  /* Otherwise GLib takes out each descriptor around a dispatch, and wakes the context for each. */
  g_source_set_can_recurse (self->source, TRUE);

  if (!try_backend (self, g_getenv ("GCOGEN_IO_BACKEND")) && !try_backend (self, "epoll"))
    try_backend (self, "poll");

  if (GCOGEN_IS_MAIN_SCHEDULER (scheduler))
    g_signal_connect (scheduler, "notify::priority", G_CALLBACK (follow_priority), self);
  if (context != NULL)
    {
      gcogen_context_guard (context);
      g_source_attach (self->source, context);
    }

  g_atomic_rc_box_acquire (self);
  gcogen_scheduler_add_timer (scheduler, &self->sentinel, G_MAXINT64, NULL);
  return self;
}

GcogenReactor *
gcogen_reactor_get (GcogenScheduler *scheduler)
{
  GcogenReactor *self = g_object_get_qdata (G_OBJECT (scheduler), reactor_quark ());

  if (self == NULL || self->n_forks != n_forks)
    {
      self = reactor_new (scheduler);
      g_object_set_qdata_full (G_OBJECT (scheduler), reactor_quark (), self, reactor_unref);
    }
  return self;
}

const char *
gcogen_reactor_get_backend_name (GcogenReactor *self)
{
  return self->backend_name;
}

/* The waiter's owner takes the lock to see the result, so it is still there. */
static void
complete (GcogenIoRequest *request, gssize result)
{
  GcogenWait *wait = (GcogenWait *) request;

  /* Valgrind does not see what the kernel writes outside a system call's arguments. */
  if (result > 0 && request->poll.events == G_IO_IN)
    (void) VALGRIND_MAKE_MEM_DEFINED (request->buffer, result);

  g_queue_unlink (&wait->reactor->waits, &wait->link);
  wait->result = result;
  wait->is_pending = FALSE;
  if (wait->waiter != NULL)
    gcogen_waiter_wake (wait->waiter);
}

static void
forget (GcogenWait *wait)
{
  GcogenReactor *self = wait->reactor;

  lock (self);
  if (self->backend != NULL && self->iface->forget != NULL)
    self->iface->forget (self->backend, wait->request.poll.fd);
  g_mutex_unlock (&self->lock);
}

void
gcogen_wait_clear (GcogenWait *wait)
{
  if (wait->reactor == NULL)
    return;
  forget (wait);
  g_clear_pointer (&wait->reactor, reactor_unref);
}

static void
move_to (GcogenWait *wait, GcogenScheduler *scheduler)
{
  gcogen_wait_clear (wait);
  wait->reactor = g_atomic_rc_box_acquire (gcogen_reactor_get (scheduler));
  wait->request.complete = complete;
  wait->request.link.data = wait->link.data = wait;
  /* The number may have been that of a socket that was closed through GSocket. */
  forget (wait);
}

gboolean
gcogen_wait_start (GcogenWait *wait, GcogenScheduler *scheduler)
{
  GcogenReactor *self;
  gboolean must_post;

  if (wait->reactor == NULL || wait->reactor->n_forks != n_forks
      || g_atomic_pointer_get (&wait->reactor->scheduler) != scheduler)
    move_to (wait, scheduler);
  self = wait->reactor;

  lock (self);
  if (self->backend == NULL)
    {
      g_mutex_unlock (&self->lock);
      return FALSE;
    }
  wait->is_pending = TRUE;
  g_queue_push_tail_link (&self->waits, &wait->link);
  self->iface->start (self->backend, &wait->request);
  must_post = !self->is_round_posted;
  self->is_round_posted = TRUE;
  g_mutex_unlock (&self->lock);

  if (must_post)
    gcogen_scheduler_post (scheduler, &g_atomic_rc_box_acquire (self)->round, NULL);
  return TRUE;
}

gboolean
gcogen_wait_finish (GcogenWait *wait, gboolean cancel)
{
  GcogenReactor *self = wait->reactor;
  gboolean is_over;

  lock (self);
  if (wait->is_pending && cancel)
    {
      wait->waiter = NULL;
      self->iface->cancel (self->backend, &wait->request);
    }
  is_over = !wait->is_pending;
  g_mutex_unlock (&self->lock);
  return is_over;
}
