/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A skip as a user would write it, on the base class. Each pull leaves a slow callback on the waiter's
 * scheduler, which must never run at the same time as a virtual. */

#pragma once

#include <gcogen/gcogen.h>

GcogenGenerator *own_operator_new (GcogenGenerator *source, gsize n_to_skip);
