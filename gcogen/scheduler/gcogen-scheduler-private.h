/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-scheduler.h>
#include <gcogen/scheduler/gcogen-ticker-private.h>

gboolean gcogen_scheduler_confirm_preempt (GcogenThread *thread);

/* Whether to give way now. A raised flag is only a reason to ask. */
static inline gboolean
gcogen_slice_is_over (GcogenSlice *slice)
{
  return G_UNLIKELY (gcogen_slice_is_raised (slice))
         && (slice->is_blocking || gcogen_scheduler_confirm_preempt (slice->thread));
}

static inline GcogenScheduler *
gcogen_scheduler_take_ref (GcogenScheduler *self)
{
  GcogenThread *thread = gcogen_thread_get ();

  return G_LIKELY (thread->spare_scheduler == self) ? g_steal_pointer (&thread->spare_scheduler)
                                                    : g_object_ref (self);
}

static inline void
gcogen_scheduler_drop_ref (GcogenScheduler *self)
{
  GcogenThread *thread = gcogen_thread_get ();

  if (G_LIKELY (thread->scheduler == self && thread->spare_scheduler == NULL))
    thread->spare_scheduler = self;
  else
    g_object_unref (self);
}

/* Runs @work now if gcogen_scheduler_dispatch() would, and tells whether it did. */
gboolean gcogen_scheduler_try_inline (GcogenScheduler *self, GcogenWork *work);

/* gcogen_scheduler_post(), but refused work is left alone. */
gboolean gcogen_scheduler_try_post (GcogenScheduler *self, GcogenWork *work);

/* The time @delay from now, which saturates. */
gint64 gcogen_scheduler_get_time_after (GcogenScheduler *self, GTimeSpan delay);

/* Makes @context the thread default until gcogen_context_leave() is given the result. If another
 * thread owns the context, it stays as it is. */
GMainContext *gcogen_context_enter (GMainContext *context);
void gcogen_context_leave (GMainContext *entered);

static inline GMainContext *
gcogen_context_get_thread_default (void)
{
  GMainContext *context = g_main_context_get_thread_default ();

  return context != NULL ? context : g_main_context_default ();
}

typedef struct
{
  GMainContext *entered;
  GMainContext *borrowed_context;
  GMainContext *own_context;
} GcogenBorrow;

/* Enters a context on which this thread runs no main loop. Returns FALSE if another thread has it;
 * otherwise call gcogen_context_return(), before the caller can be suspended. */
gboolean gcogen_context_borrow (GMainContext *context, GcogenBorrow *borrow);
void gcogen_context_return (const GcogenBorrow *borrow);

/* The thread default, short of what has been borrowed. */
GMainContext *gcogen_context_get_own (void);

/* Whether this thread is the one to run @context, its own or the global default. That counts as the
 * main thread's, even before it runs. */
gboolean gcogen_context_is_ours (GMainContext *context);

/* Says why the scheduler refuses work. */
void gcogen_scheduler_get_refusal (GcogenScheduler *self, GError **error);
