/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>

G_BEGIN_DECLS

/**
 * GCOGEN_BUFFER_MAX_CAPACITY:
 *
 * The most elements that a buffer may be asked to hold.
 */
#define GCOGEN_BUFFER_MAX_CAPACITY 1073741824

#define GCOGEN_TYPE_BUFFER (gcogen_buffer_get_type ())

/**
 * GcogenBuffer:
 *
 * Storage for the elements of one generator at a time.
 */
GCOGEN_API
G_DECLARE_INTERFACE (GcogenBuffer, gcogen_buffer, GCOGEN, BUFFER, GObject)

/**
 * GcogenBufferInterface:
 * @parent_iface: the parent interface
 * @prepare: gets an empty buffer ready for elements of a type. It is called before the first window,
 *   and again only for another type.
 * @get_size: counts the elements held, those that are lent for reading included.
 * @lend_write: settles, then lends contiguous free slots after the newest element and returns how
 *   many. It lends at least one if the buffer is empty, and none if it is full. This ends the last
 *   window for writing.
 * @lend_read: settles, then lends the oldest contiguous elements and returns how many: at least one,
 *   unless the buffer is empty. This ends the last window for reading, but the rest of the window
 *   for writing stays lent, and may be written meanwhile.
 * @can_push_more: says whether the buffer takes another element. Leave it unset for "size is less
 *   than capacity". If it is set, it is asked before each element, except when the buffer is empty.
 *
 * The virtual functions of a #GcogenBuffer.
 *
 * To settle is to note that the first `n_written` slots of the window for writing now hold elements,
 * and that the `n_read` oldest elements are gone. The library has cleared those by then. Memory that
 * is lent never moves and is never overwritten.
 *
 * If a window for writing spans the whole capacity, the library may fill it, have it read and
 * fill it again without ever settling. A buffer that must see each element
 * sets @can_push_more.
 *
 * The library calls a buffer from one thread at a time, so it needs no lock.
 */
struct _GcogenBufferInterface
{
  GTypeInterface parent_iface;

  gboolean (*prepare) (GcogenBuffer *self, const GcogenElementType *type, GError **error);
  gsize (*get_size) (GcogenBuffer *self);
  gsize (*lend_write) (GcogenBuffer *self, gsize n_written, gsize n_read, gpointer *slots);
  gsize (*lend_read) (GcogenBuffer *self, gsize n_written, gsize n_read, gpointer *elements);
  gboolean (*can_push_more) (GcogenBuffer *self);

  /*< private >*/
  gpointer padding[8];
};

GCOGEN_API
GcogenBuffer *gcogen_buffer_new (const char *name, guint capacity, GError **error);

GCOGEN_API
GStrv gcogen_buffer_list_names (void);

GCOGEN_API
guint gcogen_buffer_get_capacity (GcogenBuffer *self);

GCOGEN_API
gsize gcogen_buffer_get_size (GcogenBuffer *self);

GCOGEN_API
gboolean gcogen_buffer_can_push_more (GcogenBuffer *self);

GCOGEN_API
gpointer gcogen_buffer_allocate (const GcogenElementType *type, gsize n_elements, GError **error);

G_END_DECLS
