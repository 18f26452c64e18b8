/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GcogenFollowFlags:
 * @GCOGEN_FOLLOW_NONE: begin at the start of the file
 * @GCOGEN_FOLLOW_FROM_END: give only what is written after the call
 *
 * Where gcogen_follow() begins.
 *
 * Since: 1.1
 */
typedef enum /*< flags >*/
{
  GCOGEN_FOLLOW_NONE = 0,
  GCOGEN_FOLLOW_FROM_END = 1 << 0,
} GcogenFollowFlags;

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_follow (GFile *file, GcogenFollowFlags flags);

G_END_DECLS
