/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The outermost engine keeps the delegations below it as a stack, and drives the innermost producer
 * itself. So neither a pull nor a close recurses, and an element costs the same at any depth. */

#include "config.h"

#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-delegation-private.h>

struct _GcogenDelegation
{
  GcogenCoroutine stepper; /* for the consumer to step the delegate through */
  GcogenIter iter;
  GcogenProducer *owner;
  GcogenEngine *engine; /* the delegate's, if it is driven from here */
  GcogenDelegation *outer;
};

/* It goes through the iter, which a close of the delegate interrupts. */
static GcogenStep
step (GcogenCoroutine *stepper, gpointer data)
{
  GcogenConsumer *consumer = data;
  GcogenCoroutine *producer = consumer->direct;
  GcogenStep run;

  if (G_UNLIKELY ((guintptr) producer <= GCOGEN_READ_FLAG_ (gcogen_consumer_get_flag (consumer))))
    return NULL;

  stepper->point = GCOGEN_POINT_RUNNING_;
  run = gcogen_coroutine_step_and_return (producer);
  stepper->point = 0;
  stepper->run_length = producer->run_length;
  return run;
}

static void
push (GcogenEngine *root, GcogenProducer *owner, GcogenWaiter *waiter)
{
  GcogenDelegation *delegation = gcogen_pool_alloc (sizeof *delegation);
  GcogenConsumer *consumer = gcogen_iter_get_consumer (&delegation->iter);
  GcogenEngine *engine;

  gcogen_zero (consumer, sizeof *consumer);
  consumer->state = gcogen_generator_get_state (g_steal_pointer (&owner->delegate));
  consumer->element_type = gcogen_state_get_element_type (consumer->state);
  consumer->passes_runs_on = TRUE;
  engine = gcogen_state_get_data (consumer->state, &gcogen_engine_funcs);

  delegation->stepper = (GcogenCoroutine) { .step = step, .state = consumer };
  delegation->owner = owner;
  delegation->outer = gcogen_engine_get_delegation (root);
  delegation->engine = engine != NULL && waiter != NULL && gcogen_state_is_new (consumer->state)
                           && gcogen_consumer_take_over (consumer, waiter)
                         ? engine
                         : NULL;
  gcogen_coro_get_extra (&root->producer.coro)->delegation = delegation;
}

/* The owner goes on, with @error (nullable) as the outcome of its gcogen_yield_from(). */
static void
pop (GcogenEngine *root, GError *error)
{
  GcogenDelegation *delegation = gcogen_engine_get_delegation (root);

  root->producer.coro.extra->delegation = delegation->outer;
  delegation->owner->is_delegating = FALSE;
  delegation->owner->delegate_error = error;

  gcogen_iter_clear (&delegation->iter);
  gcogen_pool_free (delegation, sizeof *delegation);
}

static GcogenStatus
pull_delegate (GcogenDelegation *delegation, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenConsumer *consumer = gcogen_iter_get_consumer (&delegation->iter);
  GcogenStatus status;

  __atomic_store_n (&consumer->preempt, &gcogen_waiter_get_slice (waiter)->over, __ATOMIC_SEQ_CST);
  if (delegation->engine != NULL && !gcogen_state_is_closing (consumer->state))
    {
      status = gcogen_engine_produce (delegation->engine, waiter, run, &consumer->direct);
      if (status == GCOGEN_STATUS_PENDING && !gcogen_consumer_note_pending (consumer, waiter))
        gcogen_waiter_wake (waiter);
      if (status == GCOGEN_STATUS_ERROR)
        *error = g_steal_pointer (&delegation->engine->producer.coro.error);
      if (status == GCOGEN_STATUS_ERROR || status == GCOGEN_STATUS_END)
        gcogen_consumer_poll_close (consumer, waiter, GCOGEN_CLOSE_SKIP_THREADS);
      return status;
    }

  consumer->cursor = consumer->limit;
  status = gcogen_consumer_pull (consumer, waiter);
  gcogen_consumer_get_run (consumer, run);
  if (status == GCOGEN_STATUS_ERROR)
    gcogen_consumer_take_error (consumer, error);
  return status;
}

GcogenStatus
gcogen_engine_pull (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  for (;;)
    {
      GcogenDelegation *delegation = gcogen_engine_get_delegation (self);
      GcogenCoroutine *stepper = NULL;
      GError *failure = NULL;
      GcogenStatus status;

      if (delegation == NULL)
        status = gcogen_engine_produce (self, waiter, run, &stepper);
      else
        status = pull_delegate (delegation, waiter, run, &failure);
      if (delegation != NULL && delegation->iter.direct != NULL)
        stepper = &delegation->stepper;

      if (status == GCOGEN_STATUS_DELEGATING)
        push (self, delegation != NULL ? &delegation->engine->producer : &self->producer, waiter);
      else if (delegation != NULL && (status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR))
        {
          gcogen_state_close_after (
            waiter, gcogen_state_get_threads (gcogen_iter_get_consumer (&delegation->iter)->state));
          pop (self, failure);
        }
      else
        {
          if (status == GCOGEN_STATUS_ERROR)
            *error = g_steal_pointer (&self->producer.coro.error);
          gcogen_state_offer_steps (waiter, stepper);
          return status;
        }

      if (gcogen_waiter_need_preempt (waiter) || self->producer.is_stopping)
        {
          *run = (GcogenRun) { NULL };
          return GCOGEN_STATUS_READY;
        }
    }
}

gboolean
gcogen_engine_close (GcogenEngine *self, GcogenWaiter *waiter)
{
  GcogenProducer *producer = &self->producer;
  GcogenDelegation *delegation = gcogen_engine_get_delegation (self);

  if (G_UNLIKELY (delegation == NULL && producer->is_delegating && producer->delegate != NULL))
    push (self, producer, NULL);

  while ((delegation = gcogen_engine_get_delegation (self)) != NULL)
    {
      /* A delegate that has another consumer, such as this very generator, is not ours to close. */
      if (delegation->iter.cursor == NULL)
        gcogen_consumer_claim (gcogen_iter_get_consumer (&delegation->iter));
      if (!gcogen_iter_close (&delegation->iter, waiter))
        return FALSE;
      pop (self, NULL);
    }

  /* The error of a delegate, which a frame is no longer going to fetch. */
  if (producer->coro.kind == GCOGEN_KIND_FRAME_ && producer->coro.status == GCOGEN_CORO_YIELDED
      && producer->coro.handle.awaiting == GCOGEN_AWAITING_SUSPENDED_)
    g_clear_error (&producer->delegate_error);
  return gcogen_engine_stop (self, waiter);
}

gboolean
gcogen_engine_is_running (gpointer self)
{
  GcogenDelegation *delegation = gcogen_engine_get_delegation (self);

  return delegation != NULL ? delegation->stepper.point == GCOGEN_POINT_RUNNING_
                            : gcogen_coro_is_running (self);
}

void
gcogen_engine_interrupt (gpointer self)
{
  GcogenDelegation *delegation = gcogen_engine_get_delegation (self);
  GcogenEngine *innermost = delegation != NULL ? delegation->engine : self;

  if (innermost != NULL && !innermost->producer.is_stopping
      && gcogen_coro_is_running (&innermost->producer.coro))
    gcogen_producer_stop (&innermost->producer, NULL);
}

GcogenCoro *
gcogen_engine_get_coro (gpointer self)
{
  return self;
}

const GcogenStateFuncs gcogen_engine_funcs = {
  .runs_on_any_stack = TRUE,
  .is_running = gcogen_engine_is_running,
  .interrupt = gcogen_engine_interrupt,
  .get_coro = gcogen_engine_get_coro,
};
