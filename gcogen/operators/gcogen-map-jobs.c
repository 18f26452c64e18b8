/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-map-jobs-private.h>
#include <gcogen/operators/gcogen-reply-private.h>

/* Positions count elements from the start: freed <= ready <= claimed <= fed. A job that is only
 * queued keeps this alive, so that a close need not wait for it. */
struct _GcogenMapJobs
{
  GcogenMapPlan plan;
  guint8 *elements;
  guint8 *results;
  guint64 freed;
  gsize n_lent;

  GMutex lock;
  guint8 *is_done; /* for each slot past ready: whether it has a result */
  guint64 ready;
  guint64 claimed;
  guint64 fed;
  guint n_jobs;
  GQueue calls; /* for each that is under way, the scheduler of its thread, or NULL */
  gboolean is_stopped;
  GError *error;
  guint64 error_position;
  GcogenWaiter *waiter;
  guint64 wanted; /* the ready position that wakes it */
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
  g_clear_error (&self->error);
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
  if (self->results != NULL)
    return self;
  g_atomic_rc_box_release_full (self, clear_jobs);
  return NULL;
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
  self->is_stopped = TRUE;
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
wake_if_due (GcogenMapJobs *self)
{
  gboolean is_due = self->ready >= self->wanted || (self->is_stopped && self->calls.length == 0)
                    || (self->error != NULL && self->error_position == self->ready);

  if (self->waiter == NULL || !is_due)
    return;
  gcogen_waiter_wake (self->waiter);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
}

static gboolean
has_work (const GcogenMapJobs *self)
{
  return !self->is_stopped && self->claimed < self->fed && self->calls.length < self->plan.max_jobs;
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
  while (self->is_done[self->ready % self->plan.capacity])
    self->is_done[self->ready++ % self->plan.capacity] = FALSE;
  wake_if_due (self);
}

static void
run_job (GcogenWork *work, gboolean dropped)
{
  GcogenMapJobs *self = ((Job *) work)->jobs;
  g_autoptr (GcogenScheduler) scheduler = NULL;

  g_mutex_lock (&self->lock);
  if (dropped && !self->is_stopped && self->claimed < self->fed)
    {
      GError *error = NULL;

      gcogen_scheduler_get_refusal (self->plan.scheduler, &error);
      fail_at (self, self->claimed, error);
      wake_if_due (self);
    }

  while (has_work (self) && scheduler == NULL)
    {
      map_one (self);
      if (has_work (self) && gcogen_scheduler_need_preempt ())
        scheduler = g_object_ref (self->plan.scheduler);
    }
  if (scheduler == NULL)
    self->n_jobs--;
  g_mutex_unlock (&self->lock);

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
  guint n_new =
    self->is_stopped ? 0 : MIN (self->plan.max_jobs - self->n_jobs, self->fed - self->claimed);

  self->n_jobs += n_new;
  g_mutex_unlock (&self->lock);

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
clear_slots (GcogenMapJobs *self, gsize slot, gsize count, gboolean have_results)
{
  gcogen_element_type_clear (self->plan.element_type, get_element (self, slot), count);
  if (have_results)
    gcogen_element_type_clear (self->plan.result_type, get_result (self, slot), count);
}

void
gcogen_map_jobs_take_back (GcogenMapJobs *self)
{
  clear_slots (self, self->freed % self->plan.capacity, self->n_lent, TRUE);
  self->freed += self->n_lent;
  self->n_lent = 0;
}

GcogenStatus
gcogen_map_jobs_pull (GcogenMapJobs *self, GcogenWaiter *waiter, gsize n_wanted, GcogenRun *run,
                      GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  gsize slot = self->freed % self->plan.capacity;

  self->n_lent = MIN (self->ready - self->freed, self->plan.capacity - slot);
  *run = (GcogenRun) { get_result (self, slot), self->n_lent, GCOGEN_RUN_OWNED };
  if (self->n_lent > 0)
    return GCOGEN_STATUS_READY;
  if (self->error != NULL && self->error_position == self->freed)
    return gcogen_end_with (&self->error, error);

  self->wanted = MIN (self->fed, self->freed + n_wanted);
  gcogen_waiter_set (&self->waiter, waiter);
  return GCOGEN_STATUS_PENDING;
}

/* Calls begin in order, so the oldest has the next result. */
void
gcogen_map_jobs_follow (GcogenMapJobs *self, GcogenWaiter *waiter)
{
  g_autoptr (GPtrArray) schedulers = g_ptr_array_new_with_free_func (g_object_unref);

  g_mutex_lock (&self->lock);
  if (self->calls.length == 0 && has_work (self))
    g_ptr_array_add (schedulers, g_object_ref (self->plan.scheduler));
  for (GList *call = self->calls.head; call != NULL; call = self->is_stopped ? call->next : NULL)
    if (call->data != NULL)
      g_ptr_array_add (schedulers, g_object_ref (call->data));
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < schedulers->len; i++)
    gcogen_waiter_follow (waiter, schedulers->pdata[i]);
}

gboolean
gcogen_map_jobs_close (GcogenMapJobs *self, GcogenWaiter *waiter)
{
  gboolean is_in_use;

  g_mutex_lock (&self->lock);
  self->is_stopped = TRUE;
  self->wanted = G_MAXUINT64;
  is_in_use = self->calls.length > 0;
  gcogen_waiter_set (&self->waiter, is_in_use ? waiter : NULL);
  g_mutex_unlock (&self->lock);
  if (is_in_use)
    return FALSE;

  for (guint64 position = self->freed; position < self->fed; position++)
    {
      gsize slot = position % self->plan.capacity;

      clear_slots (self, slot, 1, position < self->ready || self->is_done[slot]);
    }
  g_atomic_rc_box_release_full (self, clear_jobs);
  return TRUE;
}
