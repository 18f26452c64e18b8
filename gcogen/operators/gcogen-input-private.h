/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/waiter/gcogen-wait-set-private.h>
#include <gcogen/waiter/gcogen-waiter-private.h>

/* The most elements that an operator copies, or works ahead on, between two looks at the slice. */
#define GCOGEN_INPUT_STEP 256

/* A source of an operator whose sources come and go. */
typedef struct
{
  GList link; /* in at most one queue; its data is the input */
  GcogenIter iter;
  const GcogenElementType *type;
  gpointer data; /* the operator's */

  /* For a GcogenInputSet. */
  GcogenWaitMember *member;
  gboolean is_paused;
} GcogenInput;

GcogenInput *gcogen_input_new (GcogenGenerator *source);

/* Starts the close of @input (nullable), and frees it or leaves it in @closing. That queue holds about
 * as many inputs as are really closing, at a constant cost for each. */
void gcogen_input_retire (GcogenInput *input, GQueue *closing, GcogenWaiter *waiter);

/* For a `close` virtual. Returns TRUE once @closing is empty; until then @waiter will be woken. */
gboolean gcogen_input_await_retired (GQueue *closing, GcogenWaiter *waiter);

/* Fails unless elements of type @found can be read as @wanted. It keeps an error that is set. */
gboolean gcogen_check_element_type (const GcogenElementType *found, GType wanted, GError **error);

/* Cuts @run, which @iter has lent, down to at most @max_count elements, and marks those as used. */
static inline void
gcogen_run_use (GcogenRun *run, GcogenIter *iter, gsize max_count)
{
  if (max_count < run->n_elements)
    {
      run->flags &= ~GCOGEN_RUN_FLUSHED;
      run->n_elements = max_count;
    }
  gcogen_iter_advance (iter, run->n_elements);
}

/* Pulls from @iter, for an operator that lends the same elements on. */
static inline GcogenStatus
gcogen_run_forward (GcogenRun *run, GcogenIter *iter, GcogenWaiter *waiter, gsize max_count,
                    GError **error)
{
  GcogenStatus status = gcogen_iter_pull (iter, waiter, run, error);

  if (status == GCOGEN_STATUS_READY)
    gcogen_run_use (run, iter, max_count);
  return status;
}

/* For a pull that has got on, but has nothing to show. The consumer is the one to give way. */
static inline GcogenStatus
gcogen_run_lend_nothing (GcogenRun *run)
{
  *run = (GcogenRun) { NULL };
  return GCOGEN_STATUS_READY;
}

static inline gboolean
gcogen_run_can_move (const GcogenRun *run)
{
  return (run->flags & GCOGEN_RUN_OWNED) != 0;
}

/* Whether a loop that copies elements may pull again after @run. */
static inline gboolean
gcogen_run_may_go_on (const GcogenRun *run, GcogenSlice *slice)
{
  return run->n_elements > 0 && (run->flags & GCOGEN_RUN_FLUSHED) == 0
         && !gcogen_slice_is_over (slice);
}

/* The last answer of a generator that has held an error back, or none. */
static inline GcogenStatus
gcogen_end_with (GError **held, GError **error)
{
  if (*held == NULL)
    return GCOGEN_STATUS_END;
  g_propagate_error (error, g_steal_pointer (held));
  return GCOGEN_STATUS_ERROR;
}
