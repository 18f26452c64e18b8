/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/io/gcogen-io-backend.h>
#include <gcogen/waiter/gcogen-waiter.h>

/* What waits for the descriptors of one serial scheduler: a GSource and a back end. It ends all
 * waits when the scheduler shuts down. Any thread may call it, unless noted. */
typedef struct _GcogenReactor GcogenReactor;

typedef struct
{
  GcogenIoRequest request;
  GcogenWaiter *waiter; /* its owner outlives the wait */
  GcogenReactor *reactor;
  GList link;
  gssize result;
  gboolean is_pending;
} GcogenWait;

/* These two are for the scheduler's own thread. The scheduler owns the reactor. */
GcogenReactor *gcogen_reactor_get (GcogenScheduler *scheduler);
const char *gcogen_reactor_get_backend_name (GcogenReactor *self);

/* From a coroutine of @scheduler: starts the wait, whose request and waiter are filled in. Returns
 * FALSE if the scheduler has shut down. */
gboolean gcogen_wait_start (GcogenWait *wait, GcogenScheduler *scheduler);

/* Whether the wait has its result. With @cancel it always has. */
gboolean gcogen_wait_finish (GcogenWait *wait, gboolean cancel);

/* Parts a wait that is not pending from its reactor, before the descriptor is closed. */
void gcogen_wait_clear (GcogenWait *wait);
