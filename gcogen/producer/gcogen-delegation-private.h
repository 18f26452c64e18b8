/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/producer/gcogen-engine-private.h>

/* The whole pull and close of an engine, its delegates included. @waiter is nullable as for
 * gcogen_engine_produce(), and an error is left in the engine's coroutine. */

GcogenStatus gcogen_engine_pull (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run);
gboolean gcogen_engine_close (GcogenEngine *self, GcogenWaiter *waiter);
