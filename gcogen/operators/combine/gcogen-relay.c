/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/combine/gcogen-relay-private.h>
#include <gcogen/operators/gcogen-stage-private.h>

static GcogenStep
step (GcogenCoroutine *handle, gpointer data)
{
  GcogenRelay *self = data;
  GcogenIter *source = self->source;
  GcogenStep run = NULL;

  handle->point = GCOGEN_POINT_RUNNING_;
  if (G_LIKELY (source != NULL && gcogen_iter_step (source)))
    {
      run = source->cursor;
      handle->run_length = source->limit - source->cursor;
      source->cursor = source->limit;
    }
  handle->point = 0;
  return gcogen_stage_return (self, run);
}

static gboolean
is_running (gpointer data)
{
  return ((GcogenRelay *) data)->handle.point == GCOGEN_POINT_RUNNING_;
}

static void
interrupt (gpointer data)
{
  ((GcogenRelay *) data)->source = NULL;
}

gpointer
gcogen_relay_new (GType subclass, GType element_type)
{
  static const GcogenStateFuncs funcs = { .is_running = is_running, .interrupt = interrupt };
  GcogenRelay *self = gcogen_base_generator_new_with_funcs (
    subclass, gcogen_element_type_get (element_type), &funcs, NULL);

  self->handle.step = step;
  self->handle.state = self;
  return self;
}

void
gcogen_relay_offer (GcogenRelay *self, GcogenIter *source, GcogenWaiter *waiter)
{
  if (source->direct == NULL || gcogen_iter_is_flushed (source))
    return;
  self->source = source;
  self->handle.suspend = source->direct->suspend;
  gcogen_state_offer_steps (waiter, &self->handle);
}
