/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/coroutine/gcogen-coroutine.h>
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
 */
typedef gboolean (*GcogenRawFilterFunc) (gconstpointer element, gpointer user_data, GError **error);

GCOGEN_API
GcogenGenerator *gcogen_generator_map (GcogenGenerator *self, GType result_type,
                                       GcogenElementFunc func, gpointer user_data,
                                       GDestroyNotify destroy);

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
GcogenGenerator *gcogen_generator_take (GcogenGenerator *self, guint64 count);

GCOGEN_API
GcogenGenerator *gcogen_generator_take_while (GcogenGenerator *self, GcogenElementFunc func,
                                              gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_skip (GcogenGenerator *self, guint64 count);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_skip_while (GcogenGenerator *self, GcogenElementFunc func,
                                              gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_distinct (GcogenGenerator *self, GcogenElementFunc key_func,
                                            gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_tap (GcogenGenerator *self, GcogenElementFunc func,
                                       gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_scan (GcogenGenerator *self, GType result_type,
                                        const GValue *initial, GcogenPairFunc func,
                                        gpointer user_data, GDestroyNotify destroy);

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

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_group_adjacent (GcogenGenerator *self, GcogenElementFunc key_func,
                                                  gpointer user_data, GDestroyNotify destroy);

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

#ifndef __GI_SCANNER__
#ifndef __GTK_DOC_IGNORE__

/* The loop around a raw function is compiled into the caller's own program. From there the call is a
 * near one, which a processor makes faster, or the function is inlined. */
typedef struct
{
  GCallback func;
  gpointer data;
  const gsize *preempt;
  GError **error;
  const guint8 *element;
  const guint8 *limit;
  gsize element_size;
  gsize result_size;
} GcogenCalls_;

/* Makes at least one call, and moves the element on. Returns FALSE if a call has failed. */
typedef gboolean (*GcogenLoop_) (GcogenCalls_ *calls, guint8 *result);

GCOGEN_API
GcogenGenerator *gcogen_generator_map_in_ (GcogenGenerator *self, GType element_type,
                                           GType result_type, GcogenLoop_ loop, GCallback func,
                                           gpointer user_data, GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_generator_filter_in_ (GcogenGenerator *self, GType element_type,
                                              GcogenLoop_ loop, GCallback func, gpointer user_data,
                                              GDestroyNotify destroy);

#define GCOGEN_DEFINE_LOOP_(name, succeeds)                                                        \
  static inline gboolean name (GcogenCalls_ *calls, guint8 *result)                                \
  {                                                                                                \
    const GcogenCalls_ c = *calls;                                                                 \
    const guint8 *element = c.element;                                                             \
    gboolean ok;                                                                                   \
    while (                                                                                        \
      GCOGEN_USUALLY_ (ok = (succeeds))                                                            \
      && GCOGEN_USUALLY_ (((guintptr) (element += c.element_size) | GCOGEN_READ_FLAG_ (c.preempt)) \
                          < (guintptr) c.limit))                                                   \
      result += c.result_size;                                                                     \
    calls->element = element;                                                                      \
    return ok;                                                                                     \
  }

#define GCOGEN_DEFINE_MAP_LOOP_(name, func)                                                        \
  GCOGEN_DEFINE_LOOP_ (name, (func) (element, result, c.data, c.error) != FALSE)
#define GCOGEN_DEFINE_FILTER_LOOP_(name, func)                                                     \
  GCOGEN_DEFINE_LOOP_ (                                                                            \
    name, (*(gboolean *) (gpointer) result = (func) (element, c.data, c.error), *c.error == NULL))

GCOGEN_DEFINE_MAP_LOOP_ (gcogen_map_loop_, (GcogenRawMapFunc) c.func)
GCOGEN_DEFINE_FILTER_LOOP_ (gcogen_filter_loop_, (GcogenRawFilterFunc) c.func)

#endif

/**
 * gcogen_generator_map_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads
 * @result_type: the type that it writes
 * @func: makes the result for an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Turns each element into another, with no #GValue between. If the elements are not of @element_type,
 * the first pull fails with %G_IO_ERROR_INVALID_ARGUMENT. A floating result is sunk.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ GcogenGenerator *
gcogen_generator_map_raw (GcogenGenerator *self, GType element_type, GType result_type,
                          GcogenRawMapFunc func, gpointer user_data, GDestroyNotify destroy)
{
  return gcogen_generator_map_in_ (self, element_type, result_type, gcogen_map_loop_,
                                   (GCallback) func, user_data, destroy);
}

/**
 * gcogen_generator_filter_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads
 * @func: tells whether an element passes
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives only the elements that pass a test, with no #GValue between. If they are not of @element_type,
 * the first pull fails with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.0
 */
GCOGEN_INLINE_ GcogenGenerator *
gcogen_generator_filter_raw (GcogenGenerator *self, GType element_type, GcogenRawFilterFunc func,
                             gpointer user_data, GDestroyNotify destroy)
{
  return gcogen_generator_filter_in_ (self, element_type, gcogen_filter_loop_, (GCallback) func,
                                      user_data, destroy);
}

/**
 * GCOGEN_DEFINE_MAP:
 * @name: the name of the static function to define
 * @func: a #GcogenRawMapFunc, best defined above in the same file
 * @element_type: the type that @func reads
 * @result_type: the type that it writes
 *
 * Defines `GcogenGenerator *name (GcogenGenerator *source, gpointer user_data, GDestroyNotify destroy)`.
 * It does what gcogen_generator_map_raw() does, in a loop of its own into which the compiler can
 * inline @func. Use no semicolon.
 *
 * Since: 1.0
 */
#define GCOGEN_DEFINE_MAP(name, func, element_type, result_type)                                   \
  GCOGEN_DEFINE_MAP_LOOP_ (name##_loop_, func)                                                     \
  static GcogenGenerator *name (GcogenGenerator *source, gpointer user_data,                       \
                                GDestroyNotify destroy)                                            \
  {                                                                                                \
    return gcogen_generator_map_in_ (source, (element_type), (result_type), name##_loop_,          \
                                     (GCallback) (func), user_data, destroy);                      \
  }

/**
 * GCOGEN_DEFINE_FILTER:
 * @name: the name of the static function to define
 * @func: a #GcogenRawFilterFunc, best defined above in the same file
 * @element_type: the type that @func reads
 *
 * Defines `GcogenGenerator *name (GcogenGenerator *source, gpointer user_data, GDestroyNotify destroy)`.
 * It does what gcogen_generator_filter_raw() does, in a loop of its own into which the compiler can
 * inline @func. Use no semicolon.
 *
 * Since: 1.0
 */
#define GCOGEN_DEFINE_FILTER(name, func, element_type)                                             \
  GCOGEN_DEFINE_FILTER_LOOP_ (name##_loop_, func)                                                  \
  static GcogenGenerator *name (GcogenGenerator *source, gpointer user_data,                       \
                                GDestroyNotify destroy)                                            \
  {                                                                                                \
    return gcogen_generator_filter_in_ (source, (element_type), name##_loop_, (GCallback) (func),  \
                                        user_data, destroy);                                       \
  }

#endif

G_END_DECLS
