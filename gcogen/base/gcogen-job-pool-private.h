/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Threads for blocking jobs: a GThreadPool that is made on first use, and kept. */
typedef struct
{
  GFunc func;
  gpointer user_data;
  int max_threads; /* or -1 */
  GThreadPool *threads;
} GcogenJobPool;

/* Makes @threads, unless no thread can start. A push there that fails has queued its job all the
 * same, and a later thread will get it. */
gboolean gcogen_job_pool_prepare (GcogenJobPool *self, GError **error);
