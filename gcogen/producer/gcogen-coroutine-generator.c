/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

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
