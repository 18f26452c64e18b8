/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/operators/combine/gcogen-map-call-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/producer/gcogen-coroutine-generator.h>
#include <gcogen/producer/gcogen-yield.h>
#include <gcogen/waiter/gcogen-call-scope-private.h>

typedef struct
{
  const GcogenCallback *callback;
  gpointer element;
  gpointer result;
} Arguments;

typedef enum
{
  CALL_NEW,
  CALL_UNDER_WAY,
  CALL_ANSWERED,
  CALL_FAILED,
} CallState;

typedef struct
{
  GcogenBaseGenerator parent_instance;

  Arguments *arguments;
  GcogenLateAnswer answer;
  GCancellable *cancellable;
  GcogenCallScope scope;

  GMutex lock; /* for the rest; nothing is locked inside it */
  CallState state;
  GError *error;
  GcogenWaiter *waiter;
} GcogenAsyncCall;

static Arguments *
arguments_new (const GcogenCallback *callback, const GcogenRun *run)
{
  Arguments *self = g_new (Arguments, 1);

  *self = (Arguments) { callback, g_malloc (callback->argument_type->size),
                        g_malloc0 (callback->result_type->size) };
  gcogen_element_type_keep (callback->argument_type, self->element, run->elements, 1,
                            gcogen_run_can_move (run));
  return self;
}

static void
arguments_free (gpointer data)
{
  Arguments *self = data;

  gcogen_element_type_free (self->callback->argument_type, self->element);
  g_free (self->result);
  g_free (self);
}

static gboolean
map_in_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  Arguments *self = data;
  const GcogenCallback *callback = self->callback;

  if (((GcogenFiberMapFunc) callback->func) (co, self->element, self->result, callback->data,
                                             error))
    {
      /* As gcogen_yield_take(), which wants to know the C type. */
      gcogen_yield_ (co,
                     gcogen_offer_ (gcogen_get_outlet_ (co), callback->result_type->gtype,
                                    self->result, callback->result_type->size, GCOGEN_OFFER_TAKE_));
      return TRUE;
    }
  gcogen_callback_ensure_error (error);
  return FALSE;
}

GcogenGenerator *
gcogen_map_call_new_fiber (const GcogenCallback *callback, const GcogenRun *run)
{
  return gcogen_generator_new (
    callback->result_type->gtype, NULL,
    GCOGEN_FIBER (map_in_fiber, arguments_new (callback, run), arguments_free));
}

static void
deliver (GcogenLateAnswer *answer, GError *error)
{
  GcogenAsyncCall *self = (gpointer) ((guint8 *) answer - offsetof (GcogenAsyncCall, answer));
  g_autoptr (GcogenWaiter) waiter = NULL;

  g_mutex_lock (&self->lock);
  g_assert (self->state == CALL_UNDER_WAY);
  self->state = error == NULL ? CALL_ANSWERED : CALL_FAILED;
  self->error = error;
  waiter = g_steal_pointer (&self->waiter);
  g_mutex_unlock (&self->lock);

  if (waiter != NULL)
    gcogen_waiter_wake (waiter);
}

static void
begin (GcogenAsyncCall *self, GcogenWaiter *waiter)
{
  const GcogenCallback *callback = self->arguments->callback;
  g_autoptr (GcogenReply) reply = NULL;
  GValue value;

  self->answer =
    (GcogenLateAnswer) { callback->result_type, self->arguments->result,
                         g_object_ref (gcogen_waiter_get_scheduler (waiter)), deliver };
  self->cancellable = g_cancellable_new ();
  self->state = CALL_UNDER_WAY;
  reply = gcogen_reply_new_late (&self->answer);

  gcogen_element_peek_value (callback->argument_type, self->arguments->element, &value);
  gcogen_call_scope_enter (&self->scope, waiter);
  ((GcogenAsyncElementFunc) callback->func) (&value, reply, self->cancellable, callback->data);
  gcogen_call_scope_leave (&self->scope);
}

/* If the call is under way, @waiter is woken at its answer. */
static CallState
watch (GcogenAsyncCall *self, GcogenWaiter *waiter)
{
  g_autoptr (GcogenWaiter) old = NULL;
  CallState state;

  g_mutex_lock (&self->lock);
  state = self->state;
  g_mutex_unlock (&self->lock);
  if (state != CALL_UNDER_WAY)
    return state;

  gcogen_waiter_follow (waiter, self->answer.scheduler);
  gcogen_call_scope_follow (&self->scope, waiter);
  gcogen_waiter_ref (waiter);
  g_mutex_lock (&self->lock);
  state = self->state;
  old = self->waiter;
  self->waiter = waiter;
  g_mutex_unlock (&self->lock);
  return state;
}

/* The map closes it after its one result. */
static GcogenStatus
call_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenAsyncCall *self = (GcogenAsyncCall *) generator;

  if (self->cancellable == NULL)
    begin (self, waiter);

  switch (watch (self, waiter))
    {
    case CALL_ANSWERED:
      *run = (GcogenRun) { self->answer.result, 1, GCOGEN_RUN_OWNED };
      return GCOGEN_STATUS_READY;
    case CALL_FAILED:
      return gcogen_end_with (&self->error, error);
    default:
      return GCOGEN_STATUS_PENDING;
    }
}

static gboolean
call_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenAsyncCall *self = (GcogenAsyncCall *) generator;
  CallState state = watch (self, waiter);

  if (state == CALL_UNDER_WAY)
    {
      g_cancellable_cancel (self->cancellable);
      state = watch (self, waiter);
    }
  if (state == CALL_UNDER_WAY)
    return FALSE;

  if (state == CALL_ANSWERED)
    gcogen_element_type_clear (self->answer.type, self->answer.result, 1);
  g_clear_pointer (&self->arguments, arguments_free);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_clear_object (&self->answer.scheduler);
  g_clear_object (&self->cancellable);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenAsyncCall, gcogen_async_call, call_pull, call_close)

GcogenGenerator *
gcogen_map_call_new_async (const GcogenCallback *callback, const GcogenRun *run)
{
  GcogenAsyncCall *self =
    gcogen_base_generator_new (gcogen_async_call_get_type (), callback->result_type->gtype);

  g_mutex_init (&self->lock);
  self->arguments = arguments_new (callback, run);
  return (GcogenGenerator *) self;
}
