/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stream is read with its asynchronous calls, and only on demand: it may be a script's, and it may
 * belong to this thread. */

#include "config.h"

#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>
#include <gcogen/sources/gcogen-call-private.h>
#include <gcogen/sources/read/gcogen-descriptor-private.h>
#include <gcogen/sources/read/gcogen-read-private.h>
#include <glib/gi18n-lib.h>

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenSplitter splitter;
  GInputStream *stream;
  gboolean can_seek;
  GMainContext *context; /* the thread-default one of whoever gave the stream */
  GSubprocess *subprocess;
  GcogenReadBatch *batch;
  GcogenCall call;
  GcogenCall close_call;
} GcogenStreamReader;

static gboolean
begin (GcogenStreamReader *self, GError **error)
{
  if (self->stream == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                           _("The subprocess was started without a pipe for its output"));
      return FALSE;
    }
  self->batch = gcogen_read_batch_new (gcogen_splitter_get_element_type (&self->splitter));
  return gcogen_splitter_open (&self->splitter, error);
}

static GcogenStatus
check_exit (GcogenStreamReader *self, GcogenWaiter *waiter, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  if (gcogen_call_begin (&self->call, waiter))
    g_subprocess_wait_check_async (self->subprocess, GCOGEN_CALL_ARGUMENTS (&self->call));
  result = gcogen_call_poll (&self->call, waiter);
  if (result == NULL)
    return GCOGEN_STATUS_PENDING;
  return g_subprocess_wait_check_finish (self->subprocess, result, error) ? GCOGEN_STATUS_END
                                                                          : GCOGEN_STATUS_ERROR;
}

static GInputStream *
get_base_stream (GInputStream *stream)
{
  while (G_IS_FILTER_INPUT_STREAM (stream))
    stream = g_filter_input_stream_get_base_stream (G_FILTER_INPUT_STREAM (stream));
  return stream;
}

/* GIO has no code for EIO. The "fd" is that of a GUnixInputStream, whose header is not GIO's own. */
static gboolean
is_end_of_terminal (GInputStream *stream, const GError *error)
{
  int fd;

  stream = get_base_stream (stream);
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_FAILED)
      || !g_type_is_a (G_OBJECT_TYPE (stream), g_type_from_name ("GUnixInputStream")))
    return FALSE;

  g_object_get (stream, "fd", &fd, NULL);
  return gcogen_is_hung_up_terminal (fd);
}

static GcogenStatus
stream_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenStreamReader *self = (GcogenStreamReader *) generator;
  g_autoptr (GAsyncResult) result = NULL;
  GcogenReadBatch *batch;
  gssize n_read;

  if (self->batch == NULL && !begin (self, error))
    return GCOGEN_STATUS_ERROR;
  batch = self->batch;
  if (gcogen_read_batch_is_last (batch))
    return batch->error == NULL && self->subprocess != NULL
             ? check_exit (self, waiter, error)
             : gcogen_read_batch_finish (batch, error);

  gcogen_read_batch_reset (batch);
  if (gcogen_call_begin (&self->call, waiter))
    {
      gsize size;
      gpointer room = gcogen_splitter_get_room (&self->splitter, &size);

      g_input_stream_read_async (self->stream, room, size, GCOGEN_CALL_PRIORITY,
                                 GCOGEN_CALL_ARGUMENTS (&self->call));
    }
  result = gcogen_call_poll (&self->call, waiter);
  if (result == NULL)
    return GCOGEN_STATUS_PENDING;

  n_read = g_input_stream_read_finish (self->stream, result, &batch->error);
  batch->is_last = n_read <= 0;
  if (n_read < 0 && is_end_of_terminal (self->stream, batch->error))
    g_clear_error (&batch->error);
  gcogen_splitter_split (&self->splitter, MAX (n_read, 0), batch);
  batch->flags |= GCOGEN_RUN_FLUSHED;
  return gcogen_read_batch_lend (batch, run);
}

/* The owner of a stream that can seek may read it again. If there is no owner, the last unref would
 * close it, and make this thread wait for that. */
static gboolean
must_close (GcogenStreamReader *self)
{
  return self->stream != NULL && !g_input_stream_is_closed (self->stream)
         && !g_input_stream_has_pending (self->stream)
         && (!self->can_seek || g_atomic_int_get (&G_OBJECT (self->stream)->ref_count) == 1);
}

/* A close that is cancelled still closes, but does not wait or read the rest first, as libsoup's would.
 * libsoup also aborts unless the thread-default context is that of the request. */
static void
close_pollable (GcogenStreamReader *self)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  GMainContext *entered = gcogen_context_enter (self->context);

  g_cancellable_cancel (cancellable);
  g_input_stream_close (self->stream, cancellable, NULL);
  gcogen_context_leave (entered);
}

static gboolean
is_pollable (GInputStream *stream)
{
  return G_IS_POLLABLE_INPUT_STREAM (stream)
         && g_pollable_input_stream_can_poll (G_POLLABLE_INPUT_STREAM (stream));
}

/* Any other stream, such as that of a file, may be slow to close. */
static gboolean
close_stream (GcogenStreamReader *self, GcogenWaiter *waiter)
{
  if (must_close (self) && is_pollable (get_base_stream (self->stream)))
    close_pollable (self);
  else if (must_close (self))
    {
      gcogen_call_begin (&self->close_call, waiter);
      g_input_stream_close_async (self->stream, GCOGEN_CALL_PRIORITY,
                                  GCOGEN_CALL_ARGUMENTS (&self->close_call));
    }
  return gcogen_call_close (&self->close_call, waiter);
}

static gboolean
stream_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenStreamReader *self = (GcogenStreamReader *) generator;

  if (!gcogen_call_close (&self->call, waiter) || !close_stream (self, waiter))
    return FALSE;

  gcogen_splitter_clear (&self->splitter);
  g_clear_pointer (&self->batch, gcogen_read_batch_unref);
  g_clear_object (&self->stream);
  g_clear_pointer (&self->context, g_main_context_unref);
  g_clear_object (&self->subprocess);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenStreamReader, gcogen_stream_reader, stream_pull, stream_close)

GcogenGenerator *
gcogen_read_stream (GInputStream *stream, GSubprocess *subprocess, const GcogenSplitter *splitter)
{
  GcogenStreamReader *self = gcogen_base_generator_new (
    gcogen_stream_reader_get_type (), gcogen_splitter_get_element_type (splitter));

  self->splitter = *splitter;
  self->can_seek = G_IS_SEEKABLE (stream) && g_seekable_can_seek (G_SEEKABLE (stream));
  self->context = g_main_context_ref_thread_default ();
  g_set_object (&self->stream, stream);
  g_set_object (&self->subprocess, subprocess);
  return (GcogenGenerator *) self;
}
