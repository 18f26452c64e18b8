/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-debug-private.h>
#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/generator/gcogen-generator.h>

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

  guint8 is_buffered;
  guint8 offer_is_owned;
  guint8 offer_is_pooled; /* it is one element, in a block of its own */
  guint8 wants_flush;
  guint8 is_delegating;
  guint8 is_stopping; /* closed, or failed: it takes no more elements */
  guint8 was_told;    /* a yield has returned FALSE */
} GcogenProducer;

/* Lets inline yields through. */
static inline void
gcogen_producer_set_buffered (GcogenProducer *self, gboolean is_buffered)
{
  GcogenCoroutine *co = &self->coro.handle;
  gboolean is_checked = (gcogen_debug_flags & GCOGEN_DEBUG_YIELDS) != 0;
  GType store = self->coro.kind == GCOGEN_KIND_THREAD_ ? GCOGEN_KEY_PUBLISH_ : GCOGEN_KEY_STORE_;

  self->coro.is_producer = TRUE;
  self->is_buffered = is_buffered;
  if (G_LIKELY (!is_checked && !self->is_stopping))
    co->inline_key = self->type->gtype | (is_buffered ? store : GCOGEN_KEY_LEND_);
  co->element_size = self->type->size <= G_MAXUINT16 ? self->type->size : 0;
  co->is_plain = self->type->is_plain;
  co->run_length = self->type->size;
}

/* Moves or copies as much of the offer into the window as fits. */
void gcogen_producer_pour (GcogenProducer *self);

/* Clears what is left of the offer, and forgets it. */
void gcogen_producer_drop_offer (GcogenProducer *self);

/* Gives up on one that has ignored a yield's FALSE. */
void gcogen_producer_abandon (GcogenProducer *self);

/* Makes yields and awaits fail from now on. @error (nullable) becomes the generator's. */
void gcogen_producer_stop (GcogenProducer *self, GError *error);
