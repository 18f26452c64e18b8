/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-operators.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-chain
 * @title: Chains
 * @short_description: A pipeline as one expression, in C
 *
 * Each operator takes its own reference on its source, so a pipeline that is written call by call
 * needs a variable for each stage. GCOGEN_CHAIN() hands each stage on to the next instead.
 */

/**
 * GCOGEN_CHAIN:
 * @source: (transfer full): a generator
 * @...: the stages, in order: each a GCOGEN_FILTER(), a GCOGEN_MAP() or a GCOGEN_THEN()
 *
 * Applies each stage to the generator before it. The result is the last generator, which you own. It
 * holds the only references to the others, so dropping it closes them all.
 *
 * Since: 1.1
 */
#define GCOGEN_CHAIN(source, ...)                                                                  \
  __extension__ ({                                                                                 \
    GcogenGenerator *gcogen_chain_ = (source);                                                     \
    __VA_ARGS__;                                                                                   \
    gcogen_chain_;                                                                                 \
  })

/**
 * GCOGEN_THEN:
 * @...: an operator, such as `gcogen_generator_take`, and its arguments after the source
 *
 * A stage of GCOGEN_CHAIN() for any function that makes a generator from its first argument, and
 * does not take over the reference to that.
 *
 * Since: 1.1
 */
#define GCOGEN_THEN(...) gcogen_chain_hand_on_ (&gcogen_chain_, GCOGEN_CHAIN_APPLY_ (__VA_ARGS__))

/**
 * GCOGEN_FILTER:
 * @...: a #GcogenRawFilterFunc or a #GcogenElementFunc; then, if it needs them, its data and a
 *   #GDestroyNotify for that
 *
 * A stage of GCOGEN_CHAIN() that keeps the elements which pass a test. A raw function gets the address
 * of an element of whatever type the stage before gives.
 *
 * Since: 1.1
 */
#define GCOGEN_FILTER(...) GCOGEN_CHAIN_FILTER_ (__VA_ARGS__, NULL, NULL, NULL)

/**
 * GCOGEN_MAP:
 * @result_type: the type of the results
 * @...: a #GcogenRawMapFunc or a #GcogenElementFunc; then, if it needs them, its data and a
 *   #GDestroyNotify for that
 *
 * A stage of GCOGEN_CHAIN() that turns each element into another. A raw function gets the address of
 * an element of whatever type the stage before gives.
 *
 * Since: 1.1
 */
#define GCOGEN_MAP(result_type, ...) GCOGEN_CHAIN_MAP_ (result_type, __VA_ARGS__, NULL, NULL, NULL)

#ifndef __GI_SCANNER__
#ifndef __GTK_DOC_IGNORE__

#define GCOGEN_CHAIN_APPLY_(make, ...) make (gcogen_chain_, ##__VA_ARGS__)
#define GCOGEN_CHAIN_FILTER_(func, data, destroy, ...)                                             \
  GCOGEN_THEN (GCOGEN_CHAIN_PICK_ (func, gcogen_generator_filter, gcogen_chain_filter_), func,     \
               data, destroy)
#define GCOGEN_CHAIN_MAP_(type, func, data, destroy, ...)                                          \
  GCOGEN_THEN (GCOGEN_CHAIN_PICK_ (func, gcogen_generator_map, gcogen_chain_map_), type, func,     \
               data, destroy)

#ifdef __cplusplus
extern "C++"
{
  template <typename OnValues, typename Raw>
  static inline OnValues
  gcogen_chain_pick_ (GcogenElementFunc, OnValues on_values, Raw)
  {
    return on_values;
  }

  template <typename Func, typename OnValues, typename Raw>
  static inline Raw
  gcogen_chain_pick_ (Func, OnValues, Raw raw)
  {
    return raw;
  }
}
#define GCOGEN_CHAIN_PICK_ gcogen_chain_pick_
#else
#define GCOGEN_CHAIN_PICK_(func, on_values, raw)                                                   \
  _Generic ((func), GcogenElementFunc: (on_values), default: (raw))
#endif

static inline void
gcogen_chain_hand_on_ (GcogenGenerator **chain, GcogenGenerator *next)
{
  g_object_unref (*chain);
  *chain = next;
}

static inline GcogenGenerator *
gcogen_chain_filter_ (GcogenGenerator *source, GcogenRawFilterFunc func, gpointer user_data,
                      GDestroyNotify destroy)
{
  return gcogen_generator_filter_raw (source, gcogen_generator_get_element_type (source), func,
                                      user_data, destroy);
}

static inline GcogenGenerator *
gcogen_chain_map_ (GcogenGenerator *source, GType result_type, GcogenRawMapFunc func,
                   gpointer user_data, GDestroyNotify destroy)
{
  return gcogen_generator_map_raw (source, gcogen_generator_get_element_type (source), result_type,
                                   func, user_data, destroy);
}

#endif
#endif

G_END_DECLS
