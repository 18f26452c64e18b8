/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/coroutine/gcogen-task.h>

/* Any thread may call these. */

/* Returns TRUE if the task is done. Otherwise @waiter is woken when it is. */
gboolean gcogen_task_watch (GcogenTask *self, GcogenWaiter *waiter);
void gcogen_task_unwatch (GcogenTask *self, GcogenWaiter *waiter);

/* Gives the outcome of a task that is done. */
gboolean gcogen_task_collect (GcogenTask *self, gpointer *value, GError **error);
