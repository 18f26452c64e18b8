/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that gather elements into chunks. */

#include "config.h"

#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/operators/gather/gcogen-chunk-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-key-private.h>
#include <gcogen/operators/gcogen-operators.h>
#include <gcogen/operators/gcogen-reply-private.h>

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenIter source;
  const GcogenElementType *type;
  GcogenChunk *chunk; /* NULL while it has no element */
  GcogenChunk *lent;
  GError *error; /* comes after the chunk */
} Gather;

typedef struct
{
  Gather gather;
  guint count;
  gsize room;
  GcogenDeadline deadline;
  GTimeSpan delay; /* of this chunk; negative for none */
  GTimeSpan later_delay;
} GcogenChunker;

typedef struct
{
  Gather gather;
  GcogenCallback key_func;
  GValue key; /* of the chunk */
} GcogenGrouper;

static gpointer
gather_new (GType subclass, GcogenGenerator *source)
{
  Gather *self = gcogen_base_generator_new (subclass, GCOGEN_TYPE_CHUNK);

  gcogen_iter_init (&self->source, source);
  self->type = gcogen_element_type_get (gcogen_generator_get_element_type (source));
  return self;
}

static GcogenStatus
read_source (Gather *self, GcogenWaiter *waiter, GcogenRun *run)
{
  return self->error == NULL ? gcogen_iter_pull (&self->source, waiter, run, &self->error)
                             : GCOGEN_STATUS_ERROR;
}

static void
keep (Gather *self, const GcogenRun *run, gsize count)
{
  if (self->chunk == NULL)
    self->chunk = gcogen_chunk_new (self->type);
  gcogen_chunk_append (self->chunk, run->elements, count, gcogen_run_can_move (run));
  gcogen_iter_advance (&self->source, count);
}

/* With no chunk, it is the end. */
static GcogenStatus
lend_chunk (Gather *self, GcogenRunFlags flags, GcogenRun *run, GError **error)
{
  if (self->chunk == NULL)
    return gcogen_end_with (&self->error, error);
  self->lent = g_steal_pointer (&self->chunk);
  *run = (GcogenRun) { &self->lent, 1, flags | GCOGEN_RUN_OWNED };
  return GCOGEN_STATUS_READY;
}

static gboolean
gather_close (Gather *self, GcogenWaiter *waiter)
{
  g_clear_object (&self->chunk);
  g_clear_object (&self->lent);
  g_clear_error (&self->error);
  return gcogen_iter_close (&self->source, waiter);
}

static GcogenStatus
fill_chunk (GcogenChunker *self, GcogenWaiter *waiter)
{
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  GcogenRun run;

  do
    {
      GcogenStatus status = read_source (&self->gather, waiter, &run);
      gsize count;

      if (status != GCOGEN_STATUS_READY || run.n_elements == 0)
        return status;
      if (self->gather.chunk == NULL)
        {
          self->room = self->count;
          if (self->delay >= 0)
            gcogen_deadline_set (&self->deadline, waiter, self->delay);
        }
      count = MIN (self->room, MIN (run.n_elements, GCOGEN_INPUT_STEP));
      keep (&self->gather, &run, count);
      self->room -= count;
    }
  while (self->room > 0 && gcogen_run_may_go_on (&run, slice));
  return GCOGEN_STATUS_READY;
}

static GcogenStatus
chunker_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenChunker *self = (GcogenChunker *) generator;
  GcogenStatus status;

  g_clear_object (&self->gather.lent);
  status = fill_chunk (self, waiter);
  if ((status == GCOGEN_STATUS_READY || status == GCOGEN_STATUS_PENDING)
      && (self->gather.chunk == NULL
          || (self->room > 0
              && (self->delay < 0 || gcogen_deadline_is_ahead (&self->deadline, waiter)))))
    {
      if (status == GCOGEN_STATUS_READY)
        return gcogen_run_lend_nothing (run);
      gcogen_deadline_watch (&self->deadline, waiter);
      return status;
    }

  gcogen_deadline_clear (&self->deadline);
  self->delay = self->later_delay;
  return lend_chunk (&self->gather, self->room > 0 ? GCOGEN_RUN_FLUSHED : GCOGEN_RUN_NONE, run,
                     error);
}

static gboolean
chunker_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenChunker *self = (GcogenChunker *) generator;

  gcogen_deadline_clear (&self->deadline);
  return gather_close (&self->gather, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenChunker, gcogen_chunker, chunker_pull, chunker_close)

static GcogenGenerator *
chunker_new (GcogenGenerator *source, guint count, GTimeSpan first_delay, GTimeSpan delay)
{
  GcogenChunker *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && count > 0, NULL);

  self = gather_new (gcogen_chunker_get_type (), source);
  self->count = count;
  self->delay = first_delay;
  self->later_delay = delay;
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
 * Returns: (transfer full): a generator of #GcogenChunk, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_chunk (GcogenGenerator *self, guint count)
{
  return chunker_new (self, count, -1, -1);
}

/**
 * gcogen_generator_chunk_timed:
 * @self: a generator
 * @count: the most elements in a chunk, at least 1
 * @first_delay: how long the first chunk waits for more, in microseconds from its first element
 * @delay: how long each later one does
 *
 * Gives the elements in groups: each when it is full, when its time is up, or before the end or an
 * error. None is empty. A short @first_delay shows something soon, and a longer @delay then keeps
 * updates rare.
 *
 * Returns: (transfer full): a generator of #GcogenChunk, which holds a reference on @self
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_chunk_timed (GcogenGenerator *self, guint count, GTimeSpan first_delay,
                              GTimeSpan delay)
{
  g_return_val_if_fail (first_delay >= 0 && delay >= 0, NULL);

  return chunker_new (self, count, first_delay, delay);
}

/* Takes the key of @element for the grouper's, and tells whether that is a change. */
static gboolean
starts_group (GcogenGrouper *self, gconstpointer element)
{
  const GcogenElementType *value_type = self->key_func.result_type;
  gboolean is_owned = self->key_func.func != NULL;
  gboolean is_new;
  GValue key;

  if (!gcogen_key_get (&self->key_func, element, &key, &self->gather.error))
    return FALSE;

  is_new = self->gather.chunk == NULL || !gcogen_key_equal (&key, &self->key);
  if (is_new)
    {
      gcogen_element_type_clear (value_type, &self->key, 1);
      gcogen_element_type_keep (value_type, &self->key, &key, 1, is_owned);
    }
  else if (is_owned)
    gcogen_element_type_clear (value_type, &key, 1);
  return is_new;
}

static GcogenStatus
grouper_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenGrouper *self = (GcogenGrouper *) generator;
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  Gather *gather = &self->gather;
  GcogenRun input;

  g_clear_object (&gather->lent);
  gcogen_run_lend_nothing (run);
  do
    {
      GcogenStatus status = read_source (gather, waiter, &input);

      if (status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR)
        return lend_chunk (gather, GCOGEN_RUN_FLUSHED, run, error);
      if (status == GCOGEN_STATUS_PENDING || input.n_elements == 0)
        return status;

      if (starts_group (self, input.elements) && gather->chunk != NULL)
        lend_chunk (gather, GCOGEN_RUN_NONE, run, error);
      if (gather->error == NULL)
        keep (gather, &input, 1);
    }
  while (run->n_elements == 0 && !gcogen_slice_is_over (slice));
  return GCOGEN_STATUS_READY;
}

static gboolean
grouper_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenGrouper *self = (GcogenGrouper *) generator;

  if (!gather_close (&self->gather, waiter))
    return FALSE;
  gcogen_element_type_clear (self->key_func.result_type, &self->key, 1);
  gcogen_callback_clear (&self->key_func);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenGrouper, gcogen_grouper, grouper_pull, grouper_close)

/**
 * gcogen_generator_group_adjacent:
 * @self: a generator
 * @key_func: (scope notified) (closure user_data) (destroy destroy) (nullable): replies with the key
 *   of an element; or %NULL, to make each element its own key
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gathers neighbours whose keys are equal. Each group comes once the first element of the next is
 * there, or before the end or an error. None is empty.
 *
 * Numbers, strings, string arrays, bytes, views, variants, #GFile objects and structs that point to
 * nothing are compared by what they hold, and other objects by identity. Any other boxed key fails
 * the generator with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full): a generator of #GcogenChunk, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_group_adjacent (GcogenGenerator *self, GcogenElementFunc key_func,
                                 gpointer user_data, GDestroyNotify destroy)
{
  GcogenGrouper *grouper;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);

  grouper = gather_new (gcogen_grouper_get_type (), self);
  grouper->key_func =
    (GcogenCallback) { G_CALLBACK (key_func), user_data, destroy, grouper->gather.type,
                       gcogen_element_type_get (G_TYPE_VALUE) };
  return (GcogenGenerator *) grouper;
}
