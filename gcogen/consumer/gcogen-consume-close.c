/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>

/**
 * gcogen_generator_start_close:
 * @self: a generator
 *
 * Closes the generator, from any thread, and never blocks. Dropping the last reference does the
 * same.
 *
 * What the producer waits on is cancelled, its yield returns %FALSE, and its cleanup runs once. On
 * its own thread an idle producer does all that inside this call. Otherwise the close goes on under
 * the main loop, or if there is none, on a thread of the library's. Elements that have not been
 * pulled are freed, and pulls fail with %G_IO_ERROR_CLOSED, also one that is pending.
 *
 * Since: 1.0
 */
void
gcogen_generator_start_close (GcogenGenerator *self)
{
  GcogenState *state = gcogen_generator_get_state (self);

  if (state != NULL)
    gcogen_state_start_close (state, GCOGEN_CLOSE_REFUSE);
}

void
gcogen_generator_start_close_in_unref (GcogenGenerator *self)
{
  gcogen_state_start_close (gcogen_generator_get_state (self),
                            GCOGEN_CLOSE_REFUSE | GCOGEN_CLOSE_IN_UNREF);
}

/**
 * gcogen_generator_close:
 * @self: a generator
 * @cancellable: (nullable): ends the wait, but not the close
 * @error: a #GError
 *
 * Closes the generator as gcogen_generator_start_close() does, and waits for the cleanup. Any thread
 * may, whoever began the close. In a fiber it suspends, and elsewhere it blocks.
 *
 * It fails with %G_IO_ERROR_CANCELLED; or with %G_IO_ERROR_WOULD_BLOCK if the cleanup needs the calling
 * thread, as it does inside the generator's own code. The close then goes on by itself.
 *
 * Returns: %TRUE once the cleanup has run
 *
 * Since: 1.0
 */
gboolean
gcogen_generator_close (GcogenGenerator *self, GCancellable *cancellable, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;

  return gcogen_iter_init_for_call (&iter, self, cancellable)
         && gcogen_iter_wait_for_close (&iter, error);
}

static gboolean
poll_close (GcogenOperation *operation)
{
  return gcogen_iter_poll_close (operation->data, operation->waiter, GCOGEN_CLOSE_NONE)
         == GCOGEN_CLOSE_DONE;
}

/**
 * gcogen_generator_close_async:
 * @self: a generator
 * @cancellable: (nullable): ends the wait, but not the close
 * @callback: what to call once the cleanup has run
 * @user_data: its data
 *
 * Closes the generator at once, as gcogen_generator_start_close() does, and calls back when its
 * cleanup has run. Any thread may, whoever began the close, and closing again does no harm.
 *
 * @callback runs on the caller's thread-default context, never inside this call, and calls
 * gcogen_generator_close_finish(). The generator is kept alive until then.
 *
 * Since: 1.0
 */
void
gcogen_generator_close_async (GcogenGenerator *self, GCancellable *cancellable,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  static const GcogenOperationFuncs funcs = { sizeof (GcogenIter), poll_close,
                                              gcogen_pull_operation_stop };
  GcogenOperation *operation;

  g_return_if_fail (GCOGEN_IS_GENERATOR (self));

  operation = gcogen_operation_new (&funcs, self, gcogen_generator_close_async, cancellable,
                                    callback, user_data);
  gcogen_iter_init (operation->data, self);
  poll_close (operation);
  gcogen_operation_start (operation);
}

/**
 * gcogen_generator_close_finish:
 * @self: a generator
 * @result: what the callback was given
 * @error: a #GError
 *
 * Gets the outcome of gcogen_generator_close_async(). It fails with %G_IO_ERROR_CANCELLED if the
 * wait was cancelled; the close then goes on by itself.
 *
 * Returns: %TRUE if the cleanup has run
 *
 * Since: 1.0
 */
gboolean
gcogen_generator_close_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (gcogen_operation_is_valid (result, self, gcogen_generator_close_async),
                        FALSE);

  return gcogen_operation_finish (result, error) != NULL;
}
