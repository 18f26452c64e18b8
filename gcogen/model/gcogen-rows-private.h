/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type.h>

/* The elements of a list, and the objects that show them. They lie in blocks, so that no step takes
 * longer in a long list. Use it on the thread's own stack. */
typedef struct _GcogenRows GcogenRows;

GcogenRows *gcogen_rows_new (const GcogenElementType *type, GType item_type);
void gcogen_rows_free (GcogenRows *self);

guint gcogen_rows_get_length (const GcogenRows *self);

/* Keeps some of @elements, from the first, and returns how many; it moves them out if @owned. That
 * is none only with an error. */
gsize gcogen_rows_append (GcogenRows *self, gpointer elements, gsize n_elements, gboolean owned,
                          GError **error);

/* Returns the same object each time, with no new reference. */
GObject *gcogen_rows_get_item (GcogenRows *self, guint position);

/* Frees a few rows from the end, after which none may be appended. Returns whether any are left. */
gboolean gcogen_rows_shrink (GcogenRows *self);
