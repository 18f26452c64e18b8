/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The epoll back end. It is level-triggered, so a caller may wait without having tried first. A
 * descriptor stays registered between waits, until it is reported while nobody is waiting. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/io/gcogen-io-builtin-private.h>
#include <sys/epoll.h>
#include <unistd.h>

#define MAX_EVENTS 128

G_STATIC_ASSERT ((int) EPOLLIN == (int) G_IO_IN && (int) EPOLLOUT == (int) G_IO_OUT);

typedef struct
{
  GList *requests;
  guint32 events; /* what the kernel watches for; 0 if it does not know the descriptor */
  guint32 serial; /* tells the kernel's entry from earlier ones with the same number */
} Watch;

struct _GcogenIoEpoll
{
  GObject parent_instance;

  int fd;
  GArray *watches; /* by descriptor */
};

static void backend_iface_init (GcogenIoBackendInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenIoEpoll, gcogen_io_epoll, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_IO_BACKEND, backend_iface_init))

static Watch *
get_watch (GcogenIoEpoll *self, int fd)
{
  if (G_UNLIKELY ((guint) fd >= self->watches->len))
    g_array_set_size (self->watches, fd + 1);
  return &g_array_index (self->watches, Watch, fd);
}

/* Returns 0, or an errno. */
static int
set_events (GcogenIoEpoll *self, int fd, guint32 events)
{
  Watch *watch = get_watch (self, fd);
  struct epoll_event event = { .events = events,
                               .data.u64 = (guint64) watch->serial << 32 | (guint32) fd };
  int change = watch->events == 0 ? EPOLL_CTL_ADD : EPOLL_CTL_MOD;

  if (events == watch->events)
    return 0;
  if (events == 0)
    epoll_ctl (self->fd, EPOLL_CTL_DEL, fd, &event);
  else if (epoll_ctl (self->fd, change, fd, &event) != 0)
    return errno;
  watch->serial += events == 0;
  watch->events = events;
  return 0;
}

static int
epoll_open (GcogenIoBackend *backend, GSource *source)
{
  GcogenIoEpoll *self = (GcogenIoEpoll *) backend;

  self->fd = epoll_create1 (EPOLL_CLOEXEC);
  if (self->fd < 0)
    return errno;
  g_source_add_unix_fd (source, self->fd, G_IO_IN);
  return 0;
}

static void
epoll_start (GcogenIoBackend *backend, GcogenIoRequest *request)
{
  GcogenIoEpoll *self = (GcogenIoEpoll *) backend;
  Watch *watch = get_watch (self, request->poll.fd);
  int failure = set_events (self, request->poll.fd, watch->events | request->poll.events);

  if (failure != 0)
    request->complete (request, -failure);
  else
    watch->requests = g_list_insert_before_link (watch->requests, watch->requests, &request->link);
}

static void
epoll_cancel (GcogenIoBackend *backend, GcogenIoRequest *request)
{
  Watch *watch = get_watch ((GcogenIoEpoll *) backend, request->poll.fd);

  watch->requests = g_list_remove_link (watch->requests, &request->link);
  request->complete (request, -EAGAIN);
}

/* Completes the requests for any of @events, and returns those that nobody was waiting for. */
static guint32
report (GcogenIoBackend *backend, int fd, guint32 events)
{
  guint32 unwanted = events;

  for (GList *link = get_watch ((GcogenIoEpoll *) backend, fd)->requests; link != NULL;)
    {
      GcogenIoRequest *request = link->data;

      link = link->next;
      if ((request->poll.events & events) != 0)
        {
          unwanted &= ~request->poll.events;
          epoll_cancel (backend, request);
        }
    }
  return unwanted;
}

static void
epoll_forget (GcogenIoBackend *backend, int fd)
{
  report (backend, fd, EPOLLIN | EPOLLOUT);
  set_events ((GcogenIoEpoll *) backend, fd, 0);
}

/* The kernel keeps the entry of a descriptor that was closed through its GSocket for as long as a
 * duplicate is open, and nothing can remove it then. So the set is replaced, under the same number. */
static void
start_afresh (GcogenIoEpoll *self)
{
  int fresh = epoll_create1 (EPOLL_CLOEXEC);

  if (fresh < 0)
    return;
  if (dup3 (fresh, self->fd, O_CLOEXEC) >= 0)
    for (guint fd = 0; fd < self->watches->len; fd++)
      epoll_forget ((GcogenIoBackend *) self, (int) fd);
  close (fresh);
}

static void
epoll_collect (GcogenIoBackend *backend)
{
  GcogenIoEpoll *self = (GcogenIoEpoll *) backend;
  struct epoll_event ready[MAX_EVENTS];
  int count = epoll_wait (self->fd, ready, MAX_EVENTS, 0);

  for (int i = 0; i < count; i++)
    {
      int fd = (int) (guint32) ready[i].data.u64;
      guint32 watched = get_watch (self, fd)->events;
      guint32 events = (ready[i].events & (EPOLLERR | EPOLLHUP)) != 0 ? watched : ready[i].events;

      if (G_UNLIKELY (ready[i].data.u64 >> 32 != get_watch (self, fd)->serial))
        {
          start_afresh (self);
          return;
        }
      set_events (self, fd, watched & ~report (backend, fd, events));
    }
}

static void
backend_iface_init (GcogenIoBackendInterface *iface)
{
  iface->open = epoll_open;
  iface->start = epoll_start;
  iface->cancel = epoll_cancel;
  iface->forget = epoll_forget;
  iface->collect = epoll_collect;
}

static void
gcogen_io_epoll_finalize (GObject *object)
{
  GcogenIoEpoll *self = GCOGEN_IO_EPOLL (object);

  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->watches);

  G_OBJECT_CLASS (gcogen_io_epoll_parent_class)->finalize (object);
}

static void
gcogen_io_epoll_class_init (GcogenIoEpollClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_io_epoll_finalize;
}

static void
gcogen_io_epoll_init (GcogenIoEpoll *self)
{
  self->fd = -1;
  self->watches = g_array_new (FALSE, TRUE, sizeof (Watch));
}
