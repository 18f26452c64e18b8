/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>

/* The cleanup thread runs what nobody else will: closes that nobody waits for, and the waiters of a
 * scheduler that has shut down. Running those where they are refused would re-enter the code that woke
 * them, perhaps on two threads at once. The first call starts it. */
GcogenScheduler *gcogen_cleanup_get_scheduler (void);

gboolean gcogen_cleanup_is_this_thread (void);

/* While it cannot start, the global default context and blocking calls do its work. */
gboolean gcogen_cleanup_lacks_thread (void);
