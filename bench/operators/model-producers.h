/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

/* Each of the @n @objects in turn, borrowed and unbuffered. */
GcogenGenerator *objects_new (GObject **objects, gsize n);

/* The strings "Row 0" to "Row @n - 1", each formatted as it is asked for. */
GcogenGenerator *rows_new (gsize n);
