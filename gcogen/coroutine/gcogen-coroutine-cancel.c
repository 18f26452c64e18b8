/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a coroutine learns that it should stop: a cancellation, a timeout or a shutdown. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <glib/gi18n-lib.h>

void
gcogen_coro_set_cancelled (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("The operation was cancelled"));
}

static gboolean
is_cancelled (GcogenCoro *self)
{
  return __atomic_load_n (&self->waiter.is_cancelled, __ATOMIC_ACQUIRE);
}

/* Returns the code with which awaits now fail, or 0. */
static GIOErrorEnum
get_interruption (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;

  if (G_UNLIKELY (self->waiter.is_orphaned))
    return G_IO_ERROR_CLOSED;
  if (is_cancelled (self) && (extra == NULL || extra->shields == 0))
    return G_IO_ERROR_CANCELLED;
  if (extra != NULL && extra->has_timed_out)
    return G_IO_ERROR_TIMED_OUT;
  return 0;
}

static void
cancel_calls (gpointer data)
{
  GcogenCoroExtra *extra = data;
  gboolean is_finished = g_atomic_int_get (&extra->call_state) == GCOGEN_CALL_STATE_FINISHED;
  g_autoptr (GCancellable) of_call = NULL;
  g_autoptr (GCancellable) of_coroutine = NULL;

  if (!is_finished)
    g_set_object (&of_call, extra->call_cancellable);
  /* A call with no cancellable of its own may have been given the coroutine's. */
  if (!is_finished || extra->call_cancellable != NULL)
    g_set_object (&of_coroutine, extra->cancellable);

  /* A handler can end the coroutine. */
  g_cancellable_cancel (of_call);
  g_cancellable_cancel (of_coroutine);
}

void
gcogen_coro_cancel_calls (GcogenCoro *self)
{
  if (get_interruption (self) != 0)
    gcogen_hop (cancel_calls, self->extra);
}

void
gcogen_coro_note_wake (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;

  self->is_woken = TRUE;
  if (extra == NULL)
    return;

  if (extra->deadline.is_set && gcogen_alarm_has_rung (extra->deadline.alarm))
    {
      extra->has_timed_out = gcogen_deadline_is_missed (&extra->deadline, &self->waiter);
      if (extra->has_timed_out)
        gcogen_deadline_clear (&extra->deadline);
      gcogen_deadline_watch (&extra->deadline, &self->waiter);
    }
  gcogen_coro_cancel_calls (self);
}

void
gcogen_coro_cancel (GcogenCoro *self)
{
  gcogen_waiter_forget_dependencies (&self->waiter);

  /* A GIO-style call may have finished, with its callback in an idle; libsoup crashes if it is cancelled
   * then. By the scheduler's next turn, the idles that outrank it have run. */
  if (self->status == GCOGEN_CORO_PARKED && self->awaited == GCOGEN_AWAITED_CALL
      && g_atomic_int_get (&self->extra->call_state) == GCOGEN_CALL_STATE_RUNNING)
    {
      gcogen_coro_request_cancel (self);
      return;
    }

  __atomic_store_n (&self->waiter.is_cancelled, TRUE, __ATOMIC_RELEASE);
  gcogen_coro_note_wake (self);
}

void
gcogen_coro_request_cancel (GcogenCoro *self)
{
  __atomic_store_n (&self->waiter.is_cancelled, TRUE, __ATOMIC_RELEASE);
  gcogen_waiter_wake (&self->waiter);
}

GCancellable *
gcogen_coro_interrupt (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&extra->children_lock);

  __atomic_store_n (&self->waiter.is_cancelled, TRUE, __ATOMIC_RELEASE);
  if (extra->cancellable == NULL || extra->shields > 0)
    return NULL;
  extra->cancellable_is_spent = TRUE;
  return g_object_ref (extra->cancellable);
}

/**
 * gcogen_coroutine_get_cancellable: (skip)
 * @co: the calling coroutine
 *
 * Gets a cancellable for a blocking call. It is cancelled whenever gcogen_coroutine_check() would
 * fail. For a call that you await, use GCOGEN_ASYNC() or GCOGEN_CANCELLABLE().
 *
 * Returns: (transfer none): the cancellable
 *
 * Since: 1.0
 */
GCancellable *
gcogen_coroutine_get_cancellable (GcogenCoroutine *co)
{
  GcogenCoro *self = (GcogenCoro *) co;
  GcogenCoroExtra *extra = gcogen_coro_get_extra (self);
  g_autoptr (GCancellable) old = NULL;

  /* A shield, or the end of a timeout, undoes a cancellation. Old operations may hold the object. */
  g_mutex_lock (&extra->children_lock);
  if (extra->cancellable == NULL
      || ((extra->cancellable_is_spent || g_cancellable_is_cancelled (extra->cancellable))
          && get_interruption (self) == 0))
    {
      old = extra->cancellable;
      extra->cancellable = g_cancellable_new ();
      extra->cancellable_is_spent = FALSE;
    }
  g_mutex_unlock (&extra->children_lock);

  gcogen_coro_cancel_calls (self);
  return extra->cancellable;
}

/**
 * gcogen_coroutine_check: (skip)
 * @co: the calling coroutine
 * @error: a #GError
 *
 * Asks whether @co should go on.
 *
 * Returns: %FALSE with %G_IO_ERROR_CANCELLED if it has been closed or cancelled and is not shielded,
 *   with %G_IO_ERROR_TIMED_OUT if a timeout has passed, or with %G_IO_ERROR_CLOSED if its scheduler
 *   has shut down
 *
 * Since: 1.0
 */
gboolean
gcogen_coroutine_check (GcogenCoroutine *co, GError **error)
{
  GIOErrorEnum code = get_interruption ((GcogenCoro *) co);

  if (G_LIKELY (code == 0))
    return TRUE;

  if (code == G_IO_ERROR_CLOSED)
    gcogen_scheduler_get_refusal (((GcogenCoro *) co)->waiter.scheduler, error);
  else if (code == G_IO_ERROR_CANCELLED)
    gcogen_coro_set_cancelled (error);
  else
    g_set_error_literal (error, G_IO_ERROR, code, _("The timeout has passed"));
  return FALSE;
}
