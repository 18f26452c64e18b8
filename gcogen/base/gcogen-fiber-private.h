/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-switch-private.h>

/* Gives @fiber a stack. The first resume calls @entry with the owner, and then @finish, which must
 * suspend the fiber for good. */
gboolean gcogen_fiber_init (GcogenFiber *fiber, gsize stack_size, GcogenFiberEntry entry,
                            GcogenFiberFinish finish, GError **error);

/* The fiber must be suspended. Nothing on its stack is unwound. */
void gcogen_fiber_clear (GcogenFiber *fiber);

static inline gboolean
gcogen_fiber_is_running (const GcogenFiber *fiber)
{
  return (guintptr) fiber->sp - (guintptr) fiber->stack->bottom >= fiber->stack->size;
}

static inline GcogenSwitchFunc
gcogen_fiber_choose_switch (const GcogenFiber *fiber, gboolean resumes)
{
  if (G_UNLIKELY (fiber->shadow_stack != NULL))
    return resumes ? gcogen_switch_resume_shadowed : gcogen_switch_suspend_shadowed;
  return resumes ? gcogen_switch_resume : gcogen_switch_suspend;
}

/* Inline code calls what gcogen_fiber_get_resume() and gcogen_fiber_get_suspend() give, so that it
 * reaches the assembly with no C function in between, whose return would be mispredicted. Only
 * sanitizers need one. */
#if GCOGEN_ASAN || GCOGEN_TSAN
gconstpointer gcogen_fiber_resume (gpointer owner, gconstpointer value);
gconstpointer gcogen_fiber_suspend (gpointer owner, gconstpointer value);
#define gcogen_fiber_get_resume(fiber) gcogen_fiber_resume
#define gcogen_fiber_get_suspend(fiber) gcogen_fiber_suspend
#else
#define gcogen_fiber_get_resume(fiber) gcogen_fiber_choose_switch ((fiber), TRUE)
#define gcogen_fiber_get_suspend(fiber) gcogen_fiber_choose_switch ((fiber), FALSE)

static inline gconstpointer
gcogen_fiber_resume (gpointer owner, gconstpointer value)
{
  return gcogen_fiber_get_resume (gcogen_fiber_from_owner (owner)) (owner, value);
}

static inline gconstpointer
gcogen_fiber_suspend (gpointer owner, gconstpointer value)
{
  return gcogen_fiber_get_suspend (gcogen_fiber_from_owner (owner)) (owner, value);
}
#endif

/* Calls @func on the stack from which @outermost was resumed. */
#if GCOGEN_ASAN
void gcogen_fiber_call_below (GcogenFiber *outermost, GcogenHopFunc func, gpointer data);
#else
#define gcogen_fiber_call_below(outermost, func, data)                                             \
  gcogen_switch_call (data, func, (outermost)->sp)
#endif

/* gcogen_hop(), inline, for the calling @thread while it is on a fiber. */
static inline void
gcogen_hop_from_fiber (GcogenThread *thread, GcogenHopFunc func, gpointer data)
{
  GcogenFiber *fiber = thread->fiber;
  GcogenFiber *outermost = fiber;

  while (G_UNLIKELY (outermost->caller != NULL))
    outermost = outermost->caller;

  thread->fiber = NULL;
  gcogen_fiber_call_below (outermost, func, data);
  thread->fiber = fiber;
}

/* For a resumer that is about to return through several functions; gives @value. A switch by jmp leaves
 * calls that will not return in the processor's predictor, which would then get each of those returns
 * wrong: the resume, a new fiber's entry, and the suspension. An entry that has returned takes one off. */
static inline gconstpointer
gcogen_fiber_realign (const GcogenFiber *fiber, gconstpointer value, gboolean was_new,
                      gboolean has_ended)
{
#if defined(__x86_64__) && !defined(GCOGEN_SWITCH_UCONTEXT)
  if (G_LIKELY (fiber->shadow_stack == NULL))
    return gcogen_switch_forget_calls (value, was_new + (has_ended ? 0 : 2));
#endif
  return value;
}
