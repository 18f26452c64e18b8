/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* An operator packs the elements into blocks, and a loop writes those. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/operators/gcogen-endings.h>
#include <gcogen/operators/gcogen-operator-private.h>
#include <glib/gi18n-lib.h>

#define BLOCK_BYTES 65536

typedef struct
{
  char *terminator;
  GString *block;
} Packer;

typedef struct
{
  GcogenGenerator *blocks;
  GOutputStream *stream;
  GAsyncResult *pulled; /* owns the block that is being written */
  gint64 n_written;
} Splice;

typedef struct
{
  GOutputStream *stream;
  GCancellable *cancellable;
  GError **error;
  GBytes *block;
  gboolean ok;

  /* For a write that a fiber awaits. */
  GcogenCoroutine *co;
  GCancellable *causes[2]; /* the caller's and the coroutine's */
  gulong handlers[2];
  GCancellable *either;
  GAsyncResult *result;
} Writer;

static void
append_element (GString *block, GType type, gconstpointer element)
{
  GcogenView view = gcogen_view_of_element (type, element, 0, G_MAXSSIZE);

  if (view.length > 0)
    g_string_append_len (block, view.data, (gssize) view.length);
}

static GcogenStatus
pack_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Packer *packer = self->state;
  const GcogenElementType *type = self->callback.argument_type;
  GString *block = packer->block != NULL ? packer->block : (packer->block = g_string_new (NULL));
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);

  while (run->n_elements > 0)
    {
      gsize done = 0;

      for (; done < MIN (run->n_elements, GCOGEN_OPERATOR_STEP) && block->len < BLOCK_BYTES; done++)
        {
          append_element (block, type->gtype, (guint8 *) run->elements + done * type->size);
          g_string_append (block, packer->terminator);
        }
      gcogen_operator_use (self->sources, run, done);
      if (block->len >= BLOCK_BYTES || !gcogen_operator_read_on (self->sources, run))
        run->n_elements = 0;
    }

  if (block->len == 0
      || (status == GCOGEN_STATUS_READY && block->len < BLOCK_BYTES
          && (run->flags & GCOGEN_RUN_FLUSHED) == 0 && !gcogen_waiter_need_preempt (waiter)))
    return status;

  *(GBytes **) gcogen_operator_get_slots (self) =
    g_string_free_to_bytes (g_steal_pointer (&packer->block));
  return gcogen_operator_lend_slots (self, run, 1);
}

static gboolean
pack_close (GcogenOperator *self, GcogenWaiter *waiter)
{
  Packer *packer = self->state;

  if (packer->block != NULL)
    g_string_free (packer->block, TRUE);
  g_free (packer->terminator);
  return TRUE;
}

static GcogenGenerator *
pack (GcogenGenerator *source, const char *terminator)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Packer), pack_pull, pack_close };
  GcogenOperator *self =
    gcogen_operator_new (&funcs, gcogen_element_type_get (G_TYPE_BYTES), source, 1);
  GType type = self->sources->element_type->gtype;

  gcogen_operator_set_callback (self, NULL, NULL, NULL, NULL);
  ((Packer *) self->state)->terminator = g_strdup (terminator != NULL ? terminator : "");
  if (!gcogen_type_holds_bytes (type))
    gcogen_operator_fail (
      self,
      g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("Only strings, bytes and views can be written, not elements of type %s"),
                      g_type_name (type)));
  return (GcogenGenerator *) self;
}

static void
write_blocking (gpointer data)
{
  Writer *self = data;
  gsize length;
  gconstpointer bytes = g_bytes_get_data (self->block, &length);

  self->ok =
    g_output_stream_write_all (self->stream, bytes, length, NULL, self->cancellable, self->error);
}

static void
begin_write (gpointer data)
{
  Writer *self = data;
  gsize length;
  gconstpointer bytes = g_bytes_get_data (self->block, &length);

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
  g_output_stream_write_all_async (self->stream, bytes, length, G_PRIORITY_DEFAULT_IDLE,
                                   self->either, GCOGEN_CALLBACK (self->co));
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
 * The blocking twin of gcogen_generator_splice_async(). In a fiber it suspends, for writes too.
 *
 * Returns: the number of bytes written, or -1 with an error
 */
gint64
gcogen_generator_splice (GcogenGenerator *self, GOutputStream *stream, const char *terminator,
                         GCancellable *cancellable, GError **error)
{
  g_autoptr (GcogenGenerator) blocks = NULL;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  Writer writer = { stream, cancellable, error, .ok = TRUE };
  GError *failure = NULL;
  gint64 n_written = 0;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && G_IS_OUTPUT_STREAM (stream), -1);

  writer.co = (GcogenCoroutine *) gcogen_coro_get_current (gcogen_thread_get ());
  blocks = pack (self, terminator);
  gcogen_iter_init (&iter, blocks);
  gcogen_iter_set_cancellable (&iter, cancellable);
  while (gcogen_iter_next_bytes (&iter, &writer.block, &failure) && write_block (&writer))
    n_written += (gint64) g_bytes_get_size (writer.block);

  if (failure != NULL)
    g_propagate_error (error, failure);
  return writer.ok && failure == NULL ? n_written : -1;
}

static void
free_splice (gpointer data)
{
  Splice *self = data;

  g_clear_object (&self->blocks);
  g_clear_object (&self->pulled);
  g_object_unref (self->stream);
  g_free (self);
}

static void
complete (GTask *task, GError *error)
{
  Splice *self = g_task_get_task_data (task);

  gcogen_generator_start_close (self->blocks);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

static void on_pulled (GObject *blocks, GAsyncResult *result, gpointer task);

static void
on_written (GObject *stream, GAsyncResult *result, gpointer task)
{
  Splice *self = g_task_get_task_data (task);
  GError *error = NULL;
  gsize n_written = 0;

  g_output_stream_write_all_finish (self->stream, result, &n_written, &error);
  self->n_written += (gint64) n_written;
  g_clear_object (&self->pulled);
  if (error != NULL)
    complete (task, error);
  else
    gcogen_generator_next_async (self->blocks, g_task_get_cancellable (task), on_pulled, task);
}

static void
on_pulled (GObject *blocks, GAsyncResult *result, gpointer task)
{
  Splice *self = g_task_get_task_data (task);
  GError *error = NULL;
  const GValue *value;
  gconstpointer data;
  gsize length;

  if (gcogen_generator_next_finish (self->blocks, result, &value, &error) != GCOGEN_STATUS_READY)
    {
      complete (task, error);
      return;
    }

  self->pulled = g_object_ref (result);
  data = g_bytes_get_data (g_value_get_boxed (value), &length);
  g_output_stream_write_all_async (self->stream, data, length, g_task_get_priority (task),
                                   g_task_get_cancellable (task), on_written, task);
}

/**
 * gcogen_generator_splice_async:
 * @self: a generator of strings, #GBytes or #GcogenView
 * @stream: where to write
 * @terminator: (nullable): what to write after each element, such as a newline
 * @cancellable: (nullable): a cancellable
 * @callback: (scope async) (closure user_data): what to call when it is over
 * @user_data: its data
 *
 * Writes the elements to @stream, many in one write, but never holds one back while @self waits.
 * The elements before an error are written. @stream is neither flushed nor closed.
 */
void
gcogen_generator_splice_async (GcogenGenerator *self, GOutputStream *stream, const char *terminator,
                               GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  Splice *splice;
  GTask *task;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self) && G_IS_OUTPUT_STREAM (stream));

  splice = g_new0 (Splice, 1);
  splice->blocks = pack (self, terminator);
  splice->stream = g_object_ref (stream);

  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_source_tag (task, gcogen_generator_splice_async);
  g_task_set_priority (task, G_PRIORITY_DEFAULT_IDLE);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, splice, free_splice);
  gcogen_generator_next_async (splice->blocks, cancellable, on_pulled, task);
}

/**
 * gcogen_generator_splice_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_splice_async().
 *
 * Returns: the number of bytes written, or -1 with an error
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
