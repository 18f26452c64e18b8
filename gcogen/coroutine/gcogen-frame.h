/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-coroutine.h>

G_BEGIN_DECLS

/**
 * GCOGEN_BEGIN:
 * @co: the coroutine
 *
 * Opens the body of a #GcogenFrameFunc. It is a `switch` that jumps to where the frame stopped, so
 * the body must not yield or await inside a `switch` of its own.
 */
#define GCOGEN_BEGIN(co)                                                                           \
  GcogenOutlet_ gcogen_outlet_ = gcogen_get_frame_outlet_ (co);                                    \
  switch (gcogen_frame_enter_ (co))                                                                \
    {                                                                                              \
    default:

/**
 * GCOGEN_END:
 * @co: the coroutine
 *
 * Closes the body of a #GcogenFrameFunc, and returns from it.
 */
#define GCOGEN_END(co)                                                                             \
  }                                                                                                \
  GCOGEN_RETURN (co)

/**
 * GCOGEN_RETURN:
 * @co: the coroutine
 *
 * Ends a frame early. Use it in place of `return`, after GCOGEN_BEGIN().
 */
#define GCOGEN_RETURN(co) GCOGEN_FAIL (co, NULL)

/**
 * GCOGEN_FAIL:
 * @co: the coroutine
 * @error: a #GError, which it takes
 *
 * Ends a frame with an error, along with the frames that called it. Use it after GCOGEN_BEGIN().
 */
#define GCOGEN_FAIL(co, error)                                                                     \
  return (gcogen_leave_outlet_ (gcogen_outlet_), gcogen_frame_return_ ((co), (error)))

/**
 * GCOGEN_AWAIT:
 * @co: the coroutine
 * @...: a statement with one await in it, such as `ok = gcogen_sleep (co, delay, &error)`
 *
 * Awaits in a frame. The statement runs again after each wake until the await is over, so its
 * arguments must come from the frame's state and have no side effects. Its results may go to local
 * variables.
 */
#define GCOGEN_AWAIT(co, ...) GCOGEN_AWAIT_AT_ (co, __COUNTER__ + 1, __VA_ARGS__)

/**
 * GCOGEN_CALL:
 * @co: the coroutine
 * @body: a GCOGEN_FRAME()
 *
 * Runs another frame to its end, as part of the same coroutine. What it yields goes straight to the
 * consumer, at a cost that does not grow with depth, and no stack is used however deep the calls go.
 */
#define GCOGEN_CALL(co, body) GCOGEN_CALL_AT_ (co, __COUNTER__ + 1, body)

#ifndef __GTK_DOC_IGNORE__
#ifndef __GI_SCANNER__

#define GCOGEN_POINT_RUNNING_ (-1)
#define GCOGEN_AWAITING_SUSPENDED_ 1
#define GCOGEN_AWAITING_RESUMED_ 2

#define GCOGEN_AWAIT_AT_(co, at, ...)                                                              \
  do                                                                                               \
    {                                                                                              \
      __VA_ARGS__;                                                                                 \
      if (GCOGEN_USUALLY_ (!gcogen_frame_is_suspended_ (co)))                                      \
        break;                                                                                     \
      gcogen_leave_outlet_ (gcogen_outlet_);                                                       \
      (co)->point = (at);                                                                          \
      return NULL;                                                                                 \
    case (at):;                                                                                    \
    }                                                                                              \
  while (1)

#define GCOGEN_CALL_AT_(co, at, body)                                                              \
  do                                                                                               \
    {                                                                                              \
      gcogen_leave_outlet_ (gcogen_outlet_);                                                       \
      return gcogen_frame_call_ ((co), (at), (body));                                              \
    case (at):;                                                                                    \
    }                                                                                              \
  while (0)

GCOGEN_API
GcogenStep gcogen_frame_return_ (GcogenCoroutine *co, GError *error);

GCOGEN_API
gpointer gcogen_frame_push_ (GcogenCoroutine *co, gint32 point, GCallback func, gsize size,
                             GDestroyNotify clear);

GCOGEN_INLINE_ gint32
gcogen_frame_enter_ (GcogenCoroutine *co)
{
  gint32 point = co->point;

  co->point = GCOGEN_POINT_RUNNING_;
  return point;
}

GCOGEN_INLINE_ gboolean
gcogen_frame_is_suspended_ (GcogenCoroutine *co)
{
  if (GCOGEN_USUALLY_ (co->awaiting == 0))
    return FALSE;
  if (co->awaiting == GCOGEN_AWAITING_SUSPENDED_)
    return TRUE;
  co->awaiting = 0;
  return FALSE;
}

GCOGEN_INLINE_ GcogenStep
gcogen_frame_call_ (GcogenCoroutine *co, gint32 point, GcogenBody body)
{
  gpointer state = gcogen_frame_push_ (
    co, point, body.kind == GCOGEN_KIND_FRAME_ ? body.func : NULL, body.size, body.clear);

  if (GCOGEN_USUALLY_ (state != NULL && body.kind == GCOGEN_KIND_FRAME_))
    __builtin_memcpy (state, body.data, body.size);
  return NULL;
}

#endif
#endif

G_END_DECLS
