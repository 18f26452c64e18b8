/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Operators that leave the elements as they are, and so may follow any node. */

#pragma once

#include "plan.h"

#include <gcogen/gcogen.h>

/* Takes @generator. */
GcogenGenerator *wrappers_apply (Node *node, GcogenGenerator *generator);

/* For a flat_map over chunks. @data is the node whose elements they hold. */
void wrappers_unpack (const GValue *value, GcogenReply *reply, gpointer data);
