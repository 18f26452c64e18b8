/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The three ways to wait: blocked, in any asyncio loop, and in a main context. */

#include "waiting.h"

#include "exceptions.h"

/* Python runs its signal handlers, such as that of Ctrl-C, only between calls into C. */
#define SIGNAL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct _Scheduled
{
  GcogenWaiter *waiter;
  Thread *thread;
  PyObject *wake;
  gulong handler_id;
};

typedef struct
{
  Wait *wait;
  GcogenWaiter *waiter;
  gboolean is_done;
} Poll;

gboolean
waiting_check_cancellable (Waiting *self)
{
  GError *error = NULL;

  return !g_cancellable_set_error_if_cancelled (self->cancellable, &error)
         || error_raise (error) != NULL;
}

static void
wake_on_cancel (GCancellable *cancellable, gpointer waiter)
{
  gcogen_waiter_wake (waiter);
}

/* From the waiters of consumers that sleep in an asyncio loop, to the functions that wake them. A wake
 * may come on another thread as its consumer is freed, so it carries no pointer to that. */
static GHashTable *sleepers;
static int n_sleepers;

static void
wake_sleeper (gpointer waiter)
{
  Callback callback;
  PyObject *wake;

  if (g_atomic_int_get (&n_sleepers) == 0 || !callback_enter (&callback))
    return;
  wake = Py_XNewRef ((PyObject *) g_hash_table_lookup (sleepers, waiter));
  Py_XDECREF (wake != NULL ? PyObject_CallNoArgs (wake) : NULL);
  Py_XDECREF (wake);
  callback_leave (&callback);
}

static void
set_sleeper (GcogenWaiter *waiter, PyObject *function)
{
  g_autoptr (PyObject) old = NULL;

  if (sleepers == NULL)
    sleepers = g_hash_table_new (NULL, NULL);
  g_hash_table_steal_extended (sleepers, waiter, NULL, (gpointer *) &old);
  if (function != NULL)
    g_hash_table_insert (sleepers, waiter, Py_NewRef (function));
  g_atomic_int_set (&n_sleepers, (int) g_hash_table_size (sleepers));
}

static GcogenStatus
block_until (Waiting *self, Wait *wait, gint64 deadline)
{
  PyThreadState *state = wait_begin (wait);
  GError *error = NULL;
  gboolean is_done;

  if (state == NULL)
    return GCOGEN_STATUS_ERROR;
  if (self->blocked == NULL)
    self->blocked = gcogen_waiter_new_blocking (wake_sleeper);
  is_done = gcogen_waiter_block (self->blocked, wait->poll, wait->owner, deadline,
                                 self->cancellable, &error);

  if (wait_end (wait, state) && error == NULL)
    return is_done ? GCOGEN_STATUS_READY : GCOGEN_STATUS_PENDING;
  if (error != NULL)
    error_raise (error);
  return GCOGEN_STATUS_ERROR;
}

GcogenStatus
waiting_block (Waiting *self, Wait *wait, gint64 limit)
{
  for (;;)
    {
      GcogenStatus status = GCOGEN_STATUS_READY;
      gint64 now;

      if (PyErr_CheckSignals () < 0 || !waiting_check_cancellable (self))
        return GCOGEN_STATUS_ERROR;

      /* Most polls succeed at once, so the clock is read only after one that has not. */
      if (wait->owner != NULL)
        status = block_until (self, wait, MIN (limit, MAX (self->signal_deadline, 1)));
      if (status != GCOGEN_STATUS_PENDING && (wait->owner != NULL || limit == G_MAXINT64))
        return status;

      now = g_get_monotonic_time ();
      if (now >= limit || wait->owner == NULL)
        return now >= limit ? GCOGEN_STATUS_PENDING : GCOGEN_STATUS_READY;
      self->signal_deadline = now + SIGNAL_INTERVAL;
    }
}

static void
poll_in_slice (gpointer data)
{
  Poll *poll = data;

  poll->is_done = poll->wait->poll (poll->waiter, poll->wait->owner);
}

G_NO_INLINE GcogenStatus
waiting_poll (Waiting *self, Wait *wait)
{
  Poll poll = { wait };
  PyThreadState *state;

  if (wait->owner == NULL)
    return GCOGEN_STATUS_PENDING;
  if (self->scheduled == NULL)
    return block_until (self, wait, 0);

  state = wait_begin (wait);
  if (state == NULL)
    return GCOGEN_STATUS_ERROR;
  poll.waiter = self->scheduled->waiter;
  gcogen_scheduler_run_slice (gcogen_waiter_get_scheduler (poll.waiter), GCOGEN_DEFAULT_TIME_SLICE,
                              poll_in_slice, &poll);
  if (!wait_end (wait, state))
    return GCOGEN_STATUS_ERROR;
  return poll.is_done ? GCOGEN_STATUS_READY : GCOGEN_STATUS_PENDING;
}

static void
on_wake (gpointer data)
{
  Callback callback;
  PyObject *wake;

  if (!callback_enter (&callback))
    return;
  wake = g_steal_pointer (&((Scheduled *) data)->wake);
  Py_XDECREF (wake != NULL ? PyObject_CallNoArgs (wake) : NULL);
  Py_XDECREF (wake);
  callback_leave (&callback);
}

static void
free_scheduled (gpointer data)
{
  gcogen_waiter_retire (((Scheduled *) data)->waiter);
  g_free (data);
}

static void
do_nothing (gpointer data)
{
}

void
waiting_set_scheduled (Waiting *self, gboolean is_scheduled)
{
  Scheduled *old = g_steal_pointer (&self->scheduled);

  if (is_scheduled)
    {
      self->scheduled = g_new0 (Scheduled, 1);
      self->scheduled->waiter = gcogen_waiter_new (NULL, on_wake, self->scheduled);
      self->scheduled->thread = &this_thread;
      if (self->cancellable != NULL)
        self->scheduled->handler_id = g_signal_connect_data (
          self->cancellable, "cancelled", G_CALLBACK (wake_on_cancel),
          gcogen_waiter_ref (self->scheduled->waiter), (GClosureNotify) gcogen_waiter_unref, 0);
    }
  if (old == NULL)
    return;

  /* A waiter is retired on its own thread. */
  Py_CLEAR (old->wake);
  g_clear_signal_handler (&old->handler_id, self->cancellable);
  if (old->thread == &this_thread)
    free_scheduled (old);
  else
    gcogen_scheduler_post_func (gcogen_waiter_get_scheduler (old->waiter), do_nothing, old,
                                free_scheduled, NULL);
}

void
waiting_set_wake (Waiting *self, PyObject *function, gboolean at_once)
{
  g_autoptr (PyObject) old = NULL;

  if (self->scheduled == NULL)
    {
      if (self->blocked != NULL)
        set_sleeper (self->blocked, function);
      return;
    }

  old = self->scheduled->wake;
  self->scheduled->wake = Py_XNewRef (function);
  if (at_once)
    gcogen_waiter_wake (self->scheduled->waiter);
}

PyObject *
waiting_query (Waiting *self)
{
  g_autoptr (GArray) fds = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  int timeout_ms = self->blocked != NULL ? gcogen_waiter_query (self->blocked, fds) : 0;
  g_autoptr (PyObject) list = PyList_New (0);

  for (gsize i = 0; list != NULL && timeout_ms != 0 && i < fds->len; i++)
    {
      const GPollFD *fd = &g_array_index (fds, GPollFD, i);
      g_autoptr (PyObject) pair = Py_BuildValue ("ii", fd->fd, fd->events);

      if (pair == NULL || PyList_Append (list, pair) < 0)
        return NULL;
    }
  return list != NULL ? Py_BuildValue ("Oi", list, timeout_ms) : NULL;
}

void
waiting_clear (Waiting *self)
{
  PyThreadState *state;

  waiting_set_scheduled (self, FALSE);
  waiting_set_wake (self, NULL, FALSE);
  state = PyEval_SaveThread ();
  g_clear_pointer (&self->blocked, gcogen_waiter_retire);
  g_clear_object (&self->cancellable);
  PyEval_RestoreThread (state);
}
