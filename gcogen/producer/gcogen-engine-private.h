/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer-lease-private.h>
#include <gcogen/generator/gcogen-state-private.h>
#include <gcogen/producer/gcogen-producer-private.h>

/* Drives a frame or a fiber on its consumer's thread. The producer runs only inside a pull or a close,
 * so its buffer is either being filled or being read, never both.
 *
 * A window that spans the whole buffer is lent as it is, and filled
 * again, with no call to the buffer. To the engine it is then still open, and empty. */

typedef enum
{
  GCOGEN_ENGINE_IDLE,     /* nothing is lent, and the buffer is empty */
  GCOGEN_ENGINE_WRITING,  /* the first window since then is open */
  GCOGEN_ENGINE_SPILLING, /* a later one is, or the buffer is full */
  GCOGEN_ENGINE_LENT_ALL, /* the consumer is reading all that there is */
  GCOGEN_ENGINE_LENT_PART,
} GcogenEnginePhase;

/* One more outcome of gcogen_engine_produce(): the producer has a delegate for its driver to take. */
#define GCOGEN_STATUS_DELEGATING ((GcogenStatus) 3)

typedef struct _GcogenDelegation GcogenDelegation;

/* What an engine of plain elements seldom needs. */
typedef struct
{
  GcogenCoroutine stepper; /* frees the last run, and then steps the producer */
  gsize n_lent;            /* elements of a window that is lent as it is */
  GcogenTextStore text;
  GcogenScheduler *aside; /* a private one beside its own, that it may have set something up on */
  GMainContext *adopted;  /* its own, once the thread of that has ended */
} GcogenEngineExtra;

typedef struct
{
  GcogenProducer producer;
  GcogenEngineExtra *extra;
  GcogenBufferLease *lease;
  GcogenWaiter *consumer; /* to wake when the producer is */
  guint32 n_window;       /* slots open for writing, or elements lent */
  guint8 phase;
  guint8 is_direct; /* the last run was all that one step did, and the next may be too */
} GcogenEngine;

static inline GcogenEngineExtra *
gcogen_engine_get_extra (GcogenEngine *self)
{
  if (G_UNLIKELY (self->extra == NULL))
    self->extra = memset (gcogen_pool_alloc (sizeof *self->extra), 0, sizeof *self->extra);
  return self->extra;
}

static inline GcogenDelegation *
gcogen_engine_get_delegation (const GcogenEngine *self)
{
  return self->producer.coro.extra != NULL ? self->producer.coro.extra->delegation : NULL;
}

/* The function of the producer's waiter. */
void gcogen_engine_wake (GcogenWaiter *waiter);

/* If @buffer (nullable) cannot be used, the generator fails at its first pull. */
G_ALWAYS_INLINE static inline GcogenEngine *
gcogen_engine_new (const GcogenElementType *type, GcogenBuffer *buffer, const GcogenBody *body)
{
  GcogenEngine *self = gcogen_coro_new (sizeof *self, body, gcogen_engine_wake);
  GError *error = NULL;

  self->producer.type = type;
  if (buffer != NULL)
    self->lease = gcogen_buffer_lease_open (buffer, type, &error);
  /* A buffer with a policy may drop elements for ever, and never be empty. */
  if (G_UNLIKELY (!type->is_plain) && self->lease != NULL && self->lease->full_size != G_MAXSIZE
      && gcogen_element_type_is_text (type))
    self->producer.text = &gcogen_engine_get_extra (self)->text;
  gcogen_producer_set_buffered (&self->producer, self->lease != NULL);
  if (G_UNLIKELY (error != NULL))
    gcogen_producer_stop (&self->producer, error);
  return self;
}

static inline void
gcogen_engine_open_window (GcogenEngine *self, gsize n_written, gsize n_read)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  gpointer slots = NULL;

  self->phase = n_written > 0 ? GCOGEN_ENGINE_SPILLING : GCOGEN_ENGINE_WRITING;
  self->n_window = self->lease->lend_write (self->lease->buffer, n_written, n_read, &slots);
  co->cursor = co->limit = slots;
  co->run_length = self->n_window * self->producer.type->size;
  if (self->n_window > 0)
    co->limit += co->run_length;
  co->window = (co->is_plain || self->n_window <= GCOGEN_LONGEST_OWNING_RUN) && n_written == 0
                   && self->n_window >= self->lease->full_size
                 ? slots
                 : NULL;
}

/* A pull, short of delegation. An error is left in the coroutine. If it sets @stepper, the next runs may
 * be got by inline steps of that. */
GcogenStatus gcogen_engine_produce (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run,
                                    GcogenCoroutine **stepper);

/* A close, short of delegation. */
gboolean gcogen_engine_stop (GcogenEngine *self, GcogenWaiter *waiter);

/* Once it has stopped. */
static inline void
gcogen_engine_free (GcogenEngine *self)
{
  if (G_UNLIKELY (self->producer.coro.error != NULL))
    g_error_free (self->producer.coro.error);
  if (G_UNLIKELY (self->extra != NULL))
    gcogen_pool_free (self->extra, sizeof *self->extra);
  gcogen_waiter_retire (&self->producer.coro.waiter);
}
