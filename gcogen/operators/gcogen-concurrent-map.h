/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-coroutine.h>
#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-concurrent-map
 * @title: The concurrent map
 * @short_description: A map whose function awaits
 *
 * For work that waits, such as a request for each element. Several calls are under way at a time, all
 * on the consumer's thread. For work that computes or blocks, use gcogen_generator_parallel_map().
 */

/**
 * GcogenConcurrentFlags:
 * @GCOGEN_CONCURRENT_NONE: results come in the order of their elements
 * @GCOGEN_CONCURRENT_UNORDERED: each result comes as soon as it is there
 *
 * How gcogen_generator_concurrent_map() orders its results.
 *
 * Since: 1.1
 */
typedef enum /*< flags >*/
{
  GCOGEN_CONCURRENT_NONE = 0,
  GCOGEN_CONCURRENT_UNORDERED = 1 << 0,
} GcogenConcurrentFlags;

/**
 * GcogenAsyncElementFunc:
 * @value: the element, which is valid until the answer
 * @reply: takes the result, or an error; keep it with gcogen_reply_ref() to answer later
 * @cancellable: is cancelled once the result is no longer wanted
 * @user_data: the data that came with the function
 *
 * Starts to work out a result from one element, and must not block. It answers once, from any thread,
 * even if it has been cancelled. The thread-default context is the one to start GIO-style calls on.
 *
 * Since: 1.1
 */
typedef void (*GcogenAsyncElementFunc) (const GValue *value, GcogenReply *reply,
                                        GCancellable *cancellable, gpointer user_data);

/**
 * GcogenFiberMapFunc: (skip)
 * @co: the fiber of this call, for its awaits; it must not yield
 * @element: the address of the element, borrowed for the call
 * @result: uninitialised memory for an element that owns what it points to
 * @user_data: the data that came with the function
 * @error: where to put the reason for failing
 *
 * Works out a result from one element, and may await.
 *
 * Returns: %TRUE if it has set @result; %FALSE if it has set @error
 *
 * Since: 1.1
 */
typedef gboolean (*GcogenFiberMapFunc) (GcogenCoroutine *co, gconstpointer element, gpointer result,
                                        gpointer user_data, GError **error);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_concurrent_map (GcogenGenerator *self, GType result_type,
                                                  guint max_jobs, GcogenConcurrentFlags flags,
                                                  GcogenAsyncElementFunc func, gpointer user_data,
                                                  GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_concurrent_map_raw (GcogenGenerator *self, GType element_type,
                                                      GType result_type, guint max_jobs,
                                                      GcogenConcurrentFlags flags,
                                                      GcogenFiberMapFunc func, gpointer user_data,
                                                      GDestroyNotify destroy);

G_END_DECLS
