/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* Every kind of scheduler, around one thread that drives a test and waits for the others. */

typedef enum
{
  STAGE_BASE, /* `manual`, or that of a GMainContext */
  STAGE_STRAND,
  STAGE_POOL,
  STAGE_POOL_STRAND,
  STAGE_N_VENUES,
} StageVenue;

typedef struct
{
  gboolean is_manual;
  GMainContext *context;
  GcogenScheduler *schedulers[STAGE_N_VENUES];
} Stage;

/* Makes the stage's context the thread default, and the caller the driver. The two stages last for
 * good. @preemption is the chance that a check preempts; a GMainContext knows only 1 and less. */
Stage *stage_enter (gboolean is_manual, double preemption, guint seed);
void stage_leave (Stage *self);

/* Runs one step of the driver's schedulers. Returns FALSE if there was none. */
gboolean stage_step (Stage *self, gboolean may_block);

/* Calls @func as work of @venue: at once for STAGE_BASE, and later otherwise. */
void stage_run (Stage *self, StageVenue venue, GcogenSchedulerFunc func, gpointer data);

/* Has the driver look at its condition again. Any thread may call it, at any time. */
void stage_notify (void);

#define STAGE_WAIT_UNTIL(self, condition)                                                          \
  while (!(condition))                                                                             \
  stage_step ((self), TRUE)
