/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>
#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/scheduler/gcogen-waiter-private.h>
#include <gcogen/sources/gcogen-source-private.h>
#include <gcogen/sources/read/gcogen-pump-private.h>

#define MAX_BATCHES_AHEAD 4
#define MAX_DISK_THREADS 16

/* Shared by the generator and its worker, which may outlive it. */
typedef struct
{
  GType element_type;
  GcogenReader *reader; /* the worker's while that runs; NULL once freed */
  GCancellable *cancellable;
  GcogenBatch *lent;

  GMutex lock;
  GQueue ready;
  GQueue spare;
  GcogenWaiter *waiter;
  gboolean is_queued; /* a job that finds this unset was given up, for lack of a thread */
  gboolean is_running;
  gboolean is_paused;
  gboolean is_over; /* the last batch has been read */
  gboolean is_closing;
} Pump;

static void
free_batches (GQueue *batches)
{
  while (batches->head != NULL)
    gcogen_batch_free (g_queue_pop_head_link (batches)->data);
}

static void
pump_clear (gpointer data)
{
  Pump *self = data;

  free_batches (&self->ready);
  free_batches (&self->spare);
  g_clear_pointer (&self->lent, gcogen_batch_free);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_clear_object (&self->cancellable);
  g_mutex_clear (&self->lock);
}

/* The functions from here to start_worker() are called under the lock, and some let go of it. */

static gboolean
may_read (const Pump *self, guint max_ready)
{
  return !self->is_over && !self->is_paused && !self->is_closing && self->ready.length < max_ready;
}

static void
read_batch (Pump *self)
{
  GList *spare = g_queue_pop_head_link (&self->spare);
  GcogenBatch *batch = spare != NULL ? spare->data : gcogen_batch_new (self->element_type);

  g_mutex_unlock (&self->lock);
  self->reader->funcs->read (self->reader, batch, self->cancellable);
  if (self->reader->is_slow)
    batch->run.flags |= GCOGEN_RUN_FLUSHED;
  g_mutex_lock (&self->lock);

  g_queue_push_tail_link (&self->ready, &batch->link);
  self->is_over = gcogen_batch_is_last (batch);
  self->is_paused = batch->pauses;
}

static void
free_reader (Pump *self)
{
  GcogenReader *reader = g_steal_pointer (&self->reader);

  g_mutex_unlock (&self->lock);
  reader->funcs->free (reader);
  g_mutex_lock (&self->lock);
}

static void
wake (Pump *self)
{
  GcogenWaiter *waiter = g_steal_pointer (&self->waiter);

  if (waiter == NULL)
    return;
  g_mutex_unlock (&self->lock);
  gcogen_waiter_wake (waiter);
  gcogen_waiter_unref (waiter);
  g_mutex_lock (&self->lock);
}

static void
work (Pump *self, gboolean may_be_slow)
{
  while (may_read (self, MAX_BATCHES_AHEAD) && (may_be_slow || !self->reader->is_slow)
         && !self->reader->is_cached)
    {
      wake (self);
      read_batch (self);
    }
  if (self->is_closing)
    free_reader (self);
  self->is_running = FALSE;
  wake (self);
}

static void
run_worker (gpointer data, gpointer is_slow_pool)
{
  Pump *self = data;

  g_mutex_lock (&self->lock);
  if (self->is_queued)
    {
      self->is_queued = FALSE;
      work (self, is_slow_pool != NULL);
    }
  g_mutex_unlock (&self->lock);
  g_atomic_rc_box_release_full (self, pump_clear);
}

/* If no thread can start, a job for the disk still gets its turn on one that is there. */
static void
start_worker (Pump *self, GError **error)
{
  static GcogenJobPool pools[] = { GCOGEN_JOB_POOL_INIT (run_worker, NULL, MAX_DISK_THREADS),
                                   GCOGEN_JOB_POOL_INIT (run_worker, GINT_TO_POINTER (TRUE), -1) };

  if (self->cancellable == NULL)
    self->cancellable = g_cancellable_new ();

  self->is_running = self->is_queued =
    gcogen_job_pool_push (&pools[self->reader->is_slow], g_atomic_rc_box_acquire (self), error);
  if (!self->is_running)
    g_atomic_rc_box_release (self);
}

/* Returns the next batch; or NULL if @waiter has to wait for it, or with an error. */
static GcogenBatch *
exchange (Pump *self, GcogenBatch *used, GcogenWaiter *waiter, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GList *link;

  if (used != NULL)
    {
      if (used->pauses)
        self->is_paused = FALSE;
      used->pauses = FALSE;
      g_queue_push_head_link (&self->spare, &used->link);
    }

  if (!self->is_running
      && (self->reader->is_cached
          || (waiter->is_blocking && !waiter->is_polled && !self->reader->is_slow)))
    {
      if (may_read (self, 1))
        read_batch (self);
    }
  else if (!self->is_running && may_read (self, MAX_BATCHES_AHEAD / 2 + 1))
    start_worker (self, self->ready.length == 0 ? error : NULL);

  link = g_queue_pop_head_link (&self->ready);
  gcogen_waiter_set (&self->waiter, link == NULL ? waiter : NULL);
  return link != NULL ? link->data : NULL;
}

static GcogenStatus
pump_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Pump *self = *(Pump **) state;
  GcogenBatch *used = self->lent;

  if (used != NULL && gcogen_batch_is_last (used))
    return gcogen_batch_finish (used, error);

  if (used != NULL && used->pauses && self->reader->funcs->consult != NULL
      && !self->reader->funcs->consult (self->reader, waiter))
    return GCOGEN_STATUS_READY;

  if (used != NULL)
    gcogen_batch_reset (used);
  self->lent = exchange (self, used, waiter, error);
  if (self->lent == NULL)
    return *error != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_PENDING;
  *run = self->lent->run;
  return GCOGEN_STATUS_READY;
}

static void
begin_close (Pump *self)
{
  if (self->reader->funcs->dismiss != NULL)
    self->reader->funcs->dismiss (self->reader);

  g_mutex_lock (&self->lock);
  self->is_closing = TRUE;
  if (!self->is_running && self->reader->is_slow && self->cancellable != NULL && !self->is_over)
    start_worker (self, NULL); /* even closing may take long */
  if (!self->is_running)
    free_reader (self);
  g_mutex_unlock (&self->lock);

  g_cancellable_cancel (self->cancellable);
}

static gboolean
pump_close (gpointer state, GcogenWaiter *waiter)
{
  Pump *self = *(Pump **) state;
  gboolean is_done;

  if (!self->is_closing)
    begin_close (self);

  /* After an unref nobody waits, and there may be no main loop: the worker finishes by itself. */
  g_mutex_lock (&self->lock);
  is_done = !self->is_running || gcogen_is_disposing ();
  gcogen_waiter_set (&self->waiter, is_done ? NULL : waiter);
  g_mutex_unlock (&self->lock);

  if (is_done)
    g_atomic_rc_box_release_full (self, pump_clear);
  return is_done;
}

GcogenGenerator *
gcogen_pump_new (GType element_type, GcogenReader *reader)
{
  static const GcogenSourceFuncs funcs = { sizeof (Pump *), pump_pull, pump_close };
  Pump *self = g_atomic_rc_box_new0 (Pump);

  self->element_type = element_type;
  self->reader = reader;
  g_mutex_init (&self->lock);
  return gcogen_source_new (element_type, &funcs, &self);
}
