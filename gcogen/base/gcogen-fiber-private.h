/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-switch-private.h>

/* A stack and a place on it. The first resume calls @entry, which must never return. */
GcogenFiber *gcogen_fiber_new (gsize stack_size, GcogenFiberEntry entry, gpointer data,
                               GError **error);

/* The fiber must be suspended. Nothing on its stack is unwound. */
void gcogen_fiber_free (GcogenFiber *fiber);

/* Inline code calls these through pointers, so that it reaches the assembly with no C function in
 * between, whose return would be mispredicted. Only sanitizers need one. */
#if GCOGEN_ASAN || GCOGEN_TSAN
gconstpointer gcogen_fiber_resume (gconstpointer value, gpointer data);
gconstpointer gcogen_fiber_suspend (gconstpointer value, gpointer data);
#else
#define gcogen_fiber_resume gcogen_switch_resume
#define gcogen_fiber_suspend gcogen_switch_suspend
#endif
