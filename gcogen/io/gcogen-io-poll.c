/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The back end that works everywhere: the main loop polls each descriptor that is waited for. */

#include "config.h"

#include <errno.h>
#include <gcogen/io/gcogen-io-builtin-private.h>
#include <gcogen/scheduler/gcogen-context-guard-private.h>

struct _GcogenIoPoll
{
  GObject parent_instance;

  GSource *source;
  GQueue requests;
};

static void backend_iface_init (GcogenIoBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenIoPoll, gcogen_io_poll, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_IO_BACKEND, backend_iface_init))

static int
poll_open (GcogenIoBackend *backend, GSource *source)
{
  ((GcogenIoPoll *) backend)->source = source;
  return 0;
}

static void
poll_start (GcogenIoBackend *backend, GcogenIoRequest *request)
{
  GcogenIoPoll *self = (GcogenIoPoll *) backend;

  request->poll.revents = 0;
  g_queue_push_tail_link (&self->requests, &request->link);
  g_source_add_poll (self->source, &request->poll);
}

static void
poll_cancel (GcogenIoBackend *backend, GcogenIoRequest *request)
{
  GcogenIoPoll *self = (GcogenIoPoll *) backend;
  GRecMutexLocker *locker = gcogen_context_guard_lock ();

  if (!g_source_is_destroyed (self->source))
    g_source_remove_poll (self->source, &request->poll);
  g_rec_mutex_locker_free (locker);
  g_queue_unlink (&self->requests, &request->link);
  request->complete (request, -EAGAIN);
}

static GList *
find_ready (GList *link)
{
  while (link != NULL && ((GcogenIoRequest *) link->data)->poll.revents == 0)
    link = link->next;
  return link;
}

static gboolean
poll_check (GcogenIoBackend *backend)
{
  return find_ready (((GcogenIoPoll *) backend)->requests.head) != NULL;
}

static void
poll_collect (GcogenIoBackend *backend)
{
  GList *link = ((GcogenIoPoll *) backend)->requests.head;

  while ((link = find_ready (link)) != NULL)
    {
      GcogenIoRequest *request = link->data;

      link = link->next;
      poll_cancel (backend, request);
    }
}

static void
backend_iface_init (GcogenIoBackendInterface *iface)
{
  iface->open = poll_open;
  iface->start = poll_start;
  iface->cancel = poll_cancel;
  iface->check = poll_check;
  iface->collect = poll_collect;
}

static void
gcogen_io_poll_class_init (GcogenIoPollClass *klass)
{
}

static void
gcogen_io_poll_init (GcogenIoPoll *self)
{
}
