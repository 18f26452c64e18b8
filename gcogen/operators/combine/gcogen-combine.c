/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that pass on the elements of a fixed list of generators. */

#include "config.h"

#include <gcogen/operators/combine/gcogen-input-set-private.h>
#include <gcogen/operators/combine/gcogen-relay-private.h>
#include <gcogen/operators/gcogen-combine.h>
#include <gcogen/operators/gcogen-operators.h>

/* The most elements that one source of a merge gives while the others wait. */
#define MERGE_TURN 64

typedef struct
{
  GcogenRelay relay;

  GQueue open; /* inputs, the current one first */
  GQueue closing;
  GError *mismatch;
} GcogenConcat;

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenInputSet inputs;
  GcogenMergeFlags flags;
  GError *error;
} GcogenMerge;

/* Returns G_TYPE_INVALID if an argument is not valid. */
static GType
choose_type (GType element_type, GcogenGenerator **sources, gsize n_sources)
{
  g_return_val_if_fail (sources != NULL || n_sources == 0, G_TYPE_INVALID);
  for (gsize i = 0; i < n_sources; i++)
    g_return_val_if_fail (GCOGEN_IS_GENERATOR (sources[i]), G_TYPE_INVALID);

  if (element_type == G_TYPE_NONE)
    return n_sources > 0 ? gcogen_generator_get_element_type (sources[0]) : G_TYPE_VALUE;
  g_return_val_if_fail (gcogen_element_type_get (element_type) != NULL, G_TYPE_INVALID);
  return element_type;
}

static GcogenGenerator **
prepend (GcogenGenerator *first, GcogenGenerator **others, gsize n_others)
{
  GcogenGenerator **all = g_new (GcogenGenerator *, n_others + 1);

  all[0] = first;
  for (gsize i = 0; i < n_others; i++)
    all[i + 1] = others[i];
  return all;
}

static GcogenStatus
concat_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenConcat *self = (GcogenConcat *) generator;
  GcogenInput *input = g_queue_peek_head (&self->open);
  GcogenStatus status;

  if (input == NULL || self->mismatch != NULL)
    return gcogen_end_with (&self->mismatch, error);

  status = gcogen_run_forward (run, &input->iter, waiter, G_MAXSIZE, error);
  if (status == GCOGEN_STATUS_READY)
    gcogen_relay_offer (&self->relay, &input->iter, waiter);
  if (status != GCOGEN_STATUS_END)
    return status;
  gcogen_input_retire (g_queue_pop_head_link (&self->open)->data, &self->closing, waiter);
  return self->open.length > 0 ? gcogen_run_lend_nothing (run) : GCOGEN_STATUS_END;
}

static gboolean
concat_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenConcat *self = (GcogenConcat *) generator;

  g_clear_error (&self->mismatch);
  while (self->open.length > 0)
    gcogen_input_retire (g_queue_pop_head_link (&self->open)->data, &self->closing, waiter);
  return gcogen_input_await_retired (&self->closing, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenConcat, gcogen_concat, concat_pull, concat_close)

/**
 * gcogen_concat:
 * @element_type: the type of the elements, or %G_TYPE_NONE for that of the first source
 * @sources: (array length=n_sources): generators of that type or a subtype
 * @n_sources: how many, which may be 0
 *
 * Gives all the elements of the first source, then those of the second, and so on. None starts before
 * its turn. An error ends it, and closes the rest. A source of another type fails the first pull with
 * %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full): a generator, which holds a reference on each source
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_concat (GType element_type, GcogenGenerator **sources, gsize n_sources)
{
  GType type = choose_type (element_type, sources, n_sources);
  GcogenConcat *self;

  if (type == G_TYPE_INVALID)
    return NULL;

  self = gcogen_relay_new (gcogen_concat_get_type (), type);
  for (gsize i = 0; i < n_sources; i++)
    {
      GcogenInput *input = gcogen_input_new (sources[i]);

      gcogen_check_element_type (input->type, type, &self->mismatch);
      g_queue_push_tail_link (&self->open, &input->link);
    }
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_concat:
 * @self: a generator
 * @others: (array length=n_others): more generators, of the same type or a subtype
 * @n_others: how many
 *
 * Gives the elements of @self, then those of each of @others. None starts before its turn. An error
 * ends it, and closes the rest.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on each source
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_concat (GcogenGenerator *self, GcogenGenerator **others, gsize n_others)
{
  g_autofree GcogenGenerator **sources = NULL;

  g_return_val_if_fail (others != NULL || n_others == 0, NULL);

  sources = prepend (self, others, n_others);
  return gcogen_concat (G_TYPE_NONE, sources, n_others + 1);
}

static GcogenStatus
merge_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenMerge *self = (GcogenMerge *) generator;
  gboolean delays_error = (self->flags & GCOGEN_MERGE_DELAY_ERROR) != 0;
  GcogenInput *input;
  GcogenStatus status;

  if (gcogen_input_set_is_empty (&self->inputs) || (self->error != NULL && !delays_error))
    return gcogen_end_with (&self->error, error);

  status = gcogen_input_set_pull (&self->inputs, waiter, &input, run,
                                  self->error == NULL ? &self->error : NULL);
  if (input == NULL)
    return status;
  if (status == GCOGEN_STATUS_READY)
    {
      gcogen_run_use (run, &input->iter, MERGE_TURN);
      return status;
    }

  gcogen_input_set_remove (&self->inputs, input, waiter);
  return gcogen_run_lend_nothing (run);
}

static gboolean
merge_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenMerge *self = (GcogenMerge *) generator;

  g_clear_error (&self->error);
  return gcogen_input_set_close (&self->inputs, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenMerge, gcogen_merge, merge_pull, merge_close)

/**
 * gcogen_merge:
 * @element_type: the type of the elements, or %G_TYPE_NONE for that of the first source
 * @sources: (array length=n_sources): generators of that type or a subtype
 * @n_sources: how many, which may be 0
 * @flags: what to do when a source fails
 *
 * Gives the elements of all the sources as they come, each one's in order. Those that have elements
 * take turns of at most 64. It ends when all have. A source of another type fails the first pull with
 * %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Only one error is reported. To see that of each source, put gcogen_generator_catch() on it.
 *
 * Returns: (transfer full): a generator, which holds a reference on each source
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_merge (GType element_type, GcogenGenerator **sources, gsize n_sources,
              GcogenMergeFlags flags)
{
  GType type = choose_type (element_type, sources, n_sources);
  GcogenMerge *self;

  if (type == G_TYPE_INVALID)
    return NULL;

  self = gcogen_base_generator_new (gcogen_merge_get_type (), type);
  for (gsize i = 0; i < n_sources; i++)
    gcogen_check_element_type (gcogen_input_set_add (&self->inputs, sources[i])->type, type,
                               &self->error);
  self->flags = self->error == NULL ? flags : GCOGEN_MERGE_NONE;
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_merge:
 * @self: a generator
 * @others: (array length=n_others): more generators, of the same type or a subtype
 * @n_others: how many
 *
 * Gives the elements of all the generators as they come, each one's in order. Those that have
 * elements take turns of at most 64. It ends when all have, and fails when one does; gcogen_merge()
 * can hold that error back.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on each source
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_merge (GcogenGenerator *self, GcogenGenerator **others, gsize n_others)
{
  g_autofree GcogenGenerator **sources = NULL;

  g_return_val_if_fail (others != NULL || n_others == 0, NULL);

  sources = prepend (self, others, n_others);
  return gcogen_merge (G_TYPE_NONE, sources, n_others + 1, GCOGEN_MERGE_NONE);
}
