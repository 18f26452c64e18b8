/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/producer/gcogen-engine-private.h>
#include <gcogen/waiter/gcogen-callback-lock-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

/* Gives a producer its scheduler and its main context, for the length of a pull or a close. */

/* While the producer runs, the thread default is the context that its awaits use. Owning that also
 * keeps other threads from running what is on it. */
typedef struct
{
  GMainContext *context; /* NULL if it was the default already */
  GcogenBorrow borrow;
  GcogenFiber *borrowed_fiber;
  GcogenCallbackLock lock; /* on a scheduler that may shut down; otherwise that field is NULL */
} GcogenEngineEntry;

void gcogen_engine_choose_scheduler (GcogenEngine *self, GcogenWaiter *waiter, GcogenSlice *slice);
gboolean gcogen_engine_borrow_context (GcogenEngine *self, GcogenWaiter *waiter,
                                       GcogenEngineEntry *entry);
void gcogen_engine_return_context (GcogenEngine *self, const GcogenEngineEntry *entry);

/* Returns FALSE if @waiter has to wait for its turn. */
static inline gboolean
gcogen_engine_enter (GcogenEngine *self, GcogenWaiter *waiter, GcogenEngineEntry *entry)
{
  GcogenCoro *coro = &self->producer.coro;
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);
  GcogenThread *thread = slice->thread;

  entry->context = NULL;
  entry->lock.scheduler = NULL;
  if (coro->waiter.scheduler != waiter->scheduler || waiter->scheduler == NULL)
    gcogen_engine_choose_scheduler (self, waiter, slice);
  if (G_UNLIKELY (coro->waiter.scheduler != thread->scheduler || thread->scheduler == NULL
                  || thread->borrowed_context != NULL)
      && !gcogen_engine_borrow_context (self, waiter, entry))
    return FALSE;

  coro->waiter.passage = (GcogenPassage) { waiter->passage.state, waiter->passage.depth };
  coro->waiter.is_polled = waiter->is_polled;
  gcogen_coro_set_slice (coro, slice);
  return TRUE;
}

static inline void
gcogen_engine_leave (GcogenEngine *self, GcogenWaiter *waiter, GcogenEngineEntry *entry,
                     gboolean is_pending)
{
  GcogenWaiter *own = &self->producer.coro.waiter;

  if (is_pending)
    {
      gcogen_waiter_follow (waiter, gcogen_waiter_bind (own));
      if (gcogen_waiter_has_dependencies (own))
        gcogen_waiter_wait_for (waiter, own);
      if (self->extra != NULL && self->extra->aside != NULL)
        gcogen_waiter_run_too (waiter, self->extra->aside);
      gcogen_waiter_set (&self->consumer, waiter);
    }

  if (G_UNLIKELY (entry->context != NULL))
    gcogen_engine_return_context (self, entry);
  if (G_UNLIKELY (entry->lock.scheduler != NULL))
    gcogen_callback_lock_release (&entry->lock);
}
