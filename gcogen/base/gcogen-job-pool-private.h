/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Threads for blocking jobs, which start on need and end when they have long been idle. It is not a
 * GThreadPool, which in the child of a fork() waits for threads that are not there. A pool is static. */
typedef struct _GcogenJobPool GcogenJobPool;

struct _GcogenJobPool
{
  GFunc func;
  gpointer user_data;
  int max_threads; /* or -1 */

  /* Under the one lock of all pools. */
  GQueue jobs;
  GCond has_job;
  int n_threads;
  int n_free; /* threads that have no job */
  GList link; /* among the pools that have been used */
};

#define GCOGEN_JOB_POOL_INIT(func, user_data, max_threads) { (func), (user_data), (max_threads) }

/* Has a thread call the pool's function with @job. Returns FALSE, and has not queued @job, if no
 * thread can start and the pool has none, or has no limit: its jobs may then never end. */
gboolean gcogen_job_pool_push (GcogenJobPool *self, gpointer job, GError **error);
