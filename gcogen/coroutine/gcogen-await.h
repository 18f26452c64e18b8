/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-frame.h>

G_BEGIN_DECLS

/**
 * GCOGEN_ASYNC:
 * @co: the calling coroutine
 *
 * The last three arguments of a GIO-style `_async` call: the cancellable, the callback and its data.
 * Follow the call at once with gcogen_await().
 */
#define GCOGEN_ASYNC(co) GCOGEN_CANCELLABLE (co), GCOGEN_CALLBACK (co)

/**
 * GCOGEN_CANCELLABLE:
 * @co: the calling coroutine
 *
 * The cancellable of GCOGEN_ASYNC() alone, to go with GCOGEN_CALLBACK(). It is for that one call: it is
 * cancelled if the coroutine should stop before the call has called back, and never afterwards.
 *
 * Since: 1.1
 */
#define GCOGEN_CANCELLABLE(co) gcogen_await_get_cancellable_ (co)

/**
 * GCOGEN_CALLBACK:
 * @co: the calling coroutine
 *
 * Like GCOGEN_ASYNC(), without the cancellable, for a function that takes that elsewhere. Give
 * it GCOGEN_CANCELLABLE() there.
 */
#define GCOGEN_CALLBACK(co) gcogen_await_callback_, gcogen_await_prepare_ (co)

/**
 * GcogenBlockingFunc: (skip)
 * @user_data: the data given to gcogen_await_thread()
 * @cancellable: is cancelled if the coroutine should stop
 * @error: where to put the reason for failing
 *
 * A function that may block.
 *
 * Returns: %FALSE if it has set @error
 */
typedef gboolean (*GcogenBlockingFunc) (gpointer user_data, GCancellable *cancellable,
                                        GError **error);

GCOGEN_API
GAsyncResult *gcogen_await (GcogenCoroutine *co);

GCOGEN_API
gboolean gcogen_await_thread (GcogenCoroutine *co, GcogenBlockingFunc func, gpointer user_data,
                              GError **error);

GCOGEN_API
gboolean gcogen_sleep (GcogenCoroutine *co, GTimeSpan delay, GError **error);

GCOGEN_API
gboolean gcogen_need_preempt (GcogenCoroutine *co);

GCOGEN_API
gboolean gcogen_maybe_preempt (GcogenCoroutine *co, GError **error);

GCOGEN_API
gint64 gcogen_timeout_begin (GcogenCoroutine *co, GTimeSpan timeout);

GCOGEN_API
void gcogen_timeout_end (GcogenCoroutine *co, gint64 outer, GError **error);

GCOGEN_API
void gcogen_shield_begin (GcogenCoroutine *co);

GCOGEN_API
void gcogen_shield_end (GcogenCoroutine *co);

#ifndef __GTK_DOC_IGNORE__
#ifndef __GI_SCANNER__

GCOGEN_API
GCancellable *gcogen_await_get_cancellable_ (GcogenCoroutine *co);

GCOGEN_API
gpointer gcogen_await_prepare_ (GcogenCoroutine *co);

GCOGEN_API
void gcogen_await_callback_ (GObject *source, GAsyncResult *result, gpointer user_data);

#endif
#endif

G_END_DECLS
