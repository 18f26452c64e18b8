/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/sources/read/gcogen-descriptor-private.h>
#include <gcogen/sources/read/gcogen-read-ahead-private.h>
#include <gcogen/sources/read/gcogen-read-private.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that gives less at a time is small, and its thread gets to the end in one go. */
#define LEAST_CACHED_READ ((gsize) 256 * 1024)
/* Splitting more than this, as with a long line, would take too much of a time slice. */
#define MOST_CACHED_TEXT ((gsize) 512 * 1024)

typedef struct
{
  GcogenBlockingInput input;
  GcogenSplitter splitter;
  GFile *file;
  GcogenDescriptor descriptor; /* of a native file */
  goffset offset;
  GInputStream *stream; /* of any other */
} FileInput;

static gboolean
open_file (FileInput *self, GcogenReadCaller caller, GError **error)
{
  if (self->descriptor.fd >= 0 || self->stream != NULL)
    return TRUE;
  if (!gcogen_splitter_open (&self->splitter, error))
    return FALSE;

  if (self->input.wait == GCOGEN_WAIT_UNBOUNDED)
    {
      self->stream = (GInputStream *) g_file_read (self->file, self->input.cancellable, error);
      return self->stream != NULL;
    }

  self->input.wait = GCOGEN_WAIT_FOR_DISK;
  if (caller != GCOGEN_READ_CALLER_CANNOT_WAIT)
    return gcogen_descriptor_open (&self->descriptor, g_file_peek_path (self->file), error);
  return gcogen_descriptor_open_cached (&self->descriptor, g_file_peek_path (self->file));
}

/* The functions below return how many bytes they have read, and note the end or an error in @batch. */

/* A conversion is too slow to be done by a caller that cannot wait. */
static gsize
read_cached (FileInput *self, char *room, gsize size, GcogenReadBatch *batch)
{
  gssize n_read = -1;

  if (self->splitter.decoder == NULL && self->splitter.text->len + size <= MOST_CACHED_TEXT)
    n_read = gcogen_descriptor_read_cached (&self->descriptor, room, size);

  self->input.wait = n_read == (gssize) size ? GCOGEN_WAIT_UNLIKELY : GCOGEN_WAIT_FOR_DISK;
  batch->is_last = n_read >= 0 && n_read < (gssize) size
                   && gcogen_descriptor_is_local (&self->descriptor)
                   && self->offset + n_read == self->descriptor.size;
  return MAX (n_read, 0);
}

/* A named pipe reads as empty until its first writer has come. */
static gboolean
lacks_writer (FileInput *self)
{
  struct stat status;

  return self->input.wait != GCOGEN_WAIT_UNBOUNDED && fstat (self->descriptor.fd, &status) == 0
         && S_ISFIFO (status.st_mode);
}

/* It reads on after a short read, so that a small file and its end are one batch. */
static gsize
read_waiting (FileInput *self, char *room, gsize size, GcogenReadBatch *batch)
{
  int fd = self->descriptor.fd;
  gssize n_read = 1;
  gsize length = 0;

  while (length < size && n_read != 0)
    if ((n_read = read (fd, room + length, size - length)) >= 0)
      length += n_read;
    else if (errno != EINTR)
      break;

  if ((n_read < 0 && errno == EAGAIN)
      || (n_read == 0 && self->offset + length == 0 && lacks_writer (self)))
    self->input.wait = GCOGEN_WAIT_UNBOUNDED;
  else if (n_read < 0)
    gcogen_set_error_from_errno (&batch->error);
  else
    batch->is_last = n_read == 0;

  if (n_read < 0 && batch->error != NULL && gcogen_is_hung_up_terminal (fd))
    {
      g_clear_error (&batch->error);
      batch->is_last = TRUE;
    }
  return length;
}

static gsize
read_native (FileInput *self, GcogenReadCaller caller, char *room, gsize size,
             GcogenReadBatch *batch)
{
  GPollFD fds[2] = { { self->descriptor.fd, G_IO_IN } };
  gsize length = 0;

  if (self->input.wait == GCOGEN_WAIT_UNBOUNDED)
    return gcogen_blocking_input_poll (&self->input, fds, 2, -1, &batch->error) && fds[0].revents
             ? read_waiting (self, room, size, batch)
             : 0;
  if (caller == GCOGEN_READ_CALLER_CANNOT_WAIT)
    return read_cached (self, room, size, batch);

  if (caller == GCOGEN_READ_CALLER_THREAD && size >= LEAST_CACHED_READ)
    length = read_cached (self, room, size, batch);
  if (length == 0 && !batch->is_last)
    length = read_waiting (self, room, size, batch);

  /* That spares a later close, or the next file, a trip to a thread. */
  if (caller == GCOGEN_READ_CALLER_THREAD || !batch->is_last)
    gcogen_descriptor_examine (&self->descriptor);
  return length;
}

static gsize
read_stream (FileInput *self, char *room, gsize size, GcogenReadBatch *batch)
{
  gssize n_read =
    g_input_stream_read (self->stream, room, size, self->input.cancellable, &batch->error);

  batch->is_last = n_read == 0;
  return MAX (n_read, 0);
}

static void
file_read (GcogenBlockingInput *input, GcogenReadCaller caller, GcogenReadBatch *batch)
{
  FileInput *self = (FileInput *) input;

  if (open_file (self, caller, &batch->error))
    {
      gsize size;
      char *room = gcogen_splitter_get_room (&self->splitter, &size);

      size = self->stream != NULL ? read_stream (self, room, size, batch)
                                  : read_native (self, caller, room, size, batch);
      self->offset += (goffset) size;
      gcogen_splitter_split (&self->splitter, size, batch);
    }
  gcogen_prefix_error_with_file (&batch->error, self->file);
}

static gboolean
file_close (GcogenBlockingInput *input, GcogenReadCaller caller)
{
  FileInput *self = (FileInput *) input;
  gboolean may_wait = caller != GCOGEN_READ_CALLER_CANNOT_WAIT;

  if (self->stream != NULL && may_wait)
    {
      g_input_stream_close (self->stream, NULL, NULL);
      g_clear_object (&self->stream);
    }
  return self->stream == NULL && gcogen_descriptor_close (&self->descriptor, may_wait);
}

static void
file_free (GcogenBlockingInput *input)
{
  FileInput *self = (FileInput *) input;

  gcogen_splitter_clear (&self->splitter);
  g_object_unref (self->file);
  g_free (self);
}

GcogenGenerator *
gcogen_read_file (GFile *file, const GcogenSplitter *splitter)
{
  static const GcogenBlockingInputFuncs funcs = { file_read, file_close, file_free };
  FileInput *self = g_new (FileInput, 1);

  *self = (FileInput) { { &funcs }, *splitter, g_object_ref (file), GCOGEN_DESCRIPTOR_INIT };

  /* Opening a converter may load a module. */
  if (!g_file_is_native (file))
    self->input.wait = GCOGEN_WAIT_UNBOUNDED;
  else
    self->input.wait = splitter->encoding != NULL ? GCOGEN_WAIT_FOR_DISK : GCOGEN_WAIT_UNLIKELY;
  return gcogen_read_ahead_new (gcogen_splitter_get_element_type (splitter), &self->input);
}
