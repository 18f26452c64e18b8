/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* Each of the @n @objects in turn, borrowed and unbuffered. */
GcogenGenerator *objects_new (GObject **objects, gsize n);

#define RANDOM_ROW_SIZE 17

/* Writes row @i to @text, and returns that: letters that look random, and are always the same. */
const char *random_row (gsize i, char *text);

/* Those rows from @start to @end - 1, borrowed and unbuffered. */
GcogenGenerator *random_rows_new (gsize start, gsize end);
