/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GCOGEN_DEFAULT_BATCH_SIZE:
 *
 * The most elements in a batch, unless the caller says otherwise.
 */
#define GCOGEN_DEFAULT_BATCH_SIZE 1024

/**
 * GcogenForeachFunc:
 * @value: the element, borrowed for the call
 * @user_data: the data that came with the function
 *
 * Is given each element in turn.
 *
 * Returns: %TRUE to go on; %FALSE to stop, and leave the generator open at the next element
 */
typedef gboolean (*GcogenForeachFunc) (const GValue *value, gpointer user_data);

/**
 * GcogenRawForeachFunc: (skip)
 * @element: the address of the element, borrowed for the call
 * @user_data: the data that came with the function
 *
 * A #GcogenForeachFunc that is given the element as it is stored.
 *
 * Returns: %TRUE to go on
 */
typedef gboolean (*GcogenRawForeachFunc) (gconstpointer element, gpointer user_data);

GCOGEN_API
GcogenStatus gcogen_generator_next (GcogenGenerator *self, const GValue **value,
                                    GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_next_async (GcogenGenerator *self, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
GcogenStatus gcogen_generator_next_finish (GcogenGenerator *self, GAsyncResult *result,
                                           const GValue **value, GError **error);

GCOGEN_API
const GValue *gcogen_generator_next_batch (GcogenGenerator *self, guint max_values, gsize *n_values,
                                           GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_next_batch_async (GcogenGenerator *self, guint max_values,
                                        GCancellable *cancellable, GAsyncReadyCallback callback,
                                        gpointer user_data);

GCOGEN_API
const GValue *gcogen_generator_next_batch_finish (GcogenGenerator *self, GAsyncResult *result,
                                                  gsize *n_values, GError **error);

GCOGEN_API
gboolean gcogen_generator_foreach (GcogenGenerator *self, GcogenForeachFunc func,
                                   gpointer func_data, GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_foreach_async (GcogenGenerator *self, GcogenForeachFunc func,
                                     gpointer func_data, GDestroyNotify func_destroy,
                                     GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data);

/* The introspection scanner wants a _finish of the same name, even for a function that it skips. */
#ifndef __GI_SCANNER__
GCOGEN_API
void gcogen_generator_foreach_raw_async (GcogenGenerator *self, GType element_type,
                                         GcogenRawForeachFunc func, gpointer func_data,
                                         GDestroyNotify func_destroy, GCancellable *cancellable,
                                         GAsyncReadyCallback callback, gpointer user_data);
#endif

GCOGEN_API
gboolean gcogen_generator_foreach_finish (GcogenGenerator *self, GAsyncResult *result,
                                          GError **error);

GCOGEN_API
void gcogen_generator_keep_on_thread (GcogenGenerator *self, GMainContext *context);

GCOGEN_API
void gcogen_generator_start_close (GcogenGenerator *self);

GCOGEN_API
gboolean gcogen_generator_close (GcogenGenerator *self, GCancellable *cancellable, GError **error);

GCOGEN_API
void gcogen_generator_close_async (GcogenGenerator *self, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
gboolean gcogen_generator_close_finish (GcogenGenerator *self, GAsyncResult *result,
                                        GError **error);

G_END_DECLS
