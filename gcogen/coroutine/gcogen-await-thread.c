/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>
#include <gcogen/coroutine/gcogen-await-private.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>

#define MAX_THREADS 64

typedef struct
{
  GcogenBlockingFunc func;
  gpointer user_data;
  GCancellable *cancellable;
  GcogenCoro *coro; /* with a reference to its waiter */
  GError *error;
  gboolean ok;
  gboolean is_taken; /* by a worker, or by a caller who has given up before one came */
  int ref_count;
} Job;

static GCOGEN_THREAD_LOCAL gboolean is_worker;

static void
job_unref (Job *job)
{
  if (!g_atomic_int_dec_and_test (&job->ref_count))
    return;
  gcogen_waiter_unref (&job->coro->waiter);
  gcogen_pool_free (job, sizeof *job);
}

static gboolean
take (Job *job)
{
  return g_atomic_int_compare_and_exchange (&job->is_taken, FALSE, TRUE);
}

static void
run_job (gpointer data, gpointer user_data)
{
  Job *job = data;
  GSList section;

  is_worker = TRUE;
  if (take (job))
    {
      gcogen_section_begin (&section, job);
      job->ok = job->func (job->user_data, job->cancellable, &job->error);
      gcogen_section_end (&section);
      g_atomic_int_set (&job->coro->extra->call_state, GCOGEN_CALL_STATE_FINISHED);
      gcogen_waiter_wake (&job->coro->waiter);
    }
  job_unref (job);
}

static Job *
start_job (GcogenCoroutine *co, GcogenBlockingFunc func, gpointer user_data)
{
  static GcogenJobPool pool = GCOGEN_JOB_POOL_INIT (run_job, NULL, MAX_THREADS);
  /* Workers that waited for a turn in their own pool could take up all of it. */
  static GcogenJobPool inner_pool = GCOGEN_JOB_POOL_INIT (run_job, NULL, -1);
  Job *job = gcogen_pool_alloc (sizeof *job);

  *job = (Job) {
    .func = func,
    .user_data = user_data,
    .cancellable = GCOGEN_CANCELLABLE (co),
    .coro = (GcogenCoro *) co,
    .ref_count = 2,
  };
  gcogen_waiter_ref (&job->coro->waiter);
  job->coro->extra->call_state = GCOGEN_CALL_STATE_RUNNING;

  if (!gcogen_job_pool_push (is_worker ? &inner_pool : &pool, job, &job->error))
    {
      job->coro->extra->call_state = GCOGEN_CALL_STATE_FINISHED;
      job->ref_count = 1;
    }
  return job;
}

/**
 * gcogen_await_thread: (skip)
 * @co: the calling coroutine
 * @func: a function that may block
 * @user_data: its argument
 * @error: a #GError
 *
 * Runs @func on one of up to 64 threads, and comes back when it has returned. Once @func has begun,
 * this waits for it even if the coroutine should stop, so @user_data may lie on a fiber's stack. The
 * cancellable of @func is its own, and is not cancelled once @func has returned. A call from a producer
 * that such a function pulls does not count towards the 64.
 *
 * Returns: what @func returns, or %FALSE if it was not run
 *
 * Since: 1.0
 */
gboolean
gcogen_await_thread (GcogenCoroutine *co, GcogenBlockingFunc func, gpointer user_data,
                     GError **error)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra ((GcogenCoro *) co);
  gboolean ok;
  Job *job;

  if (!gcogen_coroutine_is_resuming (co))
    {
      if (!gcogen_coroutine_check (co, error))
        return FALSE;
      extra->operation = start_job (co, func, user_data);
      extra->sleep = gcogen_alarm_new_for_shutdown (&((GcogenCoro *) co)->waiter);
    }

  for (job = extra->operation; g_atomic_int_get (&extra->call_state) != GCOGEN_CALL_STATE_FINISHED;)
    {
      if (!gcogen_coroutine_check (co, NULL) && take (job))
        {
          gcogen_coroutine_check (co, &job->error);
          break;
        }
      gcogen_waiter_wait_for_section (&job->coro->waiter, job);
      if (!gcogen_coro_park (co, GCOGEN_AWAITED_THREAD))
        return FALSE;
    }

  gcogen_await_end_call (co);
  ok = job->ok;
  if (job->error != NULL)
    g_propagate_error (error, job->error);
  job_unref (g_steal_pointer (&extra->operation));
  return ok;
}
