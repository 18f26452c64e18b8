/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/base/gcogen-leaks-private.h>

#ifndef GCOGEN_SWITCH_UCONTEXT
#define FROM_OWNER(field) (G_STRUCT_OFFSET (GcogenFiber, field) + GCOGEN_FIBER_START)
G_STATIC_ASSERT (sizeof (GcogenFiber) == -GCOGEN_FIBER_START);
G_STATIC_ASSERT (FROM_OWNER (shadow_sp) == GCOGEN_FIBER_SHADOW_SP);
G_STATIC_ASSERT (FROM_OWNER (sp) == GCOGEN_FIBER_SP);
G_STATIC_ASSERT (FROM_OWNER (caller) == GCOGEN_FIBER_CALLER);
G_STATIC_ASSERT (FROM_OWNER (thread) == GCOGEN_FIBER_THREAD);
G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenThread, fiber) == 0);
#endif

#if GCOGEN_ASAN
static gboolean
announce_start (gpointer owner)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);

  __sanitizer_finish_switch_fiber (NULL, &fiber->caller_bottom, &fiber->caller_size);
  return fiber->entry (owner);
}
#endif

/* The processor takes addresses that are whole pages apart for the same, and holds a load back behind
 * the store. So a fiber does not begin at the same place in its page as the one that starts it. */
static gsize
get_headroom (void)
{
  const GcogenFiber *starter = gcogen_thread_get ()->fiber;
  const gsize headroom = 1536;

  return starter != NULL && starter->top + headroom > (guint8 *) starter->stack ? headroom : 0;
}

static gboolean
add_shadow_stack (GcogenFiber *fiber, GError **error)
{
#ifndef GCOGEN_SWITCH_UCONTEXT
  if (G_UNLIKELY (gcogen_switch_has_shadow_stack ()))
    {
      gpointer token;

      fiber->shadow_stack = gcogen_stack_map_shadow (fiber->stack, &token, error);
      if (fiber->shadow_stack == NULL)
        return FALSE;
      gcogen_switch_init_shadowed (gcogen_fiber_get_owner (fiber), token);
    }
#endif
  return TRUE;
}

gboolean
gcogen_fiber_init (GcogenFiber *fiber, gsize stack_size, GcogenFiberEntry entry,
                   GcogenFiberFinish finish, GError **error)
{
  GcogenStack *stack = gcogen_stack_acquire (stack_size, error);
  guint8 *top;

  if (stack == NULL)
    return FALSE;

  top = (guint8 *) (((guintptr) stack - get_headroom ()) & ~(guintptr) 63);
  (void) VALGRIND_MAKE_MEM_UNDEFINED (top - 8192, 8192);
  fiber->stack = stack;
  fiber->top = top;
  fiber->shadow_stack = NULL;
  fiber->thread = gcogen_thread_get ();
#if GCOGEN_ASAN
  *fiber = (GcogenFiber) { .stack = stack, .top = top, .entry = entry, .thread = fiber->thread };
  entry = announce_start;
#elif GCOGEN_TSAN
  fiber->tsan_fiber = __tsan_create_fiber (0);
#endif
  gcogen_switch_init (gcogen_fiber_get_owner (fiber), top, entry, finish);

  if (G_LIKELY (add_shadow_stack (fiber, error)))
    return TRUE;
  gcogen_fiber_clear (fiber);
  return FALSE;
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
gcogen_fiber_clear (GcogenFiber *fiber)
{
  g_assert (!gcogen_fiber_is_running (fiber));

#if GCOGEN_ASAN
  /* The frames that never returned have left their red zones behind. */
  ASAN_UNPOISON_MEMORY_REGION (fiber->sp, fiber->top - (guint8 *) fiber->sp);
  free_fake_stack (fiber);
  gcogen_leaks_forget (fiber);
#elif GCOGEN_TSAN
  __tsan_destroy_fiber (fiber->tsan_fiber);
#endif
  if (G_UNLIKELY (fiber->shadow_stack != NULL))
    gcogen_stack_unmap_shadow (fiber->stack, fiber->shadow_stack);
  gcogen_stack_release (fiber->stack);
}

#if GCOGEN_ASAN

gconstpointer
gcogen_fiber_resume (gpointer owner, gconstpointer value)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);
  gpointer fake_stack;

  gcogen_leaks_begin_run (fiber);
  __sanitizer_start_switch_fiber (&fake_stack, fiber->stack->bottom, fiber->stack->size);
  value = gcogen_fiber_choose_switch (fiber, TRUE) (owner, value);
  __sanitizer_finish_switch_fiber (fake_stack, NULL, NULL);
  gcogen_leaks_end_run (fiber);
  return value;
}

gconstpointer
gcogen_fiber_suspend (gpointer owner, gconstpointer value)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);

  __sanitizer_start_switch_fiber (&fiber->fake_stack, fiber->caller_bottom, fiber->caller_size);
  value = gcogen_fiber_choose_switch (fiber, FALSE) (owner, value);
  __sanitizer_finish_switch_fiber (fiber->fake_stack, &fiber->caller_bottom, &fiber->caller_size);
  return value;
}

#elif GCOGEN_TSAN

gconstpointer
gcogen_fiber_resume (gpointer owner, gconstpointer value)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);

  fiber->tsan_caller = __tsan_get_current_fiber ();
  __tsan_switch_to_fiber (fiber->tsan_fiber, 0);
  return gcogen_fiber_choose_switch (fiber, TRUE) (owner, value);
}

gconstpointer
gcogen_fiber_suspend (gpointer owner, gconstpointer value)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);

  __tsan_switch_to_fiber (fiber->tsan_caller, 0);
  return gcogen_fiber_choose_switch (fiber, FALSE) (owner, value);
}

#endif
