/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Opening, measuring, flushing and closing files, on a thread. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/io/gcogen-close-private.h>
#include <gcogen/io/gcogen-io-private.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct
{
  char *path;
  GcogenIoMode mode;
  GcogenIo *io;
} Opening;

static const int mode_flags[] = {
  [GCOGEN_IO_MODE_READ] = O_RDONLY,
  [GCOGEN_IO_MODE_TRUNCATE] = O_WRONLY | O_CREAT | O_TRUNC,
  [GCOGEN_IO_MODE_APPEND] = O_WRONLY | O_CREAT | O_APPEND,
  [GCOGEN_IO_MODE_UPDATE] = O_RDWR | O_CREAT,
};

#define LONGEST_PAUSE (20 * G_TIME_SPAN_MILLISECOND)

/* Without O_NONBLOCK a named pipe, or another process's lease, would hold the thread beyond the reach
 * of a cancellation. With it, the kernel asks for the lease back and answers EWOULDBLOCK. */
static int
open_when_possible (const Opening *self, GCancellable *cancellable)
{
  for (gulong pause = 100;; pause = MIN (2 * pause, LONGEST_PAUSE))
    {
      gboolean expects_descriptors = gcogen_count_background_closes () > 0;
      int fd = open (self->path, mode_flags[self->mode] | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);

      if (fd >= 0
          || !(errno == EINTR || errno == EWOULDBLOCK || (errno == EMFILE && expects_descriptors)))
        return fd;
      g_usleep (pause);
      if (g_cancellable_is_cancelled (cancellable))
        return -1;
    }
}

static gboolean
open_blocking (gpointer data, GCancellable *cancellable, GError **error)
{
  Opening *self = data;
  int fd = open_when_possible (self, cancellable);
  struct stat status;

  if (fd < 0 && g_cancellable_is_cancelled (cancellable))
    return TRUE;
  if (fd < 0)
    {
      int code = errno;
      g_autofree char *name = g_filename_display_name (self->path);

      g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
                   _("Could not open “%s”: %s"), name, g_strerror (code));
      return FALSE;
    }

  self->io = gcogen_io_new_for_fd (fd, error);
  if (self->io == NULL)
    return FALSE;

  self->io->name = g_filename_display_name (self->path);
  /* A named pipe that has had no writer yet reads as if it had ended. */
  self->io->operations[0].must_wait =
    self->mode == GCOGEN_IO_MODE_READ && fstat (fd, &status) == 0 && S_ISFIFO (status.st_mode);
  return TRUE;
}

/**
 * gcogen_io_open: (skip)
 * @co: the calling coroutine
 * @path: (type filename): a local file
 * @mode: what to open it for
 * @error: a #GError
 *
 * Opens a file, without blocking the scheduler. A new file gets the permissions that the umask
 * allows. A named pipe can be opened for writing only once it has a reader. If another process has a
 * lease on the file, as a file server may, this waits until it is given up.
 *
 * Returns: (transfer full): the file, or %NULL
 *
 * Since: 1.0
 */
GcogenIo *
gcogen_io_open (GcogenCoroutine *co, const char *path, GcogenIoMode mode, GError **error)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  g_autofree Opening *opening = NULL;
  gboolean ok;

  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail ((gsize) mode < G_N_ELEMENTS (mode_flags), NULL);

  if (extra->outer_operation == NULL)
    extra->outer_operation =
      g_memdup2 (&(Opening) { g_strdup (path), mode, NULL }, sizeof *opening);
  ok = gcogen_await_thread (co, open_blocking, extra->outer_operation, error);
  if (co->awaiting == GCOGEN_AWAITING_SUSPENDED_)
    return NULL;

  opening = g_steal_pointer (&extra->outer_operation);
  g_free (opening->path);
  /* The thread has given up, and does not know why it was asked to. */
  if (ok && opening->io == NULL)
    gcogen_coroutine_check (co, error);
  return opening->io;
}

/* A file goes to the thread. With anything else there is nothing to wait for. */
static gssize
attempt_sync (GcogenIoOperation *operation, GcogenIoCall *call)
{
  return operation->io->kind == GCOGEN_IO_KIND_FILE ? -EAGAIN : 0;
}

static gssize
sync_blocking (GcogenIoOperation *operation)
{
  return fsync (operation->io->fd) == 0 ? 0 : -errno;
}

/**
 * gcogen_io_sync: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @error: a #GError
 *
 * Waits until what was written to a file is on the disk. Some file systems report a full disk only
 * now. For a socket or a pipe there is nothing to do.
 *
 * Returns: whether the data is safe
 *
 * Since: 1.0
 */
gboolean
gcogen_io_sync (GcogenCoroutine *co, GcogenIo *io, GError **error)
{
  GcogenIoCall call = { G_IO_OUT, N_("Could not write"), .attempt = attempt_sync,
                                     .block = sync_blocking };

  g_return_val_if_fail (GCOGEN_IS_IO (io), FALSE);

  return gcogen_io_run (co, io, &call, error) >= 0;
}

static gssize
close_blocking (GcogenIoOperation *operation)
{
  GcogenIo *io = operation->io;
  int fd = -1;

  g_mutex_lock (&io->lock);
  g_atomic_int_set (&io->is_closed, TRUE);
  if (io->operations[0].owner == NULL)
    {
      fd = io->fd;
      io->fd = -1;
    }
  g_mutex_unlock (&io->lock);

  /* Linux has closed the descriptor even after EINTR. */
  return fd < 0 || close (fd) == 0 || errno == EINTR ? 0 : -errno;
}

/**
 * gcogen_io_await_close: (skip)
 * @co: the calling coroutine
 * @io: an I/O object
 * @error: a #GError
 *
 * Closes @io, and waits until a file's descriptor is closed: its locks are then released, and it can
 * be executed. A network file system may report a failed write only now. This counts as a write, so it
 * cannot overlap one. A read that is under way is not waited for, and keeps the descriptor open.
 *
 * Whatever this returns, @io is closed at least as by gcogen_io_close().
 *
 * Returns: %FALSE if the system has reported an error, or the wait has failed
 *
 * Since: 1.1
 */
gboolean
gcogen_io_await_close (GcogenCoroutine *co, GcogenIo *io, GError **error)
{
  GcogenIoCall call = { G_IO_OUT, N_("Could not close"), .attempt = attempt_sync,
                                     .block = close_blocking };
  g_autoptr (GcogenIo) kept = NULL;
  gssize result;

  g_return_val_if_fail (GCOGEN_IS_IO (io), FALSE);

  kept = g_object_ref (io);
  result = gcogen_io_run (co, kept, &call, error);
  if (call.has_ended)
    gcogen_io_close (kept);
  return result >= 0;
}

typedef struct
{
  GcogenIoCall call;
  goffset size;
} Measuring;

static gssize
attempt_measure (GcogenIoOperation *operation, GcogenIoCall *call)
{
  return operation->io->kind == GCOGEN_IO_KIND_FILE ? -EAGAIN : -ENOTSUP;
}

static gssize
measure_blocking (GcogenIoOperation *operation)
{
  struct stat status;

  if (fstat (operation->io->fd, &status) != 0)
    return -errno;
  if (!S_ISREG (status.st_mode))
    return S_ISDIR (status.st_mode) ? -EISDIR : -ENOTSUP;
  operation->offset = status.st_size;
  return 0;
}

static gboolean
keep_size (GcogenIoOperation *operation, GcogenIoCall *call, gsize count)
{
  ((Measuring *) call)->size = operation->offset;
  return FALSE;
}

/**
 * gcogen_io_query_size: (skip)
 * @co: the calling coroutine
 * @io: a regular file
 * @error: a #GError
 *
 * Finds how long the open file is now, whatever has become of its name. This counts as a read, so it
 * cannot overlap one.
 *
 * Returns: the bytes in the file, or -1
 *
 * Since: 1.0
 */
goffset
gcogen_io_query_size (GcogenCoroutine *co, GcogenIo *io, GError **error)
{
  const char *failure = N_("Could not find the size");
  Measuring measuring = { { G_IO_IN, failure, .attempt = attempt_measure, .block = measure_blocking,
                            .advance = keep_size } };

  g_return_val_if_fail (GCOGEN_IS_IO (io), -1);

  return gcogen_io_run (co, io, &measuring.call, error) >= 0 ? measuring.size : -1;
}
