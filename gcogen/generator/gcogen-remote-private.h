/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/scheduler/gcogen-waiter-private.h>

/* Carries pulls to a generator's own thread, and their answers back. It fetches nothing ahead. */
typedef struct _GcogenRemote GcogenRemote;

typedef GcogenStatus (*GcogenRemoteFunc) (gpointer data, GcogenWaiter *waiter, GcogenRun *run);

/* @func is called on @scheduler. */
GcogenRemote *gcogen_remote_new (GcogenScheduler *scheduler, GcogenRemoteFunc func, gpointer data);

/* For the consumer's thread. */
GcogenStatus gcogen_remote_pull (GcogenRemote *self, GcogenWaiter *waiter, GcogenRun *run);

/* These two are for the scheduler's thread. The first gives an answer that nobody has fetched, or
 * GCOGEN_STATUS_PENDING. */
GcogenStatus gcogen_remote_withdraw (GcogenRemote *self, GcogenRun *run);
void gcogen_remote_free (GcogenRemote *self);
