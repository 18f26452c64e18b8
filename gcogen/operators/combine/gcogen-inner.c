/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/combine/gcogen-inner-private.h>

void
gcogen_inner_init (GcogenInner *self, GType element_type, GType argument_type,
                   GcogenElementFunc func, gpointer data, GDestroyNotify destroy)
{
  *self = (GcogenInner) {
    { G_CALLBACK (func), data, destroy, gcogen_element_type_get (argument_type),
      gcogen_element_type_get (GCOGEN_TYPE_GENERATOR) },
    element_type,
  };
}

gboolean
gcogen_inner_open (GcogenInner *self, gconstpointer argument, GcogenWaiter *waiter, GError **error)
{
  g_autoptr (GcogenGenerator) generator = NULL;

  gcogen_input_retire (g_steal_pointer (&self->current), &self->closing, waiter);
  if (!gcogen_callback_map (argument, (gpointer) &generator, &self->callback, error))
    return FALSE;
  if (generator == NULL)
    return TRUE;

  self->current = gcogen_input_new (generator);
  return gcogen_check_element_type (self->current->type, self->element_type, error);
}

gboolean
gcogen_inner_close (GcogenInner *self, GcogenWaiter *waiter)
{
  gcogen_input_retire (g_steal_pointer (&self->current), &self->closing, waiter);
  if (!gcogen_input_await_retired (&self->closing, waiter))
    return FALSE;
  gcogen_callback_clear (&self->callback);
  return TRUE;
}
