/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The input belongs to the consumer, except during a job. A job puts whole batches in a channel of its
 * own until that is full, and gives the input back by finishing the channel. So there is no lock. */

#include "config.h"

#include <errno.h>
#include <gcogen/base/gcogen-job-pool-private.h>
#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/sources/read/gcogen-read-ahead-private.h>

#define MAX_BATCHES_AHEAD 8
#define MAX_DISK_THREADS 16

/* For when descriptors have run out, so that a cancellable has none. */
#define CANCELLATION_POLL_MS 10

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GType element_type;
  GcogenBlockingInput *input;
  GcogenReadBatch *spare; /* both threads exchange it */

  /* These are the consumer's. */
  GcogenChannel *channel; /* during a job */
  GcogenRun arrived;      /* batches that the channel has lent, and that are yet to be taken */
  GcogenReadBatch *lent;
} GcogenReadAhead;

static GcogenReadBatch *
exchange_spare (GcogenReadAhead *self, GcogenReadBatch *batch)
{
  return __atomic_exchange_n (&self->spare, batch, __ATOMIC_ACQ_REL);
}

static void
recycle (GcogenReadAhead *self, GcogenReadBatch *batch)
{
  gcogen_read_batch_reset (batch);
  batch = exchange_spare (self, batch);
  g_clear_pointer (&batch, gcogen_read_batch_unref);
}

/* Returns NULL if there is nothing to tell. */
static GcogenReadBatch *
read_batch (GcogenReadAhead *self, GcogenReadCaller caller)
{
  GcogenReadBatch *batch =
    exchange_spare (self, NULL) ?: gcogen_read_batch_new (self->element_type);

  self->input->funcs->read (self->input, caller, batch);
  if (self->input->wait == GCOGEN_WAIT_UNBOUNDED)
    batch->flags |= GCOGEN_RUN_FLUSHED;
  if (batch->elements.length > 0 || gcogen_read_batch_is_last (batch))
    return batch;
  recycle (self, batch);
  return NULL;
}

static void
run_job (gpointer data, gpointer unused)
{
  GcogenReadAhead *self = data;
  GcogenChannel *channel = gcogen_channel_ref (self->channel);
  GcogenBlockingInput *input = self->input;
  GcogenWaitKind wait = input->wait;
  gboolean is_over = FALSE;
  gboolean may_go_on = TRUE;

  while (may_go_on && input->wait == wait && !g_cancellable_is_cancelled (input->cancellable))
    {
      GcogenReadBatch *batch = read_batch (self, GCOGEN_READ_CALLER_THREAD);

      if (batch == NULL)
        continue;
      is_over = gcogen_read_batch_is_last (batch);
      may_go_on = !is_over && !gcogen_read_batch_is_large (batch);
      if (!gcogen_channel_put (channel, &batch, 1))
        gcogen_read_batch_unref (batch);
      may_go_on = may_go_on && gcogen_channel_has_room (channel);
    }

  if (is_over || g_cancellable_is_cancelled (input->cancellable))
    input->funcs->close (input, GCOGEN_READ_CALLER_THREAD);
  gcogen_channel_finish (channel, NULL);
  gcogen_channel_unref (channel);
}

static gboolean
start_job (GcogenReadAhead *self, gboolean only_closes, GError **error)
{
  static GcogenJobPool for_disks = GCOGEN_JOB_POOL_INIT (run_job, NULL, MAX_DISK_THREADS);
  static GcogenJobPool unbounded = GCOGEN_JOB_POOL_INIT (run_job, NULL, -1);
  GcogenBlockingInput *input = self->input;

  g_assert (self->channel == NULL);

  if (input->cancellable == NULL)
    input->cancellable = g_cancellable_new ();
  if (only_closes)
    g_cancellable_cancel (input->cancellable);

  self->channel =
    gcogen_channel_new (gcogen_element_type_get (GCOGEN_TYPE_READ_BATCH), NULL, MAX_BATCHES_AHEAD);
  if (!gcogen_job_pool_push (input->wait == GCOGEN_WAIT_UNBOUNDED ? &unbounded : &for_disks, self,
                             error))
    g_clear_pointer (&self->channel, gcogen_channel_unref);
  return self->channel != NULL;
}

static gboolean
end_job (GcogenReadAhead *self, GcogenWaiter *waiter)
{
  if (self->channel != NULL && gcogen_channel_close (self->channel, waiter))
    g_clear_pointer (&self->channel, gcogen_channel_unref);
  return self->channel == NULL;
}

/* Sets `lent`, unless the job has nothing yet or is over. */
static GcogenStatus
receive (GcogenReadAhead *self, GcogenWaiter *waiter, GError **error)
{
  GcogenStatus status = GCOGEN_STATUS_READY;
  GcogenReadBatch **batches;

  if (self->arrived.n_elements == 0)
    status = gcogen_channel_pull (self->channel, waiter, &self->arrived, error);
  if (status == GCOGEN_STATUS_END)
    return end_job (self, waiter) ? GCOGEN_STATUS_READY : GCOGEN_STATUS_PENDING;
  if (status != GCOGEN_STATUS_READY)
    return status;

  batches = self->arrived.elements;
  self->lent = g_steal_pointer (&batches[0]);
  self->arrived = (GcogenRun) { batches + 1, self->arrived.n_elements - 1 };
  return GCOGEN_STATUS_READY;
}

static GcogenStatus
read_ahead_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenReadAhead *self = (GcogenReadAhead *) generator;
  GcogenBlockingInput *input = self->input;
  gboolean may_wait = waiter->is_blocking && !waiter->is_polled;
  GcogenReadCaller caller =
    may_wait ? GCOGEN_READ_CALLER_BLOCKING_PULL : GCOGEN_READ_CALLER_CANNOT_WAIT;
  GcogenStatus status = GCOGEN_STATUS_READY;

  if (self->lent != NULL && gcogen_read_batch_is_last (self->lent))
    return end_job (self, waiter) ? gcogen_read_batch_finish (self->lent, error)
                                  : GCOGEN_STATUS_PENDING;
  if (self->lent != NULL)
    recycle (self, g_steal_pointer (&self->lent));

  if (self->channel == NULL
      && (input->wait == GCOGEN_WAIT_UNLIKELY || (may_wait && input->wait == GCOGEN_WAIT_FOR_DISK)))
    self->lent = read_batch (self, caller);
  else if (self->channel != NULL || start_job (self, FALSE, error))
    status = receive (self, waiter, error);
  else
    status = GCOGEN_STATUS_ERROR;

  if (self->lent == NULL)
    return status;
  if (self->channel == NULL && gcogen_read_batch_is_last (self->lent))
    input->funcs->close (input, caller);
  return gcogen_read_batch_lend (self->lent, run);
}

static gboolean
read_ahead_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenReadAhead *self = (GcogenReadAhead *) generator;
  GcogenBlockingInput *input = self->input;

  if (self->channel != NULL)
    g_cancellable_cancel (input->cancellable);
  while (end_job (self, waiter) && !input->funcs->close (input, GCOGEN_READ_CALLER_CANNOT_WAIT))
    if (!start_job (self, TRUE, NULL))
      input->funcs->close (input, GCOGEN_READ_CALLER_BLOCKING_PULL);
  if (self->channel != NULL)
    return FALSE;

  g_clear_pointer (&self->lent, gcogen_read_batch_unref);
  g_clear_pointer (&self->spare, gcogen_read_batch_unref);
  g_clear_object (&input->cancellable);
  input->funcs->free (input);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenReadAhead, gcogen_read_ahead, read_ahead_pull, read_ahead_close)

GcogenGenerator *
gcogen_read_ahead_new (GType element_type, GcogenBlockingInput *input)
{
  GcogenReadAhead *self = gcogen_base_generator_new (gcogen_read_ahead_get_type (), element_type);

  self->element_type = element_type;
  self->input = input;
  return (GcogenGenerator *) self;
}

gboolean
gcogen_read_ahead_take_start_over (GcogenGenerator *generator)
{
  GcogenReadAhead *self = (GcogenReadAhead *) generator;

  if (G_OBJECT_TYPE (generator) != gcogen_read_ahead_get_type () || self->lent == NULL
      || !self->lent->starts_over)
    return FALSE;
  self->lent->starts_over = FALSE;
  return TRUE;
}

gboolean
gcogen_blocking_input_poll (GcogenBlockingInput *input, GPollFD *fds, guint n_fds, int timeout_ms,
                            GError **error)
{
  gboolean has_fd = g_cancellable_make_pollfd (input->cancellable, &fds[n_fds - 1]);

  if (!has_fd && timeout_ms < 0)
    timeout_ms = CANCELLATION_POLL_MS;
  while (g_poll (fds, has_fd ? n_fds : n_fds - 1, timeout_ms) < 0 && errno == EINTR)
    ;
  if (has_fd)
    g_cancellable_release_fd (input->cancellable);
  return !g_cancellable_set_error_if_cancelled (input->cancellable, error);
}
