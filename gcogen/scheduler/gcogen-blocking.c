/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/scheduler/gcogen-blocking-private.h>
#include <gcogen/scheduler/gcogen-cleanup-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-tenancy-private.h>
#include <glib/gi18n-lib.h>

typedef struct
{
  GcogenWaiter waiter;
  gboolean is_woken;
} BlockingWaiter;

static void
note_wake (GcogenWaiter *waiter)
{
  ((BlockingWaiter *) waiter)->is_woken = TRUE;
}

GcogenWaiter *
gcogen_blocking_waiter_new (void)
{
  GcogenWaiter *waiter = gcogen_waiter_alloc (sizeof (BlockingWaiter), NULL, note_wake);

  waiter->is_blocking = TRUE;
  return waiter;
}

gboolean
gcogen_blocking_iterate (GcogenWaiter *waiter, gint64 deadline)
{
  if (gcogen_cleanup_stand_in ())
    deadline = MIN (deadline, g_get_monotonic_time () + GCOGEN_POLLING_INTERVAL);
  return gcogen_private_scheduler_iterate (gcogen_waiter_bind (waiter), deadline);
}

/* Cleanup that keeps busy for longer than a slice is left for later, as if it had waited. */
static void
run_ready (GcogenWaiter *waiter)
{
  gint64 deadline = g_get_monotonic_time () + (gint64) 20 * GCOGEN_DEFAULT_TIME_SLICE;

  while (waiter->func != NULL && gcogen_blocking_iterate (waiter, 0)
         && g_get_monotonic_time () < deadline)
    ;
}

static void
visit_orphans (GcogenThread *thread)
{
  GSList *orphans = g_steal_pointer (&thread->orphans);

  while (orphans != NULL)
    {
      GcogenWaiter *waiter = orphans->data;

      orphans = g_slist_delete_link (orphans, orphans);
      run_ready (waiter);
      if (waiter->func == NULL)
        gcogen_waiter_unref (waiter);
      else
        thread->orphans = g_slist_prepend (thread->orphans, waiter);
    }
}

/* The record goes to another thread next, which must not run these. */
static void
forget_orphans (GcogenThread *thread)
{
  g_slist_free_full (g_steal_pointer (&thread->orphans), (GDestroyNotify) gcogen_waiter_unref);
}

static void
wait_for_wake (gpointer data)
{
  BlockingWaiter *self = data;

  visit_orphans (gcogen_thread_get ());
  while (!self->is_woken)
    gcogen_blocking_iterate (&self->waiter, G_MAXINT64);
  self->is_woken = FALSE;
}

gboolean
gcogen_blocking_check (GcogenWaiter *waiter, GError **error)
{
  if (!waiter->is_stuck)
    return TRUE;

  waiter->is_stuck = FALSE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
                       _("A blocking call cannot wait for a main context of its own thread"));
  return FALSE;
}

gboolean
gcogen_blocking_wait (GcogenWaiter *waiter, GError **error)
{
  if (!gcogen_blocking_check (waiter, error))
    return FALSE;

  gcogen_hop (wait_for_wake, waiter);
  return TRUE;
}

gboolean
gcogen_blocking_wait_until (GcogenWaiter *waiter, gint64 deadline, GError **error)
{
  BlockingWaiter *self = (BlockingWaiter *) waiter;
  gboolean is_woken;

  if (waiter->is_stuck || deadline == G_MAXINT64)
    return gcogen_blocking_wait (waiter, error);

  visit_orphans (gcogen_thread_get ());
  gcogen_blocking_iterate (waiter, 0);
  while (!self->is_woken && g_get_monotonic_time () < deadline)
    gcogen_blocking_iterate (waiter, deadline);

  is_woken = self->is_woken;
  self->is_woken = FALSE;
  return is_woken;
}

int
gcogen_blocking_query (GcogenWaiter *waiter, GArray *fds)
{
  GMainContext *context = gcogen_scheduler_get_context (gcogen_waiter_get_scheduler (waiter));
  int timeout = 0;

  if (((BlockingWaiter *) waiter)->is_woken)
    return 0;
  if (context == NULL)
    return GCOGEN_POLLING_INTERVAL / G_TIME_SPAN_MILLISECOND;
  return gcogen_context_query (context, fds, &timeout) ? 0 : timeout;
}

static void
iterate_once (gpointer waiter)
{
  gcogen_blocking_iterate (waiter, 0);
}

void
gcogen_blocking_renew (GcogenSlice *slice, GcogenWaiter *waiter)
{
  if (waiter != NULL && waiter->scheduler != NULL)
    gcogen_hop (iterate_once, waiter);
  gcogen_slice_renew (slice, GCOGEN_DEFAULT_TIME_SLICE);
}

static void
leave_behind (gpointer data)
{
  GcogenWaiter *waiter = data;
  GcogenThread *thread = gcogen_thread_get ();

  gcogen_waiter_hold (waiter);
  run_ready (waiter);
  if (waiter->func == NULL)
    {
      gcogen_waiter_unref (waiter);
      return;
    }

  gcogen_private_scheduler_set_host (waiter->scheduler, gcogen_scheduler_get_lasting ());
  gcogen_thread_add_exit_func (forget_orphans);
  visit_orphans (thread);
  thread->orphans = g_slist_prepend (thread->orphans, waiter);
}

void
gcogen_blocking_leave_behind (GcogenWaiter *waiter)
{
  gcogen_hop (leave_behind, waiter);
}

gboolean
gcogen_blocking_iterate_in_place (GcogenWaiter *waiter, GError **error)
{
  GMainContext *context = gcogen_waiter_get_context (waiter);
  GcogenScheduler *scheduler = waiter->scheduler;
  gboolean has_ended = gcogen_tenancy_has_ended (gcogen_tenancy_get (scheduler));

  if (waiter->is_orphaned
      || (!has_ended
          && (GCOGEN_IS_MAIN_SCHEDULER (scheduler) || gcogen_scheduler_is_private (scheduler))))
    {
      g_main_context_iteration (context, TRUE);
      return TRUE;
    }

  if (context == NULL || !g_main_context_iteration (context, FALSE))
    g_usleep (GCOGEN_POLLING_INTERVAL);
  if (has_ended)
    gcogen_scheduler_get_refusal (scheduler, error);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE,
                 _("On a %s, a fiber cannot wait inside a hop or a main loop of its own"),
                    G_OBJECT_TYPE_NAME (scheduler));
  return FALSE;
}

static void
wake_on_cancel (GCancellable *cancellable, gpointer waiter)
{
  gcogen_waiter_wake (waiter);
}

/* g_cancellable_disconnect() waits for handlers, so it would deadlock inside one. This handler needs
 * no such wait: its closure keeps the waiter alive. */
gulong
gcogen_waiter_watch (GcogenWaiter *waiter, GCancellable *cancellable)
{
  gulong id;

  if (cancellable == NULL)
    return 0;

  id = g_signal_connect_data (cancellable, "cancelled", G_CALLBACK (wake_on_cancel),
                              gcogen_waiter_ref (waiter), (GClosureNotify) gcogen_waiter_unref, 0);
  if (g_cancellable_is_cancelled (cancellable))
    gcogen_waiter_wake (waiter);
  return id;
}
