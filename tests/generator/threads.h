/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the tests of thread producers, gcogen_generator_run_on() and the push handle share. */

#pragma once

#include "support/waits.h"

#include <gcogen/gcogen.h>

/* A count that threads raise and wait for. A static or zeroed one is at 0. */
typedef struct
{
  int count;
} Gate;

static GMutex gates_lock;
static GCond gates_changed;

static inline void
gate_raise (Gate *gate)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gates_lock);

  gate->count++;
  g_cond_broadcast (&gates_changed);
}

static inline int
gate_wait (Gate *gate, int count)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&gates_lock);

  while (gate->count < count)
    g_cond_wait (&gates_changed, &gates_lock);
  return gate->count;
}

static inline int
gate_get (Gate *gate)
{
  return gate_wait (gate, 0);
}

/* The plan and the record of a producer of the ints from 0. */
typedef struct
{
  int end;
  gboolean fails;
  Gate started;
  Gate offered; /* raised before each yield, if the plan is watched */
  gboolean is_watched;
  Gate go;
  Gate cleaned;
  GThread *ran_on;
  GThread *cleaned_on;
  GcogenGenerator *generator;
} Plan;

static inline gboolean
count_up (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  Plan *plan = user_data;

  plan->ran_on = g_thread_self ();
  gate_raise (&plan->started);
  for (int i = 0; i < plan->end; i++)
    {
      if (plan->is_watched)
        gate_raise (&plan->offered);
      if (!gcogen_yield_int (co, i))
        return TRUE;
    }

  if (plan->fails)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "as planned");
  return !plan->fails;
}

static inline void
clean_up (gpointer user_data)
{
  Plan *plan = user_data;

  plan->cleaned_on = g_thread_self ();
  gate_raise (&plan->cleaned);
}

static inline GcogenBuffer *
new_buffer (const char *name, guint capacity)
{
  g_autoptr (GError) error = NULL;
  GcogenBuffer *buffer = gcogen_buffer_new (name, capacity, &error);

  g_assert_no_error (error);
  return buffer;
}

static inline GcogenScheduler *
new_scheduler (const char *name)
{
  g_autoptr (GError) error = NULL;
  GcogenScheduler *scheduler = gcogen_scheduler_new (name, &error);

  g_assert_no_error (error);
  return scheduler;
}

/* These give the element; or -1 at the end, or with an error. */

static inline int
finish_next (GcogenGenerator *generator, GAsyncResult **slot, GError **error)
{
  g_autoptr (GAsyncResult) result = wait_for_result (slot);
  const GValue *value;

  *slot = NULL;
  return gcogen_generator_next_finish (generator, result, &value, error) == GCOGEN_STATUS_READY
           ? g_value_get_int (value)
           : -1;
}

static inline int
next_async (GcogenGenerator *generator, GError **error)
{
  GAsyncResult *result = NULL;

  gcogen_generator_next_async (generator, NULL, keep_result, &result);
  return finish_next (generator, &result, error);
}

static inline int
next_blocking (GcogenGenerator *generator, GError **error)
{
  const GValue *value;

  return gcogen_generator_next (generator, &value, NULL, error) == GCOGEN_STATUS_READY
           ? g_value_get_int (value)
           : -1;
}

/* Expects the ints from @first to below @end, and then the end or an error. */
static inline void
expect_rest (GcogenGenerator *generator, int first, int end, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int value;

  gcogen_iter_init (&iter, generator);
  while (gcogen_iter_next_int (&iter, &value, error))
    g_assert_cmpint (value, ==, first++);
  g_assert_cmpint (first, ==, end);
}

static inline void
expect_all (GcogenGenerator *generator, int first, int end)
{
  g_autoptr (GError) error = NULL;

  expect_rest (generator, first, end, &error);
  g_assert_no_error (error);
}

static inline void
expect_error (GError **error, GIOErrorEnum code)
{
  g_assert_error (*error, G_IO_ERROR, (int) code);
  g_clear_error (error);
}

static inline void
close_blocking (GcogenGenerator *generator)
{
  g_autoptr (GError) error = NULL;
  gboolean ok = gcogen_generator_close (generator, NULL, &error);

  g_assert_no_error (error);
  g_assert_true (ok);
}

static inline void
finish_close (GcogenGenerator *generator, GAsyncResult **slot)
{
  g_autoptr (GAsyncResult) result = wait_for_result (slot);

  g_assert_true (gcogen_generator_close_finish (generator, result, NULL));
}

static inline void
unref_when_cancelled (GCancellable *cancellable, gpointer object)
{
  g_object_unref (object);
}

/* Pulls the ints from 0 to below @end, while another thread cancels each pull. */
typedef struct
{
  GCancellable *cancellable;
  gboolean is_over;
} Race;

static inline gpointer
keep_cancelling (gpointer data)
{
  Race *race = data;

  while (!g_atomic_int_get (&race->is_over))
    {
      g_autoptr (GCancellable) cancellable =
        __atomic_exchange_n (&race->cancellable, NULL, __ATOMIC_ACQ_REL);

      if (cancellable != NULL)
        g_cancellable_cancel (cancellable);
      else
        g_thread_yield ();
    }
  return NULL;
}

static inline void
race_with_cancellation (GcogenGenerator *generator, int n_pulls)
{
  Race race = { NULL };
  GThread *thread = g_thread_new ("cancel", keep_cancelling, &race);
  int expected = 0;

  for (int i = 0; i < n_pulls; i++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GCancellable) unused =
        __atomic_exchange_n (&race.cancellable, g_object_ref (cancellable), __ATOMIC_ACQ_REL);
      g_autoptr (GError) error = NULL;
      GAsyncResult *result = NULL;
      const GValue *blocking_value;
      int value = -1;

      if (i % 2 == 0)
        {
          gcogen_generator_next_async (generator, cancellable, keep_result, &result);
          value = finish_next (generator, &result, &error);
        }
      else if (gcogen_generator_next (generator, &blocking_value, cancellable, &error)
               == GCOGEN_STATUS_READY)
        value = g_value_get_int (blocking_value);

      if (error != NULL)
        expect_error (&error, G_IO_ERROR_CANCELLED);
      else
        g_assert_cmpint (value, ==, expected++);
    }

  g_atomic_int_set (&race.is_over, TRUE);
  g_thread_join (thread);
  g_clear_object (&race.cancellable);
  g_assert_cmpint (next_blocking (generator, NULL), ==, expected);
}
