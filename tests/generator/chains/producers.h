/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every kind of producer, each with an entry in the ledger. */

#pragma once

#include "plan.h"

#include <gcogen/gcogen.h>

#define PRODUCERS_ERROR_CODE G_IO_ERROR_BROKEN_PIPE

/* Starts the thread on which the slow cleanups of push handles end. */
void producers_set_up (void);

/* Returns NULL for a node with no capacity. */
GcogenBuffer *producers_make_buffer (const Node *node);

GcogenGenerator *producers_make_source (const Node *node, int first, int length);

/* For a yield_from or a relay. */
GcogenGenerator *producers_make_stage (const Node *node, GcogenGenerator *input);
