/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>
#include <gcogen/operators/gcogen-chunk.h>
#include <gcogen/operators/gcogen-reply.h>

G_BEGIN_DECLS

GCOGEN_API
GcogenChunk *gcogen_generator_collect (GcogenGenerator *self, GCancellable *cancellable,
                                       GError **error);

GCOGEN_API
void gcogen_generator_collect_async (GcogenGenerator *self, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
GcogenChunk *gcogen_generator_collect_finish (GcogenGenerator *self, GAsyncResult *result,
                                              GError **error);

GCOGEN_API
gint64 gcogen_generator_count (GcogenGenerator *self, GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_count_async (GcogenGenerator *self, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
gint64 gcogen_generator_count_finish (GcogenGenerator *self, GAsyncResult *result, GError **error);

GCOGEN_API
const GValue *gcogen_generator_fold (GcogenGenerator *self, GType result_type,
                                     const GValue *initial, GcogenPairFunc func, gpointer func_data,
                                     GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_fold_async (GcogenGenerator *self, GType result_type, const GValue *initial,
                                  GcogenPairFunc func, gpointer func_data,
                                  GDestroyNotify func_destroy, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
const GValue *gcogen_generator_fold_finish (GcogenGenerator *self, GAsyncResult *result,
                                            GError **error);

GCOGEN_API
GcogenStatus gcogen_generator_first (GcogenGenerator *self, const GValue **value,
                                     GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_first_async (GcogenGenerator *self, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
GcogenStatus gcogen_generator_first_finish (GcogenGenerator *self, GAsyncResult *result,
                                            const GValue **value, GError **error);

GCOGEN_API
gint64 gcogen_generator_splice (GcogenGenerator *self, GOutputStream *stream,
                                const char *terminator, GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_splice_async (GcogenGenerator *self, GOutputStream *stream,
                                    const char *terminator, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
gint64 gcogen_generator_splice_finish (GcogenGenerator *self, GAsyncResult *result, GError **error);

G_END_DECLS
