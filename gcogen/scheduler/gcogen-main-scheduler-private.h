/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-main-scheduler.h>

/* A private scheduler has a context that no application source is in and no thread runs by itself.
 * It serves blocking pulls, and belongs to whichever thread is pulling. */
GcogenScheduler *gcogen_private_scheduler_new (void);

gboolean gcogen_scheduler_is_private (GcogenScheduler *self);

/* Has the context of @host iterate that of the private scheduler, in place of any earlier host. */
void gcogen_private_scheduler_set_host (GcogenScheduler *scheduler, GcogenScheduler *host);
