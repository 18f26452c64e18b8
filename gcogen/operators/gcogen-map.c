/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that make one result for each element. */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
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
static inline gsize
next_count (GcogenStage *self)
{
  Map *map = self->state;
  gsize count = MIN (gcogen_iter_count (&self->source), map->n_ahead + 1);

  map->n_ahead = MIN (map->n_ahead + count, self->n_slots - 1);
  return count;
}

static GcogenStep
map_run (GcogenStage *self)
{
  return lend_results (self, gcogen_stage_call (self, next_count (self), self->slots));
}

GCOGEN_DEFINE_STAGE_STEP (step_map, map_run)

static const GcogenStageKind map_kind = { sizeof (Map), NULL,     GCOGEN_STAGE_OWNS,
                                          map_run,      step_map, GCOGEN_STAGE_MAP };
static const GcogenStageKind raw_map_kind = { sizeof (Map), NULL,     GCOGEN_STAGE_OWNS,
                                              map_run,      step_map, GCOGEN_STAGE_RAW_MAP };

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
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.0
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

typedef struct
{
  Map map;
  gpointer total; /* a copy of the last result, since the consumer may move that out */
  gsize count;
} Scan;

static void
add_up (gpointer data)
{
  GcogenStage *self = data;
  Scan *scan = self->state;
  const guint8 *total = scan->total;
  gsize count = next_count (self);

  for (scan->count = 0; scan->count < count;)
    {
      guint8 *result = self->slots + scan->count * self->type->size;

      if (!gcogen_callback_join (&self->callback, total,
                                 self->source.cursor + scan->count * self->source_size, result,
                                 &self->error))
        {
          gcogen_stage_stop (self);
          return;
        }
      total = result;
      scan->count++;
      if (gcogen_slice_is_over ((GcogenSlice *) self->handle.preempt))
        break;
    }
  gcogen_element_type_clear (self->type, scan->total, 1);
  gcogen_element_type_copy (self->type, scan->total, total, 1);
}

static GcogenStep
scan_run (GcogenStage *self)
{
  gcogen_hop (add_up, self);
  return lend_results (self, ((Scan *) self->state)->count);
}

GCOGEN_DEFINE_STAGE_STEP (step_scan, scan_run)

static void
clear_scan (GcogenStage *self)
{
  gcogen_element_type_free (self->type, ((Scan *) self->state)->total);
}

/**
 * gcogen_generator_scan:
 * @self: a generator
 * @result_type: the type of the total; %G_TYPE_VALUE carries any value
 * @initial: the total before the first element, which is converted to @result_type
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the new total, given the
 *   old one and an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the total after each element; @initial itself is not given. If that cannot be converted, the
 * first pull fails with %G_IO_ERROR_INVALID_ARGUMENT. @func may run ahead of the consumer, by no more
 * elements than that has taken, and by fewer than 256.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_scan (GcogenGenerator *self, GType result_type, const GValue *initial,
                       GcogenPairFunc func, gpointer user_data, GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { sizeof (Scan), clear_scan, GCOGEN_STAGE_OWNS, scan_run,
                                        step_scan };
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenStage *stage;
  Scan *scan;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL, NULL);
  g_return_val_if_fail (initial != NULL && func != NULL, NULL);

  stage = gcogen_stage_new (&kind, type, self);
  gcogen_stage_set_callback (stage, type, G_CALLBACK (func), user_data, destroy);
  stage->callback.second_type = stage->callback.argument_type;
  stage->callback.argument_type = type;

  scan = stage->state;
  scan->total = g_malloc0 (type->size);
  if (!gcogen_element_from_value (type, initial, scan->total, &stage->error))
    gcogen_stage_stop (stage);
  return (GcogenGenerator *) stage;
}
