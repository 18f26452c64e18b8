/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-alarm-private.h>
#include <gcogen/waiter/gcogen-callback-lock-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

void
gcogen_callback_lock_wait (GcogenScheduler *scheduler, GcogenWaiter *waiter)
{
  gcogen_private_scheduler_contend (scheduler);
  gcogen_waiter_wait_for_section (
    waiter, gcogen_shutdown_guard_get_lock_holder (gcogen_shutdown_guard_get (scheduler)));
  gcogen_waiter_keep (waiter, gcogen_alarm_new (waiter, GCOGEN_POLLING_INTERVAL),
                      (GDestroyNotify) gcogen_alarm_free);
}

gboolean
gcogen_callback_lock_try (GcogenCallbackLock *self, GcogenScheduler *scheduler,
                          GcogenWaiter *waiter)
{
  if (gcogen_run_lock_try (&self->run_lock, gcogen_shutdown_guard_get (scheduler)))
    {
      /* GIO's callbacks are sources of their own, which take no run lock. */
      self->context =
        gcogen_scheduler_is_private (scheduler) ? gcogen_scheduler_get_context (scheduler) : NULL;
      if (self->context == NULL || g_main_context_acquire (self->context))
        {
          self->scheduler = g_object_ref (scheduler);
          return TRUE;
        }
      gcogen_run_lock_release (&self->run_lock);
    }

  gcogen_callback_lock_wait (scheduler, waiter);
  return FALSE;
}

void
gcogen_callback_lock_release (GcogenCallbackLock *self)
{
  g_clear_pointer (&self->context, g_main_context_release);
  gcogen_run_lock_release (&self->run_lock);
  g_clear_object (&self->scheduler);
}
