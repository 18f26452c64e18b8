/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/producer/gcogen-producer-private.h>
#include <gcogen/producer/gcogen-yield-types.h>

/**
 * SECTION:gcogen-yield
 * @title: Yielding
 * @short_description: How a producer gives its elements
 *
 * A fiber or a thread producer uses the lower-case forms, which all give %FALSE once the generator is
 * closed: return soon. A frame uses the upper-case ones, and simply does not go on after a close.
 *
 * A borrowed element is lent as it is if there is no buffer, and copied into one otherwise. One that
 * is given away is never copied, and is freed even if the yield fails. A floating reference is
 * sunk, and so given away, in either case. An element of the wrong type is
 * not read: the generator fails, after its earlier elements.
 *
 * Yield only on the producer's own thread, and neither inside a hop nor inside a main loop that the
 * producer runs. A yield that is not inline checks this. With `GCOGEN_DEBUG=yields`, which is the
 * default in a build without optimisation, none is inline.
 */

#define SCRATCH_SIZE (2 * sizeof (gpointer))

/* A closed producer is abandoned once it has gone on for this many yields, and then for this long. */
#define MAX_REFUSALS 100
#define MAX_REFUSED_MS 100

typedef struct
{
  const GcogenElementType *type;
  const GValue *value;
  gpointer element;
  GError *error;
} Conversion;

void
gcogen_producer_stop (GcogenProducer *self, GError *error)
{
  self->is_stopping = TRUE;
  self->coro.handle.inline_key = 0;
  if (self->is_buffered)
    self->coro.handle.window = NULL;
  if (error != NULL)
    gcogen_coro_set_error (&self->coro, error);
  if (self->coro.status < GCOGEN_CORO_RETURNED)
    gcogen_coro_cancel (&self->coro);
}

gboolean
gcogen_producer_refuse_yield (GcogenProducer *self)
{
  if (self->n_refusals != GCOGEN_NEVER_STOPS)
    {
      self->n_refusals = MAX (self->n_refusals, 1);
      return TRUE;
    }

  g_critical ("%s() went on yielding after its generator was closed, and is abandoned",
              self->coro.name);
  self->coro.status = GCOGEN_CORO_RETURNED;
  return FALSE;
}

void
gcogen_producer_drop_offer (GcogenProducer *self)
{
  gsize n_offered = self->n_offered;

  if (n_offered == 0)
    return;

  self->n_offered = 0;
  if (gcogen_producer_owns_offer (self))
    gcogen_element_type_clear (self->type, self->offer, n_offered);
  if (self->offer_kind >= GCOGEN_OFFER_KIND_LENT_IN_BLOCK)
    gcogen_pool_free (self->offer, n_offered * self->type->size);
}

void
gcogen_producer_pour (GcogenProducer *self)
{
  GcogenCoroutine *co = &self->coro.handle;
  gsize count = self->n_offered;
  gsize length = count * self->type->size;

  if (length > (gsize) (co->limit - co->cursor))
    {
      length = co->limit - co->cursor;
      count = length / self->type->size;
    }
  if (count == 0)
    return;

  if (gcogen_producer_owns_offer (self))
    memcpy (co->cursor, self->offer, length);
  else if (self->text != NULL)
    gcogen_element_copy_to_store (self->type, co->cursor, self->offer, count,
                                  co->text = self->text);
  else
    gcogen_element_type_copy (self->type, co->cursor, self->offer, count);
  self->offer += length;
  self->n_offered -= count;
  __atomic_store_n (&co->cursor, co->cursor + length, __ATOMIC_RELEASE);
}

static inline gboolean
is_own_code (GcogenCoro *coro)
{
  GcogenThread *thread = gcogen_thread_get ();

  if (coro->kind == GCOGEN_KIND_FIBER_)
    return thread->fiber == coro->handle.state && thread->fiber != NULL;
  return coro->handle.preempt != NULL && gcogen_coro_get_slice (coro)->thread == thread
         && (coro->kind == GCOGEN_KIND_THREAD_ || gcogen_coro_is_running (coro));
}

gboolean
gcogen_producer_may_yield (GcogenProducer *self)
{
  if (G_LIKELY (self->coro.is_producer && is_own_code (&self->coro)))
    return TRUE;

  g_critical ("%s() %s", self->coro.name,
              self->coro.is_producer ? "yields from another thread, a hop or another coroutine"
                                     : "is a task, which cannot yield");
  return FALSE;
}

gboolean
gcogen_offer_is_floating_ (GcogenCoroutine *co, gpointer element)
{
  return gcogen_element_is_floating (((GcogenProducer *) co)->type, element);
}

char *
gcogen_offer_store_view_ (GcogenCoroutine *co, const char *data, gsize length)
{
  return data != NULL && is_own_code ((GcogenCoro *) co)
           ? gcogen_text_store_add (co->text, data, length)
           : NULL;
}

char *
gcogen_offer_store_string_ (GcogenCoroutine *co, const char *string)
{
  return string != NULL && is_own_code ((GcogenCoro *) co)
           ? gcogen_text_store_add (co->text, string, strlen (string))
           : NULL;
}

static int
suspend (GcogenProducer *self)
{
  self->coro.status = GCOGEN_CORO_YIELDED;
  return GCOGEN_OFFER_SUSPEND_;
}

/* The first yield after a close lets the driver know. The others just fail, for a while. */
static int
refuse (GcogenProducer *self)
{
  guint32 now;

  if (self->n_refusals == 0)
    return suspend (self);
  if (self->n_refusals < MAX_REFUSALS)
    {
      self->n_refusals++;
      self->refused_at = (guint32) (g_get_monotonic_time () / G_TIME_SPAN_MILLISECOND);
      return GCOGEN_OFFER_REFUSED_;
    }

  now = (guint32) (g_get_monotonic_time () / G_TIME_SPAN_MILLISECOND);
  if (now - self->refused_at < MAX_REFUSED_MS)
    return GCOGEN_OFFER_REFUSED_;
  self->n_refusals = GCOGEN_NEVER_STOPS;
  return suspend (self);
}

static gboolean
has_floating (const GcogenElementType *type, gconstpointer elements, gsize n_elements)
{
  for (gsize i = 0; gcogen_element_may_float (type) && i < n_elements; i++)
    if (gcogen_element_is_floating (type, ((const gpointer *) elements)[i]))
      return TRUE;
  return FALSE;
}

/* With no buffer, the offer is what the consumer reads. */
static void
settle_offer (GcogenProducer *self, guint how)
{
  GcogenCoroutine *co = &self->coro.handle;
  const GcogenElementType *type = self->type;
  gconstpointer elements = self->offer;
  gboolean is_owned = gcogen_producer_owns_offer (self);
  gboolean is_small = (how & GCOGEN_OFFER_TEMPORARY_) != 0 && type->size <= SCRATCH_SIZE;

  co->gives = is_owned && is_small && !type->is_plain;
  gcogen_producer_set_buffered (self, FALSE);
  if (co->gives && co->inline_key != 0)
    co->inline_key = type->gtype | GCOGEN_KEY_GIVE_;

  if (!is_owned && has_floating (type, elements, self->n_offered))
    {
      self->offer = gcogen_pool_alloc (self->n_offered * type->size);
      self->offer_kind = GCOGEN_OFFER_KIND_OWNED_IN_BLOCK;
      gcogen_element_type_copy (type, self->offer, elements, self->n_offered);
    }
  else if ((how & GCOGEN_OFFER_TEMPORARY_) != 0)
    {
      self->offer = is_small ? (guint8 *) self : gcogen_pool_alloc (type->size);
      if (!is_small)
        self->offer_kind =
          is_owned ? GCOGEN_OFFER_KIND_OWNED_IN_BLOCK : GCOGEN_OFFER_KIND_LENT_IN_BLOCK;
      gcogen_element_move (type, self->offer, elements);
    }
}

static int
go_on_if_room (GcogenProducer *self)
{
  GcogenCoroutine *co = &self->coro.handle;

  if (self->n_offered > 0)
    return suspend (self);
  if (self->is_buffered && co->cursor == co->limit)
    return GCOGEN_OFFER_SUSPEND_;
  return GCOGEN_READ_FLAG_ (co->preempt) ? GCOGEN_OFFER_SUSPEND_ : GCOGEN_OFFER_GO_ON_;
}

static gboolean
accepts (const GcogenElementType *own, GType type, gconstpointer elements, gsize size,
         gsize n_elements, GType *found)
{
  *found = type;
  if (size != own->size)
    return FALSE;
  if (G_LIKELY (type == own->gtype) || g_type_is_a (type, own->gtype))
    return TRUE;
  if (own->fundamental != G_TYPE_OBJECT || !g_type_is_a (type, G_TYPE_OBJECT))
    return FALSE;

  for (GObject *const *object = elements; n_elements-- > 0; object++)
    if (*object != NULL && !g_type_is_a (*found = G_OBJECT_TYPE (*object), own->gtype))
      return FALSE;
  return TRUE;
}

static void
discard (GType type, gconstpointer elements, gsize size, gsize n_elements, guint how)
{
  const GcogenElementType *claimed = gcogen_element_type_get (type);

  if (claimed == NULL || claimed->size != size)
    return;

  if ((how & GCOGEN_OFFER_TAKE_) != 0)
    {
      gcogen_element_type_sink (claimed, elements, n_elements);
      gcogen_element_type_clear (claimed, (gpointer) elements, n_elements);
    }
  else
    for (gsize i = 0; gcogen_element_may_float (claimed) && i < n_elements; i++)
      if (gcogen_element_is_floating (claimed, ((const gpointer *) elements)[i]))
        gcogen_element_type_free (
          claimed, gcogen_element_type_dup (claimed, (const gpointer *) elements + i));
}

int
gcogen_offer_elements_ (GcogenCoroutine *co, GType type, gconstpointer elements, gsize size,
                        gsize n_elements, guint how)
{
  GcogenProducer *self = (GcogenProducer *) co;
  GError *error = NULL;
  gpointer text;
  GType found;

  if (!gcogen_producer_may_yield ((GcogenProducer *) co))
    {
      discard (type, elements, size, n_elements, how);
      return GCOGEN_OFFER_REFUSED_;
    }

  if (G_UNLIKELY (!accepts (self->type, type, elements, size, n_elements, &found)))
    {
      gcogen_element_type_set_mismatch (&error, self->type, found, size);
      gcogen_producer_stop (self, error);
    }
  if (G_UNLIKELY (self->is_stopping))
    {
      discard (type, elements, size, n_elements, how);
      return refuse (self);
    }

  if (n_elements == 0)
    return go_on_if_room (self);

  self->offer = (guint8 *) elements;
  self->n_offered = n_elements;
  self->offer_kind =
    (how & GCOGEN_OFFER_TAKE_) != 0 ? GCOGEN_OFFER_KIND_OWNED : GCOGEN_OFFER_KIND_LENT;
  if ((how & GCOGEN_OFFER_TAKE_) != 0)
    gcogen_element_type_sink (self->type, elements, n_elements);

  if (!self->is_buffered)
    {
      settle_offer (self, how);
      return suspend (self);
    }

  if (gcogen_producer_can_lend_offer (self))
    return suspend (self);

  /* With the first copy of a text the runs stop being owned, which only a whole pull can say. */
  text = co->text;
  gcogen_producer_pour (self);
  return co->text != text ? suspend (self) : go_on_if_room (self);
}

static void
convert (gpointer data)
{
  Conversion *conversion = data;

  gcogen_element_from_value (conversion->type, conversion->value, conversion->element,
                             &conversion->error);
}

int
gcogen_offer_converted_ (GcogenCoroutine *co, const GValue *value)
{
  GcogenProducer *self = (GcogenProducer *) co;
  Conversion conversion = { NULL, value };
  int outcome;

  if (!gcogen_producer_may_yield ((GcogenProducer *) co))
    return GCOGEN_OFFER_REFUSED_;

  conversion.type = self->type;
  conversion.element = gcogen_pool_alloc (MAX (self->type->size, SCRATCH_SIZE));
  gcogen_hop (convert, &conversion);
  if (conversion.error != NULL)
    gcogen_producer_stop (self, conversion.error);

  outcome =
    gcogen_offer_elements_ (co, self->type->gtype, conversion.element, self->type->size,
                            conversion.error == NULL, GCOGEN_OFFER_TAKE_ | GCOGEN_OFFER_TEMPORARY_);
  gcogen_pool_free (conversion.element, MAX (self->type->size, SCRATCH_SIZE));
  return outcome;
}

static void
free_boxed (gpointer value)
{
  g_value_unset (value);
}

int
gcogen_offer_unboxed_ (GcogenCoroutine *co, GType type, gconstpointer boxed, guint how)
{
  GValue value = { type, { { .v_pointer = (gpointer) boxed } } };
  int outcome = gcogen_offer_converted_ (co, &value);

  if ((how & GCOGEN_OFFER_TAKE_) != 0)
    gcogen_hop (free_boxed, &value);
  return outcome;
}

int
gcogen_offer_flush_ (GcogenCoroutine *co)
{
  if (!gcogen_producer_may_yield ((GcogenProducer *) co))
    return GCOGEN_OFFER_REFUSED_;

  if (((GcogenProducer *) co)->is_stopping)
    return refuse ((GcogenProducer *) co);

  ((GcogenProducer *) co)->wants_flush = TRUE;
  return suspend ((GcogenProducer *) co);
}

static gboolean
start_delegating (GcogenProducer *self, GcogenGenerator *generator, GError **error)
{
  const GcogenElementType *type =
    gcogen_element_type_get (gcogen_generator_get_element_type (generator));

  if (type == NULL || type->size != self->type->size
      || !g_type_is_a (type->gtype, self->type->gtype))
    {
      gcogen_element_type_set_mismatch (error, self->type,
                                        gcogen_generator_get_element_type (generator), 0);
      return FALSE;
    }

  self->delegate = NULL;
  if (self->is_stopping)
    return refuse (self) == GCOGEN_OFFER_REFUSED_
           || gcogen_coro_suspend (&self->coro, GCOGEN_CORO_YIELDED);

  self->is_delegating = TRUE;
  self->coro.awaited = GCOGEN_AWAITED_DELEGATE;
  gcogen_hop ((GcogenHopFunc) g_object_ref, self->delegate = generator);
  return gcogen_coro_suspend (&self->coro, GCOGEN_CORO_YIELDED);
}

/**
 * gcogen_yield_from: (skip)
 * @co: the calling producer
 * @generator: a generator of the same type, or of a subtype
 * @error: a #GError
 *
 * Yields all the elements of @generator. Its runs go to the consumer as they are, at a cost that does
 * not grow with the depth of delegation. Closing the producer closes @generator too.
 *
 * A frame calls this in GCOGEN_AWAIT(). To delegate to another frame, GCOGEN_CALL() is faster.
 *
 * Returns: %TRUE at the end of @generator; %FALSE with its error, or with %G_IO_ERROR_CANCELLED once
 *   the producer is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_yield_from (GcogenCoroutine *co, GcogenGenerator *generator, GError **error)
{
  GcogenProducer *self = (GcogenProducer *) co;
  GError *failure;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), FALSE);

  if (!gcogen_coroutine_is_resuming (co)
      && !(gcogen_producer_may_yield ((GcogenProducer *) co)
           && start_delegating (self, generator, error)))
    return FALSE;

  self->coro.awaited = GCOGEN_AWAITED_WAKE;
  failure = g_steal_pointer (&self->delegate_error);
  if (failure == NULL && self->is_stopping)
    gcogen_coro_set_cancelled (&failure);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}
