/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* Joins changes of a list that touch each other into one items-changed.
 *
 * A signal can cost far more than its rows: one among the rows that a GtkListView shows has it bind
 * them all again. Then changes that only lie near each other are joined too, and the rows between them
 * are announced as replaced by themselves, as a GtkSortListModel does. */
typedef struct
{
  GListModel *list;
  guint n_items; /* as the handlers have been told */

  /* What they have yet to be told. */
  guint position;
  guint n_removed;
  guint n_added;
  guint n_between; /* how many of those have not changed */

  gboolean is_exact;  /* no row may be announced that has not changed */
  double signal_cost; /* in microseconds, of the last signals that had hardly any rows */
  double last_cost;
  double least_row_cost;
} GcogenChanges;

/* Call it just before making the change: it may first announce the earlier ones. */
void gcogen_changes_add (GcogenChanges *self, guint position, guint n_removed, guint n_added);

void gcogen_changes_announce (GcogenChanges *self);

/* Forgets what signals have cost. */
void gcogen_changes_restart (GcogenChanges *self);
