/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A batch costs the handlers something for each row, which smaller batches spread out, and something
 * for the signal, which smaller batches only multiply. The second part may grow with the list, as it
 * does in a GtkSortListModel. So both are worked out afresh, from the last two batches. */

#include "config.h"

#include <gcogen/model/gcogen-pace-private.h>

/* What the rows of one batch may cost the handlers, in microseconds. */
#define BUDGET 1500.0

/* Bounds the one batch that is too big when cheap handlers turn slow. */
#define MAX_ROWS 4096

#define RESTART_ROWS 16

/* A sorting handler passes on one change, from the first new row to the last. Up to about this many
 * rows, that span grows with the batch, and so looks like a cost for each row. So a batch of this size
 * is tried when rows have become dearer; and one of half of it, ever more rarely, in any case. */
#define TELLING_ROWS 16
#define FIRST_TRIAL 16

/* Handlers that take longer than this get at most a fifth of the time, unless batches fill up. */
#define MIN_COST_TO_REST 250
#define REST_FACTOR 4

/* Whether the last batch differs enough in size, and its handlers were the same ones. */
static gboolean
can_compare (const GcogenPace *self, guint n_rows, GTimeSpan elapsed)
{
  if (n_rows < self->last_rows)
    return 3 * n_rows <= 2 * self->last_rows && elapsed <= 2 * self->last_elapsed;
  return self->last_rows > 0 && 2 * n_rows >= 3 * self->last_rows;
}

/* The rows may cost the budget, or twice what the signal does if that is more. */
static double
fit_to_both (const GcogenPace *self, double n_rows, double elapsed)
{
  double row_cost = (elapsed - (double) self->last_elapsed) / (n_rows - self->last_rows);
  double signal_cost = elapsed - row_cost * n_rows;
  double most = 2 * MAX (n_rows, self->last_rows);

  return row_cost > 0 ? MIN (MAX (BUDGET, 2 * signal_cost) / row_cost, most) : most;
}

static guint
choose_limit (GcogenPace *self, guint n_rows, GTimeSpan elapsed)
{
  double row_cost = (double) elapsed / n_rows;
  guint least = row_cost > 2 * self->least_row_cost ? TELLING_ROWS : 1;
  guint fewer = MAX (least, (guint) MIN (BUDGET / row_cost, n_rows / 2.0));

  if ((double) elapsed <= BUDGET / 2)
    return MAX (self->limit, 2 * n_rows);
  if (can_compare (self, n_rows, elapsed))
    {
      self->compared_elapsed = MAX (elapsed, self->last_elapsed);
      return MAX (least, (guint) fit_to_both (self, n_rows, (double) elapsed));
    }
  if (n_rows == MAX_ROWS && elapsed <= 2 * self->compared_elapsed)
    return n_rows;

  /* Another size will tell the two costs apart. */
  return (double) elapsed > BUDGET && fewer != n_rows ? fewer : 2 * n_rows;
}

void
gcogen_pace_record (GcogenPace *self, guint n_rows, GTimeSpan elapsed)
{
  GTimeSpan cost = MIN (elapsed, self->last_elapsed);
  guint limit = choose_limit (self, n_rows, MAX (elapsed, 1));

  if (limit < TELLING_ROWS / 2 && ++self->n_small >= FIRST_TRIAL
      && (self->n_small & (self->n_small - 1)) == 0)
    limit = TELLING_ROWS / 2;
  self->limit = MIN (limit, MAX_ROWS);
  self->rest = cost > MIN_COST_TO_REST ? REST_FACTOR * cost : 0;
  self->least_row_cost = MIN (self->least_row_cost, (double) elapsed / n_rows);
  self->last_rows = n_rows;
  self->last_elapsed = elapsed;
}

void
gcogen_pace_restart (GcogenPace *self)
{
  guint limit = MIN (self->limit, RESTART_ROWS);

  *self = GCOGEN_PACE_INIT;
  self->limit = limit;
}
