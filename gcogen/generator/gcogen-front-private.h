/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-remote-private.h>
#include <gcogen/iter/gcogen-iter.h>

/* What stands between the consumers of a generator and its two virtuals, whatever its type. */

/* Generators inside one another's pull. A level takes a few hundred bytes of the thread's stack. */
#define GCOGEN_MAX_NESTING 1000
/* How many of them may be on the stack of a fiber that pulls. */
#define GCOGEN_NESTING_ON_FIBER 8

/* Why a pull failed, when it is not the generator that has. */
typedef enum
{
  GCOGEN_PROBLEM_NONE,
  GCOGEN_PROBLEM_PENDING,
  GCOGEN_PROBLEM_CLOSED,
  GCOGEN_PROBLEM_TOO_DEEP,
} GcogenProblem;

typedef struct
{
  GcogenGenerator *generator;
  const GcogenElementType *type;
  GcogenStatus (*pull) (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run,
                        GError **error);
  gboolean (*close) (GcogenGenerator *self, GcogenWaiter *waiter);
  gpointer engine;      /* the GcogenEngine, if one is behind the virtuals */
  gpointer worker;      /* the thread producer, if one is */
  gboolean has_no_home; /* the virtuals are safe on any thread */

  /* These belong to the holder. */
  GcogenRun rest;     /* of the last run, left by an earlier holder */
  GcogenRun returned; /* owned; what a holder has taken and given back, which comes before @rest */
  gsize n_unlent;     /* at the end of @returned */
  GcogenRemote *remote;
  gpointer lent; /* what a blocking call has lent last */
  GDestroyNotify free_lent;
  gboolean has_started;
  gboolean is_busy;          /* inside a virtual */
  gboolean is_reading_ahead; /* elements may yet come back, so the end must not close it */
  gboolean has_ended;        /* the virtual has said so to a holder that was reading ahead */

  GMutex lock;
  GcogenIter *holder;
  GcogenThread *holder_thread; /* NULL until the holder has pulled */
  GcogenWaiter *waiter;        /* of the pull that is pending */
  GError *error;               /* not delivered yet */
  GcogenScheduler *home;       /* of the first pull that did not block */
  GcogenThread *home_thread;
  guint home_serial;
  GcogenWaiter *closer;
  GcogenWaiters awaiting_close;
  gboolean is_closing;  /* also after the end or an error */
  gboolean is_refusing; /* a user has closed it */
  gboolean is_closed;
} GcogenFront;

void gcogen_front_init (GcogenFront *self, GcogenGenerator *generator,
                        const GcogenElementType *type);
void gcogen_front_clear (GcogenFront *self);

static inline void
gcogen_front_clear_returned (GcogenFront *self)
{
  GcogenRun returned = self->returned;

  if (returned.elements == NULL)
    return;
  self->returned = (GcogenRun){ NULL };
  self->n_unlent = 0;
  gcogen_element_type_clear (self->type, returned.elements, returned.n_elements);
  g_free (returned.elements);
}

static inline gboolean
gcogen_front_is_closing (GcogenFront *self)
{
  return g_atomic_int_get (&self->is_closing);
}

/* Under the lock, or for the holder: whether the virtuals may run on @thread. */
static inline gboolean
gcogen_front_is_at_home (const GcogenFront *self, const GcogenThread *thread)
{
  return self->home_thread == NULL || self->home_thread == thread
         || (guint) g_atomic_int_get (&self->home_thread->serial) != self->home_serial;
}

/* Makes the next pull of @iter a whole one, and returns the flag that it was reading. Any thread may. */
static inline const gsize *
gcogen_iter_disarm (GcogenIter *iter)
{
  static const gsize raised = G_MAXSIZE;

  return __atomic_exchange_n (&iter->preempt, &raised, __ATOMIC_SEQ_CST);
}

/* Also stops a loop that is under way. Only raising the flag would not do, because a pull from another
 * iter may lower it first. */
static inline void
gcogen_iter_interrupt (GcogenIter *iter)
{
  const gsize *flag = gcogen_iter_disarm (iter);

  if (flag != NULL && __atomic_load_n (flag, __ATOMIC_RELAXED) == 0)
    gcogen_slice_raise ((GcogenSlice *) flag);
}

/* Under the lock, before the virtuals run outside a slice of the home scheduler: keeps the cleanup
 * thread off until gcogen_front_end_visit() is given the result. If it is too late for that, no
 * thread is home any more. */
GcogenScheduler *gcogen_front_begin_visit (GcogenFront *self, GcogenThread *thread);
void gcogen_front_end_visit (GcogenScheduler *visited);

static inline void
gcogen_iter_set_run (GcogenIter *iter, const GcogenRun *run, const GcogenElementType *type)
{
  iter->run_flags = run->flags;
  if (run->n_elements > 0)
    {
      iter->cursor = run->elements;
      iter->limit = iter->cursor + run->n_elements * type->size;
    }
}

/* Each of these works on iter->front. */

/* Makes @iter the holder, if there is no other. @thread is where it will pull, if that is known. */
gboolean gcogen_front_claim (GcogenIter *iter, GcogenThread *thread);

/* Gives back the claim, and the elements that @iter has not used. */
void gcogen_front_release (GcogenIter *iter);

/* Before a release: keeps @run, which is what @iter has given last, so that it comes again. */
void gcogen_front_give_back (GcogenIter *iter, GcogenRun run);

/* Puts the next run, which may be empty, in @iter. An error stays until it is taken. */
GcogenStatus gcogen_front_pull (GcogenIter *iter, GcogenWaiter *waiter);
void gcogen_front_take_error (GcogenIter *iter, GError **error);

/* For a holder that drives the engine itself: what a pull does before the virtual, and after it is
 * pending. The second returns FALSE if the generator is closing. */
void gcogen_front_bind (GcogenFront *self, GcogenWaiter *waiter);
gboolean gcogen_front_note_pending (GcogenFront *self, GcogenWaiter *waiter);

/* Starts the close, or goes on with it. Returns TRUE once it is over; until then @waiter (nullable)
 * is woken when it is. If @refuse, later pulls fail; otherwise they give the end. */
gboolean gcogen_front_close (GcogenFront *self, GcogenWaiter *waiter, gboolean refuse);

/* A user's close, by an iter that may have made its last pull on another thread. */
gboolean gcogen_front_close_from (GcogenIter *iter, GcogenWaiter *waiter);

/* Forgets a waiter that gcogen_front_close() has kept. The close goes on. */
void gcogen_front_stop_waiting (GcogenFront *self, GcogenWaiter *waiter);
