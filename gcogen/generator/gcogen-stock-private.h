/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

/* The batch that a reader has taken, and the forms in which a script gets what is unused of it. */
typedef struct
{
  const GcogenElementType *type;
  GArray *elements; /* owned; but strings lie end to end in @text */
  gsize n_used;
  GString *text;
  gboolean has_null_string;
  GArray *values;
  GString *joined;
} GcogenStock;

void gcogen_stock_init (GcogenStock *self, const GcogenElementType *type);
void gcogen_stock_clear (GcogenStock *self);

/* Fill an empty stock with any number of the first, and then one of the second. If @owned, the elements
 * may be moved out. */
void gcogen_stock_append (GcogenStock *self, gpointer elements, gsize n_elements, gboolean owned);
void gcogen_stock_seal (GcogenStock *self);

void gcogen_stock_empty (GcogenStock *self);

GcogenRun gcogen_stock_get_unused (GcogenStock *self);

/* As the reader's functions of these names. */
const GValue *gcogen_stock_get_values (GcogenStock *self, gsize *n_values);
const guint8 *gcogen_stock_get_joined (GcogenStock *self, guint8 terminator, gsize *length);
