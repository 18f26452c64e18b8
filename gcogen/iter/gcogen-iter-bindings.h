/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For language bindings: what one that is written in C needs to wait in its own way. */

#pragma once

#include <gcogen/iter/gcogen-iter.h>

G_BEGIN_DECLS

/**
 * GcogenBlockFunc: (skip)
 * @waiter: whom to wake
 * @user_data: the data that came with the function
 *
 * Tries a pull or a close, without waiting.
 *
 * Returns: %FALSE if @waiter will be woken
 *
 * Since: 1.1
 */
typedef gboolean (*GcogenBlockFunc) (GcogenWaiter *waiter, gpointer user_data);

GCOGEN_AVAILABLE_IN_1_1
GcogenWaiter *gcogen_waiter_new_blocking (GcogenSchedulerFunc on_wake);

GCOGEN_AVAILABLE_IN_1_1
gboolean gcogen_waiter_block (GcogenWaiter *self, GcogenBlockFunc func, gpointer user_data,
                              gint64 deadline, GCancellable *cancellable, GError **error);

GCOGEN_AVAILABLE_IN_1_1
int gcogen_waiter_query (GcogenWaiter *self, GArray *fds);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_waiter_inherit_threads (GcogenWaiter *self, GcogenGenerator *source);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_run_as_producer (gpointer producer, GcogenSchedulerFunc func);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_waiter_wait_for_producer (GcogenWaiter *self, gpointer producer);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_iter_rest (GcogenIter *iter);

GCOGEN_AVAILABLE_IN_1_1
gboolean gcogen_iter_poll_cleanup (GcogenIter *iter, GcogenWaiter *waiter, gboolean with_threads);

G_END_DECLS
