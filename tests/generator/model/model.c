/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model.h"

#include "consumer.h"
#include "support/specimen.h"
#include "wrapper.h"

/* A sequence with threads costs many times as much as one without. */
#define ONE_WITH_THREADS_IN 8

typedef struct
{
  Scene scene;
  Dice *dice;
  int n_venues;
  StageVenue venue;
  gboolean mixes_venues;
  int blocking_share; /* of four pulls */
  gboolean has_pulled;
  gboolean may_move;
  GCancellable *cancellable; /* of the last pull */
} Driver;

static gboolean
is_pulling (Driver *self)
{
  return g_atomic_int_get (&self->scene.n_pulls) > 0;
}

static gboolean
is_silent (Driver *self)
{
  return reference_is_silent (&self->scene.reference);
}

/* Takes @generator (nullable). */
static void
start_consumer (Driver *self, GcogenGenerator *generator)
{
  Reference *reference = &self->scene.reference;
  gboolean is_blocking = dice_roll (self->dice, 4) < self->blocking_share && !is_silent (self);

  if (self->mixes_venues)
    self->venue = dice_roll (self->dice, self->n_venues);
  g_clear_object (&self->cancellable);
  if (dice_roll (self->dice, 2) || reference->ending == 'p')
    self->cancellable = g_cancellable_new ();

  self->has_pulled = TRUE;
  self->may_move |= is_blocking;
  consumer_start (&self->scene, self->dice, generator, self->venue, is_blocking, self->cancellable);
}

/* Returns FALSE if the driver has no generator any more. Only a consumer could take it meanwhile. */
static gboolean
pull (Driver *self)
{
  GcogenGenerator *generator = g_atomic_pointer_get (&self->scene.generator);

  if (generator == NULL)
    return FALSE;
  reference_check_back_pressure (&self->scene.reference);
  start_consumer (self, g_object_ref (generator));
  return TRUE;
}

static void
wait_for_pull (Driver *self)
{
  seeded_trace ("wait");
  STAGE_WAIT_UNTIL (self->scene.stage, !is_pulling (self) || is_silent (self));
}

static void
end_from_afar (gpointer data)
{
  Scene *scene = data;

  scene_end (scene, SCENE_START_CLOSE);
  g_atomic_int_add (&scene->n_closes, -1);
  stage_notify ();
}

static void
act (Driver *self)
{
  int choice = dice_roll (self->dice, 64);

  if (choice < 32 && !is_pulling (self))
    pull (self);
  else if (choice < 50)
    {
      seeded_trace ("step");
      stage_step (self->scene.stage, FALSE);
    }
  else if (choice < 57)
    wait_for_pull (self);
  else if (choice < 59)
    scene_cancel_task (&self->scene);
  else if (choice < 62)
    {
      seeded_trace ("cancel");
      g_cancellable_cancel (self->cancellable);
    }
  else if (choice == 62)
    scene_end (&self->scene, dice_roll (self->dice, SCENE_N_ENDINGS));
  else if (dice_roll (self->dice, 3) == 1)
    {
      g_atomic_int_inc (&self->scene.n_closes);
      self->may_move = TRUE;
      stage_run (self->scene.stage, dice_roll (self->dice, self->n_venues), end_from_afar,
                 &self->scene);
    }
}

static void
pull_to_the_end (Driver *self)
{
  Reference *reference = &self->scene.reference;

  /* A blocking pull may be refused for ever. */
  for (int n_pulls = 0;; n_pulls++)
    {
      wait_for_pull (self);
      if (n_pulls >= 8 && g_atomic_int_get (&self->scene.needs_a_loop))
        self->blocking_share = 0;
      if (g_atomic_int_get (&self->scene.was_refused))
        {
          self->mixes_venues = FALSE;
          self->venue = 0;
        }
      if (is_silent (self) || g_atomic_int_get (&reference->is_over)
          || g_atomic_int_get (&reference->is_closed) || !pull (self))
        return;
    }
}

static void
close_from_producer (gpointer scene)
{
  scene_end (scene, SCENE_START_CLOSE);
}

static void
make_generator (Driver *self)
{
  Scene *scene = &self->scene;
  Reference *reference = &scene->reference;

  scene->generator =
    play_new (reference->kinds, reference->type, reference->script->str, &reference->log);
  wrapper_add_some (scene, self->dice, self->n_venues);

  g_weak_ref_set (&scene->weak, scene->generator);
  if (dice_roll (self->dice, 2))
    reference->log.hook = close_from_producer;
}

/* The cleanups are read first, because no producer makes another after its own. An iter has made none
 * if its task was cancelled before it ran. */
static gboolean
is_all_over (Scene *scene)
{
  PlayLog *log = &scene->reference.log;
  int n_cleanups = g_atomic_int_get (&log->n_cleanups);

  return g_atomic_int_get (&scene->n_pulls) == 0 && g_atomic_int_get (&scene->n_closes) == 0
         && n_cleanups >= g_atomic_int_get (&log->n_made)
         && (g_atomic_int_get (&log->is_cleaned_up) || g_atomic_int_get (&log->n_made) == 0)
         && specimen_count_live () == 0;
}

static void
end (Driver *self)
{
  Scene *scene = &self->scene;
  PlayLog *log = &scene->reference.log;

  g_atomic_int_set (&scene->is_ending, TRUE);
  if (scene->reference.ending == 'p')
    g_cancellable_cancel (self->cancellable);
  scene_end (scene, SCENE_UNREF);
  STAGE_WAIT_UNTIL (scene->stage, is_all_over (scene));
  scene_set_task (scene, NULL);
  stage_leave (scene->stage);

  g_assert_cmpint (g_atomic_int_get (&log->n_cleanups), ==, g_atomic_int_get (&log->n_made));
  g_assert_cmpint (g_atomic_int_get (&log->n_helpers), ==, 0);
  g_assert_cmpint (g_atomic_int_get (&log->n_starts), <=,
                   self->has_pulled ? g_atomic_int_get (&log->n_made) : 0);
  if (!self->may_move)
    g_assert_cmpint (g_atomic_int_get (&log->n_moves), ==, 0);

  g_clear_object (&self->cancellable);
  g_weak_ref_clear (&scene->weak);
  reference_clear (&scene->reference);
}

/* Whatever its last user did, a buffer serves the next, of any type. */
static void
use_again (const PlayKind *kind, GType type)
{
  const GcogenElementType *element_type = gcogen_element_type_get (type);
  g_autoptr (GError) error = NULL;
  gconstpointer element;
  PlayLog log = { 0 };
  GcogenIter iter;
  int n_seen = 0;

  seeded_trace ("use the buffer again, for %s", g_type_name (type));
  play_start (&iter, kind, type, "t6", &log);
  while ((element = specimen_pull (&iter, element_type, NULL, &error)) != NULL)
    g_assert_cmpint (specimen_to_int (type, element), ==, n_seen++);
  gcogen_iter_clear (&iter);
  g_assert_no_error (error);
  g_assert_cmpint (n_seen, ==, 6);
}

void
model_run (Dice *dice)
{
  static const double chances[] = { 0, 0, 0.1, 0.5, 1 };
  static const int blocking_shares[] = { 0, 0, 1, 2, 4 };
  gboolean may_use_threads = dice_roll (dice, ONE_WITH_THREADS_IN) == 1;
  gboolean has_generator = dice_roll (dice, 6) != 1;
  gboolean is_manual = dice_roll (dice, 2) != 1;
  double preemption = DICE_PICK (dice, chances);
  Driver driver = { .dice = dice, .n_venues = may_use_threads ? STAGE_N_VENUES : STAGE_POOL };
  PlayKind *kind = &driver.scene.reference.kinds[0];
  g_autoptr (GcogenBuffer) buffer = NULL;

  seeded_trace ("%s, preemption %g", is_manual ? "manual" : "main context", preemption);
  driver.scene.stage = stage_enter (is_manual, preemption, dice_roll (dice, 256));
  driver.venue = dice_roll (dice, driver.n_venues);
  driver.mixes_venues = dice_roll (dice, 3) == 1;
  driver.blocking_share = DICE_PICK (dice, blocking_shares);
  reference_init (&driver.scene.reference, dice, may_use_threads);
  driver.scene.reference.log.hook = scene_cancel_task;
  driver.scene.reference.log.hook_data = &driver.scene;
  if (!kind->is_thread && !kind->is_push && !driver.scene.reference.drops
      && dice_roll (dice, 3) == 1)
    kind->reused = buffer = play_buffer_new (kind);
  if (has_generator)
    make_generator (&driver);
  else
    start_consumer (&driver, NULL);

  for (int n = dice_roll (dice, 24); n > 0; n--)
    act (&driver);
  if (dice_roll (dice, 2))
    pull_to_the_end (&driver);
  end (&driver);

  if (buffer != NULL)
    use_again (kind, dice_roll (dice, 2) ? specimen_get_type (dice_roll (dice, SPECIMEN_N_TYPES))
                                         : driver.scene.reference.type);
}
