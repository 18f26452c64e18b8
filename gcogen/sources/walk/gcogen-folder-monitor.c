/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/sources/walk/gcogen-folder-monitor-private.h>
#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <string.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/inotify.h>
#endif

/* A GFileMonitor does not say when the kernel has dropped events, so inotify comes first. But a user
 * has only 128 instances of that by default, and GIO shares one among all of its monitors. */
#define MAX_INOTIFY_INSTANCES 16

struct _GcogenFolderMonitor
{
  GMainContext *context;
  GCancellable *cancellable;
  gulong cancel_handler;
  GFile *folder;
  int inotify; /* or -1, and then there is a file monitor */
  GFileMonitor *file_monitor;

  GPtrArray *notices;
  GHashTable *notices_by_name;
  gboolean has_lost_track;
};

static int n_inotify_instances;

static void
note (GcogenFolderMonitor *self, const char *name, gboolean is_written)
{
  GcogenNotice *notice = g_hash_table_lookup (self->notices_by_name, name);

  if (notice == NULL)
    {
      gsize size = strlen (name) + 1;

      notice = g_malloc0 (sizeof *notice + size);
      memcpy (notice->name, name, size);
      g_ptr_array_add (self->notices, notice);
      g_hash_table_insert (self->notices_by_name, notice->name, notice);
    }
  notice->is_written |= is_written;
}

static void
attach (GcogenFolderMonitor *self, GSource *source, GSourceFunc func, gpointer data)
{
  g_source_set_callback (source, func, data, NULL);
  g_source_attach (source, self->context);
}

#ifdef __linux__

static gboolean
on_inotify_events (int fd, GIOCondition condition, gpointer data)
{
  GcogenFolderMonitor *self = data;
  char buffer[32 * 1024];
  gssize length = read (fd, buffer, sizeof buffer);
  struct inotify_event event;

  for (gssize i = 0; i < length; i += (gssize) (sizeof event + event.len))
    {
      memcpy (&event, buffer + i, sizeof event);
      if ((event.mask & (IN_Q_OVERFLOW | IN_IGNORED | IN_MOVE_SELF)) != 0)
        self->has_lost_track = TRUE;
      else if (event.len > 0)
        note (self, buffer + i + sizeof event, (event.mask & IN_MODIFY) != 0);
    }
  return G_SOURCE_CONTINUE;
}

/* Succeeds without an instance if there is none to be had. */
static gboolean
try_inotify (GcogenFolderMonitor *self, const GcogenEntry *folder, GError **error)
{
  const guint32 mask = IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE
                       | IN_MOVE_SELF | IN_ONLYDIR | IN_EXCL_UNLINK;
  g_autoptr (GSource) source = NULL;

  if (g_atomic_int_add (&n_inotify_instances, 1) < MAX_INOTIFY_INSTANCES)
    self->inotify = inotify_init1 (IN_NONBLOCK | IN_CLOEXEC);
  if (self->inotify < 0)
    {
      g_atomic_int_add (&n_inotify_instances, -1);
      return TRUE;
    }

  if (inotify_add_watch (self->inotify, folder->path, mask) < 0)
    {
      if (errno == ENOSPC)
        gcogen_entry_set_error (
          folder, G_IO_ERROR_TOO_MANY_OPEN_FILES,
          _("More folders are watched than fs.inotify.max_user_watches allows"), error);
      else
        gcogen_entry_set_errno (folder, errno, error);
      return FALSE;
    }

  source = g_unix_fd_source_new (self->inotify, G_IO_IN);
  attach (self, source, G_SOURCE_FUNC (on_inotify_events), self);
  return TRUE;
}

#else

static gboolean
try_inotify (GcogenFolderMonitor *self, const GcogenEntry *folder, GError **error)
{
  return TRUE;
}

#endif

static void
on_changed (GFileMonitor *monitor, GFile *file, GFile *other, GFileMonitorEvent event,
            gpointer data)
{
  GcogenFolderMonitor *self = data;
  g_autofree char *name = g_file_get_basename (file);

  if (!g_file_equal (file, self->folder))
    note (self, name, event == G_FILE_MONITOR_EVENT_CHANGED);
  else if (event == G_FILE_MONITOR_EVENT_DELETED || event == G_FILE_MONITOR_EVENT_UNMOUNTED)
    self->has_lost_track = TRUE;
}

static gboolean
start_file_monitor (GcogenFolderMonitor *self, GError **error)
{
  g_main_context_push_thread_default (self->context);
  self->file_monitor =
    g_file_monitor_directory (self->folder, G_FILE_MONITOR_NONE, self->cancellable, error);
  g_main_context_pop_thread_default (self->context);
  if (self->file_monitor == NULL)
    return FALSE;

  g_file_monitor_set_rate_limit (self->file_monitor, GCOGEN_SETTLE_TIME_MS);
  g_signal_connect (self->file_monitor, "changed", G_CALLBACK (on_changed), self);
  return TRUE;
}

static void
on_cancelled (GCancellable *cancellable, gpointer context)
{
  g_main_context_wakeup (context);
}

GcogenFolderMonitor *
gcogen_folder_monitor_new (const GcogenEntry *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GcogenFolderMonitor) self = g_new0 (GcogenFolderMonitor, 1);

  self->context = g_main_context_new ();
  self->cancellable = g_object_ref (cancellable);
  self->cancel_handler =
    g_cancellable_connect (cancellable, G_CALLBACK (on_cancelled), self->context, NULL);
  self->folder = gcogen_entry_dup_file (folder);
  self->inotify = -1;
  self->notices = g_ptr_array_new_with_free_func (g_free);
  self->notices_by_name = g_hash_table_new (g_str_hash, g_str_equal);

  if (folder->file == NULL && !try_inotify (self, folder, error))
    return NULL;
  if (self->inotify < 0 && !start_file_monitor (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gcogen_folder_monitor_free (GcogenFolderMonitor *self)
{
  g_cancellable_disconnect (self->cancellable, self->cancel_handler);
  if (self->file_monitor != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->file_monitor, self);
      gcogen_file_monitor_drop (self->file_monitor, self->context);
    }
  g_main_context_unref (self->context);
  if (self->inotify >= 0)
    {
      close (self->inotify);
      g_atomic_int_add (&n_inotify_instances, -1);
    }

  g_hash_table_unref (self->notices_by_name);
  g_ptr_array_unref (self->notices);
  g_object_unref (self->folder);
  g_object_unref (self->cancellable);
  g_free (self);
}

static gboolean
can_go_on (GcogenFolderMonitor *self)
{
  return !self->has_lost_track && !g_cancellable_is_cancelled (self->cancellable);
}

static gboolean
on_settled (gpointer unused)
{
  return G_SOURCE_REMOVE;
}

GPtrArray *
gcogen_folder_monitor_wait (GcogenFolderMonitor *self)
{
  g_autoptr (GSource) timeout = NULL;
  GPtrArray *notices = self->notices;

  while (can_go_on (self) && notices->len == 0)
    g_main_context_iteration (self->context, TRUE);

  timeout = g_timeout_source_new (GCOGEN_SETTLE_TIME_MS);
  attach (self, timeout, on_settled, NULL);
  while (can_go_on (self) && !g_source_is_destroyed (timeout))
    g_main_context_iteration (self->context, TRUE);
  g_source_destroy (timeout);
  if (!can_go_on (self))
    return NULL;

  g_hash_table_remove_all (self->notices_by_name);
  self->notices = g_ptr_array_new_with_free_func (g_free);
  return notices;
}
