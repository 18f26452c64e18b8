/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "wait.h"

typedef struct _Scheduled Scheduled;

/* One consumer's means of waiting for a Wait. Zeroed, it is ready for use. */
typedef struct
{
  GcogenWaiter *blocked; /* made on need */
  Scheduled *scheduled;  /* while the consumer runs in a main context */
  GCancellable *cancellable;
  gint64 signal_deadline;
} Waiting;

void waiting_clear (Waiting *self);

gboolean waiting_check_cancellable (Waiting *self);

/* Blocks until @wait is over, or until @limit, a monotonic time. It runs Python's signal handlers
 * meanwhile. Returns GCOGEN_STATUS_READY, _PENDING at the limit, or _ERROR with an exception. */
GcogenStatus waiting_block (Waiting *self, Wait *wait, gint64 limit);

/* Looks whether @wait is over, with the same results. If it is not, the function of waiting_set_wake()
 * will be called; or, outside a main context, what waiting_query() tells will be ready. */
GcogenStatus waiting_poll (Waiting *self, Wait *wait);

/* Says whether the consumer runs in the thread-default main context. */
void waiting_set_scheduled (Waiting *self, gboolean is_scheduled);

/* With @at_once, it is called at the scheduler's next turn in any case. */
void waiting_set_wake (Waiting *self, PyObject *function, gboolean at_once);

/* Gives ([(descriptor, GIOCondition)], milliseconds or -1). */
PyObject *waiting_query (Waiting *self);
