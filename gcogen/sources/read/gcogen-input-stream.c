/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A read that must not block only copies what has arrived. If nothing has, it starts a fetch: a waiter
 * that pulls from a main context, where the time slice counts. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <gcogen/sources/gcogen-input-stream.h>
#include <gcogen/sources/gcogen-read.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-input-stream
 * @title: Generators as streams
 * @short_description: Feeding whatever reads a GInputStream
 *
 * gcogen_input_stream_new() hands a generator to libsoup, a parser, a #GConverterInputStream or a
 * #GDataInputStream.
 */

G_DECLARE_FINAL_TYPE (GcogenInputStream, gcogen_input_stream, GCOGEN, INPUT_STREAM, GInputStream)

struct _GcogenInputStream
{
  GInputStream parent_instance;

  GcogenGenerator *blocks;

  /* What has arrived. The error follows the bytes, and every later read gets it. */
  GQueue arrived;
  gsize n_used; /* of the first block */
  gboolean has_ended;
  GError *error;

  /* The fetch, while there is a waiter. */
  GcogenWaiter *waiter;
  GcogenIter iter;
  gsize n_wanted;
};

/* Is ready when a read would not block. */
typedef struct
{
  GSource source;
  GcogenInputStream *stream;
} ReadySource;

typedef struct
{
  gpointer buffer;
  gsize size;
} Read;

static void pollable_iface_init (GPollableInputStreamInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenInputStream, gcogen_input_stream, G_TYPE_INPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_INPUT_STREAM,
                                                      pollable_iface_init))

static gboolean
is_ready (const GcogenInputStream *self)
{
  return self->arrived.length > 0 || self->has_ended;
}

static void
stop_fetch (GcogenInputStream *self)
{
  gcogen_iter_clear (&self->iter);
  g_clear_pointer (&self->waiter, gcogen_waiter_retire);
}

/* Gathers as much as the last read has asked for, while it comes without waiting. */
static void
fetch (gpointer data)
{
  g_autoptr (GcogenInputStream) self = g_object_ref (data);
  g_autoptr (GcogenWaiter) waiter = gcogen_waiter_ref (self->waiter);
  GcogenStatus status;
  gsize length = 0;
  GcogenRun run;

  while ((status = gcogen_iter_pull (&self->iter, waiter, &run, &self->error))
         == GCOGEN_STATUS_READY)
    {
      for (gsize i = 0; i < run.n_elements; i++)
        {
          GBytes *block = ((GBytes **) run.elements)[i];

          length += g_bytes_get_size (block);
          g_queue_push_tail (&self->arrived, g_bytes_ref (block));
        }
      gcogen_iter_advance (&self->iter, run.n_elements);
      if (gcogen_waiter_need_preempt (waiter)
          || (length > 0 && (length >= self->n_wanted || (run.flags & GCOGEN_RUN_FLUSHED))))
        break;
    }

  self->has_ended = status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR;
  if (is_ready (self))
    stop_fetch (self);
  else if (status == GCOGEN_STATUS_READY)
    gcogen_waiter_wake (waiter);
}

/* Unless a read would not block, makes sure that @scheduler is fetching. With no @scheduler, any fetch
 * will do. Tells whether it has started one. */
static gboolean
ensure_fetch (GcogenInputStream *self, GcogenScheduler *scheduler)
{
  if (is_ready (self)
      || (self->waiter != NULL
          && (scheduler == NULL || scheduler == gcogen_waiter_get_scheduler (self->waiter))))
    return FALSE;

  stop_fetch (self);
  gcogen_iter_init (&self->iter, self->blocks);
  self->waiter = gcogen_waiter_new (scheduler, fetch, self);
  gcogen_waiter_wake (self->waiter);
  return TRUE;
}

static gssize
copy_arrived (GcogenInputStream *self, guint8 *buffer, gsize size, GError **error)
{
  gsize n_copied = 0;

  while (n_copied < size && self->arrived.length > 0)
    {
      gsize block_size;
      const guint8 *bytes = g_bytes_get_data (g_queue_peek_head (&self->arrived), &block_size);
      gsize length = MIN (block_size - self->n_used, size - n_copied);

      memcpy (buffer + n_copied, bytes + self->n_used, length);
      n_copied += length;
      self->n_used = (self->n_used + length) % block_size;
      if (self->n_used == 0)
        g_bytes_unref (g_queue_pop_head (&self->arrived));
    }

  if (n_copied > 0 || self->error == NULL)
    return (gssize) n_copied;
  g_propagate_error (error, g_error_copy (self->error));
  return -1;
}

static gboolean
stream_is_readable (GPollableInputStream *stream)
{
  GcogenInputStream *self = GCOGEN_INPUT_STREAM (stream);

  ensure_fetch (self, NULL);
  return is_ready (self);
}

static gssize
stream_read_nonblocking (GPollableInputStream *stream, void *buffer, gsize size, GError **error)
{
  GcogenInputStream *self = GCOGEN_INPUT_STREAM (stream);

  self->n_wanted = size;
  if (stream_is_readable (stream))
    return copy_arrived (self, buffer, size, error);
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK,
                       _("The generator has nothing to read yet"));
  return -1;
}

/* The scheduler's own source may have been prepared already, so a new fetch needs another turn. */
static gboolean
source_prepare (GSource *source, int *timeout)
{
  GcogenInputStream *self = ((ReadySource *) source)->stream;

  if (ensure_fetch (self, gcogen_scheduler_get_for_context (g_source_get_context (source))))
    *timeout = 0;
  return is_ready (self);
}

static gboolean
source_dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  return G_SOURCE_CONTINUE;
}

/* The parent keeps the stream, and calls back when a child is ready. */
static GSource *
stream_create_source (GPollableInputStream *stream, GCancellable *cancellable)
{
  static GSourceFuncs funcs = { .prepare = source_prepare, .dispatch = source_dispatch };
  g_autoptr (GSource) child = g_source_new (&funcs, sizeof (ReadySource));
  GSource *source;

  ((ReadySource *) child)->stream = GCOGEN_INPUT_STREAM (stream);
  source = g_pollable_source_new_full (stream, NULL, cancellable);
  g_source_add_child_source (source, child);
  return source;
}

typedef struct
{
  GcogenInputStream *stream;
  GCancellable *cancellable;
  GError *error;
} BlockingPull;

static void
pull_blocking (gpointer data)
{
  BlockingPull *pull = data;
  GcogenInputStream *self = pull->stream;
  const GValue *value;

  stop_fetch (self);
  if (gcogen_generator_next (self->blocks, &value, pull->cancellable, &pull->error)
      == GCOGEN_STATUS_READY)
    g_queue_push_tail (&self->arrived, g_value_dup_boxed (value));
  else if (!g_error_matches (pull->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
           && !g_error_matches (pull->error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      self->has_ended = TRUE;
      self->error = g_steal_pointer (&pull->error);
    }
}

/* GIO has made the cancellable the thread's current one, so a fiber must not be suspended here. */
static gssize
stream_read (GInputStream *stream, void *buffer, gsize size, GCancellable *cancellable,
             GError **error)
{
  BlockingPull pull = { GCOGEN_INPUT_STREAM (stream), cancellable };

  if (!is_ready (pull.stream))
    gcogen_hop (pull_blocking, &pull);
  if (pull.error == NULL)
    return copy_arrived (pull.stream, buffer, size, error);
  g_propagate_error (error, pull.error);
  return -1;
}

static gboolean
complete_read (GObject *stream, gpointer task)
{
  GcogenInputStream *self = GCOGEN_INPUT_STREAM (stream);
  Read *read = g_task_get_task_data (task);
  GError *error = NULL;
  gssize n_read;

  if (g_task_return_error_if_cancelled (task))
    return G_SOURCE_REMOVE;
  if (!is_ready (self))
    return G_SOURCE_CONTINUE;

  n_read = copy_arrived (self, read->buffer, read->size, &error);
  if (n_read < 0)
    g_task_return_error (task, error);
  else
    g_task_return_int (task, n_read);
  return G_SOURCE_REMOVE;
}

/* GIO's own would lose the bytes of a read that is cancelled just before it calls back. */
static void
stream_read_async (GInputStream *stream, void *buffer, gsize size, int priority,
                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (stream, cancellable, callback, user_data);
  g_autoptr (GSource) source = NULL;

  g_task_set_source_tag (task, stream_read_async);
  g_task_set_priority (task, priority);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, g_memdup2 (&(Read) { buffer, size }, sizeof (Read)), g_free);
  GCOGEN_INPUT_STREAM (stream)->n_wanted = size;
  if (complete_read (G_OBJECT (stream), task) == G_SOURCE_REMOVE)
    return;

  ensure_fetch (GCOGEN_INPUT_STREAM (stream), NULL);
  source = stream_create_source (G_POLLABLE_INPUT_STREAM (stream), cancellable);
  g_task_attach_source (task, source, G_SOURCE_FUNC (complete_read));
}

static gssize
stream_read_finish (GInputStream *stream, GAsyncResult *result, GError **error)
{
  return g_task_propagate_int (G_TASK (result), error);
}

/* The last unref calls this too, so it must not wait. */
static gboolean
stream_close (GInputStream *stream, GCancellable *cancellable, GError **error)
{
  GcogenInputStream *self = GCOGEN_INPUT_STREAM (stream);

  stop_fetch (self);
  self->has_ended = TRUE;
  g_queue_clear_full (&self->arrived, (GDestroyNotify) g_bytes_unref);
  gcogen_generator_start_close (self->blocks);
  return TRUE;
}

static void
on_generator_closed (GObject *generator, GAsyncResult *result, gpointer data)
{
  g_autoptr (GTask) task = data;
  GError *error = NULL;

  if (gcogen_generator_close_finish (GCOGEN_GENERATOR (generator), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
stream_close_async (GInputStream *stream, int priority, GCancellable *cancellable,
                    GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (stream, cancellable, callback, user_data);

  g_task_set_source_tag (task, stream_close_async);
  stream_close (stream, NULL, NULL);
  gcogen_generator_close_async (GCOGEN_INPUT_STREAM (stream)->blocks, cancellable,
                                on_generator_closed, task);
}

static gboolean
stream_close_finish (GInputStream *stream, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
gcogen_input_stream_finalize (GObject *object)
{
  GcogenInputStream *self = GCOGEN_INPUT_STREAM (object);

  g_clear_error (&self->error);
  g_object_unref (self->blocks);

  G_OBJECT_CLASS (gcogen_input_stream_parent_class)->finalize (object);
}

static void
pollable_iface_init (GPollableInputStreamInterface *iface)
{
  iface->is_readable = stream_is_readable;
  iface->create_source = stream_create_source;
  iface->read_nonblocking = stream_read_nonblocking;
}

static void
gcogen_input_stream_class_init (GcogenInputStreamClass *klass)
{
  GInputStreamClass *stream_class = G_INPUT_STREAM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gcogen_input_stream_finalize;
  stream_class->read_fn = stream_read;
  stream_class->read_async = stream_read_async;
  stream_class->read_finish = stream_read_finish;
  stream_class->close_fn = stream_close;
  stream_class->close_async = stream_close_async;
  stream_class->close_finish = stream_close_finish;
}

static void
gcogen_input_stream_init (GcogenInputStream *self)
{
}

/**
 * gcogen_input_stream_new:
 * @generator: a generator of #GBytes, #GcogenView or strings
 *
 * Makes a stream of the elements of @generator, joined with nothing between them. It is a
 * #GPollableInputStream, and its asynchronous calls use no thread. One thread at a time may use it.
 *
 * @generator is pulled only for a read that has found nothing. If it fails, or has elements of another
 * type, each read after the last byte gives that error. A cancelled read loses nothing.
 *
 * The stream takes a reference, and closing or dropping it closes @generator.
 * g_input_stream_close_async() waits for the cleanup; g_input_stream_close() only starts it.
 *
 * Returns: (transfer full): the stream
 *
 * Since: 1.1
 */
GInputStream *
gcogen_input_stream_new (GcogenGenerator *generator)
{
  GcogenInputStream *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), NULL);

  self = g_object_new (gcogen_input_stream_get_type (), NULL);
  self->blocks = gcogen_read_blocks (generator, 0);
  return G_INPUT_STREAM (self);
}
