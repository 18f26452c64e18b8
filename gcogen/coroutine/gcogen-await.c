/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/coroutine/gcogen-async-result-private.h>
#include <gcogen/coroutine/gcogen-await-private.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>

/**
 * SECTION:gcogen-await
 * @title: Awaiting
 * @short_description: Waiting in a coroutine without blocking its thread
 *
 * A fiber calls these like any function. A frame puts each one that can wait in GCOGEN_AWAIT().
 *
 * Once a coroutine is closed or cancelled, or a timeout has passed, awaits fail as
 * gcogen_coroutine_check() says.
 */

GCancellable *
gcogen_await_get_cancellable_ (GcogenCoroutine *co)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);

  if (extra->call_cancellable == NULL)
    extra->call_cancellable = g_cancellable_new ();
  gcogen_coro_cancel_calls ((GcogenCoro *) co);
  return extra->call_cancellable;
}

void
gcogen_await_end_call (GcogenCoroutine *co)
{
  GcogenCoroExtra *extra = ((GcogenCoro *) co)->extra;

  extra->call_state = GCOGEN_CALL_STATE_NONE;
  g_clear_pointer (&extra->sleep, gcogen_alarm_free);
  if (extra->call_cancellable != NULL)
    gcogen_hop (g_object_unref, g_steal_pointer (&extra->call_cancellable));
}

gpointer
gcogen_await_prepare_ (GcogenCoroutine *co)
{
  GcogenCoro *self = (GcogenCoro *) co;
  GcogenCoroExtra *extra = gcogen_coro_get_extra (self);

  /* The last result lives until this call has begun, which may use what it holds. */
  extra->operation = g_steal_pointer (&extra->result);
  extra->call_state = GCOGEN_CALL_STATE_RUNNING;
  gcogen_coro_cancel_calls (self);
  gcogen_waiter_ref (&self->waiter);
  gcogen_call_scope_enter (&extra->scope, &self->waiter);
  return co;
}

void
gcogen_await_callback_ (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GcogenCoro *self = user_data;

  self->extra->result = gcogen_async_result_keep (source, result);
  g_atomic_int_set (&self->extra->call_state, GCOGEN_CALL_STATE_FINISHED);
  gcogen_waiter_dispatch (&self->waiter);
  gcogen_waiter_unref (&self->waiter);
}

/**
 * gcogen_await: (skip)
 * @co: the calling coroutine
 *
 * Waits for the call that was just started with GCOGEN_ASYNC(). If the coroutine should stop, the
 * call is cancelled, and this still waits for it, so the memory that it uses stays valid. Once the
 * call has called back, no close or timeout cancels it, and its result is this one's.
 *
 * Returns: (transfer none): the result for the call's `_finish` function, valid until the next
 *   gcogen_await()
 *
 * Since: 1.0
 */
GAsyncResult *
gcogen_await (GcogenCoroutine *co)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  GcogenWaiter *waiter = &((GcogenCoro *) co)->waiter;

  if (!gcogen_coroutine_is_resuming (co))
    {
      gboolean has_started_a_call = g_atomic_int_get (&extra->call_state) != GCOGEN_CALL_STATE_NONE;

      g_return_val_if_fail (has_started_a_call, NULL);

      gcogen_call_scope_leave (&extra->scope);
      if (extra->operation != NULL)
        gcogen_hop (g_object_unref, g_steal_pointer (&extra->operation));
      extra->sleep = gcogen_alarm_new_for_shutdown (waiter);
    }

  while (g_atomic_int_get (&extra->call_state) != GCOGEN_CALL_STATE_FINISHED)
    {
      gcogen_call_scope_follow (&extra->scope, waiter);
      if (!gcogen_coro_park (co, GCOGEN_AWAITED_CALL))
        return NULL;
    }

  gcogen_await_end_call (co);
  return extra->result;
}

/**
 * gcogen_sleep: (skip)
 * @co: the calling coroutine
 * @delay: microseconds, on the clock of its scheduler
 * @error: a #GError
 *
 * Waits for a time, while the coroutine's thread does other work. It fails as
 * gcogen_coroutine_check() does if the coroutine should stop before then.
 *
 * Returns: %TRUE if the whole time has passed
 *
 * Since: 1.0
 */
gboolean
gcogen_sleep (GcogenCoroutine *co, GTimeSpan delay, GError **error)
{
  GcogenCoro *self = (GcogenCoro *) co;
  GcogenCoroExtra *extra = gcogen_coro_get_extra (self);
  gboolean ok;

  if (!gcogen_coroutine_is_resuming (co))
    {
      if (!gcogen_coroutine_check (co, error))
        return FALSE;
      extra->sleep = gcogen_alarm_new (&self->waiter, delay);
    }

  /* An alarm rings after a shutdown too, but the coroutine is to stop. */
  while (!(ok = gcogen_alarm_has_rung (extra->sleep) && !self->waiter.is_orphaned)
         && gcogen_coroutine_check (co, error))
    if (!gcogen_coro_park (co, GCOGEN_AWAITED_TIME))
      return FALSE;

  g_clear_pointer (&extra->sleep, gcogen_alarm_free);
  return ok;
}

/**
 * gcogen_need_preempt: (skip)
 * @co: the calling coroutine
 *
 * Asks whether the time slice is over.
 *
 * Returns: whether gcogen_maybe_preempt() would give way
 *
 * Since: 1.0
 */
gboolean
gcogen_need_preempt (GcogenCoroutine *co)
{
  return gcogen_slice_is_over (gcogen_coro_get_slice ((GcogenCoro *) co));
}

/**
 * gcogen_maybe_preempt: (skip)
 * @co: the calling coroutine
 * @error: a #GError
 *
 * Lets the main loop run if the time slice is over, after handing over what a producer has buffered.
 * Call it often in a long computation that neither yields nor awaits.
 *
 * Returns: %FALSE if the coroutine should stop
 *
 * Since: 1.0
 */
gboolean
gcogen_maybe_preempt (GcogenCoroutine *co, GError **error)
{
  if (!gcogen_coroutine_is_resuming (co) && gcogen_need_preempt (co)
      && !gcogen_coro_suspend ((GcogenCoro *) co, GCOGEN_CORO_PREEMPTED))
    return FALSE;
  return gcogen_coroutine_check (co, error);
}

static void
set_deadline (GcogenCoro *self, gint64 time)
{
  GcogenCoroExtra *extra = self->extra;
  gint64 now;

  if (time == extra->deadline_time)
    return;

  gcogen_deadline_clear (&extra->deadline);
  extra->deadline_time = time;
  extra->has_timed_out = FALSE;
  if (time == G_MAXINT64)
    return;

  now = gcogen_scheduler_get_time (self->waiter.scheduler);
  gcogen_deadline_set (&extra->deadline, &self->waiter, MAX (time, now) - now);
  gcogen_deadline_watch (&extra->deadline, &self->waiter);
}

/**
 * gcogen_timeout_begin: (skip)
 * @co: the calling coroutine
 * @timeout: microseconds from now
 *
 * Puts a timeout around the awaits that follow, up to gcogen_timeout_end(). Once it has passed they
 * fail with %G_IO_ERROR_TIMED_OUT. Timeouts nest, and the earliest counts. They concern this
 * coroutine only: neither its consumer nor its children.
 *
 * A timeout looks for a result before it fires. If the main loop was held up past it, the awaits get
 * a few more turns of the loop, and up to 50 ms.
 *
 * Returns: the value to give to gcogen_timeout_end()
 *
 * Since: 1.0
 */
gint64
gcogen_timeout_begin (GcogenCoroutine *co, GTimeSpan timeout)
{
  gint64 outer = gcogen_coro_get_extra ((GcogenCoro *) co)->deadline_time;
  gint64 time = gcogen_scheduler_get_time_after (gcogen_coroutine_get_scheduler (co), timeout);

  set_deadline ((GcogenCoro *) co, MIN (outer, time));
  return outer;
}

/**
 * gcogen_timeout_end: (skip)
 * @co: the calling coroutine
 * @outer: what gcogen_timeout_begin() returned
 * @error: (nullable): the error of the awaits, if they have set one
 *
 * Ends a timeout. A GIO call that the timeout has stopped reports %G_IO_ERROR_CANCELLED; this turns
 * that error into %G_IO_ERROR_TIMED_OUT.
 *
 * Since: 1.0
 */
void
gcogen_timeout_end (GcogenCoroutine *co, gint64 outer, GError **error)
{
  g_autoptr (GError) cause = NULL;

  g_return_if_fail (((GcogenCoro *) co)->extra != NULL);

  if (error != NULL && g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      && !gcogen_coroutine_check (co, &cause) && cause->code == G_IO_ERROR_TIMED_OUT)
    {
      g_clear_error (error);
      *error = g_steal_pointer (&cause);
    }
  set_deadline ((GcogenCoro *) co, outer);
}

/**
 * gcogen_shield_begin: (skip)
 * @co: the calling coroutine
 *
 * Keeps a close or a cancellation from the awaits that follow, up to gcogen_shield_end(), so that
 * cleanup can wait. Timeouts still count. Shields nest.
 *
 * Since: 1.0
 */
void
gcogen_shield_begin (GcogenCoroutine *co)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&extra->children_lock);

  extra->shields++;
}

/**
 * gcogen_shield_end: (skip)
 * @co: the calling coroutine
 *
 * Ends the innermost gcogen_shield_begin(). After the outermost, a close or a cancellation that has
 * come meanwhile makes awaits fail again.
 *
 * Since: 1.0
 */
void
gcogen_shield_end (GcogenCoroutine *co)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&extra->children_lock);

  g_return_if_fail (extra->shields > 0);

  extra->shields--;
}
