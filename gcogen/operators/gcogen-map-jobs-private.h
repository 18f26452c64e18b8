/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-operators.h>

/* The calls of a parallel map. Elements wait in a circle of slots, each with a place for its result.
 * Jobs claim them one by one, so a slow element holds up no other. Results move into a channel as soon
 * as all before them have. These functions are for the consumer. */
typedef struct _GcogenMapJobs GcogenMapJobs;

typedef struct
{
  GcogenRawMapFunc func;
  gpointer data;
  const GcogenElementType *element_type;
  const GcogenElementType *result_type;
  GcogenScheduler *scheduler; /* must last until gcogen_map_jobs_close() is done */
  guint max_jobs;
  gsize capacity;
} GcogenMapPlan;

GcogenMapJobs *gcogen_map_jobs_new (const GcogenMapPlan *plan, GError **error);

/* How many elements it holds, and how many more gcogen_map_jobs_feed() can take now. */
gsize gcogen_map_jobs_get_length (GcogenMapJobs *self);
gsize gcogen_map_jobs_get_room (GcogenMapJobs *self);

/* Keeps the elements of @run, and posts jobs for them. */
void gcogen_map_jobs_feed (GcogenMapJobs *self, const GcogenRun *run);

/* Makes one call on this thread, if the next result is not there and one can start. */
gboolean gcogen_map_jobs_help (GcogenMapJobs *self);

/* Pulls from the channel, and frees the elements of the results that were lent last. */
GcogenStatus gcogen_map_jobs_pull (GcogenMapJobs *self, GcogenWaiter *waiter, GcogenRun *run,
                                   GError **error);

/* Has @waiter follow the workers of the calls that hold up the next result or the close; or the pool, if
 * none has begun. */
void gcogen_map_jobs_follow (GcogenMapJobs *self, GcogenWaiter *waiter);

/* Starts no more calls. Once none is under way it frees @self and returns TRUE. */
gboolean gcogen_map_jobs_close (GcogenMapJobs *self, GcogenWaiter *waiter);
