/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_MAIN_SCHEDULER (gcogen_main_scheduler_get_type ())

/**
 * GcogenMainScheduler:
 *
 * A #GcogenScheduler on a #GMainContext. Any thread may use it.
 */
GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenMainScheduler, gcogen_main_scheduler, GCOGEN, MAIN_SCHEDULER, GObject)

GCOGEN_API
GcogenScheduler *gcogen_main_scheduler_new (GMainContext *context);

GCOGEN_API
GcogenScheduler *gcogen_scheduler_get_for_context (GMainContext *context);

GCOGEN_API
GcogenScheduler *gcogen_scheduler_get_thread_default (void);

G_END_DECLS
