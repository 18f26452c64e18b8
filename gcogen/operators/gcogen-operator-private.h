/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/consumer/gcogen-consumer-private.h>
#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/operators/gcogen-operators.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* What all operators share: their sources, their function, a place for the elements that they make,
 * an error that waits for those elements, and the close. */

/* The most elements that an operator copies, or works ahead on, in one step. */
#define GCOGEN_OPERATOR_STEP 256

typedef struct _GcogenOperator GcogenOperator;

typedef struct
{
  gsize state_size;
  /* One step, on an empty @run. A step with nothing to show lends an empty run and does not loop:
   * the consumer is the one to give way. After the end or an error, the consumer gets the operator's
   * error if it has one, and otherwise the end. */
  GcogenStatus (*pull) (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run);
  /* Frees what the state holds, or returns FALSE to be called again after a wake. Optional. */
  gboolean (*close) (GcogenOperator *self, GcogenWaiter *waiter);
} GcogenOperatorFuncs;

struct _GcogenOperator
{
  GcogenBaseGenerator parent_instance;

  const GcogenOperatorFuncs *funcs;
  const GcogenElementType *type;
  gpointer state; /* zeroed at first */
  GcogenIter *sources;
  gsize n_sources;
  GPtrArray *retired; /* sources that are still closing */
  GcogenCallback callback;
  GcogenLoop_ loop; /* if the function is a raw one */
  GcogenDeadline deadline;

  guint8 *slots;
  gsize n_slots;
  gsize n_owned; /* slots to clear at the next pull */

  GError *error;
  gboolean is_over; /* the run that is lent is the last */
};

/* @source is the first of @n_sources; the others are zeroed. A @type of NULL is that of @source. */
GcogenOperator *gcogen_operator_new (const GcogenOperatorFuncs *funcs,
                                     const GcogenElementType *type, GcogenGenerator *source,
                                     gsize n_sources);

/* The function takes the first source's elements. */
void gcogen_operator_set_callback (GcogenOperator *self, const GcogenElementType *result_type,
                                   GCallback func, gpointer data, GDestroyNotify destroy);

/* Calls the function for @count elements, or pairs of them, until the time slice is over or it fails
 * the operator. Returns how many results it has made. */
gsize gcogen_operator_call (GcogenOperator *self, GcogenWaiter *waiter, gconstpointer elements,
                            gconstpointer seconds, gsize count, gpointer results);

/* Ends the operator after the run of this step. It takes @error, unless it has one already. */
void gcogen_operator_fail (GcogenOperator *self, GError *error);

/* Fails the operator unless the elements of @source can be read as @type. */
gboolean gcogen_operator_check_type (GcogenOperator *self, const GcogenIter *source, GType type);

/* Pulls from a source. An error becomes the operator's, and is the answer from then on. */
GcogenStatus gcogen_operator_read (GcogenOperator *self, GcogenIter *source, GcogenWaiter *waiter,
                                   GcogenRun *run);

/* Starts to close a source, and zeroes its iter. The operator's own close waits for it. */
void gcogen_operator_retire (GcogenOperator *self, GcogenIter *source);

/* Gets n_slots places for elements of the operator's type. */
guint8 *gcogen_operator_get_slots (GcogenOperator *self);

/* Marks the first @count elements of @run as used, and cuts @run down to them. */
static inline void
gcogen_operator_use (GcogenIter *source, GcogenRun *run, gsize count)
{
  if (count < run->n_elements)
    run->flags &= ~GCOGEN_RUN_FLUSHED;
  run->n_elements = count;
  gcogen_iter_advance (source, count);
}

/* For an operator that has copied what it has used of @run: makes @run the next elements, if they
 * come with no whole pull, flush or end of the time slice between. */
static inline gboolean
gcogen_operator_read_on (GcogenIter *source, GcogenRun *run)
{
  if ((run->flags & GCOGEN_RUN_FLUSHED) != 0 || !gcogen_consumer_goes_on (source))
    return FALSE;
  *run = (GcogenRun){ source->cursor, gcogen_iter_count (source), source->run_flags };
  return TRUE;
}

/* Makes @run the first @count slots, which the operator owns. It stays flushed if it was. */
static inline GcogenStatus
gcogen_operator_lend_slots (GcogenOperator *self, GcogenRun *run, gsize count)
{
  self->n_owned = count;
  *run = (GcogenRun){ self->slots, count, run->flags | GCOGEN_RUN_OWNED };
  return GCOGEN_STATUS_READY;
}

static inline gboolean
gcogen_status_is_final (GcogenStatus status)
{
  return status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR;
}

static inline gboolean
gcogen_run_is_owned (const GcogenRun *run)
{
  return (run->flags & GCOGEN_RUN_OWNED) != 0;
}
