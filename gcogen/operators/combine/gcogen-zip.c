/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that make one result from an element of each of their sources. */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/operators/combine/gcogen-input-set-private.h>
#include <gcogen/operators/gather/gcogen-chunk-private.h>
#include <gcogen/operators/gcogen-combine.h>
#include <gcogen/operators/gcogen-operators.h>
#include <gcogen/operators/gcogen-reply-private.h>

#define MAX_RESULT_BYTES 16384

/* Two sources, and a function of an element of each. */
typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenIter sources[2];
  GcogenCallback callback;
  guint8 *results;
  gsize max_results;
  gsize n_lent;
  GError *error; /* comes after those */
} Pair;

typedef struct
{
  Pair pair;
  gsize n_ahead;
} GcogenZip;

typedef struct
{
  Pair pair;
  gpointer latest[2]; /* an owned element, or NULL */
  gboolean has_ended[2];
  guint turn;
} GcogenCombineLatest;

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenInputSet inputs; /* one that is paused has the address of its element as its data */
  GPtrArray *columns;
  guint n_at_hand;
  const GcogenElementType *type;
  GcogenChunk *row;
} GcogenZipRows;

static void
clear_results (Pair *self)
{
  if (!self->callback.result_type->is_plain)
    gcogen_element_type_clear (self->callback.result_type, self->results, self->n_lent);
  self->n_lent = 0;
}

/* Joins some of @count pairs, and makes the results @run. */
static GcogenStatus
join (Pair *self, GcogenWaiter *waiter, gconstpointer firsts, gconstpointer seconds, gsize count,
      GcogenRun *run)
{
  if (self->results == NULL)
    self->results = g_malloc_n (self->max_results, self->callback.result_type->size);
  self->n_lent = gcogen_callback_run (&self->callback, gcogen_waiter_get_slice (waiter), firsts,
                                      seconds, count, self->results, &self->error);
  *run = (GcogenRun) { self->results, self->n_lent, GCOGEN_RUN_OWNED };
  return GCOGEN_STATUS_READY;
}

static gboolean
pair_close (Pair *self, GcogenWaiter *waiter)
{
  gboolean is_first_closed;

  clear_results (self);
  g_clear_pointer (&self->results, g_free);
  g_clear_error (&self->error);
  is_first_closed = gcogen_iter_close (&self->sources[0], waiter);
  if (!gcogen_iter_close (&self->sources[1], waiter) || !is_first_closed)
    return FALSE;
  gcogen_callback_clear (&self->callback);
  return TRUE;
}

static GcogenGenerator *
pair_new (GType subclass, GcogenGenerator *first, GcogenGenerator *second, GType result_type,
          GcogenPairFunc func, gpointer user_data, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  Pair *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (first) && GCOGEN_IS_GENERATOR (second), NULL);
  g_return_val_if_fail (type != NULL && func != NULL, NULL);

  self = gcogen_base_generator_new (subclass, result_type);
  gcogen_iter_init (&self->sources[0], first);
  gcogen_iter_init (&self->sources[1], second);
  self->callback = (GcogenCallback) {
    G_CALLBACK (func),
    user_data,
    destroy,
    .argument_type = gcogen_element_type_get (gcogen_generator_get_element_type (first)),
    .second_type = gcogen_element_type_get (gcogen_generator_get_element_type (second)),
    .result_type = type,
  };
  self->max_results = CLAMP (MAX_RESULT_BYTES / type->size, 1, GCOGEN_INPUT_STEP);
  return (GcogenGenerator *) self;
}

static GcogenStatus
zip_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenZip *self = (GcogenZip *) generator;
  Pair *pair = &self->pair;
  GcogenStatus outcome = GCOGEN_STATUS_PENDING;
  /* Steps start at one pair and double, so a consumer that wants few wastes few calls. */
  gsize count = self->n_ahead + 1;
  GcogenRun runs[2];

  clear_results (pair);
  if (pair->error != NULL)
    return gcogen_end_with (&pair->error, error);

  for (guint i = 0; i < 2; i++)
    {
      GcogenStatus status = gcogen_iter_pull (&pair->sources[i], waiter, &runs[i], error);

      if (status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR)
        return status;
      if (status == GCOGEN_STATUS_READY && runs[i].n_elements == 0)
        outcome = gcogen_run_lend_nothing (run);
      count = status == GCOGEN_STATUS_READY ? MIN (count, runs[i].n_elements) : 0;
    }
  if (count == 0)
    return outcome;

  self->n_ahead = MIN (self->n_ahead + count, pair->max_results - 1);
  join (pair, waiter, runs[0].elements, runs[1].elements, count, run);
  for (guint i = 0; i < 2; i++)
    {
      gcogen_run_use (&runs[i], &pair->sources[i], run->n_elements);
      run->flags |= runs[i].flags & GCOGEN_RUN_FLUSHED;
    }
  return GCOGEN_STATUS_READY;
}

static gboolean
zip_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenZip *self = (GcogenZip *) generator;

  return pair_close (&self->pair, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenZip, gcogen_zip, zip_pull, zip_close)

/**
 * gcogen_generator_zip:
 * @self: a generator
 * @other: another, of any type
 * @result_type: the type of the results
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the result for a pair
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Joins the first elements of both generators, then the second ones, and so on. It waits for both at
 * the same time. Once either ends or fails, so does this, after the other's cleanup.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on both sources
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_zip (GcogenGenerator *self, GcogenGenerator *other, GType result_type,
                      GcogenPairFunc func, gpointer user_data, GDestroyNotify destroy)
{
  return pair_new (gcogen_zip_get_type (), self, other, result_type, func, user_data, destroy);
}

static const GcogenElementType *
get_source_type (Pair *self, guint index)
{
  return index == 0 ? self->callback.argument_type : self->callback.second_type;
}

static void
keep_latest (GcogenCombineLatest *self, guint index, GcogenRun *run)
{
  const GcogenElementType *type = get_source_type (&self->pair, index);

  if (self->latest[index] == NULL)
    self->latest[index] = g_malloc (type->size);
  else
    gcogen_element_type_clear (type, self->latest[index], 1);
  gcogen_element_type_keep (type, self->latest[index], run->elements, 1, gcogen_run_can_move (run));
  gcogen_iter_advance (&self->pair.sources[index], 1);
}

static GcogenStatus
latest_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenCombineLatest *self = (GcogenCombineLatest *) generator;
  Pair *pair = &self->pair;
  GcogenStatus outcome = GCOGEN_STATUS_END;

  clear_results (pair);
  if (pair->error != NULL)
    return gcogen_end_with (&pair->error, error);

  for (guint n_asked = 0; n_asked < 2; n_asked++)
    {
      guint index = self->turn++ % 2;
      GcogenStatus status = self->has_ended[index]
                              ? GCOGEN_STATUS_END
                              : gcogen_iter_pull (&pair->sources[index], waiter, run, error);

      self->has_ended[index] = status == GCOGEN_STATUS_END;
      if (status == GCOGEN_STATUS_PENDING)
        outcome = status;
      else if (status == GCOGEN_STATUS_READY && run->n_elements > 0)
        {
          keep_latest (self, index, run);
          return self->latest[1 - index] != NULL
                   ? join (pair, waiter, self->latest[0], self->latest[1], 1, run)
                   : gcogen_run_lend_nothing (run);
        }
      else if (status != GCOGEN_STATUS_END || self->latest[index] == NULL)
        return status;
    }
  return outcome;
}

static gboolean
latest_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenCombineLatest *self = (GcogenCombineLatest *) generator;

  for (guint i = 0; i < 2; i++)
    if (self->latest[i] != NULL)
      gcogen_element_type_free (get_source_type (&self->pair, i),
                                g_steal_pointer (&self->latest[i]));
  return pair_close (&self->pair, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenCombineLatest, gcogen_combine_latest, latest_pull, latest_close)

/**
 * gcogen_generator_combine_latest:
 * @self: a generator
 * @other: another, of any type
 * @result_type: the type of the results
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with the result for the
 *   latest element of @self and the latest of @other
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives a result whenever either generator gives an element, once both have given one. While both
 * have elements, they take turns of one. It ends when both have, or when one ends that has given
 * nothing. It fails as soon as either does.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on both sources
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_combine_latest (GcogenGenerator *self, GcogenGenerator *other, GType result_type,
                                 GcogenPairFunc func, gpointer user_data, GDestroyNotify destroy)
{
  return pair_new (gcogen_combine_latest_get_type (), self, other, result_type, func, user_data,
                   destroy);
}

static GcogenChunk *
make_row (GcogenZipRows *self)
{
  GcogenChunk *row = gcogen_chunk_new (self->type);

  for (guint i = 0; i < self->columns->len; i++)
    {
      GcogenInput *input = self->columns->pdata[i];
      GValue value;

      if (self->type->gtype == G_TYPE_VALUE)
        gcogen_element_peek_value (input->type, input->data, &value);
      gcogen_chunk_append (row, self->type->gtype == G_TYPE_VALUE ? &value : input->data, 1, FALSE);
      gcogen_iter_advance (&input->iter, 1);
      gcogen_input_set_paused (input, FALSE);
    }
  return row;
}

/* A source that has its element is left alone, so the element stays where it is. */
static GcogenStatus
rows_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenZipRows *self = (GcogenZipRows *) generator;

  g_clear_object (&self->row);
  if (self->columns->len == 0)
    return GCOGEN_STATUS_END;

  do
    {
      GcogenInput *input;
      GcogenStatus status = gcogen_input_set_pull (&self->inputs, waiter, &input, run, error);

      if (status != GCOGEN_STATUS_READY || run->n_elements == 0)
        return status;
      input->data = run->elements;
      gcogen_input_set_paused (input, TRUE);
      if (++self->n_at_hand == self->columns->len)
        {
          self->row = make_row (self);
          self->n_at_hand = 0;
          *run = (GcogenRun) { &self->row, 1, GCOGEN_RUN_OWNED };
          return GCOGEN_STATUS_READY;
        }
    }
  while (!gcogen_waiter_need_preempt (waiter));
  return gcogen_run_lend_nothing (run);
}

static gboolean
rows_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenZipRows *self = (GcogenZipRows *) generator;

  g_clear_object (&self->row);
  g_clear_pointer (&self->columns, g_ptr_array_unref);
  return gcogen_input_set_close (&self->inputs, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenZipRows, gcogen_zip_rows, rows_pull, rows_close)

/**
 * gcogen_zip:
 * @sources: (array length=n_sources): generators, of any types
 * @n_sources: how many; with none it ends at once
 *
 * Gives a chunk of the first element of each source, then one of the second elements, and so on. It
 * waits for all at the same time. Once one ends or fails, so does this, after the others' cleanup.
 *
 * The chunks hold elements of the sources' type if they all have the same, and %G_TYPE_VALUE otherwise.
 *
 * Returns: (transfer full): a generator of #GcogenChunk, which holds a reference on each source
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_zip (GcogenGenerator **sources, gsize n_sources)
{
  GcogenZipRows *self;

  g_return_val_if_fail (sources != NULL || n_sources == 0, NULL);
  for (gsize i = 0; i < n_sources; i++)
    g_return_val_if_fail (GCOGEN_IS_GENERATOR (sources[i]), NULL);

  self = gcogen_base_generator_new (gcogen_zip_rows_get_type (), GCOGEN_TYPE_CHUNK);
  self->columns = g_ptr_array_new ();
  for (gsize i = 0; i < n_sources; i++)
    {
      GcogenInput *input = gcogen_input_set_add (&self->inputs, sources[i]);

      self->type =
        i == 0 || input->type == self->type ? input->type : gcogen_element_type_get (G_TYPE_VALUE);
      g_ptr_array_add (self->columns, input);
    }
  return (GcogenGenerator *) self;
}
