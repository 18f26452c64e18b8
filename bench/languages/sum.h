/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/gcogen.h>

gint64 sum_consume (GcogenGenerator *generator, GError **error);
