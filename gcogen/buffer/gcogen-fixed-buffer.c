/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/buffer/gcogen-fixed-buffer.h>

/**
 * SECTION:gcogen-fixed-buffer
 * @title: GcogenFixedBuffer
 * @short_description: A base class for buffers with one array of slots
 *
 * It has the `capacity` property, allocates the slots in `prepare`, and frees them. A subclass, in C,
 * implements #GcogenBuffer again, and sets `get_size`, `lend_write` and `lend_read`.
 */

static gboolean
fixed_prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenFixedBuffer *self = (GcogenFixedBuffer *) buffer;

  g_free (self->slots);
  self->slots = gcogen_buffer_allocate (type, self->capacity, error);
  self->element_size = type->size;
  return self->slots != NULL;
}

static void
buffer_iface_init (GcogenBufferInterface *iface)
{
  iface->prepare = fixed_prepare;
}

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GcogenFixedBuffer, gcogen_fixed_buffer, G_TYPE_OBJECT,
                                  G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static void
gcogen_fixed_buffer_finalize (GObject *object)
{
  g_free (((GcogenFixedBuffer *) object)->slots);

  G_OBJECT_CLASS (gcogen_fixed_buffer_parent_class)->finalize (object);
}

static void
gcogen_fixed_buffer_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, ((GcogenFixedBuffer *) object)->capacity);
}

static void
gcogen_fixed_buffer_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  const GcogenFixedBufferClass *klass = (GcogenFixedBufferClass *) G_OBJECT_GET_CLASS (object);
  guint capacity = g_value_get_uint (value);

  ((GcogenFixedBuffer *) object)->capacity = capacity != 0 ? capacity : klass->default_capacity;
}

static void
gcogen_fixed_buffer_class_init (GcogenFixedBufferClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  klass->default_capacity = 1024;
  object_class->finalize = gcogen_fixed_buffer_finalize;
  object_class->get_property = gcogen_fixed_buffer_get_property;
  object_class->set_property = gcogen_fixed_buffer_set_property;
  g_object_class_override_property (object_class, 1, "capacity");
}

static void
gcogen_fixed_buffer_init (GcogenFixedBuffer *self)
{
}
