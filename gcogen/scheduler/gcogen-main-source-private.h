/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-run-queue-private.h>

/* The GSource that runs a GcogenMainScheduler's queue. */
typedef struct
{
  GSource source;

  GcogenRunQueue queue;
  int time_slice;
  GMainContext *context; /* not owned; set to NULL, under the queue's lock, as it goes away */
} GcogenMainSource;

GcogenMainSource *gcogen_main_source_new (GcogenScheduler *scheduler, GMainContext *context);

gboolean gcogen_main_source_post (GcogenMainSource *self, GcogenWork *work, gboolean deferred);
gboolean gcogen_main_source_add_timer (GcogenMainSource *self, GcogenTimer *timer);
