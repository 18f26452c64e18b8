/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-thread-private.h>

/* One thread ends the time slices of all others, by raising their flags. A flag that is down will
 * be raised, so code that holds on to the wrong slice still looks up before long. */

static inline gboolean
gcogen_slice_is_raised (const GcogenSlice *slice)
{
  return __atomic_load_n (&slice->over, __ATOMIC_RELAXED) != 0;
}

/* Any thread may. */
static inline void
gcogen_slice_raise (GcogenSlice *slice)
{
  __atomic_store_n (&slice->over, G_MAXSIZE, __ATOMIC_RELAXED);
}

/* Lowers the flag for @length microseconds. Only the slice's own thread may. */
void gcogen_slice_renew (GcogenSlice *slice, GTimeSpan length);
