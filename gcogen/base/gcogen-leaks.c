/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-leaks-private.h>
#include <gcogen/base/gcogen-pool-private.h>

#if GCOGEN_ASAN

#include <pthread.h>
#include <sanitizer/lsan_interface.h>

static __thread gpointer own_bottom;
static __thread gsize own_size;

static void
find_own_stack (void)
{
  pthread_attr_t attributes;

  if (own_bottom != NULL || pthread_getattr_np (pthread_self (), &attributes) != 0)
    return;
  pthread_attr_getstack (&attributes, &own_bottom, &own_size);
  pthread_attr_destroy (&attributes);
}

void
gcogen_leaks_begin_run (GcogenFiber *fiber)
{
  find_own_stack ();
  __lsan_register_root_region (own_bottom, own_size);
  __lsan_register_root_region (fiber->stack->bottom, fiber->stack->size);
}

void
gcogen_leaks_forget (GcogenFiber *fiber)
{
  if (fiber->n_copied > 0)
    gcogen_pool_free (g_steal_pointer (&fiber->stack_copy), fiber->n_copied * sizeof (gpointer));
}

/* A suspended stack points to its own coroutine, so as a root it would hide a generator that has
 * leaked. A copy that only the coroutine points to counts for just as long as that is reachable. */
__attribute__ ((no_sanitize_address)) static void
copy_stack (GcogenFiber *fiber)
{
  gpointer const volatile *words = fiber->sp;
  gsize n_words = (gpointer *) fiber->top - (gpointer *) fiber->sp;

  if (n_words > fiber->n_copied)
    {
      gcogen_leaks_forget (fiber);
      fiber->stack_copy = gcogen_pool_alloc (n_words * sizeof (gpointer));
      fiber->n_copied = n_words;
    }
  for (gsize i = 0; i < fiber->n_copied; i++)
    fiber->stack_copy[i] = i < n_words ? words[i] : NULL;
}

void
gcogen_leaks_end_run (GcogenFiber *fiber)
{
  copy_stack (fiber);
  __lsan_unregister_root_region (fiber->stack->bottom, fiber->stack->size);
  __lsan_unregister_root_region (own_bottom, own_size);
}

#endif
