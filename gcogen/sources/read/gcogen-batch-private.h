/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

/* Elements that were read together, and what follows them. It is used again and again. */
typedef struct
{
  GList link;
  const GcogenElementType *type;
  GcogenRun run;
  gsize capacity; /* of run.elements, in elements */
  char *text;     /* what borrowed elements point into */
  gsize text_capacity;
  GError *error;    /* comes after the elements */
  gboolean is_last; /* so does the end, if there is no error */
  gboolean pauses;  /* nothing more is read until the consumer has come this far */
} GcogenBatch;

GcogenBatch *gcogen_batch_new (GType element_type);
void gcogen_batch_free (GcogenBatch *self);

/* Clears the elements, and keeps the memory unless there is a lot of it. */
void gcogen_batch_reset (GcogenBatch *self);

/* Makes room for @n_more elements, and returns where they go. */
gpointer gcogen_batch_reserve (GcogenBatch *self, gsize n_more);

static inline gboolean
gcogen_batch_is_last (const GcogenBatch *self)
{
  return self->is_last || self->error != NULL;
}

static inline gboolean
gcogen_batch_is_large (const GcogenBatch *self)
{
  return self->text_capacity > (gsize) 2 * 1024 * 1024;
}

/* The answer to the pull that follows the last batch. */
GcogenStatus gcogen_batch_finish (GcogenBatch *self, GError **error);
