/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "config.h"

#include <gcogen/base/gcogen-debug-private.h>

/* Marks for Sysprof. Call the functions below only if this is true. No generator is then stepped
 * inline, where the library could not tell its time from its consumer's. */
static inline gboolean
gcogen_is_profiling (void)
{
#ifdef HAVE_SYSPROF
  return G_UNLIKELY ((gcogen_debug_flags & GCOGEN_DEBUG_MARKS) != 0);
#else
  return FALSE;
#endif
}

/* Says whose code this thread runs from now on; NULL for nobody's. What ran until now gets a mark if
 * it overran its time slice. Returns its name, for the caller to switch back to. */
const char *gcogen_profile_switch_to (const char *name);

/* Marks a wait that ends now. @since is from g_get_monotonic_time(). */
void gcogen_profile_mark_wait (gint64 since, const char *name, const char *reason);
