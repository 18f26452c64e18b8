/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/consumer/gcogen-consumer-private.h>
#include <gcogen/generator/gcogen-base-private.h>

/**
 * gcogen_generator_start_close:
 * @self: a generator
 *
 * Closes the generator, from any thread, and never blocks. Dropping the last reference does the same.
 *
 * What the producer waits on is cancelled, its yield returns %FALSE, and its cleanup runs once, on its
 * own scheduler. On its own thread an idle producer does all that inside this call. Elements that have
 * not been pulled are freed, and a pending pull fails with %G_IO_ERROR_CLOSED.
 */
void
gcogen_generator_start_close (GcogenGenerator *self)
{
  GcogenFront *front = gcogen_generator_get_front (self);

  if (front != NULL)
    gcogen_front_close (front, NULL, TRUE);
}

/**
 * gcogen_generator_close:
 * @self: a generator
 * @cancellable: (nullable): ends the wait, but not the close
 * @error: a #GError
 *
 * The blocking twin of gcogen_generator_close_async().
 *
 * Returns: %TRUE once the cleanup has run
 */
gboolean
gcogen_generator_close (GcogenGenerator *self, GCancellable *cancellable, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  return gcogen_consumer_init_blocking (&iter, self, cancellable)
         && gcogen_iter_wait_for_close (&iter, error);
}

static gboolean
poll_close (GcogenOperation *operation)
{
  return gcogen_front_close (*(GcogenFront **) operation->data, operation->waiter, TRUE);
}

static void
stop_close (GcogenOperation *operation)
{
  if (operation->error != NULL)
    gcogen_front_stop_waiting (*(GcogenFront **) operation->data, operation->waiter);
}

/**
 * gcogen_generator_close_async:
 * @self: a generator
 * @cancellable: (nullable): ends the wait, but not the close
 * @callback: what to call once the cleanup has run
 * @user_data: its data
 *
 * Does gcogen_generator_start_close(), and waits for the cleanup. Closing again does no harm.
 */
void
gcogen_generator_close_async (GcogenGenerator *self, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (GcogenFront *), poll_close, stop_close };
  GcogenFront *front = gcogen_generator_get_front (self);
  GcogenOperation *operation;

  g_return_if_fail (front != NULL);

  operation = gcogen_operation_new (&funcs, self, gcogen_generator_close_async, cancellable,
                                    callback, user_data);
  *(GcogenFront **) operation->data = front;
  gcogen_front_close (front, NULL, TRUE);
  gcogen_operation_start (operation);
}

/**
 * gcogen_generator_close_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Completes gcogen_generator_close_async().
 *
 * Returns: %TRUE if the cleanup has run
 */
gboolean
gcogen_generator_close_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_close_async),
                        FALSE);

  return gcogen_operation_finish (result, error) != NULL;
}
