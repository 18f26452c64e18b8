/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-operators
 * @title: Operators
 * @short_description: Generators made from other generators
 *
 * An operator takes a reference on its sources, and becomes their one consumer. It pulls only when
 * it is pulled, and has no stack or thread of its own. When it ends, fails or is closed, it closes
 * its sources, and frees its function's data.
 *
 * An error, from a source or from a function, comes after the elements before it. A source of the
 * wrong type fails the first pull with %G_IO_ERROR_INVALID_ARGUMENT. A chain of more than 1,000
 * generators fails it with %G_IO_ERROR_WOULD_RECURSE.
 *
 * Times are in microseconds, on the clock of the consumer's scheduler.
 */

/**
 * GcogenRawMapFunc: (skip)
 * @element: the address of the element, borrowed for the call
 * @result: uninitialised memory for an element that owns what it points to
 * @user_data: the data that came with the function
 * @error: where to put the reason for failing
 *
 * Works out a result from one element, with no #GValue between.
 *
 * Returns: %TRUE if it has set @result; %FALSE if it has set @error
 */
typedef gboolean (*GcogenRawMapFunc) (gconstpointer element, gpointer result, gpointer user_data,
                                      GError **error);

/**
 * GcogenRawFilterFunc: (skip)
 * @element: the address of the element, borrowed for the call
 * @user_data: the data that came with the function
 * @error: where to put a reason to fail the generator
 *
 * Tests one element, with no #GValue between.
 *
 * Returns: whether the element passes
 */
typedef gboolean (*GcogenRawFilterFunc) (gconstpointer element, gpointer user_data, GError **error);

GCOGEN_API
GcogenGenerator *gcogen_generator_map (GcogenGenerator *self, GType result_type,
                                       GcogenElementFunc func, gpointer user_data,
                                       GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_map_raw (GcogenGenerator *self, GType element_type,
                                           GType result_type, GcogenRawMapFunc func,
                                           gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_parallel_map (GcogenGenerator *self, GType result_type,
                                                GcogenScheduler *scheduler, guint max_jobs,
                                                guint max_ahead, GcogenElementFunc func,
                                                gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_parallel_map_raw (GcogenGenerator *self, GType element_type,
                                                    GType result_type, GcogenScheduler *scheduler,
                                                    guint max_jobs, guint max_ahead,
                                                    GcogenRawMapFunc func, gpointer user_data,
                                                    GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_filter (GcogenGenerator *self, GcogenElementFunc func,
                                          gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_filter_raw (GcogenGenerator *self, GType element_type,
                                              GcogenRawFilterFunc func, gpointer user_data,
                                              GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_take (GcogenGenerator *self, guint64 count);

GCOGEN_API
GcogenGenerator *gcogen_generator_take_while (GcogenGenerator *self, GcogenElementFunc func,
                                              gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_skip (GcogenGenerator *self, guint64 count);

GCOGEN_API
GcogenGenerator *gcogen_generator_concat (GcogenGenerator *self, GcogenGenerator **others,
                                          gsize n_others);

GCOGEN_API
GcogenGenerator *gcogen_generator_merge (GcogenGenerator *self, GcogenGenerator **others,
                                         gsize n_others);

GCOGEN_API
GcogenGenerator *gcogen_generator_zip (GcogenGenerator *self, GcogenGenerator *other,
                                       GType result_type, GcogenPairFunc func, gpointer user_data,
                                       GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_flat_map (GcogenGenerator *self, GType result_type,
                                            GcogenElementFunc func, gpointer user_data,
                                            GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_switch_to_latest (GcogenGenerator *self, GType result_type,
                                                    GcogenElementFunc func, gpointer user_data,
                                                    GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_chunk (GcogenGenerator *self, guint count);

GCOGEN_API
GcogenGenerator *gcogen_generator_chunk_timed (GcogenGenerator *self, guint count,
                                               GTimeSpan first_delay, GTimeSpan delay);

GCOGEN_API
GcogenGenerator *gcogen_generator_buffer (GcogenGenerator *self, GcogenBuffer *buffer);

GCOGEN_API
GcogenGenerator *gcogen_generator_throttle (GcogenGenerator *self, GTimeSpan interval);

GCOGEN_API
GcogenGenerator *gcogen_generator_debounce (GcogenGenerator *self, GTimeSpan delay);

GCOGEN_API
GcogenGenerator *gcogen_generator_timeout (GcogenGenerator *self, GTimeSpan timeout);

GCOGEN_API
GcogenStatus gcogen_generator_next_timeout (GcogenGenerator *self, GTimeSpan timeout,
                                            const GValue **value, GCancellable *cancellable,
                                            GError **error);

G_END_DECLS
