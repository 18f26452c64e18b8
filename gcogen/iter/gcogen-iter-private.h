/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/iter/gcogen-iter.h>
#include <gcogen/producer/gcogen-engine-private.h>

/* One pull that never waits. After GCOGEN_STATUS_READY the run, perhaps an empty one, is between the
 * iter's cursor and limit. An error stays until it is taken. */
GcogenStatus gcogen_iter_poll (GcogenIter *iter, GcogenWaiter *waiter);
void gcogen_iter_take_error (GcogenIter *iter, GError **error);

/* One step of a close. Returns TRUE once it is over. */
gboolean gcogen_iter_poll_close (GcogenIter *iter, GcogenWaiter *waiter);

static inline gsize
gcogen_iter_count (const GcogenIter *iter)
{
  return gcogen_element_count (iter->element_type, iter->limit - iter->cursor);
}

/* Waits, as gcogen_iter_next() does, until the iter has elements. Returns FALSE at the end, or with an
 * error. */
gboolean gcogen_iter_wait (GcogenIter *iter, GError **error);

/* The waiter of the fiber that is running, or else the iter's own blocking one. */
GcogenWaiter *gcogen_iter_get_waiter (GcogenIter *iter);

/* Waits for the close in the same way. Returns FALSE if the wait fails; the close goes on. */
gboolean gcogen_iter_wait_for_close (GcogenIter *iter, GError **error);
