/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter-private.h>

/* Waits for a close when nobody else may. It does so on the owner thread, if there is one, and
 * otherwise under the main loop of the thread that asked. If that thread has ended, or in the latter
 * case runs no main loop, the cleanup thread takes over. */
typedef struct _GcogenCloser GcogenCloser;

/* Returns TRUE once the close is over. */
typedef gboolean (*GcogenCloserFunc) (gpointer data, GcogenWaiter *waiter);

GcogenCloser *gcogen_closer_new (GcogenCloserFunc func, gpointer data, GDestroyNotify destroy);
GcogenCloser *gcogen_closer_ref (GcogenCloser *self);
void gcogen_closer_unref (GcogenCloser *self);

/* @owner and @nearest, one more scheduler to wait on, are nullable. */
void gcogen_closer_start (GcogenCloser *self, GcogenScheduler *owner, GcogenScheduler *nearest);

/* For a close that someone is sure to wait for later. */
void gcogen_closer_start_only_on (GcogenCloser *self, GcogenScheduler *scheduler);

/* Any thread may, even before the start. It takes its own waiters out of @waiters. */
void gcogen_closer_stop (GcogenCloser *self, GcogenWaiters *waiters);
