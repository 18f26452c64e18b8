/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer-lease-private.h>
#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/waiter/gcogen-waiter-private.h>

/* Carries elements from any threads to one consumer, through a buffer that it guards with a lock.
 *
 * It is fed in one of two ways: by gcogen_channel_put(), or by a single writer, who fills a window
 * without the lock and waits for room. Either way it ends with gcogen_channel_finish(). */
typedef struct _GcogenChannel GcogenChannel;

/* What a channel knows of its writer. The writer stores at the cursor, advances it with a release
 * store, and calls gcogen_channel_next_window() at the limit, or when the slice is raised. One that
 * copies no text and never fills the buffer needs only the first three fields. */
typedef struct
{
  guint8 **cursor;
  guint8 **limit;
  GcogenSlice *slice;
  GcogenTextStore *text; /* into which it may copy strings and views; the channel takes that over */
  GcogenWaiter *waiter;  /* is woken when there is room again, and by a close */
} GcogenWriter;

typedef enum
{
  GCOGEN_WINDOW_OPEN,
  GCOGEN_WINDOW_FULL,
  GCOGEN_WINDOW_CLOSED,
} GcogenWindowStatus;

/* With no @buffer it makes a ring of @default_capacity. If the buffer cannot be used, the channel is
 * born closed to producers, and its first pull fails. */
GcogenChannel *gcogen_channel_new (const GcogenElementType *type, GcogenBuffer *buffer,
                                   guint default_capacity);
GcogenChannel *gcogen_channel_ref (GcogenChannel *self);
void gcogen_channel_unref (GcogenChannel *self);

gsize gcogen_channel_get_capacity (GcogenChannel *self);
void gcogen_channel_set_latency (GcogenChannel *self, GTimeSpan latency);

/* For producers. */

/* Whether elements are still taken. */
gboolean gcogen_channel_is_open (GcogenChannel *self);

/* Moves owned elements in, and wakes the consumer even if there are none. It never waits: what the
 * buffer has no room for is queued behind it. If the channel is not open, the elements stay the
 * caller's and the result is FALSE. */
gboolean gcogen_channel_put (GcogenChannel *self, gconstpointer elements, gsize n_elements);

/* The same for lent elements, which it copies. */
gboolean gcogen_channel_put_copies (GcogenChannel *self, gconstpointer elements, gsize n_elements);

/* Whether one more element would go into the buffer. */
gboolean gcogen_channel_has_room (GcogenChannel *self);

/* The writer starts with an empty window. It must last until gcogen_channel_finish(). Returns whether
 * it may use its text store. */
gboolean gcogen_channel_attach (GcogenChannel *self, const GcogenWriter *writer);

/* Notes what has been written, and gives the writer its next window. If @flush, a consumer that is
 * waiting does not wait for more. */
GcogenWindowStatus gcogen_channel_next_window (GcogenChannel *self, gboolean flush);

/* Says that the producer has cleaned up. Takes @error (nullable). Only the first call counts. */
void gcogen_channel_finish (GcogenChannel *self, GError *error);

/* For the consumer: the two virtuals of a generator. */

/* With no @waiter, GCOGEN_STATUS_PENDING only says that there is nothing yet. */
GcogenStatus gcogen_channel_pull (GcogenChannel *self, GcogenWaiter *waiter, GcogenRun *run,
                                  GError **error);

/* How many puts had been made at the last pull. */
guint64 gcogen_channel_count_puts (GcogenChannel *self);

/* It is over once the producer has finished. With no @waiter, the producer's thread completes it. */
gboolean gcogen_channel_close (GcogenChannel *self, GcogenWaiter *waiter);
