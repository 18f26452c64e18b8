/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/buffer/gcogen-buffer.h>
#include <gcogen/coroutine/gcogen-coroutine.h>
#include <gcogen/generator/gcogen-generator.h>

/* gcogen_generator_new() for a GCOGEN_THREAD(). */
GcogenGenerator *gcogen_thread_producer_new (const GcogenElementType *type, GcogenBuffer *buffer,
                                             const GcogenBody *body);
