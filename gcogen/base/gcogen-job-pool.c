/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-job-pool-private.h>

static gpointer
do_nothing (gpointer data)
{
  return NULL;
}

/* From GLib 2.76 the first pool starts a helper thread, and until 2.86 the process ends if that fails.
 * So this tries a thread of its own first. */
gboolean
gcogen_job_pool_prepare (GcogenJobPool *self, GError **error)
{
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = NULL;
  GThread *trial;

  if (G_LIKELY (g_atomic_pointer_get (&self->threads) != NULL))
    return TRUE;

  locker = g_mutex_locker_new (&lock);
  if (self->threads == NULL
      && (trial = g_thread_try_new ("gcogen-trial", do_nothing, NULL, error)) != NULL)
    {
      g_thread_join (trial);
      g_atomic_pointer_set (&self->threads, g_thread_pool_new (self->func, self->user_data,
                                                               self->max_threads, FALSE, error));
    }
  return self->threads != NULL;
}
