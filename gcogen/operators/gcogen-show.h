/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GcogenShowFunc: (skip)
 * @shown: uninitialised memory for one element of the shown type
 * @stored: the address of a stored element
 *
 * Makes an element that owns nothing, and may point into @stored.
 */
typedef void (*GcogenShowFunc) (gpointer shown, gconstpointer stored);

GCOGEN_API
GcogenGenerator *gcogen_generator_show_as (GcogenGenerator *self, GType shown_type,
                                           GcogenShowFunc func);

GCOGEN_API
GcogenGenerator *gcogen_generator_show_as_views (GcogenGenerator *self);

G_END_DECLS
