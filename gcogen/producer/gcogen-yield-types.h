/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/producer/gcogen-yield.h>

G_BEGIN_DECLS

/**
 * SECTION:gcogen-yield-types
 * @title: Yielding by type
 * @short_description: A yield for each kind of element
 *
 * Each takes its element by value, and keeps the rules of gcogen_yield(). The lower-case forms give
 * %FALSE once the generator is closed.
 */

#ifndef __GI_SCANNER__
#ifndef __GTK_DOC_IGNORE__

GCOGEN_API
int gcogen_offer_unboxed_ (GcogenCoroutine *co, GType type, gconstpointer boxed, guint how);

#define GCOGEN_DEFINE_OFFER_(name, CType, type, how)                                               \
  GCOGEN_INLINE_ GcogenOffer_ gcogen_offer_##name##_ (GcogenOutlet_ out, CType value)                                               \
  {                                                                                                \
    return gcogen_offer_ (out, (type), &value, sizeof (CType),                                     \
                          (how) | GCOGEN_OFFER_TEMPORARY_ | GCOGEN_OFFER_SIZED_);                  \
  }

#define GCOGEN_TYPE_OF_OBJECT_(object)                                                             \
  ((object) != NULL ? G_TYPE_FROM_INSTANCE (object) : G_TYPE_OBJECT)

GCOGEN_DEFINE_OFFER_ (int, int, G_TYPE_INT, GCOGEN_OFFER_PLAIN_)
GCOGEN_DEFINE_OFFER_ (uint, guint, G_TYPE_UINT, GCOGEN_OFFER_PLAIN_)
GCOGEN_DEFINE_OFFER_ (uint64, guint64, G_TYPE_UINT64, GCOGEN_OFFER_PLAIN_)
GCOGEN_DEFINE_OFFER_ (boolean, gboolean, G_TYPE_BOOLEAN, GCOGEN_OFFER_PLAIN_)
GCOGEN_DEFINE_OFFER_ (int64, gint64, G_TYPE_INT64, GCOGEN_OFFER_PLAIN_)
GCOGEN_DEFINE_OFFER_ (double, double, G_TYPE_DOUBLE, GCOGEN_OFFER_PLAIN_)
GCOGEN_DEFINE_OFFER_ (lent_string, const char *, G_TYPE_STRING, GCOGEN_OFFER_TEXT_)
GCOGEN_DEFINE_OFFER_ (take_string, char *, G_TYPE_STRING, GCOGEN_OFFER_TAKE_ | GCOGEN_OFFER_TEXT_)
GCOGEN_DEFINE_OFFER_ (variant, GVariant *, G_TYPE_VARIANT, GCOGEN_OFFER_BORROW_)
GCOGEN_DEFINE_OFFER_ (take_variant, GVariant *, G_TYPE_VARIANT, GCOGEN_OFFER_TAKE_)
GCOGEN_DEFINE_OFFER_ (object, gpointer, GCOGEN_TYPE_OF_OBJECT_ (value), GCOGEN_OFFER_OBJECT_)
GCOGEN_DEFINE_OFFER_ (take_object, gpointer, GCOGEN_TYPE_OF_OBJECT_ (value),
                      GCOGEN_OFFER_OBJECT_ | GCOGEN_OFFER_TAKE_)

GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_string_ (GcogenOutlet_ out, const char *value)
{
  char *copy = out.co->text != NULL ? gcogen_offer_store_string_ (out.co, value) : NULL;

  return copy != NULL ? gcogen_offer_take_string_ (out, copy)
                      : gcogen_offer_lent_string_ (out, value);
}

GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_view_ (GcogenOutlet_ out, const char *data, gsize length)
{
  const guint how = GCOGEN_OFFER_TEMPORARY_ | GCOGEN_OFFER_SIZED_ | GCOGEN_OFFER_TEXT_;
  GcogenView view = { out.co->text != NULL ? gcogen_offer_store_view_ (out.co, data, length) : NULL,
                      length };

  if (view.data != NULL)
    return gcogen_offer_ (out, GCOGEN_TYPE_VIEW, &view, sizeof view, how | GCOGEN_OFFER_TAKE_);
  view.data = data;
  return gcogen_offer_ (out, GCOGEN_TYPE_VIEW, &view, sizeof view, how);
}

/* For an enum or flags. A type of another size is refused. */
GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_bits_ (GcogenOutlet_ out, GType type, guint value)
{
  return gcogen_offer_ (out, type, &value, sizeof value,
                        GCOGEN_OFFER_PLAIN_ | GCOGEN_OFFER_TEMPORARY_);
}

/* A struct that lies inline is copied out of its box. */
GCOGEN_INLINE_ GcogenOffer_
gcogen_offer_boxed_ (GcogenOutlet_ out, GType type, gconstpointer boxed, guint how)
{
  if (GCOGEN_USUALLY_ (!out.co->is_struct))
    return gcogen_offer_ (out, type, &boxed, sizeof boxed, how | GCOGEN_OFFER_TEMPORARY_);
  return gcogen_offer_made_ (gcogen_offer_unboxed_ (gcogen_leave_outlet_ (out), type, boxed, how));
}

#endif

/**
 * gcogen_yield_int:
 * @co: the calling fiber or thread producer
 * @value: an `int`
 *
 * Yields a %G_TYPE_INT.
 *
 * Since: 1.0
 */
#define gcogen_yield_int(co, value)                                                                \
  gcogen_yield_ ((co), gcogen_offer_int_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_INT:
 * @co: the calling frame
 * @value: an `int`
 *
 * gcogen_yield_int() for a frame.
 */
#define GCOGEN_YIELD_INT(co, value) GCOGEN_YIELD_ (co, gcogen_offer_int_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_int64:
 * @co: the calling fiber or thread producer
 * @value: a #gint64
 *
 * Yields a %G_TYPE_INT64.
 *
 * Since: 1.0
 */
#define gcogen_yield_int64(co, value)                                                              \
  gcogen_yield_ ((co), gcogen_offer_int64_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_INT64:
 * @co: the calling frame
 * @value: a #gint64
 *
 * gcogen_yield_int64() for a frame.
 */
#define GCOGEN_YIELD_INT64(co, value)                                                              \
  GCOGEN_YIELD_ (co, gcogen_offer_int64_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_double:
 * @co: the calling fiber or thread producer
 * @value: a `double`
 *
 * Yields a %G_TYPE_DOUBLE.
 *
 * Since: 1.0
 */
#define gcogen_yield_double(co, value)                                                             \
  gcogen_yield_ ((co), gcogen_offer_double_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_DOUBLE:
 * @co: the calling frame
 * @value: a `double`
 *
 * gcogen_yield_double() for a frame.
 */
#define GCOGEN_YIELD_DOUBLE(co, value)                                                             \
  GCOGEN_YIELD_ (co, gcogen_offer_double_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_string:
 * @co: the calling fiber or thread producer
 * @value: a string, or %NULL
 *
 * Yields a borrowed string.
 *
 * Since: 1.0
 */
#define gcogen_yield_string(co, value)                                                             \
  gcogen_yield_ ((co), gcogen_offer_string_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_STRING:
 * @co: the calling frame
 * @value: a string, or %NULL
 *
 * gcogen_yield_string() for a frame. What it lends must not be a local variable.
 */
#define GCOGEN_YIELD_STRING(co, value)                                                             \
  GCOGEN_YIELD_ (co, gcogen_offer_string_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_take_string:
 * @co: the calling fiber or thread producer
 * @value: a string from g_malloc(), or %NULL
 *
 * Yields a string, and gives it away.
 *
 * Since: 1.0
 */
#define gcogen_yield_take_string(co, value)                                                        \
  gcogen_yield_ ((co), gcogen_offer_take_string_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_TAKE_STRING:
 * @co: the calling frame
 * @value: a string from g_malloc(), or %NULL
 *
 * gcogen_yield_take_string() for a frame.
 */
#define GCOGEN_YIELD_TAKE_STRING(co, value)                                                        \
  GCOGEN_YIELD_ (co, gcogen_offer_take_string_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_object:
 * @co: the calling fiber or thread producer
 * @value: an object, or %NULL
 *
 * Yields a borrowed object.
 *
 * Since: 1.0
 */
#define gcogen_yield_object(co, value)                                                             \
  gcogen_yield_ ((co), gcogen_offer_object_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_OBJECT:
 * @co: the calling frame
 * @value: an object, or %NULL
 *
 * gcogen_yield_object() for a frame.
 */
#define GCOGEN_YIELD_OBJECT(co, value)                                                             \
  GCOGEN_YIELD_ (co, gcogen_offer_object_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_take_object:
 * @co: the calling fiber or thread producer
 * @value: a reference to an object, or %NULL
 *
 * Yields an object, and gives the reference away.
 *
 * Since: 1.0
 */
#define gcogen_yield_take_object(co, value)                                                        \
  gcogen_yield_ ((co), gcogen_offer_take_object_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_TAKE_OBJECT:
 * @co: the calling frame
 * @value: a reference to an object, or %NULL
 *
 * gcogen_yield_take_object() for a frame.
 */
#define GCOGEN_YIELD_TAKE_OBJECT(co, value)                                                        \
  GCOGEN_YIELD_ (co, gcogen_offer_take_object_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_view:
 * @co: the calling fiber or thread producer
 * @data: bytes
 * @length: how many there are
 *
 * Yields borrowed bytes as a #GcogenView.
 *
 * Since: 1.0
 */
#define gcogen_yield_view(co, data, length)                                                        \
  gcogen_yield_ ((co), gcogen_offer_view_ (gcogen_get_outlet_ (co), (data), (length)))

/**
 * GCOGEN_YIELD_VIEW:
 * @co: the calling frame
 * @data: bytes
 * @length: how many there are
 *
 * gcogen_yield_view() for a frame. What it lends must not be a local variable.
 */
#define GCOGEN_YIELD_VIEW(co, data, length)                                                        \
  GCOGEN_YIELD_ (co, gcogen_offer_view_ (gcogen_outlet_, (data), (length)))

/**
 * gcogen_yield_uint:
 * @co: the calling fiber or thread producer
 * @value: a #guint
 *
 * Yields a %G_TYPE_UINT.
 *
 * Since: 1.1
 */
#define gcogen_yield_uint(co, value)                                                               \
  gcogen_yield_ ((co), gcogen_offer_uint_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_UINT:
 * @co: the calling frame
 * @value: a #guint
 *
 * In a frame, yields a %G_TYPE_UINT.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_UINT(co, value)                                                               \
  GCOGEN_YIELD_ (co, gcogen_offer_uint_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_uint64:
 * @co: the calling fiber or thread producer
 * @value: a #guint64
 *
 * Yields a %G_TYPE_UINT64.
 *
 * Since: 1.1
 */
#define gcogen_yield_uint64(co, value)                                                             \
  gcogen_yield_ ((co), gcogen_offer_uint64_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_UINT64:
 * @co: the calling frame
 * @value: a #guint64
 *
 * In a frame, yields a %G_TYPE_UINT64.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_UINT64(co, value)                                                             \
  GCOGEN_YIELD_ (co, gcogen_offer_uint64_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_boolean:
 * @co: the calling fiber or thread producer
 * @value: anything but 0 for %TRUE
 *
 * Yields a %G_TYPE_BOOLEAN.
 *
 * Since: 1.1
 */
#define gcogen_yield_boolean(co, value)                                                            \
  gcogen_yield_ ((co), gcogen_offer_boolean_ (gcogen_get_outlet_ (co), (value) ? TRUE : FALSE))

/**
 * GCOGEN_YIELD_BOOLEAN:
 * @co: the calling frame
 * @value: anything but 0 for %TRUE
 *
 * In a frame, yields a %G_TYPE_BOOLEAN.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_BOOLEAN(co, value)                                                            \
  GCOGEN_YIELD_ (co, gcogen_offer_boolean_ (gcogen_outlet_, (value) ? TRUE : FALSE))

/**
 * gcogen_yield_enum:
 * @co: the calling fiber or thread producer
 * @type: the #GType of the enum
 * @value: one of its values
 *
 * Yields a value of an enum.
 *
 * Since: 1.1
 */
#define gcogen_yield_enum(co, type, value)                                                         \
  gcogen_yield_ ((co), gcogen_offer_bits_ (gcogen_get_outlet_ (co), (type), (guint) (value)))

/**
 * GCOGEN_YIELD_ENUM:
 * @co: the calling frame
 * @type: the #GType of the enum
 * @value: one of its values
 *
 * In a frame, yields a value of an enum.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_ENUM(co, type, value)                                                         \
  GCOGEN_YIELD_ (co, gcogen_offer_bits_ (gcogen_outlet_, (type), (guint) (value)))

/**
 * gcogen_yield_flags:
 * @co: the calling fiber or thread producer
 * @type: the #GType of the flags
 * @value: any of them
 *
 * Yields a set of flags.
 *
 * Since: 1.1
 */
#define gcogen_yield_flags(co, type, value)                                                        \
  gcogen_yield_ ((co), gcogen_offer_bits_ (gcogen_get_outlet_ (co), (type), (value)))

/**
 * GCOGEN_YIELD_FLAGS:
 * @co: the calling frame
 * @type: the #GType of the flags
 * @value: any of them
 *
 * In a frame, yields a set of flags.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_FLAGS(co, type, value)                                                        \
  GCOGEN_YIELD_ (co, gcogen_offer_bits_ (gcogen_outlet_, (type), (value)))

/**
 * gcogen_yield_variant:
 * @co: the calling fiber or thread producer
 * @value: a #GVariant, or %NULL
 *
 * Yields a borrowed variant, or takes a floating one.
 *
 * Since: 1.1
 */
#define gcogen_yield_variant(co, value)                                                            \
  gcogen_yield_ ((co), gcogen_offer_variant_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_VARIANT:
 * @co: the calling frame
 * @value: a #GVariant, or %NULL
 *
 * In a frame, yields a borrowed variant, or takes a floating one.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_VARIANT(co, value)                                                            \
  GCOGEN_YIELD_ (co, gcogen_offer_variant_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_take_variant:
 * @co: the calling fiber or thread producer
 * @value: a reference to a #GVariant, or %NULL
 *
 * Yields a variant, and gives the reference away.
 *
 * Since: 1.1
 */
#define gcogen_yield_take_variant(co, value)                                                       \
  gcogen_yield_ ((co), gcogen_offer_take_variant_ (gcogen_get_outlet_ (co), (value)))

/**
 * GCOGEN_YIELD_TAKE_VARIANT:
 * @co: the calling frame
 * @value: a reference to a #GVariant, or %NULL
 *
 * In a frame, yields a variant, and gives the reference away.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_TAKE_VARIANT(co, value)                                                       \
  GCOGEN_YIELD_ (co, gcogen_offer_take_variant_ (gcogen_outlet_, (value)))

/**
 * gcogen_yield_boxed:
 * @co: the calling fiber or thread producer
 * @type: a boxed type, such as %G_TYPE_BYTES
 * @value: a value of it
 *
 * Yields a borrowed boxed value.
 *
 * Since: 1.1
 */
#define gcogen_yield_boxed(co, type, value)                                                        \
  gcogen_yield_ (                                                                                  \
    (co), gcogen_offer_boxed_ (gcogen_get_outlet_ (co), (type), (value), GCOGEN_OFFER_BORROW_))

/**
 * GCOGEN_YIELD_BOXED:
 * @co: the calling frame
 * @type: a boxed type, such as %G_TYPE_BYTES
 * @value: a value of it
 *
 * In a frame, yields a borrowed boxed value. What it lends must not be a local variable.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_BOXED(co, type, value)                                                        \
  GCOGEN_YIELD_ (co, gcogen_offer_boxed_ (gcogen_outlet_, (type), (value), GCOGEN_OFFER_BORROW_))

/**
 * gcogen_yield_take_boxed:
 * @co: the calling fiber or thread producer
 * @type: a boxed type, such as %G_TYPE_BYTES
 * @value: a value of it, for g_boxed_free()
 *
 * Yields a boxed value, and gives it away.
 *
 * Since: 1.1
 */
#define gcogen_yield_take_boxed(co, type, value)                                                   \
  gcogen_yield_ (                                                                                  \
    (co), gcogen_offer_boxed_ (gcogen_get_outlet_ (co), (type), (value), GCOGEN_OFFER_TAKE_))

/**
 * GCOGEN_YIELD_TAKE_BOXED:
 * @co: the calling frame
 * @type: a boxed type, such as %G_TYPE_BYTES
 * @value: a value of it, for g_boxed_free()
 *
 * In a frame, yields a boxed value, and gives it away.
 *
 * Since: 1.1
 */
#define GCOGEN_YIELD_TAKE_BOXED(co, type, value)                                                   \
  GCOGEN_YIELD_ (co, gcogen_offer_boxed_ (gcogen_outlet_, (type), (value), GCOGEN_OFFER_TAKE_))

#endif

G_END_DECLS
