/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/tools/gcogen-conformance-private.h>

/* A scheduler under test, and work that records what is done with it. */

typedef struct _GcogenTrial GcogenTrial;
typedef struct _GcogenProbe GcogenProbe;

/* Returns FALSE if it has queued the probe again, so that this call does not count. */
typedef gboolean (*GcogenProbeFunc) (GcogenProbe *probe);

struct _GcogenProbe
{
  GcogenTimer timer; /* its work serves for posts too */
  GcogenTrial *trial;
  GcogenProbeFunc func; /* what it does when it runs, if anything */

  guint n_runs;
  guint n_drops;
  guint place; /* among all calls */
  gint64 time;
};

struct _GcogenTrial
{
  GcogenScheduler *scheduler;
  GcogenScheduler *serial; /* pinned from it */
  GcogenProbe *probes;
  guint n_probes;
  GRand *random;
  int counter; /* for the rule's own use */

  GMainContext *context;    /* the thread default as the scheduler was made */
  GcogenScheduler *stepped; /* if it, or one underneath, runs only by hand */
  guint n_calls;
  const char *fault;
};

typedef gboolean (*GcogenTrialFunc) (GcogenTrial *trial, GError **error);

gboolean gcogen_trial_run (const GcogenSubject *subject, guint n_probes, GcogenTrialFunc func,
                           GError **error);

/* Lets the scheduler run until its probes have been called @n_calls times in all. */
gboolean gcogen_trial_wait (GcogenTrial *self, guint n_calls, GError **error);

/* Any thread may. The next wait fails with the first such message. */
void gcogen_trial_fail (GcogenTrial *self, const char *message);

/* Queues @probe with @queue, such as gcogen_scheduler_post(), and sees that it is not run inside. */
void gcogen_probe_queue (GcogenProbe *probe, GcogenScheduler *scheduler,
                         gboolean (*queue) (GcogenScheduler *, GcogenWork *, GError **));

/* Counts a call of a probe that was not queued as work. */
void gcogen_probe_record (GcogenProbe *probe, gboolean dropped);
