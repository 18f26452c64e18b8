/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* The generator that an operator's function has made last, and those before it that are closing. */
typedef struct
{
  GcogenCallback callback;
  GType element_type;
  GcogenInput *current; /* or NULL */
  GQueue closing;
} GcogenInner;

void gcogen_inner_init (GcogenInner *self, GType element_type, GType argument_type,
                        GcogenElementFunc func, gpointer data, GDestroyNotify destroy);

/* Closes the current generator, and calls the function for the next, which may give none. */
gboolean gcogen_inner_open (GcogenInner *self, gconstpointer argument, GcogenWaiter *waiter,
                            GError **error);

/* Gives the end if there is no current generator, as after an end or an error. */
static inline GcogenStatus
gcogen_inner_pull (GcogenInner *self, GcogenWaiter *waiter, GcogenRun *run, gsize max_count,
                   GError **error)
{
  GcogenStatus status = GCOGEN_STATUS_END;

  if (self->current != NULL)
    status = gcogen_run_forward (run, &self->current->iter, waiter, max_count, error);
  if (status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR)
    gcogen_input_retire (g_steal_pointer (&self->current), &self->closing, waiter);
  return status;
}

/* For a `close` virtual. The function's data outlasts the generators that it has made. */
gboolean gcogen_inner_close (GcogenInner *self, GcogenWaiter *waiter);
