/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <gcogen/sources/read/gcogen-pump-private.h>
#include <gcogen/sources/read/gcogen-read-private.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* A file that gives less at a time is small, and its worker gets to the end in one go. */
#define LEAST_CACHED_READ ((gssize) 256 * 1024)
/* Cutting more than this, as with a long line, would take too much of a time slice. */
#define MOST_CACHED_TEXT ((gsize) 512 * 1024)

typedef struct
{
  GcogenReader reader;
  GcogenCutter cutter;
  GFile *file;
  int fd;               /* of a local file */
  GInputStream *stream; /* of any other */
  gboolean has_read;
} FileReader;

static void
set_from_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
}

static gboolean
open_file (FileReader *self, GCancellable *cancellable, GError **error)
{
  int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY;

  if (self->reader.is_slow)
    {
      self->stream = (GInputStream *) g_file_read (self->file, cancellable, error);
      return self->stream != NULL;
    }

  /* A named pipe would wait for a writer, and nothing could cancel that. A file that another process
   * has leased refuses such an open; the kernel limits that wait. */
  self->fd = open (g_file_peek_path (self->file), flags | O_NONBLOCK);
  while (self->fd < 0 && (errno == EWOULDBLOCK || errno == EINTR))
    self->fd = open (g_file_peek_path (self->file), flags);
  if (self->fd < 0)
    set_from_errno (error);
  return self->fd >= 0;
}

static void
close_file (FileReader *self)
{
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
  if (self->stream != NULL)
    g_input_stream_close (self->stream, NULL, NULL);
  g_clear_object (&self->stream);
}

static gboolean
wait_for_input (int fd, GCancellable *cancellable, GError **error)
{
  GPollFD fds[2] = { { fd, G_IO_IN } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &fds[1]);

  while (g_poll (fds, can_cancel ? 2 : 1, -1) < 0 && errno == EINTR)
    ;
  if (can_cancel)
    g_cancellable_release_fd (cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static gboolean
is_pipe (int fd)
{
  struct stat status;

  return fstat (fd, &status) == 0 && S_ISFIFO (status.st_mode);
}

/* Returns at most 0 unless the kernel has some at hand. A conversion is too slow to be done here. */
static gssize
read_cached (FileReader *self, gpointer room, gsize size)
{
  gssize n_read = -1;

#ifdef RWF_NOWAIT
  if ((gssize) size >= LEAST_CACHED_READ && self->cutter.length + size <= MOST_CACHED_TEXT
      && !self->reader.is_slow && self->cutter.converter == NULL)
    n_read = preadv2 (self->fd, &(struct iovec){ room, size }, 1, -1, RWF_NOWAIT);
#endif
  self->reader.is_cached = n_read >= LEAST_CACHED_READ;
  return n_read;
}

/* Returns -1, and sets no error, if it has to be called again. */
static gssize
read_local (FileReader *self, gpointer room, gsize size, GCancellable *cancellable, GError **error)
{
  gboolean is_first = !self->has_read;
  gboolean must_not_wait = self->reader.is_cached;
  gssize n_read = read_cached (self, room, size);

  if (n_read > 0 || must_not_wait)
    return n_read > 0 ? n_read : -1;
  if (self->reader.is_slow && !wait_for_input (self->fd, cancellable, error))
    return -1;

  self->has_read = TRUE;
  n_read = read (self->fd, room, size);

  /* A named pipe reads as empty until its first writer has come. */
  if ((n_read < 0 && errno == EAGAIN) || (n_read == 0 && is_first && is_pipe (self->fd)))
    {
      self->reader.is_slow = TRUE;
      return -1;
    }
  if (n_read < 0 && errno != EINTR)
    set_from_errno (error);
  return n_read;
}

static void
read_once (FileReader *self, GcogenBatch *batch, GCancellable *cancellable)
{
  gsize size;
  gpointer room = gcogen_cutter_get_room (&self->cutter, &size);
  gssize n_read = self->stream != NULL
                    ? g_input_stream_read (self->stream, room, size, cancellable, &batch->error)
                    : read_local (self, room, size, cancellable, &batch->error);

  if (n_read >= 0)
    gcogen_cutter_cut (&self->cutter, n_read, batch);
}

static void
file_read (GcogenReader *reader, GcogenBatch *batch, GCancellable *cancellable)
{
  FileReader *self = (FileReader *) reader;

  if (self->fd >= 0 || self->stream != NULL
      || (gcogen_cutter_open (&self->cutter, &batch->error)
          && open_file (self, cancellable, &batch->error)))
    read_once (self, batch, cancellable);

  if (batch->error != NULL)
    {
      g_autofree char *name = g_file_get_parse_name (self->file);

      g_prefix_error (&batch->error, "%s: ", name);
    }
  if (gcogen_batch_is_last (batch))
    close_file (self);
}

static void
file_free (GcogenReader *reader)
{
  FileReader *self = (FileReader *) reader;

  close_file (self);
  gcogen_cutter_clear (&self->cutter);
  g_object_unref (self->file);
  g_free (self);
}

GcogenGenerator *
gcogen_read_file (GFile *file, const GcogenCutter *cutter)
{
  static const GcogenReaderFuncs funcs = { .read = file_read, .free = file_free };
  FileReader *self = g_new (FileReader, 1);

  *self = (FileReader){ { &funcs, !g_file_is_native (file) }, *cutter, g_object_ref (file), -1 };
  return gcogen_pump_new (gcogen_cutter_get_element_type (cutter), &self->reader);
}
