/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/base/gcogen-thread-private.h>

#ifdef HAVE_SYSPROF
#include <sysprof-capture.h>
#endif

/* Twice the default time slice: code that gives way when it is asked to stays below this. */
#define SHORTEST_OVERRUN G_TIME_SPAN_MILLISECOND
/* Shorter waits would only fill the profiler's ring, and push out the marks that matter. */
#define SHORTEST_WAIT 100

static GCOGEN_THREAD_LOCAL const char *running;
static GCOGEN_THREAD_LOCAL gint64 running_since;

static void
add_mark (gint64 start, gint64 end, const char *mark, const char *name, const char *what)
{
#ifdef HAVE_SYSPROF
  /* Both clocks are CLOCK_MONOTONIC. */
  sysprof_collector_mark_printf (start * 1000, (end - start) * 1000, "gcogen", mark, "%s %s", name,
                                 what);
#endif
}

/* The ticker may be late to raise the flag. */
static gboolean
slice_has_time_left (gint64 now)
{
  GcogenSlice *slice = &gcogen_thread_get ()->scheduled;

  return __atomic_load_n (&slice->over, __ATOMIC_RELAXED) == 0
         && now < __atomic_load_n (&slice->deadline, __ATOMIC_RELAXED);
}

const char *
gcogen_profile_switch_to (const char *name)
{
  const char *before = running;
  gint64 now = g_get_monotonic_time ();

  if (before != NULL && now - running_since >= SHORTEST_OVERRUN && !slice_has_time_left (now))
    add_mark (running_since, now, "Overrun", before, "did not give way");
  running = name;
  running_since = now;
  return before;
}

void
gcogen_profile_mark_wait (gint64 since, const char *name, const char *reason)
{
  gint64 now = g_get_monotonic_time ();

  if (now - since >= SHORTEST_WAIT)
    add_mark (since, now, "Wait", name, reason);
}
