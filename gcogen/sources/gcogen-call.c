/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-async-result-private.h>
#include <gcogen/sources/gcogen-call-private.h>

gboolean
gcogen_call_begin (GcogenCall *self, GcogenWaiter *waiter)
{
  if (self->scheduler != NULL)
    return FALSE;

  /* Cancelling this call must not reach an earlier one. */
  g_clear_object (&self->cancellable);
  self->cancellable = g_cancellable_new ();
  self->scheduler = g_object_ref (gcogen_waiter_get_scheduler (waiter));
  gcogen_call_scope_enter (&self->scope, waiter);
  return TRUE;
}

void
gcogen_call_callback (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GcogenCall *self = user_data;
  g_autoptr (GcogenWaiter) waiter = g_steal_pointer (&self->waiter);

  self->result = gcogen_async_result_keep (source, result);
  if (waiter != NULL)
    gcogen_waiter_wake (waiter);
}

GAsyncResult *
gcogen_call_poll (GcogenCall *self, GcogenWaiter *waiter)
{
  gcogen_call_scope_leave (&self->scope);
  if (self->result != NULL)
    {
      g_clear_object (&self->scheduler);
      return g_steal_pointer (&self->result);
    }

  gcogen_waiter_follow (waiter, self->scheduler);
  gcogen_call_scope_follow (&self->scope, waiter);
  gcogen_waiter_set (&self->waiter, waiter);
  return NULL;
}

gboolean
gcogen_call_close (GcogenCall *self, GcogenWaiter *waiter)
{
  if (self->scheduler != NULL)
    {
      g_autoptr (GAsyncResult) result = NULL;

      if (self->result == NULL)
        g_cancellable_cancel (self->cancellable);
      result = gcogen_call_poll (self, waiter);
      if (result == NULL)
        return FALSE;
    }
  g_clear_object (&self->cancellable);
  return TRUE;
}
