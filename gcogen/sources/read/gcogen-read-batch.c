/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/read/gcogen-read-batch-private.h>

#define LARGE_SIZE ((gsize) 2 * 1024 * 1024)

static GcogenReadBatch *
read_batch_ref (GcogenReadBatch *self)
{
  return g_atomic_rc_box_acquire (self);
}

G_DEFINE_BOXED_TYPE (GcogenReadBatch, gcogen_read_batch, read_batch_ref, gcogen_read_batch_unref)

GcogenReadBatch *
gcogen_read_batch_new (GType element_type)
{
  GcogenReadBatch *self = g_atomic_rc_box_new0 (GcogenReadBatch);

  self->elements = GCOGEN_ELEMENT_ARRAY_INIT (gcogen_element_type_get (element_type));
  return self;
}

static void
free_text (GcogenReadBatch *self)
{
  if (self->text != NULL)
    g_string_free (g_steal_pointer (&self->text), TRUE);
}

void
gcogen_read_batch_reset (GcogenReadBatch *self)
{
  if (self->text != NULL && self->text->allocated_len > LARGE_SIZE)
    free_text (self);
  if (!(self->flags & GCOGEN_RUN_OWNED))
    self->elements.length = 0;
  gcogen_element_array_reset (&self->elements);
  self->flags = GCOGEN_RUN_NONE;
  self->starts_over = FALSE;
}

static void
clear (gpointer data)
{
  GcogenReadBatch *self = data;

  gcogen_read_batch_reset (self);
  gcogen_element_array_clear (&self->elements);
  g_clear_error (&self->error);
  free_text (self);
}

void
gcogen_read_batch_unref (GcogenReadBatch *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
gcogen_read_batch_is_large (const GcogenReadBatch *self)
{
  if (self->elements.length > 0 && self->elements.type->gtype == G_TYPE_BYTES)
    return g_bytes_get_size (*(GBytes **) self->elements.elements) > LARGE_SIZE;
  return self->text != NULL && self->text->allocated_len > LARGE_SIZE;
}

GcogenStatus
gcogen_read_batch_lend (GcogenReadBatch *self, GcogenRun *run)
{
  *run = (GcogenRun) { self->elements.elements, self->elements.length, self->flags };
  return GCOGEN_STATUS_READY;
}

GcogenStatus
gcogen_read_batch_finish (GcogenReadBatch *self, GError **error)
{
  if (self->error == NULL)
    return GCOGEN_STATUS_END;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return GCOGEN_STATUS_ERROR;
}
