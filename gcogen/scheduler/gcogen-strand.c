/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <gcogen/scheduler/gcogen-run-queue-private.h>
#include <gcogen/scheduler/gcogen-strand.h>

/**
 * SECTION:gcogen-strand
 * @title: GcogenStrand
 * @short_description: Work that never overlaps, on any scheduler
 *
 * A strand runs its work one item at a time and in order, so that state which only this work
 * touches needs no lock. The next item does not start even if the present one runs a main loop.
 *
 * It is a serial scheduler. It stays on one worker of the scheduler underneath, and uses that
 * worker's clock, context and time slices. Shutting a strand down leaves that scheduler running;
 * shutting that one down ends the strand too.
 */

/* What the inner scheduler holds on to. It keeps neither scheduler alive, or the two would keep each
 * other. */
typedef struct
{
  GcogenRunQueue queue;
  GcogenScheduler *inner; /* is alive while it runs us, or while the strand is */
  GcogenWork turn;
  GcogenTimer alarm; /* for the first timer; changed under the queue's lock */
  /* It is never due. Its being dropped is the only way in which the inner scheduler ends the strand,
   * so a post never drops other work, under whatever locks its caller holds. */
  GcogenTimer sentinel;
  gboolean has_turn; /* queued or running */
} Core;

struct _GcogenStrand
{
  GObject parent_instance;

  Core *core;
};

enum
{
  PROP_SCHEDULER = 1,
};

static void scheduler_iface_init (GcogenSchedulerInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenStrand, gcogen_strand, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER, scheduler_iface_init))

static Core *
get_core (gpointer strand)
{
  return ((GcogenStrand *) strand)->core;
}

static void
clear_core (gpointer core)
{
  g_mutex_clear (&((Core *) core)->queue.lock);
}

static void
unref_core (Core *core)
{
  g_atomic_rc_box_release_full (core, clear_core);
}

static void
ask_for_turn (Core *core)
{
  if (__atomic_exchange_n (&core->has_turn, TRUE, __ATOMIC_SEQ_CST))
    return;

  g_atomic_rc_box_acquire (core);
  if (!gcogen_scheduler_try_post (core->inner, &core->turn))
    unref_core (core);
}

static void
set_alarm (Core *core)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&core->queue.lock);

  if (gcogen_scheduler_remove_timer (core->inner, &core->alarm))
    unref_core (core);
  if (core->queue.timers.length == 0)
    return;

  core->alarm.scheduler = core->inner;
  core->alarm.due = gcogen_timer_queue_get_next_due (&core->queue.timers);
  g_atomic_rc_box_acquire (core);
  if (!GCOGEN_SCHEDULER_GET_IFACE (core->inner)->add_timer (core->inner, &core->alarm))
    unref_core (core);
}

static void
ring_alarm (GcogenWork *work, gboolean dropped)
{
  Core *core = G_STRUCT_MEMBER_P (work, -G_STRUCT_OFFSET (Core, alarm));

  if (!dropped)
    ask_for_turn (core);
  unref_core (core);
}

static void
end_with_inner (GcogenWork *work, gboolean dropped)
{
  Core *core = G_STRUCT_MEMBER_P (work, -G_STRUCT_OFFSET (Core, sentinel));

  gcogen_run_queue_shutdown (&core->queue);
  unref_core (core);
}

static void
take_turn (GcogenWork *work, gboolean dropped)
{
  Core *core = G_STRUCT_MEMBER_P (work, -G_STRUCT_OFFSET (Core, turn));
  g_autoptr (GcogenScheduler) strand =
    dropped ? NULL : gcogen_run_queue_run (&core->queue, GCOGEN_INHERIT_TIME_SLICE);

  if (strand != NULL)
    {
      /* What is added from here on asks for a turn itself, and what came before is seen below. */
      g_atomic_int_set (&core->has_turn, FALSE);
      set_alarm (core);
      if (gcogen_run_queue_get_next_due (&core->queue) == G_MININT64)
        ask_for_turn (core);
    }
  unref_core (core);
}

static inline gboolean
push (Core *core, GcogenWork *work, gboolean deferred)
{
  GcogenInboxResult result;

  if (gcogen_run_queue_push_local (&core->queue, work, deferred))
    return TRUE;

  result = gcogen_inbox_push (&core->queue.inbox, work);
  if (result == GCOGEN_INBOX_WAS_EMPTY)
    ask_for_turn (core);
  return result != GCOGEN_INBOX_CLOSED;
}

static gboolean
strand_post (GcogenScheduler *self, GcogenWork *work)
{
  return push (get_core (self), work, FALSE);
}

static gboolean
strand_defer (GcogenScheduler *self, GcogenWork *work)
{
  return push (get_core (self), work, TRUE);
}

static gint64
strand_get_time (GcogenScheduler *self)
{
  return gcogen_scheduler_get_time (get_core (self)->inner);
}

/* Only a turn sets the alarm, so that it is never set while it rings. */
static gboolean
strand_add_timer (GcogenScheduler *self, GcogenTimer *timer)
{
  Core *core = get_core (self);
  gboolean is_first;

  if (!gcogen_run_queue_add_timer (&core->queue, timer, &is_first))
    return FALSE;
  if (is_first)
    ask_for_turn (core);
  return TRUE;
}

static gboolean
strand_remove_timer (GcogenScheduler *self, GcogenTimer *timer)
{
  Core *core = get_core (self);

  if (!gcogen_run_queue_remove_timer (&core->queue, timer))
    return FALSE;

  /* An alarm that is left set would move a virtual clock for nothing. */
  ask_for_turn (core);
  return TRUE;
}

static GMainContext *
strand_get_context (GcogenScheduler *self)
{
  return gcogen_scheduler_get_context (get_core (self)->inner);
}

static gboolean
strand_should_preempt (GcogenScheduler *self)
{
  GcogenScheduler *inner = get_core (self)->inner;
  GcogenSchedulerInterface *iface = GCOGEN_SCHEDULER_GET_IFACE (inner);

  return iface->should_preempt == NULL || iface->should_preempt (inner);
}

static void
strand_shutdown (GcogenScheduler *self)
{
  Core *core = get_core (self);

  gcogen_run_queue_shutdown (&core->queue);
  set_alarm (core);
  if (gcogen_scheduler_remove_timer (core->inner, &core->sentinel))
    unref_core (core);
}

static void
scheduler_iface_init (GcogenSchedulerInterface *iface)
{
  iface->post = strand_post;
  iface->defer = strand_defer;
  iface->get_time = strand_get_time;
  iface->add_timer = strand_add_timer;
  iface->remove_timer = strand_remove_timer;
  iface->get_context = strand_get_context;
  iface->should_preempt = strand_should_preempt;
  iface->shutdown = strand_shutdown;
}

static void
gcogen_strand_dispose (GObject *object)
{
  gcogen_run_queue_disown (&get_core (object)->queue);
  gcogen_scheduler_shutdown (GCOGEN_SCHEDULER (object));

  G_OBJECT_CLASS (gcogen_strand_parent_class)->dispose (object);
}

static void
gcogen_strand_finalize (GObject *object)
{
  g_object_unref (get_core (object)->inner);
  unref_core (get_core (object));

  G_OBJECT_CLASS (gcogen_strand_parent_class)->finalize (object);
}

static void
gcogen_strand_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, get_core (object)->inner);
}

static void
gcogen_strand_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GcogenScheduler *scheduler = g_value_get_object (value);
  Core *core = g_atomic_rc_box_acquire (get_core (object));
  g_autoptr (GError) refusal = NULL;

  core->inner = g_object_ref (scheduler != NULL ? gcogen_scheduler_pin (scheduler)
                                                : gcogen_scheduler_get_thread_default ());
  if (!gcogen_scheduler_add_timer (core->inner, &core->sentinel, G_MAXINT64, &refusal))
    gcogen_scheduler_set_refusal (GCOGEN_SCHEDULER (object), refusal);
}

static void
gcogen_strand_class_init (GcogenStrandClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = gcogen_strand_dispose;
  object_class->finalize = gcogen_strand_finalize;
  object_class->get_property = gcogen_strand_get_property;
  object_class->set_property = gcogen_strand_set_property;

  /**
   * GcogenStrand:scheduler:
   *
   * The scheduler underneath. Reading it gives the worker that the strand was pinned to.
   */
  g_object_class_install_property (
    object_class, PROP_SCHEDULER,
    g_param_spec_object ("scheduler", NULL, NULL, GCOGEN_TYPE_SCHEDULER,
                         G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

static void
gcogen_strand_init (GcogenStrand *self)
{
  self->core = g_atomic_rc_box_new0 (Core);
  g_mutex_init (&self->core->queue.lock);
  self->core->queue.scheduler = GCOGEN_SCHEDULER (self);
  self->core->turn.func = take_turn;
  self->core->alarm.work.func = ring_alarm;
  self->core->sentinel.work.func = end_with_inner;
}

/**
 * gcogen_strand_new:
 * @scheduler: (nullable): any scheduler, or %NULL for gcogen_scheduler_get_thread_default()
 *
 * Makes a strand on @scheduler. It shuts down with its last reference.
 *
 * Returns: (transfer full): the strand
 *
 * Since: 1.0
 */
GcogenScheduler *
gcogen_strand_new (GcogenScheduler *scheduler)
{
  g_return_val_if_fail (scheduler == NULL || GCOGEN_IS_SCHEDULER (scheduler), NULL);

  return g_object_new (GCOGEN_TYPE_STRAND, "scheduler", scheduler, NULL);
}
