/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-version.h>

G_BEGIN_DECLS

GCOGEN_API
void gcogen_debug_print_generators (void);

G_END_DECLS
