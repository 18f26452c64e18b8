/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The ways to use an iter that never wait. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-delegation-private.h>

/* Lets the inline code go on with an engine that is on this thread and in its steady state. */
static void
open_shortcut (GcogenIter *iter, GcogenEngine *engine)
{
  if (!engine->is_direct || gcogen_engine_get_delegation (engine) != NULL
      || gcogen_coro_get_slice (&engine->producer.coro)
           != (gconstpointer) gcogen_iter_get_flag_ (iter))
    return;

  iter->direct = &engine->producer.coro.handle;
}

typedef struct
{
  GcogenEngine *engine;
  GcogenWaiter *waiter;
  GcogenRun *run;
  GcogenStatus status;
} Pull;

static void
call_pull (gpointer data)
{
  Pull *pull = data;

  pull->status = gcogen_engine_pull (pull->engine, pull->waiter, pull->run);
}

/* A long chain goes on the thread's own stack, as it does through a front. */
static GcogenStatus
pull_deep (GcogenEngine *engine, GcogenWaiter *waiter, GcogenRun *run)
{
  Pull pull = { engine, waiter, run };

  gcogen_hop (call_pull, &pull);
  return pull.status;
}

static GcogenStatus
poll_engine (GcogenIter *iter, GcogenWaiter *waiter)
{
  GcogenEngine *engine = iter->engine;
  GcogenThread *thread = gcogen_thread_get ();
  GcogenRun run = { NULL };
  GcogenStatus status;

  if (iter->cursor < iter->limit)
    return GCOGEN_STATUS_READY;
  if (G_UNLIKELY (gcogen_coro_is_running (&engine->producer.coro)))
    {
      iter->problem = GCOGEN_PROBLEM_PENDING;
      return GCOGEN_STATUS_ERROR;
    }
  if (G_UNLIKELY (thread->nesting >= GCOGEN_MAX_NESTING))
    {
      iter->problem = GCOGEN_PROBLEM_TOO_DEEP;
      return GCOGEN_STATUS_ERROR;
    }

  iter->problem = GCOGEN_PROBLEM_NONE;
  iter->cursor = iter->limit = NULL;
  status = G_LIKELY (++thread->nesting < GCOGEN_NESTING_ON_FIBER)
             ? gcogen_engine_pull (engine, waiter, &run)
             : pull_deep (engine, waiter, &run);
  thread->nesting--;
  if (status == GCOGEN_STATUS_READY)
    gcogen_iter_set_run (iter, &run, iter->element_type);
  if (iter->limit != NULL)
    open_shortcut (iter, engine);
  return status;
}

GcogenStatus
gcogen_iter_poll (GcogenIter *iter, GcogenWaiter *waiter)
{
  GcogenSlice *slice =
    waiter != NULL ? gcogen_waiter_get_slice (waiter) : &gcogen_thread_get ()->blocking;
  GcogenFront *front = iter->front;
  GcogenStatus status;

  /* This undoes an interruption, so what may have caused one is looked at afterwards. */
  if (gcogen_iter_get_flag_ (iter) != &slice->over)
    __atomic_store_n (&iter->preempt, &slice->over, __ATOMIC_SEQ_CST);
  else if (iter->direct != NULL && !gcogen_slice_is_raised (slice))
    {
      guint8 *run = iter->cursor < iter->limit ? iter->cursor : gcogen_iter_step_ (iter);

      if (run != NULL)
        {
          iter->cursor = run;
          return GCOGEN_STATUS_READY;
        }
    }

  iter->direct = NULL;
  if (front == NULL)
    return poll_engine (iter, waiter);

  status = gcogen_front_pull (iter, waiter);
  if (status == GCOGEN_STATUS_READY && front->engine != NULL && front->remote == NULL
      && front->returned.elements == NULL && iter->limit != NULL)
    open_shortcut (iter, front->engine);
  return status;
}

gboolean
gcogen_iter_poll_close (GcogenIter *iter, GcogenWaiter *waiter)
{
  if (iter->front == NULL)
    return iter->engine == NULL || gcogen_engine_close (iter->engine, waiter);

  /* A generator that has another consumer is not ours to close. */
  return (iter->problem == GCOGEN_PROBLEM_PENDING && !iter->owns_generator)
         || gcogen_front_close_from (iter, waiter);
}

void
gcogen_iter_take_error (GcogenIter *iter, GError **error)
{
  GcogenEngine *engine = iter->engine;

  if (engine != NULL && iter->problem == GCOGEN_PROBLEM_NONE)
    g_propagate_error (error, g_steal_pointer (&engine->producer.coro.error));
  else
    gcogen_front_take_error (iter, error);
}

/**
 * gcogen_iter_pull: (skip)
 * @iter: an iter
 * @waiter: whom to wake if there is nothing yet
 * @run: (out caller-allocates): where to put the elements
 * @error: a #GError
 *
 * The primitive under all other pulls, for operators and for consumers with a waiter of their own. It
 * never waits. It lends what is left of the last run, or else the next, until the next pull.
 *
 * The run is empty if the generator has had to give way. Pull again then, unless
 * gcogen_waiter_need_preempt() says that you must give way too.
 *
 * Returns: how the pull has turned out
 */
GcogenStatus
gcogen_iter_pull (GcogenIter *iter, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenStatus status;

  g_return_val_if_fail (iter->element_type != NULL && waiter != NULL, GCOGEN_STATUS_END);

  iter->passes_runs_on = TRUE;
  status = gcogen_iter_poll (iter, waiter);
  *run = (GcogenRun){ iter->cursor, gcogen_iter_count (iter), iter->run_flags };
  if (status == GCOGEN_STATUS_ERROR)
    gcogen_iter_take_error (iter, error);
  return status;
}

/**
 * gcogen_iter_advance: (skip)
 * @iter: an iter
 * @n_used: how many elements, from the start of the run that gcogen_iter_pull() gave
 *
 * Marks elements as used. They stay valid until the next pull, which lends the rest again.
 */
void
gcogen_iter_advance (GcogenIter *iter, gsize n_used)
{
  gsize length = n_used * iter->element_type->size;

  g_return_if_fail (length <= (gsize) (iter->limit - iter->cursor));

  if (length > 0)
    iter->cursor += length;
}

/**
 * gcogen_iter_steal: (skip)
 * @iter: an iter that has just given an element
 * @element: where to put that element, which you then own
 *
 * Keeps the last element past the next pull. It is moved out if the generator owns it, so that what
 * the pull gave may be zeroed; otherwise it is copied. Steal an element at most once.
 */
void
gcogen_iter_steal (GcogenIter *iter, gpointer element)
{
  gboolean has_an_element = iter->cursor != NULL;

  g_return_if_fail (has_an_element);

  gcogen_element_type_keep (iter->element_type, element, iter->cursor - iter->element_type->size, 1,
                            (iter->run_flags & GCOGEN_RUN_OWNED) != 0);
}
