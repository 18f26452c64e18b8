/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-map-jobs-private.h>
#include <gcogen/operators/gcogen-reply-private.h>
#include <glib/gi18n-lib.h>

#define MAX_JOBS 1024
#define MAX_AHEAD 1048576
#define DEFAULT_AHEAD_A_JOB 128

#define STALL (100 * G_TIME_SPAN_MILLISECOND)

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenIter source;
  GcogenCallback callback;
  GcogenMapPlan plan;
  GcogenMapJobs *jobs; /* NULL before the first pull */
  GError *error;       /* comes after the results of those */
  GcogenDeadline stall;

  gboolean has_own_pool;
  GThread *last_thread; /* of a blocking pull */
  gboolean is_worker;   /* whether that is one of the scheduler's */
} GcogenParallelMap;

static gboolean
start (GcogenParallelMap *self)
{
  if (self->error == NULL && self->has_own_pool)
    {
      self->plan.scheduler = gcogen_scheduler_new ("thread-pool", &self->error);
      if (self->plan.scheduler != NULL)
        g_object_set (self->plan.scheduler, "workers", self->plan.max_jobs, NULL);
    }
  if (self->error == NULL)
    self->jobs = gcogen_map_jobs_new (&self->plan, &self->error);
  return self->jobs != NULL;
}

/* Returns the source's last answer; or GCOGEN_STATUS_PENDING if there is no more room. */
static GcogenStatus
feed (GcogenParallelMap *self, GcogenWaiter *waiter)
{
  gsize room;

  while (self->error == NULL && (room = gcogen_map_jobs_get_room (self->jobs)) > 0)
    {
      GcogenRun run;
      GcogenStatus status = gcogen_run_forward (&run, &self->source, waiter,
                                                MIN (room, GCOGEN_INPUT_STEP), &self->error);

      if (status != GCOGEN_STATUS_READY)
        return status;
      gcogen_map_jobs_feed (self->jobs, &run);
      if (gcogen_waiter_need_preempt (waiter))
        return GCOGEN_STATUS_READY;
    }
  return self->error == NULL ? GCOGEN_STATUS_PENDING : GCOGEN_STATUS_ERROR;
}

/* Whether the pull takes one of the pool's workers away. All of them might be taken so. */
static gboolean
blocks_a_worker (GcogenParallelMap *self, GcogenWaiter *waiter)
{
  if (!waiter->is_blocking || self->has_own_pool)
    return FALSE;

  if (self->last_thread != g_thread_self ())
    {
      GcogenScheduler *worker = gcogen_scheduler_pin (self->plan.scheduler);
      GMainContext *context = gcogen_scheduler_get_context (worker);

      self->last_thread = g_thread_self ();
      self->is_worker =
        worker != self->plan.scheduler && context != NULL && g_main_context_is_owner (context);
    }
  return self->is_worker;
}

/* Says what a wait for the calls depends on. For a pool that changes with each call, so it is worked
 * out only when nothing has happened for a while. */
static void
follow_calls (GcogenParallelMap *self, GcogenWaiter *waiter)
{
  GcogenScheduler *scheduler = self->plan.scheduler;

  if (GCOGEN_SCHEDULER_GET_IFACE (scheduler)->pin == NULL)
    {
      gcogen_waiter_follow (waiter, scheduler);
      return;
    }

  if (self->stall.is_set && !gcogen_deadline_is_ahead (&self->stall, waiter))
    gcogen_map_jobs_follow (self->jobs, waiter);
  else
    {
      if (!self->stall.is_set)
        gcogen_deadline_set (&self->stall, waiter, STALL);
      gcogen_deadline_watch (&self->stall, waiter);
    }
}

static GcogenStatus
parallel_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenParallelMap *self = (GcogenParallelMap *) generator;
  GcogenStatus status;
  GcogenStatus answer;
  gboolean is_at_work;

  if (self->jobs == NULL && !start (self))
    return gcogen_end_with (&self->error, error);

  /* This pull makes room for more elements. */
  status = gcogen_map_jobs_pull (self->jobs, NULL, run, error);
  if (status == GCOGEN_STATUS_ERROR)
    return status;

  answer = feed (self, waiter);
  is_at_work = answer == GCOGEN_STATUS_READY;
  if (gcogen_map_jobs_get_length (self->jobs) == 0 && !is_at_work)
    return answer == GCOGEN_STATUS_PENDING ? answer : gcogen_end_with (&self->error, error);

  if (status == GCOGEN_STATUS_PENDING)
    {
      is_at_work |= blocks_a_worker (self, waiter) && gcogen_map_jobs_help (self->jobs);
      status = gcogen_map_jobs_pull (self->jobs, is_at_work ? NULL : waiter, run, error);
    }
  if (status != GCOGEN_STATUS_PENDING)
    {
      gcogen_deadline_clear (&self->stall);
      return status;
    }
  if (is_at_work)
    return gcogen_run_lend_nothing (run);

  follow_calls (self, waiter);
  return GCOGEN_STATUS_PENDING;
}

static gboolean
parallel_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenParallelMap *self = (GcogenParallelMap *) generator;

  if (self->jobs != NULL && gcogen_map_jobs_close (self->jobs, waiter))
    self->jobs = NULL;
  if (self->jobs != NULL)
    follow_calls (self, waiter);
  else
    gcogen_deadline_clear (&self->stall);
  if (!gcogen_iter_close (&self->source, waiter) || self->jobs != NULL)
    return FALSE;

  gcogen_callback_clear (&self->callback);
  g_clear_object (&self->plan.scheduler);
  g_clear_error (&self->error);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenParallelMap, gcogen_parallel_map, parallel_pull, parallel_close)

static GcogenParallelMap *
parallel_new (GcogenGenerator *source, GType result_type, GcogenScheduler *scheduler,
              guint max_jobs, guint max_ahead, GcogenCallback callback)
{
  GcogenParallelMap *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && callback.func != NULL, NULL);
  g_return_val_if_fail (gcogen_element_type_get (result_type) != NULL, NULL);
  g_return_val_if_fail (scheduler == NULL || GCOGEN_IS_SCHEDULER (scheduler), NULL);

  self = gcogen_base_generator_new (gcogen_parallel_map_get_type (), result_type);
  if (max_jobs > MAX_JOBS || max_ahead > MAX_AHEAD)
    g_set_error (&self->error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _("A parallel map can have at most %d jobs, and work %d elements ahead"), MAX_JOBS,
                   MAX_AHEAD);
  if (max_jobs == 0)
    max_jobs = MIN (g_get_num_processors (), MAX_JOBS);

  gcogen_iter_init (&self->source, source);
  callback.argument_type = gcogen_element_type_get (gcogen_generator_get_element_type (source));
  callback.result_type = gcogen_element_type_get (result_type);
  self->callback = callback;
  self->plan = (GcogenMapPlan) {
    .func = gcogen_callback_map,
    .data = &self->callback,
    .element_type = callback.argument_type,
    .result_type = callback.result_type,
    .scheduler = scheduler,
    .max_jobs = max_jobs,
    .capacity = max_ahead > 0 ? max_ahead : (gsize) max_jobs * DEFAULT_AHEAD_A_JOB,
  };
  self->has_own_pool = scheduler == NULL;
  if (scheduler != NULL)
    gcogen_hop ((GcogenHopFunc) g_object_ref, scheduler);
  return self;
}

/**
 * gcogen_generator_parallel_map:
 * @self: a generator
 * @result_type: the type of the results
 * @scheduler: (nullable): where to call @func, or %NULL for a `thread-pool` of its own, with a thread
 *   for each job
 * @max_jobs: the most calls at a time, up to 1,024; or 0 for one a processor
 * @max_ahead: the most elements to hold, up to 1,048,576; or 0 for 128 a job
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the result for an element
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Turns each element into another, and calls @func for several at a time. The results keep their
 * order, and so does an error. A close waits for the calls that are under way.
 *
 * On a pool, @func must be safe to call from any thread, which a JavaScript function never is. It may
 * block, even on another parallel map of the same pool: a worker that waits makes calls itself.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_parallel_map (GcogenGenerator *self, GType result_type, GcogenScheduler *scheduler,
                               guint max_jobs, guint max_ahead, GcogenElementFunc func,
                               gpointer user_data, GDestroyNotify destroy)
{
  return (GcogenGenerator *) parallel_new (
    self, result_type, scheduler, max_jobs, max_ahead,
    (GcogenCallback) { G_CALLBACK (func), user_data, destroy });
}

/**
 * gcogen_generator_parallel_map_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads; if the elements are of another, the first pull fails
 * @result_type: the type that it writes
 * @scheduler: (nullable): where to call @func, or %NULL for a `thread-pool` of its own, with a thread
 *   for each job
 * @max_jobs: the most calls at a time, up to 1,024; or 0 for one a processor
 * @max_ahead: the most elements to hold, up to 1,048,576; or 0 for 128 a job
 * @func: makes the result for an element, on any of the scheduler's threads; it may block
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Turns each element into another, and calls @func for several at a time. It moves each result and
 * copies none. The results keep their order, and so does an error. A close waits for the calls that
 * are under way.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_parallel_map_raw (GcogenGenerator *self, GType element_type, GType result_type,
                                   GcogenScheduler *scheduler, guint max_jobs, guint max_ahead,
                                   GcogenRawMapFunc func, gpointer user_data,
                                   GDestroyNotify destroy)
{
  GcogenParallelMap *map =
    parallel_new (self, result_type, scheduler, max_jobs, max_ahead,
                  (GcogenCallback) { G_CALLBACK (func), user_data, destroy });

  if (map == NULL)
    return NULL;
  map->plan.func = func;
  map->plan.data = user_data;
  gcogen_check_element_type (map->plan.element_type, element_type, &map->error);
  return (GcogenGenerator *) map;
}
