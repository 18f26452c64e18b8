/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/generator/gcogen-base-private.h>

/* The parent of the generators whose producer runs ahead elsewhere, and writes to a channel. Its two
 * virtuals are safe on any thread, so it never binds to one. */

#define GCOGEN_TYPE_PREFETCHER (gcogen_prefetcher_get_type ())

typedef struct
{
  GcogenBaseGenerator parent_instance;
  GcogenChannel *channel;
  gboolean has_started;
  gboolean is_disposed;
} GcogenPrefetcher;

typedef struct
{
  GcogenBaseGeneratorClass parent_class;

  /* Sets the producer going, at the first pull. It is to finish the channel. */
  gboolean (*start) (GcogenPrefetcher *self, GError **error);
  /* Is the close of a producer that has not started. */
  gboolean (*discard) (GcogenPrefetcher *self, GcogenWaiter *waiter);
  /* Is told that a close has begun. Optional. */
  void (*interrupt) (GcogenPrefetcher *self);
  /* Marks a blocking waiter as stuck if the producer needs this thread. */
  void (*note_if_stuck) (GcogenPrefetcher *self, GcogenWaiter *waiter);
} GcogenPrefetcherClass;

GType gcogen_prefetcher_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenPrefetcher, g_object_unref)

#define GCOGEN_PREFETCHER_CLASS(klass)                                                             \
  G_TYPE_CHECK_CLASS_CAST ((klass), GCOGEN_TYPE_PREFETCHER, GcogenPrefetcherClass)

/* Makes an instance of @subclass. @buffer is nullable. */
gpointer gcogen_prefetcher_new (GType subclass, const GcogenElementType *type,
                                GcogenBuffer *buffer);

/* For a writer: moves or copies as many of the elements at hand in @iter as the window takes. */
void gcogen_prefetch (GcogenIter *iter, guint8 **cursor, const guint8 *limit);
