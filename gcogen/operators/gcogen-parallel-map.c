/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Elements wait in a circle of slots, each with a place for its result. Jobs claim them one by one,
 * so a slow element holds up no other, and the consumer reads the results where they lie. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/operators/gcogen-operator-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <glib/gi18n-lib.h>

#define MAX_JOBS 1024
#define MAX_AHEAD 1048576
#define DEFAULT_AHEAD_A_JOB 128

/* How long after one batch of results the consumer waits for a whole next one. A wake for each result
 * would cost as much as a short function. */
#define PATIENCE (2 * G_TIME_SPAN_MILLISECOND)

/* Positions count elements from the start: freed <= ready <= claimed <= fed. A job that is only
 * queued keeps this alive, so that a close need not wait for it. */
typedef struct
{
  GcogenRawMapFunc func;
  gpointer data;
  GcogenScheduler *scheduler;
  guint max_jobs;
  gsize capacity;
  gsize element_size;
  gsize result_size;
  guint8 *elements;
  guint8 *results;

  GMutex lock;
  guint8 *is_done; /* for each slot past ready: whether it has a result */
  guint64 ready;
  guint64 claimed;
  guint64 fed;
  guint n_jobs;
  guint n_calls;
  gboolean is_stopped;
  GError *error;
  guint64 error_position;
  GcogenWaiter *waiter;
  guint64 wanted; /* the ready position that wakes it */
} Circle;

typedef struct
{
  GcogenWork work;
  Circle *circle;
} Job;

typedef struct
{
  Circle *circle;
  guint64 freed;
  gsize n_lent;
} Parallel;

static void
clear_circle (gpointer data)
{
  Circle *self = data;

  g_mutex_clear (&self->lock);
  g_clear_error (&self->error);
  g_free (self->elements);
  g_free (self->results);
  g_free (self->is_done);
}

/* The next four are called under the lock. */

static void
fail_at (Circle *self, guint64 position, GError *error)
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
wake_if_due (Circle *self)
{
  gboolean is_due = self->ready >= self->wanted || (self->is_stopped && self->n_calls == 0)
                    || (self->error != NULL && self->error_position == self->ready);

  if (self->waiter == NULL || !is_due)
    return;
  gcogen_waiter_wake (self->waiter);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
}

static gboolean
has_work (const Circle *self)
{
  return !self->is_stopped && self->claimed < self->fed;
}

static void
map_one (Circle *self)
{
  guint64 position = self->claimed++;
  gsize slot = position % self->capacity;
  GError *error = NULL;
  gboolean ok;

  self->n_calls++;
  g_mutex_unlock (&self->lock);
  ok = self->func (self->elements + slot * self->element_size,
                   self->results + slot * self->result_size, self->data, &error);
  if (!ok)
    gcogen_callback_ensure_error (&error);
  g_mutex_lock (&self->lock);
  self->n_calls--;

  self->is_done[slot] = ok;
  if (!ok)
    fail_at (self, position, error);
  while (self->is_done[self->ready % self->capacity])
    self->is_done[self->ready++ % self->capacity] = FALSE;
  wake_if_due (self);
}

static void
run_job (GcogenWork *work, gboolean dropped)
{
  Circle *self = ((Job *) work)->circle;
  g_autoptr (GcogenScheduler) scheduler = NULL;

  g_mutex_lock (&self->lock);
  if (dropped && has_work (self))
    {
      GError *error = NULL;

      gcogen_scheduler_get_refusal (self->scheduler, &error);
      fail_at (self, self->claimed, error);
      wake_if_due (self);
    }

  while (has_work (self) && scheduler == NULL)
    {
      map_one (self);
      if (has_work (self) && gcogen_scheduler_need_preempt ())
        scheduler = g_object_ref (self->scheduler);
    }
  if (scheduler == NULL)
    self->n_jobs--;
  g_mutex_unlock (&self->lock);

  if (scheduler != NULL)
    gcogen_scheduler_post (scheduler, work, NULL);
  else
    {
      gcogen_pool_free (work, sizeof (Job));
      g_atomic_rc_box_release_full (self, clear_circle);
    }
}

static void
offer (Circle *self, gsize count)
{
  guint n_new;

  g_mutex_lock (&self->lock);
  self->fed += count;
  n_new = self->is_stopped ? 0 : MIN (self->max_jobs - self->n_jobs, count);
  self->n_jobs += n_new;
  g_mutex_unlock (&self->lock);

  for (guint i = 0; i < n_new; i++)
    {
      Job *job = gcogen_pool_alloc (sizeof *job);

      *job = (Job){ .work.func = run_job, .circle = g_atomic_rc_box_acquire (self) };
      gcogen_scheduler_post (self->scheduler, &job->work, NULL);
    }
}

static gboolean
prepare (GcogenOperator *self, Circle *circle)
{
  if (circle->scheduler == NULL)
    circle->scheduler = gcogen_scheduler_new ("thread-pool", &self->error);
  if (circle->scheduler != NULL)
    circle->elements =
      gcogen_buffer_allocate (self->callback.argument_type, circle->capacity, &self->error);
  if (circle->elements != NULL)
    circle->results = gcogen_buffer_allocate (self->type, circle->capacity, &self->error);
  circle->is_done = g_malloc0 (circle->capacity);
  return circle->results != NULL;
}

/* Returns the source's last answer; or GCOGEN_STATUS_PENDING if the circle is full. */
static GcogenStatus
feed (GcogenOperator *self, GcogenWaiter *waiter)
{
  Parallel *state = self->state;
  Circle *circle = state->circle;

  while (circle->fed - state->freed < circle->capacity)
    {
      gsize slot = circle->fed % circle->capacity;
      gsize room = circle->capacity - MAX (slot, circle->fed - state->freed);
      GcogenRun run;
      GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, &run);
      gsize count = MIN (room, MIN (run.n_elements, GCOGEN_OPERATOR_STEP));

      if (status != GCOGEN_STATUS_READY)
        return status;
      gcogen_element_type_keep (self->callback.argument_type,
                                circle->elements + slot * circle->element_size, run.elements, count,
                                gcogen_run_is_owned (&run));
      gcogen_iter_advance (self->sources, count);
      offer (circle, count);
      if (gcogen_waiter_need_preempt (waiter))
        return GCOGEN_STATUS_READY;
    }
  return GCOGEN_STATUS_PENDING;
}

static void
clear_slots (GcogenOperator *self, gsize slot, gsize count, gboolean have_results)
{
  Circle *circle = ((Parallel *) self->state)->circle;

  gcogen_element_type_clear (self->callback.argument_type,
                             circle->elements + slot * circle->element_size, count);
  if (have_results)
    gcogen_element_type_clear (self->type, circle->results + slot * circle->result_size, count);
}

/* Whether only this thread can run the jobs, so that a blocking pull must not wait for them. */
static gboolean
runs_here (GcogenScheduler *scheduler)
{
  GMainContext *context = gcogen_scheduler_get_context (scheduler);

  if (context == NULL || g_main_context_is_owner (context))
    return context != NULL;
  if (context != gcogen_context_get_thread_default () || !g_main_context_acquire (context))
    return FALSE;
  g_main_context_release (context);
  return TRUE;
}

static GcogenStatus
parallel_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Parallel *state = self->state;
  Circle *circle = state->circle;
  GcogenStatus status;
  gboolean is_patient;
  gsize slot;

  if (circle->results == NULL && !prepare (self, circle))
    return GCOGEN_STATUS_ERROR;

  clear_slots (self, state->freed % circle->capacity, state->n_lent, TRUE);
  state->freed += state->n_lent;
  slot = state->freed % circle->capacity;
  status = feed (self, waiter);
  is_patient = gcogen_deadline_is_ahead (&self->deadline, waiter);

  g_mutex_lock (&circle->lock);
  state->n_lent = MIN (circle->ready - state->freed, circle->capacity - slot);
  if (state->n_lent == 0 && circle->error != NULL && circle->error_position == state->freed)
    {
      g_clear_error (&self->error);
      self->error = g_steal_pointer (&circle->error);
      status = GCOGEN_STATUS_ERROR;
    }
  else if (state->n_lent == 0 && circle->fed > state->freed && status != GCOGEN_STATUS_READY)
    {
      circle->wanted =
        MIN (circle->fed, state->freed + 1 + (is_patient ? circle->capacity / 2 : 0));
      gcogen_waiter_set (&circle->waiter, waiter);
      status = GCOGEN_STATUS_PENDING;
    }
  is_patient = is_patient && circle->wanted > state->freed + 1;
  g_mutex_unlock (&circle->lock);

  if (state->n_lent > 0)
    {
      gcogen_deadline_set (&self->deadline, waiter, PATIENCE);
      *run = (GcogenRun){ circle->results + slot * circle->result_size, state->n_lent,
                          GCOGEN_RUN_OWNED };
      return GCOGEN_STATUS_READY;
    }

  if (status == GCOGEN_STATUS_PENDING && circle->fed > state->freed)
    {
      if (waiter->is_blocking && runs_here (circle->scheduler))
        gcogen_waiter_follow (waiter, circle->scheduler);
      if (is_patient)
        gcogen_deadline_watch (&self->deadline, waiter);
    }
  return status;
}

static gboolean
parallel_close (GcogenOperator *self, GcogenWaiter *waiter)
{
  Parallel *state = self->state;
  Circle *circle = state->circle;
  gboolean is_in_use;

  g_mutex_lock (&circle->lock);
  circle->is_stopped = TRUE;
  circle->wanted = G_MAXUINT64;
  is_in_use = circle->n_calls > 0;
  gcogen_waiter_set (&circle->waiter, is_in_use ? waiter : NULL);
  g_mutex_unlock (&circle->lock);
  if (is_in_use)
    return FALSE;

  for (guint64 position = state->freed; position < circle->fed; position++)
    {
      gsize slot = position % circle->capacity;

      clear_slots (self, slot, 1, position < circle->ready || circle->is_done[slot]);
    }
  g_clear_object (&circle->scheduler);
  g_atomic_rc_box_release_full (circle, clear_circle);
  return TRUE;
}

static GcogenOperator *
new_parallel (GcogenGenerator *source, const GcogenElementType *type, GcogenScheduler *scheduler,
              guint max_jobs, guint max_ahead)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Parallel), parallel_pull, parallel_close };
  GcogenOperator *self = gcogen_operator_new (&funcs, type, source, 1);
  Circle *circle = ((Parallel *) self->state)->circle = g_atomic_rc_box_new0 (Circle);

  if (max_jobs > MAX_JOBS || max_ahead > MAX_AHEAD)
    gcogen_operator_fail (
      self, g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                         _("A parallel map can have at most %d jobs, and work %d elements ahead"),
                            MAX_JOBS, MAX_AHEAD));

  g_mutex_init (&circle->lock);
  circle->max_jobs = max_jobs > 0 ? max_jobs : g_get_num_processors ();
  circle->capacity = max_ahead > 0 ? max_ahead : (gsize) circle->max_jobs * DEFAULT_AHEAD_A_JOB;
  circle->element_size = self->sources->element_type->size;
  circle->result_size = type->size;
  if (scheduler != NULL)
    gcogen_hop ((GcogenHopFunc) g_object_ref, circle->scheduler = scheduler);
  return self;
}

static GcogenGenerator *
set_func (GcogenOperator *self, GcogenRawMapFunc func, gpointer data)
{
  Circle *circle = ((Parallel *) self->state)->circle;

  circle->func = func;
  circle->data = data;
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_parallel_map:
 * @self: a generator
 * @result_type: the type of the results
 * @scheduler: (nullable): where to call @func, or %NULL for a `thread-pool` of its own
 * @max_jobs: the most calls at a time, up to 1,024; or 0 for one a processor
 * @max_ahead: the most elements to hold, up to 1,048,576; or 0 for 128 a job
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the result for an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Like gcogen_generator_map(), but calls @func for several elements at a time. The results keep their
 * order, and so does an error. A close waits for the calls that are under way.
 *
 * On a pool, @func must be safe to call from any thread, which a JavaScript function never is.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_parallel_map (GcogenGenerator *self, GType result_type, GcogenScheduler *scheduler,
                               guint max_jobs, guint max_ahead, GcogenElementFunc func,
                               gpointer user_data, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && func != NULL, NULL);
  g_return_val_if_fail (scheduler == NULL || GCOGEN_IS_SCHEDULER (scheduler), NULL);

  map = new_parallel (self, type, scheduler, max_jobs, max_ahead);
  gcogen_operator_set_callback (map, type, G_CALLBACK (func), user_data, destroy);
  return set_func (map, gcogen_callback_map, &map->callback);
}

/**
 * gcogen_generator_parallel_map_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads
 * @result_type: the type that it writes
 * @scheduler: (nullable): as for gcogen_generator_parallel_map()
 * @max_jobs: likewise
 * @max_ahead: likewise
 * @func: makes the result for an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * The form of gcogen_generator_parallel_map() for C, which moves each result and copies none.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_parallel_map_raw (GcogenGenerator *self, GType element_type, GType result_type,
                                   GcogenScheduler *scheduler, guint max_jobs, guint max_ahead,
                                   GcogenRawMapFunc func, gpointer user_data,
                                   GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *map;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && type != NULL && func != NULL, NULL);
  g_return_val_if_fail (scheduler == NULL || GCOGEN_IS_SCHEDULER (scheduler), NULL);

  map = new_parallel (self, type, scheduler, max_jobs, max_ahead);
  gcogen_operator_set_callback (map, NULL, NULL, user_data, destroy);
  gcogen_operator_check_type (map, map->sources, element_type);
  return set_func (map, func, user_data);
}
