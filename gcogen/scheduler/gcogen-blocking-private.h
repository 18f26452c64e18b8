/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-waiter-private.h>

/* How plain code waits: by iterating a private scheduler, so that no application source runs. */

/* For gcogen_waiter_retire(). */
GcogenWaiter *gcogen_blocking_waiter_new (void);

/* Runs what comes on the private scheduler of @waiter, waiting for it until @deadline at most. */
gboolean gcogen_blocking_iterate (GcogenWaiter *waiter, gint64 deadline);

/* Returns FALSE, with G_IO_ERROR_WOULD_BLOCK, if the last pull has found the waiter stuck. */
gboolean gcogen_blocking_check (GcogenWaiter *waiter, GError **error);

/* Returns once the waiter has been woken, unless that check fails. */
gboolean gcogen_blocking_wait (GcogenWaiter *waiter, GError **error);

/* The same, but it gives up at @deadline, a monotonic time. If that has passed, it runs only what is
 * ready. Returns FALSE, with no error, if the waiter has not been woken. */
gboolean gcogen_blocking_wait_until (GcogenWaiter *waiter, gint64 deadline, GError **error);

/* For another event loop to wait in its place: fills @fds with GPollFD, and returns the milliseconds
 * after which to look again in any case, or -1. */
int gcogen_blocking_query (GcogenWaiter *waiter, GArray *fds);

/* A blocking pull is not preempted. At the end of each slice it calls this, which starts the next
 * and gives the tasks on the private scheduler of @waiter (nullable) a turn. */
void gcogen_blocking_renew (GcogenSlice *slice, GcogenWaiter *waiter);

/* Runs what is ready on the private scheduler of @waiter until the waiter is retired. What is still
 * to come is left to the thread-default context and to later blocking calls on this thread. */
void gcogen_blocking_leave_behind (GcogenWaiter *waiter);

/* For work that cannot return to its scheduler, and waits for @waiter all the same: iterates the context
 * once. Returns FALSE if the waiter cannot run meanwhile; it has then waited only briefly. */
gboolean gcogen_blocking_iterate_in_place (GcogenWaiter *waiter, GError **error);

/* Wakes @waiter when @cancellable (nullable) is cancelled. The result is for
 * g_clear_signal_handler(). */
gulong gcogen_waiter_watch (GcogenWaiter *waiter, GCancellable *cancellable);
