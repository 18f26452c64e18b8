/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-context-guard-private.h>

/* From GLib 2.86 on, a call on a source holds a reference to its context, which may be the last. */
static GRecMutex lock;

/* By now no source points to the context any more, and it has yet to be freed. */
static void
wait_for_holder (gpointer data)
{
  g_rec_mutex_lock (&lock);
  g_rec_mutex_unlock (&lock);
}

void
gcogen_context_guard (GMainContext *context)
{
  static GSourceFuncs never_ready;
  g_autoptr (GSource) source = NULL;

  if (g_main_context_find_source_by_funcs_user_data (context, &never_ready, &lock) != NULL)
    return;

  source = g_source_new (&never_ready, sizeof (GSource));
  g_source_set_static_name (source, "[gcogen] guard");
  g_source_set_priority (source, G_MAXINT);
  g_source_set_callback (source, NULL, &lock, wait_for_holder);
  g_source_attach (source, context);
}

GRecMutexLocker *
gcogen_context_guard_lock (void)
{
  return g_rec_mutex_locker_new (&lock);
}

/* A context that has begun to end destroys its sources itself, and would leak one that is marked so. */
void
gcogen_context_guard_drop (GSource *source)
{
  g_autoptr (GRecMutexLocker) locker = gcogen_context_guard_lock ();

  if (g_atomic_pointer_get (&source->context) != NULL)
    g_source_destroy (source);
  g_source_unref (source);
}

void
gcogen_file_monitor_drop (GFileMonitor *monitor, GMainContext *context)
{
  g_object_set_data_full (G_OBJECT (monitor), "gcogen-context", g_main_context_ref (context),
                          (GDestroyNotify) g_main_context_unref);
  g_file_monitor_cancel (monitor);
  g_object_unref (monitor);
}
