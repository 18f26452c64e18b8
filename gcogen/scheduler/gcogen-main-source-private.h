/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-inbox-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

/* The GSource that holds a GcogenMainScheduler's queues and runs them. */
typedef struct
{
  GSource source;

  GcogenInbox inbox;
  int time_slice;

  /* Only the thread that iterates the context touches these. */
  GcogenWorkQueue queue;
  GcogenWorkQueue deferred;

  GMutex lock;
  GcogenScheduler *scheduler; /* not owned; NULL once it is being disposed of */
  GMainContext *context;      /* not owned; NULL once it is going away */
  GcogenTimerQueue timers;
  guint n_running;
} GcogenMainSource;

GcogenMainSource *gcogen_main_source_new (GcogenScheduler *scheduler, GMainContext *context);

gboolean gcogen_main_source_post (GcogenMainSource *self, GcogenScheduler *scheduler,
                                  GcogenWork *work, gboolean deferred);
gboolean gcogen_main_source_add_timer (GcogenMainSource *self, GcogenScheduler *scheduler,
                                       GcogenTimer *timer);
gboolean gcogen_main_source_remove_timer (GcogenMainSource *self, GcogenTimer *timer);
void gcogen_main_source_shutdown (GcogenMainSource *self);
