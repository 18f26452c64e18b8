/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/buffer/gcogen-buffer-lease-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-operators.h>

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenIter source;
  const GcogenElementType *type;
  GcogenBuffer *buffer;
  GcogenBufferLease *lease;
  gpointer lent;
  gsize n_lent;
  GError *error; /* comes after what the buffer holds */
} GcogenBuffering;

/* Copies into a window of @room, and returns how many elements. @run is left as the last one that was
 * read, or empty if it is time to hand over. */
static gsize
fill_window (GcogenBuffering *self, GcogenWaiter *waiter, guint8 *slots, gsize room, GcogenRun *run,
             GcogenStatus *status)
{
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  gsize n_written = 0;

  do
    {
      *status = self->error != NULL
                  ? GCOGEN_STATUS_ERROR
                  : gcogen_run_forward (run, &self->source, waiter,
                                        MIN (room - n_written, GCOGEN_INPUT_STEP), &self->error);
      if (*status != GCOGEN_STATUS_READY)
        gcogen_run_lend_nothing (run);
      else if (run->n_elements == 1 && self->type->is_plain)
        gcogen_element_move (self->type, slots + n_written * self->type->size, run->elements);
      else
        gcogen_element_type_keep (self->type, slots + n_written * self->type->size, run->elements,
                                  run->n_elements, gcogen_run_can_move (run));
      n_written += run->n_elements;
      if (!gcogen_run_may_go_on (run, slice))
        run->n_elements = 0;
    }
  while (run->n_elements > 0 && n_written < room);
  return n_written;
}

static GcogenStatus
buffering_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenBuffering *self = (GcogenBuffering *) generator;
  GcogenStatus status = GCOGEN_STATUS_READY;
  GcogenRun input = { NULL };
  gsize n_written = 0;
  gsize room;

  if (self->lease == NULL)
    self->lease = gcogen_buffer_lease_open (self->buffer, self->type, error);
  if (self->lease == NULL)
    return GCOGEN_STATUS_ERROR;

  gcogen_element_type_clear (self->type, self->lent, self->n_lent);
  do
    {
      gpointer slots;

      room = self->lease->lend_write (self->buffer, n_written, self->n_lent, &slots);
      self->n_lent = 0;
      n_written = room > 0 ? fill_window (self, waiter, slots, room, &input, &status) : 0;
    }
  while (room > 0 && input.n_elements > 0);

  self->n_lent = self->lease->lend_read (self->buffer, n_written, 0, &self->lent);
  *run = (GcogenRun) { self->lent, self->n_lent, input.flags | GCOGEN_RUN_OWNED };
  if (self->n_lent > 0)
    return GCOGEN_STATUS_READY;
  if (room == 0 && self->error == NULL)
    gcogen_buffer_lease_set_no_room (self->lease, &self->error);
  return self->error != NULL ? gcogen_end_with (&self->error, error) : status;
}

static gboolean
buffering_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenBuffering *self = (GcogenBuffering *) generator;

  if (self->lease != NULL)
    gcogen_buffer_lease_close (g_steal_pointer (&self->lease), 0, 0);
  g_clear_object (&self->buffer);
  g_clear_error (&self->error);
  return gcogen_iter_close (&self->source, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenBuffering, gcogen_buffering, buffering_pull, buffering_close)

/**
 * gcogen_generator_buffer:
 * @self: a generator
 * @buffer: a buffer that is not in use
 *
 * Makes each pull fill @buffer from @self, and then lend what is in it. It hands over early when
 * @self would wait or has flushed, or the time slice is over. Nothing is fetched between pulls. If the
 * buffer cannot be used, the first pull fails.
 *
 * Returns: (transfer full): a generator of the same type, which holds references on both arguments
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_buffer (GcogenGenerator *self, GcogenBuffer *buffer)
{
  GcogenBuffering *buffering;
  GType type;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && GCOGEN_IS_BUFFER (buffer), NULL);

  type = gcogen_generator_get_element_type (self);
  buffering = gcogen_base_generator_new (gcogen_buffering_get_type (), type);
  buffering->type = gcogen_element_type_get (type);
  gcogen_iter_init (&buffering->source, self);
  gcogen_hop ((GcogenHopFunc) g_object_ref, buffering->buffer = buffer);
  return (GcogenGenerator *) buffering;
}
