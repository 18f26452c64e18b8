/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>
#include <glib-object.h>

G_BEGIN_DECLS

typedef struct _GcogenIoRequest GcogenIoRequest;

/**
 * GcogenIoRequest: (skip)
 * @poll: the descriptor, and `G_IO_IN` or `G_IO_OUT`; its `revents` are for the back end's use
 * @buffer: if not %NULL, the descriptor is a stream socket, and the back end may itself receive
 *   into this or send from it
 * @size: the bytes in @buffer
 * @link: for the back end's use; its data is the request
 * @complete: to be called once for each start, from any of the back end's functions, with the bytes
 *   moved or a negated `errno`. `-EAGAIN` means that nothing was done and it is time to try.
 *
 * A wait for one descriptor.
 */
struct _GcogenIoRequest
{
  GPollFD poll;
  gpointer buffer;
  gsize size;
  GList link;
  void (*complete) (GcogenIoRequest *request, gssize result);
};

#define GCOGEN_TYPE_IO_BACKEND (gcogen_io_backend_get_type ())

/**
 * GcogenIoBackend:
 *
 * What waits for one scheduler's descriptors. One thread at a time may use it.
 */
GCOGEN_API
G_DECLARE_INTERFACE (GcogenIoBackend, gcogen_io_backend, GCOGEN, IO_BACKEND, GObject)

/**
 * GcogenIoBackendInterface:
 * @parent_iface: the parent interface
 * @open: sets up, and adds what the main loop is to poll to the source. Returns 0, or an `errno`
 *   after leaving the source alone.
 * @start: takes a request. It need not reach the kernel before the next @collect.
 * @cancel: completes a request before it returns. The kernel is then done with the buffer.
 * @forget: drops whatever is remembered of a descriptor. Optional.
 * @check: tells whether descriptors added with g_source_add_poll() call for a @collect. Optional.
 * @collect: completes requests that are ready, without waiting.
 *
 * The virtual functions of a #GcogenIoBackend. Any thread may call them, but only one at a time.
 */
struct _GcogenIoBackendInterface
{
  GTypeInterface parent_iface;

#ifndef __GI_SCANNER__
  int (*open) (GcogenIoBackend *self, GSource *source);
  void (*start) (GcogenIoBackend *self, GcogenIoRequest *request);
  void (*cancel) (GcogenIoBackend *self, GcogenIoRequest *request);
  void (*forget) (GcogenIoBackend *self, int fd);
  gboolean (*check) (GcogenIoBackend *self);
  void (*collect) (GcogenIoBackend *self);
#endif

  /*< private >*/
  gpointer padding[8];
};

G_END_DECLS
