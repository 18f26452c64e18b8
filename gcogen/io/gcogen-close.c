/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>
#include <gcogen/io/gcogen-close-private.h>
#include <pthread.h>
#include <unistd.h>

#define MAX_THREADS 16

static int n_closing;

/* A job cannot be NULL, so it is the descriptor plus one. */
static void
close_now (gpointer job, gpointer user_data)
{
  close (GPOINTER_TO_INT (job) - 1);
  g_atomic_int_add (&n_closing, -1);
}

/* The child of a fork() has none of the jobs. */
static void
forget_after_fork (void)
{
  n_closing = 0;
}

void
gcogen_close_in_background (int fd)
{
  static GcogenJobPool pool = GCOGEN_JOB_POOL_INIT (close_now, NULL, MAX_THREADS);
  static int handles_fork;

  if (g_atomic_int_compare_and_exchange (&handles_fork, FALSE, TRUE))
    pthread_atfork (NULL, NULL, forget_after_fork);

  g_atomic_int_inc (&n_closing);
  if (!gcogen_job_pool_push (&pool, GINT_TO_POINTER (fd + 1), NULL))
    close_now (GINT_TO_POINTER (fd + 1), NULL);
}

int
gcogen_count_background_closes (void)
{
  return g_atomic_int_get (&n_closing);
}
