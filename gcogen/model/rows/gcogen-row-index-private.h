/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/model/rows/gcogen-row-private.h>

/* Finds rows by their keys. One hash table of a million rows would hold the main loop for many
 * milliseconds as it grew, so this is many small ones. Zeroed, it is empty; and an empty one holds no
 * memory. */
typedef struct
{
  GHashTable *tables[256];
  guint n_tables;
} GcogenRowIndex;

/* Returns the row that has the same key as @row, or NULL. */
GcogenRow *gcogen_row_index_find (GcogenRowIndex *self, const GcogenRow *row);

/* @row takes the place of any that has the same key. */
void gcogen_row_index_add (GcogenRowIndex *self, GcogenRow *row);
void gcogen_row_index_remove (GcogenRowIndex *self, GcogenRow *row);

/* Frees a part of the index, but no row. Returns FALSE if none was left. */
gboolean gcogen_row_index_shrink (GcogenRowIndex *self);
