/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-state-private.h>
#include <gcogen/iter/gcogen-iter.h>

#define GCOGEN_SAME_FIELD(field)                                                                   \
  G_STATIC_ASSERT (G_STRUCT_OFFSET (GcogenIter, field) == G_STRUCT_OFFSET (GcogenConsumer, field))

G_STATIC_ASSERT (sizeof (GcogenConsumer) <= sizeof (GcogenIter));
GCOGEN_SAME_FIELD (cursor);
GCOGEN_SAME_FIELD (limit);
GCOGEN_SAME_FIELD (preempt);
GCOGEN_SAME_FIELD (type);
GCOGEN_SAME_FIELD (direct);
GCOGEN_SAME_FIELD (frame);

static inline GcogenConsumer *
gcogen_iter_get_consumer (GcogenIter *iter)
{
  return (GcogenConsumer *) iter;
}

static inline const GcogenElementType *
gcogen_iter_get_element_type (GcogenIter *iter)
{
  return gcogen_iter_get_consumer (iter)->element_type;
}

static inline gsize
gcogen_iter_count (GcogenIter *iter)
{
  return gcogen_consumer_count (gcogen_iter_get_consumer (iter));
}

/* Whether the elements at hand may be moved out. */
static inline gboolean
gcogen_iter_can_move (GcogenIter *iter)
{
  return (gcogen_iter_get_consumer (iter)->run_flags & GCOGEN_RUN_OWNED) != 0;
}

static inline gboolean
gcogen_iter_is_flushed (GcogenIter *iter)
{
  return (gcogen_iter_get_consumer (iter)->run_flags & GCOGEN_RUN_FLUSHED) != 0;
}

/* See gcogen_consumer_step(). */
G_ALWAYS_INLINE static inline gboolean
gcogen_iter_step (GcogenIter *iter)
{
  return gcogen_consumer_step (gcogen_iter_get_consumer (iter), FALSE);
}

/* Has the end or an error reported before the cleanup is over, all down the chain. */
static inline void
gcogen_iter_skip_cleanup (GcogenIter *iter)
{
  gcogen_iter_get_consumer (iter)->skips_cleanup = TRUE;
}

/* One step of a close, which leaves the iter as it is. A generator that has refused the last pull, for
 * another consumer or another thread, is left to that one. */
GcogenCloseResult gcogen_iter_poll_close (GcogenIter *iter, GcogenWaiter *waiter,
                                          GcogenCloseFlags flags);

/* Waits, as gcogen_iter_next() does, until the iter has elements. Returns FALSE at the end, or with an
 * error. */
gboolean gcogen_iter_wait (GcogenIter *iter, GError **error);

/* The same, for an inline pull whose @type has been checked. Gives the elements, or NULL. */
guint8 *gcogen_iter_fill_by_waiting (GcogenIter *iter, GType type, GError **error);

/* The waiter of the fiber that is running, or else the iter's own blocking one. */
GcogenWaiter *gcogen_iter_get_waiter (GcogenIter *iter);

/* Waits for the close in the same way. Returns FALSE if the wait fails; the close goes on once the iter
 * is cleared. */
gboolean gcogen_iter_wait_for_close (GcogenIter *iter, GError **error);
