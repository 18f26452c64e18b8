/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-cleanup-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

static GMutex lock;
static GThread *thread;
static gboolean lacks_thread;
static GMutex turn; /* held by whoever iterates the scheduler */

GcogenScheduler *
gcogen_cleanup_get_scheduler (void)
{
  static GcogenScheduler *scheduler;

  if (g_once_init_enter (&scheduler))
    g_once_init_leave (&scheduler, gcogen_private_scheduler_new_for_thread ());
  return scheduler;
}

static gpointer
run_thread (gpointer scheduler)
{
  g_mutex_lock (&turn);
  for (;;)
    {
      /* It keeps the context, so that no stand-in gets it again. */
      if (gcogen_private_scheduler_open (scheduler, NULL))
        gcogen_context_enter (gcogen_scheduler_get_context (scheduler));
      gcogen_private_scheduler_iterate (scheduler, G_MAXINT64);
    }
  return NULL;
}

static gboolean
start_thread (GcogenScheduler *scheduler)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (thread == NULL)
    thread = g_thread_try_new ("gcogen-cleanup", run_thread, scheduler, NULL);
  if (thread == NULL && gcogen_private_scheduler_open (scheduler, NULL))
    gcogen_private_scheduler_set_host (scheduler, gcogen_scheduler_get_for_context (NULL));
  g_atomic_int_set (&lacks_thread, thread == NULL);
  return thread != NULL;
}

void
gcogen_cleanup_post (GcogenWork *work)
{
  GcogenScheduler *scheduler = gcogen_cleanup_get_scheduler ();

  start_thread (scheduler);
  gcogen_scheduler_post (scheduler, work, NULL);
}

gboolean
gcogen_cleanup_stand_in (void)
{
  if (G_LIKELY (!g_atomic_int_get (&lacks_thread))
      || start_thread (gcogen_cleanup_get_scheduler ()))
    return FALSE;

  if (g_mutex_trylock (&turn))
    {
      gcogen_private_scheduler_iterate (gcogen_cleanup_get_scheduler (), 0);
      g_mutex_unlock (&turn);
    }
  return TRUE;
}
