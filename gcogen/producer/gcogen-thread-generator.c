/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-prefetcher-private.h>
#include <gcogen/generator/gcogen-census-private.h>
#include <gcogen/producer/gcogen-thread-generator-private.h>
#include <gcogen/producer/gcogen-worker-private.h>

G_DECLARE_FINAL_TYPE (GcogenThreadGenerator, gcogen_thread_generator, GCOGEN, THREAD_GENERATOR,
                      GcogenPrefetcher)

struct _GcogenThreadGenerator
{
  GcogenPrefetcher parent_instance;
};

G_DEFINE_FINAL_TYPE (GcogenThreadGenerator, gcogen_thread_generator, GCOGEN_TYPE_PREFETCHER)

static GcogenWorker *
get_worker (gpointer self)
{
  return gcogen_base_get_front (self)->worker;
}

static gboolean
thread_start (GcogenPrefetcher *self, GError **error)
{
  return gcogen_worker_start (get_worker (self), error);
}

static gboolean
thread_discard (GcogenPrefetcher *self, GcogenWaiter *waiter)
{
  gcogen_worker_discard (get_worker (self));
  return TRUE;
}

static void
thread_interrupt (GcogenPrefetcher *self)
{
  gcogen_worker_interrupt (get_worker (self));
}

static void
thread_note_if_stuck (GcogenPrefetcher *self, GcogenWaiter *waiter)
{
  waiter->is_stuck |= gcogen_thread_get ()->producer == get_worker (self);
}

static void
gcogen_thread_generator_finalize (GObject *object)
{
  gcogen_worker_unref (get_worker (object));

  G_OBJECT_CLASS (gcogen_thread_generator_parent_class)->finalize (object);
}

static void
gcogen_thread_generator_class_init (GcogenThreadGeneratorClass *klass)
{
  GcogenPrefetcherClass *prefetcher_class = GCOGEN_PREFETCHER_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gcogen_thread_generator_finalize;
  prefetcher_class->start = thread_start;
  prefetcher_class->discard = thread_discard;
  prefetcher_class->interrupt = thread_interrupt;
  prefetcher_class->note_if_stuck = thread_note_if_stuck;
}

static void
gcogen_thread_generator_init (GcogenThreadGenerator *self)
{
}

GcogenGenerator *
gcogen_thread_generator_new (const GcogenElementType *type, GcogenBuffer *buffer,
                             const GcogenBody *body)
{
  GcogenPrefetcher *self =
    gcogen_prefetcher_new (gcogen_thread_generator_get_type (), type, buffer);

  gcogen_base_get_front (self)->worker = gcogen_worker_new (type, self->channel, body);
  gcogen_census_note (gcogen_base_get_front (self), GCOGEN_CENSUS_THREAD, body->name);
  return (GcogenGenerator *) self;
}
