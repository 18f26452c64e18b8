/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/io/gcogen-close-private.h>
#include <gcogen/io/gcogen-io-private.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>

/**
 * SECTION:gcogen-io
 * @title: GcogenIo
 * @short_description: Awaitable sockets, pipes and files
 *
 * A #GcogenIo lets a coroutine use a descriptor as if it blocked. A fiber calls these functions like
 * any other; a frame puts each in GCOGEN_AWAIT(), and keeps buffers and vectors in its state. Once
 * an operation has returned, for whatever reason, the kernel is done with its buffers.
 *
 * An object runs one operation in each direction at a time, and a further one fails with
 * %G_IO_ERROR_PENDING. Each may come from any scheduler. Operations fail as
 * gcogen_coroutine_check() does, and with %G_IO_ERROR_CLOSED after gcogen_io_close(). The timeout
 * and the blocking mode of a #GSocket play no part: use gcogen_timeout_begin().
 */

G_DEFINE_FINAL_TYPE (GcogenIo, gcogen_io, G_TYPE_OBJECT)

void
gcogen_io_set_errno (GError **error, const char *what, int code)
{
  /* Older GLib has no code for the system's limit on open files. */
  GIOErrorEnum kind = g_io_error_from_errno (code == ENFILE ? EMFILE : code);

  /* Translators: what could not be done, and the system's reason. */
  g_set_error (error, G_IO_ERROR, kind, _("%s: %s"), _(what), g_strerror (code));
}

static void
let_go (GcogenIo *self, gboolean close_socket)
{
  gcogen_wait_clear (&self->operations[0].wait);
  gcogen_wait_clear (&self->operations[1].wait);
  if (self->kind == GCOGEN_IO_KIND_FILE && self->fd >= 0)
    gcogen_close_in_background (self->fd);
  else if (self->socket == NULL && self->fd >= 0)
    close (self->fd);
  else if (self->socket != NULL && close_socket)
    g_socket_close (self->socket, NULL);
  self->fd = -1;
}

static void
gcogen_io_finalize (GObject *object)
{
  GcogenIo *self = GCOGEN_IO (object);

  let_go (self, FALSE);
  if (self->socket != NULL)
    gcogen_hop (g_object_unref, self->socket);
  g_free (self->name);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (gcogen_io_parent_class)->finalize (object);
}

static void
gcogen_io_class_init (GcogenIoClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_io_finalize;
}

static void
gcogen_io_init (GcogenIo *self)
{
  g_mutex_init (&self->lock);
  self->fd = -1;
  self->is_closed = TRUE;
  self->operations[0].io = self->operations[1].io = self;
}

static GcogenIo *
new_for_kind (int fd, GcogenIoKind kind)
{
  GcogenIo *self = g_object_new (GCOGEN_TYPE_IO, NULL);

  self->fd = fd;
  self->kind = kind;
  self->is_closed = FALSE;
  return self;
}

static GcogenIo *
new_for_socket (GSocket *socket, gboolean is_shared)
{
  gboolean is_stream = g_socket_get_socket_type (socket) == G_SOCKET_TYPE_STREAM;
  GcogenIo *self = new_for_kind (g_socket_get_fd (socket),
                                 is_stream ? GCOGEN_IO_KIND_STREAM : GCOGEN_IO_KIND_DATAGRAM);

  self->socket = g_object_ref (socket);
  self->is_socket_shared = is_shared;
  return self;
}

/**
 * gcogen_io_new_for_socket: (skip)
 * @socket: a socket
 *
 * Makes @socket awaitable. While an operation is under way, close it only with gcogen_io_close().
 *
 * Returns: (transfer full): an object that holds a reference to @socket
 *
 * Since: 1.0
 */
GcogenIo *
gcogen_io_new_for_socket (GSocket *socket)
{
  g_return_val_if_fail (G_IS_SOCKET (socket), NULL);

  return new_for_socket (socket, TRUE);
}

/**
 * gcogen_io_new_for_fd: (skip)
 * @fd: the descriptor of a socket, a pipe, a device or a file, which this takes even if it fails
 * @error: a #GError
 *
 * Makes a descriptor awaitable. Unless it is a file it becomes non-blocking, and so do its
 * duplicates, in this process and in others.
 *
 * Returns: (transfer full): the object, or %NULL
 *
 * Since: 1.0
 */
GcogenIo *
gcogen_io_new_for_fd (int fd, GError **error)
{
  g_autoptr (GSocket) socket = NULL;
  struct stat status = { 0 };
  gboolean is_valid;

  g_return_val_if_fail (fd >= 0, NULL);

  is_valid = fstat (fd, &status) == 0;
  if (S_ISREG (status.st_mode) || S_ISBLK (status.st_mode) || S_ISDIR (status.st_mode))
    return new_for_kind (fd, GCOGEN_IO_KIND_FILE);

  if (S_ISSOCK (status.st_mode))
    socket = g_socket_new_from_fd (fd, error);
  else if (is_valid && g_unix_set_fd_nonblocking (fd, TRUE, NULL))
    return new_for_kind (fd, GCOGEN_IO_KIND_PIPE);
  else
    gcogen_io_set_errno (error, N_("Could not use the descriptor"), errno);

  if (socket != NULL)
    return new_for_socket (socket, FALSE);
  close (fd);
  return NULL;
}

/**
 * gcogen_io_get_socket: (skip)
 * @self: an I/O object
 *
 * Gets the socket, for its addresses and options, to shut it down, or to make a #GSocketConnection.
 *
 * Returns: (transfer none) (nullable): the socket, or %NULL for a pipe or a file
 *
 * Since: 1.0
 */
GSocket *
gcogen_io_get_socket (GcogenIo *self)
{
  g_return_val_if_fail (GCOGEN_IS_IO (self), NULL);

  g_atomic_int_set (&self->is_socket_shared, self->socket != NULL);
  return self->socket;
}

/* The descriptor's number must not be used again while an operation may still pass it on. */
static void
close_if_idle_locked (GcogenIo *self)
{
  if (self->operations[0].owner == NULL && self->operations[1].owner == NULL)
    let_go (self, TRUE);
}

/**
 * gcogen_io_close: (skip)
 * @self: an I/O object
 *
 * Ends the operations that are under way with %G_IO_ERROR_CLOSED, and closes the descriptor as soon
 * as they have left it. Any thread may call this, any number of times. Dropping the last reference
 * closes the descriptor too, unless someone else holds its #GSocket.
 *
 * Closing a file can be slow, so a thread does it, shortly afterwards. To wait for that, and to learn
 * of errors, use gcogen_io_await_close().
 *
 * Since: 1.0
 */
void
gcogen_io_close (GcogenIo *self)
{
  g_return_if_fail (GCOGEN_IS_IO (self));

  g_mutex_lock (&self->lock);
  g_atomic_int_set (&self->is_closed, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (self->operations); i++)
    if (self->operations[i].owner != NULL)
      gcogen_waiter_wake (self->operations[i].owner);
  close_if_idle_locked (self);
  g_mutex_unlock (&self->lock);
}

gboolean
gcogen_io_check_open (GcogenIo *self, GError **error)
{
  if (G_LIKELY (
        !g_atomic_int_get (&self->is_closed)
        && (!g_atomic_int_get (&self->is_socket_shared) || !g_socket_is_closed (self->socket))))
    return TRUE;

  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _("The descriptor has been closed"));
  return FALSE;
}

gboolean
gcogen_io_operation_claim (GcogenIoOperation *operation, GcogenWaiter *owner, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&operation->io->lock);

  if (G_UNLIKELY (operation->owner != NULL))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PENDING,
                           _("Another operation in the same direction is under way"));
      return FALSE;
    }

  operation->owner = owner;
  g_object_ref (operation->io);
  return TRUE;
}

void
gcogen_io_operation_release (GcogenIoOperation *operation)
{
  GcogenIo *self = operation->io;

  g_mutex_lock (&self->lock);
  operation->owner = NULL;
  if (G_UNLIKELY (self->is_closed))
    close_if_idle_locked (self);
  g_mutex_unlock (&self->lock);
  g_object_unref (self);
}

/**
 * gcogen_io_get_backend_name: (skip)
 * @co: the calling coroutine
 *
 * Tells how the scheduler of @co waits for descriptors. The variable `GCOGEN_IO_BACKEND` names the
 * back end to try first.
 *
 * Returns: `epoll`, `poll`, or the name of a plugin such as `io-uring`
 *
 * Since: 1.0
 */
const char *
gcogen_io_get_backend_name (GcogenCoroutine *co)
{
  return gcogen_reactor_get_backend_name (gcogen_reactor_get (gcogen_coroutine_get_scheduler (co)));
}
