/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-run-lock-private.h>
#include <gcogen/waiter/gcogen-waiter-private.h>

/* Keeps other threads from running a scheduler, during a pull or a close that has left callbacks there. */
typedef struct
{
  GcogenScheduler *scheduler; /* a reference */
  GMainContext *context;      /* a private one, which is acquired too */
  GcogenRunLock run_lock;
} GcogenCallbackLock;

/* If another thread is in the way, it returns FALSE, and @waiter is woken to try again. */
gboolean gcogen_callback_lock_try (GcogenCallbackLock *self, GcogenScheduler *scheduler,
                                   GcogenWaiter *waiter);
void gcogen_callback_lock_release (GcogenCallbackLock *self);

/* What a failed try does, for a caller that could not get the context of @scheduler by itself. */
void gcogen_callback_lock_wait (GcogenScheduler *scheduler, GcogenWaiter *waiter);
