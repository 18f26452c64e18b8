/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_FIXED_BUFFER (gcogen_fixed_buffer_get_type ())

typedef struct _GcogenFixedBuffer GcogenFixedBuffer;
typedef struct _GcogenFixedBufferClass GcogenFixedBufferClass;

/**
 * GcogenFixedBuffer:
 * @slots: room for @capacity elements, once the buffer has been prepared
 * @element_size: the bytes in a slot
 * @capacity: how many slots there are
 *
 * The part of a buffer that keeps its storage. A subclass only reads these fields.
 */
struct _GcogenFixedBuffer
{
  /*< private >*/
  GObject parent_instance;

  /*< public >*/
  guint8 *slots;
  gsize element_size;
  gsize capacity;
};

/**
 * GcogenFixedBufferClass:
 * @parent_class: the parent class
 * @default_capacity: what a #GcogenBuffer:capacity of 0 stands for; 1,024 unless a subclass sets it
 *
 * The settings of a subclass.
 */
struct _GcogenFixedBufferClass
{
  GObjectClass parent_class;

  guint default_capacity;

  /*< private >*/
  gpointer padding[4];
};

GCOGEN_API
GType gcogen_fixed_buffer_get_type (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenFixedBuffer, g_object_unref)

G_END_DECLS
