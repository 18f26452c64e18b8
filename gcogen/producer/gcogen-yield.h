/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-view.h>
#include <gcogen/coroutine/gcogen-frame.h>
#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

GCOGEN_API
gboolean gcogen_yield_from (GcogenCoroutine *co, GcogenGenerator *generator, GError **error);

#ifndef __GI_SCANNER__
#ifndef __GTK_DOC_IGNORE__

/* Each yield first offers its elements, and is told whether to suspend. A fiber then switches stacks,
 * and a frame returns. */
typedef struct
{
  GcogenStep step; /* the run that is lent, if no more needs to be said of it */
  int outcome;
  GcogenOutlet_
    outlet; /* loaded if the element has been stored inline and there is room for more */
} GcogenOffer_;

#define GCOGEN_OFFER_GO_ON_ 0
#define GCOGEN_OFFER_SUSPEND_ 1
#define GCOGEN_OFFER_REFUSED_ 2

#define GCOGEN_OFFER_BORROW_ 0
#define GCOGEN_OFFER_TAKE_ 1
#define GCOGEN_OFFER_TEMPORARY_ 2 /* the address will not outlast the offer */
#define GCOGEN_OFFER_PLAIN_ 4
#define GCOGEN_OFFER_SIZED_ 8 /* the type fixes the size */
#define GCOGEN_OFFER_TEXT_ 16
#define GCOGEN_OFFER_OBJECT_ 32

GCOGEN_API
int gcogen_offer_elements_ (GcogenCoroutine *co, GType type, gconstpointer elements, gsize size,
                            gsize n_elements, guint how);

GCOGEN_API
int gcogen_offer_converted_ (GcogenCoroutine *co, const GValue *value);

GCOGEN_API
gboolean gcogen_offer_is_floating_ (GcogenCoroutine *co, gpointer element);

/* These copy into the producer's text store, or give NULL. */
GCOGEN_API
char *gcogen_offer_store_string_ (GcogenCoroutine *co, const char *string);

GCOGEN_API
char *gcogen_offer_store_view_ (GcogenCoroutine *co, const char *data, gsize length);

GCOGEN_API
int gcogen_offer_flush_ (GcogenCoroutine *co);

GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_made_ (int outcome)
{
  GcogenOffer_ offer = { NULL, outcome, gcogen_get_frame_outlet_ (NULL) };

  return offer;
}

GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_lent_ (gconstpointer run)
{
  GcogenOffer_ offer = gcogen_offer_made_ (GCOGEN_OFFER_SUSPEND_);

  offer.step = run;
  return offer;
}

/* Storing a number through a type of its own tells the compiler that nothing else has changed, so a
 * producer's loop can keep the window, and its own state, in registers. */
GCOGEN_INLINE_ guint8 *
gcogen_store_ (guint8 *slot, gconstpointer element, gsize size, guint how)
{
  struct gcogen_slot32_
  {
    guint32 bits;
  } bits32;
  struct gcogen_slot64_
  {
    guint64 bits;
  } bits64;

  if ((how & GCOGEN_OFFER_PLAIN_) == 0)
    __builtin_memcpy (slot, element, size);
  else if (size == sizeof bits32)
    ((struct gcogen_slot32_ *) (gpointer) slot)->bits =
      ((struct gcogen_slot32_ *) __builtin_memcpy (&bits32, element, sizeof bits32))->bits;
  else
    ((struct gcogen_slot64_ *) (gpointer) slot)->bits =
      ((struct gcogen_slot64_ *) __builtin_memcpy (&bits64, element, sizeof bits64))->bits;
  return slot + size;
}

GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_stored_ (GcogenOutlet_ out)
{
  GcogenOffer_ offer = { NULL, GCOGEN_OFFER_GO_ON_, out };

  if (GCOGEN_USUALLY_ (((guintptr) out.cursor | GCOGEN_READ_FLAG_ (out.preempt))
                       < (guintptr) out.limit))
    return offer;

  /* The consumer reads a full window before the producer runs again, from the start of it. */
  if (GCOGEN_USUALLY_ (out.cursor == out.limit && out.co->window != NULL))
    return gcogen_offer_lent_ (out.co->cursor = out.co->window);
  gcogen_leave_outlet_ (out);
  return gcogen_offer_made_ (GCOGEN_OFFER_SUSPEND_);
}

/* A floating reference takes the slow path, which sinks it. A call would make the producer save its
 * registers for each element, so an object is tested here, with the library's mask. */
GCOGEN_INLINE_ gboolean
gcogen_offer_floats_ (GcogenCoroutine *co, GType type, gconstpointer element, gsize size, guint how)
{
  gpointer pointer;

  if ((how & GCOGEN_OFFER_OBJECT_) != 0)
    {
      GObject *object = *(GObject *const *) element;

      return object != NULL
             && ((guintptr) __atomic_load_n (&object->qdata, __ATOMIC_RELAXED) & co->floating_mask)
                  != 0;
    }

  if (size != sizeof pointer || (how & (GCOGEN_OFFER_PLAIN_ | GCOGEN_OFFER_TEXT_)) != 0
      || co->floating_mask == 0 || (co->inline_key | 3) != (type | 3))
    return FALSE;
  __builtin_memcpy (&pointer, element, MIN (size, sizeof pointer));
  return gcogen_offer_is_floating_ (co, pointer);
}

/* A buffered producer always has room for one element when it runs. */
GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_ (GcogenOutlet_ out, GType type, gconstpointer element, gsize size, guint how)
{
  GcogenCoroutine *co = out.co;
  gboolean fits = ((how & GCOGEN_OFFER_SIZED_) != 0 || co->element_size == size)
                  && !gcogen_offer_floats_ (co, type, element, size, how);
  gboolean can_store =
    fits && ((how & (GCOGEN_OFFER_PLAIN_ | GCOGEN_OFFER_TAKE_)) != 0 || co->is_plain);
  guint8 *temporary[2];

  if (!can_store || !__builtin_expect (out.inline_key == (type | GCOGEN_KEY_STORE_), 1))
    {
      GType key = out.is_frame ? co->inline_key : out.inline_key;

      if (fits && (how & GCOGEN_OFFER_TAKE_) == 0
          && __builtin_expect (key == (type | GCOGEN_KEY_LEND_), 1))
        return gcogen_offer_lent_ ((how & GCOGEN_OFFER_TEMPORARY_) != 0
                                     ? __builtin_memcpy ((gpointer) co, element, size)
                                     : element);

      if (fits && (how & GCOGEN_OFFER_TAKE_) != 0 && size <= sizeof temporary && co->gives
          && __builtin_expect (key == (type | GCOGEN_KEY_GIVE_), 1))
        return gcogen_offer_lent_ (
          __builtin_memcpy ((gpointer) co, element, MIN (size, sizeof temporary)));

      /* With this store, a consumer can take what a stuck thread has written so far. */
      if (!out.is_frame && can_store && key == (type | GCOGEN_KEY_PUBLISH_))
        {
          out.cursor = gcogen_store_ (out.cursor, element, size, how);
          __atomic_store_n (&co->cursor, out.cursor, __ATOMIC_RELEASE);
          return gcogen_offer_stored_ (out);
        }

      if (!out.is_frame || !can_store || !GCOGEN_USUALLY_ (key == (type | GCOGEN_KEY_STORE_)))
        {
          /* The copy lets the value stay in a register on the other paths. */
          if ((how & GCOGEN_OFFER_SIZED_) != 0)
            element = __builtin_memcpy (temporary, element, MIN (size, sizeof temporary));
          return gcogen_offer_made_ (
            gcogen_offer_elements_ (gcogen_leave_outlet_ (out), type, element, size, 1, how));
        }

      out = gcogen_get_outlet_ (co);
      out.inline_key = type | GCOGEN_KEY_STORE_;
      out.is_frame = TRUE;
    }

  out.cursor = gcogen_store_ (out.cursor, element, size, how);
  if (!out.is_frame)
    co->cursor = out.cursor;
  return gcogen_offer_stored_ (out);
}

#define GCOGEN_OFFER_ONE_(out, type, element, how)                                                 \
  gcogen_offer_ ((out), (type), (element), sizeof *(element), (how))
#define GCOGEN_OFFER_SPAN_(co, type, elements, n_elements, how)                                    \
  gcogen_offer_span_ ((co), (type), (elements), sizeof *(elements), (n_elements), (how))

GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_span_ (GcogenCoroutine *co, GType type, gconstpointer elements, gsize size,
                    gsize n_elements, guint how)
{
  if (how != GCOGEN_OFFER_BORROW_
      || (co->inline_key | GCOGEN_KEY_LEND_) != (type | GCOGEN_KEY_LEND_)
      || co->element_size != size || n_elements == 0 || co->floating_mask != 0)
    return gcogen_offer_made_ (gcogen_offer_elements_ (co, type, elements, size, n_elements, how));
  /* The next single element then takes the slow path, which puts the length back. */
  co->inline_key = type | GCOGEN_KEY_LEND_SPAN_;
  co->run_length = n_elements * size;
  return gcogen_offer_lent_ (elements);
}

GCOGEN_INLINE_ gboolean
gcogen_yield_ (GcogenCoroutine *co, GcogenOffer_ offer)
{
  if (offer.outcome != GCOGEN_OFFER_GO_ON_
      && (offer.outcome != GCOGEN_OFFER_SUSPEND_ || co->suspend (co, offer.step) == NULL))
    return FALSE;

  /* The flag is aligned, so this never holds. Seeing these fields read on every path, gcc keeps them
   * in registers until the next yield of a loop. */
  if (((guintptr) co->preempt & 1 & ((guintptr) co->cursor | (guintptr) co->limit | co->inline_key))
      != 0)
    __builtin_unreachable ();
  return TRUE;
}

/* After any other offer a frame returns, even if it may go on: making no call in its loop, it saves
 * no registers. */
#define GCOGEN_YIELD_(co, offer) GCOGEN_YIELD_AT_ (co, __COUNTER__ + 1, offer)
#define GCOGEN_YIELD_AT_(co, at, offer)                                                            \
  do                                                                                               \
    {                                                                                              \
      {                                                                                            \
        GcogenOffer_ gcogen_made_ = (offer);                                                       \
        gcogen_outlet_ = gcogen_made_.outlet;                                                      \
        if (gcogen_outlet_.inline_key != 0)                                                        \
          break;                                                                                   \
        (co)->point = (at);                                                                        \
        return gcogen_made_.step;                                                                  \
      }                                                                                            \
    case (at):;                                                                                    \
    }                                                                                              \
  while (0)

#endif

/**
 * gcogen_yield:
 * @co: the calling fiber or thread producer
 * @type: the #GType of the elements
 * @element: the address of an element, as a pointer to its C type
 *
 * Yields a borrowed element of any type. With no buffer, the consumer is given this very address.
 *
 * Since: 1.0
 */
#define gcogen_yield(co, type, element)                                                            \
  gcogen_yield_ ((co),                                                                             \
                 GCOGEN_OFFER_ONE_ (gcogen_get_outlet_ (co), type, element, GCOGEN_OFFER_BORROW_))

/**
 * GCOGEN_YIELD:
 * @co: the calling frame
 * @type: the #GType of the elements
 * @element: the address of an element, as a pointer to its C type
 *
 * gcogen_yield() for a frame. What it lends must not be a local variable.
 */
#define GCOGEN_YIELD(co, type, element)                                                            \
  GCOGEN_YIELD_ (co, GCOGEN_OFFER_ONE_ (gcogen_outlet_, type, element, GCOGEN_OFFER_BORROW_))

/**
 * gcogen_yield_take:
 * @co: the calling fiber or thread producer
 * @type: the #GType of the elements
 * @element: the address of an owned element, as a pointer to its C type
 *
 * Yields an element of any type, and gives away what it owns.
 *
 * Since: 1.0
 */
#define gcogen_yield_take(co, type, element)                                                       \
  gcogen_yield_ ((co), GCOGEN_OFFER_ONE_ (gcogen_get_outlet_ (co), type, element,                  \
                                          GCOGEN_OFFER_TAKE_ | GCOGEN_OFFER_TEMPORARY_))

/**
 * GCOGEN_YIELD_TAKE:
 * @co: the calling frame
 * @type: the #GType of the elements
 * @element: the address of an owned element, as a pointer to its C type
 *
 * gcogen_yield_take() for a frame.
 */
#define GCOGEN_YIELD_TAKE(co, type, element)                                                       \
  GCOGEN_YIELD_ (co, GCOGEN_OFFER_ONE_ (gcogen_outlet_, type, element,                             \
                                        GCOGEN_OFFER_TAKE_ | GCOGEN_OFFER_TEMPORARY_))

/**
 * gcogen_yield_span:
 * @co: the calling fiber or thread producer
 * @type: the #GType of the elements
 * @elements: an array, as a pointer to the C type of an element
 * @n_elements: how many there are; any number will do
 *
 * Yields borrowed elements. With no buffer, the consumer reads this very array.
 *
 * Since: 1.0
 */
#define gcogen_yield_span(co, type, elements, n_elements)                                          \
  gcogen_yield_ ((co), GCOGEN_OFFER_SPAN_ (co, type, elements, n_elements, GCOGEN_OFFER_BORROW_))

/**
 * GCOGEN_YIELD_SPAN:
 * @co: the calling frame
 * @type: the #GType of the elements
 * @elements: an array, as a pointer to the C type of an element
 * @n_elements: how many there are; any number will do
 *
 * gcogen_yield_span() for a frame. What it lends must not be a local variable.
 */
#define GCOGEN_YIELD_SPAN(co, type, elements, n_elements)                                          \
  GCOGEN_YIELD_ (co, GCOGEN_OFFER_SPAN_ (gcogen_leave_outlet_ (gcogen_outlet_), type, elements,    \
                                         n_elements, GCOGEN_OFFER_BORROW_))

/**
 * gcogen_yield_take_span:
 * @co: the calling fiber or thread producer
 * @type: the #GType of the elements
 * @elements: an array of owned elements, as a pointer to the C type of one
 * @n_elements: how many there are; any number will do
 *
 * Yields elements, and gives away what they own. The array stays yours, and may be overwritten.
 *
 * Since: 1.0
 */
#define gcogen_yield_take_span(co, type, elements, n_elements)                                     \
  gcogen_yield_ ((co), GCOGEN_OFFER_SPAN_ (co, type, elements, n_elements, GCOGEN_OFFER_TAKE_))

/**
 * GCOGEN_YIELD_TAKE_SPAN:
 * @co: the calling frame
 * @type: the #GType of the elements
 * @elements: an array of owned elements, as a pointer to the C type of one
 * @n_elements: how many there are; any number will do
 *
 * gcogen_yield_take_span() for a frame. The array must not be a local variable.
 */
#define GCOGEN_YIELD_TAKE_SPAN(co, type, elements, n_elements)                                     \
  GCOGEN_YIELD_ (co, GCOGEN_OFFER_SPAN_ (gcogen_leave_outlet_ (gcogen_outlet_), type, elements,    \
                                         n_elements, GCOGEN_OFFER_TAKE_))

/**
 * gcogen_yield_value:
 * @co: the calling fiber or thread producer
 * @value: a #GValue
 *
 * Yields a copy of @value, converted to the generator's type. A value that has no conversion, or a
 * number that the type cannot hold, fails the generator.
 *
 * Since: 1.0
 */
#define gcogen_yield_value(co, value)                                                              \
  gcogen_yield_ ((co), gcogen_offer_made_ (gcogen_offer_converted_ ((co), (value))))

/**
 * GCOGEN_YIELD_VALUE:
 * @co: the calling frame
 * @value: a #GValue
 *
 * gcogen_yield_value() for a frame.
 */
#define GCOGEN_YIELD_VALUE(co, value)                                                              \
  GCOGEN_YIELD_ (co, gcogen_offer_made_ (                                                          \
                       gcogen_offer_converted_ (gcogen_leave_outlet_ (gcogen_outlet_), (value))))

/**
 * gcogen_flush:
 * @co: the calling fiber or thread producer
 *
 * Hands over what is buffered, without waiting for the buffer to fill.
 *
 * Since: 1.0
 */
#define gcogen_flush(co) gcogen_yield_ ((co), gcogen_offer_made_ (gcogen_offer_flush_ (co)))

/**
 * GCOGEN_FLUSH:
 * @co: the calling frame
 *
 * gcogen_flush() for a frame.
 */
#define GCOGEN_FLUSH(co)                                                                           \
  GCOGEN_YIELD_ (co,                                                                               \
                 gcogen_offer_made_ (gcogen_offer_flush_ (gcogen_leave_outlet_ (gcogen_outlet_))))

#endif

G_END_DECLS
