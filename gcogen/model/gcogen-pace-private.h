/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Chooses how many rows to announce at once, and how often, from how long the handlers have taken. */
typedef struct
{
  guint limit;    /* the most rows for the next batch */
  GTimeSpan rest; /* how long a batch that is not full should wait after the last one */

  guint last_rows;
  GTimeSpan last_elapsed;
  GTimeSpan compared_elapsed; /* the longer of the last two batches that told the costs apart */
  double least_row_cost;
  guint n_small;
} GcogenPace;

#define GCOGEN_PACE_INIT ((GcogenPace) { .limit = 1, .least_row_cost = G_MAXDOUBLE })

void gcogen_pace_record (GcogenPace *self, guint n_rows, GTimeSpan elapsed);

/* For a new load: a view will build its widgets again, so the batches start small. */
void gcogen_pace_restart (GcogenPace *self);
