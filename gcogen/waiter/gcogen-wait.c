/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>
#include <glib/gi18n-lib.h>

/* How long a wait goes on that may be for what will never come. */
#define PATIENCE G_TIME_SPAN_SECOND

typedef struct
{
  GcogenWaiter waiter;
  gboolean is_woken;   /* another thread may be the one to run the waiter */
  gint64 asleep_since; /* or 0 */
  GcogenSchedulerFunc on_wake;
} BlockingWaiter;

typedef struct
{
  BlockingWaiter *self;
  gint64 deadline;
  GError *error;
} Sleep;

static void
note_wake (GcogenWaiter *waiter)
{
  BlockingWaiter *self = (BlockingWaiter *) waiter;

  g_atomic_int_set (&self->is_woken, TRUE);
  if (self->on_wake != NULL)
    self->on_wake (waiter);
}

void
gcogen_blocking_waiter_set_func (GcogenWaiter *waiter, GcogenSchedulerFunc on_wake)
{
  ((BlockingWaiter *) waiter)->on_wake = on_wake;
}

GcogenWaiter *
gcogen_blocking_waiter_new (void)
{
  GcogenWaiter *waiter = gcogen_waiter_alloc (sizeof (BlockingWaiter), NULL, note_wake);

  waiter->is_blocking = TRUE;
  waiter->is_patient = gcogen_thread_get ()->is_producing;
  return waiter;
}

void
gcogen_set_would_block (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
                       _("A blocking call cannot wait for what only its own thread could do"));
}

static void
sleep_until (BlockingWaiter *self, gint64 deadline)
{
  GcogenScheduler *scheduler = gcogen_waiter_reserve (&self->waiter);

  do
    gcogen_scheduler_iterate (scheduler, &self->is_woken, deadline);
  while (!g_atomic_int_get (&self->is_woken)
         && (deadline == G_MAXINT64 || g_get_monotonic_time () < deadline));
  gcogen_context_source_notify (gcogen_scheduler_get_context (scheduler));
}

/* The wake may come from a context of this thread, or from elsewhere. Returns FALSE if it is likely to
 * be the former, and the context cannot be run from here. */
static gboolean
sleep_beside (BlockingWaiter *self, GMainContext *context, gboolean may_run, gint64 deadline)
{
  gboolean is_in_main_loop = g_main_context_is_owner (context) && g_main_depth () > 0;
  gboolean is_ours = context != g_main_context_default () || gcogen_context_is_ours (context);

  if (may_run && !is_in_main_loop && is_ours && g_main_context_acquire (context))
    {
      gcogen_waiter_run_context (&self->waiter, context);
      sleep_until (self, deadline);
      g_main_context_release (context);
      return TRUE;
    }

  for (gint64 look = self->asleep_since + PATIENCE;; look = g_get_monotonic_time () + PATIENCE)
    {
      sleep_until (self, MIN (deadline, look));
      if (g_atomic_int_get (&self->is_woken) || g_get_monotonic_time () < look)
        return TRUE;
      if (!g_main_context_acquire (context))
        break;
      g_main_context_release (context);

      if (may_run && !is_in_main_loop)
        {
          gcogen_waiter_run_context (&self->waiter, context);
          break;
        }
      if (g_main_context_pending (context))
        return FALSE;
    }
  sleep_until (self, deadline);
  return TRUE;
}

static gboolean
is_worker_of (GcogenScheduler *pool)
{
  GcogenShutdownGuard *guard = gcogen_shutdown_guard_get (gcogen_scheduler_pin (pool));

  return gcogen_shutdown_guard_get_owner (guard) == gcogen_thread_get ();
}

static void
sleep_unless_deadlocked (gpointer data)
{
  Sleep *sleep = data;
  BlockingWaiter *self = sleep->self;
  GcogenOutlook outlook;
  gboolean ok;

  gcogen_waiter_reserve (&self->waiter);
  if (G_UNLIKELY (gcogen_cleanup_lacks_thread ()))
    gcogen_waiter_run_context (&self->waiter,
                               gcogen_scheduler_get_context (gcogen_cleanup_get_scheduler ()));

  gcogen_dependencies_block (&self->waiter, &outlook);
  ok = !outlook.would_deadlock && (outlook.pool == NULL || !is_worker_of (outlook.pool));
  if (outlook.may_never_wake && self->asleep_since == 0)
    self->asleep_since = g_get_monotonic_time ();

  if (ok && outlook.context != NULL)
    ok = sleep_beside (self, outlook.context, outlook.may_run_context, sleep->deadline);
  else if (ok && outlook.may_never_wake)
    {
      sleep_until (self, MIN (sleep->deadline, self->asleep_since + PATIENCE));
      ok = g_get_monotonic_time () < self->asleep_since + PATIENCE;
    }
  else if (ok)
    sleep_until (self, sleep->deadline);
  gcogen_dependencies_unblock (&outlook);

  if (!ok)
    gcogen_set_would_block (&sleep->error);
}

static void
sleep_with_mark (gpointer sleep)
{
  const char *name = gcogen_profile_switch_to (NULL);
  gint64 since = g_get_monotonic_time ();

  sleep_unless_deadlocked (sleep);
  gcogen_profile_mark_wait (since, name != NULL ? name : "The thread", "waits in a blocking call");
  gcogen_profile_switch_to (name);
}

/* Returns whether the waiter has been woken. */
static gboolean
sleep_until_woken (BlockingWaiter *self, gint64 deadline, GCancellable *cancellable, GError **error)
{
  gulong watch_id = gcogen_waiter_watch (&self->waiter, cancellable);
  Sleep sleep = { self, deadline };
  gboolean is_woken;

  gcogen_hop (gcogen_is_profiling () ? sleep_with_mark : sleep_unless_deadlocked, &sleep);
  g_clear_signal_handler (&watch_id, cancellable);

  is_woken = __atomic_exchange_n (&self->is_woken, FALSE, __ATOMIC_ACQ_REL);
  if (is_woken || sleep.error != NULL)
    self->asleep_since = 0;
  if (is_woken)
    g_clear_error (&sleep.error);
  else if (sleep.error != NULL)
    g_propagate_error (error, sleep.error);
  return is_woken;
}

gboolean
gcogen_wait (GcogenWaiter *waiter, GcogenPollFunc poll, gpointer data, gint64 deadline,
             GCancellable *cancellable, GError **error)
{
  GcogenSlice *slice = &gcogen_thread_get ()->blocking;

  for (gboolean is_late = FALSE;;)
    {
      GcogenPoll outcome;

      if (gcogen_slice_is_raised (slice))
        gcogen_wait_renew_slice (waiter);
      gcogen_waiter_forget_dependencies (waiter);
      __atomic_store_n (&((BlockingWaiter *) waiter)->is_woken, FALSE, __ATOMIC_RELAXED);

      outcome = poll (data, waiter);
      if (outcome == GCOGEN_POLL_DONE)
        return TRUE;
      if (g_cancellable_set_error_if_cancelled (cancellable, error)
          || (outcome == GCOGEN_POLL_PENDING
              && !sleep_until_woken ((BlockingWaiter *) waiter, deadline, cancellable, error))
          || g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;

      if (deadline == G_MAXINT64 || g_get_monotonic_time () < deadline)
        continue;

      /* A wake that came in time gets its poll. After that, another event loop must not go to sleep. */
      if (is_late || outcome == GCOGEN_POLL_AGAIN)
        {
          note_wake (waiter);
          return FALSE;
        }
      is_late = TRUE;
    }
}

int
gcogen_wait_query (GcogenWaiter *waiter, GArray *fds)
{
  GMainContext *context = gcogen_scheduler_get_context (gcogen_waiter_get_scheduler (waiter));
  int timeout = 0;

  if (g_atomic_int_get (&((BlockingWaiter *) waiter)->is_woken))
    return 0;
  if (context == NULL)
    return GCOGEN_POLLING_INTERVAL / G_TIME_SPAN_MILLISECOND;
  return gcogen_context_query (context, fds, &timeout) ? 0 : timeout;
}

static void
iterate_once (gpointer scheduler)
{
  gcogen_scheduler_iterate (scheduler, NULL, 0);
}

void
gcogen_wait_renew_slice (GcogenWaiter *waiter)
{
  if (waiter->scheduler != NULL)
    gcogen_hop (iterate_once, waiter->scheduler);
  gcogen_slice_renew (&gcogen_thread_get ()->blocking, GCOGEN_DEFAULT_TIME_SLICE);
}

gboolean
gcogen_wait_in_place (GcogenWaiter *waiter, GError **error)
{
  GMainContext *context = gcogen_waiter_get_context (waiter);
  GcogenScheduler *scheduler = waiter->scheduler;
  gboolean has_ended = gcogen_shutdown_guard_has_ended (gcogen_shutdown_guard_get (scheduler));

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
