/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A scheduler on several threads, which start on need. Each worker is a GcogenMainScheduler on a
 * context of its own, and coroutines and timers are pinned to one. Plain work waits in one queue,
 * for whichever worker is free first.
 *
 * A worker's thread ends with the last reference to its scheduler, which may outlast the pool. No
 * thread is ever joined, so nothing here can deadlock. */

#include <errno.h>
#include <fcntl.h>
#include <gcogen/gcogen.h>
#include <glib/gi18n.h>
#include <unistd.h>

#define MAX_WORKERS 1024

/* What the pool and its threads share. The lock covers the workers' fields too. */
typedef struct
{
  GMutex lock;
  GcogenWorkQueue queue;
  GQueue idle; /* of Worker, the last to fall idle first */
  gboolean is_closed;
} Shared;

/* The source that serves the shared queue. No other comes before it in its context, so a worker
 * that is called from the idle list takes plain work before anything else can block it. */
typedef struct
{
  GSource source;

  Shared *shared;
  GMainContext *context;
  GcogenScheduler *scheduler; /* the pool's reference, until the queue is closed */
  GList idle_link;
  gboolean is_idle;
  gboolean is_called;
  gboolean had_turn;
  gboolean is_over;
} Worker;

G_DECLARE_FINAL_TYPE (GcogenThreadPool, gcogen_thread_pool, GCOGEN, THREAD_POOL, GObject)

struct _GcogenThreadPool
{
  GObject parent_instance;

  Shared *shared;
  GPtrArray *workers; /* their schedulers */
  guint max_workers;
  guint next_pin;
  GcogenScheduler *no_worker; /* has shut down; for a pin that finds no thread */
  GError *error;              /* why the last thread could not start */
};

enum
{
  PROP_WORKERS = 1,
};

static GPrivate this_worker;

static void scheduler_iface_init (GcogenSchedulerInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenThreadPool, gcogen_thread_pool, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER, scheduler_iface_init))

static void
clear_shared (gpointer shared)
{
  g_mutex_clear (&((Shared *) shared)->lock);
}

static void
set_idle_locked (Worker *worker, gboolean is_idle)
{
  if (is_idle && !worker->is_idle)
    g_queue_push_head_link (&worker->shared->idle, &worker->idle_link);
  else if (!is_idle && worker->is_idle)
    g_queue_unlink (&worker->shared->idle, &worker->idle_link);
  worker->is_idle = is_idle;
}

/* While there is plain work, every other iteration is left to the worker's other sources. */
static gboolean
worker_prepare (GSource *source, int *timeout)
{
  Worker *worker = (Worker *) source;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&worker->shared->lock);
  gboolean has_work = worker->shared->queue.head != NULL;
  gboolean is_ready = has_work && !worker->had_turn;

  worker->had_turn = FALSE;
  set_idle_locked (worker, !has_work);
  *timeout = has_work ? 0 : -1;
  return is_ready;
}

static gboolean
worker_check (GSource *source)
{
  Worker *worker = (Worker *) source;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&worker->shared->lock);
  gboolean is_called = worker->is_called;

  worker->is_called = FALSE;
  set_idle_locked (worker, FALSE);
  return is_called;
}

static GcogenWork *
pop_work (Shared *shared)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);

  return gcogen_work_queue_pop (&shared->queue);
}

static void
run_plain_work (gpointer shared)
{
  GcogenWork *work;

  while ((work = pop_work (shared)) != NULL)
    {
      work->func (work, FALSE);
      if (gcogen_scheduler_need_preempt ())
        break;
    }
}

static gboolean
worker_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  Worker *worker = (Worker *) source;
  g_autoptr (GcogenScheduler) scheduler = NULL;

  g_mutex_lock (&worker->shared->lock);
  if (!worker->shared->is_closed)
    scheduler = g_object_ref (worker->scheduler);
  g_mutex_unlock (&worker->shared->lock);

  worker->had_turn = TRUE;
  if (scheduler != NULL)
    gcogen_scheduler_run_slice (scheduler, GCOGEN_DEFAULT_TIME_SLICE, run_plain_work,
                                worker->shared);
  return G_SOURCE_CONTINUE;
}

static void
worker_finalize (GSource *source)
{
  g_atomic_rc_box_release_full (((Worker *) source)->shared, clear_shared);
}

static void
free_worker (Worker *worker)
{
  GMainContext *context = worker->context;

  /* Whoever ended the worker has let go of it by the time that the lock is free. */
  g_mutex_lock (&worker->shared->lock);
  set_idle_locked (worker, FALSE);
  g_mutex_unlock (&worker->shared->lock);

  g_source_destroy (&worker->source);
  g_source_unref (&worker->source);
  g_main_context_unref (context);
}

static gpointer
run_worker (gpointer data)
{
  Worker *worker = data;

  g_private_set (&this_worker, worker);
  g_main_context_push_thread_default (worker->context);
  while (!g_atomic_int_get (&worker->is_over))
    g_main_context_iteration (worker->context, TRUE);
  g_main_context_pop_thread_default (worker->context);
  g_private_set (&this_worker, NULL);

  free_worker (worker);
  return NULL;
}

static void
end_worker (gpointer data, GObject *scheduler)
{
  Worker *worker = data;
  Shared *shared = g_atomic_rc_box_acquire (worker->shared);

  g_mutex_lock (&shared->lock);
  g_atomic_int_set (&worker->is_over, TRUE);
  g_main_context_wakeup (worker->context);
  g_mutex_unlock (&shared->lock);
  g_atomic_rc_box_release_full (shared, clear_shared);
}

static Worker *
worker_new (Shared *shared)
{
  static GSourceFuncs funcs = { worker_prepare, worker_check, worker_dispatch, worker_finalize };
  Worker *worker = (Worker *) g_source_new (&funcs, sizeof *worker);

  worker->shared = g_atomic_rc_box_acquire (shared);
  worker->context = g_main_context_new ();
  worker->scheduler = gcogen_main_scheduler_new (worker->context);
  worker->idle_link.data = worker;
  g_source_set_static_name (&worker->source, "[gcogen] thread pool");
  g_source_set_priority (&worker->source, G_MININT);
  g_source_attach (&worker->source, worker->context);
  return worker;
}

/* GLib ends the process if it cannot make the descriptor of a context. */
static gboolean
check_descriptors (GError **error)
{
  int fd = open ("/", O_RDONLY | O_CLOEXEC);
  int code = errno;

  if (fd >= 0)
    return close (fd) == 0;
  if (code != EMFILE && code != ENFILE)
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES, g_strerror (code));
  return FALSE;
}

static void
add_worker_locked (GcogenThreadPool *self, GError **error)
{
  Worker *worker = worker_new (self->shared);
  g_autoptr (GThread) thread = g_thread_try_new ("gcogen-worker", run_worker, worker, error);

  if (thread == NULL)
    {
      g_object_unref (worker->scheduler);
      g_main_context_unref (worker->context);
      g_source_unref (&worker->source);
      return;
    }

  g_object_weak_ref (G_OBJECT (worker->scheduler), end_worker, worker);
  g_ptr_array_add (self->workers, worker->scheduler);
}

static void
start_worker_locked (GcogenThreadPool *self)
{
  g_clear_error (&self->error);
  if (!self->shared->is_closed && self->workers->len < self->max_workers
      && check_descriptors (&self->error))
    add_worker_locked (self, &self->error);
}

static gboolean
pool_post (GcogenScheduler *scheduler, GcogenWork *work)
{
  GcogenThreadPool *self = (GcogenThreadPool *) scheduler;
  Shared *shared = self->shared;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&shared->lock);
  Worker *idle = g_queue_peek_head (&shared->idle);

  if (idle == NULL)
    start_worker_locked (self);
  if (shared->is_closed || self->workers->len == 0)
    {
      gcogen_scheduler_set_refusal (scheduler, shared->is_closed ? NULL : self->error);
      return FALSE;
    }

  gcogen_work_queue_push (&shared->queue, work);
  if (idle != NULL)
    {
      set_idle_locked (idle, FALSE);
      idle->is_called = TRUE;
      g_main_context_wakeup (idle->context);
    }
  return TRUE;
}

static GcogenScheduler *
get_own_worker (GcogenThreadPool *self)
{
  Worker *worker = g_private_get (&this_worker);

  return worker != NULL && worker->shared == self->shared ? worker->scheduler : NULL;
}

static gboolean
pool_defer (GcogenScheduler *scheduler, GcogenWork *work)
{
  GcogenScheduler *own = get_own_worker ((GcogenThreadPool *) scheduler);

  return own != NULL ? GCOGEN_SCHEDULER_GET_IFACE (own)->defer (own, work)
                     : pool_post (scheduler, work);
}

static GcogenScheduler *
pick_worker (GcogenThreadPool *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->shared->lock);

  if (self->next_pin >= self->workers->len)
    start_worker_locked (self);
  if (self->next_pin >= self->workers->len)
    self->next_pin = 0;
  if (self->workers->len > 0)
    return self->workers->pdata[self->next_pin++];

  if (self->no_worker == NULL)
    {
      self->no_worker = gcogen_main_scheduler_new (g_main_context_default ());
      gcogen_scheduler_shutdown (self->no_worker);
    }
  gcogen_scheduler_set_refusal (self->no_worker, self->error);
  return self->no_worker;
}

static GcogenScheduler *
pool_pin (GcogenScheduler *scheduler)
{
  GcogenThreadPool *self = (GcogenThreadPool *) scheduler;
  GcogenScheduler *own = get_own_worker (self);

  return own != NULL ? own : pick_worker (self);
}

/* After this the list of workers does not change. */
static void
close_queue (gpointer data)
{
  Shared *shared = data;
  GcogenWorkQueue dropped = { NULL, NULL };
  GcogenWork *work;

  g_mutex_lock (&shared->lock);
  shared->is_closed = TRUE;
  gcogen_work_queue_append (&dropped, &shared->queue);
  g_mutex_unlock (&shared->lock);

  while ((work = gcogen_work_queue_pop (&dropped)) != NULL)
    work->func (work, TRUE);
}

static void
pool_shutdown (GcogenScheduler *scheduler)
{
  g_autoptr (GcogenThreadPool) self = g_object_ref (GCOGEN_THREAD_POOL (scheduler));

  close_queue (self->shared);
  for (guint i = 0; i < self->workers->len; i++)
    gcogen_scheduler_shutdown (self->workers->pdata[i]);
}

static void
scheduler_iface_init (GcogenSchedulerInterface *iface)
{
  iface->post = pool_post;
  iface->defer = pool_defer;
  iface->pin = pool_pin;
  iface->shutdown = pool_shutdown;
}

static void
gcogen_thread_pool_dispose (GObject *object)
{
  gcogen_hop (close_queue, GCOGEN_THREAD_POOL (object)->shared);

  G_OBJECT_CLASS (gcogen_thread_pool_parent_class)->dispose (object);
}

static void
gcogen_thread_pool_finalize (GObject *object)
{
  GcogenThreadPool *self = GCOGEN_THREAD_POOL (object);

  g_ptr_array_unref (self->workers);
  g_clear_object (&self->no_worker);
  g_clear_error (&self->error);
  g_atomic_rc_box_release_full (self->shared, clear_shared);

  G_OBJECT_CLASS (gcogen_thread_pool_parent_class)->finalize (object);
}

static void
gcogen_thread_pool_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenThreadPool *self = GCOGEN_THREAD_POOL (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->shared->lock);

  g_value_set_uint (value, self->max_workers);
}

static void
gcogen_thread_pool_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GcogenThreadPool *self = GCOGEN_THREAD_POOL (object);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->shared->lock);

  self->max_workers = g_value_get_uint (value);
}

static guint
get_default_workers (void)
{
  return MIN (g_get_num_processors (), MAX_WORKERS);
}

static void
gcogen_thread_pool_class_init (GcogenThreadPoolClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = gcogen_thread_pool_dispose;
  object_class->finalize = gcogen_thread_pool_finalize;
  object_class->get_property = gcogen_thread_pool_get_property;
  object_class->set_property = gcogen_thread_pool_set_property;

  g_object_class_install_property (
    object_class, PROP_WORKERS,
    g_param_spec_uint ("workers", NULL,
                       N_("The most threads to start"), 1, MAX_WORKERS, get_default_workers (),
                          G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
}

static void
gcogen_thread_pool_init (GcogenThreadPool *self)
{
  self->shared = g_atomic_rc_box_new0 (Shared);
  g_mutex_init (&self->shared->lock);
  self->workers = g_ptr_array_new_with_free_func (g_object_unref);
  self->max_workers = get_default_workers ();
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_SCHEDULER, thread_pool, "thread-pool",
                      N_("A scheduler on several threads, each with a main context"),
                         gcogen_thread_pool_get_type)
