/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-operation-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>
#include <gcogen/waiter/gcogen-wait-private.h>

typedef struct
{
  GcogenWaiter waiter;
  GcogenOperation *operation; /* NULL during a poll */
  gboolean missed_a_wake;
} OperationWaiter;

static void result_iface_init (GAsyncResultIface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (GcogenOperation, gcogen_operation, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_ASYNC_RESULT, result_iface_init))

static gpointer
get_user_data (GAsyncResult *result)
{
  return GCOGEN_OPERATION (result)->user_data;
}

static GObject *
get_source_object (GAsyncResult *result)
{
  gpointer source = GCOGEN_OPERATION (result)->source;

  return source != NULL ? g_object_ref (source) : NULL;
}

static gboolean
is_tagged (GAsyncResult *result, gpointer tag)
{
  return GCOGEN_OPERATION (result)->tag == tag;
}

static void
result_iface_init (GAsyncResultIface *iface)
{
  iface->get_user_data = get_user_data;
  iface->get_source_object = get_source_object;
  iface->is_tagged = is_tagged;
}

static void
gcogen_operation_finalize (GObject *object)
{
  GcogenOperation *self = (GcogenOperation *) object;

  if (self->funcs->clear != NULL)
    self->funcs->clear (self->data);
  gcogen_pool_free (self->data, self->funcs->data_size);
  g_clear_error (&self->error);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->source);

  G_OBJECT_CLASS (gcogen_operation_parent_class)->finalize (object);
}

static void
gcogen_operation_class_init (GcogenOperationClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_operation_finalize;
}

static void
gcogen_operation_init (GcogenOperation *self)
{
}

static gboolean
is_over (GcogenOperation *self)
{
  if (self->error == NULL && self->waiter->is_orphaned)
    gcogen_scheduler_get_refusal (self->waiter->scheduler, &self->error);
  return self->error != NULL
         || g_cancellable_set_error_if_cancelled (self->cancellable, &self->error)
         || self->funcs->poll (self);
}

static void
on_wake (GcogenWaiter *waiter)
{
  OperationWaiter *own = (OperationWaiter *) waiter;
  GcogenOperation *self = g_steal_pointer (&own->operation);

  /* The poll is running a nested main loop, and looks again when that is over. */
  own->missed_a_wake = self == NULL;
  if (self == NULL)
    return;

  if (!is_over (self))
    {
      own->operation = self;
      if (own->missed_a_wake)
        gcogen_waiter_wake (waiter);
      if (self->cancel_id == 0)
        self->cancel_id = gcogen_waiter_watch (waiter, self->cancellable);
      return;
    }

  g_clear_signal_handler (&self->cancel_id, self->cancellable);
  if (self->funcs->stop != NULL)
    self->funcs->stop (self);
  g_clear_pointer (&self->waiter, gcogen_waiter_retire);
  if (self->callback != NULL)
    self->callback (self->source, (GAsyncResult *) self, self->user_data);
  g_object_unref (self);
}

GcogenOperation *
gcogen_operation_new (const GcogenOperationFuncs *funcs, gpointer source, gpointer tag,
                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GcogenOperation *self = g_object_new (GCOGEN_TYPE_OPERATION, NULL);
  OperationWaiter *waiter =
    gcogen_waiter_alloc (sizeof *waiter, gcogen_scheduler_get_thread_default (), on_wake);

  waiter->operation = self;
  self->waiter = &waiter->waiter;
  self->data = memset (gcogen_pool_alloc (funcs->data_size), 0, funcs->data_size);
  self->funcs = funcs;
  self->tag = tag;
  self->callback = callback;
  self->user_data = user_data;
  g_set_object (&self->source, source);
  g_set_object (&self->cancellable, cancellable);
  return self;
}

void
gcogen_operation_start (GcogenOperation *self)
{
  gcogen_waiter_wake (self->waiter);
}

gboolean
gcogen_operation_is_valid (GAsyncResult *result, gpointer source, gpointer tag)
{
  return GCOGEN_IS_OPERATION (result) && ((GcogenOperation *) result)->source == source
         && ((GcogenOperation *) result)->tag == tag;
}

gpointer
gcogen_operation_finish (GAsyncResult *result, GError **error)
{
  GcogenOperation *self = (GcogenOperation *) result;

  if (self->error == NULL)
    return self->data;
  g_propagate_error (error, g_error_copy (self->error));
  return NULL;
}
