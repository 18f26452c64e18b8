/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>
#include <pthread.h>

#define IDLE_TIME G_TIME_SPAN_SECOND

/* Idle threads beyond these end at once, so that a burst leaves few behind. */
#define MAX_FREE_THREADS 8

static GMutex lock;
static GQueue pools;

/* The jobs that are queued belong to the parent, which does them. */
static void
forget_after_fork (void)
{
  g_mutex_init (&lock);
  for (GList *link = pools.head; link != NULL; link = link->next)
    {
      GcogenJobPool *pool = link->data;

      g_queue_init (&pool->jobs);
      g_cond_init (&pool->has_job);
      pool->n_threads = pool->n_free = 0;
    }
}

static gpointer
wait_for_job (GcogenJobPool *self)
{
  gint64 deadline = g_get_monotonic_time () + IDLE_TIME;

  while (self->jobs.length == 0 && self->n_free <= MAX_FREE_THREADS
         && g_cond_wait_until (&self->has_job, &lock, deadline))
    ;
  return g_queue_pop_head (&self->jobs);
}

static gpointer
run_jobs (gpointer data)
{
  GcogenJobPool *self = data;
  gpointer job;

  g_mutex_lock (&lock);
  while ((job = wait_for_job (self)) != NULL)
    {
      self->n_free--;
      g_mutex_unlock (&lock);
      self->func (job, self->user_data);
      g_mutex_lock (&lock);
      self->n_free++;
    }
  self->n_free--;
  self->n_threads--;
  g_mutex_unlock (&lock);
  return NULL;
}

/* Returns whether a further job would get its turn. */
static gboolean
provide_thread (GcogenJobPool *self, GError **error)
{
  gboolean can_queue = self->max_threads > 0 && self->n_threads > 0;
  GThread *thread;

  if (self->n_free > (int) self->jobs.length || self->n_threads == self->max_threads)
    return TRUE;

  thread = g_thread_try_new ("gcogen-job", run_jobs, self, can_queue ? NULL : error);
  if (thread == NULL)
    return can_queue;
  g_thread_unref (thread);
  self->n_threads++;
  self->n_free++;
  return TRUE;
}

/* It is in place before any thread can hold the lock. */
__attribute__ ((constructor)) static void
handle_forks (void)
{
  pthread_atfork (NULL, NULL, forget_after_fork);
}

gboolean
gcogen_job_pool_push (GcogenJobPool *self, gpointer job, GError **error)
{
  gboolean ok;

  g_assert (job != NULL);

  g_mutex_lock (&lock);
  if (self->link.data == NULL)
    {
      self->link.data = self;
      g_queue_push_tail_link (&pools, &self->link);
    }
  ok = provide_thread (self, error);
  if (ok)
    g_queue_push_tail (&self->jobs, job);
  g_mutex_unlock (&lock);

  if (ok)
    g_cond_signal (&self->has_job);
  return ok;
}
