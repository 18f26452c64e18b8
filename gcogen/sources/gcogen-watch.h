/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/sources/gcogen-entry.h>

G_BEGIN_DECLS

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_watch (GFile *folder, const char *attributes);

G_END_DECLS
