/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For language bindings: many elements in one call. */

#pragma once

#include <gcogen/consumer/gcogen-reader-bindings.h>
#include <gcogen/operators/gcogen-chunk.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenReader *gcogen_reply_read_ahead (GcogenReply *self, guint argument);

GCOGEN_API
void gcogen_reply_set_packed (GcogenReply *self, GType number_type, const guint8 *bytes,
                              gsize length);

GCOGEN_API
void gcogen_reply_set_strv (GcogenReply *self, const char *const *strings);

GCOGEN_API
GcogenReader *gcogen_chunk_create_reader (GcogenChunk *self);

G_END_DECLS
