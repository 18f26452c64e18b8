/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/operators/gcogen-chunk-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-chunk
 * @title: GcogenChunk
 * @short_description: An array of elements that are owned
 *
 * What gcogen_generator_chunk() and gcogen_generator_collect() give. It never changes, and any thread
 * may read it.
 */

struct _GcogenChunk
{
  GObject parent_instance;

  const GcogenElementType *type;
  guint8 *elements;
  gsize length;
  gsize capacity;
  GValue *values; /* show the elements; made on need */
};

G_DEFINE_FINAL_TYPE (GcogenChunk, gcogen_chunk, G_TYPE_OBJECT)

static void
gcogen_chunk_finalize (GObject *object)
{
  GcogenChunk *self = (GcogenChunk *) object;

  gcogen_element_type_clear (self->type, self->elements, self->length);
  g_free (self->elements);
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
  self->type = gcogen_element_type_get (G_TYPE_POINTER);
}

GcogenChunk *
gcogen_chunk_new (const GcogenElementType *type)
{
  GcogenChunk *self = g_object_new (GCOGEN_TYPE_CHUNK, NULL);

  self->type = type;
  return self;
}

gboolean
gcogen_chunk_append (GcogenChunk *self, gpointer elements, gsize n_elements, gboolean owned,
                     GError **error)
{
  if (n_elements > self->capacity - self->length)
    {
      gsize capacity = MAX (self->length + n_elements, 2 * self->capacity);
      guint8 *grown = g_try_realloc_n (self->elements, capacity, self->type->size);

      if (grown == NULL)
        {
          g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                               _("There is not enough memory to keep the elements"));
          return FALSE;
        }
      self->elements = grown;
      self->capacity = capacity;
    }

  gcogen_element_type_keep (self->type, self->elements + self->length * self->type->size, elements,
                            n_elements, owned);
  self->length += n_elements;
  return TRUE;
}

/**
 * gcogen_chunk_get_element_type:
 * @self: a chunk
 *
 * Gets the type of the elements.
 *
 * Returns: the type
 */
GType
gcogen_chunk_get_element_type (GcogenChunk *self)
{
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), G_TYPE_INVALID);

  return self->type->gtype;
}

/**
 * gcogen_chunk_get_length:
 * @self: a chunk
 *
 * Counts the elements.
 *
 * Returns: how many there are
 */
gsize
gcogen_chunk_get_length (GcogenChunk *self)
{
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), 0);

  return self->length;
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
 */
gconstpointer
gcogen_chunk_get_elements (GcogenChunk *self, GType element_type, gsize *n_elements)
{
  *n_elements = 0;
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), NULL);
  g_return_val_if_fail (g_type_is_a (self->type->gtype, element_type), NULL);

  *n_elements = self->length;
  return self->elements;
}

/**
 * gcogen_chunk_get_values:
 * @self: a chunk
 * @n_values: (out): where to put how many there are
 *
 * Gets the elements as values.
 *
 * Returns: (array length=n_values) (transfer none): the values, which last as long as @self
 */
const GValue *
gcogen_chunk_get_values (GcogenChunk *self, gsize *n_values)
{
  *n_values = 0;
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), NULL);

  if (g_atomic_pointer_get (&self->values) == NULL)
    {
      GValue *values = g_new (GValue, MAX (1, self->length));

      gcogen_element_peek_values (self->type, self->elements, self->length, values);
      if (!g_atomic_pointer_compare_and_exchange (&self->values, NULL, values))
        g_free (values);
    }

  *n_values = self->length;
  return g_atomic_pointer_get (&self->values);
}

/**
 * gcogen_chunk_create_reader:
 * @self: a chunk
 *
 * Copies the elements for a script, which gets them faster and more safely from a reader.
 *
 * Returns: (transfer full): a reader whose batch they are
 */
GcogenReader *
gcogen_chunk_create_reader (GcogenChunk *self)
{
  g_return_val_if_fail (GCOGEN_IS_CHUNK (self), NULL);

  return gcogen_reader_new_for_elements (self->type, self->elements, self->length);
}
