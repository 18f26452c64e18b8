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
    return gcogen_coro_pop_frame (self);

  if (G_UNLIKELY (error != NULL))
    gcogen_coro_set_error (self, error);
  co->point = 0;
  self->status = GCOGEN_CORO_RETURNED;
  return NULL;
}

static inline gpointer
enter (GcogenCoroutine *co, gint32 point, GCallback func, gsize size, GDestroyNotify clear,
       GcogenCaller *caller)
{
  *caller = (GcogenCaller) { co->step, co->state, clear, point, sizeof *caller + size };
  co->step = (GcogenFrameFunc) func;
  co->state = caller + 1;
  co->point = 0;
  return co->state;
}

G_GNUC_NO_INLINE static gpointer
push_slowly (GcogenCoroutine *co, gint32 point, GCallback func, gsize size, GDestroyNotify clear)
{
  co->point = point;
  g_return_val_if_fail (func != NULL && size <= GCOGEN_MAX_STATE_SIZE, NULL);

  return enter (co, point, func, size, clear, gcogen_pool_alloc (sizeof (GcogenCaller) + size));
}

gpointer
gcogen_frame_push_ (GcogenCoroutine *co, gint32 point, GCallback func, gsize size,
                    GDestroyNotify clear)
{
  GcogenCaller *caller = NULL;

  if (G_LIKELY (func != NULL && size <= GCOGEN_POOL_MAX_SMALL))
    caller = gcogen_pool_try_alloc (sizeof *caller + size);
  return G_LIKELY (caller != NULL) ? enter (co, point, func, size, clear, caller)
                                   : push_slowly (co, point, func, size, clear);
}
