/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-coroutine-private.h>

/**
 * SECTION:gcogen-frame
 * @title: Frames
 * @short_description: The macros of stackless coroutines
 *
 * A frame keeps its state in a struct, and returns to its caller each time that it stops. Local
 * variables do not outlast a yield, an await or a call.
 *
 * When its generator is closed, a frame that is at a yield does not go on. Its cleanup is the clear
 * function of its state.
 */

GcogenStep
gcogen_frame_return_ (GcogenCoroutine *co, GError *error)
{
  GcogenCoro *self = (GcogenCoro *) co;

  if (error == NULL && co->state != gcogen_coro_get_root (self))
    {
      gcogen_coro_pop_frame (self);
      return NULL;
    }

  if (G_UNLIKELY (error != NULL))
    gcogen_coro_set_error (self, error);
  co->point = 0;
  self->status = GCOGEN_CORO_RETURNED;
  return NULL;
}

gpointer
gcogen_frame_push_ (GcogenCoroutine *co, gint32 point, GCallback func, gsize size,
                    GDestroyNotify clear)
{
  GcogenCaller *caller;

  co->point = point;
  g_return_val_if_fail (func != NULL && size <= GCOGEN_MAX_STATE_SIZE, NULL);

  caller = gcogen_pool_alloc (sizeof *caller + size);
  *caller = (GcogenCaller){ co->step, co->state, clear, point, sizeof *caller + size };
  co->step = (GcogenFrameFunc) func;
  co->state = caller + 1;
  co->point = 0;
  return co->state;
}
