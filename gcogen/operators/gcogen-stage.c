/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/gcogen-stage-private.h>

#define MAX_SLOT_BYTES 16384

/* The elements are made our own, so that the source can close now. Only a bare pointer cannot be, and
 * keeps the source open until the next pull. */
static GcogenStatus
lend_last (GcogenStage *self, GcogenWaiter *waiter, GcogenRun *run)
{
  *run = self->last;
  self->last.n_elements = 0;
  if (self->type->fundamental == G_TYPE_POINTER)
    return GCOGEN_STATUS_READY;

  gcogen_element_type_keep (self->type, self->slots, run->elements, run->n_elements,
                            gcogen_iter_can_move (&self->source));
  self->n_owned = run->n_elements;
  *run = (GcogenRun) { self->slots, run->n_elements, GCOGEN_RUN_OWNED };
  gcogen_iter_close (&self->source, waiter);
  return GCOGEN_STATUS_READY;
}

static gboolean
is_running (gpointer data)
{
  return ((GcogenStage *) data)->handle.point == GCOGEN_POINT_RUNNING_;
}

static const GcogenStateFuncs state_funcs = { .is_running = is_running,
                                              .interrupt = (GDestroyNotify) gcogen_stage_stop };

/* It holds until the next whole pull, and any step copes with any run. */
static void
choose_step (GcogenStage *self)
{
  GcogenCoroutine *direct = self->source.direct;
  GcogenStage *upstream =
    gcogen_state_get_data (gcogen_iter_get_consumer (&self->source)->state, &state_funcs);

  if (self->is_over)
    return;
  self->handle.suspend = direct != NULL ? direct->suspend : NULL;
  self->single = NULL;
  self->handle.step = direct != NULL && gcogen_stage_has_one (self)
                        ? gcogen_stage_choose_single_step (self, upstream)
                        : self->kind->step;
}

static GcogenStatus
stage_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenStage *self = (GcogenStage *) generator;
  GcogenConsumer *source = gcogen_iter_get_consumer (&self->source);
  GcogenStatus status;
  GcogenStep elements;

  gcogen_stage_clear_slots (self);
  if (G_UNLIKELY (self->slots == NULL))
    self->slots = gcogen_pool_alloc (self->n_slots * self->type->size);
  if (self->is_over)
    return self->last.n_elements > 0 ? lend_last (self, waiter, run)
                                     : gcogen_end_with (&self->error, error);

  status = gcogen_consumer_poll (source, waiter);
  if (status == GCOGEN_STATUS_ERROR)
    gcogen_consumer_take_error (source, error);
  if (status != GCOGEN_STATUS_READY)
    return status;

  self->handle.preempt = &gcogen_waiter_get_slice (waiter)->over;
  self->thread = gcogen_waiter_get_slice (waiter)->thread;
  choose_step (self);
  elements = source->cursor < source->limit ? self->kind->process (self) : NULL;
  if (self->last.n_elements > 0)
    return lend_last (self, waiter, run);

  run->elements = (gpointer) elements;
  run->n_elements =
    elements != NULL ? gcogen_element_count (self->type, self->handle.run_length) : 0;
  run->flags = source->run_flags;
  if (self->kind->runs != GCOGEN_STAGE_PASSES_ON)
    run->flags = (run->flags & ~GCOGEN_RUN_OWNED)
                 | (self->kind->runs == GCOGEN_STAGE_OWNS ? GCOGEN_RUN_OWNED : 0);

  /* Only the last part of a flushed run is flushed, which a step could not say. */
  if (source->cursor < source->limit)
    run->flags &= ~GCOGEN_RUN_FLUSHED;
  if ((source->run_flags & GCOGEN_RUN_FLUSHED) == 0)
    gcogen_state_offer_steps (waiter, &self->handle);
  return GCOGEN_STATUS_READY;
}

static gboolean
stage_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenStage *self = (GcogenStage *) generator;

  gcogen_stage_clear_slots (self);
  if (!gcogen_iter_close (&self->source, waiter))
    return FALSE;

  if (self->kind->clear != NULL)
    self->kind->clear (self);
  g_clear_pointer (&self->reply, gcogen_reply_unref);
  gcogen_callback_clear (&self->callback);
  if (self->slots != NULL)
    gcogen_pool_free (self->slots, self->n_slots * self->type->size);
  if (self->state != NULL)
    gcogen_pool_free (self->state, self->kind->state_size);
  g_clear_error (&self->error);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenStage, gcogen_stage, stage_pull, stage_close)

GcogenStage *
gcogen_stage_new (const GcogenStageKind *kind, const GcogenElementType *type,
                  GcogenGenerator *source)
{
  const GcogenElementType *source_type =
    gcogen_state_get_element_type (gcogen_generator_get_state (source));
  GcogenStage *self = gcogen_base_generator_new_with_funcs (
    gcogen_stage_get_type (), type != NULL ? type : source_type, &state_funcs, NULL);

  gcogen_iter_init (&self->source, source);
  gcogen_iter_get_consumer (&self->source)->passes_runs_on = TRUE;
  self->handle.step = kind->step;
  self->handle.state = self;
  self->kind = kind;
  self->type = type != NULL ? type : source_type;
  self->source_size = source_type->size;
  self->n_slots = CLAMP (MAX_SLOT_BYTES / self->type->size, 1, GCOGEN_INPUT_STEP);
  if (kind->state_size > 0)
    self->state = memset (gcogen_pool_alloc (kind->state_size), 0, kind->state_size);
  return self;
}

void
gcogen_stage_set_callback (GcogenStage *self, const GcogenElementType *result_type, GCallback func,
                           gpointer data, GDestroyNotify destroy)
{
  self->callback = (GcogenCallback) { func, data, destroy,
                                      gcogen_iter_get_element_type (&self->source), result_type };
}

void
gcogen_stage_set_raw (GcogenStage *self, GType element_type, const GcogenElementType *result_type,
                      GcogenLoop_ loop, GCallback func, gpointer data, GDestroyNotify destroy)
{
  gcogen_stage_set_callback (self, result_type, func, data, destroy);
  self->loop = loop;
  if (!gcogen_check_element_type (self->callback.argument_type, element_type, &self->error))
    gcogen_stage_stop (self);
}
