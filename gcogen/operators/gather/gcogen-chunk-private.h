/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-chunk.h>

GcogenChunk *gcogen_chunk_new (const GcogenElementType *type);

/* For a chunk that may grow without bound: fails where an append would abort. */
gboolean gcogen_chunk_reserve (GcogenChunk *self, gsize n_more, GError **error);

/* Moves the elements in and zeroes them if they are @owned, and copies them otherwise. */
void gcogen_chunk_append (GcogenChunk *self, gpointer elements, gsize n_elements, gboolean owned);
