/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* What the main loop and the machine feel of gcogen: gaps, wake-ups and memory. */

#include "core-producers.h"

#include <stdio.h>
#include <sys/resource.h>

#define N_BEATS 2000
#define N_FRAMES 100000
#define N_FIBERS 10000
#define N_OBJECTS 1000000

typedef struct
{
  GArray *gaps;
  gint64 last;
} Heartbeat;

static gboolean
beat (gpointer data)
{
  Heartbeat *heartbeat = data;
  gint64 now = bench_now ();
  int gap = (int) (now - heartbeat->last);

  g_array_append_val (heartbeat->gaps, gap);
  heartbeat->last = now;
  return G_SOURCE_CONTINUE;
}

static gboolean
count_redraw (gpointer n_redraws)
{
  ++*(guint *) n_redraws;
  return G_SOURCE_CONTINUE;
}

static int
compare_ints (gconstpointer a, gconstpointer b)
{
  return *(const int *) a - *(const int *) b;
}

static void
spin (gint64 nanoseconds)
{
  for (gint64 end = bench_now () + nanoseconds; bench_now () < end;)
    ;
}

/* With a delay, it turns that slow for a while after each million elements. */
static gboolean
produce_endlessly (GcogenCoroutine *co, gpointer delay, GError **error)
{
  for (guint i = 0; gcogen_yield_int (co, 1); i++)
    if (i % 1000000 >= 999000 && delay != NULL)
      spin (GPOINTER_TO_INT (delay));
  return TRUE;
}

static gboolean
consume (const GValue *value, gpointer delay)
{
  if (delay != NULL)
    spin (GPOINTER_TO_INT (delay));
  return TRUE;
}

static void
measure_heartbeat (const char *name, int producer_delay, int consumer_delay)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 0, NULL);
  g_autoptr (GcogenGenerator) endless = gcogen_generator_new (
    G_TYPE_INT, ring, GCOGEN_FIBER (produce_endlessly, GINT_TO_POINTER (producer_delay), NULL));
  g_autoptr (GArray) gaps = g_array_sized_new (FALSE, FALSE, sizeof (int), N_BEATS);
  Heartbeat heartbeat = { gaps, bench_now () };
  gint64 start = bench_now ();
  guint n_redraws = 0;
  int p99;
  guint beats = g_timeout_add (1, beat, &heartbeat);
  guint redraws = g_timeout_add_full (120, 1, count_redraw, &n_redraws, NULL);

  gcogen_generator_foreach_async (endless, consume, GINT_TO_POINTER (consumer_delay), NULL, NULL,
                                  NULL, NULL);
  while (gaps->len < N_BEATS)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (beats);
  g_source_remove (redraws);
  gcogen_generator_start_close (endless);

  g_array_sort (gaps, compare_ints);
  p99 = g_array_index (gaps, int, N_BEATS * 99 / 100);
  printf ("%s-p99-gap %.2f ms\n", name, p99 / 1e6);
  printf ("%s-priority-120 %.0f runs/s\n", name, n_redraws * 1e9 / (double) (bench_now () - start));
}

static long
count_switches (void)
{
  struct rusage usage;

  getrusage (RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

static gboolean
stop_waiting (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_REMOVE;
}

static void
wait_for (guint milliseconds)
{
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);

  g_timeout_add (milliseconds, stop_waiting, loop);
  g_main_loop_run (loop);
}

/* A generator has run, and is now suspended. The wait's own end is not counted. */
static void
measure_idle (void)
{
  g_autoptr (GcogenGenerator) endless =
    gcogen_generator_new (G_TYPE_INT, NULL, GCOGEN_FIBER (produce_endlessly, NULL, NULL));
  long before;

  gcogen_generator_next_async (endless, NULL, NULL, NULL);
  wait_for (100);
  before = count_switches ();
  wait_for (2000);
  printf ("wake-ups-in-2-s %ld times\n", count_switches () - before - 1);
}

static double
get_resident (void)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;
  char *second;

  g_file_get_contents ("/proc/self/statm", &text, NULL, &error);
  bench_check (error);
  g_ascii_strtoull (text, &second, 10);
  return g_ascii_strtod (second, NULL) * (double) sysconf (_SC_PAGESIZE);
}

/* Returns the resident bytes that each suspended producer adds. The iters are touched beforehand. */
static double
measure_suspended (gsize count, GcogenBody body)
{
  g_autofree GcogenIter *iters = g_new (GcogenIter, count);
  double before;
  double each;
  int value;

  explicit_bzero (iters, count * sizeof *iters);
  before = get_resident ();
  for (gsize i = 0; i < count; i++)
    {
      gcogen_iter_start (&iters[i], G_TYPE_INT, NULL, body);
      if (!gcogen_iter_next_int (&iters[i], &value, NULL))
        bench_fail ("A producer gave no element");
    }
  each = (get_resident () - before) / (double) count;

  for (gsize i = 0; i < count; i++)
    gcogen_iter_clear (&iters[i]);
  return each;
}

static void
measure_memory (void)
{
  Count count = { 10 };

  printf ("frame-beside-its-state %.0f bytes\n",
          measure_suspended (N_FRAMES, GCOGEN_FRAME (count_frame, &count, NULL)) - sizeof count);
  printf ("the-callers-iter %zu bytes\n", sizeof (GcogenIter));
  printf ("fiber %.1f KiB\n",
          measure_suspended (N_FIBERS, GCOGEN_FIBER (count_fiber, GINT_TO_POINTER (10), NULL))
            / 1024);
}

static void
note_done (GObject *source, GAsyncResult *result, gpointer is_done)
{
  *(gboolean *) is_done = TRUE;
}

static gboolean
give_objects (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  g_autofree GObject **objects = g_new (GObject *, N_OBJECTS);

  for (gsize i = 0; i < N_OBJECTS; i++)
    objects[i] = g_object_new (G_TYPE_OBJECT, NULL);
  gcogen_yield_take_span (co, G_TYPE_OBJECT, objects, N_OBJECTS);
  return TRUE;
}

/* The ring holds the only reference to each object, and the first has been pulled. */
static GcogenGenerator *
fill_ring (void)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", N_OBJECTS, NULL);
  GcogenGenerator *objects =
    gcogen_generator_new (G_TYPE_OBJECT, ring, GCOGEN_FIBER (give_objects, NULL, NULL));
  gboolean is_done = FALSE;

  gcogen_generator_next_async (objects, NULL, note_done, &is_done);
  while (!is_done)
    g_main_context_iteration (NULL, TRUE);
  return objects;
}

typedef struct
{
  GcogenGenerator *objects;
  gboolean is_done;
} Ending;

static void
drain (gpointer data)
{
  Ending *ending = data;

  gcogen_generator_foreach_async (ending->objects, consume, NULL, NULL, NULL, note_done,
                                  &ending->is_done);
}

static void
close_ring (gpointer data)
{
  Ending *ending = data;

  gcogen_generator_close_async (ending->objects, NULL, note_done, &ending->is_done);
}

static void
drop (gpointer data)
{
  Ending *ending = data;

  g_clear_object (&ending->objects);
  ending->is_done = TRUE;
}

/* Prints the longest of the iteration that calls @begin, and those that follow it. */
static void
print_longest_hold (const char *name, GSourceOnceFunc begin)
{
  Ending ending = { fill_ring () };
  gint64 longest = 0;
  gboolean was_busy = TRUE;

  g_idle_add_once (begin, &ending);
  while (was_busy || !ending.is_done)
    {
      gint64 start = bench_now ();

      was_busy = g_main_context_iteration (NULL, FALSE);
      if (was_busy)
        longest = MAX (longest, bench_now () - start);
    }
  printf ("%s-longest-hold %.2f ms\n", name, (double) longest / 1e6);
  g_clear_object (&ending.objects);
}

static void
measure_large_ring (void)
{
  print_longest_hold ("draining", drain);
  print_longest_hold ("closing", close_ring);
  print_longest_hold ("dropping", drop);
}

int
main (int argc, char **argv)
{
  const char *probe = argc == 2 ? argv[1] : "";

  if (g_str_equal (probe, "heartbeat"))
    {
      measure_heartbeat ("endless", 0, 0);
      measure_heartbeat ("producer-turns-slow", 20000, 0);
      measure_heartbeat ("slow-consumer", 0, 20000);
    }
  else if (g_str_equal (probe, "idle"))
    measure_idle ();
  else if (g_str_equal (probe, "memory"))
    measure_memory ();
  else if (g_str_equal (probe, "large-ring"))
    measure_large_ring ();
  else
    bench_fail ("Name a probe: heartbeat, idle, memory or large-ring");
  return 0;
}
