/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/base/gcogen-thread-private.h>
#include <gcogen/buffer/gcogen-buffer-lease-private.h>
#include <gcogen/buffer/gcogen-buffer-private.h>
#include <glib/gi18n-lib.h>

static GQuark lease_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-buffer-lease", lease)

/* A policy may depend on any element, so it gets a window of one and a question each time. */
static gsize
lend_write_asking (GcogenBuffer *buffer, gsize n_written, gsize n_read, gpointer *slots)
{
  const GcogenBufferInterface *iface = GCOGEN_BUFFER_GET_IFACE (buffer);
  gsize room = iface->lend_write (buffer, n_written, n_read, slots);

  return room > 0 && gcogen_buffer_ask (buffer, iface, G_MAXSIZE) ? 1 : 0;
}

static GcogenBufferLease *
get_lease (GcogenBuffer *buffer)
{
  GcogenBufferLease *lease = g_object_get_qdata ((GObject *) buffer, lease_quark ());
  GcogenBufferInterface *iface;

  if (G_LIKELY (lease != NULL))
    return lease;

  iface = GCOGEN_BUFFER_GET_IFACE (buffer);
  lease = g_new0 (GcogenBufferLease, 1);
  lease->buffer = buffer;
  lease->iface = iface;
  lease->lend_write = iface->can_push_more != NULL ? lend_write_asking : iface->lend_write;
  lease->lend_read = iface->lend_read;
  lease->full_size = iface->can_push_more != NULL ? G_MAXSIZE : gcogen_buffer_get_capacity (buffer);
  if (g_object_replace_qdata (G_OBJECT (buffer), lease_quark (), NULL, lease, g_free, NULL))
    return lease;

  g_free (lease);
  return g_object_get_qdata (G_OBJECT (buffer), lease_quark ());
}

GcogenBufferLease *
gcogen_buffer_lease_open (GcogenBuffer *buffer, const GcogenElementType *type, GError **error)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenBufferLease *lease =
    G_LIKELY (thread->spare_buffer == buffer) ? thread->spare_lease : get_lease (buffer);

  if (G_UNLIKELY (!g_atomic_int_compare_and_exchange (&lease->is_open, FALSE, TRUE)))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY,
                           _("The buffer is in use by another generator"));
      return NULL;
    }

  if (G_UNLIKELY (lease->type != type))
    {
      lease->type = NULL;
      if (!lease->iface->prepare (buffer, type, error))
        {
          g_atomic_int_set (&lease->is_open, FALSE);
          return NULL;
        }
      lease->type = type;
    }

  if (G_LIKELY (thread->spare_buffer == buffer))
    thread->spare_buffer = NULL;
  else
    gcogen_hop ((GcogenHopFunc) g_object_ref, buffer);
  return lease;
}

void
gcogen_buffer_lease_close (GcogenBufferLease *lease, gsize n_written, gsize n_read)
{
  GcogenBuffer *buffer = lease->buffer;
  gpointer elements;

  for (; (n_read = lease->lend_read (buffer, n_written, n_read, &elements)) > 0; n_written = 0)
    gcogen_element_type_clear (lease->type, elements, n_read);
  gcogen_buffer_lease_release (lease);
}

void
gcogen_buffer_lease_release (GcogenBufferLease *lease)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenBuffer *unwanted = lease->buffer;

  if (thread->scheduler != NULL)
    {
      unwanted = thread->spare_buffer;
      thread->spare_buffer = lease->buffer;
      thread->spare_lease = lease;
    }
  __atomic_store_n (&lease->is_open, FALSE, __ATOMIC_RELEASE);
  if (G_UNLIKELY (unwanted != NULL))
    gcogen_hop (g_object_unref, unwanted);
}

void
gcogen_buffer_lease_set_no_room (GcogenBufferLease *lease, GError **error)
{
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
               _("A buffer of type %s has no room, though it is empty"),
                 G_OBJECT_TYPE_NAME (lease->buffer));
}
