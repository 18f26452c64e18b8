/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer plugin. It fills its slots from the first to the last, and starts over when empty. */

#include <gcogen/gcogen.h>

G_DECLARE_FINAL_TYPE (MyLinear, my_linear, MY, LINEAR, GObject)

struct _MyLinear
{
  GObject parent_instance;
  guint8 *slots;
  gsize element_size, capacity;
  gsize start, end; /* the elements lie between these slots */
};

static gboolean
prepare (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  MyLinear *self = MY_LINEAR (buffer);

  g_free (self->slots);
  self->slots = gcogen_buffer_allocate (type, self->capacity, error);
  self->element_size = type->size;
  return self->slots != NULL;
}

static gsize
get_size (GcogenBuffer *buffer)
{
  return MY_LINEAR (buffer)->end - MY_LINEAR (buffer)->start;
}

static gsize
lend_write (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  MyLinear *self = MY_LINEAR (buffer);

  self->end += n_written;
  self->start += n_read;
  if (self->start == self->end)
    self->start = self->end = 0;
  *slots = self->slots + self->end * self->element_size;
  return self->capacity - self->end;
}

static gsize
lend_read (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *elements)
{
  MyLinear *self = MY_LINEAR (buffer);

  self->end += n_written;
  self->start += n_read;
  *elements = self->slots + self->start * self->element_size;
  return self->end - self->start;
}

static void
buffer_init (GcogenBufferInterface *iface)
{
  iface->prepare = prepare;
  iface->get_size = get_size;
  iface->lend_write = lend_write;
  iface->lend_read = lend_read;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (MyLinear, my_linear, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_init))

static void
get_capacity (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, MY_LINEAR (object)->capacity);
}

static void
set_capacity (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  MY_LINEAR (object)->capacity = g_value_get_uint (value) != 0 ? g_value_get_uint (value) : 256;
}

static void
finalize (GObject *object)
{
  g_free (MY_LINEAR (object)->slots);
  G_OBJECT_CLASS (my_linear_parent_class)->finalize (object);
}

static void
my_linear_class_init (MyLinearClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = get_capacity;
  G_OBJECT_CLASS (klass)->set_property = set_capacity;
  G_OBJECT_CLASS (klass)->finalize = finalize;
  g_object_class_override_property (G_OBJECT_CLASS (klass), 1, "capacity");
}

static void
my_linear_init (MyLinear *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, linear, "linear", "Fills from first to last",
                      my_linear_get_type)
