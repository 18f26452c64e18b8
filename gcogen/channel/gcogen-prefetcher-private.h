/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/iter/gcogen-iter-private.h>

/* The parent of the generators whose producer runs ahead elsewhere, and writes to a channel. Its two
 * virtuals are safe on any thread, so it never binds to one. */

#define GCOGEN_TYPE_PREFETCHER (gcogen_prefetcher_get_type ())

typedef struct
{
  GcogenBaseGenerator parent_instance;
  GcogenChannel *channel;
  gboolean has_started;
} GcogenPrefetcher;

typedef struct
{
  GcogenBaseGeneratorClass parent_class;

  /* Sets the producer going, at the first pull. It is to finish the channel. */
  gboolean (*start) (GcogenPrefetcher *self, GError **error);
  /* Gives the waiter of a producer that has started. */
  GcogenWaiter *(*get_writer) (GcogenPrefetcher *self);
} GcogenPrefetcherClass;

GType gcogen_prefetcher_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenPrefetcher, g_object_unref)

#define GCOGEN_PREFETCHER_CLASS(klass)                                                             \
  G_TYPE_CHECK_CLASS_CAST ((klass), GCOGEN_TYPE_PREFETCHER, GcogenPrefetcherClass)

/* Makes an instance of @subclass, which sets its own `close`. @buffer is nullable. */
gpointer gcogen_prefetcher_new (GType subclass, const GcogenElementType *type, GcogenBuffer *buffer,
                                const GcogenStateFuncs *funcs);

/* For a writer: moves or copies as many of the elements at hand in @iter as the window takes. @text is
 * nullable. */
void gcogen_prefetch (GcogenIter *iter, guint8 **cursor, const guint8 *limit,
                      GcogenTextStore *text);
