/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-census-private.h>
#include <gcogen/producer/gcogen-engine-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <glib/gi18n-lib.h>

static void
on_wake (GcogenWaiter *waiter)
{
  GcogenEngine *self = (GcogenEngine *) gcogen_coro_from_waiter (waiter);
  g_autoptr (GcogenWaiter) consumer = g_steal_pointer (&self->consumer);

  gcogen_coro_note_wake (&self->producer.coro);
  if (consumer != NULL)
    gcogen_waiter_dispatch (consumer);
}

GcogenEngine *
gcogen_engine_new (const GcogenElementType *type, GcogenBuffer *buffer, const GcogenBody *body)
{
  GcogenEngine *self = gcogen_coro_new (sizeof *self, body, on_wake);
  GError *error = NULL;

  self->producer.type = type;
  gcogen_census_note (self, GCOGEN_CENSUS_ENGINE, body->name);
  if (buffer != NULL)
    self->port = gcogen_port_open (buffer, self->producer.type, &error);
  gcogen_producer_set_buffered (&self->producer, self->port != NULL);
  if (G_UNLIKELY (error != NULL))
    gcogen_producer_stop (&self->producer, error);
  return self;
}

void
gcogen_engine_free (GcogenEngine *self)
{
  gcogen_census_note (self, GCOGEN_CENSUS_GONE, NULL);
  if (G_UNLIKELY (self->producer.coro.error != NULL))
    g_error_free (self->producer.coro.error);
  gcogen_waiter_retire (&self->producer.coro.waiter);
}

static gboolean
is_lent (const GcogenEngine *self)
{
  return self->phase >= GCOGEN_ENGINE_LENT_ALL;
}

static gsize
count_written (const GcogenEngine *self)
{
  const GcogenCoroutine *co = &self->producer.coro.handle;

  if (self->phase == GCOGEN_ENGINE_IDLE || is_lent (self))
    return 0;
  return co->cursor == co->limit
           ? self->n_window
           : self->n_window - gcogen_element_count (self->producer.type, co->limit - co->cursor);
}

static gboolean
has_elements (const GcogenEngine *self)
{
  return self->port != NULL && (self->phase == GCOGEN_ENGINE_SPILLING || count_written (self) > 0);
}

/* Clears what the consumer has read, and returns how many elements of the buffer that was. */
static gsize
take_back (GcogenEngine *self)
{
  gsize n_read = self->port != NULL && is_lent (self) ? self->n_window : 0;

  if (n_read > 0)
    gcogen_element_type_clear (self->producer.type, self->producer.coro.handle.cursor, n_read);
  else if (self->port == NULL && is_lent (self))
    {
      gcogen_producer_drop_offer (&self->producer);
      self->phase = GCOGEN_ENGINE_IDLE;
    }
  return n_read;
}

static inline void
open_window (GcogenEngine *self, gsize n_written, gsize n_read)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  gpointer slots = NULL;

  self->phase = n_written > 0 ? GCOGEN_ENGINE_SPILLING : GCOGEN_ENGINE_WRITING;
  self->n_window = self->port->lend_write (self->port->buffer, n_written, n_read, &slots);
  co->cursor = co->limit = slots;
  co->run_length = self->n_window * self->producer.type->size;
  if (self->n_window > 0)
    co->limit += co->run_length;
  co->window =
    co->is_plain && n_written == 0 && self->n_window >= self->port->full_size ? slots : NULL;
}

/* While a run is lent, the closed window marks where it begins. */
static void
lend (GcogenEngine *self, gsize n_written, gsize n_read, GcogenRun *run)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  gboolean is_whole = self->phase == GCOGEN_ENGINE_WRITING;

  *run = (GcogenRun){ NULL, 0, GCOGEN_RUN_OWNED };
  run->n_elements = self->port->lend_read (self->port->buffer, n_written, n_read, &run->elements);
  co->cursor = co->limit = run->elements;
  self->n_window = run->n_elements;
  self->phase =
    is_whole && run->n_elements == n_written ? GCOGEN_ENGINE_LENT_ALL : GCOGEN_ENGINE_LENT_PART;
}

static GcogenStatus
lend_buffer (GcogenEngine *self, GcogenRun *run, GcogenRunFlags flags)
{
  GcogenCoroutine *co = &self->producer.coro.handle;

  if (co->window != NULL)
    {
      *run = (GcogenRun){ co->window, count_written (self), GCOGEN_RUN_OWNED };
      co->cursor = co->window;
    }
  else
    lend (self, count_written (self), 0, run);
  run->flags |= flags;
  return GCOGEN_STATUS_READY;
}

/* Takes back the last run. Returns TRUE if the buffer holds another, which is then in @run. */
static gboolean
lend_rest (GcogenEngine *self, GcogenRun *run)
{
  gsize n_read = take_back (self);

  if (self->phase == GCOGEN_ENGINE_LENT_PART)
    {
      lend (self, 0, n_read, run);
      if (run->n_elements > 0)
        return TRUE;
      n_read = 0;
    }

  if (self->port != NULL && (is_lent (self) || self->phase == GCOGEN_ENGINE_IDLE))
    open_window (self, 0, n_read);
  return FALSE;
}

/* Pours the offer into the buffer, and opens a window with room. Returns FALSE if there is none. */
static gboolean
make_room (GcogenEngine *self, GcogenSlice *slice)
{
  GcogenProducer *producer = &self->producer;
  GcogenCoroutine *co = &producer->coro.handle;

  for (;;)
    {
      if (producer->n_offered > 0)
        gcogen_producer_pour (producer);
      if (co->cursor < co->limit)
        return TRUE;
      /* A buffer that never fills must not keep a long span from the end of the slice. */
      if (self->n_window == 0 || self->n_window >= self->port->full_size
          || (producer->n_offered > 0 && gcogen_slice_is_over (slice)))
        return FALSE;
      open_window (self, self->n_window, 0);
    }
}

/* Lets a stopping producer run to its end. Returns FALSE if it has to wait. */
static gboolean
unwind (GcogenProducer *producer)
{
  GcogenCoro *coro = &producer->coro;

  if (coro->status == GCOGEN_CORO_READY)
    coro->status = gcogen_coro_has_started (coro) ? GCOGEN_CORO_YIELDED : GCOGEN_CORO_RETURNED;

  while (coro->status < GCOGEN_CORO_RETURNED && !gcogen_coro_must_wait (coro))
    if (coro->status != GCOGEN_CORO_YIELDED)
      gcogen_coro_resume (coro, TRUE);
    else if (coro->kind == GCOGEN_KIND_FRAME_)
      coro->status = GCOGEN_CORO_RETURNED;
    else if (producer->was_told)
      gcogen_producer_abandon (producer);
    else
      {
        producer->was_told = TRUE;
        gcogen_coro_resume (coro, FALSE);
      }
  return coro->status >= GCOGEN_CORO_RETURNED;
}

static void
close_buffer (GcogenEngine *self)
{
  gsize n_written = self->port != NULL ? count_written (self) : 0;
  gsize n_read = take_back (self);

  gcogen_producer_drop_offer (&self->producer);
  self->phase = GCOGEN_ENGINE_IDLE;
  if (self->port != NULL)
    gcogen_port_close (g_steal_pointer (&self->port), n_written, n_read);
}

/* Everything that the producer has yielded has been read, or is no longer wanted. */
static gboolean
finish (GcogenEngine *self)
{
  if (self->producer.coro.status == GCOGEN_CORO_FINISHED)
    return TRUE;

  close_buffer (self);
  if (!unwind (&self->producer) || !gcogen_coro_finish (&self->producer.coro))
    return FALSE;
  g_clear_pointer (&self->consumer, gcogen_waiter_unref);
  return TRUE;
}

/* The producer takes the scheduler of its first pull. */
static inline void
settle_on (GcogenCoro *coro, GcogenWaiter *waiter, GcogenSlice *slice)
{
  if (G_LIKELY (waiter != NULL && coro->waiter.scheduler == NULL && waiter->scheduler != NULL))
    coro->waiter.scheduler = gcogen_scheduler_take_ref (waiter->scheduler);
  gcogen_coro_set_slice (coro, slice);
}

static GcogenSlice *
enter (GcogenEngine *self, GcogenWaiter *waiter)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenSlice *slice =
    waiter != NULL ? gcogen_waiter_get_slice (waiter) : &gcogen_thread_get ()->blocking;
  GcogenSlice *last = gcogen_coro_get_slice (coro);

  /* It only gets to another thread if it is private, or its own has ended. */
  if (G_UNLIKELY (last != NULL && last->thread != slice->thread)
      && g_atomic_int_get (&coro->waiter.ref_count) == 1 && coro->extra == NULL)
    g_clear_object (&coro->waiter.scheduler);

  settle_on (coro, waiter, slice);
  return slice;
}

static void
leave (GcogenEngine *self, GcogenWaiter *waiter, gboolean is_pending)
{
  GcogenWaiter *own = &self->producer.coro.waiter;

  if (waiter == NULL)
    return;
  if (is_pending)
    gcogen_waiter_get_scheduler (own);
  if (own->scheduler != NULL && own->scheduler != waiter->scheduler && own->func != NULL
      && self->producer.coro.status != GCOGEN_CORO_FINISHED)
    gcogen_waiter_follow (waiter, own->scheduler);

  if (is_pending)
    {
      waiter->is_stuck |= own->is_stuck && waiter->is_blocking;
      gcogen_waiter_set (&self->consumer, waiter);
    }
}

/* The switch is not checked for this, so the check comes after it, before any harm is done. */
static GcogenStep
resume_fiber (GcogenProducer *producer)
{
  int depth = g_main_depth ();
  GcogenStep step = gcogen_coro_resume (&producer->coro, TRUE);

  if (G_LIKELY (g_main_depth () <= depth))
    return step;

  gcogen_producer_stop (
    producer,
    g_error_new (G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE,
                 _("%s() cannot yield inside a main loop of its own"), producer->coro.name));
  gcogen_producer_drop_offer (producer);
  unwind (producer);
  return NULL;
}

/* A frame also stops for each frame that it calls or leaves, and after a yield that is not inline. */
static GcogenStep
resume_frame (GcogenEngine *self, gboolean *took_one_step)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenCoroutine *co = &coro->handle;
  GcogenStep step = gcogen_coro_resume (coro, TRUE);

  while (step == NULL && coro->status == GCOGEN_CORO_READY && co->inline_key != 0
         && ((guintptr) co->cursor | GCOGEN_READ_FLAG_ (co->preempt)) < (guintptr) co->limit
         && self->port != NULL)
    {
      step = gcogen_coro_step_frame (coro);
      *took_one_step = FALSE;
    }
  return step;
}

/* Serves what the producer has left. Returns TRUE if that has made a run. */
static gboolean
collect (GcogenEngine *self, GcogenSlice *slice, GcogenRun *run)
{
  GcogenProducer *producer = &self->producer;
  GError *error = NULL;

  if (self->port == NULL)
    {
      if (producer->n_offered == 0)
        return FALSE;
      self->phase = GCOGEN_ENGINE_LENT_ALL;
      *run = (GcogenRun){ producer->offer, producer->n_offered,
                          producer->offer_is_owned ? GCOGEN_RUN_OWNED : 0 };
      return TRUE;
    }

  if (make_room (self, slice))
    return FALSE;
  if (has_elements (self))
    return lend_buffer (self, run, 0) == GCOGEN_STATUS_READY;

  gcogen_port_set_no_room (self->port, &error);
  gcogen_producer_stop (producer, error);
  return FALSE;
}

static GcogenStatus
produce (GcogenEngine *self, GcogenSlice *slice, GcogenRun *run)
{
  GcogenProducer *producer = &self->producer;
  GcogenCoro *coro = &producer->coro;
  /* An iter has stepped the producer, which has stopped short of the end of its window. */
  gboolean must_give_way = self->is_direct && self->phase == GCOGEN_ENGINE_WRITING
                           && coro->handle.cursor < coro->handle.limit && producer->n_offered == 0
                           && has_elements (self);
  gboolean is_first_step = TRUE;

  self->is_direct = FALSE;
  if (lend_rest (self, run))
    return GCOGEN_STATUS_READY;

  while (!collect (self, slice, run))
    {
      gboolean is_over = producer->is_stopping || coro->status >= GCOGEN_CORO_RETURNED;
      gboolean cannot_go_on = is_over || producer->is_delegating || gcogen_coro_must_wait (coro);
      gboolean is_flushed = cannot_go_on || producer->wants_flush;
      GcogenStep step;

      producer->wants_flush = FALSE;
      if ((is_flushed || must_give_way) && has_elements (self))
        return lend_buffer (self, run, is_flushed ? GCOGEN_RUN_FLUSHED : 0);
      if (is_over)
        return !finish (self)        ? GCOGEN_STATUS_PENDING
               : coro->error != NULL ? GCOGEN_STATUS_ERROR
                                     : GCOGEN_STATUS_END;
      if (cannot_go_on)
        return producer->is_delegating ? GCOGEN_STATUS_DELEGATING : GCOGEN_STATUS_PENDING;
      if (is_flushed || must_give_way)
        {
          *run = (GcogenRun){ NULL, 0, is_flushed ? GCOGEN_RUN_FLUSHED : 0 };
          return GCOGEN_STATUS_READY;
        }

      coro->waiter.is_stuck = FALSE;
      step = coro->kind == GCOGEN_KIND_FIBER_ ? resume_fiber (producer)
                                              : resume_frame (self, &is_first_step);
      if (step != NULL)
        {
          *run = (GcogenRun){ (gpointer) step,
                              gcogen_element_count (producer->type, coro->handle.run_length), 0 };
          self->is_direct = is_first_step;
          break;
        }
      is_first_step = self->port == NULL;
      must_give_way = coro->status == GCOGEN_CORO_PREEMPTED || gcogen_slice_is_over (slice);
    }
  return GCOGEN_STATUS_READY;
}

GcogenStatus
gcogen_engine_produce (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status = produce (self, enter (self, waiter), run);
  leave (self, waiter, status == GCOGEN_STATUS_PENDING);
  return status;
}

guint8 *
gcogen_engine_begin (GcogenEngine *self, GcogenWaiter *waiter, GcogenSlice *slice)
{
  GcogenStep step;

  settle_on (&self->producer.coro, waiter, slice);
  if (self->port != NULL)
    {
      open_window (self, 0, 0);
      if (G_UNLIKELY (self->n_window == 0))
        return NULL;
    }

  step = gcogen_coro_step_frame (&self->producer.coro);
  self->is_direct = step != NULL;
  return (guint8 *) step;
}

gboolean
gcogen_engine_drain (GcogenEngine *self, guint8 **start, guint8 **end)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenCoroutine *co = &coro->handle;

  if (G_UNLIKELY (coro->error != NULL || coro->extra != NULL || self->consumer != NULL
                  || self->producer.n_offered > 0))
    return FALSE;

  if (self->port != NULL)
    {
      if (G_UNLIKELY (co->window == NULL))
        return FALSE;
      if (co->cursor > co->window)
        {
          *end = co->cursor;
          *start = co->cursor = co->window;
          return TRUE;
        }
      gcogen_port_release (g_steal_pointer (&self->port));
    }

  *start = *end = NULL;
  return gcogen_coro_finish (coro);
}

gboolean
gcogen_engine_stop (GcogenEngine *self, GcogenWaiter *waiter)
{
  GcogenProducer *producer = &self->producer;
  gboolean is_done;

  if (producer->coro.status == GCOGEN_CORO_FINISHED)
    return TRUE;
  if (!producer->is_stopping)
    gcogen_producer_stop (producer, NULL);

  /* It is closing itself. Its consumer goes on with the close when it has stopped. */
  if (gcogen_coro_is_running (&producer->coro))
    {
      if (waiter != NULL)
        waiter->is_stuck = waiter->is_blocking;
      return FALSE;
    }

  enter (self, waiter);
  is_done = finish (self);
  leave (self, waiter, !is_done);
  return is_done;
}
