/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_STRAND (gcogen_strand_get_type ())

/**
 * GcogenStrand:
 *
 * A #GcogenScheduler whose work never overlaps. Any thread may use it.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenStrand, gcogen_strand, GCOGEN, STRAND, GObject)

GCOGEN_API
GcogenScheduler *gcogen_strand_new (GcogenScheduler *scheduler);

G_END_DECLS
