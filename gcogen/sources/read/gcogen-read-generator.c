/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Another generator's bytes are copied to where a read would have put them. */

#include "config.h"

#include <gcogen/base/gcogen-view-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/sources/read/gcogen-read-ahead-private.h>
#include <gcogen/sources/read/gcogen-read-private.h>
#include <glib/gi18n-lib.h>

#define MAX_ELEMENTS_A_PULL 4096

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenSplitter splitter;
  GcogenGenerator *input; /* the iter keeps it */
  const GcogenElementType *input_type;
  GcogenIter iter;
  gsize n_used; /* bytes of the input's next element */
  GcogenReadBatch *batch;
} GcogenGeneratorReader;

static gboolean
begin (GcogenGeneratorReader *self, GError **error)
{
  GType type = self->input_type->gtype;

  if (!gcogen_type_holds_bytes (type))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("Only strings, bytes and views can be read, not elements of type %s"),
                     g_type_name (type));
      return FALSE;
    }
  self->batch = gcogen_read_batch_new (gcogen_splitter_get_element_type (&self->splitter));
  return gcogen_splitter_open (&self->splitter, error);
}

/* Returns how many bytes it has copied. */
static gsize
copy_run (GcogenGeneratorReader *self, const GcogenRun *run)
{
  const GcogenElementType *type = self->input_type;
  gsize size;
  char *room = gcogen_splitter_get_room (&self->splitter, &size);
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
  gcogen_iter_advance (&self->iter, i);
  return n_copied;
}

static GcogenStatus
generator_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenGeneratorReader *self = (GcogenGeneratorReader *) generator;
  GcogenReadBatch *batch;
  GcogenStatus status;
  GcogenRun input;

  if (self->batch == NULL && !begin (self, error))
    return GCOGEN_STATUS_ERROR;
  batch = self->batch;
  if (gcogen_read_batch_is_last (batch))
    return gcogen_read_batch_finish (batch, error);

  gcogen_read_batch_reset (batch);
  status = gcogen_iter_pull (&self->iter, waiter, &input, &batch->error);
  if (status == GCOGEN_STATUS_PENDING)
    return status;

  /* Where a followed file starts over, one text ends and another begins. */
  batch->is_last = status != GCOGEN_STATUS_READY || gcogen_read_ahead_take_start_over (self->input);
  gcogen_splitter_split (&self->splitter, batch->is_last ? 0 : copy_run (self, &input), batch);
  batch->is_last = status != GCOGEN_STATUS_READY;
  batch->flags |= input.flags & GCOGEN_RUN_FLUSHED;
  return gcogen_read_batch_lend (batch, run);
}

static gboolean
generator_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenGeneratorReader *self = (GcogenGeneratorReader *) generator;

  gcogen_splitter_clear (&self->splitter);
  g_clear_pointer (&self->batch, gcogen_read_batch_unref);
  return gcogen_iter_close (&self->iter, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenGeneratorReader, gcogen_generator_reader, generator_pull,
                              generator_close)

GcogenGenerator *
gcogen_read_generator (GcogenGenerator *input, const GcogenSplitter *splitter)
{
  GcogenGeneratorReader *self = gcogen_base_generator_new (
    gcogen_generator_reader_get_type (), gcogen_splitter_get_element_type (splitter));

  self->splitter = *splitter;
  self->input = input;
  self->input_type = gcogen_element_type_get (gcogen_generator_get_element_type (input));
  gcogen_iter_init (&self->iter, input);
  return (GcogenGenerator *) self;
}
