/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-thread-private.h>
#include <gcogen/scheduler/gcogen-scheduler.h>

/* Who may touch what lives on a serial scheduler: its owner thread, from inside this guard, until the
 * scheduler has shut down; and the cleanup thread once the owner has left. */
typedef struct _GcogenShutdownGuard GcogenShutdownGuard;

/* The scheduler owns the result. */
GcogenShutdownGuard *gcogen_shutdown_guard_get (GcogenScheduler *scheduler);

/* Notes the thread that runs the scheduler. */
void gcogen_shutdown_guard_set_owner (GcogenShutdownGuard *self, GcogenThread *thread);

/* Gives the thread that ran it last; or NULL if none has, or if that one has ended. */
GcogenThread *gcogen_shutdown_guard_get_owner (GcogenShutdownGuard *self);
gboolean gcogen_shutdown_guard_has_lost_owner (GcogenShutdownGuard *self);

/* Returns FALSE after a shutdown. Otherwise leave again. These calls nest. A thread that enters from
 * outside the scheduler makes the guard a section, so that a blocking call can tell whom it keeps out. */
gboolean gcogen_shutdown_guard_enter (GcogenShutdownGuard *self);
void gcogen_shutdown_guard_leave (GcogenShutdownGuard *self);

/* Lets nobody else in. */
void gcogen_shutdown_guard_end (GcogenShutdownGuard *self);
gboolean gcogen_shutdown_guard_has_ended (GcogenShutdownGuard *self);

/* Whether it has ended, and everybody has left. */
gboolean gcogen_shutdown_guard_is_vacant (GcogenShutdownGuard *self);

/* Ends it too. Returns FALSE if somebody is inside; @retry is then called, as dropped, once nobody is. */
gboolean gcogen_shutdown_guard_take_over (GcogenShutdownGuard *self, GcogenWork *retry);

/* Where a GcogenRunLock notes its thread. */
GcogenThread **gcogen_shutdown_guard_get_lock_holder (GcogenShutdownGuard *self);
