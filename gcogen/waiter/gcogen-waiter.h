/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_WAITER (gcogen_waiter_get_type ())

/**
 * GcogenWaiter:
 *
 * Someone who waits, and the scheduler to wake them on.
 */
typedef struct _GcogenWaiter GcogenWaiter;

GCOGEN_API
GType gcogen_waiter_get_type (void);

GCOGEN_API
GcogenWaiter *gcogen_waiter_new (GcogenScheduler *scheduler, GcogenSchedulerFunc func,
                                 gpointer user_data);

GCOGEN_API
void gcogen_waiter_retire (GcogenWaiter *self);

GCOGEN_API
GcogenWaiter *gcogen_waiter_ref (GcogenWaiter *self);

GCOGEN_API
void gcogen_waiter_unref (GcogenWaiter *self);

GCOGEN_API
void gcogen_waiter_set (GcogenWaiter **slot, GcogenWaiter *waiter);

GCOGEN_API
void gcogen_waiter_wake (GcogenWaiter *self);

GCOGEN_API
void gcogen_waiter_dispatch (GcogenWaiter *self);

GCOGEN_API
GcogenScheduler *gcogen_waiter_get_scheduler (GcogenWaiter *self);

GCOGEN_API
void gcogen_waiter_follow (GcogenWaiter *self, GcogenScheduler *scheduler);

GCOGEN_API
gboolean gcogen_waiter_need_preempt (GcogenWaiter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenWaiter, gcogen_waiter_unref)

G_END_DECLS
