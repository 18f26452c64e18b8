/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/iter/gcogen-iter-bindings.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>

typedef struct
{
  GcogenWaiter *waiter;
  GcogenBlockFunc func;
  gpointer user_data;
  gint64 deadline;
  GCancellable *cancellable;
  GError **error;
  gboolean is_done;
} Block;

/**
 * gcogen_waiter_new_blocking: (skip)
 * @on_wake: (nullable): is given the waiter at each wake, on any thread. Another event loop needs this
 *   beside gcogen_waiter_query(), since some other call may be the one that finds the descriptors ready.
 *
 * Makes a waiter for gcogen_waiter_block(). One thread at a time may use it.
 *
 * Returns: the waiter, for gcogen_waiter_retire()
 *
 * Since: 1.1
 */
GcogenWaiter *
gcogen_waiter_new_blocking (GcogenSchedulerFunc on_wake)
{
  GcogenWaiter *self = gcogen_blocking_waiter_new ();

  gcogen_blocking_waiter_set_func (self, on_wake);
  return self;
}

static GcogenPoll
poll_block (gpointer data, GcogenWaiter *waiter)
{
  Block *block = data;

  return block->func (waiter, block->user_data) ? GCOGEN_POLL_DONE : GCOGEN_POLL_PENDING;
}

static void
run_block (gpointer data)
{
  Block *block = data;

  block->is_done = gcogen_wait (block->waiter, poll_block, block, block->deadline,
                                block->cancellable, block->error);
}

/**
 * gcogen_waiter_block: (skip)
 * @self: a waiter from gcogen_waiter_new_blocking()
 * @func: is called at once, and after each wake
 * @user_data: its data
 * @deadline: the monotonic time at which to give up. With 0, another event loop does the waiting: a
 *   pull does not wait for a disk either, and gcogen_waiter_query() tells what to watch.
 * @cancellable: (nullable): a cancellable
 * @error: a #GError
 *
 * Blocks as a #GcogenIter does in plain code, until @func returns %TRUE.
 *
 * Returns: %FALSE with %G_IO_ERROR_CANCELLED or %G_IO_ERROR_WOULD_BLOCK; or with no error, at @deadline
 *
 * Since: 1.1
 */
gboolean
gcogen_waiter_block (GcogenWaiter *self, GcogenBlockFunc func, gpointer user_data, gint64 deadline,
                     GCancellable *cancellable, GError **error)
{
  Block block = { self, func, user_data, deadline, cancellable, error };

  g_return_val_if_fail (self != NULL && self->is_blocking && func != NULL, FALSE);

  self->is_polled = deadline == 0;
  gcogen_hop (run_block, &block);
  return block.is_done;
}

/**
 * gcogen_waiter_query: (skip)
 * @self: a waiter whose last gcogen_waiter_block() has reached its deadline
 * @fds: an array of #GPollFD, which is filled unless the result is 0
 *
 * Tells what another event loop is to wait for, before it makes that call again.
 *
 * Returns: the most milliseconds to wait, or -1
 *
 * Since: 1.1
 */
int
gcogen_waiter_query (GcogenWaiter *self, GArray *fds)
{
  g_return_val_if_fail (self != NULL && self->is_blocking && fds != NULL, 0);

  return gcogen_wait_query (self, fds);
}

/**
 * gcogen_run_as_producer: (skip)
 * @producer: any address that stands for the producer; it is the argument of @func
 * @func: the producer's whole work
 *
 * Calls @func, on a thread that a binding has started for a producer of its own. If that blocks on a
 * generator which needs the consumer's thread, the consumer's blocking call fails and does not hang.
 *
 * Since: 1.1
 */
void
gcogen_run_as_producer (gpointer producer, GcogenSchedulerFunc func)
{
  GcogenThread *thread = gcogen_thread_get ();
  GSList section;

  g_return_if_fail (func != NULL && thread->sections == NULL && !thread->is_producing);

  gcogen_section_begin (&section, producer);
  thread->is_producing = TRUE;
  func (producer);
  thread->is_producing = FALSE;
  gcogen_section_end (&section);
}

/**
 * gcogen_waiter_wait_for_producer: (skip)
 * @self: the waiter of this pull
 * @producer: what gcogen_run_as_producer() has been given, or will be
 *
 * Says that the wake depends on the thread of @producer. Call it in each pull that is pending.
 *
 * Since: 1.1
 */
void
gcogen_waiter_wait_for_producer (GcogenWaiter *self, gpointer producer)
{
  g_return_if_fail (self != NULL);

  gcogen_waiter_wait_for_section (self, producer);
}

/**
 * gcogen_waiter_inherit_threads: (skip)
 * @self: the waiter of a `close` virtual
 * @source: a generator that this one has read
 *
 * If @source has been closed outside that virtual, makes whoever waits for this generator's close also
 * wait for the thread producers of @source. gcogen_iter_close() does that by itself.
 *
 * Since: 1.1
 */
void
gcogen_waiter_inherit_threads (GcogenWaiter *self, GcogenGenerator *source)
{
  GcogenState *state = gcogen_generator_get_state (source);

  if (state != NULL)
    gcogen_state_close_after (self, gcogen_state_get_threads (state));
}

/**
 * gcogen_iter_rest: (skip)
 * @iter: an iter that has pulled
 *
 * Gives back the elements that have not been used. @iter stays the generator's one consumer, but a
 * close does not wait for it, and any thread may pull next.
 *
 * Since: 1.1
 */
void
gcogen_iter_rest (GcogenIter *iter)
{
  gcogen_consumer_rest (gcogen_iter_get_consumer (iter));
}

/**
 * gcogen_iter_poll_cleanup: (skip)
 * @iter: an iter on a generator for which gcogen_generator_start_close() has been called
 * @waiter: whom to wake if the cleanup is not over
 * @with_threads: whether that of thread producers counts, as for a user's close but not for an ending
 *
 * Goes on with the close. It never waits, and does not clear @iter.
 *
 * Returns: %TRUE once the cleanup is over
 *
 * Since: 1.1
 */
gboolean
gcogen_iter_poll_cleanup (GcogenIter *iter, GcogenWaiter *waiter, gboolean with_threads)
{
  g_return_val_if_fail (waiter != NULL, TRUE);

  return gcogen_iter_poll_close (iter, waiter, with_threads ? 0 : GCOGEN_CLOSE_SKIP_THREADS)
         == GCOGEN_CLOSE_DONE;
}
