/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-dependencies-private.h>

/* How plain code waits: by running a private scheduler, so that no application source runs. */

typedef enum
{
  GCOGEN_POLL_DONE,
  GCOGEN_POLL_AGAIN,   /* there is more to do, with no wait */
  GCOGEN_POLL_PENDING, /* the waiter will be woken */
} GcogenPoll;

typedef GcogenPoll (*GcogenPollFunc) (gpointer data, GcogenWaiter *waiter);

/* For gcogen_waiter_retire(). */
GcogenWaiter *gcogen_blocking_waiter_new (void);

/* @on_wake (nullable) is given the waiter, on whichever thread runs it. */
void gcogen_blocking_waiter_set_func (GcogenWaiter *waiter, GcogenSchedulerFunc on_wake);

/* The one wait, behind every blocking call. It calls @poll, at least once, until that is done, and
 * returns TRUE. It returns FALSE with G_IO_ERROR_CANCELLED or G_IO_ERROR_WOULD_BLOCK; or with no error
 * at @deadline, a monotonic time. */
gboolean gcogen_wait (GcogenWaiter *waiter, GcogenPollFunc poll, gpointer data, gint64 deadline,
                      GCancellable *cancellable, GError **error);

/* For another event loop to go on with a wait that has reached its deadline: fills @fds with GPollFD,
 * and returns the milliseconds after which to look again in any case, or -1. */
int gcogen_wait_query (GcogenWaiter *waiter, GArray *fds);

/* A blocking call is not preempted. At the end of each slice it calls this, which starts the next and
 * gives the tasks on the scheduler of @waiter a turn. */
void gcogen_wait_renew_slice (GcogenWaiter *waiter);

void gcogen_set_would_block (GError **error);

/* For work that cannot return to its scheduler, and waits for @waiter all the same: iterates the context
 * once. Returns FALSE if the waiter cannot run meanwhile; it has then waited only briefly. */
gboolean gcogen_wait_in_place (GcogenWaiter *waiter, GError **error);

/* Wakes @waiter when @cancellable (nullable) is cancelled. The result is for
 * g_clear_signal_handler(). */
gulong gcogen_waiter_watch (GcogenWaiter *waiter, GCancellable *cancellable);
