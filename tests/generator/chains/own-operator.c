/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "own-operator.h"

#define CALLBACK_DURATION 200

typedef struct
{
  GcogenBaseGenerator parent_instance;
  GcogenIter source;
  gsize n_to_skip;
  GcogenWaiter *callback;
  GcogenScheduler *scheduler; /* of that */
  GThread *inside;
} OwnOperator;

/* The atomics are relaxed, so that they hide no race from ThreadSanitizer. */
static GThread *
enter (OwnOperator *self)
{
  GThread *outer = __atomic_exchange_n (&self->inside, g_thread_self (), __ATOMIC_RELAXED);

  if (outer != NULL && outer != g_thread_self ())
    g_error ("An operator's callback and its virtuals run on two threads at once");
  return outer;
}

static void
leave (OwnOperator *self, GThread *outer)
{
  __atomic_store_n (&self->inside, outer, __ATOMIC_RELAXED);
}

static void
take_a_while (gpointer self)
{
  GThread *outer = enter (self);

  g_usleep (CALLBACK_DURATION);
  leave (self, outer);
}

static void
leave_callback (OwnOperator *self, GcogenWaiter *waiter)
{
  if (g_set_object (&self->scheduler, gcogen_waiter_get_scheduler (waiter)))
    {
      g_clear_pointer (&self->callback, gcogen_waiter_retire);
      self->callback = gcogen_waiter_new (self->scheduler, take_a_while, self);
    }
  gcogen_waiter_wake (self->callback);
}

static GcogenStatus
own_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  OwnOperator *self = (OwnOperator *) generator;
  GThread *outer = enter (self);
  GcogenStatus status;

  leave_callback (self, waiter);
  status = gcogen_iter_pull (&self->source, waiter, run, error);
  if (status == GCOGEN_STATUS_READY && self->n_to_skip > 0)
    {
      gsize n_skipped = MIN (run->n_elements, self->n_to_skip);

      gcogen_iter_advance (&self->source, n_skipped);
      self->n_to_skip -= n_skipped;
      run->n_elements = 0;
    }
  else if (status == GCOGEN_STATUS_READY)
    gcogen_iter_advance (&self->source, run->n_elements);
  leave (self, outer);
  return status;
}

static gboolean
own_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  OwnOperator *self = (OwnOperator *) generator;
  GThread *outer = enter (self);
  gboolean is_done;

  g_clear_pointer (&self->callback, gcogen_waiter_retire);
  g_clear_object (&self->scheduler);
  is_done = gcogen_iter_close (&self->source, waiter);
  leave (self, outer);
  return is_done;
}

GCOGEN_DEFINE_GENERATOR_TYPE (OwnOperator, own_operator, own_pull, own_close)

GcogenGenerator *
own_operator_new (GcogenGenerator *source, gsize n_to_skip)
{
  OwnOperator *self = gcogen_base_generator_new (own_operator_get_type (),
                                                 gcogen_generator_get_element_type (source));

  gcogen_iter_init (&self->source, source);
  self->n_to_skip = n_to_skip;
  return GCOGEN_GENERATOR (self);
}
