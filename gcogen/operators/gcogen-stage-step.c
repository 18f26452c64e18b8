/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the steps of all stages use. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/operators/gcogen-stage-private.h>

typedef struct
{
  GcogenStage *stage;
  gsize count;
  guint8 *results;
} Call;

void
gcogen_stage_clear_slots (GcogenStage *self)
{
  gsize n_owned = self->n_owned;

  self->n_owned = 0;
  gcogen_element_type_clear (self->type, self->slots, n_owned);
}

static GcogenStep
refuse_step (GcogenCoroutine *handle, gpointer stage)
{
  return NULL;
}

void
gcogen_stage_take_usual_steps (GcogenStage *self)
{
  self->single = NULL;
  self->handle.step = self->is_over ? refuse_step : self->kind->step;
}

void
gcogen_stage_stop (GcogenStage *self)
{
  self->is_over = TRUE;
  gcogen_stage_take_usual_steps (self);
  gcogen_consumer_disarm (gcogen_iter_get_consumer (&self->source));
}

GcogenStep
gcogen_stage_end_after (GcogenStage *self, gsize count)
{
  self->last = (GcogenRun) { self->source.cursor, count };
  gcogen_stage_stop (self);
  return NULL;
}

static gsize
call_raw (GcogenStage *self, gsize count, guint8 *results)
{
  const GcogenCallback *callback = &self->callback;
  const guint8 *elements = self->source.cursor;
  GcogenCalls_ calls = {
    .func = callback->func,
    .data = callback->data,
    .preempt = self->handle.preempt,
    .error = &self->error,
    .element = elements,
    .limit = elements + count * self->source_size,
    .element_size = self->source_size,
    .result_size = callback->result_type->size,
  };
  gsize done = 0;
  gboolean ok;

  do
    {
      ok = self->loop (&calls, results + done * calls.result_size);
      done = gcogen_element_count (callback->argument_type, calls.element - elements);
    }
  while (ok && done < count && !gcogen_slice_is_over ((GcogenSlice *) self->handle.preempt));

  if (!ok)
    gcogen_callback_ensure_error (&self->error);
  return done;
}

static void
call_on_values (gpointer data)
{
  Call *call = data;
  GcogenStage *self = call->stage;

  call->count =
    gcogen_callback_run (&self->callback, (GcogenSlice *) self->handle.preempt, self->source.cursor,
                         NULL, call->count, call->results, &self->error);
}

gsize
gcogen_stage_call (GcogenStage *self, gsize count, gpointer results)
{
  Call call = { self, count, results };

  if (self->loop != NULL)
    call.count = call_raw (self, count, results);
  else
    gcogen_hop (call_on_values, &call);

  if (G_UNLIKELY (self->error != NULL))
    gcogen_stage_stop (self);
  return call.count;
}
