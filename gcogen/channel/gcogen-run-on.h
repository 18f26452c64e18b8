/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenGenerator *gcogen_generator_run_on (GcogenGenerator *self, GcogenScheduler *scheduler,
                                          GcogenBuffer *buffer);

G_END_DECLS
