/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/producer/gcogen-coroutine-generator.h>
#include <gcogen/producer/gcogen-delegation-private.h>
#include <gcogen/producer/gcogen-thread-producer-private.h>

/**
 * SECTION:gcogen-coroutine-generator
 * @title: Producers
 * @short_description: Generators made from coroutines
 *
 * A producer is a coroutine that yields. It runs only while its generator is being pulled or closed,
 * on the scheduler of the first pull.
 *
 * It hands over to the consumer when its buffer is full, when it flushes or ends, when its time slice
 * is over, and before it waits. With no buffer it does so at each yield, and nothing is copied.
 */

G_DECLARE_FINAL_TYPE (GcogenCoroutineGenerator, gcogen_coroutine_generator, GCOGEN,
                      COROUTINE_GENERATOR, GcogenBaseGenerator)

struct _GcogenCoroutineGenerator
{
  GcogenBaseGenerator parent_instance;
  GcogenEngine *engine;
};

G_DEFINE_FINAL_TYPE (GcogenCoroutineGenerator, gcogen_coroutine_generator,
                     GCOGEN_TYPE_BASE_GENERATOR)

static GcogenEngine *
get_engine (gpointer self)
{
  return ((GcogenCoroutineGenerator *) self)->engine;
}

static GcogenStatus
pull_engine (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  return gcogen_engine_pull (get_engine (self), waiter, run, error);
}

static gboolean
close_engine (GcogenGenerator *self, GcogenWaiter *waiter)
{
  return gcogen_engine_close (get_engine (self), waiter);
}

static void
gcogen_coroutine_generator_finalize (GObject *object)
{
  G_OBJECT_CLASS (gcogen_coroutine_generator_parent_class)->finalize (object);
  gcogen_engine_free (get_engine (object));
}

static void
gcogen_coroutine_generator_class_init (GcogenCoroutineGeneratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_coroutine_generator_finalize;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->pull = pull_engine;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->close = close_engine;
}

static void
gcogen_coroutine_generator_init (GcogenCoroutineGenerator *self)
{
}

/**
 * gcogen_generator_new: (skip)
 * @element_type: the type of the elements
 * @buffer: (nullable): a buffer that is not in use, or %NULL to hand over each element by itself
 * @body: the producer: a GCOGEN_FIBER(), a GCOGEN_FRAME() or a GCOGEN_THREAD()
 *
 * Makes a generator of what @body yields. Nothing runs, and no stack is mapped, before the first
 * pull. If the buffer cannot be used, that pull fails.
 *
 * The generator keeps a reference to @buffer, and frees the data of @body once, however it ends.
 * Any thread may make it; a fiber then stays on the thread of the first pull.
 *
 * Returns: (transfer full): the generator
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_new (GType element_type, GcogenBuffer *buffer, GcogenBody body)
{
  const GcogenElementType *type = gcogen_element_type_get (element_type);
  GcogenCoroutineGenerator *self;
  GcogenEngine *engine;

  g_return_val_if_fail (type != NULL, NULL);
  g_return_val_if_fail (buffer == NULL || GCOGEN_IS_BUFFER (buffer), NULL);
  g_return_val_if_fail (gcogen_body_is_valid (&body), NULL);

  if (body.kind == GCOGEN_KIND_THREAD_)
    return gcogen_thread_producer_new (type, buffer, &body);

  engine = gcogen_engine_new (type, buffer, &body);
  self = gcogen_base_generator_new_with_funcs (gcogen_coroutine_generator_get_type (), type,
                                               &gcogen_engine_funcs, engine);
  self->engine = engine;
  return (GcogenGenerator *) self;
}

/* The producer of gcogen_iter_start() is an engine with a state, and no object. */

static guint8 *
fill_by_waiting (GcogenConsumer *consumer, GError **error)
{
  return gcogen_iter_fill_by_waiting ((GcogenIter *) consumer, consumer->element_type->gtype,
                                      error);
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
  run = gcogen_engine_begin (engine, consumer->state, coro);
  if (G_UNLIKELY (run == NULL))
    return fill_by_waiting (consumer, error);

  consumer->type = consumer->element_type->gtype;
  consumer->direct = &engine->producer.coro.handle;
  consumer->limit = run + consumer->direct->run_length;
  return consumer->cursor = run;
}

G_GNUC_NO_INLINE static guint8 *
fill_last (GcogenConsumer *consumer, GError **error)
{
  consumer->type = consumer->element_type->gtype;
  return gcogen_engine_drain (consumer->shortcut_data, &consumer->cursor, &consumer->limit)
           ? consumer->cursor
           : fill_by_waiting (consumer, error);
}

static guint8 *
fill_own (GcogenConsumer *consumer, GError **error)
{
  GcogenEngine *engine = consumer->shortcut_data;

  if (engine->producer.coro.status == GCOGEN_CORO_RETURNED)
    return fill_last (consumer, error);
  return gcogen_engine_can_begin (engine) ? fill_first (consumer, error)
                                          : fill_by_waiting (consumer, error);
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
