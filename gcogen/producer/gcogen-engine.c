/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/generator/gcogen-buffer-discard-private.h>
#include <gcogen/producer/gcogen-engine-entry-private.h>
#include <glib/gi18n-lib.h>

void
gcogen_engine_wake (GcogenWaiter *waiter)
{
  GcogenEngine *self = (GcogenEngine *) gcogen_coro_from_waiter (waiter);
  g_autoptr (GcogenWaiter) consumer = g_steal_pointer (&self->consumer);

  gcogen_coro_note_wake (&self->producer.coro);
  if (consumer != NULL)
    gcogen_waiter_dispatch (consumer);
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
  return self->lease != NULL && (self->phase == GCOGEN_ENGINE_SPILLING || count_written (self) > 0);
}

/* An element that has been given away stays in the handle, where the next one goes. */
static inline void
clear_given (GcogenEngine *self)
{
  GcogenCoroutine *co = &self->producer.coro.handle;

  if (self->producer.type->fundamental == G_TYPE_STRING)
    gcogen_text_free ((char *) co->window);
  else
    gcogen_element_type_clear (self->producer.type, co, 1);
  co->window = co->cursor = NULL;
}

static inline void
clear_window (GcogenEngine *self)
{
  GcogenEngineExtra *extra = self->extra;
  gsize n_lent = extra->n_lent;
  guint8 *start;

  if (n_lent == 0)
    return;

  start = self->producer.coro.handle.limit - self->producer.coro.handle.run_length;
  extra->n_lent = 0;
  if (self->producer.text == NULL)
    gcogen_element_type_clear (self->producer.type, start, n_lent);
  else
    {
      for (gsize i = 0, size = self->producer.type->size; i < n_lent; i++)
        gcogen_text_free (*(char **) (gpointer) (start + i * size));
      gcogen_text_store_reset (&extra->text);
    }
}

static GcogenStep
step_giving (GcogenCoroutine *stepper, gpointer engine)
{
  GcogenCoroutine *co = engine;

  clear_given (engine);
  return co->step (co, co->state);
}

static GcogenStep
step_window (GcogenCoroutine *stepper, gpointer engine)
{
  GcogenEngine *self = engine;
  GcogenCoroutine *co = engine;
  GcogenStep step;

  clear_window (self);
  step = gcogen_coroutine_step_and_return (co);
  if (G_LIKELY (step != NULL))
    self->extra->n_lent = self->n_window;
  return step;
}

static GcogenCoroutine *
get_stepper (GcogenEngine *self)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  GcogenCoroutine *stepper;

  if (G_LIKELY (co->is_plain) || (self->lease == NULL && !co->gives))
    return co;

  stepper = &gcogen_engine_get_extra (self)->stepper;
  stepper->step = self->lease != NULL ? step_window : step_giving;
  stepper->state = self;
  stepper->run_length = co->run_length;
  stepper->suspend = self->lease != NULL ? NULL : co->suspend;
  return stepper;
}

/* Clears what the consumer has read, and returns how many elements of the buffer that was. */
static gsize
take_back (GcogenEngine *self)
{
  gsize n_read = self->lease != NULL && is_lent (self) ? self->n_window : 0;

  if (n_read > 0)
    gcogen_element_type_clear (self->producer.type, self->producer.coro.handle.cursor, n_read);
  else if (self->lease != NULL && self->extra != NULL)
    clear_window (self);
  else if (self->lease == NULL && is_lent (self))
    {
      gcogen_producer_drop_offer (&self->producer);
      self->phase = GCOGEN_ENGINE_IDLE;
    }
  else if (self->producer.coro.handle.gives && self->producer.n_offered == 0)
    clear_given (self);
  return n_read;
}

static GcogenRunFlags
get_buffer_flags (const GcogenEngine *self)
{
  return self->producer.coro.handle.text == NULL ? GCOGEN_RUN_OWNED : GCOGEN_RUN_NONE;
}

/* For a run that begins at the window, which stays open. */
static void
note_window_lent (GcogenEngine *self, GcogenRun *run)
{
  run->flags = get_buffer_flags (self);
  if (!self->producer.type->is_plain)
    gcogen_engine_get_extra (self)->n_lent = run->n_elements;
}

/* While a run is lent, the closed window marks where it begins. */
static void
lend (GcogenEngine *self, gsize n_written, gsize n_read, GcogenRun *run)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  gboolean is_whole = self->phase == GCOGEN_ENGINE_WRITING;

  *run = (GcogenRun) { NULL, 0, get_buffer_flags (self) };
  run->n_elements = self->lease->lend_read (self->lease->buffer, n_written, n_read, &run->elements);
  if (!co->is_plain)
    run->n_elements = MIN (run->n_elements, GCOGEN_LONGEST_OWNING_RUN);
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
      *run = (GcogenRun) { co->window, count_written (self) };
      note_window_lent (self, run);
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

  if (self->lease != NULL && (is_lent (self) || self->phase == GCOGEN_ENGINE_IDLE))
    {
      gcogen_engine_open_window (self, 0, n_read);
      if (self->producer.text != NULL)
        gcogen_text_store_reset (self->producer.text);
    }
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
      if (self->n_window == 0 || self->n_window >= self->lease->full_size
          || (producer->n_offered > 0 && gcogen_slice_is_over (slice)))
        return FALSE;
      gcogen_engine_open_window (self, self->n_window, 0);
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
    else if (gcogen_producer_refuse_yield (producer))
      gcogen_coro_resume (coro, FALSE);

  return coro->status >= GCOGEN_CORO_RETURNED;
}

static void
close_buffer (GcogenEngine *self)
{
  gsize n_written = self->lease != NULL ? count_written (self) : 0;
  gsize n_read = take_back (self);

  self->producer.coro.handle.gives = FALSE;
  gcogen_producer_drop_offer (&self->producer);
  self->phase = GCOGEN_ENGINE_IDLE;
  if (self->lease != NULL)
    gcogen_buffer_lease_discard (g_steal_pointer (&self->lease), n_written, n_read);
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
  if (self->extra != NULL)
    {
      gcogen_text_store_clear (&self->extra->text);
      g_clear_object (&self->extra->aside);
      g_clear_pointer (&self->extra->adopted, g_main_context_unref);
    }
  return TRUE;
}

/* The switch is not checked for this, so the check comes after it, before any harm is done. */
static GcogenStep
resume_fiber (GcogenProducer *producer)
{
  int depth = g_main_depth ();
  GcogenStep step = gcogen_coro_resume (&producer->coro, TRUE);

  if (G_LIKELY (g_main_depth () <= depth))
    return step;

  gcogen_producer_stop (producer, g_error_new (G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE,
                                               _("%s() cannot yield inside a main loop of its own"),
                                                 producer->coro.name));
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
         && self->lease != NULL && !gcogen_is_profiling ())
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

  if (self->lease == NULL)
    {
      if (producer->n_offered == 0)
        return FALSE;
      *run = (GcogenRun) { producer->offer, producer->n_offered,
                           gcogen_producer_owns_offer (producer) ? GCOGEN_RUN_OWNED : 0 };
      self->is_direct = producer->coro.handle.gives;
      if (self->is_direct)
        {
          producer->n_offered = 0;
          producer->coro.status = GCOGEN_CORO_READY;
        }
      else
        self->phase = GCOGEN_ENGINE_LENT_ALL;
      return TRUE;
    }

  if (gcogen_producer_can_lend_offer (producer))
    {
      *run =
        (GcogenRun) { producer->offer, producer->n_offered - producer->n_offered % self->n_window };
      producer->offer += run->n_elements * producer->type->size;
      producer->n_offered -= run->n_elements;
      return TRUE;
    }

  if (make_room (self, slice))
    return FALSE;
  if (has_elements (self))
    return lend_buffer (self, run, 0) == GCOGEN_STATUS_READY;

  gcogen_buffer_lease_set_no_room (self->lease, &error);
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
          *run = (GcogenRun) { NULL, 0, is_flushed ? GCOGEN_RUN_FLUSHED : 0 };
          return GCOGEN_STATUS_READY;
        }

      step = coro->kind == GCOGEN_KIND_FIBER_ ? resume_fiber (producer)
                                              : resume_frame (self, &is_first_step);
      if (step != NULL)
        {
          *run = (GcogenRun) { (gpointer) step,
                               gcogen_element_count (producer->type, coro->handle.run_length),
                               coro->handle.gives ? GCOGEN_RUN_OWNED : 0 };
          if (self->lease != NULL)
            note_window_lent (self, run);
          self->is_direct = is_first_step;
          break;
        }
      is_first_step = self->lease == NULL;
      must_give_way = coro->status == GCOGEN_CORO_PREEMPTED || gcogen_slice_is_over (slice);
    }
  return GCOGEN_STATUS_READY;
}

GcogenStatus
gcogen_engine_produce (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run,
                       GcogenCoroutine **stepper)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenStatus status;
  GcogenEngineEntry entry;

  *stepper = NULL;
  if (G_UNLIKELY (!gcogen_engine_enter (self, waiter, &entry)))
    return GCOGEN_STATUS_PENDING;

  status = produce (self, gcogen_coro_get_slice (coro), run);
  if (coro->kind == GCOGEN_KIND_FIBER_ ? coro->handle.state != NULL
                                       : coro->extra != NULL && coro->extra->has_run_fiber)
    gcogen_state_pin_to_thread (waiter);

  /* An inline step cannot afford to set the thread default, so one that awaits does without them. */
  if (self->is_direct && G_UNLIKELY (entry.context != NULL) && coro->has_parked
      && entry.context != gcogen_context_get_own ())
    self->is_direct = FALSE;
  if (self->is_direct && !gcogen_is_profiling ())
    *stepper = get_stepper (self);

  gcogen_engine_leave (self, waiter, &entry, status == GCOGEN_STATUS_PENDING);
  return status;
}

gboolean
gcogen_engine_stop (GcogenEngine *self, GcogenWaiter *waiter)
{
  GcogenProducer *producer = &self->producer;
  GcogenSlice *slice;
  gboolean is_done;
  int outer_depth;
  GcogenEngineEntry entry;

  if (producer->coro.status == GCOGEN_CORO_FINISHED)
    return TRUE;
  g_assert (!gcogen_coro_is_running (&producer->coro));

  /* One that has never run has nothing to wait for, and needs no scheduler. */
  if (producer->coro.handle.preempt == NULL)
    return finish (self);
  if (!gcogen_engine_enter (self, waiter, &entry))
    return FALSE;

  /* A close may come from outside the scheduler, and a fiber that awaits must still be able to leave. */
  slice = gcogen_coro_get_slice (&producer->coro);
  outer_depth = slice->main_depth;
  slice->main_depth = g_main_depth ();
  if (!producer->is_stopping)
    gcogen_producer_stop (producer, NULL);
  is_done = finish (self);
  slice->main_depth = outer_depth;
  gcogen_engine_leave (self, waiter, &entry, !is_done);
  return is_done;
}
