/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-thread-private.h>
#include <gcogen/scheduler/gcogen-cleanup-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>
#include <pthread.h>

static GMutex lock;
static GcogenScheduler *scheduler;
static gboolean has_thread;
static GSource *stand_in; /* on the global default context, while no thread can start */
static GCOGEN_THREAD_LOCAL gboolean is_this_thread;

static gpointer
run_thread (gpointer own)
{
  is_this_thread = TRUE;
  for (;;)
    if (gcogen_context_enter (gcogen_scheduler_try_open (own)) != NULL)
      for (;;)
        g_main_context_iteration (gcogen_scheduler_get_context (own), TRUE);
    else
      gcogen_scheduler_iterate (own, NULL, G_MAXINT64);
  return NULL;
}

static void
forget_after_fork (void)
{
  g_mutex_init (&lock);
  scheduler = NULL;
  has_thread = FALSE;
  stand_in = NULL;
}

GcogenScheduler *
gcogen_cleanup_get_scheduler (void)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  g_autoptr (GThread) thread = NULL;
  static gboolean handles_fork;

  if (!handles_fork)
    handles_fork = pthread_atfork (NULL, NULL, forget_after_fork) == 0;
  if (scheduler == NULL)
    scheduler = gcogen_scheduler_new_for_thread ();
  if (!has_thread)
    thread = g_thread_try_new ("gcogen-cleanup", run_thread, scheduler, NULL);
  has_thread |= thread != NULL;

  if (!has_thread && stand_in == NULL)
    g_atomic_pointer_set (&stand_in,
                          gcogen_context_source_attach (gcogen_scheduler_open (scheduler),
                                                        g_main_context_default (), TRUE));
  else if (has_thread && stand_in != NULL)
    gcogen_context_source_detach (__atomic_exchange_n (&stand_in, NULL, __ATOMIC_RELAXED));
  return scheduler;
}

gboolean
gcogen_cleanup_lacks_thread (void)
{
  return g_atomic_pointer_get (&stand_in) != NULL;
}

gboolean
gcogen_cleanup_is_this_thread (void)
{
  return is_this_thread
         || (gcogen_cleanup_lacks_thread () && gcogen_thread_get ()->scheduler == scheduler);
}
