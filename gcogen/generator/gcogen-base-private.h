/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/generator/gcogen-front-private.h>

GcogenFront *gcogen_base_get_front (gpointer self);

/* Makes an instance of @subclass. One that is made another way calls gcogen_base_set_type(). */
gpointer gcogen_base_new (GType subclass, const GcogenElementType *type);
void gcogen_base_set_type (gpointer self, const GcogenElementType *type);

/* Whether the close that is running began with an unref. A script's cleanup must then be posted, since
 * GJS refuses callbacks while it collects. */
static inline gboolean
gcogen_is_disposing (void)
{
  return gcogen_thread_get ()->disposing > 0;
}

/* The front of any generator; NULL, after a critical, if its element type is not valid. */
GcogenFront *gcogen_generator_get_front (GcogenGenerator *generator);
