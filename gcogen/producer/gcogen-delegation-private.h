/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/producer/gcogen-engine-private.h>

/* The whole pull and close of an engine, its delegates included, as the virtuals of a generator. */
GcogenStatus gcogen_engine_pull (GcogenEngine *self, GcogenWaiter *waiter, GcogenRun *run,
                                 GError **error);
gboolean gcogen_engine_close (GcogenEngine *self, GcogenWaiter *waiter);

/* For the state of an object, whose data is the engine. */
extern const GcogenStateFuncs gcogen_engine_funcs;

gboolean gcogen_engine_is_running (gpointer self);
void gcogen_engine_interrupt (gpointer self);
GcogenCoro *gcogen_engine_get_coro (gpointer self);
