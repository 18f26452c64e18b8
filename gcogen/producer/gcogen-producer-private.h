/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-debug-private.h>
#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/generator/gcogen-generator.h>

typedef enum
{
  GCOGEN_OFFER_KIND_LENT,
  GCOGEN_OFFER_KIND_OWNED,
  GCOGEN_OFFER_KIND_LENT_IN_BLOCK, /* the array is a pooled block */
  GCOGEN_OFFER_KIND_OWNED_IN_BLOCK,
} GcogenOfferKind;

#define GCOGEN_NEVER_STOPS G_MAXUINT8

/* A coroutine that yields. An inline yield stores into the window or lends an address, and suspends
 * with the status still READY. Any other leaves a request here, and suspends as YIELDED. The driver
 * serves the request, and gives a buffered producer a window with room before it goes on. */
typedef struct
{
  GcogenCoro coro;
  const GcogenElementType *type;

  union
  {
    guint8 *offer;             /* elements that the driver has yet to take */
    GcogenGenerator *delegate; /* a reference, for the driver to take */
    GError *delegate_error;    /* the driver's answer */
  };
  gsize n_offered;
  GcogenTextStore *text; /* for copies of strings and views, or NULL */
  guint32 refused_at;    /* in milliseconds */
  guint8 n_refusals;     /* yields that have returned FALSE, up to GCOGEN_NEVER_STOPS */
  guint8 offer_kind;     /* a GcogenOfferKind */
  guint8 is_buffered : 1;
  guint8 wants_flush : 1;
  guint8 is_delegating : 1;
  guint8 is_stopping : 1; /* closed, or failed: it takes no more elements */
} GcogenProducer;

/* Lets inline yields through. */
static inline void
gcogen_producer_set_buffered (GcogenProducer *self, gboolean is_buffered)
{
  const GcogenElementType *type = self->type;
  GcogenCoroutine *co = &self->coro.handle;
  gboolean is_checked = (gcogen_debug_flags & GCOGEN_DEBUG_YIELDS) != 0;
  GType store = self->coro.kind == GCOGEN_KIND_THREAD_ ? GCOGEN_KEY_PUBLISH_ : GCOGEN_KEY_STORE_;

  self->coro.is_producer = TRUE;
  self->is_buffered = is_buffered;
  if (G_LIKELY (!is_checked && !self->is_stopping))
    co->inline_key = type->gtype | (is_buffered ? store : GCOGEN_KEY_LEND_);
  co->element_size = type->size <= G_MAXUINT16 ? type->size : 0;
  co->floating_mask = gcogen_element_may_float (type) ? GCOGEN_OBJECT_FLOATING_FLAG : 0;
  co->is_struct = type->fundamental == GCOGEN_FUNDAMENTAL_STRUCT;
  co->is_plain = type->is_plain;
  co->run_length = type->size;
}

static inline gboolean
gcogen_producer_owns_offer (const GcogenProducer *self)
{
  return self->offer_kind == GCOGEN_OFFER_KIND_OWNED
         || self->offer_kind == GCOGEN_OFFER_KIND_OWNED_IN_BLOCK;
}

/* Whether the offer would fill the empty buffer at least once. The producer stays suspended until that
 * much has been read, so it can be read where it lies. */
static inline gboolean
gcogen_producer_can_lend_offer (const GcogenProducer *self)
{
  const GcogenCoroutine *co = &self->coro.handle;

  return self->n_offered > 1 && co->is_plain && co->window != NULL && co->cursor == co->window
         && self->n_offered * self->type->size >= co->run_length;
}

/* Moves or copies as much of the offer into the window as fits. */
void gcogen_producer_pour (GcogenProducer *self);

/* Clears what is left of the offer, and forgets it. */
void gcogen_producer_drop_offer (GcogenProducer *self);

/* For the driver of a stopping producer that has yielded: returns TRUE if that yield is to give FALSE.
 * Otherwise the producer has shown that it will never stop, and is abandoned. */
gboolean gcogen_producer_refuse_yield (GcogenProducer *self);

/* Says so in a critical if the caller is not the producer's own code. */
gboolean gcogen_producer_may_yield (GcogenProducer *self);

/* Makes yields and awaits fail from now on. @error (nullable) becomes the generator's. */
void gcogen_producer_stop (GcogenProducer *self, GError *error);
