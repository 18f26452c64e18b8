/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-input-private.h>

/* Inputs that an operator waits for at the same time. Each is pulled with a waiter of its own, so a
 * wake names its input, and one that is quiet costs nothing. A zeroed set is empty. */
typedef struct
{
  GcogenWaitSet *waits;
  GQueue open;
  GQueue closing;
} GcogenInputSet;

GcogenInput *gcogen_input_set_add (GcogenInputSet *self, GcogenGenerator *source);

/* Closes @input, and frees it in time. */
void gcogen_input_set_remove (GcogenInputSet *self, GcogenInput *input, GcogenWaiter *waiter);

/* A paused input is not pulled, so its run stays valid. */
static inline void
gcogen_input_set_paused (GcogenInput *input, gboolean is_paused)
{
  if (input->is_paused && !is_paused)
    gcogen_wait_member_set_ready (input->member);
  input->is_paused = is_paused;
}

static inline gboolean
gcogen_input_set_is_empty (const GcogenInputSet *self)
{
  return self->open.length == 0;
}

/* Pulls the inputs in turn, until one has more to say than "pending", and gives that answer and that
 * @input. If the slice is over first, it lends an empty run, with no input. */
GcogenStatus gcogen_input_set_pull (GcogenInputSet *self, GcogenWaiter *waiter, GcogenInput **input,
                                    GcogenRun *run, GError **error);

/* For a `close` virtual. */
gboolean gcogen_input_set_close (GcogenInputSet *self, GcogenWaiter *waiter);
