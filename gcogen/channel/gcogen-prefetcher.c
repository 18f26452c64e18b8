/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/channel/gcogen-latency.h>
#include <gcogen/channel/gcogen-prefetcher-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

/**
 * SECTION:gcogen-latency
 * @title: Latency
 * @short_description: How long a batch from another thread may take to fill
 *
 * A producer on another thread wakes its consumer once a batch, which is half its buffer. So that a
 * slow one does not sit on a few elements, a waiting consumer takes what there is after a while, even
 * if the producer is stuck in a blocking call.
 */

/* Elements that own memory may be large, so fewer of them are fetched ahead. */
#define DEFAULT_CAPACITY 1024
#define DEFAULT_PLAIN_BYTES ((gsize) 256 * 1024)

G_DEFINE_ABSTRACT_TYPE (GcogenPrefetcher, gcogen_prefetcher, GCOGEN_TYPE_BASE_GENERATOR)

static GcogenPrefetcherClass *
get_class (GcogenPrefetcher *self)
{
  return (GcogenPrefetcherClass *) G_OBJECT_GET_CLASS (self);
}

static GcogenStatus
prefetcher_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenPrefetcher *self = (GcogenPrefetcher *) generator;
  GcogenStatus status;

  if (G_UNLIKELY (!self->has_started) && gcogen_channel_is_open (self->channel))
    {
      self->has_started = get_class (self)->start (self, error);
      if (!self->has_started)
        return GCOGEN_STATUS_ERROR;
    }

  status = gcogen_channel_pull (self->channel, waiter, run, error);
  if (status == GCOGEN_STATUS_PENDING)
    gcogen_waiter_wait_for (waiter, get_class (self)->get_writer (self));
  return status;
}

static void
gcogen_prefetcher_finalize (GObject *object)
{
  gcogen_channel_unref (((GcogenPrefetcher *) object)->channel);

  G_OBJECT_CLASS (gcogen_prefetcher_parent_class)->finalize (object);
}

static void
gcogen_prefetcher_class_init (GcogenPrefetcherClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_prefetcher_finalize;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->pull = prefetcher_pull;
}

static void
gcogen_prefetcher_init (GcogenPrefetcher *self)
{
}

gpointer
gcogen_prefetcher_new (GType subclass, const GcogenElementType *type, GcogenBuffer *buffer,
                       const GcogenStateFuncs *funcs)
{
  GcogenPrefetcher *self = gcogen_base_generator_new_with_funcs (subclass, type, funcs, NULL);

  g_assert (funcs->is_thread_safe);
  self->channel = gcogen_channel_new (
    type, buffer, type->is_plain ? MAX (DEFAULT_PLAIN_BYTES / type->size, 2) : DEFAULT_CAPACITY);
  return self;
}

void
gcogen_prefetch (GcogenIter *iter, guint8 **cursor, const guint8 *limit, GcogenTextStore *text)
{
  const GcogenElementType *type = gcogen_iter_get_element_type (iter);
  gsize length = MIN (iter->limit - iter->cursor, limit - *cursor);

  if (length == 0)
    return;

  if (text != NULL && !gcogen_iter_can_move (iter))
    gcogen_element_copy_to_store (type, *cursor, iter->cursor, gcogen_element_count (type, length),
                                  text);
  else if (type->is_plain && length == type->size)
    gcogen_element_move (type, *cursor, iter->cursor);
  else
    gcogen_element_type_keep (type, *cursor, iter->cursor, gcogen_element_count (type, length),
                              gcogen_iter_can_move (iter));
  iter->cursor += length;
  __atomic_store_n (cursor, *cursor + length, __ATOMIC_RELEASE);
}

/**
 * gcogen_generator_set_latency:
 * @self: a generator made with GCOGEN_THREAD() or by gcogen_generator_run_on()
 * @latency: microseconds, on the clock of the consumer's scheduler
 *
 * Sets how long a consumer waits for a batch to fill before it takes what there is. The default is
 * #GCOGEN_DEFAULT_LATENCY. With 0, each element wakes a consumer that is waiting.
 *
 * Since: 1.0
 */
void
gcogen_generator_set_latency (GcogenGenerator *self, GTimeSpan latency)
{
  gboolean runs_elsewhere = G_TYPE_CHECK_INSTANCE_TYPE (self, GCOGEN_TYPE_PREFETCHER);

  g_return_if_fail (runs_elsewhere);
  g_return_if_fail (latency >= 0);

  gcogen_channel_set_latency (((GcogenPrefetcher *) self)->channel, latency);
}
