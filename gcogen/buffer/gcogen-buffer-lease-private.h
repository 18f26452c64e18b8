/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/buffer/gcogen-buffer.h>

/* How the library uses a buffer: one user at a time, and can_push_more applied exactly. The lease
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
} GcogenBufferLease;

/* Takes a reference on @buffer. It fails if the buffer is in use, or cannot be prepared. */
GcogenBufferLease *gcogen_buffer_lease_open (GcogenBuffer *buffer, const GcogenElementType *type,
                                             GError **error);

/* The most elements that own memory to lend, or to free, at a time. */
#define GCOGEN_LONGEST_OWNING_RUN ((gsize) 4096)

/* Settles, clears the elements that are left, and drops the reference. */
void gcogen_buffer_lease_close (GcogenBufferLease *lease, gsize n_written, gsize n_read);

/* The same for one that is known to be empty, and to have nothing to settle. */
void gcogen_buffer_lease_release (GcogenBufferLease *lease);

/* For a buffer that is empty and still lends nothing. */
void gcogen_buffer_lease_set_no_room (GcogenBufferLease *lease, GError **error);
