/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter-private.h>

/* What must run for a waiter to be woken, besides its own scheduler. A pull that is pending declares
 * that, and the declaration holds until the waiter next runs.
 *
 * These form a graph across threads, in which a blocking call looks for a way back to its own thread.
 * One lock guards all of it. No other lock is taken under that one. */

/* @other must run, and so must all that it depends on. */
void gcogen_waiter_wait_for (GcogenWaiter *self, GcogenWaiter *other);

/* The same, until gcogen_dependency_remove() or until @self is retired. */
GcogenDependency *gcogen_waiter_always_wait_for (GcogenWaiter *self, GcogenWaiter *other);
void gcogen_dependency_remove (GcogenDependency *dependency);

/* @thread must go on with what it is doing. */
void gcogen_waiter_wait_for_thread (GcogenWaiter *self, GcogenThread *thread);

/* The same for whichever thread has @place among its sections, now or later. */
void gcogen_waiter_wait_for_section (GcogenWaiter *self, gpointer place);

/* The wake may come from a source on @context, which is the default of @thread, or from elsewhere. If
 * @may_run, a blocking call on that thread runs the context, provided that no main loop does. */
void gcogen_waiter_may_wait_for_context (GcogenWaiter *self, GMainContext *context,
                                         GcogenThread *thread, gboolean may_run);

/* The wake needs a call that the application may never make, so a blocking call gives up in time. */
void gcogen_waiter_may_wait_for_ever (GcogenWaiter *self);

/* Keeps @data for as long as a dependency. */
void gcogen_waiter_keep (GcogenWaiter *self, gpointer data, GDestroyNotify destroy);

/* Has the waiter's own context run that of @scheduler, if that is unattended; and tells whether it is.
 * This lasts through one more wake than other dependencies. */
gboolean gcogen_waiter_run_too (GcogenWaiter *self, GcogenScheduler *scheduler);

/* The same for any context. */
void gcogen_waiter_run_context (GcogenWaiter *self, GMainContext *context);

/* What the graph says of a blocking call. */
typedef struct
{
  gboolean would_deadlock;
  gboolean may_never_wake;
  GcogenScheduler *pool; /* a reference, if it waits for any worker of one */
  GMainContext *context; /* a reference, from gcogen_waiter_may_wait_for_context() */
  gboolean may_run_context;

  /* Of the blocking call that this one is inside of. */
  GcogenWaiter *outer;
  GSList *outer_sections;
} GcogenOutlook;

/* Notes that this thread is blocked on @waiter, which is woken if that turns into a deadlock. */
void gcogen_dependencies_block (GcogenWaiter *waiter, GcogenOutlook *outlook);
void gcogen_dependencies_unblock (GcogenOutlook *outlook);
