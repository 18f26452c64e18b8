/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/sources/gcogen-call-private.h>
#include <gcogen/sources/gcogen-cursor.h>

/**
 * SECTION:gcogen-cursor
 * @title: Cursors
 * @short_description: Any asynchronous "next" as a generator
 *
 * These adapt an API that fetches one element a call, such as a database cursor. A call is made only
 * once the last element has been used, so an element may refer to the cursor's present row.
 *
 * Cancelling a pull leaves the call running, and the next pull gets its element. A close cancels it,
 * and waits for it.
 */

typedef struct
{
  GcogenBaseGenerator parent_instance;

  const GcogenElementType *type;
  GcogenNextAsyncFunc next_async;
  GcogenNextFinishFunc next_finish;
  gpointer data;
  GDestroyNotify destroy;
  gpointer element;
  GcogenCall call;
} GcogenCursor;

static GcogenStatus
cursor_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenCursor *self = (GcogenCursor *) generator;
  g_autoptr (GAsyncResult) result = NULL;

  gcogen_element_type_clear (self->type, self->element, 1);
  memset (self->element, 0, self->type->size);

  if (gcogen_call_begin (&self->call, waiter))
    self->next_async (self->data, GCOGEN_CALL_ARGUMENTS (&self->call));
  result = gcogen_call_poll (&self->call, waiter);
  if (result == NULL)
    return GCOGEN_STATUS_PENDING;

  if (!self->next_finish (self->data, result, self->element, error))
    return *error != NULL ? GCOGEN_STATUS_ERROR : GCOGEN_STATUS_END;
  *run = (GcogenRun) { self->element, 1, GCOGEN_RUN_OWNED | GCOGEN_RUN_FLUSHED };
  return GCOGEN_STATUS_READY;
}

static gboolean
cursor_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenCursor *self = (GcogenCursor *) generator;

  if (!gcogen_call_close (&self->call, waiter))
    return FALSE;

  gcogen_element_type_clear (self->type, self->element, 1);
  g_free (self->element);
  if (self->destroy != NULL)
    self->destroy (self->data);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenCursor, gcogen_cursor, cursor_pull, cursor_close)

/**
 * gcogen_from_async: (skip)
 * @element_type: the type of the elements
 * @next_async: starts to fetch an element
 * @next_finish: takes it. It is not called for a call that a close has cancelled.
 * @cursor: their first argument
 * @destroy: (nullable): frees @cursor, as the generator closes
 *
 * Makes a generator of an `_async` and `_finish` pair that fetches one element a call. Both are called
 * on the thread that pulls, and never ahead of the consumer. An error of @next_finish is the generator's.
 *
 * Returns: (transfer full): a generator of @element_type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_async (GType element_type, GcogenNextAsyncFunc next_async,
                   GcogenNextFinishFunc next_finish, gpointer cursor, GDestroyNotify destroy)
{
  const GcogenElementType *type = gcogen_element_type_get (element_type);
  GcogenCursor *self;

  g_return_val_if_fail (type != NULL, NULL);
  g_return_val_if_fail (next_async != NULL && next_finish != NULL, NULL);

  self = gcogen_base_generator_new (gcogen_cursor_get_type (), element_type);
  self->type = type;
  self->next_async = next_async;
  self->next_finish = next_finish;
  self->data = cursor;
  self->destroy = destroy;
  self->element = g_malloc0 (type->size);
  return (GcogenGenerator *) self;
}

typedef struct
{
  const GcogenElementType *type;
  GcogenNextGTaskFunc func;
  gpointer user_data;
  GDestroyNotify destroy;
} Tasks;

static void
next_task_async (gpointer cursor, GCancellable *cancellable, GAsyncReadyCallback callback,
                 gpointer user_data)
{
  Tasks *self = cursor;
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_source_tag (task, gcogen_from_gtasks);
  g_task_set_priority (task, GCOGEN_CALL_PRIORITY);
  self->func (task, self->user_data);
}

static gboolean
next_task_finish (gpointer cursor, GAsyncResult *result, gpointer element, GError **error)
{
  Tasks *self = cursor;
  g_auto (GValue) value = G_VALUE_INIT;

  /* A GTask turns a NULL value into a NULL pointer. */
  return g_task_propagate_value (G_TASK (result), &value, error)
         && !(G_VALUE_TYPE (&value) == G_TYPE_POINTER && g_value_get_pointer (&value) == NULL)
         && gcogen_element_from_value (self->type, &value, element, error);
}

static void
free_tasks (gpointer cursor)
{
  Tasks *self = cursor;

  if (self->destroy != NULL)
    self->destroy (self->user_data);
  g_free (self);
}

/**
 * gcogen_from_gtasks:
 * @element_type: the type of the elements, to which each value is converted
 * @func: (scope notified) (closure user_data) (destroy destroy): starts to fetch an element
 * @user_data: its argument
 * @destroy: (nullable): frees @user_data, as the generator closes
 *
 * Makes a generator that calls @func with a #GTask for each element, on the thread that pulls, and never
 * ahead of the consumer. The task's error, or a value that cannot be converted, fails the generator.
 * This is gcogen_from_async() in a form that any language can use.
 *
 * Returns: (transfer full): a generator of @element_type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_gtasks (GType element_type, GcogenNextGTaskFunc func, gpointer user_data,
                    GDestroyNotify destroy)
{
  Tasks tasks = { gcogen_element_type_get (element_type), func, user_data, destroy };

  g_return_val_if_fail (tasks.type != NULL && func != NULL, NULL);

  return gcogen_from_async (element_type, next_task_async, next_task_finish,
                            g_memdup2 (&tasks, sizeof tasks), free_tasks);
}
