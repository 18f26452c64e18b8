/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/coroutine/gcogen-coroutine.h>
#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenGenerator *gcogen_generator_new (GType element_type, GcogenBuffer *buffer, GcogenBody body);

G_END_DECLS
