/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A buffer plugin. It fills its slots from the first to the last, and starts over when empty. */

#include <gcogen/gcogen.h>

G_DECLARE_FINAL_TYPE (MyLinear, my_linear, MY, LINEAR, GcogenFixedBuffer)

struct _MyLinear
{
  GcogenFixedBuffer fixed;
  gsize start, end; /* the elements lie between these slots */
};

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
  *slots = self->fixed.slots + self->end * self->fixed.element_size;
  return self->fixed.capacity - self->end;
}

static gsize
lend_read (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *elements)
{
  MyLinear *self = MY_LINEAR (buffer);

  self->end += n_written;
  self->start += n_read;
  *elements = self->fixed.slots + self->start * self->fixed.element_size;
  return self->end - self->start;
}

static void
buffer_init (GcogenBufferInterface *iface)
{
  iface->get_size = get_size;
  iface->lend_write = lend_write;
  iface->lend_read = lend_read;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (MyLinear, my_linear, GCOGEN_TYPE_FIXED_BUFFER,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_BUFFER, buffer_init))

static void
my_linear_class_init (MyLinearClass *klass)
{
  klass->parent_class.default_capacity = 256;
}

static void
my_linear_init (MyLinear *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_BUFFER, linear, "linear", "Fills from first to last",
                      my_linear_get_type)
