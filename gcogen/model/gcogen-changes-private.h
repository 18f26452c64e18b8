/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gio/gio.h>

/* Joins changes of a list that touch each other into one items-changed. */
typedef struct
{
  GListModel *list;
  guint n_items; /* as the handlers have been told */

  /* What they have yet to be told. */
  guint position;
  guint n_removed;
  guint n_added;
} GcogenChanges;

/* Call it just before making the change: it may first announce the earlier ones. */
void gcogen_changes_add (GcogenChanges *self, guint position, guint n_removed, guint n_added);

void gcogen_changes_announce (GcogenChanges *self);
