/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-port-private.h>
#include <gcogen/generator/gcogen-producer-private.h>

/* Drives a frame or a fiber on its consumer's thread. The producer runs only inside a pull or a close,
 * so its buffer is either being filled or being read, never both. */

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

typedef struct
{
  GcogenProducer producer;
  GcogenPort *port;
  GcogenWaiter *consumer;       /* to wake when the producer is */
  GcogenDelegation *delegation; /* the innermost one below this engine */
  guint32 n_window;             /* slots open for writing, or elements lent */
  guint8 phase;
  guint8 is_direct; /* the last run was one element, lent by an inline yield */
} GcogenEngine;

/* If @buffer (nullable) cannot be used, the generator fails at its first pull. */
GcogenEngine *gcogen_engine_new (const GcogenElementType *type, GcogenBuffer *buffer,
                                 const GcogenBody *body);

/* A pull, short of delegation. With no @waiter it blocks and cannot wait: after GCOGEN_STATUS_PENDING,
 * call it again with one. An error is left in the coroutine. */
GcogenStatus gcogen_engine_produce (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run);

/* A close, short of delegation. @waiter is as above. */
gboolean gcogen_engine_stop (GcogenEngine *self, GcogenWaiter *waiter);

/* Once it has stopped. */
void gcogen_engine_free (GcogenEngine *self);

/* The two steps of the steady state, for an iter to take without a whole pull. The first takes back
 * a run that has been used up, and lets the producer write. */
static inline gboolean
gcogen_engine_try_reopen (GcogenEngine *self)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  const GcogenElementType *type = self->producer.type;
  gpointer slots;
  gsize n_slots;

  if (self->phase != GCOGEN_ENGINE_LENT_ALL || self->producer.coro.status != GCOGEN_CORO_READY
      || co->inline_key == 0)
    return FALSE;

  /* While a run is lent, the closed window marks where it begins. */
  if (!co->is_plain)
    gcogen_element_type_clear (type, co->cursor, self->n_window);
  n_slots = self->port->lend_write (self->port->buffer, 0, self->n_window, &slots);
  co->cursor = slots;
  co->limit = co->cursor + n_slots * type->size;
  self->n_window = n_slots;
  self->phase = GCOGEN_ENGINE_WRITING;
  return n_slots > 0;
}

static inline gsize
gcogen_engine_lend (GcogenEngine *self, gsize n_written, gsize n_read, gboolean is_whole)
{
  GcogenCoroutine *co = &self->producer.coro.handle;
  gpointer elements = NULL;
  gsize count = self->port->lend_read (self->port->buffer, n_written, n_read, &elements);

  co->cursor = co->limit = elements;
  self->n_window = count;
  self->phase = is_whole && count == n_written ? GCOGEN_ENGINE_LENT_ALL : GCOGEN_ENGINE_LENT_PART;
  return count;
}

/* The second lends a buffer that the producer has filled in one window. Returns how many elements
 * begin at the producer's cursor, or 0. */
static inline gsize
gcogen_engine_try_lend (GcogenEngine *self)
{
  GcogenCoroutine *co = &self->producer.coro.handle;

  if (self->phase != GCOGEN_ENGINE_WRITING || co->cursor != co->limit
      || self->n_window < self->port->full_size)
    return 0;
  return gcogen_engine_lend (self, self->n_window, 0, TRUE);
}
