/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-debug-private.h>

/* The list of live generators, which is kept only under GCOGEN_DEBUG=generators. */

typedef enum
{
  GCOGEN_CENSUS_GONE,
  GCOGEN_CENSUS_FRONT,  /* a GcogenFront */
  GCOGEN_CENSUS_THREAD, /* the GcogenFront of a thread producer */
  GCOGEN_CENSUS_ENGINE, /* a GcogenEngine, which an iter can run with no front */
} GcogenCensusKind;

void gcogen_census_write (gpointer subject, GcogenCensusKind kind, const char *name);

/* @name must last as long as @subject. */
static inline void
gcogen_census_note (gpointer subject, GcogenCensusKind kind, const char *name)
{
  if (G_UNLIKELY (gcogen_debug_flags & GCOGEN_DEBUG_GENERATORS))
    gcogen_census_write (subject, kind, name);
}
