/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/base/gcogen-thread-private.h>
#include <gcogen/buffer/gcogen-buffer-private.h>
#include <gcogen/buffer/gcogen-port-private.h>
#include <glib/gi18n-lib.h>

static GQuark port_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-port", port)

/* A policy may depend on any element, so it gets a window of one and a question each time. */
static gsize
lend_write_asking (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  const GcogenBufferInterface *iface = GCOGEN_BUFFER_GET_IFACE (buffer);
  gsize room = iface->lend_write (buffer, n_written, n_read, slots);

  return room > 0 && gcogen_buffer_ask (buffer, iface, G_MAXSIZE) ? 1 : 0;
}

static GcogenPort *
get_port (GcogenBuffer *buffer)
{
  GcogenPort *port = g_object_get_qdata ((GObject *) buffer, port_quark ());
  GcogenBufferInterface *iface;

  if (G_LIKELY (port != NULL))
    return port;

  iface = GCOGEN_BUFFER_GET_IFACE (buffer);
  port = g_new0 (GcogenPort, 1);
  port->buffer = buffer;
  port->iface = iface;
  port->lend_write = iface->can_push_more != NULL ? lend_write_asking : iface->lend_write;
  port->lend_read = iface->lend_read;
  port->full_size = iface->can_push_more != NULL ? G_MAXSIZE : gcogen_buffer_get_capacity (buffer);
  if (g_object_replace_qdata (G_OBJECT (buffer), port_quark (), NULL, port, g_free, NULL))
    return port;

  g_free (port);
  return g_object_get_qdata (G_OBJECT (buffer), port_quark ());
}

GcogenPort *
gcogen_port_open (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenPort *port =
    G_LIKELY (thread->spare_buffer == buffer) ? thread->spare_port : get_port (buffer);

  if (G_UNLIKELY (!g_atomic_int_compare_and_exchange (&port->is_open, FALSE, TRUE)))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY,
                           _("The buffer is in use by another generator"));
      return NULL;
    }

  if (G_UNLIKELY (port->type != type))
    {
      port->type = NULL;
      if (!port->iface->prepare (buffer, type, error))
        {
          g_atomic_int_set (&port->is_open, FALSE);
          return NULL;
        }
      port->type = type;
    }

  if (G_LIKELY (thread->spare_buffer == buffer))
    thread->spare_buffer = NULL;
  else
    gcogen_hop ((GcogenHopFunc) g_object_ref, buffer);
  return port;
}

void
gcogen_port_close (GcogenPort *port, gsize n_written, gsize n_read)
{
  GcogenBuffer *buffer = port->buffer;
  gpointer elements;

  for (; (n_read = port->lend_read (buffer, n_written, n_read, &elements)) > 0; n_written = 0)
    gcogen_element_type_clear (port->type, elements, n_read);

  gcogen_port_release (port);
}

void
gcogen_port_release (GcogenPort *port)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenBuffer *unwanted = port->buffer;

  if (thread->scheduler != NULL)
    {
      unwanted = thread->spare_buffer;
      thread->spare_buffer = port->buffer;
      thread->spare_port = port;
    }
  __atomic_store_n (&port->is_open, FALSE, __ATOMIC_RELEASE);
  if (G_UNLIKELY (unwanted != NULL))
    gcogen_hop (g_object_unref, unwanted);
}

void
gcogen_port_set_no_room (GcogenPort *port, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
               _("A buffer of type %s has no room, though it is empty"),
                  G_OBJECT_TYPE_NAME (port->buffer));
}
