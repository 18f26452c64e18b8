/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* For language bindings: reading by the batch. */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GcogenReader:
 *
 * One loop's hold on a generator.
 */
#define GCOGEN_TYPE_READER (gcogen_reader_get_type ())

GCOGEN_API
G_DECLARE_FINAL_TYPE (GcogenReader, gcogen_reader, GCOGEN, READER, GObject)

GCOGEN_API
GcogenReader *gcogen_reader_new (GcogenGenerator *generator, guint max_elements);

GCOGEN_API
GcogenStatus gcogen_reader_fill (GcogenReader *self, GTimeSpan timeout, GError **error);

GCOGEN_API
void gcogen_reader_fill_async (GcogenReader *self, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
GcogenStatus gcogen_reader_fill_finish (GcogenReader *self, GAsyncResult *result, GError **error);

GCOGEN_API
const GValue *gcogen_reader_get_values (GcogenReader *self, gsize *n_values);

GCOGEN_API
const guint8 *gcogen_reader_get_packed (GcogenReader *self, gsize *length);

GCOGEN_API
const guint8 *gcogen_reader_get_joined (GcogenReader *self, guint8 terminator, gsize *length);

GCOGEN_API
gsize gcogen_reader_advance (GcogenReader *self, gsize n_used);

GCOGEN_API
void gcogen_reader_release (GcogenReader *self);

GCOGEN_API
GcogenReader *gcogen_generator_next_batch_finish_reader (GcogenGenerator *self,
                                                         GAsyncResult *result, GError **error);

G_END_DECLS
