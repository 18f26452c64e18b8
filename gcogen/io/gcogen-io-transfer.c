/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Reading and writing, for every kind of descriptor. */

#include "config.h"

#include <errno.h>
#include <gcogen/io/gcogen-io-private.h>
#include <glib/gi18n-lib.h>
#include <limits.h>
#include <signal.h>
#include <sys/socket.h>

/* Copying more than this from the page cache would take too much of a time slice. */
#define MAX_INLINE_FILE_READ ((gsize) 1024 * 1024)

#define ASSERT_IS_IOVEC(Type)                                                                      \
  G_STATIC_ASSERT (sizeof (Type) == sizeof (struct iovec)                                          \
                   && offsetof (Type, size) == offsetof (struct iovec, iov_len))
ASSERT_IS_IOVEC (GInputVector);
ASSERT_IS_IOVEC (GOutputVector);

typedef struct
{
  GcogenIoCall call;
  struct iovec buffer;
  gconstpointer vectors; /* NULL for just the buffer */
  gsize n_vectors;
  goffset offset;
  gboolean is_whole;
} Transfer;

static gssize
to_result (gssize count)
{
  return count >= 0 ? count : -errno;
}

static void
skip_spent_vectors (GcogenIoOperation *operation, gsize count)
{
  while (count >= operation->first.iov_len && operation->n_vectors > 1)
    {
      count -= operation->first.iov_len;
      operation->n_vectors--;
      operation->first = *++operation->vectors;
    }
  if (count > 0)
    operation->first = (struct iovec) { (char *) operation->first.iov_base + count,
                                        operation->first.iov_len - count };
}

static void
begin (GcogenIoOperation *operation, GcogenIoCall *call)
{
  const Transfer *transfer = (Transfer *) call;

  operation->offset = transfer->offset;
  operation->vectors = transfer->vectors;
  operation->n_vectors = transfer->n_vectors;
  operation->first = operation->n_vectors > 0 ? operation->vectors[0] : transfer->buffer;
  skip_spent_vectors (operation, 0);
}

static gboolean
advance (GcogenIoOperation *operation, GcogenIoCall *call, gsize count)
{
  operation->total += count;
  if (!((Transfer *) call)->is_whole || count == 0)
    return FALSE;

  if (operation->offset >= 0)
    operation->offset += (goffset) count;
  skip_spent_vectors (operation, count);
  return operation->first.iov_len > 0;
}

/* The caller's vectors are never changed, so the rest of one that is partly done goes alone. */
static struct msghdr
get_message (GcogenIoOperation *operation)
{
  /* A datagram cannot be split, so with too many vectors it must fail. */
  gsize limit = IOV_MAX + (operation->io->kind == GCOGEN_IO_KIND_DATAGRAM);

  if (operation->n_vectors <= 1 || operation->first.iov_len != operation->vectors[0].iov_len)
    return (struct msghdr) { .msg_iov = &operation->first, .msg_iovlen = 1 };
  return (struct msghdr) { .msg_iov = (struct iovec *) operation->vectors,
                           .msg_iovlen = MIN (operation->n_vectors, limit) };
}

static gssize
read_plainly (GcogenIoOperation *operation)
{
  struct msghdr message = get_message (operation);
  int count = (int) message.msg_iovlen;

  return to_result (operation->offset < 0
                      ? readv (operation->io->fd, message.msg_iov, count)
                      : preadv (operation->io->fd, message.msg_iov, count, operation->offset));
}

static gssize
write_plainly (GcogenIoOperation *operation)
{
  struct msghdr message = get_message (operation);
  int count = (int) message.msg_iovlen;
  gssize result = operation->offset < 0
                    ? writev (operation->io->fd, message.msg_iov, count)
                    : pwritev (operation->io->fd, message.msg_iov, count, operation->offset);

  /* A device that takes nothing must not pass for one that took it all. */
  return result == 0 && operation->first.iov_len > 0 ? -ENOSPC : to_result (result);
}

static gssize
read_from_cache (GcogenIoOperation *operation)
{
#ifdef RWF_NOWAIT
  struct msghdr message = get_message (operation);
  gsize size = 0;
  gssize count = 0;

  for (gsize i = 0; i < (gsize) message.msg_iovlen; i++)
    size += message.msg_iov[i].iov_len;
  if (size <= MAX_INLINE_FILE_READ)
    count = preadv2 (operation->io->fd, message.msg_iov, (int) message.msg_iovlen,
                     operation->offset, RWF_NOWAIT);
  /* Linux 5.9 and 5.10 can give 0 before the end. */
  if (count > 0)
    return count;
#endif
  return -EAGAIN;
}

static gssize
attempt_read (GcogenIoOperation *operation, GcogenIoCall *call)
{
  GcogenIo *io = operation->io;
  struct msghdr message = get_message (operation);
  gssize result;

  if (operation->first.iov_len == 0)
    return 0;
  if (io->kind == GCOGEN_IO_KIND_FILE)
    return read_from_cache (operation);
  if (io->kind == GCOGEN_IO_KIND_PIPE || operation->offset >= 0)
    return read_plainly (operation);
  if (io->kind == GCOGEN_IO_KIND_STREAM && message.msg_iovlen == 1)
    return to_result (
      recv (io->fd, operation->first.iov_base, operation->first.iov_len, MSG_DONTWAIT));

  result = to_result (recvmsg (io->fd, &message, MSG_DONTWAIT));
  return (message.msg_flags & MSG_TRUNC) != 0 ? -EMSGSIZE : result;
}

/* A pipe has no MSG_NOSIGNAL, and the process's handler is not ours to change. So the signal is held
 * back, and taken if this write has raised it. */
static gssize
write_to_pipe (GcogenIoOperation *operation)
{
  sigset_t signals;
  sigset_t before;
  sigset_t pending;
  gboolean was_pending;
  gssize result;

  sigemptyset (&signals);
  sigaddset (&signals, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &signals, &before);
  was_pending =
    sigismember (&before, SIGPIPE) && sigpending (&pending) == 0 && sigismember (&pending, SIGPIPE);

  result = write_plainly (operation);

  if (result == -EPIPE && !was_pending)
    while (sigtimedwait (&signals, NULL, &(struct timespec) { 0, 0 }) < 0 && errno == EINTR)
      ;
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  return result;
}

static gssize
attempt_write (GcogenIoOperation *operation, GcogenIoCall *call)
{
  const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
  GcogenIo *io = operation->io;
  struct msghdr message = get_message (operation);

  if (operation->first.iov_len == 0 && io->kind != GCOGEN_IO_KIND_DATAGRAM)
    return 0;
  if (io->kind == GCOGEN_IO_KIND_FILE)
    return -EAGAIN;
  if (io->kind == GCOGEN_IO_KIND_PIPE || operation->offset >= 0)
    return write_to_pipe (operation);
  if (message.msg_iovlen == 1)
    return to_result (send (io->fd, operation->first.iov_base, operation->first.iov_len, flags));
  return to_result (sendmsg (io->fd, &message, flags));
}

static Transfer
for_buffer (gconstpointer buffer, gsize size, goffset offset)
{
  return (Transfer) { .buffer = { (gpointer) buffer, size }, .offset = offset };
}

static Transfer
for_vectors (gconstpointer vectors, gsize n_vectors)
{
  return (Transfer) { .vectors = vectors, .n_vectors = n_vectors, .offset = -1 };
}

static inline gssize
move_some (GcogenCoroutine *co, GcogenIo *io, GIOCondition direction, Transfer *transfer,
           GError **error)
{
  gboolean is_read = direction == G_IO_IN;

  g_return_val_if_fail (GCOGEN_IS_IO (io), -1);

  transfer->call = (GcogenIoCall) {
    .direction = direction,
    .failure = is_read
    ? N_("Could not read")
    : N_("Could not write"), .begin = begin, .attempt = is_read ? attempt_read : attempt_write,
         .block = is_read ? read_plainly : write_plainly, .advance = advance,
         .lends_buffer = io->kind == GCOGEN_IO_KIND_STREAM && transfer->buffer.iov_len > 0
                         && transfer->offset < 0,
         .is_immediate =
           transfer->offset >= 0 || (transfer->n_vectors == 0 && transfer->buffer.iov_len == 0),
    };
  return gcogen_io_run (co, io, &transfer->call, error);
}

static inline gboolean
move_all (GcogenCoroutine *co, GcogenIo *io, GIOCondition direction, Transfer *transfer,
          gsize *total, GError **error)
{
  gssize result;

  transfer->is_whole = TRUE;
  result = move_some (co, io, direction, transfer, error);
  if (total != NULL && transfer->call.has_ended)
    *total = transfer->call.total;
  return result >= 0;
}

/**
 * gcogen_io_read: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @buffer: where to put the data
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Reads what there is, after waiting for at least one byte. It fails as gcogen_coroutine_check()
 * does, or with the system's error, and has then taken nothing.
 *
 * Returns: the bytes read, 0 at the end of the stream, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_io_read (GcogenCoroutine *co, GcogenIo *io, gpointer buffer, gsize size, GError **error)
{
  Transfer transfer = for_buffer (buffer, size, -1);

  return move_some (co, io, G_IO_IN, &transfer, error);
}

/**
 * gcogen_io_read_all: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @buffer: where to put the data
 * @size: the bytes in @buffer
 * @bytes_read: (out) (optional): the bytes read, also after a failure
 * @error: a #GError
 *
 * Reads until @buffer is full or the stream has ended.
 *
 * Returns: %TRUE unless it failed; the end of the stream is no failure
 *
 * Since: 1.0
 */
gboolean
gcogen_io_read_all (GcogenCoroutine *co, GcogenIo *io, gpointer buffer, gsize size,
                    gsize *bytes_read, GError **error)
{
  Transfer transfer = for_buffer (buffer, size, -1);

  return move_all (co, io, G_IO_IN, &transfer, bytes_read, error);
}

/**
 * gcogen_io_readv: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @vectors: the buffers to fill, in order
 * @n_vectors: how many there are
 * @error: a #GError
 *
 * Reads what there is into several buffers, after waiting for at least one byte. It fails as
 * gcogen_coroutine_check() does, or with the system's error, and has then taken nothing.
 *
 * Returns: the bytes read, 0 at the end of the stream, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_io_readv (GcogenCoroutine *co, GcogenIo *io, const GInputVector *vectors, gsize n_vectors,
                 GError **error)
{
  Transfer transfer = for_vectors (vectors, n_vectors);

  return move_some (co, io, G_IO_IN, &transfer, error);
}

/**
 * gcogen_io_read_at: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @offset: where in the file to begin
 * @buffer: where to put the data
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Reads up to @size bytes at a place in a file, whose own position stays where it is. It fails as
 * gcogen_coroutine_check() does, or with the system's error.
 *
 * Returns: the bytes read, 0 at the end of the stream, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_io_read_at (GcogenCoroutine *co, GcogenIo *io, goffset offset, gpointer buffer, gsize size,
                   GError **error)
{
  Transfer transfer = for_buffer (buffer, size, offset);

  g_return_val_if_fail (offset >= 0, -1);

  return move_some (co, io, G_IO_IN, &transfer, error);
}

/**
 * gcogen_io_write: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @buffer: the data
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Writes what fits, after waiting for room. If the other end has gone it fails with
 * %G_IO_ERROR_BROKEN_PIPE, and raises no signal.
 *
 * Returns: the bytes written, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_io_write (GcogenCoroutine *co, GcogenIo *io, gconstpointer buffer, gsize size,
                 GError **error)
{
  Transfer transfer = for_buffer (buffer, size, -1);

  return move_some (co, io, G_IO_OUT, &transfer, error);
}

/**
 * gcogen_io_write_all: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @buffer: the data
 * @size: the bytes in @buffer
 * @bytes_written: (out) (optional): the bytes written, also after a failure
 * @error: a #GError
 *
 * Writes all of @buffer, waiting for room as often as it must. It fails as gcogen_coroutine_check()
 * does, or with the system's error. If the other end has gone, that is %G_IO_ERROR_BROKEN_PIPE, and
 * no signal is raised.
 *
 * Returns: whether all was written
 *
 * Since: 1.0
 */
gboolean
gcogen_io_write_all (GcogenCoroutine *co, GcogenIo *io, gconstpointer buffer, gsize size,
                     gsize *bytes_written, GError **error)
{
  Transfer transfer = for_buffer (buffer, size, -1);

  return move_all (co, io, G_IO_OUT, &transfer, bytes_written, error);
}

/**
 * gcogen_io_writev: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @vectors: the buffers to write, in order
 * @n_vectors: how many there are
 * @error: a #GError
 *
 * Writes what fits of several buffers, after waiting for room. It fails as gcogen_coroutine_check()
 * does, or with the system's error. If the other end has gone, that is %G_IO_ERROR_BROKEN_PIPE, and
 * no signal is raised.
 *
 * Returns: the bytes written, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_io_writev (GcogenCoroutine *co, GcogenIo *io, const GOutputVector *vectors, gsize n_vectors,
                  GError **error)
{
  Transfer transfer = for_vectors (vectors, n_vectors);

  return move_some (co, io, G_IO_OUT, &transfer, error);
}

/**
 * gcogen_io_writev_all: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @vectors: the buffers to write, in order
 * @n_vectors: how many there are
 * @bytes_written: (out) (optional): the bytes written, also after a failure
 * @error: a #GError
 *
 * Writes all of any number of buffers, waiting for room as often as it must. It does not change
 * @vectors. It fails as gcogen_coroutine_check() does, or with the system's error. If the other end
 * has gone, that is %G_IO_ERROR_BROKEN_PIPE, and no signal is raised.
 *
 * Returns: whether all was written
 *
 * Since: 1.0
 */
gboolean
gcogen_io_writev_all (GcogenCoroutine *co, GcogenIo *io, const GOutputVector *vectors,
                      gsize n_vectors, gsize *bytes_written, GError **error)
{
  Transfer transfer = for_vectors (vectors, n_vectors);

  return move_all (co, io, G_IO_OUT, &transfer, bytes_written, error);
}

/**
 * gcogen_io_write_all_at: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @offset: where in the file to begin
 * @buffer: the data
 * @size: the bytes in @buffer
 * @bytes_written: (out) (optional): the bytes written, also after a failure
 * @error: a #GError
 *
 * Writes all of @buffer at a place in a file, whose own position stays where it is. It fails as
 * gcogen_coroutine_check() does, or with the system's error.
 *
 * Returns: whether all was written
 *
 * Since: 1.0
 */
gboolean
gcogen_io_write_all_at (GcogenCoroutine *co, GcogenIo *io, goffset offset, gconstpointer buffer,
                        gsize size, gsize *bytes_written, GError **error)
{
  Transfer transfer = for_buffer (buffer, size, offset);

  g_return_val_if_fail (offset >= 0, FALSE);

  return move_all (co, io, G_IO_OUT, &transfer, bytes_written, error);
}

static gssize
attempt_wait (GcogenIoOperation *operation, GcogenIoCall *call)
{
  GPollFD poll = { operation->io->fd, call->direction, 0 };
  gssize result = operation->io->kind == GCOGEN_IO_KIND_FILE ? 1 : to_result (g_poll (&poll, 1, 0));

  return result == 0 ? -EAGAIN : result;
}

/**
 * gcogen_io_wait: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @condition: %G_IO_IN or %G_IO_OUT
 * @error: a #GError
 *
 * Waits until a read, or a write, would not block, for a library that does its own.
 *
 * Returns: %TRUE if the descriptor is ready, has been hung up on, or has an error to report
 *
 * Since: 1.0
 */
gboolean
gcogen_io_wait (GcogenCoroutine *co, GcogenIo *io, GIOCondition condition, GError **error)
{
  GcogenIoCall call = { condition, N_("Could not wait"), .attempt = attempt_wait };

  g_return_val_if_fail (GCOGEN_IS_IO (io), FALSE);
  g_return_val_if_fail (condition == G_IO_IN || condition == G_IO_OUT, FALSE);

  return gcogen_io_run (co, io, &call, error) >= 0;
}
