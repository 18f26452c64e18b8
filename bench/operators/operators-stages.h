/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "bench-ints.h"

#include <gcogen/gcogen.h>

/* The ints from 0 to below @end, through a ring of the default capacity. */
GcogenGenerator *count_to (gsize end);

gboolean light_map (gconstpointer element, gpointer result, gpointer user_data, GError **error);
gboolean light_filter (gconstpointer element, gpointer user_data, GError **error);
gboolean heavy_map (gconstpointer element, gpointer result, gpointer user_data, GError **error);

/* The two light ones as operators, each inlined into its loop as the baseline's are. */
GcogenGenerator *map_and_filter (GcogenGenerator *ints);

/* The light ones again, as a binding would call them. */
void light_map_value (const GValue *value, GcogenReply *reply, gpointer user_data);
void light_filter_value (const GValue *value, GcogenReply *reply, gpointer user_data);
