/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The operators that go by when elements come. */

#include "config.h"

#include <gcogen/base/gcogen-element-array-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/operators/gcogen-operators.h>
#include <glib/gi18n-lib.h>

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenIter source;
  GTimeSpan span;
  GcogenDeadline deadline;

  GcogenElementArray newest; /* one element, which waits or has been lent */
  gboolean is_holding;       /* it waits */
  GError *error;             /* the source's, which comes after it */
} Timed;

typedef Timed GcogenThrottle;
typedef Timed GcogenDebounce;
typedef Timed GcogenTimeout;

static gpointer
new_timed (GType subclass, GcogenGenerator *source, GTimeSpan span)
{
  GType element_type;
  Timed *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source) && span >= 0, NULL);

  element_type = gcogen_generator_get_element_type (source);
  self = gcogen_base_generator_new (subclass, element_type);
  gcogen_iter_init (&self->source, source);
  self->newest = GCOGEN_ELEMENT_ARRAY_INIT (gcogen_element_type_get (element_type));
  self->span = span;
  return self;
}

static gboolean
timed_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  Timed *self = (Timed *) generator;

  gcogen_deadline_clear (&self->deadline);
  gcogen_element_array_clear (&self->newest);
  g_clear_error (&self->error);
  return gcogen_iter_close (&self->source, waiter);
}

static gboolean
is_final (GcogenStatus status)
{
  return status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR;
}

/* Pulls from the source, uses at most @max_count elements, and holds the last in place of any earlier
 * one. Returns the source's answer, and in @has_come whether there was an element. */
static GcogenStatus
hold_newest (Timed *self, GcogenWaiter *waiter, gsize max_count, gboolean *has_come)
{
  GcogenStatus status = GCOGEN_STATUS_ERROR;
  GcogenRun run = { NULL };

  if (self->error == NULL)
    status = gcogen_run_forward (&run, &self->source, waiter, max_count, &self->error);
  *has_come = status == GCOGEN_STATUS_READY && run.n_elements > 0;

  if (*has_come || !self->is_holding)
    gcogen_element_array_reset (&self->newest);
  if (*has_come)
    {
      guint8 *last = (guint8 *) run.elements + (run.n_elements - 1) * self->newest.type->size;

      gcogen_element_array_append (&self->newest, last, 1, gcogen_run_can_move (&run));
      self->is_holding = TRUE;
    }
  return status;
}

static GcogenStatus
lend_held (Timed *self, GcogenRun *run)
{
  self->is_holding = FALSE;
  *run = (GcogenRun) { self->newest.elements, 1, GCOGEN_RUN_FLUSHED };
  if (gcogen_element_array_is_movable (&self->newest))
    run->flags |= GCOGEN_RUN_OWNED;
  return GCOGEN_STATUS_READY;
}

/* The answer while no element is held, if the source's was @status. */
static GcogenStatus
pass_on (Timed *self, GcogenStatus status, GcogenRun *run, GError **error)
{
  if (is_final (status))
    return gcogen_end_with (&self->error, error);
  return status == GCOGEN_STATUS_READY ? gcogen_run_lend_nothing (run) : status;
}

/* Waits for the deadline, unless the source, whose answer was @status, has more to do now. */
static GcogenStatus
await_deadline (Timed *self, GcogenWaiter *waiter, GcogenStatus status, GcogenRun *run)
{
  if (status == GCOGEN_STATUS_READY)
    return gcogen_run_lend_nothing (run);
  gcogen_deadline_watch (&self->deadline, waiter);
  return GCOGEN_STATUS_PENDING;
}

static GcogenStatus
throttle_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Timed *self = (Timed *) generator;
  gboolean has_come;
  GcogenStatus status =
    hold_newest (self, waiter, self->deadline.is_set ? G_MAXSIZE : 1, &has_come);
  /* An element that has had to wait may have a newer one behind a late main loop. */
  gboolean may_be_stale = status == GCOGEN_STATUS_PENDING && self->deadline.alarm != NULL;

  if (!self->is_holding)
    return pass_on (self, status, run, error);
  if (may_be_stale
        ? !gcogen_deadline_is_missed (&self->deadline, waiter)
        : self->deadline.n_looks == 0 && gcogen_deadline_is_ahead (&self->deadline, waiter))
    return await_deadline (self, waiter, status, run);

  gcogen_deadline_set (&self->deadline, waiter, self->span);
  return lend_held (self, run);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenThrottle, gcogen_throttle, throttle_pull, timed_close)

/**
 * gcogen_generator_throttle:
 * @self: a generator
 * @interval: the least time between two elements, in microseconds
 *
 * Gives the first element at once, and then at most one an @interval: the newest. The others are
 * dropped, but never the last one before the end or an error. Use it to show progress.
 *
 * Returns: (transfer full): a generator of the same type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_throttle (GcogenGenerator *self, GTimeSpan interval)
{
  return new_timed (gcogen_throttle_get_type (), self, interval);
}

static GcogenStatus
debounce_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Timed *self = (Timed *) generator;
  gboolean has_come;
  GcogenStatus status = hold_newest (self, waiter, G_MAXSIZE, &has_come);

  if (!self->is_holding)
    return pass_on (self, status, run, error);
  if (has_come)
    gcogen_deadline_set (&self->deadline, waiter, self->span);
  if (!is_final (status) && self->span > 0 && !gcogen_deadline_is_missed (&self->deadline, waiter))
    return await_deadline (self, waiter, status, run);

  gcogen_deadline_clear (&self->deadline);
  return lend_held (self, run);
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenDebounce, gcogen_debounce, debounce_pull, timed_close)

/**
 * gcogen_generator_debounce:
 * @self: a generator
 * @delay: how long @self must be quiet, in microseconds
 *
 * Gives an element once no newer one has come for @delay, and drops the others. The last one before
 * the end or an error comes at once. Use it to wait for a pause in typing.
 *
 * Returns: (transfer full): a generator of the same type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_debounce (GcogenGenerator *self, GTimeSpan delay)
{
  return new_timed (gcogen_debounce_get_type (), self, delay);
}

/* After a pull that has found nothing: begins the wait, or tells whether it has lasted too long. */
static gboolean
has_waited_too_long (Timed *self, GcogenWaiter *waiter)
{
  if (!self->deadline.is_set)
    gcogen_deadline_set (&self->deadline, waiter, self->span);
  return gcogen_deadline_is_missed (&self->deadline, waiter);
}

static GcogenStatus
timeout_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Timed *self = (Timed *) generator;
  GcogenStatus status = gcogen_run_forward (run, &self->source, waiter, G_MAXSIZE, error);

  if (is_final (status) || (status == GCOGEN_STATUS_READY && run->n_elements > 0))
    {
      gcogen_deadline_clear (&self->deadline);
      return status;
    }
  if (!has_waited_too_long (self, waiter))
    return await_deadline (self, waiter, status, run);

  g_set_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
               _("No element came within %g s"), (double) self->span / G_USEC_PER_SEC);
  return GCOGEN_STATUS_ERROR;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenTimeout, gcogen_timeout, timeout_pull, timed_close)

/**
 * gcogen_generator_timeout:
 * @self: a generator
 * @timeout: the longest wait for an element or the end, in microseconds
 *
 * Fails with %G_IO_ERROR_TIMED_OUT, and closes @self, if a wait takes longer than @timeout. A wait
 * begins with a pull that finds nothing, so a slow consumer does not count. Cancelling that pull does
 * not stop the clock. Nor does a main loop that was held up count against @self, which then gets a few
 * more turns, and up to 50 ms.
 *
 * Returns: (transfer full): a generator of the same type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_timeout (GcogenGenerator *self, GTimeSpan timeout)
{
  return new_timed (gcogen_timeout_get_type (), self, timeout);
}

/* An operator that ends, with nothing used, as soon as its source has something or the time is up. */
typedef struct
{
  Timed timed;
  gboolean is_late;
} GcogenPeek;

static GcogenStatus
peek_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenPeek *self = (GcogenPeek *) generator;
  GcogenRun found;
  GcogenStatus status = gcogen_iter_pull (&self->timed.source, waiter, &found, error);

  if (is_final (status))
    return status;
  if (status == GCOGEN_STATUS_READY && found.n_elements > 0)
    return GCOGEN_STATUS_END;

  self->is_late = has_waited_too_long (&self->timed, waiter);
  return self->is_late ? GCOGEN_STATUS_END : await_deadline (&self->timed, waiter, status, run);
}

/* The source stays open. */
static gboolean
peek_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  Timed *self = (Timed *) generator;

  gcogen_deadline_clear (&self->deadline);
  gcogen_iter_clear (&self->source);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenPeek, gcogen_peek, peek_pull, peek_close)

/**
 * gcogen_generator_next_timeout:
 * @self: a generator
 * @timeout: the most microseconds to wait
 * @value: (out) (transfer none) (nullable): where to put the element, which the generator keeps until
 *   its next blocking pull
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Waits for the next element, and gives up if nothing comes in time. It blocks the thread, or in a
 * fiber suspends that. Giving up is no error, and loses nothing:
 * the next pull goes on where this one was. gcogen_generator_timeout() is for a silence that
 * is a failure.
 *
 * Returns: %GCOGEN_STATUS_READY with an element, %GCOGEN_STATUS_END, %GCOGEN_STATUS_ERROR with the
 *   generator's error or %G_IO_ERROR_CANCELLED, or %GCOGEN_STATUS_PENDING if the time is up
 *
 * Since: 1.0
 */
GcogenStatus
gcogen_generator_next_timeout (GcogenGenerator *self, GTimeSpan timeout, const GValue **value,
                               GCancellable *cancellable, GError **error)
{
  GcogenPeek *peek = new_timed (gcogen_peek_get_type (), self, timeout);
  GcogenStatus status;
  gboolean is_late;

  *value = NULL;
  if (peek == NULL)
    return GCOGEN_STATUS_ERROR;

  status = gcogen_generator_next ((GcogenGenerator *) peek, value, cancellable, error);
  is_late = peek->is_late;
  gcogen_hop (g_object_unref, peek);
  if (status == GCOGEN_STATUS_ERROR)
    return status;
  return is_late ? GCOGEN_STATUS_PENDING : gcogen_generator_next (self, value, cancellable, error);
}
