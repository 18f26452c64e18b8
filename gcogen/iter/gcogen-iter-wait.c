/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How an iter waits: by suspending the coroutine that it is in, or else by blocking. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-delegation-private.h>
#include <gcogen/scheduler/gcogen-blocking-private.h>

static GcogenWaiter *
get_blocking_waiter (GcogenIter *iter)
{
  if (iter->waiter == NULL)
    iter->waiter = gcogen_blocking_waiter_new ();
  return iter->waiter;
}

GcogenWaiter *
gcogen_iter_get_waiter (GcogenIter *iter)
{
  GcogenCoro *coro = gcogen_coro_get_current (gcogen_thread_get ());

  return coro != NULL ? &coro->waiter : get_blocking_waiter (iter);
}

static gboolean
is_cancelled (GcogenIter *iter, GError **error)
{
  return iter->cancellable != NULL
         && g_cancellable_set_error_if_cancelled (iter->cancellable, error);
}

static void
unwatch (GcogenIter *iter)
{
  if (iter->watch_id != 0)
    g_clear_signal_handler (&iter->watch_id, iter->cancellable);
}

static gboolean
block (GcogenIter *iter, GError **error)
{
  gboolean ok;

  iter->watch_id = gcogen_waiter_watch (iter->waiter, iter->cancellable);
  ok = gcogen_blocking_wait (iter->waiter, error);
  unwatch (iter);
  return ok;
}

static gboolean
park (GcogenIter *iter, GcogenCoro *coro)
{
  iter->watch_id = gcogen_waiter_watch (&coro->waiter, iter->cancellable);
  if (!gcogen_coro_park (&coro->handle, GCOGEN_AWAITED_GENERATOR))
    return FALSE;
  unwatch (iter);
  return TRUE;
}

static gboolean
end_wait (GcogenIter *iter, GcogenStatus status, GError **error)
{
  if (status == GCOGEN_STATUS_ERROR)
    gcogen_iter_take_error (iter, error);
  return status == GCOGEN_STATUS_READY;
}

static gboolean
wait_blocking (GcogenIter *iter, GcogenThread *thread, GError **error)
{
  GcogenEngine *engine = iter->engine;

  while (!is_cancelled (iter, error))
    {
      GcogenStatus status;

      /* A producer of the iter's own needs no waiter until it has a scheduler. */
      if (engine == NULL || engine->producer.coro.waiter.scheduler != NULL)
        get_blocking_waiter (iter)->is_stuck = FALSE;
      if (gcogen_slice_is_raised (&thread->blocking))
        gcogen_blocking_renew (&thread->blocking, iter->waiter);

      status = gcogen_iter_poll (iter, iter->waiter);
      if (status == GCOGEN_STATUS_PENDING && iter->waiter == NULL)
        get_blocking_waiter (iter);
      else if (status == GCOGEN_STATUS_PENDING && !block (iter, error))
        break;
      else if (status != GCOGEN_STATUS_PENDING
               && (status != GCOGEN_STATUS_READY || iter->cursor < iter->limit))
        return end_wait (iter, status, error);
    }

  iter->direct = NULL;
  return FALSE;
}

/* This is the one place that chooses between a direct hand-over and one through the scheduler. */
static gboolean
wait_suspending (GcogenIter *iter, GcogenCoro *coro, GError **error)
{
  gboolean had_a_turn = gcogen_coroutine_is_resuming (&coro->handle);

  unwatch (iter);
  while (gcogen_coroutine_check (&coro->handle, error) && !is_cancelled (iter, error))
    {
      GcogenStatus status;

      if (!had_a_turn && gcogen_slice_is_over (gcogen_coro_get_slice (coro)))
        {
          iter->direct = NULL;
          if (!gcogen_coro_suspend (coro, GCOGEN_CORO_PREEMPTED))
            break;
          had_a_turn = TRUE;
          continue;
        }

      had_a_turn = had_a_turn && iter->cursor < iter->limit;
      coro->waiter.is_stuck = FALSE;
      status = gcogen_iter_poll (iter, &coro->waiter);
      if (status == GCOGEN_STATUS_PENDING)
        {
          /* A frame or a fiber passes this on to its consumer. A thread has nobody to tell. */
          if (coro->kind == GCOGEN_KIND_THREAD_ && !gcogen_blocking_check (&coro->waiter, error))
            break;
          if (!park (iter, coro))
            break;
          had_a_turn = TRUE;
        }
      else if (status != GCOGEN_STATUS_READY
               || (iter->cursor < iter->limit
                   && (had_a_turn || !gcogen_slice_is_raised (gcogen_coro_get_slice (coro)))))
        return end_wait (iter, status, error);
      else if (iter->cursor < iter->limit)
        had_a_turn = !gcogen_slice_is_over (gcogen_coro_get_slice (coro));
    }

  iter->direct = NULL;
  return FALSE;
}

/* A thread producer's own pull waits as its awaits do. One in code that the library has called from
 * there blocks, and may use up a raised flag that was meant for the producer. */
static gboolean
wait_on_worker (GcogenIter *iter, GcogenThread *thread, GError **error)
{
  GcogenCoro *coro = thread->producer;
  gboolean is_own = thread->producer_pulls++ == 0 && coro->status == GCOGEN_CORO_READY;
  gboolean ok = is_own ? wait_suspending (iter, coro, error) : wait_blocking (iter, thread, error);

  thread->producer_pulls--;
  if (!is_own)
    gcogen_slice_raise (&thread->blocking);
  return ok;
}

static GcogenCoro *
get_consumer (GcogenIter *iter, GcogenThread *thread)
{
  return iter->frame != NULL ? (GcogenCoro *) iter->frame : gcogen_coro_get_current (thread);
}

gboolean
gcogen_iter_wait (GcogenIter *iter, GError **error)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenCoro *coro = get_consumer (iter, thread);
  gboolean ok;

  if (coro == NULL)
    return (thread->producer != NULL ? wait_on_worker : wait_blocking) (iter, thread, error);

  ok = wait_suspending (iter, coro, error);

  /* Blocking pulls may move this consumer to another thread, and only a whole pull tells a fiber so. */
  if (coro->waiter.is_blocking && iter->direct != NULL
      && ((GcogenCoro *) iter->direct)->kind == GCOGEN_KIND_FIBER_)
    iter->direct = NULL;
  return ok;
}

G_GNUC_NO_INLINE static guint8 *
fill_by_waiting (GcogenIter *iter, GType type, GError **error)
{
  gboolean ok = gcogen_iter_wait (iter, error);

  if (!ok || is_cancelled (iter, NULL))
    gcogen_iter_disarm (iter);
  if (!ok)
    return NULL;
  iter->type = type;
  return iter->cursor;
}

/* The first pull of the iter's own frame is a direct step too, if nothing calls for giving way. */
G_GNUC_NO_INLINE static guint8 *
fill_first (GcogenIter *iter, GType type, GError **error)
{
  GcogenEngine *engine = iter->engine;
  GcogenThread *thread = gcogen_thread_get ();
  GcogenCoro *coro = get_consumer (iter, thread);
  GcogenSlice *slice = coro != NULL ? gcogen_coro_get_slice (coro) : &thread->blocking;
  guint8 *run;

  if (G_UNLIKELY (gcogen_slice_is_raised (slice) || thread->producer != NULL
                  || thread->nesting + 1 >= GCOGEN_NESTING_ON_FIBER
                  || (coro != NULL && gcogen_coro_may_be_interrupted (coro))))
    return fill_by_waiting (iter, type, error);

  iter->preempt = &slice->over;
  thread->nesting++;
  run = gcogen_engine_begin (engine, coro != NULL ? &coro->waiter : NULL, slice);
  thread->nesting--;
  if (G_UNLIKELY (run == NULL))
    return fill_by_waiting (iter, type, error);

  iter->type = type;
  iter->direct = &engine->producer.coro.handle;
  iter->limit = run + iter->direct->run_length;
  return iter->cursor = run;
}

G_GNUC_NO_INLINE static guint8 *
fill_last (GcogenIter *iter, GType type, GError **error)
{
  if (G_LIKELY (gcogen_engine_drain (iter->engine, &iter->cursor, &iter->limit)))
    return iter->cursor;
  return fill_by_waiting (iter, type, error);
}

G_GNUC_NO_INLINE static guint8 *
fill_as_other_type (GcogenIter *iter, GType type, gsize size, GError **error)
{
  const GcogenElementType *own = iter->element_type;

  g_return_val_if_fail (iter->element_type != NULL, NULL);

  if (size == own->size && g_type_is_a (own->gtype, type))
    return fill_by_waiting (iter, type, error);
  gcogen_element_type_set_mismatch (error, own, type, size);
  return NULL;
}

guint8 *
gcogen_iter_fill_ (GcogenIter *iter, GType type, gsize size, GError **error)
{
  const GcogenElementType *own = iter->element_type;
  const GcogenEngine *engine = iter->engine;

  /* An inline step has just stopped for some reason, or is not to be taken now. */
  iter->direct = NULL;
  if (G_UNLIKELY (own == NULL || size != own->size || type != own->gtype))
    return fill_as_other_type (iter, type, size, error);

  /* Most of a short run's time would go to whole pulls at its two ends. */
  if (engine == NULL || iter->cancellable != NULL || iter->cursor != iter->limit)
    return fill_by_waiting (iter, type, error);
  if (gcogen_engine_can_begin (engine))
    return fill_first (iter, type, error);
  if (engine->producer.coro.status == GCOGEN_CORO_RETURNED && iter->type == type)
    return fill_last (iter, type, error);
  return fill_by_waiting (iter, type, error);
}

gboolean
gcogen_iter_wait_for_close (GcogenIter *iter, GError **error)
{
  GcogenCoro *coro = gcogen_coro_get_current (gcogen_thread_get ());
  GcogenWaiter *waiter = gcogen_iter_get_waiter (iter);
  gboolean ok = TRUE;

  for (waiter->is_stuck = FALSE; ok && !gcogen_iter_poll_close (iter, waiter);
       waiter->is_stuck = FALSE)
    if (is_cancelled (iter, error))
      ok = FALSE;
    else
      ok = coro != NULL ? park (iter, coro) : block (iter, error);

  if (!ok && iter->front != NULL)
    gcogen_front_stop_waiting (iter->front, waiter);
  return ok;
}
