/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A consumer claims the generator, and pulls it on the thread that may call its virtuals. */

#include "config.h"

#include <gcogen/generator/gcogen-state-fields-private.h>
#include <glib/gi18n-lib.h>

static gboolean
has_returned (GcogenState *self)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);

  return G_UNLIKELY (extra != NULL) && extra->returned.length > 0;
}

/* Under the lock. What was given back outlasts the end, but not a user's close. */
static gboolean
is_over (GcogenState *self)
{
  return self->phase > GCOGEN_PHASE_OPEN && (self->is_refusing || !has_returned (self));
}

static gboolean
is_own_thread (GcogenState *self)
{
  gpointer producer = gcogen_thread_get ()->producer;

  return G_UNLIKELY (producer != NULL) && self->funcs->get_coro != NULL
         && self->funcs->get_coro (self->data) == producer;
}

/* @thread is where it is about to pull, or NULL. A generator that is over needs no claim. */
static gboolean
claim (GcogenConsumer *consumer, GcogenThread *thread)
{
  GcogenState *self = consumer->state;
  gboolean ok = TRUE;

  consumer->shortcuts = NULL;
  g_mutex_lock (&self->lock);
  if (self->consumer == consumer || !is_over (self))
    {
      ok = (self->consumer == NULL || self->consumer == consumer) && !is_own_thread (self);
      if (ok)
        {
          self->consumer = consumer;
          consumer->thread = thread != NULL ? thread : consumer->thread;
          consumer->has_claimed = TRUE;
          if (self->phase == GCOGEN_PHASE_NEW && thread != NULL)
            gcogen_state_advance (self, GCOGEN_PHASE_OPEN);
        }
    }
  g_mutex_unlock (&self->lock);

  consumer->problem = ok ? GCOGEN_PROBLEM_NONE : GCOGEN_PROBLEM_PENDING;
  return ok;
}

gboolean
gcogen_consumer_claim (GcogenConsumer *consumer)
{
  return claim (consumer, NULL);
}

static gboolean
is_lending_returned (GcogenState *self)
{
  return has_returned (self) && gcogen_state_peek_extra (self)->n_unlent == 0;
}

void
gcogen_consumer_give_back (GcogenConsumer *consumer, GcogenRun run)
{
  GcogenState *self = consumer->state;
  GcogenElementArray all = GCOGEN_ELEMENT_ARRAY_INIT (self->type);
  GcogenElementArray old = all;
  GcogenStateExtra *extra;
  gboolean is_free;

  if (run.n_elements == 0)
    return;

  gcogen_consumer_rest (consumer);
  extra = gcogen_state_get_extra (self);
  g_mutex_lock (&self->lock);
  is_free = !self->is_refusing && (self->consumer == NULL || self->consumer == consumer);
  if (is_free)
    {
      old = extra->returned;
      extra->returned = all;
    }
  g_mutex_unlock (&self->lock);
  if (!is_free)
    return;

  gcogen_element_array_append (&all, run.elements, run.n_elements, run.flags & GCOGEN_RUN_OWNED);
  if (extra->n_unlent > 0)
    gcogen_element_array_append (&all,
                                 gcogen_element_array_index (&old, old.length - extra->n_unlent),
                                 extra->n_unlent, gcogen_element_array_is_movable (&old));
  gcogen_element_array_clear (&old);

  g_mutex_lock (&self->lock);
  extra->returned = all;
  extra->n_unlent = all.length;
  g_mutex_unlock (&self->lock);
}

/* Under the lock. Returns whether a close is waiting for this. */
static gboolean
put_back_run (GcogenConsumer *consumer)
{
  GcogenState *self = consumer->state;

  if (self->consumer == consumer && consumer->cursor < consumer->limit)
    {
      if (is_lending_returned (self))
        gcogen_state_peek_extra (self)->n_unlent = gcogen_consumer_count (consumer);
      else
        gcogen_consumer_get_run (consumer, &self->rest);
    }
  consumer->cursor = consumer->limit = NULL;
  consumer->direct = NULL;
  consumer->thread = NULL;
  return self->phase == GCOGEN_PHASE_CLOSE_WANTED;
}

static void
let_go (GcogenConsumer *consumer, gboolean keeps_claim)
{
  GcogenState *self = consumer->state;
  GcogenWaiter *waiter = NULL;
  gboolean is_wanted;

  g_mutex_lock (&self->lock);
  is_wanted = put_back_run (consumer);
  if (!keeps_claim && self->consumer == consumer)
    {
      self->consumer = NULL;
      waiter = g_steal_pointer (&self->waiter);
    }
  g_mutex_unlock (&self->lock);

  consumer->has_claimed = keeps_claim;
  g_clear_pointer (&waiter, gcogen_waiter_unref);
  if (G_UNLIKELY (is_wanted))
    gcogen_state_start_close (self, GCOGEN_CLOSE_NONE);
}

void
gcogen_consumer_rest (GcogenConsumer *consumer)
{
  if (consumer->has_claimed)
    let_go (consumer, TRUE);
}

void
gcogen_consumer_release (GcogenConsumer *consumer)
{
  if (consumer->has_claimed)
    let_go (consumer, FALSE);
  if (G_UNLIKELY (consumer->close_waiter != NULL))
    gcogen_consumer_stop_waiting (consumer);
}

/* A close wakes the pending pull, so it must not slip in unseen before the waiter is noted. */
static gboolean
note_pending (GcogenConsumer *consumer, GcogenWaiter *waiter, gboolean rests)
{
  GcogenState *self = consumer->state;
  g_autoptr (GcogenWaiter) old = gcogen_waiter_ref (waiter);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->phase > GCOGEN_PHASE_OPEN)
    return FALSE;
  if (rests)
    put_back_run (consumer);
  old = self->waiter;
  self->waiter = waiter;
  return TRUE;
}

gboolean
gcogen_consumer_note_pending (GcogenConsumer *consumer, GcogenWaiter *waiter)
{
  return note_pending (consumer, waiter, FALSE);
}

/* The first asynchronous pull chooses the owner thread; so does the first after that one has ended. */
static void
choose_owner (GcogenState *self, GcogenWaiter *waiter, GcogenShutdownGuard *guard)
{
  GcogenScheduler *scheduler = waiter->scheduler;

  if (self->funcs->is_thread_safe
      || (self->owner != NULL && (guard == NULL || !gcogen_shutdown_guard_has_lost_owner (guard))))
    return;

  if (scheduler == NULL || gcogen_scheduler_is_private (scheduler)
      || ((scheduler != gcogen_thread_get ()->scheduler
           || gcogen_thread_get ()->borrowed_context != NULL)
          && gcogen_scheduler_is_unattended (scheduler)))
    scheduler = NULL;
  if (scheduler != self->owner)
    gcogen_state_set_owner (self, scheduler);
}

gboolean
gcogen_consumer_take_over (GcogenConsumer *consumer, GcogenWaiter *waiter)
{
  GcogenState *self = consumer->state;

  if (!claim (consumer, gcogen_thread_get ()) || !consumer->has_claimed || self->owner != NULL)
    return FALSE;

  choose_owner (self, waiter, NULL);
  /* To a close, this says that something is lent, so that it waits for the next pull. */
  consumer->passes_runs_on = consumer->is_nested = TRUE;
  consumer->cursor = consumer->limit = (guint8 *) consumer;
  return TRUE;
}

/* The compiler may keep the address of errno, or of any thread-local variable, across a yield. */
static gboolean
has_fiber_elsewhere (GcogenState *self)
{
  return self->fiber_thread != NULL
         && G_UNLIKELY (self->fiber_thread != gcogen_thread_get ()
                        || self->fiber_thread->serial != self->fiber_thread_serial);
}

static void
set_problem (GError **error, GcogenProblem problem)
{
  if (problem == GCOGEN_PROBLEM_PENDING)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PENDING,
                         _("The generator has another consumer, or is pulling from itself"));
  else if (problem == GCOGEN_PROBLEM_WRONG_THREAD)
    g_set_error_literal (
      error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
      _("The generator runs a fiber, which only the thread that started it can pull"));
  else if (problem == GCOGEN_PROBLEM_TOO_DEEP)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE,
                 _("More than %d generators pull from one another"), GCOGEN_MAX_NESTING);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _("The generator is closed"));
}

static GcogenStatus
fail (GcogenState *self, GError *error)
{
  if (error == NULL)
    g_set_error (&error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _("A generator of type %s failed, and gave no reason"),
                   G_OBJECT_TYPE_NAME (self->generator));

  __atomic_store_n (&self->error, error, __ATOMIC_RELEASE);
  return GCOGEN_STATUS_ERROR;
}

static inline GcogenStatus
pull_here (GcogenState *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GError *error = NULL;
  GcogenStatus status;

  self->direct = NULL;
  __atomic_store_n (&self->runner, gcogen_thread_get (), __ATOMIC_RELAXED);
  status = gcogen_state_call_pull (self, waiter, run, &error);
  __atomic_store_n (&self->runner, NULL, __ATOMIC_RELEASE);

  return G_UNLIKELY (status == GCOGEN_STATUS_ERROR || error != NULL) ? fail (self, error) : status;
}

/* On the owner thread, for a consumer on another. */
static GcogenStatus
serve (gpointer data, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenState *self = data;
  GError *error = NULL;
  GcogenStatus status;

  if (gcogen_state_is_closing (self))
    return GCOGEN_STATUS_END;
  /* The virtual is running a main loop, and the consumer asks again. */
  if (self->runner != NULL)
    return GCOGEN_STATUS_PENDING;

  if (has_fiber_elsewhere (self))
    {
      if (waiter->is_orphaned)
        gcogen_scheduler_get_refusal (waiter->scheduler, &error);
      else
        set_problem (&error, GCOGEN_PROBLEM_WRONG_THREAD);
      return fail (self, error);
    }

  gcogen_state_ref (self);
  status = pull_here (self, waiter, run);
  gcogen_state_unref (self);
  return status;
}

/* A generator over this one is pinned to the fiber's thread too, or else had its pulls carried there. If
 * that thread has ended, the refusal ends that generator, so it must not be one that invites a retry. */
static GcogenStatus
refuse_thread (GcogenConsumer *consumer)
{
  GcogenState *self = consumer->state;

  if (consumer->is_nested && self->owner != NULL
      && !gcogen_thread_is_alive (self->fiber_thread, self->fiber_thread_serial))
    return fail (self,
                 g_error_new_literal (G_IO_ERROR, G_IO_ERROR_CLOSED,
                                      _("The thread that ran the generator's fiber has ended")));
  consumer->problem = GCOGEN_PROBLEM_WRONG_THREAD;
  return GCOGEN_STATUS_PENDING;
}

/* If it refuses, it leaves a problem in @consumer. */
static inline GcogenStatus
pull_on_owner_thread (GcogenConsumer *consumer, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenState *self = consumer->state;
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);
  GcogenStatus status = GCOGEN_STATUS_PENDING;
  g_autoptr (GcogenScheduler) guarded = NULL;
  GcogenShutdownGuard *guard;
  GSList section;

  if (G_UNLIKELY (!gcogen_state_may_run_here (self, &guard)))
    {
      extra = gcogen_state_get_extra (self);
      if (extra->cross_thread_pull == NULL)
        extra->cross_thread_pull = gcogen_cross_thread_pull_new (self->owner, serve, self);
      return gcogen_cross_thread_pull_poll (extra->cross_thread_pull, waiter, run);
    }

  if (G_UNLIKELY (guard != NULL))
    {
      guarded = g_object_ref (self->owner);
      gcogen_section_begin (&section, guard);
    }
  if (G_UNLIKELY (extra != NULL && extra->cross_thread_pull != NULL))
    {
      status = gcogen_cross_thread_pull_withdraw (extra->cross_thread_pull, run);
      g_clear_pointer (&extra->cross_thread_pull, gcogen_cross_thread_pull_free);
    }

  if (status == GCOGEN_STATUS_PENDING && has_fiber_elsewhere (self))
    status = refuse_thread (consumer);
  else if (G_LIKELY (status == GCOGEN_STATUS_PENDING))
    {
      choose_owner (self, waiter, guard);
      status = pull_here (self, waiter, run);
      consumer->direct = status == GCOGEN_STATUS_READY && run->n_elements > 0 ? self->direct : NULL;
      /* The pulls of a consumer with no owner thread can still be carried to this one's. */
      if (self->fiber_thread != NULL && (self->owner == NULL || !waiter->is_blocking))
        gcogen_state_pin_to_thread (waiter);
    }

  if (G_UNLIKELY (guard != NULL))
    {
      gcogen_section_end (&section);
      gcogen_shutdown_guard_leave (guard);
    }
  return status;
}

/* After the end, an error or a close. */
static GcogenStatus
answer_when_over (GcogenConsumer *consumer, GcogenWaiter *waiter)
{
  GcogenState *self = consumer->state;
  GcogenCloseResult result = GCOGEN_CLOSE_DONE;
  GcogenStatus status = GCOGEN_STATUS_ERROR;

  consumer->cursor = consumer->limit = NULL;
  consumer->direct = NULL;
  if (gcogen_state_is_refusing (self))
    let_go (consumer, FALSE);
  else
    result = gcogen_consumer_poll_close (consumer, waiter, GCOGEN_CLOSE_SKIP_THREADS);

  if (result == GCOGEN_CLOSE_PENDING && !consumer->skips_cleanup && !waiter->passage.skips_cleanup)
    return GCOGEN_STATUS_PENDING;
  if (result != GCOGEN_CLOSE_DONE)
    gcogen_state_go_on_closing (self, waiter);

  if (gcogen_state_is_refusing (self))
    consumer->problem = GCOGEN_PROBLEM_CLOSED;
  else if (g_atomic_pointer_get (&self->error) == NULL)
    status = GCOGEN_STATUS_END;
  return status;
}

static gboolean
lend_returned (GcogenState *self, GcogenRun *run)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);
  GcogenElementArray used = GCOGEN_ELEMENT_ARRAY_INIT (self->type);

  g_mutex_lock (&self->lock);
  *run = (GcogenRun) { NULL, extra->n_unlent,
                       gcogen_element_array_is_movable (&extra->returned) ? GCOGEN_RUN_OWNED : 0 };
  if (extra->n_unlent > 0)
    run->elements =
      gcogen_element_array_index (&extra->returned, extra->returned.length - extra->n_unlent);
  else
    {
      used = extra->returned;
      extra->returned = GCOGEN_ELEMENT_ARRAY_INIT (self->type);
    }
  extra->n_unlent = 0;
  g_mutex_unlock (&self->lock);

  gcogen_element_array_clear (&used);
  return run->n_elements > 0;
}

static GcogenStatus
lend (GcogenConsumer *consumer, const GcogenRun *run)
{
  consumer->run_flags = run->flags;
  if (run->n_elements > 0)
    {
      consumer->cursor = run->elements;
      consumer->limit = consumer->cursor + run->n_elements * consumer->element_type->size;
    }
  return GCOGEN_STATUS_READY;
}

static GcogenStatus
refuse (GcogenConsumer *consumer, GcogenProblem problem)
{
  consumer->problem = problem;
  return GCOGEN_STATUS_ERROR;
}

GcogenStatus
gcogen_consumer_pull (GcogenConsumer *consumer, GcogenWaiter *waiter)
{
  GcogenState *self = consumer->state;
  GcogenThread *thread = gcogen_thread_get ();
  guint8 skips_cleanup = waiter->passage.skips_cleanup;
  GcogenRun run = { NULL };
  GcogenStatus status;

  consumer->direct = NULL;
  consumer->problem = GCOGEN_PROBLEM_NONE;
  if (G_UNLIKELY (consumer->thread != thread))
    {
      consumer->is_nested = waiter->passage.state != NULL;
      if (!claim (consumer, thread))
        return GCOGEN_STATUS_ERROR;
    }

  if (G_UNLIKELY (consumer->thread == NULL || gcogen_state_is_refusing (self)))
    return answer_when_over (consumer, waiter);
  if (consumer->cursor < consumer->limit)
    return GCOGEN_STATUS_READY;
  /* The generator's own code is using the very iter that is pulling it. */
  if (G_UNLIKELY (__atomic_load_n (&self->runner, __ATOMIC_RELAXED) == thread
                  || (consumer->owns_generator && self->funcs->is_running != NULL
                      && self->funcs->is_running (self->data))))
    return refuse (consumer, GCOGEN_PROBLEM_PENDING);
  if (G_UNLIKELY (waiter->passage.depth >= GCOGEN_MAX_NESTING))
    return refuse (consumer, GCOGEN_PROBLEM_TOO_DEEP);

  consumer->cursor = consumer->limit = NULL;
  if (has_returned (self) && lend_returned (self, &run))
    return lend (consumer, &run);
  if (G_UNLIKELY (gcogen_state_get_phase (self) > GCOGEN_PHASE_OPEN))
    return answer_when_over (consumer, waiter);
  if (G_UNLIKELY (self->rest.n_elements > 0))
    {
      run = self->rest;
      self->rest.n_elements = 0;
      return lend (consumer, &run);
    }

  waiter->passage.skips_cleanup |= consumer->skips_cleanup;
  status = pull_on_owner_thread (consumer, waiter, &run);
  waiter->passage.skips_cleanup = skips_cleanup;

  if (G_UNLIKELY (consumer->problem == GCOGEN_PROBLEM_WRONG_THREAD))
    {
      gcogen_consumer_rest (consumer);
      return GCOGEN_STATUS_ERROR;
    }
  consumer->problem = GCOGEN_PROBLEM_NONE;
  if (G_LIKELY (status == GCOGEN_STATUS_READY && !gcogen_state_is_closing (self)))
    return lend (consumer, &run);
  if (status == GCOGEN_STATUS_PENDING && note_pending (consumer, waiter, TRUE))
    return GCOGEN_STATUS_PENDING;
  return answer_when_over (consumer, waiter);
}

void
gcogen_consumer_take_error (GcogenConsumer *consumer, GError **error)
{
  GError *own = NULL;

  if (consumer->problem == GCOGEN_PROBLEM_NONE)
    own = __atomic_exchange_n (&consumer->state->error, NULL, __ATOMIC_ACQ_REL);

  if (own != NULL)
    g_propagate_error (error, own);
  else
    set_problem (error, consumer->problem);
}
