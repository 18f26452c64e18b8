/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* The machine's part of a fiber: gcogen-switch-ARCH.S, or gcogen-switch-ucontext.c. */

#define GCOGEN_FIBER_SP 0
#define GCOGEN_FIBER_CALLER_SP 8
#define GCOGEN_FIBER_CALLER 16
#define GCOGEN_FIBER_THREAD 24

#ifndef __ASSEMBLER__

#include <gcogen/base/gcogen-stack-private.h>
#include <gcogen/base/gcogen-thread-private.h>

typedef void (*GcogenFiberEntry) (gpointer data);

struct _GcogenFiber
{
  gpointer sp;          /* where the fiber is suspended */
  gpointer caller_sp;   /* where its resumer is; NULL unless the fiber is running */
  GcogenFiber *caller;  /* the resumer's fiber, if it is on one */
  GcogenThread *thread; /* the thread that will resume it */

  GcogenStack *stack;
  GcogenFiberEntry entry;
  gpointer data;

  gconstpointer caller_bottom;
  gsize caller_size;
  gpointer fake_stack;
  gpointer *stack_copy; /* a place in the owner, for the leak checker; optional */
  gsize n_copied;
  gpointer tsan_fiber;
  gpointer tsan_caller;
};

/* Prepares @fiber, which lies at the top of its stack, so that the first resume calls @start with it.
 * @start never returns. */
void gcogen_switch_init (GcogenFiber *fiber, void (*start) (GcogenFiber *fiber));

/* @data is the fiber. Each returns the @value of the call that switches back. They keep @caller_sp, @caller and the
 * thread's current fiber. Like any call, they leave the floating-point modes alone. */
gconstpointer gcogen_switch_resume (gconstpointer value, gpointer data);
gconstpointer gcogen_switch_suspend (gconstpointer value, gpointer data);

/* Calls @func on the stack of whoever resumed @fiber, below all that is in use there. */
void gcogen_switch_call (gpointer data, GcogenFiberEntry func, GcogenFiber *fiber);

#endif
