/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The consumer's end of a push handle, which calls the handle's callbacks. */

#include "config.h"

#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/channel/gcogen-push-handle-private.h>
#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>

G_DECLARE_FINAL_TYPE (GcogenPushGenerator, gcogen_push_generator, GCOGEN, PUSH_GENERATOR,
                      GcogenBaseGenerator)

struct _GcogenPushGenerator
{
  GcogenBaseGenerator parent_instance;

  GcogenChannel *channel;
  GcogenPushHandle *handle;  /* NULL if it has no callbacks, and after the close */
  GcogenScheduler *asked_on; /* where the last callback ran, unless that was private */
  GcogenScheduler *private_scheduler;
  GcogenThread *lender; /* the thread, if that scheduler is its spare one */
  guint64 next_demand;  /* the count of puts at which the last demand has been answered */
  gboolean has_called_close;
};

G_DEFINE_FINAL_TYPE (GcogenPushGenerator, gcogen_push_generator, GCOGEN_TYPE_BASE_GENERATOR)

/* A callback under a blocking pull needs a context in case it starts a call, but most start none. So
 * the generators of a thread share a spare one, until one of them has to wait on it. */
static GPrivate spare_scheduler = G_PRIVATE_INIT (g_object_unref);

static GQuark spent_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-spent-spare", spent)

/* That wait may be on another thread, which cannot reach the lender's GPrivate. */
static gboolean
is_spare (GcogenScheduler *scheduler)
{
  return scheduler != NULL && g_object_get_qdata ((GObject *) scheduler, spent_quark ()) == NULL;
}

static GcogenScheduler *
get_private_scheduler (GcogenPushGenerator *self)
{
  if (self->private_scheduler != NULL
      && (self->lender == NULL
          || (self->lender == gcogen_thread_get () && is_spare (self->private_scheduler))))
    return self->private_scheduler;

  if (!is_spare (g_private_get (&spare_scheduler)))
    g_private_replace (&spare_scheduler, gcogen_private_scheduler_new ());
  self->lender = gcogen_thread_get ();
  g_set_object (&self->private_scheduler, g_private_get (&spare_scheduler));
  return self->private_scheduler;
}

/* Sets the thread-default context for a callback. The result is for gcogen_context_leave(). */
static GMainContext *
enter (GcogenPushGenerator *self, GcogenWaiter *waiter, gboolean is_blocking)
{
  GcogenScheduler *scheduler = is_blocking ? get_private_scheduler (self) : waiter->scheduler;

  /* With no descriptor for a private context, calls complete on the application's. */
  if (is_blocking && !gcogen_private_scheduler_open (scheduler, NULL))
    {
      g_set_object (&self->asked_on, gcogen_scheduler_get_thread_default ());
      return NULL;
    }

  g_set_object (&self->asked_on, (is_blocking ? NULL : scheduler));
  return gcogen_context_enter (is_blocking ? gcogen_scheduler_get_context (scheduler)
                                           : gcogen_waiter_get_context (waiter));
}

/* Has @waiter run what the callbacks have started. */
static void
follow (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  if (self->lender != NULL)
    g_object_set_qdata ((GObject *) self->private_scheduler, spent_quark (),
                        GINT_TO_POINTER (TRUE));
  if (self->lender != NULL && g_private_get (&spare_scheduler) == self->private_scheduler)
    g_private_replace (&spare_scheduler, NULL);
  self->lender = NULL;

  if (self->private_scheduler != NULL)
    gcogen_waiter_follow (waiter, self->private_scheduler);
  if (self->asked_on != NULL)
    gcogen_waiter_follow (waiter, self->asked_on);
}

static gboolean
may_demand (GcogenPushGenerator *self)
{
  return self->handle != NULL && self->handle->demand.func != NULL
         && gcogen_channel_count_puts (self->channel) >= self->next_demand;
}

static void
demand (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  GcogenPushHandle *handle = self->handle;
  GMainContext *entered = enter (self, waiter, waiter->is_blocking);

  self->next_demand = gcogen_channel_count_puts (self->channel) + 1;
  ((GcogenDemandFunc) handle->demand.func) (handle, gcogen_channel_get_capacity (self->channel),
                                            handle->demand.user_data);
  gcogen_context_leave (entered);
}

static GcogenStatus
push_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenPushGenerator *self = (GcogenPushGenerator *) generator;
  GcogenStatus status = gcogen_channel_pull (self->channel, NULL, run, error);

  if (status == GCOGEN_STATUS_PENDING && may_demand (self))
    {
      demand (self, waiter);
      status = gcogen_channel_pull (self->channel, NULL, run, error);
    }
  if (status == GCOGEN_STATUS_PENDING && !may_demand (self))
    {
      follow (self, waiter);
      status = gcogen_channel_pull (self->channel, waiter, run, error);
    }

  /* After an empty answer the run is empty too, so that the consumer can give way. */
  return status == GCOGEN_STATUS_PENDING && may_demand (self) ? GCOGEN_STATUS_READY : status;
}

static gboolean
is_private (GcogenWaiter *waiter)
{
  return waiter->scheduler == NULL || gcogen_scheduler_is_private (waiter->scheduler);
}

/* A private scheduler would run the waiter before the unref has returned. */
static void
wake_later (GcogenWaiter *waiter)
{
  if (is_private (waiter))
    gcogen_scheduler_post_func (
      gcogen_scheduler_get_lasting (), (GcogenSchedulerFunc) gcogen_waiter_wake,
      gcogen_waiter_ref (waiter), (GDestroyNotify) gcogen_waiter_unref, NULL);
  else
    gcogen_waiter_wake (waiter);
}

static void
call_close (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  GcogenPushHandle *handle = self->handle;
  g_autoptr (GcogenScheduler) asked_on = g_steal_pointer (&self->asked_on);
  GMainContext *entered = enter (self, waiter, is_private (waiter));

  /* The cleanup may have to wait for the call that an unanswered demand has started. */
  if (self->asked_on == NULL && gcogen_channel_count_puts (self->channel) < self->next_demand)
    self->asked_on = g_steal_pointer (&asked_on);

  self->has_called_close = TRUE;
  ((GcogenCloseFunc) handle->close.func) (handle, handle->close.user_data);
  gcogen_context_leave (entered);
}

static gboolean
keep_if_deferred (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->handle->lock);

  if (!self->handle->holds_close)
    return FALSE;
  follow (self, waiter);
  gcogen_waiter_set (&self->handle->closer, waiter);
  return TRUE;
}

static gboolean
push_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenPushGenerator *self = (GcogenPushGenerator *) generator;

  gcogen_channel_finish (self->channel, NULL);
  gcogen_channel_close (self->channel, NULL);
  if (self->handle == NULL)
    return TRUE;

  if (gcogen_is_disposing () && !self->handle->closes_in_unref)
    {
      wake_later (waiter);
      return FALSE;
    }

  if (self->handle->close.func != NULL && !self->has_called_close)
    call_close (self, waiter);
  if (keep_if_deferred (self, waiter))
    return FALSE;

  gcogen_push_handle_clear_callbacks (self->handle);
  g_clear_object (&self->handle);
  return TRUE;
}

static void
gcogen_push_generator_finalize (GObject *object)
{
  GcogenPushGenerator *self = GCOGEN_PUSH_GENERATOR (object);

  gcogen_channel_unref (self->channel);
  g_clear_object (&self->asked_on);
  g_clear_object (&self->private_scheduler);

  G_OBJECT_CLASS (gcogen_push_generator_parent_class)->finalize (object);
}

static void
gcogen_push_generator_class_init (GcogenPushGeneratorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gcogen_push_generator_finalize;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->pull = push_pull;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->close = push_close;
}

static void
gcogen_push_generator_init (GcogenPushGenerator *self)
{
}

/**
 * gcogen_push_handle_create_generator:
 * @self: a handle that has no generator yet
 *
 * Makes the one generator that gives what is pushed to @self, before this call or after it. Set the
 * callbacks first.
 *
 * Returns: (transfer full): the generator
 */
GcogenGenerator *
gcogen_push_handle_create_generator (GcogenPushHandle *self)
{
  GcogenPushGenerator *generator;

  g_return_val_if_fail (gcogen_push_handle_is_valid (self) && !self->has_generator, NULL);

  self->has_generator = TRUE;
  generator = gcogen_base_new (gcogen_push_generator_get_type (), self->type);
  generator->channel = gcogen_channel_ref (self->channel);
  if (self->demand.func != NULL || self->close.func != NULL)
    generator->handle = g_object_ref (self);
  return (GcogenGenerator *) generator;
}
