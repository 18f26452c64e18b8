/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-array-private.h>

/* How many elements are freed between two looks at the clock. */
#define GCOGEN_DISCARD_STEP ((gsize) 256)

/* Frees some elements, and returns TRUE once all are gone. */
typedef gboolean (*GcogenDiscardFunc) (gpointer data);

/* Calls @func until it is done. Under a main loop, what cannot be freed within a time slice is left to
 * later turns of that loop, so the elements stay on this thread. */
void gcogen_discard (GcogenDiscardFunc func, gpointer data);

/* gcogen_element_array_clear(), in that way. */
void gcogen_element_array_discard (GcogenElementArray *array);
