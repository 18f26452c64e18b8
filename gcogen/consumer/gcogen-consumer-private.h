/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/coroutine/gcogen-operation-private.h>
#include <gcogen/iter/gcogen-iter-private.h>

/* What the GIO-style ways to consume share. The data of such an operation begins with a GcogenIter,
 * and its `stop` is gcogen_consumer_stop(). */

/* Claims the generator at once, so that a second call fails though the first has not run yet. */
GcogenOperation *gcogen_consumer_new (const GcogenOperationFuncs *funcs, GcogenGenerator *generator,
                                      gpointer tag, GCancellable *cancellable,
                                      GAsyncReadyCallback callback, gpointer user_data);
void gcogen_consumer_stop (GcogenOperation *operation);

/* For the operation's `poll`. Returns GCOGEN_STATUS_READY with elements in the iter; or
 * GCOGEN_STATUS_PENDING, also if it has had to give way; or the end, or an error that it has set. */
GcogenStatus gcogen_consumer_poll (GcogenOperation *operation);

/* For a `poll` that has used some elements. Returns TRUE if it is to return FALSE now. */
gboolean gcogen_consumer_must_give_way (GcogenOperation *operation);

/* For a loop over the elements of @iter, whose last pull was ready: whether there is another before
 * the time slice is over. A producer in its steady state is stepped for it, as by an inline pull. */
G_ALWAYS_INLINE static inline gboolean
gcogen_consumer_goes_on (GcogenIter *iter)
{
  gsize over = GCOGEN_READ_FLAG_ (gcogen_iter_get_flag_ (iter));
  guint8 *run;

  if (__builtin_expect (((guintptr) iter->cursor | over) < (guintptr) iter->limit, 1))
    return TRUE;
  if ((guintptr) iter->direct <= over)
    return FALSE;

  run = gcogen_iter_step_ (iter);
  if (GCOGEN_USUALLY_ (run != NULL))
    iter->cursor = run;
  else
    iter->direct = NULL;
  return run != NULL;
}

/* Starts an iter for a blocking twin. Returns FALSE if @generator is not valid. */
gboolean gcogen_consumer_init_blocking (GcogenIter *iter, GcogenGenerator *generator,
                                        GCancellable *cancellable);
