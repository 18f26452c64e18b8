/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

/* The machine's part of a fiber: gcogen-switch-ARCH.S, or gcogen-switch-ucontext.c. */

/* Offsets from a fiber's owner. */
#define GCOGEN_FIBER_START (-128)
#define GCOGEN_FIBER_SHADOW_SP (-40)
#define GCOGEN_FIBER_SP (-32)
#define GCOGEN_FIBER_CALLER (-24)
#define GCOGEN_FIBER_THREAD (-16)

#ifdef __ASSEMBLER__

/* The linker claims branch tracking or shadow stacks for the library only if each object does. */
/* clang-format off */
.macro gnu_property_note type, features:vararg
  .section .note.gnu.property, "a"
  .p2align 3
  .long 4, 16, 5 /* the sizes of the name and of the property; NT_GNU_PROPERTY_TYPE_0 */
  .asciz "GNU"
  .long \type, 4, \features, 0
.endm
/* clang-format on */

#else

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-stack-private.h>
#include <gcogen/base/gcogen-thread-private.h>

typedef gboolean (*GcogenFiberEntry) (gpointer owner);
typedef void (*GcogenFiberFinish) (gpointer owner, gboolean result);
typedef gconstpointer (*GcogenSwitchFunc) (gpointer owner, gconstpointer value);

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
  guint8 *shadow_stack; /* only if the thread that started it has one */

  gpointer shadow_sp;   /* like @sp, on the shadow stacks */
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

/* Makes the first resume call @start, and then @finish, which suspends the fiber for good. The processor
 * predicts each return from the latest call, whichever stack that was on. If both end in tail calls,
 * the one return on the fiber makes up for the resumer's call, and the resumer's returns come out right. */
void gcogen_switch_init (gpointer owner, guint8 *top, GcogenFiberEntry start,
                         GcogenFiberFinish finish);

/* Each returns the @value of the call that switches back. They keep @caller and the thread's current
 * fiber. Like any call, they leave the floating-point modes alone. */
gconstpointer gcogen_switch_resume (gpointer owner, gconstpointer value);
gconstpointer gcogen_switch_suspend (gpointer owner, gconstpointer value);

/* Calls @func on the stack that has @sp, the @sp of a running fiber, below all that is in use there. It
 * stays on the same shadow stack, where it is a call like any other. */
void gcogen_switch_call (gpointer data, GcogenHopFunc func, gpointer sp);

#ifdef GCOGEN_SWITCH_UCONTEXT
#define gcogen_switch_resume_shadowed gcogen_switch_resume
#define gcogen_switch_suspend_shadowed gcogen_switch_suspend
#else

/* Whether the processor checks this thread's returns against a shadow stack. */
gboolean gcogen_switch_has_shadow_stack (void);

/* Follows gcogen_switch_init(). @token is the last word of a new shadow stack, as the kernel made it. */
void gcogen_switch_init_shadowed (gpointer owner, gpointer token);

/* Takes @n_calls out of the return predictor, and gives @value. It is for x86-64, with no shadow stack. */
gconstpointer gcogen_switch_forget_calls (gconstpointer value, int n_calls);

/* Gives @value. As a tail call, it has the caller return by a jump, which is predicted right after a
 * switch. Not for use with a shadow stack. */
gconstpointer gcogen_switch_return (gconstpointer value);

/* The switch for a fiber that has a shadow stack. */
gconstpointer gcogen_switch_resume_shadowed (gpointer owner, gconstpointer value);
gconstpointer gcogen_switch_suspend_shadowed (gpointer owner, gconstpointer value);

#endif

#endif
