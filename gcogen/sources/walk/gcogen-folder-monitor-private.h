/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/sources/walk/gcogen-entry-private.h>

/* Tells a thread that may block which names in a folder are worth another look. */
typedef struct _GcogenFolderMonitor GcogenFolderMonitor;

typedef struct
{
  gboolean is_written; /* the contents have been written to */
  char name[];
} GcogenNotice;

/* Longer than a tick of the clock that the kernel stamps files with. */
#define GCOGEN_SETTLE_TIME_MS 20

GcogenFolderMonitor *gcogen_folder_monitor_new (const GcogenEntry *folder,
                                                GCancellable *cancellable, GError **error);
void gcogen_folder_monitor_free (GcogenFolderMonitor *self);

/* Waits for something to happen, and then for the settle time. Returns a notice for each name, in the
 * order of their first events. Returns NULL if it is cancelled, or has lost track: events have been
 * dropped, or the folder has gone. */
GPtrArray *gcogen_folder_monitor_wait (GcogenFolderMonitor *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenFolderMonitor, gcogen_folder_monitor_free)
