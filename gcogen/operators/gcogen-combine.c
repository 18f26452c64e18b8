/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that pass on the elements of several generators. */

#include "config.h"

#include <gcogen/operators/gcogen-operator-private.h>

/* The most elements that one source of a merge gives while the others wait. */
#define MERGE_TURN 64

/* The sources that have not ended, the one whose turn it is first. */
typedef struct
{
  GQueue open;
} Turns;

/* The sources of an operator whose function makes generators. */
enum
{
  OUTER,
  INNER,
};

static GcogenStatus
pass_on (GcogenOperator *self, GcogenIter *source, GcogenWaiter *waiter, GcogenRun *run,
         gsize max_count)
{
  GcogenStatus status = gcogen_operator_read (self, source, waiter, run);

  if (status == GCOGEN_STATUS_READY)
    gcogen_operator_use (source, run, MIN (run->n_elements, max_count));
  else if (status == GCOGEN_STATUS_END)
    gcogen_operator_retire (self, source);
  return status;
}

static gboolean
close_turns (GcogenOperator *self, GcogenWaiter *waiter)
{
  g_queue_clear (&((Turns *) self->state)->open);
  return TRUE;
}

static GcogenGenerator *
new_with_turns (const GcogenOperatorFuncs *funcs, GcogenGenerator *first, GcogenGenerator **others,
                gsize n_others)
{
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (first) && (others != NULL || n_others == 0), NULL);
  for (gsize i = 0; i < n_others; i++)
    g_return_val_if_fail (GCOGEN_IS_GENERATOR (others[i]), NULL);

  self = gcogen_operator_new (funcs, NULL, first, n_others + 1);
  for (gsize i = 0; i <= n_others; i++)
    {
      if (i > 0)
        gcogen_iter_init (&self->sources[i], others[i - 1]);
      gcogen_operator_check_type (self, &self->sources[i], self->type->gtype);
      g_queue_push_tail (&((Turns *) self->state)->open, &self->sources[i]);
    }
  return (GcogenGenerator *) self;
}

static GcogenStatus
concat_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GQueue *open = &((Turns *) self->state)->open;
  GcogenStatus status = pass_on (self, g_queue_peek_head (open), waiter, run, G_MAXSIZE);

  if (status != GCOGEN_STATUS_END)
    return status;
  g_queue_pop_head (open);
  return open->length > 0 ? GCOGEN_STATUS_READY : GCOGEN_STATUS_END;
}

/**
 * gcogen_generator_concat:
 * @self: a generator
 * @others: (array length=n_others): more generators, of the same type or a subtype
 * @n_others: how many
 *
 * Gives the elements of @self, then those of each of @others. None starts before its turn.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_concat (GcogenGenerator *self, GcogenGenerator **others, gsize n_others)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Turns), concat_pull, close_turns };

  return new_with_turns (&funcs, self, others, n_others);
}

static GcogenStatus
merge_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GQueue *open = &((Turns *) self->state)->open;

  for (guint n_left = open->length; n_left > 0; n_left--)
    {
      GcogenStatus status = pass_on (self, g_queue_peek_head (open), waiter, run, MERGE_TURN);

      if (status == GCOGEN_STATUS_END)
        {
          g_queue_pop_head (open);
          return open->length > 0 ? GCOGEN_STATUS_READY : GCOGEN_STATUS_END;
        }

      g_queue_push_tail_link (open, g_queue_pop_head_link (open));
      if (status != GCOGEN_STATUS_PENDING)
        return status;
    }
  return GCOGEN_STATUS_PENDING;
}

/**
 * gcogen_generator_merge:
 * @self: a generator
 * @others: (array length=n_others): more generators, of the same type or a subtype
 * @n_others: how many
 *
 * Gives the elements of all the generators as they come, each one's in order. Those that have
 * elements take turns of at most 64. It ends when all have, and fails when one does. Each wake asks
 * every generator that is still open.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_merge (GcogenGenerator *self, GcogenGenerator **others, gsize n_others)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Turns), merge_pull, close_turns };

  return new_with_turns (&funcs, self, others, n_others);
}

static gboolean
is_open (const GcogenIter *source)
{
  return source->front != NULL;
}

/* Uses @count elements of the outer @run, and opens the generator for the last of them. */
static GcogenStatus
open_inner (GcogenOperator *self, GcogenRun *run, gsize count)
{
  GcogenIter *outer = &self->sources[OUTER];
  const guint8 *element = (guint8 *) run->elements + (count - 1) * outer->element_type->size;
  g_autoptr (GcogenGenerator) inner = NULL;

  gcogen_iter_advance (outer, count);
  *run = (GcogenRun){ NULL };
  if (!gcogen_callback_map (element, (gpointer) &inner, &self->callback, &self->error))
    return GCOGEN_STATUS_ERROR;

  if (inner != NULL)
    {
      gcogen_iter_init (&self->sources[INNER], inner);
      gcogen_operator_check_type (self, &self->sources[INNER], self->type->gtype);
    }
  return GCOGEN_STATUS_READY;
}

static GcogenGenerator *
new_with_inner (const GcogenOperatorFuncs *funcs, GcogenGenerator *outer, GType result_type,
                GcogenElementFunc func, gpointer user_data, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (result_type);
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (outer) && type != NULL && func != NULL, NULL);

  self = gcogen_operator_new (funcs, type, outer, 2);
  gcogen_operator_set_callback (self, gcogen_element_type_get (GCOGEN_TYPE_GENERATOR),
                                G_CALLBACK (func), user_data, destroy);
  return (GcogenGenerator *) self;
}

static GcogenStatus
flat_map_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status = GCOGEN_STATUS_END;

  if (is_open (&self->sources[INNER]))
    status = pass_on (self, &self->sources[INNER], waiter, run, G_MAXSIZE);
  if (status != GCOGEN_STATUS_END)
    return status;

  status = gcogen_operator_read (self, &self->sources[OUTER], waiter, run);
  return run->n_elements > 0 ? open_inner (self, run, 1) : status;
}

/**
 * gcogen_generator_flat_map:
 * @self: a generator
 * @result_type: the type of the elements of the generators that @func makes
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with a generator for
 *   an element, or with %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Makes a generator for each element, and gives all of its elements before it makes the next.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_flat_map (GcogenGenerator *self, GType result_type, GcogenElementFunc func,
                           gpointer user_data, GDestroyNotify destroy)
{
  static const GcogenOperatorFuncs funcs = { 0, flat_map_pull, NULL };

  return new_with_inner (&funcs, self, result_type, func, user_data, destroy);
}

static GcogenStatus
switch_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenIter *outer = &self->sources[OUTER];
  GcogenIter *inner = &self->sources[INNER];
  GcogenStatus outer_status = GCOGEN_STATUS_END;
  GcogenStatus status = GCOGEN_STATUS_END;

  if (is_open (outer))
    outer_status = gcogen_operator_read (self, outer, waiter, run);
  if (outer_status == GCOGEN_STATUS_ERROR)
    return outer_status;
  if (outer_status == GCOGEN_STATUS_END && is_open (outer))
    gcogen_operator_retire (self, outer);

  if (run->n_elements > 0)
    {
      gcogen_operator_retire (self, inner);
      return open_inner (self, run, run->n_elements);
    }

  /* Short runs, since what has been lent cannot be taken back at a switch. */
  if (is_open (inner))
    status = pass_on (self, inner, waiter, run, GCOGEN_OPERATOR_STEP);
  if (status == GCOGEN_STATUS_END
      || (status == GCOGEN_STATUS_PENDING && outer_status == GCOGEN_STATUS_READY))
    return outer_status;
  return status;
}

/**
 * gcogen_generator_switch_to_latest:
 * @self: a generator, such as one of the texts in a search box
 * @result_type: the type of the elements of the generators that @func makes
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with a generator for
 *   an element, or with %NULL for none
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the elements of the generator for the newest element of @self. A newer element closes that
 * generator, and does not wait for its cleanup. Of elements that come in one run, @func sees only the
 * last. It ends once @self and the last generator have, and fails as soon as either does.
 *
 * Returns: (transfer full): a generator of @result_type
 */
GcogenGenerator *
gcogen_generator_switch_to_latest (GcogenGenerator *self, GType result_type, GcogenElementFunc func,
                                   gpointer user_data, GDestroyNotify destroy)
{
  static const GcogenOperatorFuncs funcs = { 0, switch_pull, NULL };

  return new_with_inner (&funcs, self, result_type, func, user_data, destroy);
}
