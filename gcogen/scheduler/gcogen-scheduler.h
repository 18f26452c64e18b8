/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-timer.h>
#include <gio/gio.h>

G_BEGIN_DECLS

/**
 * GCOGEN_DEFAULT_TIME_SLICE:
 *
 * The microseconds that work may run for before the main loop gets a turn, unless set otherwise.
 */
#define GCOGEN_DEFAULT_TIME_SLICE 500

/**
 * GCOGEN_INHERIT_TIME_SLICE:
 *
 * For gcogen_scheduler_run_slice(): go on with the slice of the scheduler underneath.
 */
#define GCOGEN_INHERIT_TIME_SLICE (-1)

#define GCOGEN_TYPE_SCHEDULER (gcogen_scheduler_get_type ())

/**
 * GcogenScheduler:
 *
 * Runs work items and timers. Any thread may use it.
 */
GCOGEN_API
G_DECLARE_INTERFACE (GcogenScheduler, gcogen_scheduler, GCOGEN, SCHEDULER, GObject)

/**
 * GcogenSchedulerFunc:
 * @user_data: the data that came with the function
 *
 * A function for a scheduler to call.
 */
typedef void (*GcogenSchedulerFunc) (gpointer user_data);

/**
 * GcogenSchedulerInterface:
 * @parent_iface: the parent interface
 * @post: queues work, from any thread, and never runs it inside the call. Work from one thread
 *   starts in the order given. Returns %FALSE, and leaves the work alone, after a shutdown.
 * @defer: like @post, for work that continues what is running now. Optional.
 * @pin: picks the serial scheduler on which a coroutine or a timer is to live: the caller's if it is
 *   one of this scheduler's. Needed only by a scheduler with several threads, which can then leave
 *   out @add_timer, @remove_timer and @get_context.
 * @get_time: the scheduler's clock, in microseconds. The default is g_get_monotonic_time().
 * @add_timer: has the timer's work run once it is due, from any thread. Returns %FALSE after a
 *   shutdown.
 * @remove_timer: takes a timer back, and tells whether it had not been started yet.
 * @get_context: the context that the scheduler iterates, where GIO delivers results; %NULL if it is
 *   gone.
 * @should_preempt: is asked at each check once the time slice is over. The default says yes. With
 *   slices of length 0, it decides every preemption.
 * @shutdown: refuses further work, and has each queued item and timer called once as dropped. It
 *   may be called again, from any thread.
 *
 * The virtual functions of a #GcogenScheduler. It runs work inside gcogen_scheduler_run_slice().
 */
struct _GcogenSchedulerInterface
{
  GTypeInterface parent_iface;

  gboolean (*post) (GcogenScheduler *self, GcogenWork *work);
  gboolean (*defer) (GcogenScheduler *self, GcogenWork *work);
  GcogenScheduler *(*pin) (GcogenScheduler *self);
  gint64 (*get_time) (GcogenScheduler *self);
  gboolean (*add_timer) (GcogenScheduler *self, GcogenTimer *timer);
  gboolean (*remove_timer) (GcogenScheduler *self, GcogenTimer *timer);
  GMainContext *(*get_context) (GcogenScheduler *self);
  gboolean (*should_preempt) (GcogenScheduler *self);
  void (*shutdown) (GcogenScheduler *self);

  /*< private >*/
  gpointer padding[8];
};

GCOGEN_API
GcogenScheduler *gcogen_scheduler_new (const char *name, GError **error);

GCOGEN_API
GStrv gcogen_scheduler_list_names (void);

GCOGEN_API
GcogenScheduler *gcogen_scheduler_get_current (void);

GCOGEN_API
gboolean gcogen_scheduler_post (GcogenScheduler *self, GcogenWork *work, GError **error);

GCOGEN_API
gboolean gcogen_scheduler_defer (GcogenScheduler *self, GcogenWork *work, GError **error);

GCOGEN_API
gboolean gcogen_scheduler_dispatch (GcogenScheduler *self, GcogenWork *work, GError **error);

GCOGEN_API
gboolean gcogen_scheduler_post_func (GcogenScheduler *self, GcogenSchedulerFunc func,
                                     gpointer user_data, GDestroyNotify destroy, GError **error);

GCOGEN_API
gboolean gcogen_scheduler_defer_func (GcogenScheduler *self, GcogenSchedulerFunc func,
                                      gpointer user_data, GDestroyNotify destroy, GError **error);

GCOGEN_API
gboolean gcogen_scheduler_dispatch_func (GcogenScheduler *self, GcogenSchedulerFunc func,
                                         gpointer user_data, GDestroyNotify destroy,
                                         GError **error);

GCOGEN_API
GcogenScheduler *gcogen_scheduler_pin (GcogenScheduler *self);

GCOGEN_API
gint64 gcogen_scheduler_get_time (GcogenScheduler *self);

GCOGEN_API
gboolean gcogen_scheduler_add_timer (GcogenScheduler *self, GcogenTimer *timer, GTimeSpan delay,
                                     GError **error);

GCOGEN_API
gboolean gcogen_scheduler_remove_timer (GcogenScheduler *self, GcogenTimer *timer);

GCOGEN_API
GMainContext *gcogen_scheduler_get_context (GcogenScheduler *self);

GCOGEN_API
void gcogen_scheduler_shutdown (GcogenScheduler *self);

GCOGEN_API
void gcogen_scheduler_set_refusal (GcogenScheduler *self, const GError *cause);

GCOGEN_API
void gcogen_scheduler_run_slice (GcogenScheduler *self, GTimeSpan length, GcogenSchedulerFunc func,
                                 gpointer user_data);

GCOGEN_API
gboolean gcogen_scheduler_need_preempt (void);

G_END_DECLS
