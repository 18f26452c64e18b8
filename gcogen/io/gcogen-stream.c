/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/io/gcogen-stream.h>

/**
 * SECTION:gcogen-stream
 * @title: Awaiting streams
 * @short_description: Reading and writing any GIO stream from a coroutine
 *
 * These await a stream's asynchronous calls, so they work with TLS, GVfs and converters. The calls
 * rank below GTK's redraws, and a stream that a script implements runs on the thread's own stack.
 * For a plain socket or pipe, #GcogenIo is faster.
 */

#define PRIORITY G_PRIORITY_DEFAULT_IDLE

typedef enum
{
  READ,
  WRITE,
  WRITE_ALL,
} Verb;

typedef struct
{
  GcogenCoroutine *co;
  Verb verb;
  gpointer stream;
  gpointer buffer;
  gsize size;
  gsize *bytes_written;

  GAsyncResult *result;
  gssize count;
  GError *error;
} Call;

static void
begin (gpointer data)
{
  Call *call = data;
  GcogenCoroutine *co = call->co;

  if (call->verb == READ)
    g_input_stream_read_async (call->stream, call->buffer, call->size, PRIORITY, GCOGEN_ASYNC (co));
  else if (call->verb == WRITE)
    g_output_stream_write_async (call->stream, call->buffer, call->size, PRIORITY,
                                 GCOGEN_ASYNC (co));
  else
    g_output_stream_write_all_async (call->stream, call->buffer, call->size, PRIORITY,
                                     GCOGEN_ASYNC (co));
}

static void
finish (gpointer data)
{
  Call *call = data;

  if (call->verb == READ)
    call->count = g_input_stream_read_finish (call->stream, call->result, &call->error);
  else if (call->verb == WRITE)
    call->count = g_output_stream_write_finish (call->stream, call->result, &call->error);
  else if (!g_output_stream_write_all_finish (call->stream, call->result, call->bytes_written,
                                              &call->error))
    call->count = -1;
}

static gssize
await_call (Call *call, GError **error)
{
  if (call->co->awaiting != GCOGEN_AWAITING_RESUMED_)
    {
      if (call->bytes_written != NULL)
        *call->bytes_written = 0;
      if (!gcogen_coroutine_check (call->co, error))
        return -1;
      gcogen_hop (begin, call);
    }

  call->result = gcogen_await (call->co);
  if (call->result == NULL)
    return -1;
  gcogen_hop (finish, call);

  /* To the stream, a timeout looks like a cancellation. */
  if (g_error_matches (call->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
      && !gcogen_coroutine_check (call->co, error))
    g_clear_error (&call->error);
  if (call->error != NULL)
    g_propagate_error (error, call->error);
  return call->count;
}

/**
 * gcogen_stream_read: (skip)
 * @co: the calling coroutine
 * @stream: a stream
 * @buffer: where to put the data
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Reads what there is from @stream, by awaiting g_input_stream_read_async(). It fails as
 * gcogen_coroutine_check() does, or with the stream's error; a call that has completed keeps its
 * result.
 *
 * Returns: the bytes read, 0 at the end of the stream, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_stream_read (GcogenCoroutine *co, GInputStream *stream, gpointer buffer, gsize size,
                    GError **error)
{
  g_return_val_if_fail (G_IS_INPUT_STREAM (stream) && buffer != NULL, -1);

  return await_call (&(Call) { co, READ, stream, buffer, size }, error);
}

/**
 * gcogen_stream_write: (skip)
 * @co: the calling coroutine
 * @stream: a stream
 * @buffer: the data
 * @size: the bytes in @buffer
 * @error: a #GError
 *
 * Writes what fits to @stream, by awaiting g_output_stream_write_async(). It fails as
 * gcogen_coroutine_check() does, or with the stream's error; a call that has completed keeps its
 * result.
 *
 * Returns: the bytes written, or -1
 *
 * Since: 1.0
 */
gssize
gcogen_stream_write (GcogenCoroutine *co, GOutputStream *stream, gconstpointer buffer, gsize size,
                     GError **error)
{
  g_return_val_if_fail (G_IS_OUTPUT_STREAM (stream) && buffer != NULL, -1);

  return await_call (&(Call) { co, WRITE, stream, (gpointer) buffer, size }, error);
}

/**
 * gcogen_stream_write_all: (skip)
 * @co: the calling coroutine
 * @stream: a stream
 * @buffer: the data
 * @size: the bytes in @buffer
 * @bytes_written: (out) (optional): the bytes written, also after a failure
 * @error: a #GError
 *
 * Writes all of @buffer to @stream, by awaiting g_output_stream_write_all_async(). It fails as
 * gcogen_coroutine_check() does, or with the stream's error; a call that has completed keeps its
 * result.
 *
 * Returns: whether all was written
 *
 * Since: 1.0
 */
gboolean
gcogen_stream_write_all (GcogenCoroutine *co, GOutputStream *stream, gconstpointer buffer,
                         gsize size, gsize *bytes_written, GError **error)
{
  Call call = { co, WRITE_ALL, stream, (gpointer) buffer, size, bytes_written };

  g_return_val_if_fail (G_IS_OUTPUT_STREAM (stream) && buffer != NULL, FALSE);

  return await_call (&call, error) >= 0;
}
