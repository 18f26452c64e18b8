/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/generator/gcogen-closer-private.h>
#include <gcogen/generator/gcogen-cross-thread-pull-private.h>
#include <gcogen/generator/gcogen-state-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>

/* Only the files of this folder see the fields. */

/* Each leads only to the next. */
typedef enum
{
  GCOGEN_PHASE_NEW,
  GCOGEN_PHASE_OPEN,         /* it has been pulled */
  GCOGEN_PHASE_CLOSE_WANTED, /* but its consumer may still be using what it has lent */
  GCOGEN_PHASE_CLOSING,      /* the close virtual is called until it is done */
  GCOGEN_PHASE_CLOSED,
} GcogenPhase;

/* What most generators never need. */
typedef struct
{
  /* These belong to the consumer. */
  GcogenElementArray
    returned;     /* what a consumer has given back; it comes before the rest of a run */
  gsize n_unlent; /* at its end */
  GcogenCrossThreadPull *cross_thread_pull;
  gpointer kept;
  GDestroyNotify free_kept;

  /* These belong to whoever is calling a virtual. */
  GcogenScheduler *used_scheduler; /* where one has left callbacks last */
  GcogenLatch *threads;            /* that a waited close waits for too */

  /* These are under the lock. */
  GcogenWaiters close_waiters;
  GcogenWaiter *close_driver; /* the one of them that the virtual has been given last */
  GcogenCloser *closer;
} GcogenStateExtra;

struct _GcogenState
{
  gpointer generator;
  gpointer data; /* for the funcs */
  const GcogenElementType *type;
  const GcogenStateFuncs *funcs;
  GcogenStateExtra *extra;

  /* These belong to the consumer, or to whoever is calling a virtual. */
  GcogenRun rest; /* of the last run, left by an earlier consumer */
  GcogenCoroutine *direct;
  GcogenThread *fiber_thread; /* only this one may pull, since a fiber has started there */
  guint fiber_thread_serial;

  int ref_count; /* if the generator is no object */

  /* These change under the lock; but a pull sets @runner and @error without it. */
  GMutex lock;
  GcogenPhase phase;
  gboolean is_refusing;
  GcogenConsumer *consumer;
  GcogenWaiter *waiter;   /* of the pull that is pending */
  GcogenThread *runner;   /* the thread that is inside a virtual */
  GcogenScheduler *owner; /* of the first asynchronous pull; its thread is the owner thread */
  GError *error;          /* not delivered yet */
};

void gcogen_state_init (GcogenState *self, gpointer generator, const GcogenElementType *type,
                        const GcogenStateFuncs *funcs);
void gcogen_state_clear (GcogenState *self);

/* Any thread may. */
GcogenStateExtra *gcogen_state_get_extra (GcogenState *self);

static inline GcogenStateExtra *
gcogen_state_peek_extra (GcogenState *self)
{
  return __atomic_load_n (&self->extra, __ATOMIC_ACQUIRE);
}

static inline GcogenPhase
gcogen_state_get_phase (GcogenState *self)
{
  return __atomic_load_n (&self->phase, __ATOMIC_ACQUIRE);
}

/* Under the lock. */
static inline void
gcogen_state_advance (GcogenState *self, GcogenPhase phase)
{
  g_assert (phase == self->phase + 1);
  g_assert (phase != GCOGEN_PHASE_CLOSING || self->consumer == NULL);
  __atomic_store_n (&self->phase, phase, __ATOMIC_RELEASE);
}

/* Under the lock, or for the consumer: whether this thread may call the virtuals. If it sets @guard,
 * leave that afterwards. */
gboolean gcogen_state_may_run_here (GcogenState *self, GcogenShutdownGuard **guard);

/* Call the virtuals, on the stack that they need, with this state in the passage of @waiter. */
GcogenStatus gcogen_state_call_pull (GcogenState *self, GcogenWaiter *waiter, GcogenRun *run,
                                     GError **error);
gboolean gcogen_state_call_close (GcogenState *self, GcogenWaiter *waiter);

/* Ends the wait of gcogen_consumer_poll_close(). */
void gcogen_consumer_stop_waiting (GcogenConsumer *consumer);
