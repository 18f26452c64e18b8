/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that make one result for each element. */

#include "config.h"

#include <gcogen/operators/gcogen-stage-private.h>

typedef struct
{
  gsize n_ahead;
} Map;

static inline GcogenStep
lend_results (GcogenStage *self, gsize count)
{
  self->source.cursor += count * self->source_size;
  if (!self->type->is_plain)
    {
      self->n_owned = count;
      gcogen_element_type_sink (self->type, self->slots, count);
    }
  return gcogen_stage_lend (self, self->slots, count * self->type->size);
}

/* Runs start at one element and double, so a consumer that wants few wastes few calls. */
G_GNUC_NO_INLINE static GcogenStep
map_run (GcogenStage *self)
{
  Map *map = self->state;
  gsize count = MIN (gcogen_iter_count (&self->source), map->n_ahead + 1);

  map->n_ahead = MIN (map->n_ahead + count, self->n_slots - 1);
  return lend_results (self, gcogen_stage_call (self, count, self->slots));
}

static inline GcogenStep
map_raw (GcogenStage *self)
{
  if (!gcogen_stage_has_one (self))
    return map_run (self);

  if (G_LIKELY (((GcogenRawMapFunc) self->callback.func) (self->source.cursor, self->slots,
                                                          self->callback.data, &self->error)))
    return lend_results (self, 1);

  gcogen_callback_ensure_error (&self->error);
  gcogen_stage_stop (self);
  return NULL;
}

GCOGEN_DEFINE_STAGE_STEP (step_map, map_run)
GCOGEN_DEFINE_STAGE_STEP (step_map_raw, map_raw)

static const GcogenStageKind map_kind = { sizeof (Map), NULL, GCOGEN_STAGE_OWNS, map_run,
                                          step_map };
static const GcogenStageKind raw_map_kind = { sizeof (Map), NULL, GCOGEN_STAGE_OWNS, map_raw,
                                              step_map_raw };

static void
convert (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_value (reply, value);
}

/**
 * gcogen_generator_map:
 * @self: a generator
 * @result_type: the type of the results; %G_TYPE_VALUE carries any value
 * @func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with the result
 *   for an element; or %NULL, to only convert each to @result_type
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Turns each element into another. @func may run ahead of the consumer, by no more elements than
 * that has taken, and by fewer than 256.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_map (GcogenGenerator *self, GType result_type, GcogenElementFunc func,
                      gpointer user_data, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenStage *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL, NULL);

  map = gcogen_stage_new (&map_kind, type, self);
  gcogen_stage_set_callback (map, type, G_CALLBACK (func != NULL ? func : convert), user_data,
                             destroy);
  return (GcogenGenerator *) map;
}

GcogenGenerator *
gcogen_generator_map_in_ (GcogenGenerator *self, GType element_type, GType result_type,
                          GcogenLoop_ loop, GCallback func, gpointer user_data,
                          GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenStage *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && func != NULL, NULL);

  map = gcogen_stage_new (&raw_map_kind, type, self);
  gcogen_stage_set_raw (map, element_type, type, loop, func, user_data, destroy);
  return (GcogenGenerator *) map;
}
