/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Drives a producer on the stack of a thread of its own, where to suspend is to block. */

#include "config.h"

#include <gcogen/channel/gcogen-prefetcher-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-producer-private.h>
#include <gcogen/producer/gcogen-thread-producer-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>
#include <glib/gi18n-lib.h>
#include <setjmp.h>

/* The thread has a reference, and may outlive the generator. */
typedef struct
{
  GcogenProducer producer;
  GcogenChannel *channel;
  GcogenLatch *cleaned_up;
  GcogenTextStore text;
  jmp_buf *exit;

  GMutex lock;
  gboolean has_returned; /* so it can no longer be interrupted */
  gboolean is_parked;
  guint n_cancelling; /* other threads that are running the handlers of its cancellable */
  GCond cancelled;
} Driver;

G_DECLARE_FINAL_TYPE (GcogenThreadProducer, gcogen_thread_producer, GCOGEN, THREAD_PRODUCER,
                      GcogenPrefetcher)

struct _GcogenThreadProducer
{
  GcogenPrefetcher parent_instance;
  Driver *driver;
  GcogenLatch *cleaned_up;
};

G_DEFINE_FINAL_TYPE (GcogenThreadProducer, gcogen_thread_producer, GCOGEN_TYPE_PREFETCHER)

static void
iterate (Driver *self)
{
  g_main_context_iteration (gcogen_waiter_get_context (&self->producer.coro.waiter), TRUE);
}

/* Pours the offer, and waits until the window has room for one more element, or for a close. */
static void
make_room (Driver *self, gboolean flush)
{
  GcogenProducer *producer = &self->producer;
  GcogenCoroutine *co = &producer->coro.handle;
  GcogenSlice *slice = gcogen_coro_get_slice (&producer->coro);

  while (!producer->is_stopping)
    {
      GcogenWindowStatus status;

      /* This comes first: a request that raises the flag after that call must not be lost. */
      if (gcogen_slice_is_raised (slice))
        {
          g_main_context_iteration (gcogen_waiter_get_context (&producer->coro.waiter), FALSE);
          gcogen_slice_renew (slice, GCOGEN_DEFAULT_TIME_SLICE);
        }

      status = gcogen_channel_next_window (self->channel, flush);
      if (status == GCOGEN_WINDOW_CLOSED)
        gcogen_producer_stop (producer, NULL);
      else if (status == GCOGEN_WINDOW_FULL)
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
set_parked (Driver *self, gboolean is_parked)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gint64 deadline = self->n_cancelling > 0 ? g_get_monotonic_time () + G_TIME_SPAN_SECOND : 0;

  while (self->n_cancelling > 0 && g_cond_wait_until (&self->cancelled, &self->lock, deadline))
    ;
  self->is_parked = is_parked;
}

static void
park (Driver *self)
{
  GcogenCoro *coro = &self->producer.coro;

  set_parked (self, TRUE);
  gcogen_channel_next_window (self->channel, TRUE);
  while (!coro->is_woken)
    iterate (self);
  set_parked (self, FALSE);

  /* An interruption may have come after the wake. */
  gcogen_coro_note_wake (coro);
  coro->is_woken = FALSE;
}

static GError *
delegate (Driver *self)
{
  GcogenProducer *producer = &self->producer;
  GcogenCoroutine *co = &producer->coro.handle;
  g_autoptr (GcogenGenerator) generator = g_steal_pointer (&producer->delegate);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GError *error = NULL;

  producer->is_delegating = FALSE;
  producer->coro.status = GCOGEN_CORO_READY;
  gcogen_iter_init (&iter, generator);
  gcogen_iter_get_consumer (&iter)->passes_runs_on = TRUE;

  /* The waits of the iter come back to suspend(), as those of the producer's own would. */
  while (((iter.limit != NULL && gcogen_iter_step (&iter)) || gcogen_iter_wait (&iter, &error))
         && !producer->is_stopping)
    {
      gcogen_prefetch (&iter, &co->cursor, co->limit, producer->text);
      if (co->cursor == co->limit || gcogen_iter_is_flushed (&iter))
        {
          producer->wants_flush = gcogen_iter_is_flushed (&iter);
          gcogen_coro_suspend (&producer->coro, GCOGEN_CORO_PREEMPTED);
        }
    }

  if (!gcogen_channel_is_open (self->channel))
    gcogen_iter_wait_for_close (&iter, NULL);
  gcogen_latch_add (self->cleaned_up,
                    gcogen_state_get_threads (gcogen_generator_get_state (generator)));
  return error;
}

static gconstpointer
suspend (gpointer co, GcogenStep step)
{
  Driver *self = co;
  GcogenProducer *producer = &self->producer;
  GcogenCoro *coro = &producer->coro;
  gboolean is_yield = coro->status == GCOGEN_CORO_READY || coro->status == GCOGEN_CORO_YIELDED;
  gboolean is_delegating = producer->is_delegating;
  GError *delegate_error = NULL;

  if (!gcogen_producer_may_yield (producer))
    return NULL;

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

  if (!gcogen_producer_refuse_yield (producer))
    longjmp (*self->exit, 1);
  return NULL;
}

static void
run_body (Driver *self)
{
  jmp_buf exit;

  self->exit = &exit;
  if (setjmp (exit) == 0)
    gcogen_coro_run_body (&self->producer.coro);
  self->exit = NULL;
}

static void
finish (Driver *self)
{
  GcogenCoro *coro = &self->producer.coro;

  g_mutex_lock (&self->lock);
  self->has_returned = TRUE;
  g_mutex_unlock (&self->lock);

  while (!gcogen_coro_finish (coro))
    iterate (self);
}

/* Drops what the thread holds. */
static void
let_go (Driver *self)
{
  g_clear_pointer (&self->channel, gcogen_channel_unref);
  gcogen_latch_open (self->cleaned_up);
  gcogen_latch_unref (self->cleaned_up);
  gcogen_waiter_retire (&self->producer.coro.waiter);
}

static gpointer
run (gpointer data)
{
  Driver *self = data;
  GcogenCoro *coro = &self->producer.coro;
  GcogenCoroutine *co = &coro->handle;
  GcogenThread *thread = gcogen_thread_get ();
  GMainContext *context = gcogen_waiter_get_context (&coro->waiter);

  g_main_context_push_thread_default (context);
  gcogen_coro_set_slice (coro, &thread->blocking);
  gcogen_shutdown_guard_set_owner (gcogen_shutdown_guard_get (coro->waiter.scheduler), thread);
  if (gcogen_channel_attach (
        self->channel,
        &(GcogenWriter) { &co->cursor, &co->limit, &thread->blocking, &self->text, &coro->waiter }))
    self->producer.text = &self->text;
  make_room (self, FALSE);

  thread->producer = coro;
  thread->is_producing = TRUE;
  if (!self->producer.is_stopping)
    run_body (self);
  coro->status = GCOGEN_CORO_RETURNED;

  gcogen_channel_next_window (self->channel, TRUE);
  finish (self);
  thread->producer = NULL;
  thread->is_producing = FALSE;
  gcogen_channel_finish (self->channel, g_steal_pointer (&coro->error));
  g_main_context_pop_thread_default (context);
  let_go (self);
  return NULL;
}

static void
on_wake (GcogenWaiter *waiter)
{
  gcogen_coro_note_wake (gcogen_coro_from_waiter (waiter));
}

/* Ends the producer's blocking calls. Any thread may, after closing the channel. */
static void
interrupt (Driver *self)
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

  g_cancellable_cancel (cancellable);
  g_mutex_lock (&self->lock);
  self->n_cancelling--;
  g_cond_signal (&self->cancelled);
  g_mutex_unlock (&self->lock);
}

static Driver *
get_driver (gpointer self)
{
  return ((GcogenThreadProducer *) self)->driver;
}

static gboolean
thread_start (GcogenPrefetcher *prefetcher, GError **error)
{
  GcogenThreadProducer *self = (GcogenThreadProducer *) prefetcher;
  Driver *driver = self->driver;
  GcogenCoro *coro = &driver->producer.coro;
  g_autoptr (GThread) thread = NULL;

  if (gcogen_check_descriptors (error))
    {
      /* An interruption, on another thread, needs these to exist. */
      gcogen_coro_get_extra (coro);
      coro->waiter.scheduler = gcogen_scheduler_new_for_thread ();
      gcogen_scheduler_open (coro->waiter.scheduler);

      self->cleaned_up = gcogen_latch_new (gcogen_waiter_ref (&coro->waiter));
      driver->cleaned_up = gcogen_latch_ref (self->cleaned_up);
      driver->channel = gcogen_channel_ref (prefetcher->channel);
      thread = g_thread_try_new ("gcogen-producer", run, driver, error);
      if (thread != NULL)
        return TRUE;
      let_go (driver);
    }

  g_prefix_error (error, _("Cannot start a thread for %s(): "), coro->name);
  return FALSE;
}

static GcogenWaiter *
thread_get_writer (GcogenPrefetcher *self)
{
  return &get_driver (self)->producer.coro.waiter;
}

/* The thread cleans up by itself, so only those who ask wait for that. */
static gboolean
thread_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenThreadProducer *self = (GcogenThreadProducer *) generator;
  GcogenChannel *channel = self->parent_instance.channel;

  if (!self->parent_instance.has_started)
    {
      finish (self->driver);
      gcogen_channel_finish (channel, NULL);
    }
  if (!gcogen_channel_close (channel, NULL))
    interrupt (self->driver);
  gcogen_state_close_after (waiter, self->cleaned_up);
  return TRUE;
}

static void
gcogen_thread_producer_finalize (GObject *object)
{
  GcogenThreadProducer *self = GCOGEN_THREAD_PRODUCER (object);

  G_OBJECT_CLASS (gcogen_thread_producer_parent_class)->finalize (object);
  g_clear_pointer (&self->cleaned_up, gcogen_latch_unref);
  gcogen_waiter_unref (&self->driver->producer.coro.waiter);
}

static void
gcogen_thread_producer_class_init (GcogenThreadProducerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_thread_producer_finalize;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->close = thread_close;
  GCOGEN_PREFETCHER_CLASS (klass)->start = thread_start;
  GCOGEN_PREFETCHER_CLASS (klass)->get_writer = thread_get_writer;
}

static void
gcogen_thread_producer_init (GcogenThreadProducer *self)
{
}

static GcogenCoro *
get_coro (gpointer self)
{
  return (GcogenCoro *) get_driver (self);
}

GcogenGenerator *
gcogen_thread_producer_new (const GcogenElementType *type, GcogenBuffer *buffer,
                            const GcogenBody *body)
{
  static const GcogenStateFuncs funcs = { .is_thread_safe = TRUE, .get_coro = get_coro };
  Driver *driver = gcogen_coro_new (sizeof *driver, body, on_wake);
  GcogenThreadProducer *self =
    gcogen_prefetcher_new (gcogen_thread_producer_get_type (), type, buffer, &funcs);

  g_mutex_init (&driver->lock);
  g_cond_init (&driver->cancelled);
  driver->producer.type = type;
  driver->producer.coro.waiter.occupies_thread = TRUE;
  driver->producer.coro.handle.suspend = suspend;
  gcogen_producer_set_buffered (&driver->producer, TRUE);

  self->driver = driver;
  return (GcogenGenerator *) self;
}
