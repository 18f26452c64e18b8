/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Makes the generators of a plan. */

#pragma once

#include "plan.h"

#include <gcogen/gcogen.h>

/* @home (nullable) is the context of VENUE_HOME. */
GcogenGenerator *operators_make_chain (Plan *plan, GMainContext *home);

/* The sequence's one pool, which starts its threads on need. Making the chain makes it. */
GcogenScheduler *operators_get_pool (void);
void operators_drop_pool (void);
