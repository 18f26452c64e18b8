/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/model/gcogen-pace-private.h>

/* What the rows of one batch may cost the handlers: an eighth of a frame at 60 Hz. */
#define BUDGET (2 * G_TIME_SPAN_MILLISECOND)

/* Bounds the one batch that is too big when cheap handlers turn slow. */
#define MAX_ROWS 4096

/* Only the time that depends on the size counts. A smaller batch cannot help a handler that walks
 * the whole list at each signal, and one row a signal would make it quadratic. */
void
gcogen_pace_record (GcogenPace *self, guint n_rows, GTimeSpan elapsed)
{
  GTimeSpan budget;
  GTimeSpan cost;

  if (n_rows == 1 || elapsed < self->overhead)
    self->overhead = elapsed;
  budget = MAX (BUDGET, self->overhead / 2);
  cost = elapsed - self->overhead;

  if (cost > budget)
    self->limit = MAX (1, n_rows * budget / (2 * cost));
  else if (cost <= budget / 2 && n_rows == self->limit)
    self->limit = MIN (2 * n_rows, MAX_ROWS);
}
