/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/operators/gather/gcogen-chunk-private.h>
#include <gcogen/operators/gcogen-operators-bindings.h>
#include <gcogen/scheduler/gcogen-discard-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-chunk
 * @title: GcogenChunk
 * @short_description: An array of elements that are owned
 *
 * What gcogen_generator_chunk() and gcogen_generator_collect() give. It never changes, and any thread
 * may read it. Its elements stay its own: copy one that is to outlast it.
 */

struct _GcogenChunk
{
  GObject parent_instance;

  GcogenElementArray array;
  GValue *values; /* show the elements; made on need */
};

G_DEFINE_FINAL_TYPE (GcogenChunk, gcogen_chunk, G_TYPE_OBJECT)

static void
gcogen_chunk_finalize (GObject *object)
{
  GcogenChunk *self = (GcogenChunk *) object;

  gcogen_element_array_discard (&self->array);
  g_free (self->values);

  G_OBJECT_CLASS (gcogen_chunk_parent_class)->finalize (object);
}

static void
gcogen_chunk_class_init (GcogenChunkClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_chunk_finalize;
}

static void
gcogen_chunk_init (GcogenChunk *self)
{
  self->array.type = gcogen_element_type_get (G_TYPE_POINTER);
}

GcogenChunk *
gcogen_chunk_new (const GcogenElementType *type)
{
  GcogenChunk *self = (gpointer) g_object_new_with_properties (GCOGEN_TYPE_CHUNK, 0, NULL, NULL);

  self->array.type = type;
  return self;
}

gboolean
gcogen_chunk_reserve (GcogenChunk *self, gsize n_more, GError **error)
{
  if (gcogen_element_array_try_reserve (&self->array, n_more))
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                       _("There is not enough memory to keep the elements"));
  return FALSE;
}

void
gcogen_chunk_append (GcogenChunk *self, gpointer elements, gsize n_elements, gboolean owned)
{
  gcogen_element_array_append (&self->array, elements, n_elements, owned);
}

/**
 * gcogen_chunk_get_element_type:
 * @self: a chunk
 *
 * Gets the type of the elements.
 *
 * Returns: the type
 *
 * Since: 1.0
 */
GType
gcogen_chunk_get_element_type (GcogenChunk *self)
{
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), G_TYPE_INVALID);

  return self->array.type->gtype;
}

/**
 * gcogen_chunk_get_length:
 * @self: a chunk
 *
 * Counts the elements.
 *
 * Returns: how many there are
 *
 * Since: 1.0
 */
gsize
gcogen_chunk_get_length (GcogenChunk *self)
{
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), 0);

  return self->array.length;
}

/**
 * gcogen_chunk_get_elements: (skip)
 * @self: a chunk
 * @element_type: the type that you will read them as
 * @n_elements: where to put how many there are
 *
 * Gets the elements as a C array.
 *
 * Returns: the elements, which last as long as @self; %NULL if there are none
 *
 * Since: 1.0
 */
gconstpointer
gcogen_chunk_get_elements (GcogenChunk *self, GType element_type, gsize *n_elements)
{
  *n_elements = 0;
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), NULL);
  g_return_val_if_fail (g_type_is_a (self->array.type->gtype, element_type), NULL);

  *n_elements = self->array.length;
  return self->array.elements;
}

/**
 * gcogen_chunk_get_values:
 * @self: a chunk
 * @n_values: (out): where to put how many there are
 *
 * Gets the elements as values.
 *
 * Returns: (array length=n_values) (transfer none): the values, which last as long as @self
 *
 * Since: 1.0
 */
const GValue *
gcogen_chunk_get_values (GcogenChunk *self, gsize *n_values)
{
  *n_values = 0;
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), NULL);

  if (g_atomic_pointer_get (&self->values) == NULL)
    {
      GValue *values = g_new (GValue, MAX (1, self->array.length));

      gcogen_element_peek_values (self->array.type, self->array.elements, self->array.length,
                                  values);
      if (!g_atomic_pointer_compare_and_exchange (&self->values, NULL, values))
        g_free (values);
    }

  *n_values = self->array.length;
  return g_atomic_pointer_get (&self->values);
}

/**
 * gcogen_chunk_create_reader:
 * @self: a chunk
 *
 * Copies the elements for a script, which gets them faster and more safely from a reader.
 *
 * Returns: (transfer full): a reader whose batch they are
 *
 * Since: 1.0
 */
GcogenReader *
gcogen_chunk_create_reader (GcogenChunk *self)
{
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), NULL);

  return gcogen_reader_new_for_elements (self->array.type, self->array.elements,
                                         self->array.length);
}
