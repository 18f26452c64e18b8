/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A close belongs to the generator. Once no consumer can be using what has been lent, any waiter on a
 * thread that may call the virtuals drives it, as it would a pull. The others wait for that one. While
 * there may be none, a closer stands in. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-state-fields-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>

/* Cleanup that keeps busy for longer is left to the closer, as if it had waited. */
#define LONGEST_FLUSH ((GTimeSpan) 8 * GCOGEN_DEFAULT_TIME_SLICE)
#define MAX_FLUSH_TURNS 16

typedef struct
{
  GcogenState *state;
  GcogenWaiter *waiter;
} Flush;

static GcogenCloseResult poll_close (GcogenState *self, GcogenConsumer *caller,
                                     GcogenWaiter *waiter, GcogenCloseFlags flags);

/* Under the lock. */
static gboolean
is_running_here (GcogenState *self, GcogenThread *thread)
{
  return __atomic_load_n (&self->runner, __ATOMIC_ACQUIRE) == thread
         || (self->phase <= GCOGEN_PHASE_CLOSE_WANTED && self->funcs->is_running != NULL
             && (self->consumer != NULL ? self->consumer->thread == thread : self->ref_count > 0)
             && self->funcs->is_running (self->data));
}

/* Under the lock. A consumer stays if it is on another thread, or has passed a run on to one of its
 * own, whom we cannot reach. It goes on with the close at its next pull, or as it lets go. */
static void
dismiss_consumer (GcogenState *self, GcogenConsumer *caller, gboolean is_running)
{
  GcogenConsumer *consumer = self->consumer;
  gboolean is_at_hand;

  if (consumer == NULL || (consumer != caller && !self->is_refusing))
    return;
  if (self->waiter != NULL && consumer != caller)
    gcogen_waiter_post (self->waiter);

  is_at_hand = consumer == caller
               || (consumer->thread == gcogen_thread_get ()
                   && !(consumer->passes_runs_on && consumer->limit != NULL));
  if (consumer->thread != NULL && (is_running || !is_at_hand))
    {
      gcogen_consumer_interrupt (consumer);
      return;
    }

  if (consumer->thread != NULL)
    {
      consumer->cursor = consumer->limit = NULL;
      consumer->direct = NULL;
      consumer->thread = NULL;
    }
  if (consumer == caller)
    consumer->has_claimed = FALSE;
  self->consumer = NULL;
}

static gboolean
poll_for_closer (gpointer data, GcogenWaiter *waiter)
{
  return poll_close (data, NULL, waiter, GCOGEN_CLOSE_NONE) == GCOGEN_CLOSE_DONE;
}

/* @waiter (nullable) is that of a consumer which goes on without the close. */
static void
ensure_closer (GcogenState *self, GcogenWaiter *waiter)
{
  GcogenStateExtra *extra = gcogen_state_get_extra (self);
  GcogenScheduler *nearest = waiter != NULL ? waiter->scheduler : NULL;
  g_autoptr (GcogenScheduler) owner = NULL;
  GcogenCloser *closer;
  gboolean is_needed;

  gcogen_state_ref (self);
  closer = gcogen_closer_new (poll_for_closer, self, (GDestroyNotify) gcogen_state_unref);

  g_mutex_lock (&self->lock);
  is_needed = self->phase == GCOGEN_PHASE_CLOSING && extra->closer == NULL;
  if (is_needed)
    extra->closer = gcogen_closer_ref (closer);
  g_set_object (&owner, self->owner);
  g_mutex_unlock (&self->lock);

  /* A blocking chain shares its private scheduler, so no other thread may run that while the chain is
   * in use. The generator above waits for this close in its own. */
  if (is_needed && owner == NULL && gcogen_scheduler_is_private (nearest)
      && waiter->passage.state != NULL && !gcogen_state_is_closing (waiter->passage.state))
    gcogen_closer_start_only_on (closer, nearest);
  else if (is_needed)
    gcogen_closer_start (closer, owner, nearest);
  gcogen_closer_unref (closer);
}

void
gcogen_state_go_on_closing (GcogenState *self, GcogenWaiter *waiter)
{
  ensure_closer (self, waiter);
}

/* It comes with the lock, and lets go of it. */
static void
finish_and_unlock (GcogenState *self)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);
  GcogenWaiters waiters;
  GcogenCloser *closer;

  gcogen_state_advance (self, GCOGEN_PHASE_CLOSED);
  if (G_LIKELY (extra == NULL))
    {
      g_mutex_unlock (&self->lock);
      return;
    }

  waiters = extra->close_waiters;
  extra->close_waiters = (GcogenWaiters) { NULL };
  extra->close_driver = NULL;
  closer = g_steal_pointer (&extra->closer);
  g_mutex_unlock (&self->lock);

  if (closer != NULL)
    gcogen_closer_stop (closer, &waiters);
  gcogen_waiters_wake (&waiters, FALSE);
  g_clear_pointer (&closer, gcogen_closer_unref);
}

/* It comes with the lock, and returns with it. */
static gboolean
drive (GcogenState *self, GcogenWaiter *waiter, GcogenShutdownGuard *guard)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);
  GcogenCrossThreadPull *pull = extra != NULL ? g_steal_pointer (&extra->cross_thread_pull) : NULL;
  GcogenThread *thread = gcogen_thread_get ();
  GSList sections[2];
  gboolean is_done;

  __atomic_store_n (&self->runner, thread, __ATOMIC_RELAXED);
  g_mutex_unlock (&self->lock);

  g_clear_pointer (&pull, gcogen_cross_thread_pull_free);
  gcogen_section_begin (&sections[0], self);
  gcogen_section_begin (&sections[1], guard);
  is_done = gcogen_state_call_close (self, waiter);
  gcogen_section_end (&sections[1]);
  gcogen_section_end (&sections[0]);
  g_clear_pointer (&guard, gcogen_shutdown_guard_leave);

  g_mutex_lock (&self->lock);
  __atomic_store_n (&self->runner, NULL, __ATOMIC_RELAXED);
  return is_done;
}

/* Under the lock, for a waiter that has just driven the close. */
static void
note_driver (GcogenStateExtra *extra, GcogenWaiter *waiter)
{
  GcogenWaiter *old = extra->close_driver;

  extra->close_driver = waiter;
  if (old != NULL && old != waiter && gcogen_waiter_is_retired (old))
    gcogen_waiters_remove (&extra->close_waiters, g_steal_pointer (&old));

  /* A blocking call must know what it is waiting for. One that has found no driver looks again, and
   * one that was the driver takes over again. */
  if (old == NULL)
    gcogen_waiters_post_others (&extra->close_waiters, waiter);
  else if (old->scheduler != waiter->scheduler && !waiter->is_blocking
           && gcogen_scheduler_is_private (old->scheduler))
    gcogen_waiter_post (old);
}

/* Under the lock, for a waiter that cannot drive the close. */
static void
declare_dependencies (GcogenState *self, GcogenWaiter *waiter, gboolean is_running)
{
  GcogenThread *runner = __atomic_load_n (&self->runner, __ATOMIC_RELAXED);
  GcogenConsumer *consumer = self->phase == GCOGEN_PHASE_CLOSE_WANTED ? self->consumer : NULL;
  GcogenWaiter *driver = gcogen_state_peek_extra (self)->close_driver;

  if (is_running || runner != NULL)
    gcogen_waiter_wait_for_thread (waiter, is_running ? gcogen_thread_get () : runner);
  if (consumer != NULL)
    gcogen_waiter_wait_for_thread (waiter, consumer->thread);
  if (consumer != NULL && consumer->is_nested && runner == NULL)
    gcogen_waiter_may_wait_for_ever (waiter);
  if (self->owner != NULL)
    gcogen_waiter_follow (waiter, self->owner);

  /* The drive that is under way then wakes this waiter, which may get further. */
  if (runner != NULL && !is_running)
    gcogen_state_peek_extra (self)->close_driver = NULL;
  else if (driver != NULL)
    gcogen_waiter_wait_for (waiter, driver);
}

/* Under the lock. */
static gboolean
begin (GcogenState *self, GcogenConsumer *caller, GcogenCloseFlags flags)
{
  gboolean is_running = is_running_here (self, gcogen_thread_get ());

  if ((flags & GCOGEN_CLOSE_REFUSE) != 0)
    __atomic_store_n (&self->is_refusing, TRUE, __ATOMIC_RELEASE);
  while (self->phase < GCOGEN_PHASE_CLOSE_WANTED)
    gcogen_state_advance (self, self->phase + 1);

  dismiss_consumer (self, caller, is_running);
  if (self->phase == GCOGEN_PHASE_CLOSE_WANTED && self->consumer == NULL)
    gcogen_state_advance (self, GCOGEN_PHASE_CLOSING);
  return is_running;
}

static void
drop_returned (GcogenState *self)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);
  GcogenElementArray returned = GCOGEN_ELEMENT_ARRAY_INIT (self->type);

  if (G_LIKELY (extra == NULL))
    return;

  g_mutex_lock (&self->lock);
  if (self->is_refusing && self->consumer == NULL)
    {
      returned = extra->returned;
      extra->returned = GCOGEN_ELEMENT_ARRAY_INIT (self->type);
    }
  g_mutex_unlock (&self->lock);
  gcogen_element_array_clear (&returned);
}

/* Under the lock. Only the last driver is woken, and nobody may run a private scheduler again. So a
 * closer there does not take over from a driver that has a thread. */
static gboolean
has_better_driver (GcogenState *self, GcogenWaiter *closer)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);
  GcogenWaiter *driver = extra != NULL ? extra->close_driver : NULL;

  return driver != NULL && gcogen_scheduler_is_private (closer->scheduler)
         && !gcogen_waiter_is_retired (driver) && !gcogen_scheduler_is_private (driver->scheduler);
}

/* The caller has a reference. */
static GcogenCloseResult
poll_close (GcogenState *self, GcogenConsumer *caller, GcogenWaiter *waiter, GcogenCloseFlags flags)
{
  gboolean is_too_deep = waiter->passage.depth >= GCOGEN_MAX_NESTING;
  GcogenShutdownGuard *guard = NULL;
  gboolean is_running;
  gboolean drives;

  g_mutex_lock (&self->lock);
  is_running = begin (self, caller, flags);
  drives = self->phase == GCOGEN_PHASE_CLOSING && !is_running && !is_too_deep
           && __atomic_load_n (&self->runner, __ATOMIC_ACQUIRE) == NULL
           && (caller != NULL || !has_better_driver (self, waiter))
           && gcogen_state_may_run_here (self, &guard);

  if (drives && drive (self, waiter, guard))
    finish_and_unlock (self);
  else if (self->phase == GCOGEN_PHASE_CLOSED)
    g_mutex_unlock (&self->lock);
  else
    {
      gboolean is_in_pull = is_running && self->phase == GCOGEN_PHASE_CLOSE_WANTED;

      gcogen_waiters_add (&gcogen_state_get_extra (self)->close_waiters, waiter);
      /* Any later driver may block inside a cleanup. */
      gcogen_waiter_wait_for_section (waiter, self);
      if (drives)
        note_driver (gcogen_state_peek_extra (self), waiter);
      else
        declare_dependencies (self, waiter, is_running);
      g_mutex_unlock (&self->lock);

      if (is_in_pull && self->funcs->interrupt != NULL)
        self->funcs->interrupt (self->data);
      if (!drives)
        ensure_closer (self, is_too_deep ? waiter : NULL);
      return is_running ? GCOGEN_CLOSE_IS_RUNNING : GCOGEN_CLOSE_PENDING;
    }

  drop_returned (self);
  return GCOGEN_CLOSE_DONE;
}

/* Another waiter takes over from one that leaves. */
static void
stop_waiting (GcogenState *self, GcogenWaiter *waiter)
{
  GcogenStateExtra *extra = gcogen_state_get_extra (self);
  GcogenWaiters others = { NULL };

  g_mutex_lock (&self->lock);
  gcogen_waiters_remove (&extra->close_waiters, waiter);
  if (extra->close_driver == waiter || extra->close_driver == NULL)
    {
      extra->close_driver = NULL;
      others = extra->close_waiters;
      extra->close_waiters = (GcogenWaiters) { NULL };
    }
  g_mutex_unlock (&self->lock);

  gcogen_waiters_wake (&others, FALSE);
  if (gcogen_state_get_phase (self) == GCOGEN_PHASE_CLOSING)
    ensure_closer (self, NULL);
}

void
gcogen_consumer_stop_waiting (GcogenConsumer *consumer)
{
  g_autoptr (GcogenWaiter) waiter = g_steal_pointer (&consumer->close_waiter);

  stop_waiting (consumer->state, waiter);
}

static void
ignore_wake (GcogenWaiter *waiter)
{
}

/* Runs what is ready on the private scheduler, so that a program with no main loop leaks nothing. */
static void
flush (gpointer data)
{
  GcogenWaiter *waiter = ((Flush *) data)->waiter;
  GcogenState *self = ((Flush *) data)->state;
  gint64 deadline = g_get_monotonic_time () + LONGEST_FLUSH;

  for (guint n = 0; n < MAX_FLUSH_TURNS && g_get_monotonic_time () < deadline; n++)
    if (!gcogen_scheduler_iterate (waiter->scheduler, NULL, 0)
        || poll_close (self, NULL, waiter, GCOGEN_CLOSE_NONE) != GCOGEN_CLOSE_PENDING)
      break;
}

void
gcogen_state_start_close (GcogenState *self, GcogenCloseFlags flags)
{
  GcogenWaiter *waiter = NULL;
  gboolean is_under_way;

  g_mutex_lock (&self->lock);
  is_under_way = self->phase >= GCOGEN_PHASE_CLOSING;
  if (is_under_way)
    begin (self, NULL, flags);
  else
    waiter = gcogen_waiter_alloc (sizeof *waiter, self->owner, ignore_wake);
  g_mutex_unlock (&self->lock);

  if (is_under_way)
    {
      drop_returned (self);
      if (gcogen_state_get_phase (self) == GCOGEN_PHASE_CLOSING)
        ensure_closer (self, NULL);
      return;
    }

  /* The cleanup may drop the caller's reference. */
  gcogen_state_ref (self);
  waiter->is_blocking = waiter->is_polled = waiter->scheduler == NULL;
  waiter->passage.is_in_unref = (flags & GCOGEN_CLOSE_IN_UNREF) != 0;
  if (poll_close (self, NULL, waiter, flags) == GCOGEN_CLOSE_PENDING && waiter->is_blocking
      && gcogen_state_get_phase (self) == GCOGEN_PHASE_CLOSING)
    gcogen_hop (flush, &(Flush) { self, waiter });

  if (gcogen_state_get_phase (self) != GCOGEN_PHASE_CLOSED)
    stop_waiting (self, waiter);
  gcogen_waiter_retire (waiter);
  gcogen_state_unref (self);
}

GcogenCloseResult
gcogen_consumer_poll_close (GcogenConsumer *consumer, GcogenWaiter *waiter, GcogenCloseFlags flags)
{
  GcogenState *self = consumer->state;
  GcogenCloseResult result = poll_close (self, consumer, waiter, flags);
  GcogenLatch *threads;

  if (result != GCOGEN_CLOSE_DONE)
    {
      gcogen_waiter_set (&consumer->close_waiter, waiter);
      return result;
    }

  g_clear_pointer (&consumer->close_waiter, gcogen_waiter_unref);
  threads = (flags & GCOGEN_CLOSE_SKIP_THREADS) == 0 ? gcogen_state_get_threads (self) : NULL;
  return threads == NULL || gcogen_latch_poll (threads, waiter) ? GCOGEN_CLOSE_DONE
                                                                : GCOGEN_CLOSE_PENDING;
}
