/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-ticker-private.h>
#include <pthread.h>
#include <signal.h>

/* How long the ticker goes on after the last slice, so that a burst of runs wakes it only once. */
#define IDLE_TICKS 8
/* How long it then stays parked before its thread ends. The next slice starts another. */
#define LONGEST_PARK G_TIME_SPAN_SECOND
#define LONGEST_TICK 500
#define SHORTEST_TICK 50

static GMutex lock;
static GCond wake;
static gboolean started;
static gboolean awake;
static int recent_length; /* of a slice begun since the last tick, or 0 */

/* Returns the deadline of a slice that goes on. */
static gint64
tick_slice (GcogenSlice *slice, gint64 now)
{
  gint64 deadline;

  if (__atomic_load_n (&slice->over, __ATOMIC_SEQ_CST) != 0)
    return G_MAXINT64;

  deadline = __atomic_load_n (&slice->deadline, __ATOMIC_RELAXED);
  if (deadline > now)
    return deadline;
  gcogen_slice_raise (slice);
  return G_MAXINT64;
}

static gint64
tick (gint64 now)
{
  gint64 next = G_MAXINT64;

  for (GcogenThread *thread = gcogen_thread_list (); thread != NULL; thread = thread->next)
    {
      gint64 scheduled = tick_slice (&thread->scheduled, now);
      gint64 blocking = tick_slice (&thread->blocking, now);

      next = MIN (next, MIN (scheduled, blocking));
    }
  return next;
}

/* Returns FALSE if the thread is to end. */
static gboolean
park (void)
{
  gint64 deadline = g_get_monotonic_time () + LONGEST_PARK;
  gboolean goes_on;

  g_mutex_lock (&lock);
  g_atomic_int_set (&awake, FALSE);
  /* A slice that began just now saw the ticker awake, and will not signal. */
  if (g_atomic_int_get (&recent_length) != 0)
    g_atomic_int_set (&awake, TRUE);
  while (!g_atomic_int_get (&awake) && g_cond_wait_until (&wake, &lock, deadline))
    ;
  started = goes_on = g_atomic_int_get (&awake);
  g_mutex_unlock (&lock);
  return goes_on;
}

static gpointer
run_ticker (gpointer data)
{
  int period = LONGEST_TICK;

  for (guint idle = 0;; idle++)
    {
      int length = __atomic_exchange_n (&recent_length, 0, __ATOMIC_SEQ_CST);
      gint64 now = g_get_monotonic_time ();
      gint64 next = tick (now);

      if (length != 0)
        period = length;
      if (length != 0 || next != G_MAXINT64)
        idle = 0;

      if (idle < IDLE_TICKS)
        g_usleep (MIN (next - now, period));
      else if (!park ())
        return NULL;
    }
}

static void
forget_after_fork (void)
{
  g_mutex_init (&lock);
  g_cond_init (&wake);
  started = awake = FALSE;
  tick (G_MAXINT64);
}

static gboolean
start (void)
{
  static gboolean handles_fork;
  sigset_t all;
  sigset_t before;
  GThread *thread;

  if (!handles_fork)
    handles_fork = pthread_atfork (NULL, NULL, forget_after_fork) == 0;

  /* The application's signals are for its own threads. */
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &before);
  thread = g_thread_try_new ("gcogen-ticker", run_ticker, NULL, NULL);
  pthread_sigmask (SIG_SETMASK, &before, NULL);

  if (thread == NULL)
    return FALSE;
  g_thread_unref (thread);
  return TRUE;
}

void
gcogen_slice_renew (GcogenSlice *slice, GTimeSpan length)
{
  if (length == 0)
    {
      gcogen_slice_raise (slice);
      return;
    }

  __atomic_store_n (&slice->deadline, g_get_monotonic_time () + length, __ATOMIC_RELAXED);
  __atomic_store_n (&slice->over, 0, __ATOMIC_RELEASE);
  g_atomic_int_set (&recent_length, (int) CLAMP (length, SHORTEST_TICK, LONGEST_TICK));
  if (G_LIKELY (g_atomic_int_get (&awake)))
    return;

  g_mutex_lock (&lock);
  started = started || start ();
  g_atomic_int_set (&awake, started);
  g_cond_signal (&wake);
  /* With no ticker, every check preempts: slow, but nothing freezes. */
  if (!started)
    gcogen_slice_raise (slice);
  g_mutex_unlock (&lock);
}
