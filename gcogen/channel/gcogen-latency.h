/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GCOGEN_DEFAULT_LATENCY:
 *
 * The microseconds for which a consumer waits for another thread to fill a batch.
 */
#define GCOGEN_DEFAULT_LATENCY 4000

GCOGEN_API
void gcogen_generator_set_latency (GcogenGenerator *self, GTimeSpan latency);

G_END_DECLS
