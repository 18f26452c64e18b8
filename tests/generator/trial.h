/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/play.h"
#include "support/stage.h"

/* One run of a test that is repeated for each kind of producer, buffer and scheduler. It ends once
 * every producer has cleaned up, and every specimen has been freed. */

typedef enum
{
  TRIAL_FRAME = 1 << 0,
  TRIAL_FIBER = 1 << 1,
  TRIAL_THREAD = 1 << 2,
  TRIAL_RUN_ON = 1 << 3, /* a fiber on a pool */
  TRIAL_PUSH = 1 << 4,

  TRIAL_COROUTINES = TRIAL_PUSH - 1,
  TRIAL_ALL = TRIAL_COROUTINES | TRIAL_PUSH,
} TrialProducers;

typedef struct
{
  TrialProducers producer;
  PlayKind kind;
  gboolean drops;
  Stage *stage;
  StageVenue venue;

  PlayLog log;
  GcogenGenerator *generator;
  int n_hooks; /* how often the script has come to an `x` */
  int n_seen;
} Trial;

/* An asynchronous call on the trial's scheduler. It asserts that it is called back there, and once. */
typedef struct
{
  GcogenGenerator *generator;
  guint max_values;
  GCancellable *cancellable;
  GMainContext *context;
  gboolean has_started;
  GAsyncResult *result;
} TrialCall;

void trial_add_test (const char *path, TrialProducers producers, void (*test) (Trial *trial));

/* Replaces the trial's generator. */
void trial_play (Trial *self, GType type, const char *script);

/* These return once the call has been made. */
void trial_start_pull (Trial *self, TrialCall *call, guint max_values, GCancellable *cancellable);
void trial_start_close (Trial *self, TrialCall *call);

/* Checks the elements, and returns how many there were. */
gsize trial_finish_pull (Trial *self, TrialCall *call, GError **error);
void trial_finish_close (Trial *self, TrialCall *call);

gsize trial_pull (Trial *self, guint max_values, GError **error);

void trial_wait_for_hooks (Trial *self, int n_hooks);
