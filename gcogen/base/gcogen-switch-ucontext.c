/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The stack switch for any machine. It is about 100 times slower than the assembly, because
 * swapcontext() also swaps the signal mask. */

#include "config.h"

#include <gcogen/base/gcogen-sanitizers-private.h>
#include <gcogen/base/gcogen-switch-private.h>
#include <ucontext.h>

/* Clears the frames of swap() and swapcontext(), which lie below the resumer's Context. */
#define CALL_MARGIN 2048
/* makecontext() only needs to know where a stack begins. */
#define CALL_SIZE 1024

/* Each side keeps its own on its stack, and the fiber's stack pointer points to the one that waits. */
typedef struct
{
  ucontext_t registers;
  gconstpointer value;
} Context;

typedef struct
{
  GcogenHopFunc func;
  gpointer data;
} Call;

typedef struct
{
  Context context;
  Call call;
  gpointer owner;
  GcogenFiberEntry start;
  GcogenFiberFinish finish;
} Start;

static void
run_fiber (gpointer data)
{
  const Start *first = data;

  first->finish (first->owner, first->start (first->owner));
}

/* makecontext() passes ints only. */
static void
run_call (guint high, guint low)
{
  const Call *call = (const Call *) (guintptr) ((guint64) high << 32 | low);

  call->func (call->data);
}

static void
make_context (ucontext_t *context, guint8 *bottom, gsize size, ucontext_t *link, const Call *call)
{
  guint64 address = (guintptr) call;

  getcontext (context);
  context->uc_stack.ss_sp = bottom;
  context->uc_stack.ss_size = size;
  context->uc_link = link;
  makecontext (context, (void (*) (void)) run_call, 2, (guint) (address >> 32), (guint) address);
}

/* This is swapcontext(), which ASan would intercept to print a warning and wipe its own records. */
static void
swap (ucontext_t *from, const ucontext_t *to)
{
  volatile gboolean returned = FALSE;

  getcontext (from);
  if (returned)
    return;
  returned = TRUE;
  setcontext (to);
}

/* ASan must not move the Context to the heap: a hop finds the thread's stack by its address. */
__attribute__ ((no_sanitize_address, noinline)) static gconstpointer
transfer (GcogenFiber *fiber, gconstpointer value)
{
  Context *target = fiber->sp;
  Context here;

  fiber->sp = &here;
  target->value = value;
  swap (&here.registers, &target->registers);
  return here.value; /* NOLINT(clang-analyzer-core.*): the other side has set it, and moved on */
}

void
gcogen_switch_init (gpointer owner, guint8 *top, GcogenFiberEntry start, GcogenFiberFinish finish)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);
  Start *first = (Start *) (((guintptr) top - sizeof (Start)) & ~(guintptr) 63);
  guint8 *bottom = fiber->stack->bottom;

  first->call = (Call) { run_fiber, first };
  first->owner = owner;
  first->start = start;
  first->finish = finish;
  make_context (&first->context.registers, bottom, (guint8 *) first - bottom, NULL, &first->call);
  fiber->sp = &first->context;
}

gconstpointer
gcogen_switch_resume (gpointer owner, gconstpointer value)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);

  fiber->caller = fiber->thread->fiber;
  fiber->thread->fiber = fiber;
  return transfer (fiber, value);
}

gconstpointer
gcogen_switch_suspend (gpointer owner, gconstpointer value)
{
  GcogenFiber *fiber = gcogen_fiber_from_owner (owner);

  fiber->thread->fiber = fiber->caller;
  return transfer (fiber, value);
}

void
gcogen_switch_call (gpointer data, GcogenHopFunc func, gpointer sp)
{
  guint8 *bottom = (guint8 *) sp - CALL_MARGIN - CALL_SIZE;
  Call call = { func, data };
  ucontext_t here;
  ucontext_t there;

  (void) VALGRIND_MAKE_MEM_UNDEFINED (bottom, CALL_SIZE);
  make_context (&there, bottom, CALL_SIZE, &here, &call);
  swap (&here, &there);
}
