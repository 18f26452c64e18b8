/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Listening, connecting and datagrams. */

#include "config.h"

#include <errno.h>
#include <gcogen/io/gcogen-io-private.h>
#include <glib/gi18n-lib.h>
#include <sys/socket.h>

typedef struct
{
  GcogenIoCall call;
  struct sockaddr_storage address;
  socklen_t address_size;
  struct iovec buffer;
} AddressCall;

static gboolean
is_socket (GcogenIo *io)
{
  return GCOGEN_IS_IO (io) && io->socket != NULL;
}

static gboolean
set_address (AddressCall *self, GSocketAddress *address, GError **error)
{
  self->address_size = g_socket_address_get_native_size (address);
  return g_socket_address_to_native (address, &self->address, sizeof self->address, error);
}

/**
 * gcogen_io_new_socket: (skip)
 * @family: the family of its addresses
 * @type: a stream, or datagrams
 * @error: a #GError
 *
 * Makes a socket with the usual protocol for its family and type.
 *
 * Returns: (transfer full): the object, or %NULL
 *
 * Since: 1.0
 */
GcogenIo *
gcogen_io_new_socket (GSocketFamily family, GSocketType type, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new (family, type, G_SOCKET_PROTOCOL_DEFAULT, error);

  return socket != NULL ? gcogen_io_new_for_socket (socket) : NULL;
}

/**
 * gcogen_io_new_listener: (skip)
 * @address: where to listen; with port 0 the system picks one
 * @error: a #GError
 *
 * Makes a stream socket that listens, with as long a backlog as the system allows.
 *
 * Returns: (transfer full): the object for gcogen_io_accept(), or %NULL
 *
 * Since: 1.0
 */
GcogenIo *
gcogen_io_new_listener (GSocketAddress *address, GError **error)
{
  g_autoptr (GcogenIo) self = NULL;

  g_return_val_if_fail (G_IS_SOCKET_ADDRESS (address), NULL);

  self = gcogen_io_new_socket (g_socket_address_get_family (address), G_SOCKET_TYPE_STREAM, error);
  if (self == NULL)
    return NULL;

  g_socket_set_listen_backlog (self->socket, SOMAXCONN);
  if (!g_socket_bind (self->socket, address, TRUE, error) || !g_socket_listen (self->socket, error))
    return NULL;
  return g_steal_pointer (&self);
}

static gssize
attempt_accept (GcogenIoOperation *operation, GcogenIoCall *call)
{
  int fd = accept4 (operation->io->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

  if (fd >= 0)
    return fd;

  switch (errno)
    {
    /* These concern one connection that has broken already, not the listener. */
    case ECONNABORTED:
    case ECONNRESET:
    case EHOSTDOWN:
    case EHOSTUNREACH:
    case ENETDOWN:
    case ENETUNREACH:
#ifdef ENONET
    case ENONET:
#endif
    case ENOPROTOOPT:
    case EPROTO:
    case ETIMEDOUT:
      return -EAGAIN;
    /* A shortage of buffers passes, and a firewall refuses one connection. Either may leave it queued. */
    case ENOBUFS:
    case ENOMEM:
    case EPERM:
      operation->must_pause = TRUE;
      return -EINTR;
    /* The connection stays queued, so a loop that goes on after the error would spin. */
    case EMFILE:
    case ENFILE:
      operation->must_pause = TRUE;
      return -errno;
    default:
      return -errno;
    }
}

/**
 * gcogen_io_accept: (skip)
 * @co: the calling coroutine
 * @listener: a socket that listens
 * @error: a #GError
 *
 * Waits for a connection. It goes on waiting after one that has broken or that a firewall has refused,
 * and while the kernel is short of memory.
 *
 * If the process is out of descriptors it fails with
 * %G_IO_ERROR_TOO_MANY_OPEN_FILES, and the connection stays queued. The next call then begins with a
 * short pause, so it is safe to try again at once.
 *
 * Returns: (transfer full): the connection, or %NULL
 *
 * Since: 1.0
 */
GcogenIo *
gcogen_io_accept (GcogenCoroutine *co, GcogenIo *listener, GError **error)
{
  GcogenIoCall call = { G_IO_IN, N_("Could not accept a connection"), .attempt = attempt_accept };
  gssize fd;

  g_return_val_if_fail (is_socket (listener), NULL);

  fd = gcogen_io_run (co, listener, &call, error);
  return fd >= 0 ? gcogen_io_new_for_fd ((int) fd, error) : NULL;
}

/* The operation's total says whether it has begun the handshake. */
static gssize
attempt_connect (GcogenIoOperation *operation, GcogenIoCall *call)
{
  AddressCall *self = (AddressCall *) call;
  int failure = 0;

  if (operation->total > 0)
    getsockopt (operation->io->fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t) { sizeof failure });
  if (failure == 0
      && connect (operation->io->fd, (gpointer) &self->address, self->address_size) != 0)
    failure = errno;

  switch (failure)
    {
    case EISCONN:
      return operation->total > 0 ? 0 : -EISCONN;
    case EALREADY:
    case EINPROGRESS:
    case EINTR:
      operation->total = 1;
      return -EAGAIN;
    /* The backlog of a Unix socket is full, and nothing announces when it has room. */
    case EAGAIN:
      operation->must_pause = TRUE;
      return -EINTR;
    default:
      return -failure;
    }
}

/**
 * gcogen_io_connect: (skip)
 * @co: the calling coroutine
 * @io: a socket
 * @address: where to connect to
 * @error: a #GError
 *
 * Connects a socket. After a failure, start again with a new one. To connect to a name, await
 * g_socket_client_connect_async() instead.
 *
 * Returns: whether the socket is connected
 *
 * Since: 1.0
 */
gboolean
gcogen_io_connect (GcogenCoroutine *co, GcogenIo *io, GSocketAddress *address, GError **error)
{
  AddressCall self = { { G_IO_OUT, N_("Could not connect"), .attempt = attempt_connect } };
  g_autoptr (GcogenIo) kept = NULL;

  g_return_val_if_fail (is_socket (io), FALSE);
  g_return_val_if_fail (G_IS_SOCKET_ADDRESS (address), FALSE);

  /* The last call is how the GSocket learns that it is connected. */
  kept = g_object_ref (io);
  return set_address (&self, address, error) && gcogen_io_run (co, io, &self.call, error) >= 0
         && g_socket_check_connect_result (kept->socket, error);
}

static gssize
attempt_message (GcogenIoOperation *operation, GcogenIoCall *call)
{
  AddressCall *self = (AddressCall *) call;
  struct msghdr message = {
    .msg_name = self->address_size > 0 ? &self->address : NULL,
    .msg_namelen = self->address_size,
    .msg_iov = &self->buffer,
    .msg_iovlen = 1,
  };
  gssize count = call->direction == G_IO_IN
                   ? recvmsg (operation->io->fd, &message, MSG_DONTWAIT)
                   : sendmsg (operation->io->fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);

  /* A Unix socket that is not connected looks writable even while its receiver is full. */
  if (count < 0 && errno == EAGAIN && call->direction == G_IO_OUT && self->address_size > 0
      && self->address.ss_family == AF_UNIX)
    {
      operation->must_pause = TRUE;
      return -EINTR;
    }
  if (count < 0)
    return -errno;

  self->address_size = message.msg_namelen;
  return (message.msg_flags & MSG_TRUNC) != 0 ? -EMSGSIZE : count;
}

/**
 * gcogen_io_receive: (skip)
 * @co: the calling coroutine
 * @io: a datagram socket
 * @address: (out) (optional) (nullable): the sender, or %NULL if it has no address
 * @buffer: where to put the datagram
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Waits for one datagram. One that does not fit is dropped, with %G_IO_ERROR_MESSAGE_TOO_LARGE.
 *
 * Returns: its size, which may be 0; or -1
 *
 * Since: 1.0
 */
gssize
gcogen_io_receive (GcogenCoroutine *co, GcogenIo *io, GSocketAddress **address, gpointer buffer,
                   gsize size, GError **error)
{
  AddressCall self = {
    { G_IO_IN, N_("Could not receive"), .attempt = attempt_message },
      .address_size = sizeof self.address, .buffer = { buffer, size },
  };
  gssize count;

  g_return_val_if_fail (is_socket (io), -1);

  count = gcogen_io_run (co, io, &self.call, error);
  if (count >= 0 && address != NULL)
    *address = g_socket_address_new_from_native (&self.address, self.address_size);
  return count;
}

/**
 * gcogen_io_send: (skip)
 * @co: the calling coroutine
 * @io: a datagram socket
 * @address: (nullable): the receiver, or %NULL if the socket is connected
 * @buffer: the datagram
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Sends one datagram, after waiting for room.
 *
 * Returns: whether it was sent
 *
 * Since: 1.0
 */
gboolean
gcogen_io_send (GcogenCoroutine *co, GcogenIo *io, GSocketAddress *address, gconstpointer buffer,
                gsize size, GError **error)
{
  AddressCall self = {
    { G_IO_OUT, N_("Could not send"), .attempt = attempt_message },
      .buffer = { (gpointer) buffer, size },
  };

  g_return_val_if_fail (is_socket (io) && io->kind == GCOGEN_IO_KIND_DATAGRAM, FALSE);

  return (address == NULL || set_address (&self, address, error))
         && gcogen_io_run (co, io, &self.call, error) >= 0;
}
