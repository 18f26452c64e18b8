/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-switch-private.h>

/* Gives @fiber a stack. The first resume calls @entry with the owner, and that must never return. */
gboolean gcogen_fiber_init (GcogenFiber *fiber, gsize stack_size, GcogenFiberEntry entry,
                            GError **error);

/* The fiber must be suspended. Nothing on its stack is unwound. */
void gcogen_fiber_clear (GcogenFiber *fiber);

static inline gboolean
gcogen_fiber_is_running (const GcogenFiber *fiber)
{
  return (guintptr) fiber->sp - (guintptr) fiber->stack->bottom >= fiber->stack->size;
}

/* Inline code calls these through pointers, so that it reaches the assembly with no C function in
 * between, whose return would be mispredicted. Only sanitizers need one. */
#if GCOGEN_ASAN || GCOGEN_TSAN
gconstpointer gcogen_fiber_resume (gpointer owner, gconstpointer value);
gconstpointer gcogen_fiber_suspend (gpointer owner, gconstpointer value);
#else
#define gcogen_fiber_resume gcogen_switch_resume
#define gcogen_fiber_suspend gcogen_switch_suspend
#endif
