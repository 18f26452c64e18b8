/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-combine
 * @title: Several streams
 * @short_description: Joining generators, and sharing one
 *
 * Each of these takes a reference on its sources, becomes their one consumer, and closes them when it
 * ends, fails or is closed. A source that has nothing to give costs nothing, so there may be thousands.
 */

/**
 * GcogenMergeFlags:
 * @GCOGEN_MERGE_NONE: the first error ends the merge, and closes the other sources
 * @GCOGEN_MERGE_DELAY_ERROR: the other sources go on, and the first error comes once they have ended
 *
 * What gcogen_merge() does when a source fails.
 *
 * Since: 1.1
 */
typedef enum /*< flags >*/
{
  GCOGEN_MERGE_NONE = 0,
  GCOGEN_MERGE_DELAY_ERROR = 1 << 0,
} GcogenMergeFlags;

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_concat (GType element_type, GcogenGenerator **sources, gsize n_sources);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_merge (GType element_type, GcogenGenerator **sources, gsize n_sources,
                               GcogenMergeFlags flags);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_zip (GcogenGenerator **sources, gsize n_sources);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_generator_combine_latest (GcogenGenerator *self, GcogenGenerator *other,
                                                  GType result_type, GcogenPairFunc func,
                                                  gpointer user_data, GDestroyNotify destroy);

GCOGEN_AVAILABLE_IN_1_1
GPtrArray *gcogen_generator_tee (GcogenGenerator *self, guint n_branches, guint max_ahead);

G_END_DECLS
