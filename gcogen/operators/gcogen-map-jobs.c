/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-map-jobs-private.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* How long a consumer waits for a whole batch. A wake for each result would cost as much as a short
 * function. */
#define LATENCY (2 * G_TIME_SPAN_MILLISECOND)

typedef enum
{
  PHASE_RUNNING,
  PHASE_STOPPING, /* no more calls begin */
  PHASE_STOPPED,  /* none is under way */
} Phase;

/* Positions count elements from the start: freed <= ready <= claimed <= fed. A job that is only
 * queued keeps this alive, so that a close need not wait for it. */
struct _GcogenMapJobs
{
  GcogenMapPlan plan;
  GcogenChannel *channel; /* has the results before ready */
  guint8 *elements;
  guint8 *results;
  guint64 freed;
  gsize n_lent;

  /* Whoever has the lock is the channel's writer. */
  GMutex lock;
  guint8 *cursor;
  guint8 *limit;
  GcogenSlice slice; /* only the channel raises it */
  guint8 *is_done;   /* for each slot past ready: whether it has a result */
  guint64 ready;
  guint64 claimed;
  guint64 fed;
  guint n_jobs;
  GQueue calls; /* for each that is under way, the scheduler of its thread, or NULL */
  Phase phase;
  GError *error;
  guint64 error_position;
};

typedef struct
{
  GcogenWork work;
  GcogenMapJobs *jobs;
} Job;

static void
clear_jobs (gpointer data)
{
  GcogenMapJobs *self = data;

  g_mutex_clear (&self->lock);
  g_clear_pointer (&self->channel, gcogen_channel_unref);
  g_free (self->elements);
  g_free (self->results);
  g_free (self->is_done);
}

GcogenMapJobs *
gcogen_map_jobs_new (const GcogenMapPlan *plan, GError **error)
{
  GcogenMapJobs *self = g_atomic_rc_box_new0 (GcogenMapJobs);

  g_mutex_init (&self->lock);
  self->plan = *plan;
  self->is_done = g_malloc0 (plan->capacity);
  self->elements = gcogen_buffer_allocate (plan->element_type, plan->capacity, error);
  if (self->elements != NULL)
    self->results = gcogen_buffer_allocate (plan->result_type, plan->capacity, error);
  if (self->results == NULL)
    {
      g_atomic_rc_box_release_full (self, clear_jobs);
      return NULL;
    }

  /* With one slot to spare, the writer never has to wait for room. */
  self->channel = gcogen_channel_new (plan->result_type, NULL, plan->capacity + 1);
  gcogen_channel_set_latency (self->channel, LATENCY);
  gcogen_channel_attach (self->channel,
                         &(GcogenWriter) { &self->cursor, &self->limit, &self->slice });
  gcogen_channel_next_window (self->channel, FALSE);
  return self;
}

static gpointer
get_element (GcogenMapJobs *self, gsize slot)
{
  return self->elements + slot * self->plan.element_type->size;
}

static gpointer
get_result (GcogenMapJobs *self, gsize slot)
{
  return self->results + slot * self->plan.result_type->size;
}

/* The next four are called under the lock. */

static void
fail_at (GcogenMapJobs *self, guint64 position, GError *error)
{
  self->phase = PHASE_STOPPING;
  if (self->error != NULL && self->error_position <= position)
    {
      g_error_free (error);
      return;
    }
  g_clear_error (&self->error);
  self->error = error;
  self->error_position = position;
}

static void
send_results (GcogenMapJobs *self)
{
  gsize slot;

  while (self->is_done[slot = self->ready % self->plan.capacity] && self->cursor < self->limit)
    {
      gcogen_element_move (self->plan.result_type, self->cursor, get_result (self, slot));
      __atomic_store_n (&self->cursor, self->cursor + self->plan.result_type->size,
                        __ATOMIC_RELEASE);
      self->is_done[slot] = FALSE;
      self->ready++;
      if (self->cursor == self->limit || self->ready == self->fed
          || gcogen_slice_is_raised (&self->slice))
        {
          __atomic_store_n (&self->slice.over, 0, __ATOMIC_RELAXED);
          gcogen_channel_next_window (self->channel, TRUE);
        }
    }
}

static gboolean
has_work (const GcogenMapJobs *self)
{
  return self->phase == PHASE_RUNNING && self->claimed < self->fed
         && self->calls.length < self->plan.max_jobs;
}

static void
map_one (GcogenMapJobs *self)
{
  guint64 position = self->claimed++;
  gsize slot = position % self->plan.capacity;
  GList call = { gcogen_scheduler_get_current () };
  GError *error = NULL;
  gboolean ok;

  g_queue_push_tail_link (&self->calls, &call);
  g_mutex_unlock (&self->lock);
  ok = self->plan.func (get_element (self, slot), get_result (self, slot), self->plan.data, &error);
  if (!ok)
    gcogen_callback_ensure_error (&error);
  else if (!self->plan.result_type->is_plain)
    gcogen_element_type_sink (self->plan.result_type, get_result (self, slot), 1);
  g_mutex_lock (&self->lock);
  g_queue_unlink (&self->calls, &call);

  self->is_done[slot] = ok;
  if (!ok)
    fail_at (self, position, error);
  send_results (self);
}

/* Finishing may free results, which can run any code, so it comes after the unlock. */
static void
unlock (GcogenMapJobs *self)
{
  gboolean has_stopped = self->phase == PHASE_STOPPING && self->calls.length == 0;

  if (has_stopped)
    self->phase = PHASE_STOPPED;
  g_mutex_unlock (&self->lock);
  if (has_stopped)
    gcogen_channel_finish (self->channel, g_steal_pointer (&self->error));
}

static void
run_job (GcogenWork *work, gboolean dropped)
{
  GcogenMapJobs *self = ((Job *) work)->jobs;
  g_autoptr (GcogenScheduler) scheduler = NULL;

  g_mutex_lock (&self->lock);
  if (dropped && self->phase == PHASE_RUNNING && self->claimed < self->fed)
    {
      GError *error = NULL;

      gcogen_scheduler_get_refusal (self->plan.scheduler, &error);
      fail_at (self, self->claimed, error);
    }

  while (has_work (self) && scheduler == NULL)
    {
      map_one (self);
      if (has_work (self) && gcogen_scheduler_need_preempt ())
        scheduler = g_object_ref (self->plan.scheduler);
    }
  if (scheduler == NULL)
    self->n_jobs--;
  unlock (self);

  if (scheduler != NULL)
    gcogen_scheduler_post (scheduler, work, NULL);
  else
    {
      gcogen_pool_free (work, sizeof (Job));
      g_atomic_rc_box_release_full (self, clear_jobs);
    }
}

/* Is called under the lock, and lets go of it. */
static void
post_jobs_and_unlock (GcogenMapJobs *self)
{
  guint n_new = self->phase != PHASE_RUNNING
                  ? 0
                  : MIN (self->plan.max_jobs - self->n_jobs, self->fed - self->claimed);

  self->n_jobs += n_new;
  unlock (self);

  for (guint i = 0; i < n_new; i++)
    {
      Job *job = gcogen_pool_alloc (sizeof *job);

      *job = (Job) { .work.func = run_job, .jobs = g_atomic_rc_box_acquire (self) };
      gcogen_scheduler_post (self->plan.scheduler, &job->work, NULL);
    }
}

gsize
gcogen_map_jobs_get_length (GcogenMapJobs *self)
{
  return self->fed - self->freed;
}

gsize
gcogen_map_jobs_get_room (GcogenMapJobs *self)
{
  return self->plan.capacity - MAX (self->fed % self->plan.capacity, self->fed - self->freed);
}

void
gcogen_map_jobs_feed (GcogenMapJobs *self, const GcogenRun *run)
{
  gcogen_element_type_keep (self->plan.element_type,
                            get_element (self, self->fed % self->plan.capacity), run->elements,
                            run->n_elements, gcogen_run_can_move (run));
  g_mutex_lock (&self->lock);
  self->fed += run->n_elements;
  post_jobs_and_unlock (self);
}

/* A job that finds too many calls under way meanwhile ends, so this posts it again. */
gboolean
gcogen_map_jobs_help (GcogenMapJobs *self)
{
  gboolean can_help;

  g_mutex_lock (&self->lock);
  can_help = self->ready == self->freed && has_work (self);
  if (can_help)
    map_one (self);
  post_jobs_and_unlock (self);
  return can_help;
}

static void
free_elements (GcogenMapJobs *self, guint64 end)
{
  while (self->freed < end)
    {
      gsize slot = self->freed % self->plan.capacity;
      gsize count = MIN (end - self->freed, self->plan.capacity - slot);

      gcogen_element_type_clear (self->plan.element_type, get_element (self, slot), count);
      self->freed += count;
    }
}

GcogenStatus
gcogen_map_jobs_pull (GcogenMapJobs *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenStatus status = gcogen_channel_pull (self->channel, waiter, run, error);

  free_elements (self, self->freed + self->n_lent);
  self->n_lent = status == GCOGEN_STATUS_READY ? run->n_elements : 0;
  return status;
}

/* Calls begin in order, so the oldest has the next result. */
void
gcogen_map_jobs_follow (GcogenMapJobs *self, GcogenWaiter *waiter)
{
  g_autoptr (GPtrArray) schedulers = g_ptr_array_new_with_free_func (g_object_unref);

  g_mutex_lock (&self->lock);
  if (self->calls.length == 0 && has_work (self))
    g_ptr_array_add (schedulers, g_object_ref (self->plan.scheduler));
  for (GList *call = self->calls.head; call != NULL;
       call = self->phase != PHASE_RUNNING ? call->next : NULL)
    if (call->data != NULL)
      g_ptr_array_add (schedulers, g_object_ref (call->data));
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < schedulers->len; i++)
    gcogen_waiter_follow (waiter, schedulers->pdata[i]);
}

gboolean
gcogen_map_jobs_close (GcogenMapJobs *self, GcogenWaiter *waiter)
{
  g_mutex_lock (&self->lock);
  self->phase = MAX (self->phase, PHASE_STOPPING);
  unlock (self);
  if (!gcogen_channel_close (self->channel, waiter))
    return FALSE;

  for (guint64 position = self->ready; position < self->fed; position++)
    if (self->is_done[position % self->plan.capacity])
      gcogen_element_type_clear (self->plan.result_type,
                                 get_result (self, position % self->plan.capacity), 1);
  free_elements (self, self->fed);
  g_atomic_rc_box_release_full (self, clear_jobs);
  return TRUE;
}
