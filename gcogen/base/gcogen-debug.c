/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-debug-private.h>

#ifdef __OPTIMIZE__
guint gcogen_debug_flags;
#else
guint gcogen_debug_flags = GCOGEN_DEBUG_YIELDS;
#endif

__attribute__ ((constructor)) static void
read_flags (void)
{
  static const GDebugKey keys[] = {
    { "yields", GCOGEN_DEBUG_YIELDS },
    { "generators", GCOGEN_DEBUG_GENERATORS },
  };
  const char *words = g_getenv ("GCOGEN_DEBUG");

  if (words != NULL)
    gcogen_debug_flags = g_parse_debug_string (words, keys, G_N_ELEMENTS (keys));
  if (g_getenv ("SYSPROF_CONTROL_FD") != NULL)
    gcogen_debug_flags |= GCOGEN_DEBUG_MARKS;
}
