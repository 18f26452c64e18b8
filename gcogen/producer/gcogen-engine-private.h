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
  GcogenAlarm *retry;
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

/* If @buffer (nullable) cannot be used, the generator fails at its first pull. */
GcogenEngine *gcogen_engine_new (const GcogenElementType *type, GcogenBuffer *buffer,
                                 const GcogenBody *body);

/* A pull, short of delegation. An error is left in the coroutine. If it sets @stepper, the next runs may
 * be got by inline steps of that. */
GcogenStatus gcogen_engine_produce (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run,
                                    GcogenCoroutine **stepper);

static inline gboolean
gcogen_engine_can_begin (const GcogenEngine *self)
{
  return self->producer.coro.handle.preempt == NULL
         && self->producer.coro.kind == GCOGEN_KIND_FRAME_ && !self->producer.is_stopping
         && self->producer.type->is_plain;
}

/* Takes a frame's first step, as an iter takes the later ones. If that lends no run, a pull goes on from
 * there. */
guint8 *gcogen_engine_begin (GcogenEngine *self, GcogenState *state, GcogenCoro *consumer);

/* For a producer that has returned: lends its last run; or finishes it, and gives NULL. Returns FALSE if
 * that takes a whole pull. */
gboolean gcogen_engine_drain (GcogenEngine *self, guint8 **start, guint8 **end);

/* A close, short of delegation. */
gboolean gcogen_engine_stop (GcogenEngine *self, GcogenWaiter *waiter);

/* Once it has stopped. */
void gcogen_engine_free (GcogenEngine *self);
