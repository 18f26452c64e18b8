/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Work items and timers. The items are allocated inside the timed run, as the peer's handlers are. */

#include "scheduling.h"

#include <bench-ints.h>
#include <gcogen/gcogen.h>

typedef struct
{
  GcogenWork work;
  gsize value;
} Item;

/* What one poster is to post. */
typedef struct
{
  GcogenScheduler *target;
  Item *items;
  gsize first;
  gsize step;
  gsize end;
} Share;

static struct
{
  guint64 sum;
  gsize left;
  gboolean is_done;
} job;

static GcogenScheduler *pool;
static GcogenTimer *timers;
static int n_arrived;

static void
finish (void)
{
  g_atomic_int_set (&job.is_done, TRUE);
  g_main_context_wakeup (NULL);
}

static guint64
wait_for_sum (void)
{
  while (!g_atomic_int_get (&job.is_done))
    g_main_context_iteration (NULL, TRUE);
  return job.sum;
}

static void
expect (gsize n)
{
  job.sum = 0;
  job.left = n;
  job.is_done = FALSE;
}

static void
add (GcogenWork *work, gboolean dropped)
{
  job.sum += ((Item *) work)->value;
  if (--job.left == 0)
    finish ();
}

static void
post_share (gpointer data)
{
  Share share = *(Share *) data;

  for (gsize i = share.first; i < share.end; i += share.step, share.items++)
    {
      *share.items = (Item) { { NULL, add }, i };
      gcogen_scheduler_post (share.target, &share.items->work, NULL);
    }
}

guint64
run_post (gsize n)
{
  g_autofree Item *items = g_new (Item, n);
  Share share = { gcogen_scheduler_get_for_context (NULL), items, 0, 1, n };

  expect (n);
  gcogen_scheduler_post_func (share.target, post_share, &share, NULL, NULL);
  return wait_for_sum ();
}

void
set_up_strand (gsize n)
{
  g_autoptr (GError) error = NULL;

  pool = gcogen_scheduler_new ("thread-pool", &error);
  bench_check (error);
  g_object_set (pool, "workers", BENCH_THREADS, NULL);
  for (guint i = 0; i < BENCH_THREADS; i++)
    gcogen_scheduler_pin (pool);
  n_arrived = 0;
}

/* Waiting keeps one thread from taking both shares. The strand must outlive each post. */
static void
post_share_together (gpointer data)
{
  Share share = *(Share *) data;

  g_object_ref (share.target);
  g_atomic_int_inc (&n_arrived);
  while (g_atomic_int_get (&n_arrived) < BENCH_THREADS)
    g_thread_yield ();
  post_share (&share);
  g_object_unref (share.target);
}

guint64
run_strand (gsize n)
{
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (pool);
  gsize share_size = n / BENCH_THREADS + 1;
  g_autofree Item *items = g_new (Item, share_size * BENCH_THREADS);
  Share shares[BENCH_THREADS];

  expect (n);
  for (gsize i = 0; i < BENCH_THREADS; i++)
    {
      shares[i] = (Share) { strand, items + i * share_size, i, BENCH_THREADS, n };
      gcogen_scheduler_post_func (pool, post_share_together, &shares[i], NULL, NULL);
    }
  return wait_for_sum ();
}

static void
fail_on_timer (GcogenWork *work, gboolean dropped)
{
  bench_fail ("A timer was not cancelled");
}

void
set_up_timers (gsize n)
{
  timers = g_new (GcogenTimer, n);
  for (gsize i = 0; i < n; i++)
    timers[i] = (GcogenTimer) { .work.func = fail_on_timer };
}

static void
arm_and_cancel (gpointer data)
{
  GcogenScheduler *scheduler = gcogen_scheduler_get_current ();
  gsize n = job.left;

  for (gsize i = 0; i < n; i++)
    gcogen_scheduler_add_timer (scheduler, &timers[i],
                                bench_timer_delay_ms (i) * G_TIME_SPAN_MILLISECOND, NULL);
  for (gsize i = 0; i < n; i++)
    if (gcogen_scheduler_remove_timer (scheduler, &timers[i]))
      job.sum += i;
  finish ();
}

guint64
run_timers (gsize n)
{
  expect (n);
  gcogen_scheduler_post_func (gcogen_scheduler_get_for_context (NULL), arm_and_cancel, NULL, NULL,
                              NULL);
  return wait_for_sum ();
}

void
tear_down_scheduling (void)
{
  g_clear_object (&pool);
  g_clear_pointer (&timers, g_free);
}
