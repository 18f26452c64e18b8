/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loader of loader.h, written with a GTask, a queue and an idle. */

#include "loader.h"

typedef struct
{
  char *folder;
  DoneFunc on_done;
  GListStore *store; /* NULL once it has been dropped */

  GMutex lock;
  GCond has_room;
  GPtrArray *batch;
  gboolean is_stopped;
} Loader;

static void
clear_loader (gpointer data)
{
  Loader *self = data;

  g_free (self->folder);
  g_ptr_array_unref (self->batch);
  g_cond_clear (&self->has_room);
  g_mutex_clear (&self->lock);
}

static void
release_loader (gpointer self)
{
  g_atomic_rc_box_release_full (self, clear_loader);
}

static gboolean
deliver (gpointer data)
{
  Loader *self = data;
  g_autoptr (GPtrArray) batch = NULL;

  g_mutex_lock (&self->lock);
  batch = self->batch;
  self->batch = g_ptr_array_new_with_free_func (g_object_unref);
  g_cond_signal (&self->has_room);
  g_mutex_unlock (&self->lock);

  if (self->store != NULL && batch->len > 0)
    g_list_store_splice (self->store, g_list_model_get_n_items (G_LIST_MODEL (self->store)), 0,
                         batch->pdata, batch->len);
  return G_SOURCE_REMOVE;
}

static gboolean
found (GFile *file, gpointer data)
{
  Loader *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (self->batch->len >= 256 && !self->is_stopped)
    g_cond_wait (&self->has_room, &self->lock);
  g_ptr_array_add (self->batch, file);
  if (self->batch->len == 1)
    g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, deliver, g_atomic_rc_box_acquire (self),
                     release_loader);
  return !self->is_stopped;
}

static void
run (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Loader *self = data;
  GError *error = NULL;

  if (find_files (self->folder, found, self, &error) || error == NULL)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer data)
{
  Loader *self = data;
  g_autoptr (GError) error = NULL;

  /* The task's callback outranks the idle, and would overtake the last batch. */
  deliver (self);
  g_task_propagate_boolean (G_TASK (result), &error);
  if (self->store != NULL)
    self->on_done (error);
}

static void
stop (gpointer data, GObject *store)
{
  Loader *self = data;

  self->store = NULL;
  g_mutex_lock (&self->lock);
  self->is_stopped = TRUE;
  g_cond_signal (&self->has_room);
  g_mutex_unlock (&self->lock);
  release_loader (self);
}

GListModel *
load_files (const char *folder, DoneFunc on_done)
{
  Loader *self = g_atomic_rc_box_new0 (Loader);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, finish, self);

  self->folder = g_strdup (folder);
  self->on_done = on_done;
  self->store = g_list_store_new (G_TYPE_FILE);
  self->batch = g_ptr_array_new_with_free_func (g_object_unref);
  g_mutex_init (&self->lock);
  g_cond_init (&self->has_room);

  g_object_weak_ref (G_OBJECT (self->store), stop, g_atomic_rc_box_acquire (self));
  g_task_set_task_data (task, self, release_loader);
  g_task_run_in_thread (task, run);
  return G_LIST_MODEL (self->store);
}
