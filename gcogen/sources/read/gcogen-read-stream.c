/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A stream is read with its asynchronous calls, and only on demand: it may be a script's, it may
 * belong to this thread, and its owner may go on with it after the close. */

#include "config.h"

#include <gcogen/sources/gcogen-call-private.h>
#include <gcogen/sources/gcogen-source-private.h>
#include <gcogen/sources/read/gcogen-read-private.h>
#include <glib/gi18n-lib.h>

typedef struct
{
  GcogenCutter cutter;
  GInputStream *stream;
  GSubprocess *subprocess;
  GcogenBatch *batch;
  GcogenCall call;
} StreamReader;

static gboolean
begin (StreamReader *self, GError **error)
{
  if (self->stream == NULL)
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                           _("The subprocess was started without a pipe for its output"));
      return FALSE;
    }
  self->batch = gcogen_batch_new (gcogen_cutter_get_element_type (&self->cutter));
  return gcogen_cutter_open (&self->cutter, error);
}

static GcogenStatus
check_exit (StreamReader *self, GcogenWaiter *waiter, GError **error)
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

static GcogenStatus
stream_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  StreamReader *self = state;
  g_autoptr (GAsyncResult) result = NULL;
  gssize n_read;

  if (self->batch == NULL && !begin (self, error))
    return GCOGEN_STATUS_ERROR;
  if (gcogen_batch_is_last (self->batch))
    return self->batch->error == NULL && self->subprocess != NULL
             ? check_exit (self, waiter, error)
             : gcogen_batch_finish (self->batch, error);

  gcogen_batch_reset (self->batch);
  if (gcogen_call_begin (&self->call, waiter))
    {
      gsize size;
      gpointer room = gcogen_cutter_get_room (&self->cutter, &size);

      g_input_stream_read_async (self->stream, room, size, GCOGEN_CALL_PRIORITY,
                                 GCOGEN_CALL_ARGUMENTS (&self->call));
    }
  result = gcogen_call_poll (&self->call, waiter);
  if (result == NULL)
    return GCOGEN_STATUS_PENDING;

  n_read = g_input_stream_read_finish (self->stream, result, error);
  if (n_read < 0)
    return GCOGEN_STATUS_ERROR;
  gcogen_cutter_cut (&self->cutter, n_read, self->batch);
  *run = self->batch->run;
  run->flags |= GCOGEN_RUN_FLUSHED;
  return GCOGEN_STATUS_READY;
}

static gboolean
stream_close (gpointer state, GcogenWaiter *waiter)
{
  StreamReader *self = state;

  if (!gcogen_call_close (&self->call, waiter))
    return FALSE;

  gcogen_cutter_clear (&self->cutter);
  g_clear_pointer (&self->batch, gcogen_batch_free);
  g_clear_object (&self->stream);
  g_clear_object (&self->subprocess);
  return TRUE;
}

GcogenGenerator *
gcogen_read_stream (GInputStream *stream, GSubprocess *subprocess, const GcogenCutter *cutter)
{
  static const GcogenSourceFuncs funcs = { sizeof (StreamReader), stream_pull, stream_close };
  StreamReader reader = { *cutter };

  g_set_object (&reader.stream, stream);
  g_set_object (&reader.subprocess, subprocess);
  return gcogen_source_new (gcogen_cutter_get_element_type (cutter), &funcs, &reader);
}
