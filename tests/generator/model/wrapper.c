/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "wrapper.h"

#include "support/specimen.h"

typedef struct
{
  Scene *scene;
  Dice *dice;
  int n_venues;
} Wrapper;

static void
pass (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_boolean (reply, TRUE);
}

static void
copy (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_value (reply, value);
}

static void
unpack (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  GcogenChunk *chunk = g_value_get_object (value);
  GType type = gcogen_chunk_get_element_type (chunk);
  gsize count;
  gconstpointer elements = gcogen_chunk_get_elements (chunk, type, &count);
  g_autoptr (GcogenGenerator) generator = gcogen_from_array (type, elements, count);

  gcogen_reply_set_object (reply, generator);
}

/* Takes @wrapper. */
static void
wrap (Scene *scene, GcogenGenerator *wrapper)
{
  g_object_unref (scene->generator);
  scene->generator = specimen_track (wrapper);
}

static GcogenBuffer *
roll_buffer (Wrapper *self, const char *name)
{
  PlayKind kind = { name };

  reference_add_buffer (&self->scene->reference, self->dice, &kind, TRUE);
  self->scene->reference.is_local = FALSE;
  return specimen_track (play_buffer_new (&kind));
}

static GcogenScheduler *
roll_scheduler (Wrapper *self)
{
  StageVenue venue = dice_roll (self->dice, self->n_venues);

  seeded_trace ("run on venue %d", venue);
  self->scene->needs_a_loop |= venue < STAGE_POOL;
  return self->scene->stage->schedulers[venue];
}

static void
add_run_on (Wrapper *self)
{
  GcogenScheduler *scheduler = roll_scheduler (self);
  g_autoptr (GcogenBuffer) buffer = roll_buffer (self, "run-on");

  wrap (self->scene, gcogen_generator_run_on (self->scene->generator, scheduler, buffer));
}

static void
add_operator (Wrapper *self)
{
  Scene *scene = self->scene;
  Reference *reference = &scene->reference;
  GcogenGenerator *source = scene->generator;
  g_autoptr (GcogenBuffer) buffer = NULL;
  int choice = dice_roll (self->dice, 10);

  seeded_trace ("operator %d", choice);
  if (choice == 0)
    wrap (scene, gcogen_generator_map (source, reference->type, copy, NULL, NULL));
  else if (choice == 1)
    wrap (scene, gcogen_generator_filter (source, pass, NULL, NULL));
  else if (choice == 2)
    wrap (scene, gcogen_generator_take (source, G_MAXUINT64));
  else if (choice == 3)
    wrap (scene, gcogen_generator_merge (source, NULL, 0));
  else if (choice == 4)
    wrap (scene, gcogen_generator_concat (source, NULL, 0));
  else if (choice == 5)
    wrap (scene, gcogen_generator_timeout (source, G_MAXINT64));
  else if (choice == 6 && reference->ending != 'p')
    {
      wrap (scene, gcogen_generator_chunk (source, 3));
      wrap (scene,
            gcogen_generator_flat_map (scene->generator, reference->type, unpack, NULL, NULL));
      reference->most_ahead += 3;
      reference->is_local = FALSE;
    }
  else if (choice == 7)
    {
      wrap (scene, gcogen_generator_parallel_map (source, reference->type, roll_scheduler (self), 2,
                                                  4, copy, NULL, NULL));
      reference->most_ahead += 4;
      reference->is_local = FALSE;
    }
  else if ((buffer = roll_buffer (self, "buffer")) != NULL)
    wrap (scene, gcogen_generator_buffer (source, buffer));
}

void
wrapper_add_some (Scene *scene, Dice *dice, int n_venues)
{
  Wrapper self = { scene, dice, n_venues };
  gboolean has_threads = n_venues == STAGE_N_VENUES;

  if (dice_roll (dice, has_threads ? 3 : 8) == 1)
    add_run_on (&self);
  for (int n_operators = 0; n_operators < 3 && dice_roll (dice, 4) == 1; n_operators++)
    add_operator (&self);
}
