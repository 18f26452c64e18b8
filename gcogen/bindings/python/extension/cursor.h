/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "elements.h"
#include "keeper.h"
#include "wait.h"

typedef enum
{
  CURSOR_RELEASED, /* it does not hold the generator */
  CURSOR_RESTING,  /* it does, but another cursor may take over */
  CURSOR_WAITING,  /* it has given a Wait, and no element since */
} CursorState;

/* The stream of the elements of any generator. */
typedef struct
{
  PyObject base;
  GcogenIter iter;
  const GcogenElementType *type;
  ElementReader read;
  CursorState state;
  Thread *busy;        /* the thread that is inside the generator */
  gboolean is_evicted; /* it is to let go once that is over */

  GcogenGenerator *generator;
  Hold hold;          /* for that reference, and for the iter's */
  gboolean is_direct; /* see script_generator_step() */

  /* The outcome of the last pull. */
  GcogenStatus status;
  GcogenRunFlags flags;
  GError *error;
} Cursor;

extern PyTypeObject *cursor_type;

gboolean cursor_set_up (PyObject *module);

Cursor *cursor_new (PyObject *wrapper);

/* Gives an element or a Wait; or NULL, with no exception at the end. */
PyObject *cursor_next (Cursor *self);

/* Leaves what is unused to the generator's next consumer. The cursor can still go on. */
void cursor_release (Cursor *self);

/* Keeps the exception that is set, for the next cursor to raise. */
void cursor_put_exception_back (Cursor *self);

/* How many elements the generator has lent, and the cursor has not given yet. */
static inline gsize
cursor_count_lent (Cursor *self)
{
  return (gsize) (self->iter.limit - self->iter.cursor) / self->type->size;
}

static inline gboolean
cursor_has_lent (Cursor *self)
{
  return self->iter.cursor < self->iter.limit && self->busy == NULL && !self->is_evicted;
}

/* Whether the next element may be slow to come, once there are none lent. */
static inline gboolean
cursor_is_flushed (Cursor *self, Thread *thread)
{
  return self->is_direct ? thread->is_flushed : (self->flags & GCOGEN_RUN_FLUSHED) != 0;
}

/* Making an object can run other threads, which must not take the run away meanwhile. */
static inline PyObject *
cursor_take_lent (Cursor *self, Thread *thread)
{
  gconstpointer element = self->iter.cursor;
  PyObject *object;

  self->iter.cursor += self->type->size;
  self->state = CURSOR_RESTING;
  self->busy = thread;
  object = self->read (self->type, element);
  self->busy = NULL;
  return object;
}
