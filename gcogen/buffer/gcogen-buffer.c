/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-plugin-private.h>
#include <gcogen/buffer/gcogen-buffer-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-buffer
 * @title: GcogenBuffer
 * @short_description: Where elements wait between a producer and a consumer
 *
 * A buffer lends the producer a window to write and the consumer a window to read, so its virtual
 * functions run once a window, not once an element. It serves one generator at a time, and can be
 * used again, with its storage, once that one has closed.
 *
 * Whether the producer may push more is decided by the first of these that exists: the
 * `can_push_more` of the buffer's type, joined by any predicate of a #GcogenPolicyBuffer around it;
 * or else whether its size is less than its capacity. An empty buffer always takes one element.
 */

typedef struct
{
  GcogenBuffer *buffer;
  const GcogenBufferInterface *iface;
  gboolean answer;
} Question;

G_DEFINE_INTERFACE (GcogenBuffer, gcogen_buffer, G_TYPE_OBJECT)

static void
gcogen_buffer_default_init (GcogenBufferInterface *iface)
{
  /**
   * GcogenBuffer:capacity:
   *
   * The most elements that the buffer holds. Setting 0 picks the buffer's own default.
   */
  g_object_interface_install_property (
    iface, g_param_spec_uint ("capacity", NULL, NULL, 0, GCOGEN_BUFFER_MAX_CAPACITY, 0,
                              G_PARAM_READWRITE | G_PARAM_CONSTRUCT_ONLY | G_PARAM_STATIC_STRINGS));
}

/**
 * gcogen_buffer_new:
 * @name: the name of a buffer plugin, such as `ring` or `array`
 * @capacity: the most elements to hold, or 0 for the plugin's default
 * @error: a #GError
 *
 * Makes a buffer from a plugin. Its other settings are properties. It gets its storage when a
 * generator first uses it, and keeps it.
 *
 * Returns: (transfer full): the buffer; or %NULL, with a #GCOGEN_PLUGIN_ERROR or, for a capacity over
 *   #GCOGEN_BUFFER_MAX_CAPACITY, %G_IO_ERROR_INVALID_ARGUMENT
 *
 * Since: 1.0
 */
GcogenBuffer *
gcogen_buffer_new (const char *name, guint capacity, GError **error)
{
  GType type;

  g_return_val_if_fail (name != NULL, NULL);

  if (capacity > GCOGEN_BUFFER_MAX_CAPACITY)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("A capacity of %u is over the limit of %u elements"), capacity,
                     GCOGEN_BUFFER_MAX_CAPACITY);
      return NULL;
    }

  type = gcogen_plugin_find_type (GCOGEN_PLUGIN_KIND_BUFFER, GCOGEN_TYPE_BUFFER, name, error);
  return type != G_TYPE_INVALID ? g_object_new (type, "capacity", capacity, NULL) : NULL;
}

/**
 * gcogen_buffer_list_names:
 *
 * Lists the names that gcogen_buffer_new() accepts.
 *
 * Returns: (transfer full): the names, sorted
 *
 * Since: 1.0
 */
GStrv
gcogen_buffer_list_names (void)
{
  return gcogen_plugin_list_names (GCOGEN_PLUGIN_KIND_BUFFER, GCOGEN_TYPE_BUFFER);
}

/**
 * gcogen_buffer_get_capacity:
 * @self: a buffer
 *
 * Gets #GcogenBuffer:capacity, which is set at construction. Any thread may.
 *
 * Returns: the most elements that it holds
 *
 * Since: 1.0
 */
guint
gcogen_buffer_get_capacity (GcogenBuffer *self)
{
  guint capacity = 0;

  g_return_val_if_fail (GCOGEN_IS_BUFFER (self), 0);

  g_object_get (self, "capacity", &capacity, NULL);
  return capacity;
}

/**
 * gcogen_buffer_get_size:
 * @self: a buffer
 *
 * Counts the elements in the buffer, those that the consumer is reading included. Those that
 * lie in a producer's open window are not in it. The count is exact in `can_push_more`.
 *
 * Returns: the number of elements
 *
 * Since: 1.0
 */
gsize
gcogen_buffer_get_size (GcogenBuffer *self)
{
  g_return_val_if_fail (GCOGEN_IS_BUFFER (self), 0);

  return GCOGEN_BUFFER_GET_IFACE (self)->get_size (self);
}

static void
ask (gpointer data)
{
  Question *question = data;

  question->answer = question->iface->can_push_more (question->buffer);
}

gboolean
gcogen_buffer_ask (GcogenBuffer *self, const GcogenBufferInterface *iface, gsize capacity)
{
  Question question = { self, iface, TRUE };
  gsize size = iface->get_size (self);

  if (size > 0 && iface->can_push_more == NULL)
    return size < capacity;
  if (size > 0)
    gcogen_hop (ask, &question);
  return question.answer;
}

/**
 * gcogen_buffer_can_push_more:
 * @self: a buffer
 *
 * Asks whether the buffer takes another element.
 *
 * Returns: %TRUE if it is empty; otherwise the answer of its type, or whether it is below capacity
 *
 * Since: 1.0
 */
gboolean
gcogen_buffer_can_push_more (GcogenBuffer *self)
{
  g_return_val_if_fail (GCOGEN_IS_BUFFER (self), FALSE);

  return gcogen_buffer_ask (self, GCOGEN_BUFFER_GET_IFACE (self),
                            gcogen_buffer_get_capacity (self));
}

/**
 * gcogen_buffer_allocate: (skip)
 * @type: the type of the elements
 * @n_elements: how many slots to make, at least one
 * @error: a #GError
 *
 * Allocates storage for a buffer. Too large a request is an error, where g_malloc() would abort.
 *
 * Returns: uninitialised slots, for g_free(); or %NULL with %G_IO_ERROR_NO_SPACE
 *
 * Since: 1.0
 */
gpointer
gcogen_buffer_allocate (const GcogenElementType *type, gsize n_elements, GError **error)
{
  gpointer slots = g_try_malloc_n (n_elements, type->size);

  if (slots == NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                 _("There is not enough memory for a buffer of %zu elements of type %s"),
                   n_elements, g_type_name (type->gtype));
  return slots;
}
