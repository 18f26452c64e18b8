/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/combine/gcogen-input-set-private.h>

GcogenInput *
gcogen_input_set_add (GcogenInputSet *self, GcogenGenerator *source)
{
  GcogenInput *input = gcogen_input_new (source);

  if (self->waits == NULL)
    self->waits = gcogen_wait_set_new ();
  input->member = gcogen_wait_set_add (self->waits, input);
  g_queue_push_tail_link (&self->open, &input->link);
  return input;
}

void
gcogen_input_set_remove (GcogenInputSet *self, GcogenInput *input, GcogenWaiter *waiter)
{
  g_clear_pointer (&input->member, gcogen_wait_member_free);
  g_queue_unlink (&self->open, &input->link);
  gcogen_input_retire (input, &self->closing, waiter);
}

GcogenStatus
gcogen_input_set_pull (GcogenInputSet *self, GcogenWaiter *waiter, GcogenInput **input,
                       GcogenRun *run, GError **error)
{
  GcogenInput *next;

  *input = NULL;
  gcogen_wait_set_begin (self->waits, waiter);
  while ((next = gcogen_wait_set_pop (self->waits)) != NULL)
    {
      GcogenStatus status;

      if (next->is_paused)
        continue;

      status =
        gcogen_iter_pull (&next->iter, gcogen_wait_member_get_waiter (next->member), run, error);
      if (status != GCOGEN_STATUS_PENDING)
        {
          gcogen_wait_member_set_ready (next->member);
          *input = next;
          return status;
        }
      if (gcogen_waiter_need_preempt (waiter))
        return gcogen_run_lend_nothing (run);
    }

  gcogen_wait_set_wait (self->waits);
  return GCOGEN_STATUS_PENDING;
}

gboolean
gcogen_input_set_close (GcogenInputSet *self, GcogenWaiter *waiter)
{
  while (self->open.length > 0)
    gcogen_input_set_remove (self, self->open.head->data, waiter);
  g_clear_pointer (&self->waits, gcogen_wait_set_free);
  return gcogen_input_await_retired (&self->closing, waiter);
}
