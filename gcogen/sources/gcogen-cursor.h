/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GcogenNextAsyncFunc: (skip)
 * @cursor: the data given to gcogen_from_async()
 * @cancellable: is cancelled if the generator is closed
 * @callback: what to call when the next element is there
 * @user_data: its argument
 *
 * Starts to fetch the next element.
 */
typedef void (*GcogenNextAsyncFunc) (gpointer cursor, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);

/**
 * GcogenNextFinishFunc: (skip)
 * @cursor: the data given to gcogen_from_async()
 * @result: what the callback was given
 * @element: a zeroed element, to be made an owned one
 * @error: where to put the reason for failing
 *
 * Takes the element that a #GcogenNextAsyncFunc has fetched.
 *
 * Returns: %FALSE at the end, or with an error
 */
typedef gboolean (*GcogenNextFinishFunc) (gpointer cursor, GAsyncResult *result, gpointer element,
                                          GError **error);

/**
 * GcogenNextGTaskFunc:
 * @task: what to answer, once, now or later. Its cancellable is cancelled if the generator is closed.
 * @user_data: the data that came with the function
 *
 * Starts to fetch the next element. Give it to g_task_return_value(), or give that %NULL for the end;
 * or fail with g_task_return_error().
 */
typedef void (*GcogenNextGTaskFunc) (GTask *task, gpointer user_data);

GCOGEN_API
GcogenGenerator *gcogen_from_async (GType element_type, GcogenNextAsyncFunc next_async,
                                    GcogenNextFinishFunc next_finish, gpointer cursor,
                                    GDestroyNotify destroy);

GCOGEN_API
GcogenGenerator *gcogen_from_gtasks (GType element_type, GcogenNextGTaskFunc func,
                                     gpointer user_data, GDestroyNotify destroy);

G_END_DECLS
