/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "interpreter.h"

/* A stream is an iterator that never blocks on the library: where it would have to, it gives a Wait in
 * place of an element. Stages pass that on, and the consumer at the end of the chain waits in its own
 * way and asks again. So one chain serves `for`, `async for` and C. */

/* The consumer for which a thread is running a stream. */
typedef struct
{
  GcogenWaiter *waiter; /* if it is in C */
  gint64 deadline;      /* of its time slice, or 0 */
  gboolean is_blocking; /* this thread's event loop stands still */
  gboolean is_in_time;  /* it has just looked at the clock itself */
} Consumer;

typedef struct
{
  Consumer consumer;
  gint64 async_deadline;   /* shared by the tasks of the thread */
  guint depth;             /* of the generators in Python that are running */
  guint n_pulls;           /* since a consumer with no deadline had a turn */
  gint64 last_look;        /* at the clock */
  long last_tick;          /* of the coarse clock, then */
  guint n_unchecked;       /* the elements that may pass before the next look */
  gboolean is_flushed;     /* the element after the last one may be slow to come */
  GcogenGenerator *asking; /* see script_generator_step() */
} Thread;

typedef struct
{
  PyObject base;
  PyObject *owner;      /* NULL for a turn */
  GcogenBlockFunc poll; /* takes the owner, and runs without the interpreter's lock */
  Thread **busy; /* the owner's note of who is inside it; NULL if the owner is a Python function */
} Wait;

/* glibc keeps some room for the variables of modules, which saves a call at each use. */
#ifdef __GLIBC__
#define THREAD_LOCAL _Thread_local __attribute__ ((tls_model ("initial-exec")))
#else
#define THREAD_LOCAL _Thread_local
#endif

extern PyTypeObject *wait_type;
extern THREAD_LOCAL Thread this_thread;

gboolean wait_set_up (PyObject *module);

PyObject *wait_new (gpointer owner, GcogenBlockFunc poll, Thread **busy);

/* The Wait that waits for nothing, but lets the consumer give others a turn. */
PyObject *wait_get_turn (void);

/* Bracket the calls of @poll, and release the interpreter's lock in between. wait_end() fails if the
 * poll has raised an exception. */
PyThreadState *wait_begin (Wait *self);
gboolean wait_end (Wait *self, PyThreadState *state);

static inline gboolean
is_wait (PyObject *object)
{
  return object != NULL && Py_IS_TYPE (object, wait_type);
}

/* For a visit that is known to be short. */
void thread_await_leaving (Thread **busy);

gboolean thread_is_past (Thread *self, gint64 deadline);

/* For a source whose elements are at hand, and so cannot keep a blocked consumer for long. */
static inline gboolean
thread_is_preempted (Thread *self)
{
  if (self->consumer.is_in_time)
    return self->consumer.is_in_time = FALSE;
  if (self->consumer.waiter != NULL)
    return gcogen_waiter_need_preempt (self->consumer.waiter);
  return self->consumer.deadline != 0 && thread_is_past (self, self->consumer.deadline);
}

/* Any other source asks this before each element, since a filter below it may pass none. */
static inline gboolean
thread_must_give_way (Thread *self)
{
  const guint pulls_a_turn = 1024;

  if (self->consumer.waiter != NULL || self->consumer.deadline != 0)
    return thread_is_preempted (self);
  return ++self->n_pulls % pulls_a_turn == 0;
}
