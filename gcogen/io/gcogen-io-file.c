/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Opening, measuring and flushing files, on a thread. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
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

/* Without O_NONBLOCK a named pipe would hold the thread, beyond the reach of a cancellation. */
static gboolean
open_blocking (gpointer data, GCancellable *cancellable, GError **error)
{
  Opening *self = data;
  struct stat status;
  int fd;

  do
    fd = open (self->path, mode_flags[self->mode] | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
  while (fd < 0 && errno == EINTR);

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
  self->io->lanes[0].must_wait =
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
 * allows. A named pipe can be opened for writing only once it has a reader.
 *
 * Returns: (transfer full): the file, or %NULL
 */
GcogenIo *
gcogen_io_open (GcogenCoroutine *co, const char *path, GcogenIoMode mode, GError **error)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  g_autofree Opening *opening = NULL;

  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail ((gsize) mode < G_N_ELEMENTS (mode_flags), NULL);

  if (extra->outer_operation == NULL)
    extra->outer_operation = g_memdup2 (&(Opening){ g_strdup (path), mode, NULL }, sizeof *opening);
  gcogen_await_thread (co, open_blocking, extra->outer_operation, error);
  if (co->awaiting == GCOGEN_AWAITING_SUSPENDED_)
    return NULL;

  opening = g_steal_pointer (&extra->outer_operation);
  g_free (opening->path);
  return opening->io;
}

static gssize
attempt_sync (GcogenLane *lane, GcogenIoCall *call)
{
  return lane->io->kind == GCOGEN_IO_KIND_FILE ? -EAGAIN : 0;
}

static gssize
sync_blocking (GcogenLane *lane)
{
  return fsync (lane->io->fd) == 0 ? 0 : -errno;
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
 */
gboolean
gcogen_io_sync (GcogenCoroutine *co, GcogenIo *io, GError **error)
{
  GcogenIoCall call = { G_IO_OUT, N_("Could not write"), .attempt = attempt_sync,
                                      .block = sync_blocking };

  g_return_val_if_fail (GCOGEN_IS_IO (io), FALSE);

  return gcogen_io_run (co, io, &call, error) >= 0;
}

typedef struct
{
  GcogenIoCall call;
  goffset size;
} Measuring;

static gssize
attempt_measure (GcogenLane *lane, GcogenIoCall *call)
{
  return lane->io->kind == GCOGEN_IO_KIND_FILE ? -EAGAIN : -ENOTSUP;
}

static gssize
measure_blocking (GcogenLane *lane)
{
  struct stat status;

  if (fstat (lane->io->fd, &status) != 0)
    return -errno;
  if (!S_ISREG (status.st_mode))
    return S_ISDIR (status.st_mode) ? -EISDIR : -ENOTSUP;
  lane->offset = status.st_size;
  return 0;
}

static gboolean
keep_size (GcogenLane *lane, GcogenIoCall *call, gsize count)
{
  ((Measuring *) call)->size = lane->offset;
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
