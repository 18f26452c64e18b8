/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-view.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-consumer-private.h>
#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/consumer/gcogen-stock-private.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/scheduler/gcogen-blocking-private.h>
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
 * elements. That one has a single batch and no generator, so it is neither filled nor closed, and
 * a release frees the batch.
 */

struct _GcogenReader
{
  GObject parent_instance;

  GcogenGenerator *generator;
  GcogenIter iter;            /* started by the first call after a release */
  GcogenOperation *operation; /* the asynchronous fill that is pending */
  guint max_elements;
  guint reach; /* the size of the next batch */
  gboolean is_closing;
  gboolean is_busy;           /* inside a pull, where the generator may run a script */
  gboolean release_when_idle; /* that script has asked for it */

  GcogenStock stock;
  GArray *fds;
};

typedef struct
{
  GcogenReader *reader;
  GcogenStatus (*poll) (GcogenReader *self, GcogenWaiter *waiter, GError **error);
  GTimeSpan timeout;
  GError **error;
  GcogenStatus status;
} Wait;

G_DEFINE_FINAL_TYPE (GcogenReader, gcogen_reader, G_TYPE_OBJECT)

static gsize
count_unused (GcogenReader *self)
{
  return self->stock.length - self->stock.n_used;
}

static void
gcogen_reader_finalize (GObject *object)
{
  GcogenReader *self = GCOGEN_READER (object);

  if (self->generator != NULL)
    gcogen_reader_release (self);
  if (self->stock.type != NULL)
    gcogen_stock_clear (&self->stock);
  g_clear_object (&self->generator);
  g_clear_pointer (&self->fds, g_array_unref);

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
  return GCOGEN_IS_READER (self) && self->stock.type != NULL;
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
 */
GcogenReader *
gcogen_reader_new (GcogenGenerator *generator, guint max_elements)
{
  GcogenReader *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), NULL);

  self = g_object_new (GCOGEN_TYPE_READER, NULL);
  self->generator = g_object_ref (generator);
  gcogen_stock_init (&self->stock,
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

  gcogen_stock_init (&self->stock, type);
  gcogen_stock_copy (&self->stock, elements, n_elements);
  return self;
}

static void
gather (GcogenReader *self, GcogenWaiter *waiter)
{
  GcogenFront *front = self->iter.front;

  front->is_reading_ahead = TRUE;
  gcogen_stock_gather (&self->stock, &self->iter, waiter, self->reach);
  front->is_reading_ahead = FALSE;

  if (self->stock.length == self->reach)
    self->reach = MIN (2 * (gsize) self->reach, self->max_elements);
}

/* Returns GCOGEN_STATUS_READY with nothing unused if the generator has had to give way. */
static GcogenStatus
poll_fill (GcogenReader *self, GcogenWaiter *waiter, GError **error)
{
  GcogenIter *iter = &self->iter;
  GcogenStatus status;

  if (count_unused (self) > 0 && !gcogen_front_is_closing (iter->front))
    return GCOGEN_STATUS_READY;

  gcogen_stock_empty (&self->stock);
  /* The waiter may be another than last time, and only a whole pull tells the producer so. */
  iter->direct = NULL;
  status = gcogen_iter_poll (iter, waiter);
  if (status == GCOGEN_STATUS_READY && iter->cursor < iter->limit)
    gather (self, waiter);
  else if (status == GCOGEN_STATUS_ERROR)
    gcogen_iter_take_error (iter, error);
  return status;
}

static GcogenStatus
poll_close (GcogenReader *self, GcogenWaiter *waiter, GError **error)
{
  gcogen_stock_empty (&self->stock);
  self->is_closing = TRUE;
  return gcogen_front_close_from (&self->iter, waiter) ? GCOGEN_STATUS_END : GCOGEN_STATUS_PENDING;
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
      gcogen_front_take_error (&(GcogenIter){ .problem = GCOGEN_PROBLEM_PENDING }, error);
      return FALSE;
    }
  if (self->iter.front == NULL)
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

static void
run_wait (gpointer data)
{
  Wait *wait = data;
  GcogenReader *self = wait->reader;
  GcogenSlice *slice = &gcogen_thread_get ()->blocking;
  GcogenWaiter *waiter = gcogen_iter_get_waiter (&self->iter);
  gint64 now = g_get_monotonic_time ();
  gint64 deadline =
    wait->timeout < 0 || wait->timeout > G_MAXINT64 - now ? G_MAXINT64 : now + wait->timeout;
  GError *failure = NULL;

  waiter->is_polled = wait->timeout == 0;
  for (;;)
    {
      waiter->is_stuck = FALSE;
      if (gcogen_slice_is_raised (slice))
        gcogen_blocking_renew (slice, waiter);

      wait->status = wait->poll (self, waiter, wait->error);
      if (wait->status != GCOGEN_STATUS_PENDING && !has_given_way (self, wait->status))
        return;
      if (wait->status == GCOGEN_STATUS_PENDING
          && !gcogen_blocking_wait_until (waiter, deadline, &failure))
        break;
      if (g_get_monotonic_time () >= deadline)
        {
          /* There is more to do, so another event loop must not go to sleep. */
          gcogen_waiter_wake (waiter);
          break;
        }
    }

  wait->status = failure != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_PENDING;
  if (failure != NULL)
    g_propagate_error (wait->error, failure);
}

static GcogenStatus
wait_for (Wait *wait)
{
  if (!begin (wait->reader, wait->error))
    return GCOGEN_STATUS_ERROR;

  wait->reader->is_busy = TRUE;
  gcogen_hop (run_wait, wait);
  become_idle (wait->reader);
  return wait->status;
}

/**
 * gcogen_reader_fill:
 * @self: a reader
 * @timeout: the most microseconds to wait, or -1 for no limit
 * @error: a #GError
 *
 * Takes the next batch, unless some of the last is unused. It blocks as a #GcogenIter does in plain
 * code. A limit lets an interpreter look at its signals; and with 0 and gcogen_reader_query(), an
 * event loop that is not GLib's can do the waiting.
 *
 * Returns: %GCOGEN_STATUS_READY if there are elements, %GCOGEN_STATUS_PENDING if the time is up,
 *   %GCOGEN_STATUS_END or %GCOGEN_STATUS_ERROR
 */
GcogenStatus
gcogen_reader_fill (GcogenReader *self, GTimeSpan timeout, GError **error)
{
  g_return_val_if_fail (is_reader (self), GCOGEN_STATUS_ERROR);

  return wait_for (&(Wait){ self, poll_fill, timeout, error });
}

/**
 * gcogen_reader_close:
 * @self: a reader
 * @timeout: the most microseconds to wait, or -1 for no limit
 * @error: a #GError
 *
 * Closes the generator, and waits for its cleanup as gcogen_reader_fill() waits for elements.
 *
 * Returns: %GCOGEN_STATUS_END once the cleanup has run, %GCOGEN_STATUS_PENDING if the time is up, or
 *   %GCOGEN_STATUS_ERROR
 */
GcogenStatus
gcogen_reader_close (GcogenReader *self, GTimeSpan timeout, GError **error)
{
  g_return_val_if_fail (is_reader (self), GCOGEN_STATUS_ERROR);

  return wait_for (&(Wait){ self, poll_close, timeout, error });
}

/**
 * gcogen_reader_query:
 * @self: a reader whose last fill or close has run out of time
 * @n_fds: (out): where to put how many descriptors there are
 * @timeout_ms: (out): where to put the most milliseconds to wait, or -1
 *
 * Tells what another event loop is to wait for, before it makes that call again.
 *
 * Returns: (array length=n_fds) (transfer none): the descriptors, until the next call
 */
const GPollFD *
gcogen_reader_query (GcogenReader *self, gsize *n_fds, int *timeout_ms)
{
  *n_fds = 0;
  *timeout_ms = 0;
  g_return_val_if_fail (is_reader (self), NULL);

  if (self->fds == NULL)
    self->fds = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  if (self->iter.waiter != NULL)
    *timeout_ms = gcogen_blocking_query (self->iter.waiter, self->fds);
  *n_fds = *timeout_ms != 0 ? self->fds->len : 0;
  return (gconstpointer) self->fds->data;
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
  while (has_given_way (self, *status) && !gcogen_consumer_must_give_way (operation));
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
      if (!gcogen_front_claim (&self->iter, NULL))
        gcogen_iter_take_error (&self->iter, &operation->error);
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
 */
const GValue *
gcogen_reader_get_values (GcogenReader *self, gsize *n_values)
{
  *n_values = 0;
  g_return_val_if_fail (has_batch (self), NULL);

  return gcogen_stock_get_script_values (&self->stock, n_values);
}

/**
 * gcogen_reader_get_packed:
 * @self: a reader of numbers
 * @length: (out): where to put how many bytes there are
 *
 * Shows the unused elements of the batch as they lie in a C array, for a typed array to be made of.
 *
 * Returns: (array length=length) (transfer none): the bytes, until the next fill or the release
 */
const guint8 *
gcogen_reader_get_packed (GcogenReader *self, gsize *length)
{
  *length = 0;
  g_return_val_if_fail (has_batch (self) && self->stock.type->is_plain, NULL);

  *length = count_unused (self) * self->stock.type->size;
  return gcogen_stock_get_unused (&self->stock).elements;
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
 */
const guint8 *
gcogen_reader_get_joined (GcogenReader *self, guint8 terminator, gsize *length)
{
  *length = 0;
  g_return_val_if_fail (has_batch (self) && self->stock.text != NULL, NULL);

  return gcogen_stock_get_joined (&self->stock, terminator, length);
}

/**
 * gcogen_reader_advance:
 * @self: a reader
 * @n_used: how many of the unused elements; more counts as all
 *
 * Marks elements as used, so that they do not come again.
 *
 * Returns: how many it has marked
 */
gsize
gcogen_reader_advance (GcogenReader *self, gsize n_used)
{
  g_return_val_if_fail (has_batch (self), 0);

  n_used = MIN (n_used, count_unused (self));
  self->stock.n_used += n_used;
  return n_used;
}

/**
 * gcogen_reader_release:
 * @self: a reader
 *
 * Gives the unused elements back, for the generator's next consumer. A pending fill fails with
 * %G_IO_ERROR_CANCELLED. The reader may be filled again. Dropping the last reference releases it too.
 */
void
gcogen_reader_release (GcogenReader *self)
{
  GcogenIter *iter;

  g_return_if_fail (has_batch (self));

  if (self->generator == NULL)
    gcogen_stock_empty (&self->stock);

  iter = &self->iter;
  self->release_when_idle = self->is_busy;
  if (self->is_busy || iter->front == NULL)
    return;

  if (self->operation != NULL)
    gcogen_waiter_wake (g_steal_pointer (&self->operation)->waiter);
  if (self->is_closing)
    gcogen_front_stop_waiting (iter->front, iter->waiter);
  self->is_closing = FALSE;

  gcogen_front_give_back (iter, gcogen_stock_get_unused (&self->stock));
  gcogen_iter_clear (iter);
  gcogen_stock_empty (&self->stock);
}
