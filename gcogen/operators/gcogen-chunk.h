/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GcogenChunk:
 *
 * Elements that have been gathered into one.
 */

#define GCOGEN_TYPE_CHUNK (gcogen_chunk_get_type ())

GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenChunk, gcogen_chunk, GCOGEN, CHUNK, GObject)

GCOGEN_API
GType gcogen_chunk_get_element_type (GcogenChunk *self);

GCOGEN_API
gsize gcogen_chunk_get_length (GcogenChunk *self);

GCOGEN_API
gconstpointer gcogen_chunk_get_elements (GcogenChunk *self, GType element_type, gsize *n_elements);

GCOGEN_API
const GValue *gcogen_chunk_get_values (GcogenChunk *self, gsize *n_values);

G_END_DECLS
