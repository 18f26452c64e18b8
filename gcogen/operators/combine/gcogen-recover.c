/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/operators/combine/gcogen-inner-private.h>
#include <gcogen/operators/combine/gcogen-relay-private.h>
#include <gcogen/operators/gcogen-recover.h>

/* A catch is a retry of two attempts, whose first source is given. */
typedef struct
{
  GcogenRelay relay;

  GcogenInner inner;
  GcogenErrorFunc func;
  gpointer user_data;
  GDestroyNotify destroy;

  guint n_calls_left;
  GError *failure; /* of the last attempt */
  gboolean reports_failure_on_null;
  GcogenDeadline pause;
  GTimeSpan delay;
  GTimeSpan max_delay;
} GcogenRecover;

static void
call_func (const GValue *failure, GcogenReply *reply, gpointer data)
{
  GcogenRecover *self = data;

  self->func (g_value_get_boxed (failure), reply, self->user_data);
}

static void
free_user_data (gpointer data)
{
  GcogenRecover *self = data;

  if (self->destroy != NULL)
    self->destroy (self->user_data);
}

/* Takes @failure. */
static GcogenStatus
end_attempt (GcogenRecover *self, GError *failure, GcogenWaiter *waiter, GcogenRun *run,
             GError **error)
{
  g_clear_error (&self->failure);
  self->failure = failure;
  if (self->n_calls_left == 0)
    return gcogen_end_with (&self->failure, error);

  if (self->delay > 0)
    gcogen_deadline_set (&self->pause, waiter, self->delay);
  self->delay = self->delay <= self->max_delay / 2 ? 2 * self->delay : self->max_delay;
  return gcogen_run_lend_nothing (run);
}

static GcogenStatus
begin_attempt (GcogenRecover *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GError *failure = NULL;

  if (gcogen_deadline_is_ahead (&self->pause, waiter))
    {
      gcogen_deadline_watch (&self->pause, waiter);
      return GCOGEN_STATUS_PENDING;
    }
  gcogen_deadline_clear (&self->pause);

  self->n_calls_left--;
  if (gcogen_inner_open (&self->inner, &self->failure, waiter, &failure))
    {
      if (self->inner.current != NULL)
        return gcogen_run_lend_nothing (run);
      return self->reports_failure_on_null ? gcogen_end_with (&self->failure, error)
                                           : GCOGEN_STATUS_END;
    }

  /* A source of the wrong type would only come again. */
  if (self->inner.current != NULL)
    self->n_calls_left = 0;
  return end_attempt (self, failure, waiter, run, error);
}

static GcogenStatus
recover_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenRecover *self = (GcogenRecover *) generator;
  GError *failure = NULL;
  GcogenStatus status;

  if (self->inner.current == NULL)
    return begin_attempt (self, waiter, run, error);

  status = gcogen_inner_pull (&self->inner, waiter, run, G_MAXSIZE, &failure);
  if (status == GCOGEN_STATUS_READY)
    gcogen_relay_offer (&self->relay, &self->inner.current->iter, waiter);
  return status == GCOGEN_STATUS_ERROR ? end_attempt (self, failure, waiter, run, error) : status;
}

static gboolean
recover_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenRecover *self = (GcogenRecover *) generator;

  gcogen_deadline_clear (&self->pause);
  g_clear_error (&self->failure);
  return gcogen_inner_close (&self->inner, waiter);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenRecover, gcogen_recover, recover_pull, recover_close)

static GcogenRecover *
recover_new (GType element_type, guint n_calls, GcogenErrorFunc func, gpointer user_data,
             GDestroyNotify destroy)
{
  GcogenRecover *self = gcogen_relay_new (gcogen_recover_get_type (), element_type);

  gcogen_inner_init (&self->inner, element_type, G_TYPE_ERROR, call_func, self, free_user_data);
  self->func = func;
  self->user_data = user_data;
  self->destroy = destroy;
  self->n_calls_left = n_calls;
  return self;
}

/**
 * gcogen_generator_catch:
 * @self: a generator
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with a generator of the
 *   same type to go on with; or with %NULL, to end; or fails, with the same error or another
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the elements of @self. If that fails, @func decides what comes after them. It is called at
 * most once, after the cleanup of @self: an error of the generator that it gives is not caught.
 *
 * Returns: (transfer full): a generator of the same type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_catch (GcogenGenerator *self, GcogenErrorFunc func, gpointer user_data,
                        GDestroyNotify destroy)
{
  GcogenRecover *recover;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && func != NULL, NULL);

  recover = recover_new (gcogen_generator_get_element_type (self), 1, func, user_data, destroy);
  recover->inner.current = gcogen_input_new (self);
  return (GcogenGenerator *) recover;
}

/**
 * gcogen_retry:
 * @element_type: the type of the elements of the generators that @func makes
 * @attempts: the most calls of @func, at least 1
 * @delay: the microseconds to wait after the first failure; each later wait is twice the last
 * @max_delay: the longest wait; or 0 for a minute, or for @delay if that is longer
 * @func: (scope notified) (closure user_data) (destroy destroy): replies with a new source, given the
 *   error of the last one; or with %NULL, to give up with that error
 * @user_data: its data
 * @destroy: (nullable): frees @user_data
 *
 * Gives the elements of a source that @func makes at the first pull. Whenever the source fails, or
 * @func does, it waits and calls @func again. It ends when a source does, and fails with the error of
 * the last attempt.
 *
 * The elements that a source gave before it failed have been passed on, so make the next one start
 * after them if they must not come twice.
 *
 * Returns: (transfer full): a generator of @element_type
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_retry (GType element_type, guint attempts, GTimeSpan delay, GTimeSpan max_delay,
              GcogenErrorFunc func, gpointer user_data, GDestroyNotify destroy)
{
  GcogenRecover *self;

  g_return_val_if_fail (gcogen_element_type_get (element_type) != NULL && func != NULL, NULL);
  g_return_val_if_fail (attempts > 0 && delay >= 0 && max_delay >= 0, NULL);

  self = recover_new (element_type, attempts, func, user_data, destroy);
  self->reports_failure_on_null = TRUE;
  self->max_delay = max_delay > 0 ? max_delay : MAX (delay, G_TIME_SPAN_MINUTE);
  self->delay = MIN (delay, self->max_delay);
  return (GcogenGenerator *) self;
}
