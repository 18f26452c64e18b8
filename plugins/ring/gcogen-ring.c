/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A circular buffer of fixed capacity. It allocates once, for its first generator. */

#include <glib/gi18n.h>
#include <plugins/common/gcogen-circle.h>

#define DEFAULT_CAPACITY 1024

G_DECLARE_FINAL_TYPE (GcogenRing, gcogen_ring, GCOGEN, RING, GObject)

struct _GcogenRing
{
  GObject parent_instance;

  Circle circle;
  guint capacity;
};

static void buffer_iface_init (GcogenBufferInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenRing, gcogen_ring, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_iface_init))

static gboolean
ring_prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenRing *self = GCOGEN_RING (buffer);

  return circle_prepare (&self->circle, type, self->capacity, error);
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
  iface->prepare = ring_prepare;
  iface->get_size = ring_get_size;
  iface->lend_write = ring_lend_write;
  iface->lend_read = ring_lend_read;
}

static void
gcogen_ring_finalize (GObject *object)
{
  g_free (GCOGEN_RING (object)->circle.slots);

  G_OBJECT_CLASS (gcogen_ring_parent_class)->finalize (object);
}

static void
gcogen_ring_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, GCOGEN_RING (object)->capacity);
}

static void
gcogen_ring_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  guint capacity = g_value_get_uint (value);

  GCOGEN_RING (object)->capacity = capacity != 0 ? capacity : DEFAULT_CAPACITY;
}

static void
gcogen_ring_class_init (GcogenRingClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = gcogen_ring_finalize;
  object_class->get_property = gcogen_ring_get_property;
  object_class->set_property = gcogen_ring_set_property;
  g_object_class_override_property (object_class, 1, "capacity");
}

static void
gcogen_ring_init (GcogenRing *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, ring, "ring",
                      N_("A circular buffer of fixed capacity"), gcogen_ring_get_type)
