/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/gcogen-input-private.h>

GcogenInput *
gcogen_input_new (GcogenGenerator *source)
{
  GcogenInput *self = gcogen_pool_alloc (sizeof *self);

  *self = (GcogenInput) {
    .link.data = self,
    .type = gcogen_element_type_get (gcogen_generator_get_element_type (source)),
  };
  gcogen_iter_init (&self->iter, source);
  return self;
}

static gboolean
try_to_free (GcogenInput *self, GQueue *closing, GcogenWaiter *waiter)
{
  if (!gcogen_iter_close (&self->iter, waiter))
    {
      g_queue_push_tail_link (closing, &self->link);
      return FALSE;
    }
  gcogen_pool_free (self, sizeof *self);
  return TRUE;
}

/* A close goes on by itself, so these looks only free what is left. Two for each one that is added
 * keep the queue from growing. */
void
gcogen_input_retire (GcogenInput *input, GQueue *closing, GcogenWaiter *waiter)
{
  if (input == NULL)
    return;
  for (guint n_left = MIN (closing->length, 2); n_left > 0; n_left--)
    try_to_free (g_queue_pop_head_link (closing)->data, closing, waiter);
  try_to_free (input, closing, waiter);
}

gboolean
gcogen_input_await_retired (GQueue *closing, GcogenWaiter *waiter)
{
  while (closing->length > 0)
    if (!try_to_free (g_queue_pop_tail_link (closing)->data, closing, waiter))
      return FALSE;
  return TRUE;
}

gboolean
gcogen_check_element_type (const GcogenElementType *found, GType wanted, GError **error)
{
  if (*error == NULL && !g_type_is_a (found->gtype, wanted))
    gcogen_element_type_set_mismatch (error, found, wanted, 0);
  return *error == NULL;
}
