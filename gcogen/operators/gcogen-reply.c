/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-pool-private.h>
#include <gcogen/operators/gcogen-reply-private.h>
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
 * A reply belongs to the thread that calls the function, and takes no answer after the call.
 */

struct _GcogenReply
{
  int ref_count;
  gboolean is_set;
  const GcogenElementType *type;
  gpointer result; /* NULL after the call */
  GError *error;
};

G_DEFINE_BOXED_TYPE (GcogenReply, gcogen_reply, gcogen_reply_ref, gcogen_reply_unref)

/**
 * gcogen_reply_ref:
 * @self: a reply
 *
 * Adds a reference, for language bindings.
 *
 * Returns: (transfer full): @self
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
 * Drops a reference.
 */
void
gcogen_reply_unref (GcogenReply *self)
{
  if (g_atomic_int_get (&self->ref_count) == 1 || g_atomic_int_dec_and_test (&self->ref_count))
    gcogen_pool_free (self, sizeof *self);
}

static gboolean
is_inside_its_call (GcogenReply *self)
{
  return self != NULL && self->result != NULL;
}

static void
drop_result (GcogenReply *self)
{
  if (self->is_set)
    gcogen_element_type_clear (self->type, self->result, 1);
  self->is_set = FALSE;
}

/**
 * gcogen_reply_set_value:
 * @self: a reply
 * @value: the result, which is copied
 *
 * Answers with a value of any type.
 */
void
gcogen_reply_set_value (GcogenReply *self, const GValue *value)
{
  g_return_if_fail (is_inside_its_call (self) && value != NULL);

  drop_result (self);
  if (self->error == NULL)
    self->is_set = gcogen_element_from_value (self->type, value, self->result, &self->error);
}

/**
 * gcogen_reply_set_boolean:
 * @self: a reply
 * @value: the result
 *
 * Answers with a truth value, as a filter does.
 */
void
gcogen_reply_set_boolean (GcogenReply *self, gboolean value)
{
  gcogen_reply_set_value (self, &(GValue){ G_TYPE_BOOLEAN, { { .v_int = value != FALSE } } });
}

/**
 * gcogen_reply_set_int64:
 * @self: a reply
 * @value: the result
 *
 * Answers with a whole number, for any type that can hold it.
 */
void
gcogen_reply_set_int64 (GcogenReply *self, gint64 value)
{
  /* GLib's conversion costs several times as much as the rest of the call. */
  if (self != NULL && self->type->gtype == G_TYPE_INT && value >= G_MININT && value <= G_MAXINT)
    gcogen_reply_set_value (self, &(GValue){ G_TYPE_INT, { { .v_int = (int) value } } });
  else
    gcogen_reply_set_value (self, &(GValue){ G_TYPE_INT64, { { .v_int64 = value } } });
}

/**
 * gcogen_reply_set_double:
 * @self: a reply
 * @value: the result
 *
 * Answers with a floating-point number.
 */
void
gcogen_reply_set_double (GcogenReply *self, double value)
{
  gcogen_reply_set_value (self, &(GValue){ G_TYPE_DOUBLE, { { .v_double = value } } });
}

/**
 * gcogen_reply_set_string:
 * @self: a reply
 * @value: (nullable): the result, which is copied
 *
 * Answers with a string.
 */
void
gcogen_reply_set_string (GcogenReply *self, const char *value)
{
  gcogen_reply_set_value (self, &(GValue){ G_TYPE_STRING, { { .v_pointer = (gpointer) value } } });
}

/**
 * gcogen_reply_set_object:
 * @self: a reply
 * @value: (type GObject.Object) (nullable): the result, on which a reference is taken
 *
 * Answers with an object, such as the generator that gcogen_generator_flat_map() wants.
 */
void
gcogen_reply_set_object (GcogenReply *self, gpointer value)
{
  g_return_if_fail (value == NULL || G_IS_OBJECT (value));

  gcogen_reply_set_value (self, &(GValue){ G_TYPE_OBJECT, { { .v_pointer = value } } });
}

/**
 * gcogen_reply_fail:
 * @self: a reply
 * @error: the reason, which is copied
 *
 * Fails the generator. Its consumer gets the earlier elements first.
 */
void
gcogen_reply_fail (GcogenReply *self, const GError *error)
{
  g_return_if_fail (is_inside_its_call (self) && error != NULL);

  drop_result (self);
  if (self->error == NULL)
    self->error = g_error_copy (error);
}

void
gcogen_callback_ensure_error (GError **error)
{
  if (*error == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_FAILED,
                         _("The function of an operator gave neither a result nor an error"));
}

static GcogenReply *
begin_call (GcogenCallback *callback, gpointer result)
{
  GcogenReply *self = gcogen_pool_alloc (sizeof *self);

  *self = (GcogenReply){ .ref_count = 1, .type = callback->result_type, .result = result };
  return self;
}

static gboolean
end_call (GcogenReply *self, GError **error)
{
  gboolean is_set = self->is_set;

  if (!is_set)
    {
      gcogen_callback_ensure_error (&self->error);
      g_propagate_error (error, g_steal_pointer (&self->error));
    }
  self->result = NULL;
  gcogen_reply_unref (self);
  return is_set;
}

gboolean
gcogen_callback_map (gconstpointer element, gpointer result, gpointer self, GError **error)
{
  GcogenCallback *callback = self;
  GcogenReply *reply = begin_call (callback, result);
  GValue value;

  gcogen_element_peek_value (callback->argument_type, element, &value);
  ((GcogenElementFunc) callback->func) (&value, reply, callback->data);
  return end_call (reply, error);
}

gboolean
gcogen_callback_test (gconstpointer element, gpointer self, GError **error)
{
  gboolean passes = FALSE;

  return gcogen_callback_map (element, &passes, self, error) && passes;
}

gboolean
gcogen_callback_join (GcogenCallback *self, gconstpointer first,
                      const GcogenElementType *second_type, gconstpointer second, gpointer result,
                      GError **error)
{
  GcogenReply *reply = begin_call (self, result);
  GValue values[2];

  gcogen_element_peek_value (self->argument_type, first, &values[0]);
  gcogen_element_peek_value (second_type, second, &values[1]);
  ((GcogenPairFunc) self->func) (&values[0], &values[1], reply, self->data);
  return end_call (reply, error);
}

void
gcogen_callback_clear (GcogenCallback *self)
{
  GDestroyNotify destroy = self->destroy;

  self->destroy = NULL;
  if (destroy != NULL)
    destroy (self->data);
}
