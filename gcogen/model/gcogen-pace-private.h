/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Chooses how many rows to announce at once, from how long the handlers have taken. */
typedef struct
{
  guint limit;        /* the most rows for the next batch */
  GTimeSpan overhead; /* what the handlers take however small the batch */
} GcogenPace;

#define GCOGEN_PACE_INIT ((GcogenPace){ .limit = 1 })

void gcogen_pace_record (GcogenPace *self, guint n_rows, GTimeSpan elapsed);
