/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An operator packs the elements into blocks, and a loop writes those. The asynchronous call is that
 * loop in a task. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/coroutine/gcogen-task.h>
#include <gcogen/operators/gather/gcogen-endings-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <glib/gi18n-lib.h>

#define BLOCK_BYTES 65536

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenIter source;
  const GcogenElementType *type;
  char *terminator;
  GString *block;
  GcogenView lent;
  GError *error; /* comes after the block */
} GcogenPacker;

typedef struct
{
  GOutputStream *stream;
  GCancellable *cancellable;
  GError **error;
  GcogenView block;
  gboolean ok;

  /* For a write that a fiber awaits. */
  GcogenCoroutine *co;
  GCancellable *causes[2]; /* the caller's and the coroutine's */
  gulong handlers[2];
  GCancellable *either;
  GAsyncResult *result;
} Writer;

typedef struct
{
  GOutputStream *stream;
  char *terminator;
  gint64 n_written;
  GError *error;
} Splice;

static void
append_run (GcogenPacker *self, GcogenRun *run)
{
  gsize count = MIN (run->n_elements, GCOGEN_INPUT_STEP);
  gsize terminator_length = strlen (self->terminator);
  gsize done = 0;

  for (; done < count && self->block->len < BLOCK_BYTES; done++)
    {
      GcogenView view = gcogen_view_of_element (
        self->type->gtype, (guint8 *) run->elements + done * self->type->size, 0, G_MAXSSIZE);

      if (view.length > 0)
        g_string_append_len (self->block, view.data, (gssize) view.length);
      if (terminator_length > 0)
        g_string_append_len (self->block, self->terminator, (gssize) terminator_length);
    }
  gcogen_run_use (run, &self->source, done);
}

static GcogenStatus
packer_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenPacker *self = (GcogenPacker *) generator;
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  GcogenStatus status;

  if (self->error != NULL)
    return gcogen_end_with (&self->error, error);

  g_string_truncate (self->block, 0);
  do
    if ((status = gcogen_iter_pull (&self->source, waiter, run, &self->error))
        == GCOGEN_STATUS_READY)
      append_run (self, run);
  while (status == GCOGEN_STATUS_READY && self->block->len < BLOCK_BYTES
         && gcogen_run_may_go_on (run, slice));

  if (self->block->len == 0 && status == GCOGEN_STATUS_PENDING)
    return status;
  if (self->block->len == 0)
    return status == GCOGEN_STATUS_READY ? gcogen_run_lend_nothing (run)
                                         : gcogen_end_with (&self->error, error);
  self->lent = (GcogenView) { self->block->str, self->block->len };
  *run = (GcogenRun) { &self->lent, 1 };
  return GCOGEN_STATUS_READY;
}

static gboolean
packer_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenPacker *self = (GcogenPacker *) generator;

  if (self->block != NULL)
    g_string_free (g_steal_pointer (&self->block), TRUE);
  g_clear_pointer (&self->terminator, g_free);
  g_clear_error (&self->error);
  return gcogen_iter_close (&self->source, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenPacker, gcogen_packer, packer_pull, packer_close)

static GcogenPacker *
packer_new (GcogenGenerator *source, const char *terminator)
{
  GcogenPacker *self = gcogen_base_generator_new (gcogen_packer_get_type (), GCOGEN_TYPE_VIEW);
  GType type = gcogen_generator_get_element_type (source);

  gcogen_iter_init (&self->source, source);
  self->type = gcogen_element_type_get (type);
  self->terminator = g_strdup (terminator != NULL ? terminator : "");
  self->block = g_string_new (NULL);
  if (!gcogen_type_holds_bytes (type))
    g_set_error (&self->error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _("Only strings, bytes and views can be written, not elements of type %s"),
                   g_type_name (type));
  return self;
}

static void
write_blocking (gpointer data)
{
  Writer *self = data;

  self->ok = g_output_stream_write_all (self->stream, self->block.data, self->block.length, NULL,
                                        self->cancellable, self->error);
}

static void
begin_write (gpointer data)
{
  Writer *self = data;

  self->either = g_cancellable_new ();
  self->causes[0] = self->cancellable;
  self->causes[1] = gcogen_coroutine_get_cancellable (self->co);
  for (gsize i = 0; i < G_N_ELEMENTS (self->causes); i++)
    {
      if (self->causes[i] != NULL)
        self->handlers[i] = g_signal_connect_data (
          self->causes[i], "cancelled", G_CALLBACK (g_cancellable_cancel),
          g_object_ref (self->either), (GClosureNotify) g_object_unref, G_CONNECT_SWAPPED);
      if (g_cancellable_is_cancelled (self->causes[i]))
        g_cancellable_cancel (self->either);
    }
  g_output_stream_write_all_async (self->stream, self->block.data, self->block.length,
                                   G_PRIORITY_DEFAULT_IDLE, self->either,
                                   GCOGEN_CALLBACK (self->co));
}

static void
finish_write (gpointer data)
{
  Writer *self = data;
  g_autoptr (GError) failure = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (self->causes); i++)
    g_clear_signal_handler (&self->handlers[i], self->causes[i]);
  g_clear_object (&self->either);

  self->ok = g_output_stream_write_all_finish (self->stream, self->result, NULL, &failure);
  /* To the stream, a deadline looks like a cancellation. */
  if (!self->ok
      && (!g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
          || gcogen_coroutine_check (self->co, self->error)))
    g_propagate_error (self->error, g_steal_pointer (&failure));
}

static gboolean
write_block (Writer *self)
{
  if (self->co == NULL)
    write_blocking (self);
  else
    {
      gcogen_hop (begin_write, self);
      self->result = gcogen_await (self->co);
      gcogen_hop (finish_write, self);
    }
  return self->ok;
}

/**
 * gcogen_generator_splice:
 * @self: a generator of strings, #GBytes or #GcogenView
 * @stream: where to write
 * @terminator: (nullable): what to write after each element, such as a newline
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Writes the elements to @stream, many in one write, but never holds one back while @self waits.
 * The elements before an error are written. @stream is neither flushed nor closed, and @self is closed.
 *
 * It blocks; in a fiber it suspends, for writes too.
 *
 * Returns: the number of bytes written; or -1, with the error of @self or of @stream
 *
 * Since: 1.0
 */
gint64
gcogen_generator_splice (GcogenGenerator *self, GOutputStream *stream, const char *terminator,
                         GCancellable *cancellable, GError **error)
{
  g_autoptr (GcogenGenerator) blocks = NULL;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  GError *failure = NULL;
  Writer writer = { stream, cancellable, &failure, .ok = TRUE };
  gint64 n_written = 0;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && G_IS_OUTPUT_STREAM (stream), -1);

  writer.co = (GcogenCoroutine *) gcogen_coro_get_current (gcogen_thread_get ());
  blocks = (GcogenGenerator *) packer_new (self, terminator);
  gcogen_iter_init (&iter, blocks);
  gcogen_iter_set_cancellable (&iter, cancellable);
  while (gcogen_iter_next_view (&iter, &writer.block, &failure) && write_block (&writer))
    n_written += (gint64) writer.block.length;
  if (!writer.ok)
    {
      gcogen_iter_stop_early (&iter, blocks, cancellable);
      gcogen_iter_next_view (&iter, &writer.block, NULL);
    }

  if (failure == NULL)
    return n_written;
  g_propagate_error (error, failure);
  return -1;
}

static void
free_splice (gpointer data)
{
  Splice *self = data;

  g_object_unref (self->stream);
  g_free (self->terminator);
  g_free (self);
}

static gboolean
run_splice (GcogenCoroutine *co, gpointer task, GError **error)
{
  Splice *self = g_task_get_task_data (task);

  self->n_written =
    gcogen_generator_splice (g_task_get_source_object (task), self->stream, self->terminator,
                             g_task_get_cancellable (task), &self->error);
  return TRUE;
}

/* The fiber never runs if its scheduler has shut down. */
static void
complete_splice (gpointer task)
{
  Splice *self = g_task_get_task_data (task);

  if (self->n_written < 0 && self->error == NULL)
    gcogen_coro_set_cancelled (&self->error);
  if (self->error != NULL)
    g_task_return_error (task, g_steal_pointer (&self->error));
  else
    g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

/**
 * gcogen_generator_splice_async:
 * @self: a generator of strings, #GBytes or #GcogenView
 * @stream: where to write
 * @terminator: (nullable): what to write after each element, such as a newline
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over, on the thread-default
 *   context
 * @user_data: its data
 *
 * Writes the elements to @stream, many in one write, but never holds one back while @self waits.
 * The elements before an error are written. @stream is neither flushed nor closed, and @self is closed.
 *
 * Since: 1.0
 */
void
gcogen_generator_splice_async (GcogenGenerator *self, GOutputStream *stream, const char *terminator,
                               GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  Splice *splice;
  GTask *task;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self) && G_IS_OUTPUT_STREAM (stream));

  splice = g_new (Splice, 1);
  *splice = (Splice) { g_object_ref (stream), g_strdup (terminator), -1 };

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, gcogen_generator_splice_async);
  g_task_set_priority (task, G_PRIORITY_DEFAULT_IDLE);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, splice, free_splice);
  gcogen_task_unref (gcogen_task_spawn (NULL, GCOGEN_FIBER (run_splice, task, complete_splice)));
}

/**
 * gcogen_generator_splice_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_splice_async().
 *
 * Returns: the number of bytes written, or -1 with the error of @self or of the stream
 *
 * Since: 1.0
 */
gint64
gcogen_generator_splice_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), -1);
  g_return_val_if_fail (g_async_result_is_tagged (result, gcogen_generator_splice_async), -1);

  if (!g_task_propagate_boolean (G_TASK (result), error))
    return -1;
  return ((Splice *) g_task_get_task_data (G_TASK (result)))->n_written;
}
