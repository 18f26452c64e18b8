/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The outermost engine keeps the delegations below it as a stack, and drives the innermost producer
 * itself. So neither a pull nor a close recurses, and an element costs the same at any depth. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/producer/gcogen-delegation-private.h>

struct _GcogenDelegation
{
  GcogenIter iter; /* on the delegate, of which it holds a reference */
  GcogenProducer *owner;
  GcogenEngine *engine; /* the delegate's, if it is driven from here */
  GcogenDelegation *outer;
};

static void
push (GcogenEngine *root, GcogenProducer *owner, GcogenWaiter *waiter)
{
  GcogenDelegation *delegation = gcogen_pool_alloc (sizeof *delegation);
  GcogenFront *front = gcogen_generator_get_front (g_steal_pointer (&owner->delegate));

  *delegation = (GcogenDelegation){
    { .front = front, .passes_runs_on = TRUE }, owner, NULL, gcogen_engine_get_delegation (root)
  };
  gcogen_coro_get_extra (&root->producer.coro)->delegation = delegation;

  if (front->engine != NULL && waiter != NULL
      && gcogen_front_claim (&delegation->iter, gcogen_thread_get ()) && delegation->iter.is_claimed
      && !front->has_started)
    {
      gcogen_front_bind (front, waiter);
      delegation->engine = front->engine;
      /* To a close, this says that something is lent, so that it waits for the next pull. */
      delegation->iter.cursor = delegation->iter.limit = (guint8 *) delegation;
    }
}

/* The owner goes on, with @error (nullable) as the outcome of its gcogen_yield_from(). */
static void
pop (GcogenEngine *root, GError *error)
{
  GcogenDelegation *delegation = gcogen_engine_get_delegation (root);
  GcogenFront *front = delegation->iter.front;

  gcogen_coro_get_extra (&root->producer.coro)->delegation = delegation->outer;
  delegation->owner->is_delegating = FALSE;
  delegation->owner->delegate_error = error;
  gcogen_front_release (&delegation->iter);
  gcogen_pool_free (delegation, sizeof *delegation);
  gcogen_hop (g_object_unref, front->generator);
}

static GcogenStatus
pull_delegate (GcogenDelegation *delegation, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenIter *iter = &delegation->iter;
  GcogenFront *front = iter->front;
  GcogenStatus status;

  if (delegation->engine != NULL && !gcogen_front_is_closing (front))
    {
      status = gcogen_engine_produce (delegation->engine, waiter, run);
      if (status == GCOGEN_STATUS_PENDING && !gcogen_front_note_pending (front, waiter))
        gcogen_waiter_wake (waiter);
      if (status == GCOGEN_STATUS_ERROR)
        *error = g_steal_pointer (&delegation->engine->producer.coro.error);
      if (status == GCOGEN_STATUS_ERROR || status == GCOGEN_STATUS_END)
        gcogen_front_close (front, NULL, FALSE);
      return status;
    }

  iter->cursor = iter->limit;
  status = gcogen_front_pull (iter, waiter);
  *run =
    (GcogenRun){ iter->cursor, (iter->limit - iter->cursor) / front->type->size, iter->run_flags };
  if (status == GCOGEN_STATUS_ERROR)
    gcogen_front_take_error (iter, error);
  return status;
}

GcogenStatus
gcogen_engine_pull (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run)
{
  for (;;)
    {
      GcogenDelegation *delegation = gcogen_engine_get_delegation (self);
      GError *error = NULL;
      GcogenStatus status;

      if (delegation == NULL)
        status = gcogen_engine_produce (self, waiter, run);
      else
        status = pull_delegate (delegation, waiter, run, &error);

      if (status == GCOGEN_STATUS_DELEGATING && waiter == NULL)
        return GCOGEN_STATUS_PENDING;
      if (status == GCOGEN_STATUS_DELEGATING)
        push (self, delegation != NULL ? &delegation->engine->producer : &self->producer, waiter);
      else if (delegation != NULL && (status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR))
        pop (self, error);
      else
        return status;

      if (gcogen_waiter_need_preempt (waiter))
        {
          *run = (GcogenRun){ NULL };
          return GCOGEN_STATUS_READY;
        }
    }
}

gboolean
gcogen_engine_close (GcogenEngine *self, GcogenWaiter *waiter)
{
  GcogenProducer *producer = &self->producer;

  if (G_UNLIKELY (gcogen_engine_get_delegation (self) == NULL && producer->is_delegating
                  && producer->delegate != NULL))
    push (self, producer, NULL);

  while (gcogen_engine_get_delegation (self) != NULL)
    {
      GcogenIter *iter = &gcogen_engine_get_delegation (self)->iter;
      gboolean is_ours = gcogen_front_claim (iter, gcogen_thread_get ());

      if (waiter == NULL)
        return FALSE;

      /* A delegate that has another consumer, such as this very generator, is not ours to close. */
      iter->cursor = iter->limit = NULL;
      if (is_ours && !gcogen_front_close (iter->front, waiter, TRUE))
        return FALSE;
      pop (self, NULL);
    }

  /* The error of a delegate, which a frame is no longer going to fetch. */
  if (producer->coro.kind == GCOGEN_KIND_FRAME_ && producer->coro.status == GCOGEN_CORO_YIELDED
      && producer->coro.handle.awaiting == GCOGEN_AWAITING_SUSPENDED_)
    g_clear_error (&producer->delegate_error);
  return gcogen_engine_stop (self, waiter);
}
