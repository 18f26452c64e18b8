/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/waiter/gcogen-call-scope-private.h>

/* One GIO-style call at a time, made from a generator's pull. It outlasts a cancelled pull, so
 * nothing is lost. It starts as zeros, and must not move. */
typedef struct
{
  GCancellable *cancellable;
  GcogenScheduler *scheduler; /* from the start of a call until its result is taken */
  GcogenCallScope scope;
  GcogenWaiter *waiter;
  GAsyncResult *result;
} GcogenCall;

/* Below GTK's redraws, like all the library's work. */
#define GCOGEN_CALL_PRIORITY G_PRIORITY_DEFAULT_IDLE

/* The last three arguments of the call. */
#define GCOGEN_CALL_ARGUMENTS(call) (call)->cancellable, gcogen_call_callback, (call)

/* Returns TRUE if no call is under way, and the caller is to make one now. */
gboolean gcogen_call_begin (GcogenCall *self, GcogenWaiter *waiter);

/* Follows gcogen_call_begin() at once. Gives the result away, or returns NULL and keeps @waiter. */
GAsyncResult *gcogen_call_poll (GcogenCall *self, GcogenWaiter *waiter);

/* Cancels the call unless it has called back, and returns TRUE once it has ended. */
gboolean gcogen_call_close (GcogenCall *self, GcogenWaiter *waiter);

void gcogen_call_callback (GObject *source, GAsyncResult *result, gpointer user_data);
