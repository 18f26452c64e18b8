/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The producer of gcogen_iter_start() is an engine with a state, and no object. A frame's first and last
 * pulls take shortcuts past that state, which would otherwise be most of a short run's time. */

#include "config.h"

#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-coroutine-generator.h>
#include <gcogen/producer/gcogen-delegation-private.h>
#include <gcogen/producer/gcogen-thread-producer-private.h>

static guint8 *
fill_by_waiting (GcogenConsumer *consumer, GError **error)
{
  return gcogen_iter_fill_by_waiting ((GcogenIter *) consumer, consumer->element_type->gtype,
                                      error);
}

static gboolean
can_begin (const GcogenEngine *engine)
{
  return engine->producer.coro.handle.preempt == NULL
         && engine->producer.coro.kind == GCOGEN_KIND_FRAME_ && !engine->producer.is_stopping
         && engine->producer.coro.handle.is_plain;
}

/* Takes a frame's first step, as an iter takes the later ones. If that lends no run, a pull goes on from
 * there. */
static guint8 *
begin (GcogenEngine *engine, GcogenState *state, GcogenCoro *consumer)
{
  GcogenCoro *coro = &engine->producer.coro;
  GcogenStep step;

  coro->waiter.scheduler = gcogen_scheduler_take_ref (consumer->waiter.scheduler);
  coro->waiter.passage = (GcogenPassage) { state, consumer->waiter.passage.depth + 1 };
  gcogen_coro_set_slice (coro, gcogen_coro_get_slice (consumer));
  if (engine->lease != NULL)
    {
      gcogen_engine_open_window (engine, 0, 0);
      if (G_UNLIKELY (engine->n_window == 0))
        return NULL;
    }

  step = gcogen_coro_step_frame (coro);
  engine->is_direct = step != NULL;
  return (guint8 *) step;
}

/* Its first step is an inline one too, if the consumer is a coroutine that need not give way. */
G_GNUC_NO_INLINE static guint8 *
fill_first (GcogenConsumer *consumer, GError **error)
{
  GcogenEngine *engine = consumer->shortcut_data;
  GcogenThread *thread = gcogen_thread_get ();
  GcogenCoro *coro =
    consumer->frame != NULL ? (GcogenCoro *) consumer->frame : gcogen_coro_get_current (thread);
  guint8 *run;

  if (G_UNLIKELY (coro == NULL || coro->waiter.is_blocking || thread->borrowed_context != NULL
                  || gcogen_slice_is_raised (gcogen_coro_get_slice (coro))
                  || coro->waiter.passage.depth >= GCOGEN_MAX_NESTING
                  || gcogen_coro_may_be_interrupted (coro)))
    return fill_by_waiting (consumer, error);

  consumer->preempt = coro->handle.preempt;
  run = begin (engine, consumer->state, coro);
  if (G_UNLIKELY (run == NULL))
    return fill_by_waiting (consumer, error);

  consumer->type = consumer->element_type->gtype;
  consumer->direct = &engine->producer.coro.handle;
  consumer->limit = run + consumer->direct->run_length;
  return consumer->cursor = run;
}

/* For a producer that has returned: lends its last run, or finishes it. */
G_GNUC_NO_INLINE static guint8 *
fill_last (GcogenConsumer *consumer, GError **error)
{
  GcogenEngine *engine = consumer->shortcut_data;
  GcogenCoro *coro = &engine->producer.coro;
  GcogenCoroutine *co = &coro->handle;

  if (G_UNLIKELY (coro->error != NULL || coro->extra != NULL || engine->consumer != NULL
                  || engine->producer.n_offered > 0 || engine->extra != NULL || co->gives
                  || (engine->lease != NULL && (co->window == NULL || !co->is_plain))))
    return fill_by_waiting (consumer, error);

  consumer->type = consumer->element_type->gtype;
  if (engine->lease != NULL && co->cursor > co->window)
    {
      consumer->limit = co->cursor;
      return consumer->cursor = co->cursor = co->window;
    }

  if (engine->lease != NULL)
    gcogen_buffer_lease_release (g_steal_pointer (&engine->lease));
  consumer->cursor = consumer->limit = NULL;
  return gcogen_coro_finish (coro) ? NULL : fill_by_waiting (consumer, error);
}

static guint8 *
fill_own (GcogenConsumer *consumer, GError **error)
{
  GcogenEngine *engine = consumer->shortcut_data;

  if (engine->producer.coro.status == GCOGEN_CORO_RETURNED)
    return fill_last (consumer, error);
  return can_begin (engine) ? fill_first (consumer, error) : fill_by_waiting (consumer, error);
}

static gboolean
free_own (GcogenConsumer *consumer)
{
  GcogenEngine *engine = consumer->shortcut_data;

  if (engine->producer.coro.status != GCOGEN_CORO_FINISHED)
    return FALSE;
  gcogen_state_free_new (consumer->state);
  gcogen_engine_free (engine);
  return TRUE;
}

static GcogenStatus
pull_own (GcogenGenerator *engine, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  return gcogen_engine_pull ((GcogenEngine *) engine, waiter, run, error);
}

static gboolean
close_own (GcogenGenerator *engine, GcogenWaiter *waiter)
{
  return gcogen_engine_close ((GcogenEngine *) engine, waiter);
}

void
gcogen_iter_start_ (GcogenIter *iter, GType element_type, GcogenBuffer *buffer,
                    const GcogenBody *body)
{
  static const GcogenStateFuncs funcs = {
    .runs_on_any_stack = TRUE,
    .is_running = gcogen_engine_is_running,
    .interrupt = gcogen_engine_interrupt,
    .get_coro = gcogen_engine_get_coro,
    .free = (GDestroyNotify) gcogen_engine_free,
    .pull = pull_own,
    .close = close_own,
  };
  static const GcogenShortcuts shortcuts = { fill_own, free_own };
  const GcogenElementType *type = gcogen_element_type_get (element_type);
  GcogenConsumer *consumer = gcogen_iter_get_consumer (iter);

  gcogen_zero (consumer, sizeof *consumer);
  g_return_if_fail (type != NULL);
  g_return_if_fail (gcogen_body_is_valid (body));

  consumer->element_type = type;
  consumer->owns_generator = TRUE;
  if (G_UNLIKELY (body->kind == GCOGEN_KIND_THREAD_))
    {
      consumer->state =
        gcogen_generator_get_state (gcogen_thread_producer_new (type, buffer, body));
      return;
    }

  consumer->shortcuts = gcogen_is_profiling () ? NULL : &shortcuts;
  consumer->shortcut_data = gcogen_engine_new (type, buffer, body);
  consumer->state = gcogen_state_new (consumer->shortcut_data, type, &funcs);
}
