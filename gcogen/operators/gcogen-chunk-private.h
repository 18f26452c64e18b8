/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-chunk.h>

GcogenChunk *gcogen_chunk_new (const GcogenElementType *type);

/* Keeps the elements, as gcogen_element_type_keep() does. It fails if memory runs out. */
gboolean gcogen_chunk_append (GcogenChunk *self, gpointer elements, gsize n_elements,
                              gboolean owned, GError **error);
