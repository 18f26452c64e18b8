/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-frame.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_TASK (gcogen_task_get_type ())

/**
 * GcogenTask:
 *
 * A coroutine that runs by itself on a scheduler.
 */
typedef struct _GcogenTask GcogenTask;

GCOGEN_API
GType gcogen_task_get_type (void);

GCOGEN_API
GcogenTask *gcogen_task_spawn (GcogenScheduler *scheduler, GcogenBody body);

GCOGEN_API
GcogenTask *gcogen_task_spawn_child (GcogenCoroutine *parent, GcogenScheduler *scheduler,
                                     GcogenBody body);

GCOGEN_API
GcogenTask *gcogen_task_ref (GcogenTask *self);

GCOGEN_API
void gcogen_task_unref (GcogenTask *self);

GCOGEN_API
void gcogen_task_cancel (GcogenTask *self);

GCOGEN_API
gboolean gcogen_task_is_done (GcogenTask *self);

GCOGEN_API
void gcogen_task_join_async (GcogenTask *self, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data);

GCOGEN_API
gboolean gcogen_task_join_finish (GcogenTask *self, GAsyncResult *result, gpointer *value,
                                  GError **error);

GCOGEN_API
void gcogen_task_set_result (GcogenCoroutine *co, gpointer value, GDestroyNotify destroy);

GCOGEN_API
gboolean gcogen_join (GcogenCoroutine *co, GcogenTask *task, gpointer *value, GError **error);

GCOGEN_API
gboolean gcogen_join_all (GcogenCoroutine *co, GcogenTask *const *tasks, gsize n_tasks,
                          GError **error);

GCOGEN_API
gboolean gcogen_join_first (GcogenCoroutine *co, GcogenTask *const *tasks, gsize n_tasks,
                            gsize *index, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenTask, gcogen_task_unref)

G_END_DECLS
