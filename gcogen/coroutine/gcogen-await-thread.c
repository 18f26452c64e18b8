/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>

#define MAX_THREADS 64

typedef struct
{
  GcogenBlockingFunc func;
  gpointer user_data;
  GCancellable *cancellable;
  GcogenWaiter *waiter;
  GError *error;
  gboolean ok;
  gboolean is_taken; /* by a worker, or by a caller who has given up before one came */
  gboolean is_done;
  int ref_count;
} Job;

static void
job_unref (Job *job)
{
  if (!g_atomic_int_dec_and_test (&job->ref_count))
    return;
  g_object_unref (job->cancellable);
  gcogen_waiter_unref (job->waiter);
  gcogen_pool_free (job, sizeof *job);
}

/* ThreadSanitizer lets only a load order what came before the job was published. */
static gboolean
take (Job *job)
{
  return !g_atomic_int_get (&job->is_taken)
         && g_atomic_int_compare_and_exchange (&job->is_taken, FALSE, TRUE);
}

static void
run_job (gpointer data, gpointer user_data)
{
  Job *job = data;

  if (take (job))
    {
      job->ok = job->func (job->user_data, job->cancellable, &job->error);
      g_atomic_int_set (&job->is_done, TRUE);
      gcogen_waiter_wake (job->waiter);
    }
  job_unref (job);
}

static GcogenJobPool pool = { run_job, NULL, MAX_THREADS };

static Job *
start_job (GcogenCoroutine *co, GcogenBlockingFunc func, gpointer user_data)
{
  Job *job = gcogen_pool_alloc (sizeof *job);
  g_autoptr (GError) error = NULL;

  *job = (Job){
    .func = func,
    .user_data = user_data,
    .cancellable = g_object_ref (gcogen_coroutine_get_cancellable (co)),
    .waiter = gcogen_waiter_ref (gcogen_coroutine_get_waiter (co)),
    .is_taken = TRUE,
    .ref_count = 2,
  };
  /* This publishes the job, in a way that ThreadSanitizer can follow. */
  g_atomic_int_set (&job->is_taken, FALSE);

  /* If no thread can start, the job is queued all the same. */
  if (!g_thread_pool_push (pool.threads, job, &error) && take (job))
    {
      job->error = g_steal_pointer (&error);
      job->is_done = TRUE;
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
 * this waits for it even if the coroutine should stop, so @user_data may lie on a fiber's stack.
 *
 * Returns: what @func returns, or %FALSE if it was not run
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
      if (!gcogen_coroutine_check (co, error) || !gcogen_job_pool_prepare (&pool, error))
        return FALSE;
      extra->operation = start_job (co, func, user_data);
      extra->sleep = gcogen_alarm_new_for_shutdown (gcogen_coroutine_get_waiter (co));
    }

  for (job = extra->operation; !g_atomic_int_get (&job->is_done);)
    {
      if (!gcogen_coroutine_check (co, NULL) && take (job))
        {
          gcogen_coroutine_check (co, &job->error);
          break;
        }
      if (!gcogen_coro_park (co, GCOGEN_AWAITED_THREAD))
        return FALSE;
    }

  g_clear_pointer (&extra->sleep, gcogen_alarm_free);
  ok = job->ok;
  if (job->error != NULL)
    g_propagate_error (error, job->error);
  job_unref (g_steal_pointer (&extra->operation));
  return ok;
}
