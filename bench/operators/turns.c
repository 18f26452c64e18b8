/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "turns.h"

#include "bench.h"

#include <time.h>

static gint64
get_cpu_time (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * G_GINT64_CONSTANT (1000000000) + time.tv_nsec;
}

void
turns_start (Turns *self)
{
  *self = (Turns) { bench_now () };
}

void
turns_call (Turns *self, GDestroyNotify func, gpointer data)
{
  gint64 start = bench_now ();
  gint64 cpu_start = get_cpu_time ();
  gint64 elapsed;

  func (data);
  elapsed = get_cpu_time () - cpu_start;
  self->longest_cpu = MAX (self->longest_cpu, elapsed);
  elapsed = bench_now () - start;
  self->longest = MAX (self->longest, elapsed);
}

static gboolean
mark_turn (gpointer mark)
{
  *(guint *) mark = 0;
  return G_SOURCE_REMOVE;
}

static void
iterate (gpointer data)
{
  g_main_context_iteration (NULL, FALSE);
}

gboolean
turns_take (Turns *self)
{
  gboolean is_pending = g_main_context_pending (NULL);
  Turns turn = { 0 };
  guint mark;

  mark = g_idle_add (mark_turn, &mark);
  turns_call (&turn, iterate, NULL);
  if (mark != 0)
    {
      g_source_remove (mark);
      self->longest_other = MAX (self->longest_other, turn.longest);
    }
  else
    {
      self->longest = MAX (self->longest, turn.longest);
      self->longest_cpu = MAX (self->longest_cpu, turn.longest_cpu);
    }
  return is_pending;
}

static void
report (const char *name, const char *figure, gint64 nanoseconds)
{
  g_print ("%s-%s\t%.2f\tms\n", name, figure, (double) nanoseconds / 1e6);
}

void
turns_finish (Turns *self, const char *name)
{
  while (turns_take (self))
    continue;

  report (name, "total", bench_now () - self->start);
  report (name, "longest-turn", self->longest);
  report (name, "longest-turn-cpu", self->longest_cpu);
  if (self->longest_other > 0)
    report (name, "longest-turn-of-others", self->longest_other);
}
