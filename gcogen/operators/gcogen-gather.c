/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that keep elements, to give many at once. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/buffer/gcogen-port-private.h>
#include <gcogen/operators/gcogen-chunk-private.h>
#include <gcogen/operators/gcogen-operator-private.h>

typedef struct
{
  GcogenChunk *chunk; /* NULL while it has no element */
  gsize room;
  guint count;
  gboolean is_timed;
  GTimeSpan delay; /* of this chunk */
  GTimeSpan later_delay;
} Chunker;

typedef struct
{
  GcogenBuffer *buffer;
  GcogenPort *port;
  gpointer lent;
  gsize n_lent;
} Buffering;

static GcogenStatus
fill_chunk (GcogenOperator *self, GcogenWaiter *waiter)
{
  Chunker *chunker = self->state;
  GcogenRun run;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, &run);

  if (run.n_elements == 0)
    return status;

  if (chunker->chunk == NULL)
    {
      chunker->chunk = gcogen_chunk_new (self->sources->element_type);
      chunker->room = chunker->count;
      if (chunker->is_timed)
        gcogen_deadline_set (&self->deadline, waiter, chunker->delay);
    }

  do
    {
      gsize count = MIN (chunker->room, MIN (run.n_elements, GCOGEN_OPERATOR_STEP));

      if (!gcogen_chunk_append (chunker->chunk, run.elements, count, gcogen_run_is_owned (&run),
                                &self->error))
        return GCOGEN_STATUS_ERROR;
      gcogen_iter_advance (self->sources, count);
      chunker->room -= count;
    }
  while (chunker->room > 0 && !chunker->is_timed && gcogen_operator_read_on (self->sources, &run));
  return GCOGEN_STATUS_READY;
}

static GcogenStatus
chunk_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Chunker *chunker = self->state;
  GcogenStatus status = fill_chunk (self, waiter);

  if (chunker->chunk == NULL)
    return status;

  self->is_over = gcogen_status_is_final (status);
  if (!self->is_over && chunker->room > 0
      && (!chunker->is_timed || gcogen_deadline_is_ahead (&self->deadline, waiter)))
    {
      if (status == GCOGEN_STATUS_PENDING)
        gcogen_deadline_watch (&self->deadline, waiter);
      return status;
    }

  gcogen_deadline_clear (&self->deadline);
  chunker->delay = chunker->later_delay;
  run->flags = chunker->room > 0 ? GCOGEN_RUN_FLUSHED : GCOGEN_RUN_NONE;
  *(GcogenChunk **) gcogen_operator_get_slots (self) = g_steal_pointer (&chunker->chunk);
  return gcogen_operator_lend_slots (self, run, 1);
}

static gboolean
chunk_close (GcogenOperator *self, GcogenWaiter *waiter)
{
  g_clear_object (&((Chunker *) self->state)->chunk);
  return TRUE;
}

static GcogenGenerator *
new_chunker (GcogenGenerator *source, const Chunker *chunker)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Chunker), chunk_pull, chunk_close };
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && chunker->count > 0, NULL);

  self = gcogen_operator_new (&funcs, gcogen_element_type_get (GCOGEN_TYPE_CHUNK), source, 1);
  *(Chunker *) self->state = *chunker;
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_chunk:
 * @self: a generator
 * @count: the elements in a chunk, at least 1
 *
 * Gives the elements in groups. The last one, before the end or an error, may be shorter. None is
 * empty.
 *
 * Returns: (transfer full): a generator of #GcogenChunk
 */
GcogenGenerator *
gcogen_generator_chunk (GcogenGenerator *self, guint count)
{
  return new_chunker (self, &(Chunker){ .count = count });
}

/**
 * gcogen_generator_chunk_timed:
 * @self: a generator
 * @count: the most elements in a chunk, at least 1
 * @first_delay: how long the first chunk waits for more, in microseconds from its first element
 * @delay: how long each later one does
 *
 * Like gcogen_generator_chunk(), but also gives a chunk when its time is up. A short @first_delay
 * shows something soon, and a longer @delay then keeps updates rare.
 *
 * Returns: (transfer full): a generator of #GcogenChunk
 */
GcogenGenerator *
gcogen_generator_chunk_timed (GcogenGenerator *self, guint count, GTimeSpan first_delay,
                              GTimeSpan delay)
{
  g_return_val_if_fail (first_delay >= 0 && delay >= 0, NULL);

  return new_chunker (
    self,
    &(Chunker){ .count = count, .is_timed = TRUE, .delay = first_delay, .later_delay = delay });
}

static GcogenStatus
buffer_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Buffering *state = self->state;
  GcogenStatus status = GCOGEN_STATUS_READY;
  GcogenRun input = { NULL };
  gsize n_written = 0;
  gsize room;

  if (state->port == NULL)
    state->port = gcogen_port_open (state->buffer, self->type, &self->error);
  if (state->port == NULL)
    return GCOGEN_STATUS_ERROR;

  gcogen_element_type_clear (self->type, state->lent, state->n_lent);
  do
    {
      gpointer slots;

      room = state->port->lend_write (state->buffer, n_written, state->n_lent, &slots);
      n_written = state->n_lent = 0;
      if (room == 0)
        break;

      status = gcogen_operator_read (self, self->sources, waiter, &input);
      if (status != GCOGEN_STATUS_READY)
        break;
      do
        {
          gsize count = MIN (room - n_written, MIN (input.n_elements, GCOGEN_OPERATOR_STEP));

          gcogen_element_type_keep (self->type, (guint8 *) slots + n_written * self->type->size,
                                    input.elements, count, gcogen_run_is_owned (&input));
          gcogen_operator_use (self->sources, &input, count);
          n_written += count;
        }
      while (n_written < room && input.n_elements > 0
             && gcogen_operator_read_on (self->sources, &input));
    }
  while ((input.flags & GCOGEN_RUN_FLUSHED) == 0 && !gcogen_waiter_need_preempt (waiter));

  state->n_lent = state->port->lend_read (state->buffer, n_written, 0, &state->lent);
  if (state->n_lent == 0 && room == 0)
    {
      if (self->error == NULL)
        gcogen_port_set_no_room (state->port, &self->error);
      return GCOGEN_STATUS_ERROR;
    }

  *run = (GcogenRun){ state->lent, state->n_lent, input.flags | GCOGEN_RUN_OWNED };
  return state->n_lent > 0 ? GCOGEN_STATUS_READY : status;
}

static gboolean
buffer_close (GcogenOperator *self, GcogenWaiter *waiter)
{
  Buffering *state = self->state;

  if (state->port != NULL)
    gcogen_port_close (state->port, 0, 0);
  g_object_unref (state->buffer);
  return TRUE;
}

/**
 * gcogen_generator_buffer:
 * @self: a generator
 * @buffer: a buffer that is not in use
 *
 * Makes each pull fill @buffer from @self, and then lend what is in it. It hands over early when
 * @self would wait or has flushed, or the time slice is over. Nothing is fetched between pulls.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_buffer (GcogenGenerator *self, GcogenBuffer *buffer)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Buffering), buffer_pull, buffer_close };
  GcogenOperator *buffering;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && GCOGEN_IS_BUFFER (buffer), NULL);

  buffering = gcogen_operator_new (&funcs, NULL, self, 1);
  gcogen_hop ((GcogenHopFunc) g_object_ref, ((Buffering *) buffering->state)->buffer = buffer);
  return (GcogenGenerator *) buffering;
}
