/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>

/* How the library uses a buffer: one user at a time, and can_push_more applied exactly. The port
 * lasts as long as its buffer. */
typedef struct
{
  GcogenBuffer *buffer;
  const GcogenBufferInterface *iface;
  gsize (*lend_write) (GcogenBuffer *self, gsize n_written, gsize n_read, gpointer *slots);
  gsize (*lend_read) (GcogenBuffer *self, gsize n_written, gsize n_read, gpointer *elements);
  const GcogenElementType *type; /* what it was last prepared for */
  gsize full_size;               /* a size at which it is full, without asking */
  gboolean is_open;
} GcogenPort;

/* Takes a reference on @buffer. It fails if the buffer is in use, or cannot be prepared. */
GcogenPort *gcogen_port_open (GcogenBuffer *buffer, const GcogenElementType *type, GError **error);

/* Settles, clears the elements that are left, and drops the reference. */
void gcogen_port_close (GcogenPort *port, gsize n_written, gsize n_read);

/* The same for one that is known to be empty, and to have nothing to settle. */
void gcogen_port_release (GcogenPort *port);

/* For a buffer that is empty and still lends nothing. */
void gcogen_port_set_no_room (GcogenPort *port, GError **error);
