/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>

/* Who may touch what lives on a serial scheduler: its own thread, as a tenant, until the scheduler has
 * shut down; and the cleanup thread once the last tenant has left. */
typedef struct _GcogenTenancy GcogenTenancy;

/* The scheduler owns the result. */
GcogenTenancy *gcogen_tenancy_get (GcogenScheduler *scheduler);

/* Returns FALSE if the tenancy has ended. Otherwise leave again. These calls nest. */
gboolean gcogen_tenancy_enter (GcogenTenancy *self);
void gcogen_tenancy_leave (GcogenTenancy *self);

/* Lets no more tenants in. */
void gcogen_tenancy_end (GcogenTenancy *self);
gboolean gcogen_tenancy_has_ended (GcogenTenancy *self);

/* Ends it too. Returns FALSE if a tenant is inside; @retry is then called, as dropped, once there is
 * none. */
gboolean gcogen_tenancy_take_over (GcogenTenancy *self, GcogenWork *retry);
