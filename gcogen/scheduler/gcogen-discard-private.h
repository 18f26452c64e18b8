/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-array-private.h>

/* Does gcogen_element_array_clear(). Under a main loop, what cannot be freed within a time slice is
 * left to later turns of that loop, so the elements stay on this thread. */
void gcogen_element_array_discard (GcogenElementArray *array);
