/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that let some elements through as they are. */

#include "config.h"

#include <gcogen/operators/gcogen-stage-private.h>

/* Copies the bytes of each element that passes to the slots, without a branch on the answer. Returns
 * how many pass. */
G_ALWAYS_INLINE static inline gsize
sift (guint8 *slots, guint8 *elements, const gboolean *answers, gsize count, gsize size,
      gboolean moves)
{
  gsize n_passed = 0;

#pragma GCC unroll 4
  for (gsize i = 0; i < count; i++)
    {
      memcpy (slots + n_passed * size, elements + i * size, size);
      if (moves && answers[i])
        memset (elements + i * size, 0, size);
      n_passed += answers[i] != FALSE;
    }
  return n_passed;
}

/* What the source only lends stays valid, since it is not stepped again before we are. */
static GcogenStep
filter_run (GcogenStage *self)
{
  gboolean moves = gcogen_iter_can_move (&self->source) && !self->type->is_plain;
  gboolean answers[GCOGEN_INPUT_STEP];
  gsize count =
    gcogen_stage_call (self, MIN (gcogen_iter_count (&self->source), self->n_slots), answers);
  guint8 *elements = self->source.cursor;
  gsize size = self->source_size;
  gsize n_passed = 0;

  while (n_passed < count && answers[n_passed])
    n_passed++;
  if (n_passed == count)
    return gcogen_stage_pass_on (self, count);

  if (size == 4 && !moves)
    n_passed = sift (self->slots, elements, answers, count, 4, FALSE);
  else if (size == 8)
    n_passed = sift (self->slots, elements, answers, count, 8, moves);
  else
    n_passed = sift (self->slots, elements, answers, count, size, moves);

  self->source.cursor += count * size;
  self->n_owned = moves ? n_passed : 0;
  return gcogen_stage_lend (self, self->slots, n_passed * size);
}

GCOGEN_DEFINE_STAGE_STEP (step_filter, filter_run)

static GcogenStage *
new_with_test (const GcogenStageKind *kind, GcogenGenerator *source, GcogenElementFunc func,
               gpointer user_data, GDestroyNotify destroy)
{
  GcogenStage *self = gcogen_stage_new (kind, NULL, source);

  gcogen_stage_set_callback (self, gcogen_element_type_get (G_TYPE_BOOLEAN), G_CALLBACK (func),
                             user_data, destroy);
  return self;
}

/**
 * gcogen_generator_filter:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): replies whether an element passes
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives only the elements that pass a test. None is copied.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_filter (GcogenGenerator *self, GcogenElementFunc func, gpointer user_data,
                         GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { .process = filter_run,
                                        .step = step_filter,
                                        .func = GCOGEN_STAGE_FILTER };

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  return (GcogenGenerator *) new_with_test (&kind, self, func, user_data, destroy);
}

GcogenGenerator *
gcogen_generator_filter_in_ (GcogenGenerator *self, GType element_type, GcogenLoop_ loop,
                             GCallback func, gpointer user_data, GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { .process = filter_run,
                                        .step = step_filter,
                                        .func = GCOGEN_STAGE_RAW_FILTER };
  GcogenStage *filter;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  filter = gcogen_stage_new (&kind, NULL, self);
  gcogen_stage_set_raw (filter, element_type, gcogen_element_type_get (G_TYPE_BOOLEAN), loop, func,
                        user_data, destroy);
  return (GcogenGenerator *) filter;
}

static GcogenStep
take_while (GcogenStage *self)
{
  gboolean answers[GCOGEN_INPUT_STEP];
  gsize count =
    gcogen_stage_call (self, MIN (gcogen_iter_count (&self->source), self->n_slots), answers);
  gboolean is_refused = count > 0 && !answers[count - 1];

  return is_refused || self->is_over ? gcogen_stage_end_after (self, count - is_refused)
                                     : gcogen_stage_pass_on (self, count);
}

GCOGEN_DEFINE_STAGE_STEP (step_take_while, take_while)

/**
 * gcogen_generator_take_while:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): replies whether to go on
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the elements before the first one that fails a test, and then closes @self.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_take_while (GcogenGenerator *self, GcogenElementFunc func, gpointer user_data,
                             GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { .process = take_while, .step = step_take_while };
  GcogenStage *stage;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  stage = new_with_test (&kind, self, func, user_data, destroy);
  stage->callback.stops_at_false = TRUE;
  return (GcogenGenerator *) stage;
}

static GcogenStage *
new_with_count (const GcogenStageKind *kind, GcogenGenerator *source, guint64 count)
{
  GcogenStage *self = gcogen_stage_new (kind, NULL, source);

  *(guint64 *) self->state = count;
  return self;
}

static inline GcogenStep
take (GcogenStage *self)
{
  guint64 *left = self->state;
  gsize count = gcogen_stage_has_one (self) ? 1 : gcogen_iter_count (&self->source);

  /* The last run must fit in the slots. */
  if (G_UNLIKELY (count >= *left) && *left <= self->n_slots)
    return gcogen_stage_end_after (self, *left);

  count = MIN (count, *left - 1);
  *left -= count;
  return gcogen_stage_pass_on (self, count);
}

GCOGEN_DEFINE_STAGE_STEP (step_take, take)

/**
 * gcogen_generator_take:
 * @self: a generator
 * @count: the most elements to give
 *
 * Gives the first elements. It starts to close @self in the pull that gets the last of them, or for
 * elements of %G_TYPE_POINTER in the next one. The end comes after the cleanup of @self, unless that is
 * a thread producer's.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_take (GcogenGenerator *self, guint64 count)
{
  static const GcogenStageKind kind = { sizeof (guint64), .process = take, .step = step_take };
  GcogenStage *stage;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);

  stage = new_with_count (&kind, self, count);
  if (count == 0)
    gcogen_stage_stop (stage);
  return (GcogenGenerator *) stage;
}

static inline GcogenStep
skip (GcogenStage *self)
{
  guint64 *left = self->state;
  gsize count = gcogen_iter_count (&self->source);
  gsize n_skipped = MIN (count, *left);

  *left -= n_skipped;
  self->source.cursor += n_skipped * self->source_size;
  return gcogen_stage_pass_on (self, count - n_skipped);
}

GCOGEN_DEFINE_STAGE_STEP (step_skip, skip)

/**
 * gcogen_generator_skip:
 * @self: a generator
 * @count: how many elements to leave out
 *
 * Gives all but the first elements.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_skip (GcogenGenerator *self, guint64 count)
{
  static const GcogenStageKind kind = { sizeof (guint64), .process = skip, .step = step_skip };

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);

  return (GcogenGenerator *) new_with_count (&kind, self, count);
}

static GcogenStep
skip_while (GcogenStage *self)
{
  gboolean *has_stopped_skipping = self->state;
  gboolean answers[GCOGEN_INPUT_STEP];
  gsize count = gcogen_iter_count (&self->source);

  if (*has_stopped_skipping)
    return gcogen_stage_pass_on (self, count);

  count = gcogen_stage_call (self, MIN (count, self->n_slots), answers);
  *has_stopped_skipping = count > 0 && !answers[count - 1];
  self->source.cursor += (count - *has_stopped_skipping) * self->source_size;
  return NULL;
}

GCOGEN_DEFINE_STAGE_STEP (step_skip_while, skip_while)

/**
 * gcogen_generator_skip_while:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): replies whether to leave an element out
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the first element that fails a test, and all after it. @func is not called for those.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_skip_while (GcogenGenerator *self, GcogenElementFunc func, gpointer user_data,
                             GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { sizeof (gboolean), .process = skip_while,
                                        .step = step_skip_while };
  GcogenStage *stage;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  stage = new_with_test (&kind, self, func, user_data, destroy);
  stage->callback.stops_at_false = TRUE;
  return (GcogenGenerator *) stage;
}

/* One at a time, so that the function sees no element that the consumer does not. */
static GcogenStep
tap (GcogenStage *self)
{
  gboolean answer;

  return gcogen_stage_pass_on (self, gcogen_stage_call (self, 1, &answer));
}

GCOGEN_DEFINE_STAGE_STEP (step_tap, tap)

/**
 * gcogen_generator_tap:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): looks at an element; it need not
 *   reply, but may fail the generator
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the same elements, and calls @func for each just before it is passed on.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_tap (GcogenGenerator *self, GcogenElementFunc func, gpointer user_data,
                      GDestroyNotify destroy)
{
  static const GcogenStageKind kind = { .process = tap, .step = step_tap };
  GcogenStage *stage;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  stage = new_with_test (&kind, self, func, user_data, destroy);
  stage->callback.needs_no_answer = TRUE;
  return (GcogenGenerator *) stage;
}
