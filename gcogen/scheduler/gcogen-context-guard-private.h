/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* Before GLib 2.86, destroying or unreffing a source locks its context, which another thread may be
 * freeing. A reference would keep the context from ending, and so from shutting its scheduler down. */

/* Has the freeing of @context wait for whoever holds the lock. Doing this again changes nothing. */
void gcogen_context_guard (GMainContext *context);

GRecMutexLocker *gcogen_context_guard_lock (void);

/* Destroys and unrefs @source under the lock. */
void gcogen_context_guard_drop (GSource *source);

/* Cancels and unrefs a monitor that was made under @context. GLib's worker thread may hold the last
 * reference, so the monitor keeps the context until it has destroyed its source. */
void gcogen_file_monitor_drop (GFileMonitor *monitor, GMainContext *context);
