/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How an iter waits: by suspending the coroutine that it is in, or else by blocking. */

#include "config.h"

#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>

typedef struct
{
  GcogenConsumer *consumer;
  GcogenCoro *producer; /* the thread producer whose own pull this is, or NULL */
  GError **error;
  gboolean ok;
} Blocking;

static GcogenWaiter *
get_blocking_waiter (GcogenConsumer *self)
{
  if (self->waiter == NULL)
    self->waiter = gcogen_blocking_waiter_new ();
  return self->waiter;
}

GcogenWaiter *
gcogen_iter_get_waiter (GcogenIter *iter)
{
  GcogenCoro *coro = gcogen_coro_get_current (gcogen_thread_get ());

  return coro != NULL ? &coro->waiter : get_blocking_waiter (gcogen_iter_get_consumer (iter));
}

static gboolean
is_cancelled (GcogenConsumer *self, GError **error)
{
  return self->cancellable != NULL
         && g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

static void
unwatch (GcogenConsumer *self)
{
  if (self->watch_id != 0)
    g_clear_signal_handler (&self->watch_id, self->cancellable);
}

static gboolean
park (GcogenConsumer *self, GcogenCoro *coro)
{
  self->watch_id = gcogen_waiter_watch (&coro->waiter, self->cancellable);
  if (!gcogen_coro_park (&coro->handle, GCOGEN_AWAITED_GENERATOR))
    return FALSE;
  unwatch (self);
  return TRUE;
}

static gboolean
end_wait (GcogenConsumer *self, GcogenStatus status, GError **error)
{
  if (status == GCOGEN_STATUS_ERROR)
    gcogen_consumer_take_error (self, error);
  return status == GCOGEN_STATUS_READY;
}

/* A thread producer hands over what it has before it waits, and its children and timeouts go on. */
static void
prepare_to_wait (Blocking *blocking, GcogenWaiter *waiter)
{
  GcogenCoro *coro = blocking->producer;

  if (coro == NULL)
    return;

  coro->is_woken = TRUE;
  gcogen_coro_park (&coro->handle, GCOGEN_AWAITED_GENERATOR);
  gcogen_waiter_run_context (waiter, gcogen_waiter_get_context (&coro->waiter));
  if (blocking->consumer->watch_id == 0)
    blocking->consumer->watch_id = gcogen_waiter_watch (waiter, blocking->consumer->cancellable);
}

static GcogenPoll
poll_pull (gpointer data, GcogenWaiter *waiter)
{
  Blocking *blocking = data;
  GcogenConsumer *self = blocking->consumer;
  GcogenStatus status;

  if ((blocking->producer != NULL
       && !gcogen_coroutine_check (&blocking->producer->handle, blocking->error))
      || is_cancelled (self, blocking->error))
    return GCOGEN_POLL_DONE;

  status = gcogen_consumer_poll (self, waiter);
  if (status == GCOGEN_STATUS_PENDING)
    {
      prepare_to_wait (blocking, waiter);
      return GCOGEN_POLL_PENDING;
    }
  if (status == GCOGEN_STATUS_READY && self->cursor == self->limit)
    {
      if (blocking->producer != NULL && gcogen_waiter_need_preempt (waiter))
        gcogen_coro_suspend (blocking->producer, GCOGEN_CORO_PREEMPTED);
      return GCOGEN_POLL_AGAIN;
    }

  blocking->ok = end_wait (self, status, blocking->error);
  return GCOGEN_POLL_DONE;
}

static GcogenPoll
poll_close (gpointer data, GcogenWaiter *waiter)
{
  Blocking *blocking = data;

  blocking->ok =
    gcogen_iter_poll_close ((GcogenIter *) blocking->consumer, waiter, GCOGEN_CLOSE_NONE)
    == GCOGEN_CLOSE_DONE;
  if (blocking->ok || is_cancelled (blocking->consumer, blocking->error))
    return GCOGEN_POLL_DONE;
  prepare_to_wait (blocking, waiter);
  return GCOGEN_POLL_PENDING;
}

/* A pull in code that the library has called on a producer's thread is not the producer's own. */
static GcogenCoro *
get_thread_producer (GcogenThread *thread)
{
  GcogenCoro *coro = thread->producer;

  return coro != NULL && coro->status == GCOGEN_CORO_READY
             && coro->awaited != GCOGEN_AWAITED_GENERATOR && thread->scheduler == NULL
           ? coro
           : NULL;
}

static gboolean
block (GcogenConsumer *self, GcogenPollFunc poll, GError **error)
{
  GcogenThread *thread = gcogen_thread_get ();
  Blocking blocking = { self, get_thread_producer (thread), error };
  GcogenCoro *coro = blocking.producer;
  GCancellable *cancellable = self->cancellable;
  g_autoptr (GCancellable) of_producer = NULL;
  GError *failure = NULL;
  gint64 slice_end;

  if (coro != NULL)
    {
      if (gcogen_slice_is_raised (&thread->blocking))
        gcogen_coro_suspend (coro, GCOGEN_CORO_PREEMPTED);
      coro->awaited = GCOGEN_AWAITED_GENERATOR;
      if (poll == poll_pull)
        of_producer = g_object_ref (gcogen_coroutine_get_cancellable (&coro->handle));
      cancellable = of_producer;
    }

  slice_end = thread->blocking.deadline;
  gcogen_wait (get_blocking_waiter (self), poll, &blocking, G_MAXINT64, cancellable, &failure);
  unwatch (self);

  /* The wait may have lowered a flag that was raised for the producer. */
  if (thread->producer != NULL && thread->blocking.deadline != slice_end)
    gcogen_slice_raise (&thread->blocking);
  if (coro != NULL)
    coro->awaited = GCOGEN_AWAITED_WAKE;

  if (failure != NULL && of_producer != NULL && !gcogen_coroutine_check (&coro->handle, error))
    g_error_free (failure);
  else if (failure != NULL)
    g_propagate_error (error, failure);
  return blocking.ok;
}

/* This is the one place that chooses between a direct hand-over and one through the scheduler. */
static gboolean
suspend (GcogenConsumer *self, GcogenCoro *coro, GError **error)
{
  gboolean had_a_turn = gcogen_coroutine_is_resuming (&coro->handle);

  unwatch (self);
  while (gcogen_coroutine_check (&coro->handle, error) && !is_cancelled (self, error))
    {
      GcogenStatus status;

      if (!had_a_turn && gcogen_slice_is_over (gcogen_coro_get_slice (coro)))
        {
          self->direct = NULL;
          if (!gcogen_coro_suspend (coro, GCOGEN_CORO_PREEMPTED))
            break;
          had_a_turn = TRUE;
          continue;
        }

      had_a_turn = had_a_turn && self->cursor < self->limit;
      status = gcogen_consumer_poll (self, &coro->waiter);
      if (status == GCOGEN_STATUS_PENDING)
        {
          if (!park (self, coro))
            break;
          had_a_turn = TRUE;
        }
      else if (status != GCOGEN_STATUS_READY
               || (self->cursor < self->limit
                   && (had_a_turn || !gcogen_slice_is_raised (gcogen_coro_get_slice (coro)))))
        return end_wait (self, status, error);
      else if (self->cursor < self->limit)
        had_a_turn = !gcogen_slice_is_over (gcogen_coro_get_slice (coro));
    }
  return FALSE;
}

/* Most whole pulls of a blocking loop have nothing to wait for, and are spared the set-up of a wait. */
static gboolean
pull_or_block (GcogenConsumer *self, GError **error)
{
  GcogenThread *thread = gcogen_thread_get ();

  if (self->waiter != NULL && !gcogen_waiter_has_dependencies (self->waiter)
      && thread->producer == NULL && !gcogen_slice_is_raised (&thread->blocking)
      && !is_cancelled (self, NULL))
    {
      GcogenStatus status = gcogen_consumer_poll (self, self->waiter);

      if (status != GCOGEN_STATUS_PENDING
          && (status != GCOGEN_STATUS_READY || self->cursor < self->limit))
        return end_wait (self, status, error);
    }
  return block (self, poll_pull, error);
}

gboolean
gcogen_iter_wait (GcogenIter *iter, GError **error)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  GcogenCoro *coro = self->frame != NULL ? (GcogenCoro *) self->frame
                                         : gcogen_coro_get_current (gcogen_thread_get ());

  if (coro != NULL ? suspend (self, coro, error) : pull_or_block (self, error))
    return TRUE;
  self->direct = NULL;
  return FALSE;
}

G_GNUC_NO_INLINE guint8 *
gcogen_iter_fill_by_waiting (GcogenIter *iter, GType type, GError **error)
{
  gboolean ok = gcogen_iter_wait (iter, error);

  if (!ok || is_cancelled (gcogen_iter_get_consumer (iter), NULL))
    gcogen_consumer_disarm (gcogen_iter_get_consumer (iter));
  if (!ok)
    return NULL;

  iter->type = type;
  return iter->cursor;
}

G_GNUC_NO_INLINE static guint8 *
fill_as_other_type (GcogenIter *iter, GType type, gsize size, GError **error)
{
  const GcogenElementType *own = gcogen_iter_get_element_type (iter);
  gboolean is_started = own != NULL;

  g_return_val_if_fail (is_started, NULL);

  if (size == own->size && g_type_is_a (own->gtype, type))
    return gcogen_iter_fill_by_waiting (iter, type, error);
  gcogen_element_type_set_mismatch (error, own, type, size);
  return NULL;
}

guint8 *
gcogen_iter_fill_ (GcogenIter *iter, GType type, gsize size, GError **error)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  const GcogenElementType *own = self->element_type;

  /* An inline step has just stopped for some reason, or is not to be taken now. */
  self->direct = NULL;
  if (G_UNLIKELY (own == NULL || size != own->size || type != own->gtype))
    return fill_as_other_type (iter, type, size, error);

  if (self->shortcuts == NULL || self->cancellable != NULL || self->cursor != self->limit)
    return gcogen_iter_fill_by_waiting (iter, type, error);
  return self->shortcuts->fill (self, error);
}

gboolean
gcogen_iter_wait_for_close (GcogenIter *iter, GError **error)
{
  GcogenConsumer *self = gcogen_iter_get_consumer (iter);
  GcogenCoro *coro = gcogen_coro_get_current (gcogen_thread_get ());
  GcogenCloseResult result;

  if (coro == NULL)
    return block (self, poll_close, error);

  while ((result = gcogen_iter_poll_close (iter, &coro->waiter, GCOGEN_CLOSE_NONE))
         == GCOGEN_CLOSE_PENDING)
    if (is_cancelled (self, error) || !park (self, coro))
      return FALSE;

  if (result == GCOGEN_CLOSE_IS_RUNNING)
    gcogen_set_would_block (error);
  return result == GCOGEN_CLOSE_DONE;
}
