/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A circular buffer of fixed capacity. It allocates only when the type of the elements changes. */

#include <glib/gi18n.h>
#include <plugins/common/gcogen-circle.h>

G_DECLARE_FINAL_TYPE (GcogenRing, gcogen_ring, GCOGEN, RING, GcogenFixedBuffer)

struct _GcogenRing
{
  GcogenFixedBuffer storage;

  Circle circle;
};

static GcogenBufferInterface *parent_iface;
static void buffer_iface_init (GcogenBufferInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenRing, gcogen_ring, GCOGEN_TYPE_FIXED_BUFFER,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static gboolean
ring_prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenRing *self = GCOGEN_RING (buffer);
  gboolean ok = parent_iface->prepare (buffer, type, error);

  self->circle = (Circle) { self->storage.slots, type->size, self->storage.capacity };
  return ok;
}

static gsize
ring_get_size (GcogenBuffer *buffer)
{
  return ((GcogenRing *) buffer)->circle.size;
}

static gsize
ring_lend_write (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  Circle *circle = &((GcogenRing *) buffer)->circle;

  circle_settle (circle, n_written, n_read);
  return circle_lend_write (circle, slots);
}

static gsize
ring_lend_read (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *elements)
{
  Circle *circle = &((GcogenRing *) buffer)->circle;

  circle_settle (circle, n_written, n_read);
  return circle_lend_read (circle, elements);
}

static void
buffer_iface_init (GcogenBufferInterface *iface)
{
  parent_iface = g_type_interface_peek_parent (iface);
  iface->prepare = ring_prepare;
  iface->get_size = ring_get_size;
  iface->lend_write = ring_lend_write;
  iface->lend_read = ring_lend_read;
}

static void
gcogen_ring_class_init (GcogenRingClass *klass)
{
}

static void
gcogen_ring_init (GcogenRing *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, ring, "ring",
                      N_("A circular buffer of fixed capacity"), gcogen_ring_get_type)
