/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-run-queue-private.h>

/* The GSource that runs the queue of a main scheduler, or of a private one. */
typedef struct
{
  GSource source;

  GcogenRunQueue queue;
  int time_slice;

  /* These change under the queue's lock. */
  GMainContext *context; /* not owned; NULL before the source is attached, and once that is gone */
  GCond bell;            /* wakes a thread that waits with no context */
  gboolean has_rung;
  gboolean is_asleep;
  GPollFD event; /* an eventfd that wakes the context, or -1 if GLib's own call does */
} GcogenMainSource;

/* How an instance of either scheduler begins. */
typedef struct
{
  GObject object;
  GcogenMainSource *source;
} GcogenSourceOwner;

void gcogen_source_owner_iface_init (GcogenSchedulerInterface *iface);

/* For the owner's dispose. */
void gcogen_source_owner_dispose (GcogenSourceOwner *owner);

GcogenMainSource *gcogen_main_source_new (GcogenSourceOwner *owner);

/* For a source whose scheduler has no reference to the context. Another thread may be freeing that,
 * which g_main_context_wakeup() does not allow. */
void gcogen_main_source_use_own_wakeup (GcogenMainSource *self);

/* Attaches the source; or, with NULL, notes that its context is being freed. */
void gcogen_main_source_set_context (GcogenMainSource *self, GMainContext *context);

/* What an iteration is to a source that has no context: waits for work until @deadline, a monotonic
 * time, and tells whether it has run some. */
gboolean gcogen_main_source_iterate (GcogenMainSource *self, gint64 deadline);
