/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/consumer/gcogen-value-batch-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-reader
 * @title: GcogenReader
 * @short_description: What a language's own loops are built on
 *
 * A reader takes elements a batch at a time, and gives back those that its loop has not used. Fill it,
 * get the batch, advance past what you use, and release it as the loop ends.
 *
 * From a fill until the release it is the generator's one consumer. One thread at a time may use it.
 *
 * A chunk, an emission, a reply and a finished batch also give a reader, for its ways of showing
 * elements. That one has a single batch and no generator, so it is not filled, and
 * a release frees the batch.
 */

struct _GcogenReader
{
  GObject parent_instance;

  GcogenGenerator *generator;
  GcogenIter iter;            /* started by the first call after a release */
  GcogenOperation *operation; /* the asynchronous fill that is pending */
  guint max_elements;
  guint reach;                /* the size of the next batch */
  gboolean is_busy;           /* inside a pull, where the generator may run a script */
  gboolean release_when_idle; /* that script has asked for it */

  GcogenValueBatch batch;
};

typedef struct
{
  GcogenReader *reader;
  GTimeSpan timeout;
  GError **error;
  GcogenStatus status;
} Wait;

G_DEFINE_FINAL_TYPE (GcogenReader, gcogen_reader, G_TYPE_OBJECT)

static gsize
count_unused (GcogenReader *self)
{
  return self->batch.array.length - self->batch.n_used;
}

static void
gcogen_reader_finalize (GObject *object)
{
  GcogenReader *self = GCOGEN_READER (object);

  if (self->generator != NULL)
    gcogen_reader_release (self);
  if (self->batch.array.type != NULL)
    gcogen_value_batch_clear (&self->batch);
  g_clear_object (&self->generator);

  G_OBJECT_CLASS (gcogen_reader_parent_class)->finalize (object);
}

static void
gcogen_reader_class_init (GcogenReaderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_reader_finalize;
}

static void
gcogen_reader_init (GcogenReader *self)
{
}

static gboolean
has_batch (GcogenReader *self)
{
  return GCOGEN_IS_READER (self) && self->batch.array.type != NULL;
}

static gboolean
is_reader (GcogenReader *self)
{
  return GCOGEN_IS_READER (self) && self->generator != NULL;
}

/**
 * gcogen_reader_new:
 * @generator: a generator
 * @max_elements: the most elements in a batch. With 0, batches start at one element and double up to
 *   #GCOGEN_DEFAULT_BATCH_SIZE, so that a short loop does not run the producer far ahead.
 *
 * Makes a reader, which keeps a reference to @generator.
 *
 * Returns: (transfer full): the reader
 *
 * Since: 1.0
 */
GcogenReader *
gcogen_reader_new (GcogenGenerator *generator, guint max_elements)
{
  GcogenReader *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), NULL);

  self = g_object_new (GCOGEN_TYPE_READER, NULL);
  self->generator = g_object_ref (generator);
  gcogen_value_batch_init (&self->batch,
                           gcogen_element_type_get (gcogen_generator_get_element_type (generator)));
  self->max_elements = max_elements > 0 ? max_elements : GCOGEN_DEFAULT_BATCH_SIZE;
  self->reach = MAX (max_elements, 1);
  return self;
}

GcogenReader *
gcogen_reader_new_for_elements (const GcogenElementType *type, gconstpointer elements,
                                gsize n_elements)
{
  GcogenReader *self = g_object_new (GCOGEN_TYPE_READER, NULL);

  gcogen_value_batch_init (&self->batch, type);
  gcogen_value_batch_copy (&self->batch, elements, n_elements);
  return self;
}

static void
gather (GcogenReader *self, GcogenWaiter *waiter)
{
  gcogen_value_batch_gather (&self->batch, &self->iter, waiter, self->reach);

  if (self->batch.array.length == self->reach)
    self->reach = MIN (2 * (gsize) self->reach, self->max_elements);
}

/* Returns GCOGEN_STATUS_READY with nothing unused if the generator has had to give way. Between fills
 * the consumer rests, so that any thread may fill next, and no close waits for it. */
static GcogenStatus
poll_fill (GcogenReader *self, GcogenWaiter *waiter, GError **error)
{
  GcogenConsumer *consumer = gcogen_iter_get_consumer (&self->iter);
  GcogenStatus status;

  if (count_unused (self) > 0 && !gcogen_state_is_refusing (consumer->state))
    return GCOGEN_STATUS_READY;

  gcogen_value_batch_empty (&self->batch);
  status = gcogen_consumer_poll (consumer, waiter);
  if (status == GCOGEN_STATUS_READY && consumer->cursor < consumer->limit)
    gather (self, waiter);
  else if (status == GCOGEN_STATUS_ERROR)
    gcogen_consumer_take_error (consumer, error);
  gcogen_consumer_rest (consumer);
  return status;
}

static gboolean
has_given_way (GcogenReader *self, GcogenStatus status)
{
  return status == GCOGEN_STATUS_READY && count_unused (self) == 0;
}

static gboolean
begin (GcogenReader *self, GError **error)
{
  if (self->operation != NULL || self->is_busy)
    {
      gcogen_consumer_take_error (&(GcogenConsumer) { .problem = GCOGEN_PROBLEM_PENDING }, error);
      return FALSE;
    }
  if (gcogen_iter_get_element_type (&self->iter) == NULL)
    gcogen_iter_init (&self->iter, self->generator);
  return TRUE;
}

static void
become_idle (GcogenReader *self)
{
  self->is_busy = FALSE;
  if (self->release_when_idle)
    gcogen_reader_release (self);
}

static GcogenPoll
poll_wait (gpointer data, GcogenWaiter *waiter)
{
  Wait *wait = data;

  wait->status = poll_fill (wait->reader, waiter, wait->error);
  return wait->status == GCOGEN_STATUS_PENDING        ? GCOGEN_POLL_PENDING
         : has_given_way (wait->reader, wait->status) ? GCOGEN_POLL_AGAIN
                                                      : GCOGEN_POLL_DONE;
}

static void
run_wait (gpointer data)
{
  Wait *wait = data;
  GcogenWaiter *waiter = gcogen_iter_get_waiter (&wait->reader->iter);
  gint64 now = g_get_monotonic_time ();
  gint64 deadline =
    wait->timeout < 0 || wait->timeout > G_MAXINT64 - now ? G_MAXINT64 : now + wait->timeout;
  GError *failure = NULL;

  waiter->is_polled = wait->timeout == 0;
  if (!gcogen_wait (waiter, poll_wait, wait, deadline, NULL, &failure))
    wait->status = failure != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_PENDING;
  if (failure != NULL)
    g_propagate_error (wait->error, failure);
}

/**
 * gcogen_reader_fill:
 * @self: a reader
 * @timeout: the most microseconds to wait, or -1 for no limit
 * @error: a #GError
 *
 * Takes the next batch, unless some of the last is unused. It blocks as a #GcogenIter does in plain
 * code. A limit lets an interpreter look at its signals.
 *
 * Returns: %GCOGEN_STATUS_READY if there are elements, %GCOGEN_STATUS_PENDING if the time is up,
 *   %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_reader_fill (GcogenReader *self, GTimeSpan timeout, GError **error)
{
  Wait wait = { self, timeout, error };

  g_return_val_if_fail (is_reader (self), GCOGEN_STATUS_ERROR);

  if (!begin (self, error))
    return GCOGEN_STATUS_ERROR;
  self->is_busy = TRUE;
  gcogen_hop (run_wait, &wait);
  become_idle (self);
  return wait.status;
}

static gboolean
poll_operation (GcogenOperation *operation)
{
  GcogenReader *self = operation->source;
  GcogenStatus *status = operation->data;

  if (self->operation != operation)
    {
      g_set_error_literal (&operation->error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                           _("The reader has been released"));
      return TRUE;
    }

  self->is_busy = TRUE;
  do
    *status = poll_fill (self, operation->waiter, &operation->error);
  while (has_given_way (self, *status) && !gcogen_pull_operation_must_give_way (operation));
  if (has_given_way (self, *status))
    *status = GCOGEN_STATUS_PENDING;
  become_idle (self);
  return *status != GCOGEN_STATUS_PENDING;
}

static void
stop_operation (GcogenOperation *operation)
{
  GcogenReader *self = operation->source;

  if (self->operation == operation)
    self->operation = NULL;
}

/**
 * gcogen_reader_fill_async:
 * @self: a reader
 * @cancellable: (nullable): a cancellable
 * @callback: what to call when there are elements, the end or an error
 * @user_data: its data
 *
 * Takes the next batch, unless some of the last is unused, on the thread-default context.
 *
 * Since: 1.0
 */
void
gcogen_reader_fill_async (GcogenReader *self, GCancellable *cancellable,
                          GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (GcogenStatus), poll_operation,
                                              stop_operation };
  GcogenOperation *operation;

  g_return_if_fail (is_reader (self));

  operation =
    gcogen_operation_new (&funcs, self, gcogen_reader_fill_async, cancellable, callback, user_data);
  if (begin (self, &operation->error))
    {
      self->operation = operation;
      if (!gcogen_consumer_claim (gcogen_iter_get_consumer (&self->iter)))
        gcogen_consumer_take_error (gcogen_iter_get_consumer (&self->iter), &operation->error);
    }
  gcogen_operation_start (operation);
}

/**
 * gcogen_reader_fill_finish:
 * @self: a reader
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_reader_fill_async().
 *
 * Returns: %GCOGEN_STATUS_READY, %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_reader_fill_finish (GcogenReader *self, GAsyncResult *result, GError **error)
{
  const GcogenStatus *status;

  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_reader_fill_async),
                        GCOGEN_STATUS_ERROR);

  status = gcogen_operation_finish (result, error);
  return status != NULL ? *status : GCOGEN_STATUS_ERROR;
}

/**
 * gcogen_reader_get_values:
 * @self: a reader
 * @n_values: (out): where to put how many there are
 *
 * Shows the unused elements of the batch. A string that is not UTF-8 is shown as a #GcogenView,
 * because it would make a binding lose the whole array, or crash.
 *
 * Returns: (array length=n_values) (transfer none): the elements, until the next fill or the release
 *
 * Since: 1.0
 */
const GValue *
gcogen_reader_get_values (GcogenReader *self, gsize *n_values)
{
  *n_values = 0;
  g_return_val_if_fail (has_batch (self), NULL);

  return gcogen_value_batch_get_script_values (&self->batch, n_values);
}

/**
 * gcogen_reader_get_packed:
 * @self: a reader of numbers
 * @length: (out): where to put how many bytes there are
 *
 * Shows the unused elements of the batch as they lie in a C array, for a typed array to be made of.
 *
 * Returns: (array length=length) (transfer none): the bytes, until the next fill or the release
 *
 * Since: 1.0
 */
const guint8 *
gcogen_reader_get_packed (GcogenReader *self, gsize *length)
{
  *length = 0;
  g_return_val_if_fail (has_batch (self) && self->batch.array.type->is_plain, NULL);

  *length = count_unused (self) * self->batch.array.type->size;
  return gcogen_value_batch_get_unused (&self->batch).elements;
}

/**
 * gcogen_reader_get_joined:
 * @self: a reader of strings or of #GcogenView
 * @terminator: the byte to put after each
 * @length: (out): where to put how many bytes there are
 *
 * Shows the unused elements of the batch end to end, for a script to split in one call.
 *
 * Returns: (array length=length) (transfer none): the bytes, until the next call; none if an element
 *   is a null pointer or holds @terminator
 *
 * Since: 1.0
 */
const guint8 *
gcogen_reader_get_joined (GcogenReader *self, guint8 terminator, gsize *length)
{
  *length = 0;
  g_return_val_if_fail (has_batch (self) && gcogen_type_holds_bytes (self->batch.array.type->gtype),
                        NULL);

  return gcogen_value_batch_get_joined (&self->batch, terminator, length);
}

/**
 * gcogen_reader_advance:
 * @self: a reader
 * @n_used: how many of the unused elements; more counts as all
 *
 * Marks elements as used, so that they do not come again.
 *
 * Returns: how many it has marked
 *
 * Since: 1.0
 */
gsize
gcogen_reader_advance (GcogenReader *self, gsize n_used)
{
  g_return_val_if_fail (has_batch (self), 0);

  n_used = MIN (n_used, count_unused (self));
  self->batch.n_used += n_used;
  return n_used;
}

/**
 * gcogen_reader_release:
 * @self: a reader
 *
 * Gives the unused elements back, for the generator's next consumer. A pending fill fails with
 * %G_IO_ERROR_CANCELLED. The reader may be filled again. Dropping the last reference releases it too.
 *
 * Since: 1.0
 */
void
gcogen_reader_release (GcogenReader *self)
{
  GcogenIter *iter;

  g_return_if_fail (has_batch (self));

  if (self->generator == NULL)
    gcogen_value_batch_empty (&self->batch);

  iter = &self->iter;
  self->release_when_idle = self->is_busy;
  if (self->is_busy || gcogen_iter_get_element_type (iter) == NULL)
    return;

  if (self->operation != NULL)
    gcogen_waiter_wake (g_steal_pointer (&self->operation)->waiter);
  gcogen_consumer_give_back (gcogen_iter_get_consumer (iter),
                             gcogen_value_batch_get_unused (&self->batch));
  gcogen_iter_clear (iter);
  gcogen_value_batch_empty (&self->batch);
}
