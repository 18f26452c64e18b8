/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-prefetcher-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-worker-private.h>
#include <gcogen/scheduler/gcogen-blocking-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <glib/gi18n-lib.h>
#include <setjmp.h>

struct _GcogenWorker
{
  GcogenProducer producer;
  GcogenChannel *channel;
  jmp_buf *exit;

  GMutex lock;
  gboolean has_returned; /* so it can no longer be interrupted */
  gboolean is_parked;
  guint n_cancelling; /* other threads that are running the handlers of its cancellable */
  GCond cancelled;
};

static void
iterate (GcogenWorker *self)
{
  gcogen_blocking_iterate (&self->producer.coro.waiter, G_MAXINT64);
}

/* Pours the offer, and waits until the window has room for one more element, or for a close. */
static void
make_room (GcogenWorker *self, gboolean flush)
{
  GcogenProducer *producer = &self->producer;
  GcogenCoroutine *co = &producer->coro.handle;
  GcogenSlice *slice = gcogen_coro_get_slice (&producer->coro);

  while (!producer->is_stopping)
    {
      GcogenTurn turn;

      /* This comes first: a request that raises the flag after the turn must not be lost. */
      if (gcogen_slice_is_raised (slice))
        gcogen_blocking_renew (slice, &producer->coro.waiter);

      turn = gcogen_channel_turn (self->channel, flush);
      if (turn == GCOGEN_TURN_CLOSED)
        gcogen_producer_stop (producer, NULL);
      else if (turn == GCOGEN_TURN_FULL)
        iterate (self);
      else
        {
          gcogen_producer_pour (producer);
          if (co->cursor < co->limit)
            return;
        }
    }
  gcogen_producer_drop_offer (producer);
}

/* GLib 2.74 leaks the source of a cancellable if one thread frees it while another is cancelling. So a
 * parked producer does its own cancelling, and lets another's end before it runs its sources. That
 * wait has a bound, because a handler may in turn be waiting for the producer. */
static void
set_parked (GcogenWorker *self, gboolean is_parked)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = self->n_cancelling > 0 ? g_get_monotonic_time () + G_TIME_SPAN_SECOND : 0;

  while (self->n_cancelling > 0 && g_cond_wait_until (&self->cancelled, &self->lock, deadline))
    ;
  self->is_parked = is_parked;
}

static void
park (GcogenWorker *self)
{
  GcogenCoro *coro = &self->producer.coro;

  set_parked (self, TRUE);
  gcogen_channel_turn (self->channel, TRUE);
  while (!coro->is_woken)
    iterate (self);
  set_parked (self, FALSE);

  /* An interruption may have come after the wake. */
  gcogen_coro_note_wake (coro);
  coro->is_woken = FALSE;
}

/* The waits of the iter come back to suspend(), as those of the producer's own would. */
static GError *
delegate (GcogenWorker *self)
{
  GcogenProducer *producer = &self->producer;
  GcogenCoroutine *co = &producer->coro.handle;
  g_autoptr (GcogenGenerator) generator = g_steal_pointer (&producer->delegate);
  GcogenFront *front = gcogen_generator_get_front (generator);
  GcogenIter iter = { .front = front, .element_type = front->type, .passes_runs_on = TRUE };
  GError *error = NULL;

  producer->is_delegating = FALSE;
  producer->coro.status = GCOGEN_CORO_READY;

  while (gcogen_iter_wait (&iter, &error) && !producer->is_stopping)
    {
      gcogen_prefetch (&iter, &co->cursor, co->limit);
      if (co->cursor == co->limit || (iter.run_flags & GCOGEN_RUN_FLUSHED) != 0)
        {
          producer->wants_flush = (iter.run_flags & GCOGEN_RUN_FLUSHED) != 0;
          gcogen_coro_suspend (&producer->coro, GCOGEN_CORO_PREEMPTED);
        }
    }

  producer->coro.status = GCOGEN_CORO_YIELDED;
  iter.cursor = iter.limit = NULL;
  if (!gcogen_channel_is_open (self->channel))
    gcogen_iter_wait_for_close (&iter, NULL);
  gcogen_front_release (&iter);
  g_clear_pointer (&iter.waiter, gcogen_waiter_retire);
  return error;
}

static gconstpointer
suspend (gpointer co, GcogenStep step)
{
  GcogenWorker *self = co;
  GcogenProducer *producer = &self->producer;
  GcogenCoro *coro = &producer->coro;
  gboolean is_yield = coro->status == GCOGEN_CORO_READY || coro->status == GCOGEN_CORO_YIELDED;
  gboolean is_delegating = producer->is_delegating;
  GError *delegate_error = NULL;

  if (is_yield)
    coro->status = GCOGEN_CORO_YIELDED;
  if (is_delegating)
    delegate_error = delegate (self);
  else if (coro->status == GCOGEN_CORO_PARKED)
    park (self);

  make_room (self, producer->wants_flush);
  producer->wants_flush = FALSE;
  coro->status = GCOGEN_CORO_READY;
  if (is_delegating)
    producer->delegate_error = delegate_error;
  if (!is_yield || !producer->is_stopping)
    return self;

  if (producer->was_told)
    {
      gcogen_producer_abandon (producer);
      longjmp (*self->exit, 1);
    }
  producer->was_told = TRUE;
  return NULL;
}

static void
run_body (GcogenWorker *self)
{
  jmp_buf exit;

  self->exit = &exit;
  if (setjmp (exit) == 0)
    gcogen_coro_run_body (&self->producer.coro);
  self->exit = NULL;
}

static void
finish (GcogenWorker *self)
{
  GcogenCoro *coro = &self->producer.coro;

  g_mutex_lock (&self->lock);
  self->has_returned = TRUE;
  g_mutex_unlock (&self->lock);

  while (!gcogen_coro_finish (coro))
    iterate (self);
}

/* Closes that the producer has left to go on by themselves have no other thread to run on. */
static void
wait_for_orphans (GcogenWorker *self, GcogenThread *thread)
{
  for (GSList *link = thread->orphans; link != NULL;)
    if (((GcogenWaiter *) link->data)->func == NULL)
      link = link->next;
    else
      {
        iterate (self);
        link = thread->orphans;
      }
}

static gpointer
run (gpointer data)
{
  GcogenWorker *self = data;
  GcogenCoro *coro = &self->producer.coro;
  GcogenCoroutine *co = &coro->handle;
  GcogenThread *thread = gcogen_thread_get ();
  GMainContext *context = gcogen_waiter_get_context (&coro->waiter);

  g_main_context_push_thread_default (context);
  gcogen_coro_set_slice (coro, &thread->blocking);
  gcogen_channel_attach (
    self->channel, &(GcogenWriter){ &co->cursor, &co->limit, &thread->blocking, &coro->waiter });
  make_room (self, FALSE);

  thread->producer = coro;
  if (!self->producer.is_stopping)
    run_body (self);
  coro->status = GCOGEN_CORO_RETURNED;

  gcogen_channel_turn (self->channel, TRUE);
  finish (self);
  thread->producer = NULL;
  gcogen_channel_finish (self->channel, g_steal_pointer (&coro->error));
  g_clear_pointer (&self->channel, gcogen_channel_unref);

  wait_for_orphans (self, thread);
  g_main_context_pop_thread_default (context);
  gcogen_waiter_retire (&coro->waiter);
  return NULL;
}

static void
on_wake (GcogenWaiter *waiter)
{
  gcogen_coro_note_wake (gcogen_coro_from_waiter (waiter));
}

GcogenWorker *
gcogen_worker_new (const GcogenElementType *type, GcogenChannel *channel, const GcogenBody *body)
{
  GcogenWorker *self = gcogen_coro_new (sizeof *self, body, on_wake);

  g_mutex_init (&self->lock);
  g_cond_init (&self->cancelled);
  self->channel = channel;
  self->producer.type = type;
  self->producer.coro.handle.suspend = suspend;
  gcogen_producer_set_buffered (&self->producer, TRUE);
  return self;
}

void
gcogen_worker_unref (GcogenWorker *self)
{
  gcogen_waiter_unref (&self->producer.coro.waiter);
}

gboolean
gcogen_worker_start (GcogenWorker *self, GError **error)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenChannel *channel = gcogen_channel_ref (self->channel);
  g_autoptr (GThread) thread = NULL;

  /* An interruption, on another thread, needs these to exist. */
  gcogen_coro_get_extra (coro);

  if (gcogen_private_scheduler_open (gcogen_waiter_ref (&coro->waiter)->scheduler, error))
    thread = g_thread_try_new ("gcogen-producer", run, self, error);
  if (thread != NULL)
    return TRUE;

  g_prefix_error (error, _("Cannot start a thread for %s(): "), coro->name);
  gcogen_channel_unref (channel);
  gcogen_worker_unref (self);
  return FALSE;
}

void
gcogen_worker_discard (GcogenWorker *self)
{
  finish (self);
}

void
gcogen_worker_interrupt (GcogenWorker *self)
{
  GcogenCoro *coro = &self->producer.coro;
  g_autoptr (GCancellable) cancellable = NULL;

  g_mutex_lock (&self->lock);
  if (self->is_parked)
    gcogen_coro_request_cancel (coro);
  else if (!self->has_returned)
    cancellable = gcogen_coro_interrupt (coro);
  self->n_cancelling += cancellable != NULL;
  g_mutex_unlock (&self->lock);
  if (cancellable == NULL)
    return;

  gcogen_waiter_hold (&coro->waiter);
  g_cancellable_cancel (cancellable);
  g_mutex_lock (&self->lock);
  self->n_cancelling--;
  g_cond_signal (&self->cancelled);
  g_mutex_unlock (&self->lock);
  gcogen_worker_unref (self);
}
