/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A scheduler for tests. It runs only when it is told to, its clock moves only when it is told to,
 * and a seed decides where it preempts. Any thread may post; one thread at a time may step. */

#include <gcogen/gcogen.h>
#include <glib/gi18n.h>

G_DECLARE_FINAL_TYPE (GcogenManual, gcogen_manual, GCOGEN, MANUAL, GObject)

struct _GcogenManual
{
  GObject parent_instance;

  GMainContext *context;
  GRand *random;
  guint seed;
  double preempt_probability;
  guint turn; /* the kind of step to try first */

  GMutex lock;
  GcogenWorkQueue queue;
  GcogenTimerQueue timers;
  gint64 now;
  gboolean is_waiting;
  gboolean is_shut_down;
};

typedef struct
{
  GcogenManual *self;
  gboolean may_block;
  gboolean ran;
} Step;

enum
{
  PROP_PREEMPT_PROBABILITY = 1,
  PROP_SEED,
};

static void scheduler_iface_init (GcogenSchedulerInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenManual, gcogen_manual, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_SCHEDULER, scheduler_iface_init))

static gboolean
accept_locked (GcogenManual *self)
{
  if (self->is_waiting)
    g_main_context_wakeup (self->context);
  return !self->is_shut_down;
}

static gboolean
manual_post (GcogenScheduler *scheduler, GcogenWork *work)
{
  GcogenManual *self = (GcogenManual *) scheduler;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!accept_locked (self))
    return FALSE;
  gcogen_work_queue_push (&self->queue, work);
  return TRUE;
}

static gint64
manual_get_time (GcogenScheduler *scheduler)
{
  GcogenManual *self = (GcogenManual *) scheduler;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->now;
}

static gboolean
manual_add_timer (GcogenScheduler *scheduler, GcogenTimer *timer)
{
  GcogenManual *self = (GcogenManual *) scheduler;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (!accept_locked (self))
    return FALSE;
  gcogen_timer_queue_add (&self->timers, timer);
  return TRUE;
}

static gboolean
manual_remove_timer (GcogenScheduler *scheduler, GcogenTimer *timer)
{
  GcogenManual *self = (GcogenManual *) scheduler;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return gcogen_timer_queue_remove (&self->timers, timer);
}

static GMainContext *
manual_get_context (GcogenScheduler *scheduler)
{
  return ((GcogenManual *) scheduler)->context;
}

static gboolean
manual_should_preempt (GcogenScheduler *scheduler)
{
  GcogenManual *self = (GcogenManual *) scheduler;

  return self->preempt_probability > 0 && g_rand_double (self->random) < self->preempt_probability;
}

static void
manual_shutdown (GcogenScheduler *scheduler)
{
  GcogenManual *self = (GcogenManual *) scheduler;
  GcogenWorkQueue dropped = { NULL, NULL };
  GcogenWork *work;

  g_mutex_lock (&self->lock);
  self->is_shut_down = TRUE;
  gcogen_work_queue_append (&dropped, &self->queue);
  gcogen_timer_queue_clear (&self->timers, &dropped);
  g_main_context_wakeup (self->context);
  g_mutex_unlock (&self->lock);

  while ((work = gcogen_work_queue_pop (&dropped)) != NULL)
    work->func (work, TRUE);
}

static void
scheduler_iface_init (GcogenSchedulerInterface *iface)
{
  iface->post = manual_post;
  iface->get_time = manual_get_time;
  iface->add_timer = manual_add_timer;
  iface->remove_timer = manual_remove_timer;
  iface->get_context = manual_get_context;
  iface->should_preempt = manual_should_preempt;
  iface->shutdown = manual_shutdown;
}

static gboolean
run_and_unlock (GcogenManual *self, GcogenWork *work)
{
  g_mutex_unlock (&self->lock);
  if (work != NULL)
    work->func (work, FALSE);
  return work != NULL;
}

static gboolean
run_timer (GcogenManual *self)
{
  g_mutex_lock (&self->lock);
  return run_and_unlock (self, (GcogenWork *) gcogen_timer_queue_pop (&self->timers, self->now));
}

static gboolean
run_work (GcogenManual *self)
{
  g_mutex_lock (&self->lock);
  return run_and_unlock (self, gcogen_work_queue_pop (&self->queue));
}

static gboolean
run_context (GcogenManual *self)
{
  return g_main_context_iteration (self->context, FALSE);
}

/* The kinds take turns, so that an endless supply of one does not starve the others. */
static gboolean
run_next (GcogenManual *self)
{
  static gboolean (*const kinds[]) (GcogenManual *) = { run_timer, run_work, run_context };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      guint kind = self->turn;

      self->turn = (kind + 1) % G_N_ELEMENTS (kinds);
      if (kinds[kind](self))
        return TRUE;
    }
  self->turn = 0;
  return FALSE;
}

/* Returns FALSE if nothing can come any more. */
static gboolean
sleep_until_woken (Step *step)
{
  GcogenManual *self = step->self;
  gboolean is_shut_down;
  gboolean is_idle;

  g_mutex_lock (&self->lock);
  is_shut_down = self->is_shut_down;
  is_idle = self->queue.head == NULL && gcogen_timer_queue_get_next_due (&self->timers) > self->now;
  self->is_waiting = TRUE;
  g_mutex_unlock (&self->lock);

  if (is_idle && !is_shut_down)
    step->ran = g_main_context_iteration (self->context, TRUE);

  g_mutex_lock (&self->lock);
  self->is_waiting = FALSE;
  g_mutex_unlock (&self->lock);
  return !is_shut_down;
}

static void
take_step (gpointer data)
{
  Step *step = data;

  do
    step->ran = run_next (step->self);
  while (!step->ran && step->may_block && sleep_until_woken (step) && !step->ran);
}

static gboolean
step_in_slice (GcogenManual *self, gboolean may_block)
{
  Step step = { self, may_block, FALSE };

  gcogen_scheduler_run_slice (GCOGEN_SCHEDULER (self), 0, take_step, &step);
  return step.ran;
}

static gboolean
on_step (GcogenManual *self)
{
  return step_in_slice (self, FALSE);
}

static gboolean
on_wait (GcogenManual *self)
{
  return step_in_slice (self, TRUE);
}

static void
on_run_until_idle (GcogenManual *self)
{
  while (on_step (self))
    ;
}

/* A timer at G_MAXINT64 stands for "never". */
static gboolean
jump_to_timer (GcogenManual *self, gint64 limit)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 due = gcogen_timer_queue_get_next_due (&self->timers);

  if (due > limit || due == G_MAXINT64)
    return FALSE;
  self->now = MAX (self->now, due);
  return TRUE;
}

static void
run_up_to (GcogenManual *self, gint64 limit)
{
  do
    on_run_until_idle (self);
  while (jump_to_timer (self, limit));
}

static void
on_advance (GcogenManual *self, gint64 span)
{
  gint64 now = manual_get_time (GCOGEN_SCHEDULER (self));
  gint64 end = now + CLAMP (span, 0, G_MAXINT64 - 1 - now);

  run_up_to (self, end);
  g_mutex_lock (&self->lock);
  self->now = MAX (self->now, end);
  g_mutex_unlock (&self->lock);
}

static void
on_run_all (GcogenManual *self)
{
  run_up_to (self, G_MAXINT64);
}

static void
gcogen_manual_dispose (GObject *object)
{
  gcogen_scheduler_shutdown (GCOGEN_SCHEDULER (object));

  G_OBJECT_CLASS (gcogen_manual_parent_class)->dispose (object);
}

static void
gcogen_manual_finalize (GObject *object)
{
  GcogenManual *self = GCOGEN_MANUAL (object);

  g_main_context_unref (self->context);
  g_rand_free (self->random);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (gcogen_manual_parent_class)->finalize (object);
}

static void
gcogen_manual_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GcogenManual *self = GCOGEN_MANUAL (object);

  if (id == PROP_SEED)
    g_value_set_uint (value, self->seed);
  else
    g_value_set_double (value, self->preempt_probability);
}

static void
gcogen_manual_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GcogenManual *self = GCOGEN_MANUAL (object);

  if (id == PROP_SEED)
    {
      self->seed = g_value_get_uint (value);
      g_rand_set_seed (self->random, self->seed);
    }
  else
    self->preempt_probability = g_value_get_double (value);
}

static void
add_action (const char *name, GCallback handler, GType result, guint n_spans)
{
  g_signal_new_class_handler (name, gcogen_manual_get_type (), G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION,
                              handler, NULL, NULL, NULL, result, n_spans, G_TYPE_INT64);
}

static void
gcogen_manual_class_init (GcogenManualClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = gcogen_manual_dispose;
  object_class->finalize = gcogen_manual_finalize;
  object_class->get_property = gcogen_manual_get_property;
  object_class->set_property = gcogen_manual_set_property;

  g_object_class_install_property (
    object_class, PROP_PREEMPT_PROBABILITY,
    g_param_spec_double ("preempt-probability", NULL,
                         N_("The chance that a check preempts"), 0, 1, 0, flags));
  g_object_class_install_property (
    object_class, PROP_SEED,
    g_param_spec_uint ("seed", NULL, N_("Decides which checks preempt"), 0, G_MAXUINT, 0, flags));

  add_action ("step", G_CALLBACK (on_step), G_TYPE_BOOLEAN, 0);
  add_action ("wait", G_CALLBACK (on_wait), G_TYPE_BOOLEAN, 0);
  add_action ("run-until-idle", G_CALLBACK (on_run_until_idle), G_TYPE_NONE, 0);
  add_action ("advance", G_CALLBACK (on_advance), G_TYPE_NONE, 1);
  add_action ("run-all", G_CALLBACK (on_run_all), G_TYPE_NONE, 0);
}

static void
gcogen_manual_init (GcogenManual *self)
{
  self->context = g_main_context_new ();
  self->random = g_rand_new_with_seed (0);
  g_mutex_init (&self->lock);
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_SCHEDULER, manual, "manual",
                      N_("A scheduler for tests, stepped by hand, with a virtual clock"),
                         gcogen_manual_get_type)
