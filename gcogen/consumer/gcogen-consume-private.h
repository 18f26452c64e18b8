/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-operation-private.h>
#include <gcogen/iter/gcogen-iter-private.h>

/* What the GIO-style ways to consume share. The data of such an operation begins with a GcogenIter,
 * and its `stop` is gcogen_pull_operation_stop(). */

/* Claims the generator at once, so that a second call fails though the first has not run yet. */
GcogenOperation *gcogen_pull_operation_new (const GcogenOperationFuncs *funcs,
                                            GcogenGenerator *generator, gpointer tag,
                                            GCancellable *cancellable, GAsyncReadyCallback callback,
                                            gpointer user_data);
void gcogen_pull_operation_stop (GcogenOperation *operation);

/* For the operation's `poll`. Returns GCOGEN_STATUS_READY with elements in the iter; or
 * GCOGEN_STATUS_PENDING, also if it has had to give way; or the end, or an error that it has set. */
GcogenStatus gcogen_pull_operation_poll (GcogenOperation *operation);

/* For a `poll` that has used some elements. Returns TRUE if it is to return FALSE now. */
gboolean gcogen_pull_operation_must_give_way (GcogenOperation *operation);

/* Starts an iter for a blocking call. Returns FALSE if @generator is not valid. */
gboolean gcogen_iter_init_for_call (GcogenIter *iter, GcogenGenerator *generator,
                                    GCancellable *cancellable);

/* gcogen_generator_start_close() for an owner that is being disposed of: as in the last unref, a
 * script's cleanup is left for later. */
void gcogen_generator_start_close_in_unref (GcogenGenerator *self);
