/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The consumer's end of a push handle, which calls the handle's callbacks. */

#include "config.h"

#include <gcogen/channel/gcogen-push-handle-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/waiter/gcogen-call-scope-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

typedef struct
{
  GcogenBaseGenerator parent_instance;
  GcogenChannel *channel;
  GcogenPushHandle *handle;  /* NULL if it has no callbacks, and after the close */
  GcogenScheduler *asked_on; /* the last demand's; what a callback has started completes there */
  GcogenScheduler *earlier;  /* a private one that was that before */
  GcogenScheduler *closed_on;
  guint64 next_demand;      /* the count of puts at which the last demand has been answered */
  GcogenNewSources sources; /* since the first blocking demand */
} GcogenPushGenerator;

/* Has @waiter run what the callbacks have started. */
static void
follow (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  if (self->asked_on != NULL)
    gcogen_waiter_follow (waiter, self->asked_on);
  if (self->closed_on != NULL)
    gcogen_waiter_follow (waiter, self->closed_on);
  if (self->earlier != NULL)
    gcogen_waiter_run_too (waiter, self->earlier);
  if (waiter->is_blocking)
    gcogen_new_sources_follow (&self->sources, waiter);
}

/* Makes the waiter's context the thread default for a callback. Returns whether to give it back. */
static gboolean
enter (GcogenPushGenerator *self, GcogenWaiter *waiter, GcogenBorrow *borrow)
{
  GMainContext *context;

  if (waiter->scheduler == NULL && gcogen_scheduler_is_private (self->asked_on))
    gcogen_waiter_run_too (waiter, self->asked_on);
  if (waiter->is_blocking && self->sources.first == 0)
    gcogen_new_sources_begin (&self->sources);

  context = waiter->is_orphaned ? gcogen_waiter_get_context (waiter)
                                : gcogen_scheduler_try_open (gcogen_waiter_use_scheduler (waiter));
  if (self->asked_on != waiter->scheduler && gcogen_scheduler_is_private (self->asked_on))
    g_set_object (&self->earlier, self->asked_on);
  return context != NULL && gcogen_context_borrow (context, borrow);
}

static gboolean
is_answered (GcogenPushGenerator *self)
{
  return gcogen_channel_count_puts (self->channel) >= self->next_demand;
}

static gboolean
may_demand (GcogenPushGenerator *self)
{
  return self->handle != NULL && self->handle->demand.func != NULL && is_answered (self);
}

static void
demand (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  GcogenPushHandle *handle = self->handle;
  GcogenBorrow borrow;
  gboolean is_borrowed = enter (self, waiter, &borrow);

  g_set_object (&self->asked_on, waiter->scheduler);
  self->next_demand = gcogen_channel_count_puts (self->channel) + 1;
  ((GcogenDemandFunc) handle->demand.func) (handle, gcogen_channel_get_capacity (self->channel),
                                            handle->demand.user_data);
  if (is_borrowed)
    gcogen_context_return (&borrow);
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

static void
call_close (GcogenPushGenerator *self, GcogenWaiter *waiter)
{
  GcogenPushHandle *handle = self->handle;
  GcogenBorrow borrow;
  gboolean is_borrowed = enter (self, waiter, &borrow);

  /* The cleanup may have to wait for the call that an unanswered demand has started. */
  if (is_answered (self))
    g_clear_object (&self->asked_on);
  self->closed_on = g_object_ref (waiter->scheduler);

  ((GcogenCloseFunc) handle->close.func) (handle, handle->close.user_data);
  if (is_borrowed)
    gcogen_context_return (&borrow);
}

static gboolean
keep_if_held (GcogenPushGenerator *self, GcogenWaiter *waiter)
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

  if (self->handle != NULL)
    {
      if (waiter->passage.is_in_unref && !self->handle->closes_in_unref)
        {
          gcogen_waiter_wake (waiter);
          return FALSE;
        }

      if (self->handle->close.func != NULL && self->closed_on == NULL)
        call_close (self, waiter);
      if (keep_if_held (self, waiter))
        return FALSE;
      gcogen_push_handle_clear_callbacks (self->handle);
    }

  g_clear_object (&self->handle);
  g_clear_object (&self->asked_on);
  g_clear_object (&self->earlier);
  g_clear_object (&self->closed_on);
  g_clear_pointer (&self->channel, gcogen_channel_unref);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenPushGenerator, gcogen_push_generator, push_pull, push_close)

/**
 * gcogen_push_handle_create_generator:
 * @self: a handle that has no generator yet
 *
 * Makes the one generator that gives what is pushed to @self, before this call or after it. Set the
 * callbacks first.
 *
 * Returns: (transfer full): the generator
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_push_handle_create_generator (GcogenPushHandle *self)
{
  GcogenPushGenerator *generator;

  g_return_val_if_fail (gcogen_push_handle_is_valid (self) && !self->has_generator, NULL);

  self->has_generator = TRUE;
  generator = gcogen_base_generator_new (gcogen_push_generator_get_type (), self->type->gtype);
  generator->channel = gcogen_channel_ref (self->channel);
  if (self->demand.func != NULL || self->close.func != NULL)
    generator->handle = g_object_ref (self);
  return (GcogenGenerator *) generator;
}
