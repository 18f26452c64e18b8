/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-waiter.h>

/* For a generator that waits for many others at once: a wake names the one that it comes from.
 *
 * Each member has a waiter of its own, which stands for the consumer's. A pull, or a step of a close,
 * calls gcogen_wait_set_begin(), serves the members that gcogen_wait_set_pop() gives, and calls
 * gcogen_wait_set_wait() if it has to wait. Only the generator's own thread may use the set. */
typedef struct _GcogenWaitSet GcogenWaitSet;
typedef struct _GcogenWaitMember GcogenWaitMember;

GcogenWaitSet *gcogen_wait_set_new (void);

/* Once it has no members. */
void gcogen_wait_set_free (GcogenWaitSet *self);

/* A new member is ready. */
GcogenWaitMember *gcogen_wait_set_add (GcogenWaitSet *self, gpointer data);
void gcogen_wait_member_free (GcogenWaitMember *member);

/* If @consumer is on another scheduler than the last, this makes every member ready. */
void gcogen_wait_set_begin (GcogenWaitSet *self, GcogenWaiter *consumer);

/* Gives the data of the member that has been ready for longest, which then no longer is; or NULL. */
gpointer gcogen_wait_set_pop (GcogenWaitSet *self);

/* Makes it ready, behind the others, unless it is already. */
void gcogen_wait_member_set_ready (GcogenWaitMember *member);

/* The waiter to pull or close that member's source with, after gcogen_wait_set_begin(). */
GcogenWaiter *gcogen_wait_member_get_waiter (GcogenWaitMember *member);

/* Has the consumer woken once a member is ready. */
void gcogen_wait_set_wait (GcogenWaitSet *self);
