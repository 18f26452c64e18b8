/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scene.h"

void
scene_check_cleanup (Scene *self)
{
  g_assert_true (g_atomic_int_get (&self->reference.log.is_cleaned_up));
}

void
scene_set_task (Scene *self, GcogenTask *task)
{
  task = g_atomic_pointer_exchange (&self->task, task);
  g_clear_pointer (&task, gcogen_task_unref);
}

void
scene_cancel_task (gpointer scene)
{
  g_autoptr (GcogenTask) task = g_atomic_pointer_exchange (&((Scene *) scene)->task, NULL);

  seeded_trace ("cancel the task");
  if (task != NULL)
    gcogen_task_cancel (task);
}

static void
on_closed (GObject *source, GAsyncResult *result, gpointer data)
{
  Scene *self = data;

  g_assert_true (gcogen_generator_close_finish (GCOGEN_GENERATOR (source), result, NULL));
  scene_check_cleanup (self);
  g_atomic_int_add (&self->n_closes, -1);
  stage_notify ();
}

static void
close_and_wait (Scene *self, GcogenGenerator *generator)
{
  g_autoptr (GError) error = NULL;

  if (gcogen_generator_close (generator, NULL, &error))
    scene_check_cleanup (self);
  else
    {
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
      g_assert_true (g_atomic_int_get (&self->needs_a_loop));
    }
}

void
scene_end (Scene *self, SceneEnding how)
{
  static const char *const names[] = { "start_close", "close_async", "close", "unref" };
  g_autoptr (GcogenGenerator) generator = how == SCENE_UNREF
                                            ? g_atomic_pointer_exchange (&self->generator, NULL)
                                            : g_weak_ref_get (&self->weak);

  seeded_trace ("%s", names[how]);
  if (generator == NULL || how == SCENE_UNREF)
    return;

  g_atomic_int_set (&self->reference.may_be_closed, TRUE);
  if (how == SCENE_START_CLOSE)
    gcogen_generator_start_close (generator);
  else if (how == SCENE_CLOSE)
    close_and_wait (self, generator);
  else
    {
      g_atomic_int_inc (&self->n_closes);
      gcogen_generator_close_async (generator, NULL, on_closed, self);
    }
  g_atomic_int_set (&self->reference.is_closed, TRUE);
}
