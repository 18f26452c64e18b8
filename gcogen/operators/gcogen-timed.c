/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that go by when elements come. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/operators/gcogen-operator-private.h>
#include <glib/gi18n-lib.h>

typedef struct
{
  GTimeSpan span;
  gboolean is_holding; /* an element waits in the first slot */
} Timed;

static void
drop_held (GcogenOperator *self)
{
  Timed *timed = self->state;

  if (timed->is_holding)
    gcogen_element_type_clear (self->type, self->slots, 1);
  timed->is_holding = FALSE;
}

static gboolean
timed_close (GcogenOperator *self, GcogenWaiter *waiter)
{
  drop_held (self);
  return TRUE;
}

static GcogenGenerator *
new_timed (const GcogenOperatorFuncs *funcs, GcogenGenerator *source, GTimeSpan span)
{
  GcogenOperator *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && span >= 0, NULL);

  self = gcogen_operator_new (funcs, NULL, source, 1);
  ((Timed *) self->state)->span = span;
  return (GcogenGenerator *) self;
}

/* Uses @count elements of @run, and holds the last in place of any earlier one. */
static void
hold (GcogenOperator *self, GcogenRun *run, gsize count)
{
  drop_held (self);
  gcogen_element_type_keep (self->type, gcogen_operator_get_slots (self),
                            (guint8 *) run->elements + (count - 1) * self->type->size, 1,
                            gcogen_run_is_owned (run));
  ((Timed *) self->state)->is_holding = TRUE;
  gcogen_iter_advance (self->sources, count);
  *run = (GcogenRun){ NULL };
}

static GcogenStatus
lend_held (GcogenOperator *self, GcogenRun *run)
{
  ((Timed *) self->state)->is_holding = FALSE;
  run->flags = GCOGEN_RUN_FLUSHED;
  return gcogen_operator_lend_slots (self, run, 1);
}

/* Waits for the deadline, unless the source, whose answer was @status, has more to do now. */
static GcogenStatus
await_deadline (GcogenOperator *self, GcogenWaiter *waiter, GcogenStatus status)
{
  if (status == GCOGEN_STATUS_READY)
    return status;
  gcogen_deadline_watch (&self->deadline, waiter);
  return GCOGEN_STATUS_PENDING;
}

static GcogenStatus
throttle_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Timed *timed = self->state;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);

  if (run->n_elements > 0)
    hold (self, run, self->deadline.is_set ? run->n_elements : 1);
  if (!timed->is_holding)
    return status;
  if (gcogen_deadline_is_ahead (&self->deadline, waiter))
    return await_deadline (self, waiter, status);

  gcogen_deadline_set (&self->deadline, waiter, timed->span);
  return lend_held (self, run);
}

/**
 * gcogen_generator_throttle:
 * @self: a generator
 * @interval: the least time between two elements, in microseconds
 *
 * Gives the first element at once, and then at most one an @interval: the newest. The others are
 * dropped, but never the last one before the end or an error. Use it to show progress.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_throttle (GcogenGenerator *self, GTimeSpan interval)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Timed), throttle_pull, timed_close };

  return new_timed (&funcs, self, interval);
}

static GcogenStatus
debounce_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Timed *timed = self->state;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);

  if (run->n_elements > 0)
    {
      hold (self, run, run->n_elements);
      gcogen_deadline_set (&self->deadline, waiter, timed->span);
    }
  if (!timed->is_holding)
    return status;
  if (!gcogen_status_is_final (status) && !gcogen_deadline_is_missed (&self->deadline, waiter))
    return await_deadline (self, waiter, status);

  gcogen_deadline_clear (&self->deadline);
  return lend_held (self, run);
}

/**
 * gcogen_generator_debounce:
 * @self: a generator
 * @delay: how long @self must be quiet, in microseconds
 *
 * Gives an element once no newer one has come for @delay, and drops the others. The last one before
 * the end or an error comes at once. Use it to wait for a pause in typing.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_debounce (GcogenGenerator *self, GTimeSpan delay)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Timed), debounce_pull, timed_close };

  return new_timed (&funcs, self, delay);
}

static GcogenStatus
timeout_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Timed *timed = self->state;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);

  if (run->n_elements > 0)
    {
      gcogen_operator_use (self->sources, run, run->n_elements);
      gcogen_deadline_clear (&self->deadline);
    }
  if (run->n_elements > 0 || gcogen_status_is_final (status))
    return status;

  if (!self->deadline.is_set)
    gcogen_deadline_set (&self->deadline, waiter, timed->span);
  if (!gcogen_deadline_is_missed (&self->deadline, waiter))
    return await_deadline (self, waiter, status);

  g_set_error (&self->error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
               _("No element came within %g s"), (double) timed->span / G_USEC_PER_SEC);
  return GCOGEN_STATUS_ERROR;
}

/**
 * gcogen_generator_timeout:
 * @self: a generator
 * @timeout: the longest wait for an element or the end, in microseconds
 *
 * Fails with %G_IO_ERROR_TIMED_OUT, and closes @self, if a wait takes longer than @timeout. A wait
 * begins with a pull that finds nothing, so a slow consumer does not count. Cancelling that pull does
 * not stop the clock.
 *
 * Returns: (transfer full): a generator of the same type
 */
GcogenGenerator *
gcogen_generator_timeout (GcogenGenerator *self, GTimeSpan timeout)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Timed), timeout_pull, NULL };

  return new_timed (&funcs, self, timeout);
}

typedef struct
{
  Timed timed;
  gboolean *is_late;
} Lookout;

/* Ends, with nothing used, as soon as the source has something or the time is up. */
static GcogenStatus
lookout_pull (GcogenOperator *self, GcogenWaiter *waiter, GcogenRun *run)
{
  Lookout *lookout = self->state;
  GcogenStatus status = gcogen_operator_read (self, self->sources, waiter, run);

  if (run->n_elements == 0 && !gcogen_status_is_final (status))
    {
      /* Even with no time, it waits once: only then does a blocking pull run the source's I/O. */
      gboolean is_first = !self->deadline.is_set;

      if (is_first)
        gcogen_deadline_set (&self->deadline, waiter, lookout->timed.span);
      if (is_first || gcogen_deadline_is_ahead (&self->deadline, waiter))
        return await_deadline (self, waiter, status);
      *lookout->is_late = TRUE;
    }
  *run = (GcogenRun){ NULL };
  return GCOGEN_STATUS_END;
}

static gboolean
spare_source (GcogenOperator *self, GcogenWaiter *waiter)
{
  gcogen_iter_clear (self->sources);
  return TRUE;
}

/**
 * gcogen_generator_next_timeout:
 * @self: a generator
 * @timeout: the most microseconds to wait
 * @value: (out) (transfer none) (nullable): where to put the element, which the generator keeps until
 *   its next blocking pull
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Like gcogen_generator_next(), but gives up if nothing comes in time. That is no error, and loses
 * nothing: the next pull goes on where this one was. gcogen_generator_timeout() is for a silence that
 * is a failure.
 *
 * Returns: as gcogen_generator_next() does; or %GCOGEN_STATUS_PENDING if the time is up
 */
GcogenStatus
gcogen_generator_next_timeout (GcogenGenerator *self, GTimeSpan timeout, const GValue **value,
                               GCancellable *cancellable, GError **error)
{
  static const GcogenOperatorFuncs funcs = { sizeof (Lookout), lookout_pull, spare_source };
  GcogenGenerator *lookout = new_timed (&funcs, self, timeout);
  gboolean is_late = FALSE;
  GcogenStatus status;

  *value = NULL;
  if (lookout == NULL)
    return GCOGEN_STATUS_ERROR;

  ((Lookout *) ((GcogenOperator *) lookout)->state)->is_late = &is_late;
  status = gcogen_generator_next (lookout, value, cancellable, error);
  gcogen_hop (g_object_unref, lookout);
  if (status == GCOGEN_STATUS_ERROR)
    return status;
  return is_late ? GCOGEN_STATUS_PENDING : gcogen_generator_next (self, value, cancellable, error);
}
