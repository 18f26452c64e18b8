/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "helpers.h"

/* Asserts that the next string of @lines is @expected. */
void assert_next (GcogenGenerator *lines, PullMode mode, const char *expected);

/* Takes @input. */
GcogenGenerator *lines_of_generator (GcogenGenerator *input);
