/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/iter/gcogen-iter-private.h>

/* A batch that a consumer has taken, and the forms in which it gets what is unused of that. */
typedef struct
{
  GcogenElementArray array;
  gsize n_used;

  /* Each is made on need. */
  GValue *values;
  gsize values_capacity;
  GcogenView *views;
  GString *joined;
} GcogenValueBatch;

void gcogen_value_batch_init (GcogenValueBatch *self, const GcogenElementType *type);
void gcogen_value_batch_clear (GcogenValueBatch *self);

GcogenValueBatch *gcogen_value_batch_new (const GcogenElementType *type);
void gcogen_value_batch_free (GcogenValueBatch *self);

/* These fill an empty batch, on the thread's own stack. The first takes the elements that @iter has,
 * and then whatever more comes without waiting; an error or the end stays for the next pull. */
void gcogen_value_batch_gather (GcogenValueBatch *self, GcogenIter *iter, GcogenWaiter *waiter,
                                gsize max_elements);
void gcogen_value_batch_copy (GcogenValueBatch *self, gconstpointer elements, gsize n_elements);

void gcogen_value_batch_empty (GcogenValueBatch *self);

GcogenRun gcogen_value_batch_get_unused (GcogenValueBatch *self);

/* Returns NULL if there are none. */
const GValue *gcogen_value_batch_get_values (GcogenValueBatch *self, gsize *n_values);

/* As gcogen_reader_get_values() and gcogen_reader_get_joined(). */
const GValue *gcogen_value_batch_get_script_values (GcogenValueBatch *self, gsize *n_values);
const guint8 *gcogen_value_batch_get_joined (GcogenValueBatch *self, guint8 terminator,
                                             gsize *length);
