/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_from_property (gpointer object, const char *name);

G_END_DECLS
