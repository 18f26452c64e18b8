/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-main-scheduler.h>

/* A private scheduler serves blocking pulls, and belongs to whichever thread is pulling. No thread
 * runs it by itself.
 *
 * Work and timers need no context, which costs a descriptor. So it has one, with no application
 * source in it, only once it has been opened. */
GcogenScheduler *gcogen_private_scheduler_new (void);

/* The same, for a thread of the library's to run. It does not count as private. */
GcogenScheduler *gcogen_private_scheduler_new_for_thread (void);

gboolean gcogen_scheduler_is_private (GcogenScheduler *self);

/* Gives it a context, unless descriptors have run out. */
gboolean gcogen_private_scheduler_open (GcogenScheduler *scheduler, GError **error);

/* gcogen_scheduler_get_context() for a call that cannot fail. It opens a private scheduler even if
 * that takes the one context that is kept in reserve. */
GMainContext *gcogen_scheduler_require_context (GcogenScheduler *scheduler);

/* Waits for something to run until @deadline, a monotonic time, and tells whether it has run any. It
 * may return early. */
gboolean gcogen_private_scheduler_iterate (GcogenScheduler *scheduler, gint64 deadline);

/* Takes back @work, and tells whether it was queued. If another thread is running the scheduler, it
 * only unsets @is_here. */
gboolean gcogen_private_scheduler_withdraw (GcogenScheduler *scheduler, GcogenWork *work,
                                            gboolean *is_here);

/* Has @host iterate the private scheduler, in place of any earlier host. */
void gcogen_private_scheduler_set_host (GcogenScheduler *scheduler, GcogenScheduler *host);

/* How often to look at what nothing can announce, for lack of a descriptor or a thread. */
#define GCOGEN_POLLING_INTERVAL G_TIME_SPAN_MILLISECOND

/* For work that outlasts the call that it comes from: gcogen_scheduler_get_thread_default(), but that
 * of the caller of any blocking call that is under way, whose own context may never run again. */
GcogenScheduler *gcogen_scheduler_get_lasting (void);
