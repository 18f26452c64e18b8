/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/model/rows/gcogen-row-private.h>

/* A sequence of rows, as a B-tree that counts them. Each call takes logarithmic time. Zeroed, it is
 * empty; and an empty one holds no memory. */
typedef struct
{
  gpointer root;
  guint length;
} GcogenRowTree;

typedef gboolean (*GcogenRowPrecedesFunc) (const GcogenRow *row, const GcogenRow *other,
                                           gpointer data);

GcogenRow *gcogen_row_tree_get (const GcogenRowTree *self, guint position);
guint gcogen_row_tree_get_position (const GcogenRow *row);

/* Where @row belongs in a sorted tree. */
guint gcogen_row_tree_search (const GcogenRowTree *self, const GcogenRow *row,
                              GcogenRowPrecedesFunc precedes, gpointer data);

void gcogen_row_tree_insert (GcogenRowTree *self, guint position, GcogenRow *row);
void gcogen_row_tree_remove (GcogenRowTree *self, GcogenRow *row);
void gcogen_row_tree_replace (GcogenRow *row, GcogenRow *replacement);

/* Frees a part of the tree, but no row; only more such calls may follow. Returns FALSE if none was
 * left. */
gboolean gcogen_row_tree_shrink (GcogenRowTree *self);
