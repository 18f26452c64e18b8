/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-plugin-private.h>
#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

/**
 * SECTION:gcogen-scheduler
 * @title: GcogenScheduler
 * @short_description: Where and when work runs
 *
 * A scheduler runs work items and timers, in time slices. #GcogenMainScheduler does so on a
 * #GMainContext; others are plugins. Any thread may call these functions.
 *
 * A serial scheduler runs all its work on one thread. Coroutines live on serial schedulers: one
 * with several threads hands them out through gcogen_scheduler_pin().
 */

#define MAX_DISPATCH_DEPTH 16

typedef struct
{
  GcogenScheduler *scheduler;
  GTimeSpan length;
  GcogenSchedulerFunc func;
  gpointer user_data;
} SliceCall;

G_DEFINE_INTERFACE (GcogenScheduler, gcogen_scheduler, G_TYPE_OBJECT)

static void
gcogen_scheduler_default_init (GcogenSchedulerInterface *iface)
{
}

static inline GcogenSchedulerInterface *
get_iface (GcogenScheduler *self)
{
  GcogenThread *thread = gcogen_thread_get ();
  gconstpointer class = G_OBJECT_GET_CLASS (self);

  if (G_UNLIKELY (thread->scheduler_class != class))
    {
      thread->scheduler_interface = GCOGEN_SCHEDULER_GET_IFACE (self);
      thread->scheduler_class = class;
    }
  return thread->scheduler_interface;
}

/**
 * gcogen_scheduler_new:
 * @name: the name of a scheduler plugin, such as `thread-pool` or `manual`
 * @error: a #GError
 *
 * Makes a scheduler from a plugin. Its settings are properties.
 *
 * Returns: (transfer full): the scheduler, or %NULL with a #GCOGEN_PLUGIN_ERROR
 *
 * Since: 1.0
 */
GcogenScheduler *
gcogen_scheduler_new (const char *name, GError **error)
{
  GType type;

  g_return_val_if_fail (name != NULL, NULL);

  type = gcogen_plugin_find_type (GCOGEN_PLUGIN_KIND_SCHEDULER, GCOGEN_TYPE_SCHEDULER, name, error);
  return type != G_TYPE_INVALID ? g_object_new (type, NULL) : NULL;
}

/**
 * gcogen_scheduler_list_names:
 *
 * Lists the names that gcogen_scheduler_new() accepts.
 *
 * Returns: (transfer full): the names, sorted
 *
 * Since: 1.0
 */
GStrv
gcogen_scheduler_list_names (void)
{
  return gcogen_plugin_list_names (GCOGEN_PLUGIN_KIND_SCHEDULER, GCOGEN_TYPE_SCHEDULER);
}

/**
 * gcogen_scheduler_get_current:
 *
 * Gets the serial scheduler whose work this thread is running.
 *
 * Returns: (transfer none) (nullable): the scheduler, or %NULL in other code
 *
 * Since: 1.0
 */
GcogenScheduler *
gcogen_scheduler_get_current (void)
{
  return gcogen_thread_get ()->scheduler;
}

static GQuark refusal_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-refusal", refusal)

static gpointer
copy_refusal (gpointer refusal, gpointer user_data)
{
  return refusal != NULL ? g_error_copy (refusal) : NULL;
}

/**
 * gcogen_scheduler_set_refusal:
 * @self: a scheduler
 * @cause: (nullable): an error, of which a copy is kept
 *
 * For those who write a scheduler: says why @self refuses work, if it is not for a shutdown. What is
 * refused then fails with @cause, in place of %G_IO_ERROR_CLOSED, and so do coroutines that were to
 * live there.
 *
 * Since: 1.0
 */
void
gcogen_scheduler_set_refusal (GcogenScheduler *self, const GError *cause)
{
  g_return_if_fail (GCOGEN_IS_SCHEDULER (self));

  g_object_set_qdata_full (G_OBJECT (self), refusal_quark (), copy_refusal ((gpointer) cause, NULL),
                           cause != NULL ? (GDestroyNotify) g_error_free : NULL);
}

void
gcogen_scheduler_get_refusal (GcogenScheduler *self, GError **error)
{
  GError *cause = g_object_dup_qdata (G_OBJECT (self), refusal_quark (), copy_refusal, NULL);

  if (cause != NULL)
    g_propagate_error (error, cause);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _("The scheduler has shut down"));
}

static void
drop (gpointer data)
{
  GcogenWork *work = data;

  work->func (work, TRUE);
}

static gboolean
refuse (GcogenScheduler *self, GcogenWork *work, GError **error)
{
  if (error != NULL)
    gcogen_scheduler_get_refusal (self, error);
  gcogen_hop (drop, work);
  return FALSE;
}

gboolean
gcogen_scheduler_try_post (GcogenScheduler *self, GcogenWork *work)
{
  return get_iface (self)->post (self, work);
}

/**
 * gcogen_scheduler_post: (skip)
 * @self: a scheduler
 * @work: work that is in no queue
 * @error: a #GError
 *
 * Queues @work. It never runs inside this call, and nothing is allocated.
 *
 * Any thread may. @work stays yours, and must live until its function is called.
 *
 * Returns: %TRUE; or, if the scheduler has shut down, %FALSE with %G_IO_ERROR_CLOSED, after calling
 *   the work's function as dropped
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_post (GcogenScheduler *self, GcogenWork *work, GError **error)
{
  return gcogen_scheduler_try_post (self, work) || refuse (self, work, error);
}

/**
 * gcogen_scheduler_defer: (skip)
 * @self: a scheduler
 * @work: work that is in no queue
 * @error: a #GError
 *
 * Queues @work as the continuation of the work that is running, so that the scheduler may run it
 * next, on the same thread. It never runs inside this call.
 *
 * Any thread may. @work stays yours, and must live until its function is called.
 *
 * Returns: %TRUE; or, if the scheduler has shut down, %FALSE with %G_IO_ERROR_CLOSED, after calling
 *   the work's function as dropped
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_defer (GcogenScheduler *self, GcogenWork *work, GError **error)
{
  GcogenSchedulerInterface *iface = get_iface (self);

  return (iface->defer != NULL ? iface->defer : iface->post) (self, work)
         || refuse (self, work, error);
}

gboolean
gcogen_scheduler_try_inline (GcogenScheduler *self, GcogenWork *work)
{
  GcogenThread *thread = gcogen_thread_get ();

  /* Under a main loop that the slice's work runs, the caller is not that work. */
  if (thread->scheduler != self || thread->fiber != NULL
      || thread->scheduled.main_depth != g_main_depth ()
      || thread->dispatch_depth >= MAX_DISPATCH_DEPTH || gcogen_slice_is_over (&thread->scheduled))
    return FALSE;

  thread->dispatch_depth++;
  work->func (work, FALSE);
  thread->dispatch_depth--;
  return TRUE;
}

/**
 * gcogen_scheduler_dispatch: (skip)
 * @self: a scheduler
 * @work: work that is in no queue
 * @error: a #GError
 *
 * Runs @work inside this call if that is allowed, and posts it otherwise. It is allowed in work of
 * the same scheduler, on the thread's own stack, while the time slice lasts, up to 16 calls deep.
 *
 * Any thread may. @work stays yours, and must live until its function is called.
 *
 * Returns: %TRUE; or, if the scheduler has shut down, %FALSE with %G_IO_ERROR_CLOSED, after calling
 *   the work's function as dropped
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_dispatch (GcogenScheduler *self, GcogenWork *work, GError **error)
{
  gboolean is_inside = gcogen_scheduler_get_current () != NULL;

  return (is_inside && gcogen_scheduler_try_inline (gcogen_scheduler_pin (self), work))
         || gcogen_scheduler_post (self, work, error);
}

/**
 * gcogen_scheduler_pin:
 * @self: a scheduler
 *
 * Picks the serial scheduler on which a coroutine of @self is to live.
 *
 * Returns: (transfer none): one of the workers of @self, or @self if it is serial
 *
 * Since: 1.0
 */
GcogenScheduler *
gcogen_scheduler_pin (GcogenScheduler *self)
{
  GcogenSchedulerInterface *iface = get_iface (self);

  return iface->pin != NULL ? iface->pin (self) : self;
}

/**
 * gcogen_scheduler_get_time:
 * @self: a scheduler
 *
 * Reads the clock that the scheduler's timers follow.
 *
 * Returns: the time in microseconds
 *
 * Since: 1.0
 */
gint64
gcogen_scheduler_get_time (GcogenScheduler *self)
{
  GcogenSchedulerInterface *iface = get_iface (self);

  return iface->get_time != NULL ? iface->get_time (self) : g_get_monotonic_time ();
}

gint64
gcogen_scheduler_get_time_after (GcogenScheduler *self, GTimeSpan delay)
{
  gint64 time;

  return __builtin_add_overflow (gcogen_scheduler_get_time (self), MAX (delay, 0), &time)
           ? G_MAXINT64
           : time;
}

/**
 * gcogen_scheduler_add_timer: (skip)
 * @self: a scheduler
 * @timer: a timer that is not waiting already
 * @delay: microseconds from now
 * @error: a #GError
 *
 * Has the work of @timer run after @delay. Timers with the same time run in the order given.
 *
 * Any thread may. @timer stays yours, and must live until its function is called or it is taken
 * back.
 *
 * Returns: %TRUE; or, if the scheduler has shut down, %FALSE with %G_IO_ERROR_CLOSED, after calling
 *   the work's function as dropped
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_add_timer (GcogenScheduler *self, GcogenTimer *timer, GTimeSpan delay,
                            GError **error)
{
  GcogenScheduler *serial = gcogen_scheduler_pin (self);

  timer->scheduler = serial;
  timer->due = gcogen_scheduler_get_time_after (serial, delay);
  return get_iface (serial)->add_timer (serial, timer) || refuse (serial, &timer->work, error);
}

/**
 * gcogen_scheduler_remove_timer: (skip)
 * @self: the scheduler that @timer was added to
 * @timer: a timer
 *
 * Takes back a timer that has not fired. Any thread may.
 *
 * Returns: %TRUE if its function will not be called; %FALSE if it has been, or is being called on
 *   another thread, or if the timer was never added
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_remove_timer (GcogenScheduler *self, GcogenTimer *timer)
{
  GcogenScheduler *serial = timer->scheduler;

  return serial != NULL && get_iface (serial)->remove_timer (serial, timer);
}

/**
 * gcogen_scheduler_get_context:
 * @self: a scheduler
 *
 * Gets the context that is the thread default while the scheduler runs work.
 *
 * Returns: (transfer none) (nullable): the context; %NULL if it is gone, or @self is not serial
 *
 * Since: 1.0
 */
GMainContext *
gcogen_scheduler_get_context (GcogenScheduler *self)
{
  GcogenSchedulerInterface *iface = get_iface (self);

  return iface->get_context != NULL ? iface->get_context (self) : NULL;
}

/**
 * gcogen_scheduler_shutdown:
 * @self: a scheduler
 *
 * Stops the scheduler for good. Queued work and timers are called as dropped, and further work is
 * refused with an error. A coroutine that lived there is cancelled, at the latest when it is next
 * woken, and unwinds on a thread of the library's. A GIO call that it awaits is cancelled at once,
 * but ends only when the scheduler's context runs.
 *
 * Any thread may, and it does not wait for work that is running.
 *
 * Since: 1.0
 */
void
gcogen_scheduler_shutdown (GcogenScheduler *self)
{
  g_return_if_fail (GCOGEN_IS_SCHEDULER (self));

  gcogen_hop ((GcogenHopFunc) get_iface (self)->shutdown, self);
}

GMainContext *
gcogen_context_enter (GMainContext *context)
{
  if (context == NULL || context == gcogen_context_get_thread_default ()
      || !g_main_context_acquire (context))
    return NULL;

  g_main_context_push_thread_default (context);
  g_main_context_release (context);
  return context;
}

void
gcogen_context_leave (GMainContext *entered)
{
  if (entered != NULL)
    g_main_context_pop_thread_default (entered);
}

GMainContext *
gcogen_context_get_own (void)
{
  GcogenThread *thread = gcogen_thread_get ();
  GMainContext *context = gcogen_context_get_thread_default ();

  return context == thread->borrowed_context ? thread->own_context : context;
}

gboolean
gcogen_context_is_ours (GMainContext *context)
{
  return g_main_context_is_owner (context) || gettid () == getpid ();
}

gboolean
gcogen_context_borrow (GMainContext *context, GcogenBorrow *borrow)
{
  GcogenThread *thread = gcogen_thread_get ();
  GMainContext *outer = gcogen_context_get_thread_default ();

  *borrow = (GcogenBorrow) { NULL, thread->borrowed_context, thread->own_context };
  if (context != outer && (borrow->entered = gcogen_context_enter (context)) == NULL)
    return FALSE;

  if (outer != thread->borrowed_context)
    thread->own_context = outer;
  thread->borrowed_context = context;
  return TRUE;
}

void
gcogen_context_return (const GcogenBorrow *borrow)
{
  GcogenThread *thread = gcogen_thread_get ();

  thread->borrowed_context = borrow->borrowed_context;
  thread->own_context = borrow->own_context;
  gcogen_context_leave (borrow->entered);
}

static void
run_slice (gpointer data)
{
  const SliceCall *call = data;
  GcogenThread *thread = gcogen_thread_get ();
  GcogenScheduler *outer = thread->scheduler;
  int outer_depth = thread->scheduled.main_depth;
  GMainContext *context = gcogen_scheduler_get_context (call->scheduler);
  GMainContext *entered = gcogen_context_enter (context);
  GcogenShutdownGuard *guard = gcogen_shutdown_guard_get (call->scheduler);
  gboolean is_inside = gcogen_shutdown_guard_enter (guard);

  if (context == NULL || context != thread->borrowed_context)
    gcogen_shutdown_guard_set_owner (guard, thread);
  thread->scheduler = call->scheduler;
  /* Once its waiters go to the cleanup thread, none may be dispatched inline here. */
  thread->scheduled.main_depth = is_inside ? g_main_depth () : -1;
  if (call->length != GCOGEN_INHERIT_TIME_SLICE)
    gcogen_slice_renew (&thread->scheduled, call->length);

  if (gcogen_is_profiling ())
    {
      const char *outer_name = gcogen_profile_switch_to ("A callback");

      call->func (call->user_data);
      gcogen_profile_switch_to (outer_name);
    }
  else
    call->func (call->user_data);

  /* A buffer's finalizer may run a generator, and so leave another. */
  while (thread->spare_buffer != NULL)
    g_clear_object (&thread->spare_buffer);
  g_clear_object (&thread->spare_scheduler);

  /* If this slice lay inside another, that one has had its time. */
  if (call->length != GCOGEN_INHERIT_TIME_SLICE)
    gcogen_slice_raise (&thread->scheduled);
  thread->scheduled.main_depth = outer_depth;
  thread->scheduler = outer;
  gcogen_context_leave (entered);
  if (is_inside)
    gcogen_shutdown_guard_leave (guard);
}

/**
 * gcogen_scheduler_run_slice:
 * @self: a serial scheduler that belongs to this thread
 * @length: the slice in microseconds; 0 for one that is over at once; or #GCOGEN_INHERIT_TIME_SLICE
 * @func: (scope call): runs work until there is none or gcogen_scheduler_need_preempt() says so
 * @user_data: its argument
 *
 * Calls @func as a time slice of @self: on the thread's own stack, with @self as the current
 * scheduler and its context as the thread default. A scheduler runs all its work this way. A test
 * can use it to start asynchronous calls on a scheduler of its choice.
 *
 * Since: 1.0
 */
void
gcogen_scheduler_run_slice (GcogenScheduler *self, GTimeSpan length, GcogenSchedulerFunc func,
                            gpointer user_data)
{
  g_return_if_fail (length >= GCOGEN_INHERIT_TIME_SLICE && length <= G_MAXINT);

  gcogen_hop (run_slice, &(SliceCall) { self, length, func, user_data });
}

gboolean
gcogen_scheduler_confirm_preempt (GcogenThread *thread)
{
  GcogenScheduler *self = thread->scheduler;

  return self == NULL || get_iface (self)->should_preempt == NULL
         || get_iface (self)->should_preempt (self);
}

/**
 * gcogen_scheduler_need_preempt:
 *
 * Tells work that its time slice is over, so that it should post the rest of its job and return.
 * A coroutine asks gcogen_need_preempt() instead.
 *
 * Returns: %TRUE if the slice is over, or if no scheduler is running the caller
 *
 * Since: 1.0
 */
gboolean
gcogen_scheduler_need_preempt (void)
{
  return gcogen_slice_is_over (&gcogen_thread_get ()->scheduled);
}
