/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <gcogen/scheduler/gcogen-run-lock-private.h>

/* A private scheduler serves blocking calls. Its context has no source of the application's, and no
 * thread runs it by itself: whoever waits for something on it does. */

/* Gives a reference to one that is free, or that only idle producers use. */
GcogenScheduler *gcogen_private_scheduler_acquire (void);

/* Work and timers need no context, which costs a descriptor, so it has one only once it is opened. These
 * give the context of any scheduler, and open a private one. If descriptors have run out, the first
 * gives NULL, and in the second GLib ends the process. */
GMainContext *gcogen_scheduler_try_open (GcogenScheduler *scheduler);
GMainContext *gcogen_scheduler_open (GcogenScheduler *scheduler);

/* Says that something is to wait on it, so that it is not given out again while it is in use. */
void gcogen_private_scheduler_reserve (GcogenScheduler *scheduler);

/* Accepts NULL. */
gboolean gcogen_scheduler_is_private (GcogenScheduler *self);
gboolean gcogen_context_is_private (GMainContext *context);

/* Whether only those who wait for it run it: its context is private, or its thread has ended. */
gboolean gcogen_scheduler_is_unattended (GcogenScheduler *self);

/* Runs what is ready, or waits for something until @deadline, a monotonic time, unless *@is_woken is
 * set. Tells whether it has run any. It may return early. */
gboolean gcogen_scheduler_iterate (GcogenScheduler *scheduler, const gboolean *is_woken,
                                   gint64 deadline);

/* Asks a thread that is waiting on the scheduler to let others in. */
void gcogen_private_scheduler_contend (GcogenScheduler *scheduler);

/* Takes back @work, and tells whether it was queued. If another thread is running the scheduler, it
 * only unsets @is_here. */
gboolean gcogen_private_scheduler_withdraw (GcogenScheduler *scheduler, GcogenWork *work,
                                            gboolean *is_here);

/* For a thread of the library's: one that is opened in the same way, but is not private. */
GcogenScheduler *gcogen_scheduler_new_for_thread (void);

/* GLib ends the process if it cannot make the descriptor of a context, so this tries one. */
gboolean gcogen_check_descriptors (GError **error);
