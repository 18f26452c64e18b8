/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/base/gcogen-leaks-private.h>

#ifndef GCOGEN_SWITCH_UCONTEXT
G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenFiber, sp) == GCOGEN_FIBER_SP);
G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenFiber, caller_sp) == GCOGEN_FIBER_CALLER_SP);
G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenFiber, caller) == GCOGEN_FIBER_CALLER);
G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenFiber, thread) == GCOGEN_FIBER_THREAD);
G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenThread, fiber) == 0);
#endif

static void
start (GcogenFiber *fiber)
{
#if GCOGEN_ASAN
  __sanitizer_finish_switch_fiber (NULL, &fiber->caller_bottom, &fiber->caller_size);
#endif
  fiber->entry (fiber->data);
  g_assert_not_reached ();
}

/* The processor takes addresses that are whole pages apart for the same, and holds a load back behind
 * the store. So a fiber does not begin at the same place in its page as the one that starts it. */
static gsize
get_headroom (void)
{
  const GcogenFiber *starter = gcogen_thread_get ()->fiber;
  const gsize headroom = 1536;

  return starter != NULL && (guintptr) starter + headroom > (guintptr) starter->stack ? headroom
                                                                                      : 0;
}

GcogenFiber *
gcogen_fiber_new (gsize stack_size, GcogenFiberEntry entry, gpointer data, GError **error)
{
  GcogenStack *stack = gcogen_stack_acquire (stack_size, error);
  GcogenFiber *fiber;

  if (stack == NULL)
    return NULL;

  fiber = (GcogenFiber *) (((guintptr) stack - get_headroom () - sizeof *fiber) & ~(guintptr) 63);
  (void) VALGRIND_MAKE_MEM_UNDEFINED ((guint8 *) fiber - 8192, 8192 + sizeof *fiber);
  *fiber =
    (GcogenFiber){ .thread = gcogen_thread_get (), .stack = stack, .entry = entry, .data = data };
#if GCOGEN_TSAN
  fiber->tsan_fiber = __tsan_create_fiber (0);
#endif
  gcogen_switch_init (fiber, start);
  return fiber;
}

#if GCOGEN_ASAN
/* ASan frees a fiber's fake stack only as the fiber is left for good, so play at that. */
static void
free_fake_stack (GcogenFiber *fiber)
{
  gpointer own_fake_stack;
  gconstpointer bottom;
  gsize size;

  __sanitizer_start_switch_fiber (&own_fake_stack, fiber->stack->bottom, fiber->stack->size);
  __sanitizer_finish_switch_fiber (fiber->fake_stack, &bottom, &size);
  __sanitizer_start_switch_fiber (NULL, bottom, size);
  __sanitizer_finish_switch_fiber (own_fake_stack, NULL, NULL);
}
#endif

void
gcogen_fiber_free (GcogenFiber *fiber)
{
  g_assert (fiber->caller_sp == NULL);

#if GCOGEN_ASAN
  free_fake_stack (fiber);
  gcogen_leaks_forget (fiber);
#elif GCOGEN_TSAN
  __tsan_destroy_fiber (fiber->tsan_fiber);
#endif
  gcogen_stack_release (fiber->stack);
}

#if GCOGEN_ASAN

gconstpointer
gcogen_fiber_resume (gconstpointer value, gpointer data)
{
  GcogenFiber *fiber = data;
  gpointer fake_stack;

  gcogen_leaks_begin_run (fiber);
  __sanitizer_start_switch_fiber (&fake_stack, fiber->stack->bottom, fiber->stack->size);
  value = gcogen_switch_resume (value, fiber);
  __sanitizer_finish_switch_fiber (fake_stack, NULL, NULL);
  gcogen_leaks_end_run (fiber);
  return value;
}

gconstpointer
gcogen_fiber_suspend (gconstpointer value, gpointer data)
{
  GcogenFiber *fiber = data;

  __sanitizer_start_switch_fiber (&fiber->fake_stack, fiber->caller_bottom, fiber->caller_size);
  value = gcogen_switch_suspend (value, fiber);
  __sanitizer_finish_switch_fiber (fiber->fake_stack, &fiber->caller_bottom, &fiber->caller_size);
  return value;
}

#elif GCOGEN_TSAN

gconstpointer
gcogen_fiber_resume (gconstpointer value, gpointer data)
{
  GcogenFiber *fiber = data;

  fiber->tsan_caller = __tsan_get_current_fiber ();
  __tsan_switch_to_fiber (fiber->tsan_fiber, 0);
  return gcogen_switch_resume (value, fiber);
}

gconstpointer
gcogen_fiber_suspend (gconstpointer value, gpointer data)
{
  GcogenFiber *fiber = data;

  __tsan_switch_to_fiber (fiber->tsan_caller, 0);
  return gcogen_switch_suspend (value, fiber);
}

#endif
