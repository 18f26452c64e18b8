/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The io_uring back end, for Linux 5.19 and later. The kernel itself receives and sends on a stream
 * socket that had to be waited for, and one system call carries a whole batch. */

#include <errno.h>
#include <gcogen/gcogen.h>
#include <glib/gi18n.h>
#include <liburing.h>

/* Neither limits the requests in flight: the kernel keeps completions that do not fit. */
#define SUBMISSIONS 256
#define COMPLETIONS 4096

G_DECLARE_FINAL_TYPE (GcogenIoUring, gcogen_io_uring, GCOGEN, IO_URING, GObject)

struct _GcogenIoUring
{
  GObject parent_instance;

  struct io_uring ring;
  gboolean is_open;
  GcogenIoRequest *cancelling;
};

static void backend_iface_init (GcogenIoBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenIoUring, gcogen_io_uring, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_IO_BACKEND, backend_iface_init))

/* The kernel fails the requests of a thread that has ended with ECANCELED or EFAULT. If the buffer
 * really is bad, the caller's own try will say so. */
static gssize
get_result (const GcogenIoRequest *request, int result)
{
  if (result == -ECANCELED || result == -EFAULT || (request->buffer == NULL && result >= 0))
    return -EAGAIN;
  return result;
}

static void
reap (GcogenIoUring *self)
{
  struct io_uring_cqe *completion;

  while (io_uring_peek_cqe (&self->ring, &completion) == 0)
    {
      GcogenIoRequest *request = io_uring_cqe_get_data (completion);
      int result = completion->res;

      io_uring_cqe_seen (&self->ring, completion);
      if (request == self->cancelling)
        self->cancelling = NULL;
      if (request != NULL)
        request->complete (request, get_result (request, result));
    }
}

/* A submission fails for a signal, or for memory that reaping frees. */
static void
uring_collect (GcogenIoBackend *backend)
{
  GcogenIoUring *self = (GcogenIoUring *) backend;

  do
    {
      io_uring_submit (&self->ring);
      reap (self);
    }
  while (io_uring_sq_ready (&self->ring) > 0);
}

static struct io_uring_sqe *
get_entry (GcogenIoUring *self)
{
  if (io_uring_sq_space_left (&self->ring) == 0)
    uring_collect ((GcogenIoBackend *) self);
  return io_uring_get_sqe (&self->ring);
}

static int
uring_open (GcogenIoBackend *backend, GSource *source)
{
  GcogenIoUring *self = (GcogenIoUring *) backend;
  struct io_uring_params params = {
    .flags = IORING_SETUP_CQSIZE | IORING_SETUP_SUBMIT_ALL | IORING_SETUP_COOP_TASKRUN
             | IORING_SETUP_TASKRUN_FLAG,
    .cq_entries = COMPLETIONS,
  };
  int result = io_uring_queue_init_params (SUBMISSIONS, &self->ring, &params);

  self->is_open = result == 0;
  /* A sandbox may allow making a ring, and not entering it. */
  if (self->is_open)
    result = io_uring_get_events (&self->ring);
  if (result < 0)
    return -result;

  g_source_add_unix_fd (source, self->ring.ring_fd, G_IO_IN);
  return 0;
}

static void
uring_start (GcogenIoBackend *backend, GcogenIoRequest *request)
{
  struct io_uring_sqe *entry = get_entry ((GcogenIoUring *) backend);
  gsize size = MIN (request->size, G_MAXINT);

  if (request->buffer == NULL)
    io_uring_prep_poll_add (entry, request->poll.fd, request->poll.events);
  else if (request->poll.events == G_IO_IN)
    io_uring_prep_recv (entry, request->poll.fd, request->buffer, size, 0);
  else
    io_uring_prep_send (entry, request->poll.fd, request->buffer, size, MSG_NOSIGNAL);
  io_uring_sqe_set_data (entry, request);
}

/* A cancellation can miss a request that is between two waits, so it is repeated. None of these
 * requests waits for a disk, so this is quick. */
static void
uring_cancel (GcogenIoBackend *backend, GcogenIoRequest *request)
{
  GcogenIoUring *self = (GcogenIoUring *) backend;

  self->cancelling = request;
  for (uring_collect (backend); self->cancelling != NULL; uring_collect (backend))
    {
      struct io_uring_sqe *entry = get_entry (self);

      io_uring_prep_cancel (entry, request, 0);
      io_uring_sqe_set_data (entry, NULL);
    }
}

static void
backend_iface_init (GcogenIoBackendInterface *iface)
{
  iface->open = uring_open;
  iface->start = uring_start;
  iface->cancel = uring_cancel;
  iface->collect = uring_collect;
}

static void
gcogen_io_uring_finalize (GObject *object)
{
  GcogenIoUring *self = GCOGEN_IO_URING (object);

  if (self->is_open)
    io_uring_queue_exit (&self->ring);

  G_OBJECT_CLASS (gcogen_io_uring_parent_class)->finalize (object);
}

static void
gcogen_io_uring_class_init (GcogenIoUringClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_io_uring_finalize;
}

static void
gcogen_io_uring_init (GcogenIoUring *self)
{
}

GCOGEN_DEFINE_PLUGIN (GCOGEN_PLUGIN_KIND_IO, io_uring, "io-uring",
                      N_("Waits for descriptors through io_uring"), gcogen_io_uring_get_type)
