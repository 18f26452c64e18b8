/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/iter/gcogen-iter.h>

/* A batch that a consumer has taken, and the forms in which it gets what is unused of that. */
typedef struct
{
  const GcogenElementType *type;
  guint8 *elements; /* owned; but the bytes of strings and views lie end to end in @text */
  gsize length;
  gsize capacity;
  gsize n_used;
  GString *text;
  gboolean has_null_text;

  /* Each is made on need. */
  GValue *values;
  gsize values_capacity;
  GcogenView *views;
  GString *joined;
} GcogenStock;

void gcogen_stock_init (GcogenStock *self, const GcogenElementType *type);
void gcogen_stock_clear (GcogenStock *self);

GcogenStock *gcogen_stock_new (const GcogenElementType *type);
void gcogen_stock_free (GcogenStock *self);

/* These fill an empty stock, on the thread's own stack. The first takes the elements that @iter has,
 * and then whatever more comes without waiting; an error or the end stays for the next pull. */
void gcogen_stock_gather (GcogenStock *self, GcogenIter *iter, GcogenWaiter *waiter,
                          gsize max_elements);
void gcogen_stock_copy (GcogenStock *self, gconstpointer elements, gsize n_elements);

void gcogen_stock_empty (GcogenStock *self);

GcogenRun gcogen_stock_get_unused (GcogenStock *self);

/* Returns NULL if there are none. */
const GValue *gcogen_stock_get_values (GcogenStock *self, gsize *n_values);

/* As gcogen_reader_get_values() and gcogen_reader_get_joined(). */
const GValue *gcogen_stock_get_script_values (GcogenStock *self, gsize *n_values);
const guint8 *gcogen_stock_get_joined (GcogenStock *self, guint8 terminator, gsize *length);
