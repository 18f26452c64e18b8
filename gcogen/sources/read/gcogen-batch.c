/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/read/gcogen-batch-private.h>

GcogenBatch *
gcogen_batch_new (GType element_type)
{
  GcogenBatch *self = g_new0 (GcogenBatch, 1);

  self->link.data = self;
  self->type = gcogen_element_type_get (element_type);
  return self;
}

void
gcogen_batch_free (GcogenBatch *self)
{
  gcogen_batch_reset (self);
  g_clear_error (&self->error);
  g_free (self->run.elements);
  g_free (self->text);
  g_free (self);
}

void
gcogen_batch_reset (GcogenBatch *self)
{
  if (self->run.flags & GCOGEN_RUN_OWNED)
    gcogen_element_type_clear (self->type, self->run.elements, self->run.n_elements);
  self->run.n_elements = 0;
  self->run.flags = GCOGEN_RUN_NONE;

  if (gcogen_batch_is_large (self))
    {
      g_clear_pointer (&self->text, g_free);
      self->text_capacity = 0;
    }
}

gpointer
gcogen_batch_reserve (GcogenBatch *self, gsize n_more)
{
  if (self->capacity - self->run.n_elements < n_more)
    {
      self->capacity = 2 * self->capacity + n_more;
      self->run.elements = g_realloc_n (self->run.elements, self->capacity, self->type->size);
    }
  return (guint8 *) self->run.elements + self->run.n_elements * self->type->size;
}

GcogenStatus
gcogen_batch_finish (GcogenBatch *self, GError **error)
{
  if (self->error == NULL)
    return GCOGEN_STATUS_END;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return GCOGEN_STATUS_ERROR;
}
