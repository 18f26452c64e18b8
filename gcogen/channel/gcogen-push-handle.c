/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/channel/gcogen-push-handle-bindings.h>
#include <gcogen/channel/gcogen-push-handle-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-push-handle
 * @title: GcogenPushHandle
 * @short_description: Feeding a generator from callbacks, threads and scripts
 *
 * Make a handle, set its callbacks, and give the result of gcogen_push_handle_create_generator() to
 * the consumer. Any thread may then push, finish or fail.
 *
 * A push never blocks and never loses an element: what the buffer has no room for is queued behind
 * it, without limit. To bound memory, push only on demand or while
 * gcogen_push_handle_can_push_more() says so, or use the `latest` buffer.
 *
 * The handle holds no reference to its generator. The generator holds the handle until it has closed,
 * if there are callbacks. If there are none and the handle is dropped before it has finished, the
 * generator fails with %G_IO_ERROR_BROKEN_PIPE.
 */

#define DEFAULT_CAPACITY 256

typedef struct
{
  const GcogenElementType *type;
  const GValue *values;
  gsize n_values;
  guint8 *elements;
  gsize n_converted;
  GError **error;
} Conversion;

G_DEFINE_FINAL_TYPE (GcogenPushHandle, gcogen_push_handle, G_TYPE_OBJECT)

static void
set_callback (GcogenPushCallback *slot, GcogenPushCallback callback)
{
  GcogenPushCallback old = *slot;

  *slot = callback;
  if (old.destroy != NULL)
    gcogen_hop (old.destroy, old.user_data);
}

void
gcogen_push_handle_clear_callbacks (GcogenPushHandle *self)
{
  set_callback (&self->demand, (GcogenPushCallback) { NULL });
  set_callback (&self->close, (GcogenPushCallback) { NULL });
}

static void
gcogen_push_handle_finalize (GObject *object)
{
  GcogenPushHandle *self = GCOGEN_PUSH_HANDLE (object);

  if (self->channel != NULL && gcogen_channel_is_open (self->channel))
    gcogen_channel_finish (
      self->channel, g_error_new_literal (G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE,
                                          _("The push handle was dropped before it had finished")));
  gcogen_push_handle_clear_callbacks (self);
  g_clear_pointer (&self->channel, gcogen_channel_unref);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (gcogen_push_handle_parent_class)->finalize (object);
}

static void
gcogen_push_handle_class_init (GcogenPushHandleClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_push_handle_finalize;
}

static void
gcogen_push_handle_init (GcogenPushHandle *self)
{
  g_mutex_init (&self->lock);
}

/**
 * gcogen_push_handle_new:
 * @element_type: the type of the elements
 * @buffer: (nullable): a buffer that is not in use, or %NULL for a ring of 256
 *
 * Makes a handle, which any thread may push to. Give the result of
 * gcogen_push_handle_create_generator() to the consumer. If the buffer cannot be used, pushes fail,
 * and the first pull says why.
 *
 * Returns: (transfer full): the handle
 *
 * Since: 1.0
 */
GcogenPushHandle *
gcogen_push_handle_new (GType element_type, GcogenBuffer *buffer)
{
  const GcogenElementType *type = gcogen_element_type_get (element_type);
  GcogenPushHandle *self;

  g_return_val_if_fail (type != NULL, NULL);
  g_return_val_if_fail (buffer == NULL || GCOGEN_IS_BUFFER (buffer), NULL);

  self = g_object_new (GCOGEN_TYPE_PUSH_HANDLE, NULL);
  self->type = type;
  self->channel = gcogen_channel_new (type, buffer, DEFAULT_CAPACITY);
  return self;
}

/**
 * gcogen_push_handle_get_element_type:
 * @self: a handle
 *
 * Gets the type of the elements.
 *
 * Returns: the type
 *
 * Since: 1.0
 */
GType
gcogen_push_handle_get_element_type (GcogenPushHandle *self)
{
  g_return_val_if_fail (gcogen_push_handle_is_valid (self), G_TYPE_INVALID);

  return self->type->gtype;
}

/**
 * gcogen_push_handle_set_demand_func:
 * @self: a handle that has no generator yet
 * @func: (scope notified) (closure user_data) (destroy destroy): asks for elements
 * @user_data: its data
 * @destroy: (nullable): frees @user_data, after the close
 *
 * Sets the function that a pull calls when there is nothing to give. It runs on the consumer's thread,
 * on that thread's own stack, and what it pushes is delivered by the same pull.
 *
 * An asynchronous call that it starts on the thread-default context completes under a blocking pull
 * too. A source on the global default context, such as g_timeout_add() makes, cannot run meanwhile: if
 * no other answer comes within a second, that pull fails with %G_IO_ERROR_WOULD_BLOCK.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_set_demand_func (GcogenPushHandle *self, GcogenDemandFunc func,
                                    gpointer user_data, GDestroyNotify destroy)
{
  g_return_if_fail (gcogen_push_handle_is_valid (self) && !self->has_generator);

  set_callback (&self->demand, (GcogenPushCallback) { (GCallback) func, user_data, destroy });
}

/**
 * gcogen_push_handle_set_close_func:
 * @self: a handle that has no generator yet
 * @func: (scope notified) (closure user_data) (destroy destroy): cleans up
 * @user_data: its data
 * @destroy: (nullable): frees @user_data, after the close
 *
 * Sets the function that is called once, on the consumer's thread, when the generator is closed, or
 * before it reports its end or its error. If an unref closes it, the call comes later: from the
 * main loop, or if none runs, from a thread of the library's.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_set_close_func (GcogenPushHandle *self, GcogenCloseFunc func, gpointer user_data,
                                   GDestroyNotify destroy)
{
  g_return_if_fail (gcogen_push_handle_is_valid (self) && !self->has_generator);

  set_callback (&self->close, (GcogenPushCallback) { (GCallback) func, user_data, destroy });
}

/**
 * gcogen_push_handle_set_close_in_unref:
 * @self: a handle that has no generator yet
 * @close_in_unref: whether the callbacks may run inside g_object_unref()
 *
 * Lets an unref that closes the generator call the #GcogenCloseFunc at once, so that a program with no
 * main loop cleans up too. It is off at first, because GJS refuses callbacks while it collects.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_set_close_in_unref (GcogenPushHandle *self, gboolean close_in_unref)
{
  g_return_if_fail (gcogen_push_handle_is_valid (self) && !self->has_generator);

  self->closes_in_unref = close_in_unref;
}

static gboolean
check_taken (gboolean is_taken, GError **error)
{
  if (!is_taken)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED,
                         _("The generator takes no more elements"));
  return is_taken;
}

/* Takes the elements, even if it fails. */
static gboolean
put (GcogenPushHandle *self, gpointer elements, gsize n_elements, GError **error)
{
  if (check_taken (gcogen_channel_put (self->channel, elements, n_elements), error))
    return TRUE;
  gcogen_element_type_clear (self->type, elements, n_elements);
  return FALSE;
}

static void
convert (gpointer data)
{
  Conversion *self = data;

  while (self->n_converted < self->n_values
         && gcogen_element_from_value (self->type, &self->values[self->n_converted],
                                       self->elements + self->n_converted * self->type->size,
                                       self->error))
    self->n_converted++;
}

/**
 * gcogen_push_handle_push_values:
 * @self: a handle
 * @values: (array length=n_values): the elements
 * @n_values: how many there are
 * @error: a #GError
 *
 * Pushes copies of @values, converted to the type of the elements: all of them, or none. Any thread
 * may, and it never blocks.
 *
 * Returns: %TRUE if all went in; %FALSE with %G_IO_ERROR_INVALID_ARGUMENT if there is no
 *   conversion, which leaves the handle open; or %FALSE with %G_IO_ERROR_CLOSED if the handle has
 *   ended or failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_push_values (GcogenPushHandle *self, const GValue *values, gsize n_values,
                                GError **error)
{
  g_autofree guint8 *elements = NULL;
  Conversion conversion;

  g_return_val_if_fail (gcogen_push_handle_is_valid (self), FALSE);
  g_return_val_if_fail (values != NULL || n_values == 0, FALSE);

  elements = g_malloc_n (n_values, self->type->size);
  conversion = (Conversion) { self->type, values, n_values, elements, 0, error };
  gcogen_hop (convert, &conversion);
  if (conversion.n_converted == n_values)
    return put (self, elements, n_values, error);

  gcogen_element_type_clear (self->type, elements, conversion.n_converted);
  return FALSE;
}

static gboolean
push_converted (GcogenPushHandle *self, const GcogenElementType *type, const guint8 *elements,
                gsize n_elements, GError **error)
{
  g_autofree GValue *values = g_new (GValue, n_elements);

  gcogen_element_peek_values (type, elements, n_elements, values);
  return gcogen_push_handle_push_values (self, values, n_elements, error);
}

/**
 * gcogen_push_handle_push_packed:
 * @self: a handle
 * @number_type: a type of number, such as %G_TYPE_INT64
 * @bytes: (array length=length): such numbers, as they lie in a C array
 * @length: how many bytes there are
 * @error: a #GError
 *
 * Pushes copies of the numbers in @bytes, converted to the type of the elements. It is the fast way
 * for a script that has a typed array. Any thread may, and it never blocks.
 *
 * Returns: %TRUE if all went in; %FALSE with %G_IO_ERROR_INVALID_ARGUMENT if there is no
 *   conversion, which leaves the handle open; or %FALSE with %G_IO_ERROR_CLOSED if the handle has
 *   ended or failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_push_packed (GcogenPushHandle *self, GType number_type, const guint8 *bytes,
                                gsize length, GError **error)
{
  const GcogenElementType *type = gcogen_element_type_get_for_number (number_type);

  g_return_val_if_fail (type != NULL && length % type->size == 0, FALSE);

  return push_converted (self, type, bytes, length / type->size, error);
}

/**
 * gcogen_push_handle_push_strv:
 * @self: a handle
 * @strings: (array zero-terminated=1): the elements
 * @error: a #GError
 *
 * Pushes copies of @strings, converted to the type of the elements: all of them, or none. Any
 * thread may, and it never blocks.
 *
 * Returns: %TRUE if all went in; %FALSE with %G_IO_ERROR_INVALID_ARGUMENT if there is no
 *   conversion, which leaves the handle open; or %FALSE with %G_IO_ERROR_CLOSED if the handle has
 *   ended or failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_push_strv (GcogenPushHandle *self, const char *const *strings, GError **error)
{
  g_return_val_if_fail (strings != NULL, FALSE);

  return push_converted (self, gcogen_element_type_get (G_TYPE_STRING), (gconstpointer) strings,
                         g_strv_length ((char **) strings), error);
}

/**
 * gcogen_push_handle_push_value:
 * @self: a handle
 * @value: an element
 * @error: a #GError
 *
 * Pushes a copy of @value, converted to the type of the elements. Any thread may, and it never
 * blocks.
 *
 * Returns: %TRUE if it went in; %FALSE with %G_IO_ERROR_INVALID_ARGUMENT if there is no conversion,
 *   which leaves the handle open; or %FALSE with %G_IO_ERROR_CLOSED if the handle has ended or
 *   failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_push_value (GcogenPushHandle *self, const GValue *value, GError **error)
{
  return gcogen_push_handle_push_values (self, value, 1, error);
}

static gboolean
check_type (GcogenPushHandle *self, GType type, GError **error)
{
  if (g_type_is_a (type, self->type->gtype))
    return TRUE;
  gcogen_element_type_set_mismatch (error, self->type, type, 0);
  return FALSE;
}

/**
 * gcogen_push_handle_push: (skip)
 * @self: a handle
 * @type: the #GType of the elements
 * @elements: an array of them
 * @n_elements: how many there are
 * @error: a #GError
 *
 * Pushes copies of @elements, and sinks floating references. Any thread may, and it never blocks.
 * What the buffer has no room for is queued behind it.
 *
 * Returns: %TRUE if all went in; %FALSE with %G_IO_ERROR_INVALID_ARGUMENT for the wrong type; or
 *   %FALSE with %G_IO_ERROR_CLOSED if the handle has ended or failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_push (GcogenPushHandle *self, GType type, gconstpointer elements,
                         gsize n_elements, GError **error)
{
  g_return_val_if_fail (gcogen_push_handle_is_valid (self), FALSE);
  g_return_val_if_fail (elements != NULL || n_elements == 0, FALSE);

  return check_type (self, type, error)
         && check_taken (gcogen_channel_put_copies (self->channel, elements, n_elements), error);
}

/**
 * gcogen_push_handle_push_take: (skip)
 * @self: a handle
 * @type: the #GType of the elements
 * @elements: an array of owned elements. The array itself stays yours.
 * @n_elements: how many there are
 * @error: a #GError
 *
 * Pushes @elements, and gives away what they own. They are freed if the push fails. Any thread may,
 * and it never blocks.
 *
 * Returns: %TRUE if all went in; %FALSE with %G_IO_ERROR_INVALID_ARGUMENT for the wrong type; or
 *   %FALSE with %G_IO_ERROR_CLOSED if the handle has ended or failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_push_take (GcogenPushHandle *self, GType type, gpointer elements,
                              gsize n_elements, GError **error)
{
  const GcogenElementType *claimed = gcogen_element_type_get (type);

  g_return_val_if_fail (gcogen_push_handle_is_valid (self) && claimed != NULL, FALSE);
  g_return_val_if_fail (elements != NULL || n_elements == 0, FALSE);

  gcogen_element_type_sink (claimed, elements, n_elements);
  if (check_type (self, type, error))
    return put (self, elements, n_elements, error);
  gcogen_element_type_clear (claimed, elements, n_elements);
  return FALSE;
}

/**
 * gcogen_push_handle_can_push_more:
 * @self: a handle
 *
 * Asks, from any thread, whether the buffer has room. If it has none, pause until the next demand.
 *
 * Returns: %FALSE if the buffer is full, or the handle is not open
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_can_push_more (GcogenPushHandle *self)
{
  g_return_val_if_fail (gcogen_push_handle_is_valid (self), FALSE);

  return gcogen_channel_has_room (self->channel);
}

/**
 * gcogen_push_handle_is_open:
 * @self: a handle
 *
 * Asks, from any thread, whether the handle still takes elements.
 *
 * Returns: %FALSE once it has ended or failed, or its generator is closed
 *
 * Since: 1.0
 */
gboolean
gcogen_push_handle_is_open (GcogenPushHandle *self)
{
  g_return_val_if_fail (gcogen_push_handle_is_valid (self), FALSE);

  return gcogen_channel_is_open (self->channel);
}

/**
 * gcogen_push_handle_end:
 * @self: a handle
 *
 * Ends the generator, after the elements that have been pushed. Any thread may. If the handle is
 * not open, this does nothing.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_end (GcogenPushHandle *self)
{
  g_return_if_fail (gcogen_push_handle_is_valid (self));

  gcogen_channel_finish (self->channel, NULL);
}

/**
 * gcogen_push_handle_fail:
 * @self: a handle
 * @reason: the error for the consumer, of which a copy is kept
 *
 * Fails the generator, after the elements that have been pushed. Any thread may. If the handle is
 * not open, this does nothing.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_fail (GcogenPushHandle *self, const GError *reason)
{
  g_return_if_fail (gcogen_push_handle_is_valid (self) && reason != NULL);

  gcogen_channel_finish (self->channel, g_error_copy (reason));
}

/**
 * gcogen_push_handle_hold_close:
 * @self: a handle
 *
 * From the #GcogenCloseFunc: keeps the close from completing until
 * gcogen_push_handle_release_close() is called.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_hold_close (GcogenPushHandle *self)
{
  g_return_if_fail (gcogen_push_handle_is_valid (self));

  g_mutex_lock (&self->lock);
  self->holds_close = TRUE;
  g_mutex_unlock (&self->lock);
}

/**
 * gcogen_push_handle_release_close:
 * @self: a handle
 *
 * Says, from any thread, that the cleanup which gcogen_push_handle_hold_close() announced is over.
 *
 * Since: 1.0
 */
void
gcogen_push_handle_release_close (GcogenPushHandle *self)
{
  g_autoptr (GcogenWaiter) closer = NULL;

  g_return_if_fail (gcogen_push_handle_is_valid (self));

  g_mutex_lock (&self->lock);
  self->holds_close = FALSE;
  closer = g_steal_pointer (&self->closer);
  g_mutex_unlock (&self->lock);
  if (closer != NULL)
    gcogen_waiter_wake (closer);
}
