/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/generator/gcogen-generator.h>

/* Elements that were read together, and what follows them. It is used again and again. */
typedef struct
{
  GcogenElementArray elements;
  GcogenRunFlags flags; /* unless they are owned, the elements point into the text */
  GString *text;        /* nullable */
  GError *error;        /* comes after the elements */
  gboolean is_last;     /* so does the end, if there is no error */
  gboolean starts_over; /* the elements begin another file */
} GcogenReadBatch;

/* As an element, a batch is a boxed pointer. */
#define GCOGEN_TYPE_READ_BATCH (gcogen_read_batch_get_type ())
GType gcogen_read_batch_get_type (void);

GcogenReadBatch *gcogen_read_batch_new (GType element_type);
void gcogen_read_batch_unref (GcogenReadBatch *self);

/* Clears the elements, and keeps the memory unless there is a lot of it. */
void gcogen_read_batch_reset (GcogenReadBatch *self);

/* Whether it holds so much that nothing more should be read until it is used up. */
gboolean gcogen_read_batch_is_large (const GcogenReadBatch *self);

static inline gboolean
gcogen_read_batch_is_last (const GcogenReadBatch *self)
{
  return self->is_last || self->error != NULL;
}

/* The answer to the pull that gets the batch. */
GcogenStatus gcogen_read_batch_lend (GcogenReadBatch *self, GcogenRun *run);

/* The answer to the pull that follows the last batch. */
GcogenStatus gcogen_read_batch_finish (GcogenReadBatch *self, GError **error);
