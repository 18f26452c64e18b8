/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/waiter/gcogen-waiter-private.h>

/* Carries pulls to a generator's owner thread, and their answers back. It fetches nothing ahead. */
typedef struct _GcogenCrossThreadPull GcogenCrossThreadPull;

typedef GcogenStatus (*GcogenCrossThreadPullFunc) (gpointer data, GcogenWaiter *waiter,
                                                   GcogenRun *run);

/* @func is called on @scheduler. */
GcogenCrossThreadPull *gcogen_cross_thread_pull_new (GcogenScheduler *scheduler,
                                                     GcogenCrossThreadPullFunc func, gpointer data);

/* For the consumer's thread. */
GcogenStatus gcogen_cross_thread_pull_poll (GcogenCrossThreadPull *self, GcogenWaiter *waiter,
                                            GcogenRun *run);

/* These two are for the scheduler's thread. The first gives an answer that nobody has fetched, or
 * GCOGEN_STATUS_PENDING. */
GcogenStatus gcogen_cross_thread_pull_withdraw (GcogenCrossThreadPull *self, GcogenRun *run);
void gcogen_cross_thread_pull_free (GcogenCrossThreadPull *self);
