/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-debug-private.h>

/* The list of live generators, which is kept only under GCOGEN_DEBUG=generators. */

void gcogen_debug_registry_write (gpointer state, gboolean is_alive);

static inline void
gcogen_debug_registry_note (gpointer state, gboolean is_alive)
{
  if (G_UNLIKELY (gcogen_debug_flags & GCOGEN_DEBUG_GENERATORS))
    gcogen_debug_registry_write (state, is_alive);
}
