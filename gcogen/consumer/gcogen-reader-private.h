/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/consumer/gcogen-reader-bindings.h>

/* A reader with no generator, whose one batch is a copy of @elements. */
GcogenReader *gcogen_reader_new_for_elements (const GcogenElementType *type, gconstpointer elements,
                                              gsize n_elements);
