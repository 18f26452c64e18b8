/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "stage.h"

static Stage stages[2];
static Stage *current;
static GThread *driver;

static void
set_up (Stage *self, gboolean is_manual)
{
  GcogenScheduler **schedulers = self->schedulers;

  self->is_manual = is_manual;
  schedulers[STAGE_BASE] = is_manual ? gcogen_scheduler_new ("manual", NULL)
                                     : gcogen_scheduler_get_for_context (g_main_context_new ());
  self->context = gcogen_scheduler_get_context (schedulers[STAGE_BASE]);
  schedulers[STAGE_STRAND] = gcogen_strand_new (schedulers[STAGE_BASE]);
  schedulers[STAGE_POOL] = gcogen_scheduler_new ("thread-pool", NULL);
  schedulers[STAGE_POOL_STRAND] = gcogen_strand_new (schedulers[STAGE_POOL]);
}

Stage *
stage_enter (gboolean is_manual, double preemption, guint seed)
{
  Stage *self = &stages[is_manual];

  if (self->context == NULL)
    set_up (self, is_manual);
  if (is_manual)
    g_object_set (self->schedulers[STAGE_BASE], "seed", seed, "preempt-probability", preemption,
                  NULL);
  else
    g_object_set (self->schedulers[STAGE_BASE], "time-slice",
                  preemption < 1 ? GCOGEN_DEFAULT_TIME_SLICE : 0, NULL);

  g_main_context_push_thread_default (self->context);
  g_atomic_pointer_set (&driver, g_thread_self ());
  g_atomic_pointer_set (&current, self);
  return self;
}

void
stage_leave (Stage *self)
{
  while (stage_step (self, FALSE))
    ;
  g_atomic_pointer_set (&current, NULL);
  g_main_context_pop_thread_default (self->context);
}

gboolean
stage_step (Stage *self, gboolean may_block)
{
  gboolean has_run;

  if (!self->is_manual)
    return g_main_context_iteration (self->context, may_block);
  g_signal_emit_by_name (self->schedulers[STAGE_BASE], may_block ? "wait" : "step", &has_run);
  return has_run;
}

void
stage_run (Stage *self, StageVenue venue, GcogenSchedulerFunc func, gpointer data)
{
  if (venue != STAGE_BASE)
    gcogen_scheduler_post_func (self->schedulers[venue], func, data, NULL, NULL);
  else if (self->is_manual)
    gcogen_scheduler_run_slice (self->schedulers[venue], 0, func, data);
  else
    func (data);
}

static void
do_nothing (gpointer data)
{
}

void
stage_notify (void)
{
  Stage *self = g_atomic_pointer_get (&current);

  if (self != NULL && g_atomic_pointer_get (&driver) != g_thread_self ())
    gcogen_scheduler_post_func (self->schedulers[STAGE_BASE], do_nothing, NULL, NULL, NULL);
}
