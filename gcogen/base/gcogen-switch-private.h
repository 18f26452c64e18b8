/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* The machine's part of a fiber: gcogen-switch-ARCH.S, or gcogen-switch-ucontext.c. */

/* Offsets from a fiber's owner. */
#define GCOGEN_FIBER_START (-112)
#define GCOGEN_FIBER_SP (-32)
#define GCOGEN_FIBER_CALLER (-24)
#define GCOGEN_FIBER_THREAD (-16)

#ifndef __ASSEMBLER__

#include <gcogen/base/gcogen-stack-private.h>
#include <gcogen/base/gcogen-thread-private.h>

typedef void (*GcogenFiberEntry) (gpointer data);

/* It lies just before its owner, whose address inline code has at hand. Each load on the way from there
 * to the other stack would add to the time of a hand-over. */
struct _GcogenFiber
{
  gconstpointer caller_bottom;
  gsize caller_size;
  gpointer fake_stack;
  gpointer *stack_copy; /* for the leak checker */
  gsize n_copied;
  gpointer tsan_fiber;
  gpointer tsan_caller;

  GcogenStack *stack;
  guint8 *top; /* where its first frame begins */
  GcogenFiberEntry entry;

  gpointer sp;          /* where the fiber is suspended; while it runs, where its resumer is */
  GcogenFiber *caller;  /* the resumer's fiber, if it is on one */
  GcogenThread *thread; /* the thread that will resume it */
} __attribute__ ((aligned (16)));

static inline GcogenFiber *
gcogen_fiber_from_owner (gpointer owner)
{
  return (GcogenFiber *) owner - 1;
}

static inline gpointer
gcogen_fiber_get_owner (GcogenFiber *fiber)
{
  return fiber + 1;
}

/* Makes the first resume call @start, which never returns, with the owner. */
void gcogen_switch_init (gpointer owner, guint8 *top, GcogenFiberEntry start);

/* Each returns the @value of the call that switches back. They keep @caller and the thread's current
 * fiber. Like any call, they leave the floating-point modes alone. */
gconstpointer gcogen_switch_resume (gpointer owner, gconstpointer value);
gconstpointer gcogen_switch_suspend (gpointer owner, gconstpointer value);

/* Calls @func on the stack that has @sp, the @sp of a running fiber, below all that is in use there. */
void gcogen_switch_call (gpointer data, GcogenFiberEntry func, gpointer sp);

#endif
