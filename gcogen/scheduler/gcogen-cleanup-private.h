/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>

/* The cleanup thread is where the waiters of a scheduler that has shut down go to end. Running them
 * where they are refused would re-enter the code that woke them, perhaps on two threads at once. */

void gcogen_cleanup_post (GcogenWork *work);

/* For its work: the scheduler that runs it. */
GcogenScheduler *gcogen_cleanup_get_scheduler (void);

/* While the thread cannot start, the global default context and blocking calls do its work. This does
 * what is ready, and tells whether the caller must come back to do more. */
gboolean gcogen_cleanup_stand_in (void);
