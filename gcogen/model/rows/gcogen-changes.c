/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/model/rows/gcogen-changes-private.h>

/* Signals that cost less than this, in microseconds, stay exact. */
#define MIN_COST_TO_JOIN 50

/* A selection may look at each row of a signal that covers it, however cheap others have been. */
#define MIN_ROW_COST 0.5

void
gcogen_changes_restart (GcogenChanges *self)
{
  self->is_exact = FALSE;
  self->signal_cost = self->last_cost = 0;
  self->least_row_cost = G_MAXDOUBLE;
}

/* One slow signal says little, since the thread may have lost its core. */
static void
record (GcogenChanges *self, guint n_rows, double cost)
{
  self->least_row_cost = CLAMP (cost / n_rows, MIN_ROW_COST, self->least_row_cost);
  self->signal_cost = MIN (n_rows <= 2 ? self->last_cost : self->signal_cost, cost);
  if (n_rows <= 2)
    self->last_cost = cost;
}

/* The rows between may cost as much as two signals. */
static gboolean
may_join (const GcogenChanges *self, guint n_between)
{
  return !self->is_exact && self->signal_cost >= MIN_COST_TO_JOIN
         && self->n_removed + self->n_added > 0
         && ((double) self->n_between + n_between) * self->least_row_cost < 2 * self->signal_cost;
}

void
gcogen_changes_announce (GcogenChanges *self)
{
  guint n_removed = self->n_removed;
  guint n_added = self->n_added;
  gint64 start;

  if (n_removed == 0 && n_added == 0)
    return;
  self->n_items += n_added - n_removed;
  self->n_removed = self->n_added = self->n_between = 0;

  start = g_get_monotonic_time ();
  g_list_model_items_changed (self->list, self->position, n_removed, n_added);
  record (self, MAX (n_added, 1), (double) (g_get_monotonic_time () - start + 1));
}

void
gcogen_changes_add (GcogenChanges *self, guint position, guint n_removed, guint n_added)
{
  guint start = MAX (self->position, position);
  guint end = MIN (self->position + self->n_added, position + n_removed);

  if (n_removed == 0 && n_added == 0)
    return;
  if (start > end && may_join (self, start - end))
    self->n_between += start - end;
  else if (start > end)
    {
      gcogen_changes_announce (self);
      self->position = position;
    }

  /* The span that either change covers, in the list as it is between the two. */
  start = MIN (self->position, position);
  end = MAX (self->position + self->n_added, position + n_removed);
  self->position = start;
  self->n_removed += end - start - self->n_added;
  self->n_added = end - start - n_removed + n_added;
}
