/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenGenerator *gcogen_range (gint64 start, gint64 stop, gint64 step);

GCOGEN_API
GcogenGenerator *gcogen_from_array (GType element_type, gconstpointer elements, gsize n_elements);

GCOGEN_API
GcogenGenerator *gcogen_from_values (GType element_type, const GValue *values, gsize n_values,
                                     GError **error);

GCOGEN_API
GcogenGenerator *gcogen_from_strv (const char *const *strings);

GCOGEN_API
GcogenGenerator *gcogen_from_list_model (GListModel *model);

G_END_DECLS
