/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/producer/gcogen-producer-private.h>
#include <gcogen/producer/gcogen-yield.h>

/**
 * SECTION:gcogen-yield
 * @title: Yielding
 * @short_description: How a producer gives its elements
 *
 * A fiber or a thread producer uses the lower-case forms, which give %FALSE once the generator is
 * closed: return then. A frame uses the upper-case ones, and simply does not go on after a close.
 *
 * A borrowed element is lent as it is if there is no buffer, and copied into one otherwise. One that
 * is given away is never copied, and is freed even if the yield fails. An element of the wrong type is
 * not read: the generator fails, after its earlier elements.
 *
 * Yield only on the producer's own thread, and neither inside a hop nor inside a main loop that the
 * producer runs. Inline yields cannot afford to check this; with `GCOGEN_DEBUG=yields`, which is the
 * default in a build without optimisation, every yield does.
 */

#define SCRATCH_SIZE (2 * sizeof (gpointer))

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

void
gcogen_producer_abandon (GcogenProducer *self)
{
  g_critical ("%s() went on yielding after its generator was closed, and is abandoned",
              self->coro.name);
  self->coro.status = GCOGEN_CORO_RETURNED;
}

void
gcogen_producer_drop_offer (GcogenProducer *self)
{
  gsize n_offered = self->n_offered;

  if (n_offered == 0)
    return;

  self->n_offered = 0;
  if (self->offer_is_owned)
    gcogen_element_type_clear (self->type, self->offer, n_offered);
  if (self->offer_is_pooled)
    gcogen_pool_free (self->offer, MAX (self->type->size, SCRATCH_SIZE));
  self->offer_is_pooled = FALSE;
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

  if (self->offer_is_owned)
    memcpy (co->cursor, self->offer, length);
  else
    gcogen_element_type_copy (self->type, co->cursor, self->offer, count);
  self->offer += length;
  self->n_offered -= count;
  __atomic_store_n (&co->cursor, co->cursor + length, __ATOMIC_RELEASE);
}

static gboolean
may_yield (GcogenCoroutine *co)
{
  GcogenCoro *coro = (GcogenCoro *) co;
  GcogenThread *thread = gcogen_thread_get ();
  const char *problem;

  if (G_UNLIKELY (!coro->is_producer))
    problem = "is a task, which cannot yield";
  else if (coro->kind == GCOGEN_KIND_FIBER_   ? thread->fiber == co->state && co->state != NULL
           : coro->kind == GCOGEN_KIND_FRAME_ ? gcogen_coro_is_running (coro)
                                              : gcogen_coro_get_slice (coro)->thread == thread)
    return TRUE;
  else
    problem = "yields from another thread, a hop or another coroutine";

  g_critical ("%s() %s", coro->name, problem);
  return FALSE;
}

static int
suspend (GcogenProducer *self)
{
  self->coro.status = GCOGEN_CORO_YIELDED;
  return GCOGEN_OFFER_SUSPEND_;
}

/* Where one element can wait for the consumer. A buffered producer has its window instead. */
static gpointer
get_slot (GcogenProducer *self)
{
  self->offer_is_pooled = self->type->size > SCRATCH_SIZE;
  return self->offer_is_pooled ? gcogen_pool_alloc (self->type->size) : (gpointer) self;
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

  if ((how & GCOGEN_OFFER_TAKE_) != 0 && claimed != NULL && claimed->size == size)
    gcogen_element_type_clear (claimed, (gpointer) elements, n_elements);
}

int
gcogen_offer_elements_ (GcogenCoroutine *co, GType type, gconstpointer elements, gsize size,
                        gsize n_elements, guint how)
{
  GcogenProducer *self = (GcogenProducer *) co;
  GError *error = NULL;
  GType found;

  if (!may_yield (co))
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
      return suspend (self);
    }

  if (co->inline_key == (self->type->gtype | GCOGEN_KEY_LEND_SPAN_))
    gcogen_producer_set_buffered (self, FALSE);

  self->offer = (guint8 *) elements;
  self->n_offered = n_elements;
  self->offer_is_owned = (how & GCOGEN_OFFER_TAKE_) != 0;
  if (self->is_buffered)
    gcogen_producer_pour (self);
  else if ((how & GCOGEN_OFFER_TEMPORARY_) != 0)
    gcogen_element_move (self->type, self->offer = get_slot (self), elements);
  return go_on_if_room (self);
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

  if (!may_yield (co))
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

int
gcogen_offer_flush_ (GcogenCoroutine *co)
{
  if (!may_yield (co))
    return GCOGEN_OFFER_REFUSED_;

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
  self->is_delegating = !self->is_stopping;
  if (self->is_delegating)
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
 */
gboolean
gcogen_yield_from (GcogenCoroutine *co, GcogenGenerator *generator, GError **error)
{
  GcogenProducer *self = (GcogenProducer *) co;
  GError *failure;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), FALSE);

  if (!gcogen_coroutine_is_resuming (co)
      && !(may_yield (co) && start_delegating (self, generator, error)))
    return FALSE;

  failure = g_steal_pointer (&self->delegate_error);
  if (failure == NULL && self->is_stopping)
    gcogen_coro_set_cancelled (&failure);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}
