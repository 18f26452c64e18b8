/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-pool-private.h>
#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/operators/gcogen-operators-bindings.h>
#include <gcogen/operators/gcogen-reply-state-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-reply
 * @title: GcogenReply
 * @short_description: How the function of an operator answers
 *
 * The function sets a result, or fails, before it returns. The result is converted to the type that
 * the operator wants; a number that does not fit is an error. A later result replaces an earlier
 * one, and the first error stands.
 *
 * A function that does neither fails the generator with %G_IO_ERROR_FAILED. So an exception in a
 * script is never taken for a result.
 *
 * A reply belongs to the thread that calls the function, and takes no answer after the call. Only a
 * #GcogenAsyncElementFunc answers later: it keeps a reference, and answers once, from any thread.
 */

#define FIRST_REACH 32

G_DEFINE_BOXED_TYPE (GcogenReply, gcogen_reply, gcogen_reply_ref, gcogen_reply_unref)

static void
deliver (GcogenReply *self)
{
  GcogenLateAnswer *late = g_steal_pointer (&self->late);

  self->results = NULL;
  if (self->n_results == 0)
    gcogen_callback_ensure_error (&self->error);
  late->deliver (late, g_steal_pointer (&self->error));
}

/**
 * gcogen_reply_ref:
 * @self: a reply
 *
 * Adds a reference, as a #GcogenAsyncElementFunc does to answer later. Any thread may call this.
 *
 * Returns: (transfer full): @self
 *
 * Since: 1.0
 */
GcogenReply *
gcogen_reply_ref (GcogenReply *self)
{
  g_atomic_int_inc (&self->ref_count);
  return self;
}

/**
 * gcogen_reply_unref:
 * @self: (transfer full): a reply
 *
 * Drops a reference, from any thread. If that was the last one, and an answer was still due, the
 * generator fails with %G_IO_ERROR_FAILED.
 *
 * Since: 1.0
 */
void
gcogen_reply_unref (GcogenReply *self)
{
  if (g_atomic_int_get (&self->ref_count) != 1 && !g_atomic_int_dec_and_test (&self->ref_count))
    return;
  if (G_UNLIKELY (self->late != NULL))
    deliver (self);
  gcogen_pool_free (self, sizeof *self);
}

static gboolean
takes_an_answer (GcogenReply *self)
{
  return self != NULL && self->results != NULL;
}

static void
drop_single_result (GcogenReply *self)
{
  if (G_UNLIKELY (self->n_results > 0 && self->n_ahead == 0))
    {
      gcogen_element_type_clear (self->type, self->results, 1);
      self->n_results = 0;
    }
}

static void
answer (GcogenReply *self, const GValue *value)
{
  GType type = G_VALUE_TYPE (value);
  guint8 *result;

  g_return_if_fail (takes_an_answer (self));
  g_return_if_fail (self->n_ahead == 0 || self->n_results < self->n_ahead);

  drop_single_result (self);
  if (G_UNLIKELY (self->error != NULL))
    return;

  result = self->results + self->n_results * self->type->size;
  if (type == self->type->gtype && type >= G_TYPE_BOOLEAN && type <= G_TYPE_DOUBLE)
    {
      gcogen_element_move (self->type, result, &value->data[0]);
      self->n_results++;
    }
  else if (gcogen_element_from_value (self->type, value, result, &self->error))
    self->n_results++;

  if (G_UNLIKELY (self->late != NULL))
    deliver (self);
}

/* The usual answer: the first, in its call, and of the very type. The caller then stores it. */
G_ALWAYS_INLINE static inline gboolean
take_number (GcogenReply *self, GType type)
{
  if (G_UNLIKELY (!takes_an_answer (self)) || G_UNLIKELY (self->type->gtype != type)
      || G_UNLIKELY ((self->n_results | (guintptr) self->error | (guintptr) self->late) != 0))
    return FALSE;
  self->n_results = 1;
  return TRUE;
}

G_GNUC_NO_INLINE static void
answer_int (GcogenReply *self, GType type, int value)
{
  answer (self, &(GValue) { type, { { .v_int = value } } });
}

G_GNUC_NO_INLINE static void
answer_int64 (GcogenReply *self, gint64 value)
{
  answer (self, &(GValue) { G_TYPE_INT64, { { .v_int64 = value } } });
}

static void
answer_pointer (GcogenReply *self, GType type, gconstpointer pointer)
{
  answer (self, &(GValue) { type, { { .v_pointer = (gpointer) pointer } } });
}

/**
 * gcogen_reply_set_value:
 * @self: a reply
 * @value: the result, which is copied
 *
 * Answers with a value of any type. If it holds an object with a floating reference, that is sunk.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_value (GcogenReply *self, const GValue *value)
{
  g_autoptr (GObject) sunk = NULL;

  g_return_if_fail (value != NULL);

  if (G_VALUE_TYPE (value) >= G_TYPE_OBJECT && G_VALUE_HOLDS_OBJECT (value)
      && value->data[0].v_pointer != NULL && g_object_is_floating (value->data[0].v_pointer))
    sunk = g_object_ref_sink (value->data[0].v_pointer);
  answer (self, value);
}

/**
 * gcogen_reply_set_boolean:
 * @self: a reply
 * @value: the result
 *
 * Answers with a truth value, as a filter does.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_boolean (GcogenReply *self, gboolean value)
{
  if (take_number (self, G_TYPE_BOOLEAN))
    *(gboolean *) self->results = value != FALSE;
  else
    answer_int (self, G_TYPE_BOOLEAN, value != FALSE);
}

/**
 * gcogen_reply_set_int64:
 * @self: a reply
 * @value: the result
 *
 * Answers with a whole number, for any type that can hold it.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_int64 (GcogenReply *self, gint64 value)
{
  /* GLib's conversion costs several times as much as the rest of the call. */
  gboolean is_int =
    self != NULL && self->type->gtype == G_TYPE_INT && value >= G_MININT && value <= G_MAXINT;

  if (is_int && take_number (self, G_TYPE_INT))
    *(int *) self->results = (int) value;
  else if (take_number (self, G_TYPE_INT64))
    *(gint64 *) self->results = value;
  else if (is_int)
    answer_int (self, G_TYPE_INT, (int) value);
  else
    answer_int64 (self, value);
}

/**
 * gcogen_reply_set_double:
 * @self: a reply
 * @value: the result
 *
 * Answers with a floating-point number.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_double (GcogenReply *self, double value)
{
  gcogen_reply_set_value (self, &(GValue) { G_TYPE_DOUBLE, { { .v_double = value } } });
}

/**
 * gcogen_reply_set_string:
 * @self: a reply
 * @value: (nullable): the result, which is copied
 *
 * Answers with a string.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_string (GcogenReply *self, const char *value)
{
  answer_pointer (self, G_TYPE_STRING, value);
}

/**
 * gcogen_reply_set_object:
 * @self: a reply
 * @value: (type GObject.Object) (nullable): the result, on which a reference is taken; a floating
 *   one is sunk
 *
 * Answers with an object, such as the generator that gcogen_generator_flat_map() wants.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_object (GcogenReply *self, gpointer value)
{
  g_return_if_fail (value == NULL || G_IS_OBJECT (value));

  gcogen_reply_set_value (self, &(GValue) { G_TYPE_OBJECT, { { .v_pointer = value } } });
}

/**
 * gcogen_reply_set_uint64:
 * @self: a reply
 * @value: the result
 *
 * Answers with an unsigned number, for any type that can hold it.
 *
 * Since: 1.1
 */
void
gcogen_reply_set_uint64 (GcogenReply *self, guint64 value)
{
  if (self != NULL && self->type->gtype == G_TYPE_UINT && value <= G_MAXUINT)
    gcogen_reply_set_value (self, &(GValue) { G_TYPE_UINT, { { .v_uint = (guint) value } } });
  else
    gcogen_reply_set_value (self, &(GValue) { G_TYPE_UINT64, { { .v_uint64 = value } } });
}

/**
 * gcogen_reply_set_enum:
 * @self: a reply
 * @enum_type: an enum type
 * @value: the result
 *
 * Answers with a value of an enum.
 *
 * Since: 1.1
 */
void
gcogen_reply_set_enum (GcogenReply *self, GType enum_type, int value)
{
  g_return_if_fail (G_TYPE_IS_ENUM (enum_type));

  gcogen_reply_set_value (self, &(GValue) { enum_type, { { .v_long = value } } });
}

/**
 * gcogen_reply_set_flags:
 * @self: a reply
 * @flags_type: a flags type
 * @value: the result
 *
 * Answers with a set of flags.
 *
 * Since: 1.1
 */
void
gcogen_reply_set_flags (GcogenReply *self, GType flags_type, guint value)
{
  g_return_if_fail (G_TYPE_IS_FLAGS (flags_type));

  gcogen_reply_set_value (self, &(GValue) { flags_type, { { .v_ulong = value } } });
}

/**
 * gcogen_reply_set_variant:
 * @self: a reply
 * @value: (nullable): the result, on which a reference is taken; a floating one is sunk
 *
 * Answers with a variant.
 *
 * Since: 1.1
 */
void
gcogen_reply_set_variant (GcogenReply *self, GVariant *value)
{
  g_autoptr (GVariant) sunk = value != NULL ? g_variant_ref_sink (value) : NULL;

  answer_pointer (self, G_TYPE_VARIANT, sunk);
}

/**
 * gcogen_reply_set_boxed:
 * @self: a reply
 * @boxed_type: a boxed type, or one of GCOGEN_DEFINE_STRUCT_TYPE()
 * @value: (nullable): the result, which is copied
 *
 * Answers with a boxed value, such as a #GBytes, or with a struct.
 *
 * Since: 1.1
 */
void
gcogen_reply_set_boxed (GcogenReply *self, GType boxed_type, gconstpointer value)
{
  g_return_if_fail (G_TYPE_IS_BOXED (boxed_type));

  answer_pointer (self, boxed_type, value);
}

/**
 * gcogen_reply_set_context:
 * @self: a reply
 * @context: (nullable): a context that this thread runs, or %NULL for the global default
 *
 * Says, during the call of a #GcogenAsyncElementFunc, that the answer will come only while @context
 * runs, as that of a script's coroutine does. A blocking pull, which does not run it, then fails with
 * %G_IO_ERROR_WOULD_BLOCK where it would have waited for ever. There is no need for this if the
 * function awaits on the thread-default context, or on another thread.
 *
 * Since: 1.1
 */
void
gcogen_reply_set_context (GcogenReply *self, GMainContext *context)
{
  g_return_if_fail (self != NULL && self->late != NULL);

  g_set_object (&self->late->scheduler, gcogen_scheduler_get_for_context (context));
}

/**
 * gcogen_reply_read_ahead:
 * @self: a reply that has no answer yet
 * @argument: which argument of the function: 0, or 1 for the second of a pair
 *
 * Shows the element of this call and some that follow it, so that the call can answer for several.
 * Only `map`, `filter`, `take_while` and `zip` offer that, and only elements that are already at hand.
 *
 * If this gives a reader, each result that is then set is for the next of its elements, and an error
 * comes after those results. Answer for as many as you like, but stop after about a time slice, and
 * after an answer that ends a `take_while`. The function is called again for the rest.
 *
 * Returns: (transfer full) (nullable): a reader whose batch is those elements; or %NULL if the call
 *   is to answer for its own element alone
 *
 * Since: 1.0
 */
GcogenReader *
gcogen_reply_read_ahead (GcogenReply *self, guint argument)
{
  const GcogenCallback *callback;

  g_return_val_if_fail (takes_an_answer (self) && self->n_results == 0, NULL);
  g_return_val_if_fail (argument < 2 && self->arguments[argument] != NULL, NULL);

  callback = self->callback;
  if (self->n_at_hand < GCOGEN_REPLY_MIN_AHEAD)
    return NULL;
  self->n_ahead = MIN (self->n_at_hand, callback->reach > 0 ? callback->reach : FIRST_REACH);
  return gcogen_reader_new_for_elements (argument == 0 ? callback->argument_type
                                                       : callback->second_type,
                                         self->arguments[argument], self->n_ahead);
}

static void
answer_all (GcogenReply *self, const GcogenElementType *type, const guint8 *elements, gsize count)
{
  g_return_if_fail (takes_an_answer (self) && count <= self->n_ahead - self->n_results);

  for (gsize i = 0; i < count; i++)
    {
      GValue value;

      gcogen_element_peek_value (type, elements + i * type->size, &value);
      if (type->gtype == G_TYPE_INT64)
        gcogen_reply_set_int64 (self, value.data[0].v_int64);
      else
        gcogen_reply_set_value (self, &value);
    }
}

/**
 * gcogen_reply_set_packed:
 * @self: a reply that has read ahead
 * @number_type: a type of number, such as %G_TYPE_INT64 or %G_TYPE_BOOLEAN
 * @bytes: (array length=length): such numbers, as they lie in a C array
 * @length: how many bytes there are
 *
 * Answers for as many elements as there are numbers.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_packed (GcogenReply *self, GType number_type, const guint8 *bytes, gsize length)
{
  const GcogenElementType *type = gcogen_element_type_get_for_number (number_type);

  g_return_if_fail (type != NULL && length % type->size == 0);

  answer_all (self, type, bytes, length / type->size);
}

/**
 * gcogen_reply_set_strv:
 * @self: a reply that has read ahead
 * @strings: (array zero-terminated=1): the results, which are copied
 *
 * Answers for as many elements as there are strings.
 *
 * Since: 1.0
 */
void
gcogen_reply_set_strv (GcogenReply *self, const char *const *strings)
{
  g_return_if_fail (strings != NULL);

  answer_all (self, gcogen_element_type_get (G_TYPE_STRING), (gconstpointer) strings,
              g_strv_length ((char **) strings));
}

/**
 * gcogen_reply_fail:
 * @self: a reply
 * @error: the reason, which is copied
 *
 * Fails the generator. Its consumer gets the earlier elements first.
 *
 * Since: 1.0
 */
void
gcogen_reply_fail (GcogenReply *self, const GError *error)
{
  g_return_if_fail (takes_an_answer (self) && error != NULL);

  drop_single_result (self);
  if (self->error == NULL)
    self->error = g_error_copy (error);
  if (self->late != NULL)
    deliver (self);
}

void
gcogen_callback_ensure_error (GError **error)
{
  if (*error == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                         _("The function of an operator gave neither a result nor an error"));
}

GcogenReply *
gcogen_reply_new_late (GcogenLateAnswer *late)
{
  GcogenReply *self = gcogen_pool_alloc (sizeof *self);

  *self =
    (GcogenReply) { .ref_count = 1, .type = late->type, .results = late->result, .late = late };
  return self;
}
