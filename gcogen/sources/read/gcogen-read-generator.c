/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Another generator's bytes are copied to where a read would have put them. */

#include "config.h"

#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/sources/gcogen-source-private.h>
#include <gcogen/sources/read/gcogen-read-private.h>
#include <glib/gi18n-lib.h>

#define MAX_ELEMENTS_A_PULL 4096

typedef struct
{
  GcogenCutter cutter;
  GcogenIter input;
  gsize n_used; /* bytes of the input's next element */
  GcogenBatch *batch;
} GeneratorReader;

static gboolean
begin (GeneratorReader *self, GError **error)
{
  GType type = self->input.element_type->gtype;

  if (!gcogen_type_holds_bytes (type))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("Only strings, bytes and views can be read, not elements of type %s"),
                      g_type_name (type));
      return FALSE;
    }
  self->batch = gcogen_batch_new (gcogen_cutter_get_element_type (&self->cutter));
  return gcogen_cutter_open (&self->cutter, error);
}

/* Returns how many bytes it has copied. */
static gsize
copy_run (GeneratorReader *self, const GcogenRun *run)
{
  const GcogenElementType *type = self->input.element_type;
  gsize size;
  char *room = gcogen_cutter_get_room (&self->cutter, &size);
  gsize n_copied = 0;
  gsize i;

  for (i = 0; i < MIN (run->n_elements, MAX_ELEMENTS_A_PULL); i++)
    {
      gconstpointer element = (guint8 *) run->elements + i * type->size;
      GcogenView rest = gcogen_view_of_element (type->gtype, element, self->n_used, size + 1);
      gsize length = MIN (rest.length, size - n_copied);

      if (length > 0)
        memcpy (room + n_copied, rest.data, length);
      n_copied += length;
      self->n_used = length < rest.length ? self->n_used + length : 0;
      if (length < rest.length)
        break;
    }
  gcogen_iter_advance (&self->input, i);
  return n_copied;
}

static GcogenStatus
generator_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GeneratorReader *self = state;
  GcogenStatus status;
  GcogenRun input;
  gsize n_read;

  if (self->batch == NULL && !begin (self, error))
    return GCOGEN_STATUS_ERROR;
  if (gcogen_batch_is_last (self->batch))
    return gcogen_batch_finish (self->batch, error);

  gcogen_batch_reset (self->batch);
  status = gcogen_iter_pull (&self->input, waiter, &input, error);
  if (status == GCOGEN_STATUS_ERROR || status == GCOGEN_STATUS_PENDING)
    return status;

  n_read = copy_run (self, &input);
  if (n_read > 0 || status == GCOGEN_STATUS_END)
    gcogen_cutter_cut (&self->cutter, n_read, self->batch);
  *run = self->batch->run;
  run->flags |= input.flags & GCOGEN_RUN_FLUSHED;
  return GCOGEN_STATUS_READY;
}

static gboolean
generator_close (gpointer state, GcogenWaiter *waiter)
{
  GeneratorReader *self = state;

  gcogen_cutter_clear (&self->cutter);
  g_clear_pointer (&self->batch, gcogen_batch_free);
  return gcogen_iter_close (&self->input, waiter);
}

GcogenGenerator *
gcogen_read_generator (GcogenGenerator *input, const GcogenCutter *cutter)
{
  static const GcogenSourceFuncs funcs = { sizeof (GeneratorReader), generator_pull,
                                           generator_close };
  GcogenGenerator *self = gcogen_source_new (gcogen_cutter_get_element_type (cutter), &funcs,
                                             &(GeneratorReader){ *cutter });

  gcogen_iter_init (&((GeneratorReader *) gcogen_source_get_state (self))->input, input);
  return self;
}
