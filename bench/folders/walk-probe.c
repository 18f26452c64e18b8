/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A walk with attributes of one folder of 1M files: how soon it begins, how much memory it takes, and
 * how long closing it holds the main loop. */

#include <bench-files.h>
#include <gcogen/gcogen.h>
#include <stdio.h>
#include <sys/resource.h>

#define N_FILES 1000000
#define N_TAKEN 100000
#define IDLE_MS 200

typedef struct
{
  gint64 first;
  guint n_taken;
  gboolean is_done;
} Progress;

static gboolean
take (const GValue *entry, gpointer data)
{
  Progress *progress = data;

  if (progress->n_taken++ == 0)
    progress->first = bench_now ();
  return progress->n_taken < N_TAKEN;
}

static void
on_taken (GObject *walk, GAsyncResult *result, gpointer progress)
{
  g_autoptr (GError) error = NULL;

  gcogen_generator_foreach_finish (GCOGEN_GENERATOR (walk), result, &error);
  bench_check (error);
  ((Progress *) progress)->is_done = TRUE;
}

static void
set_flag (gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

static void
run_idly (void)
{
  gboolean is_over = FALSE;

  g_timeout_add_once (IDLE_MS, set_flag, &is_over);
  while (!is_over)
    g_main_context_iteration (NULL, TRUE);
}

static void
probe (const char *name, void (*end) (GcogenGenerator *walk))
{
  g_autofree char *path = bench_flat_folder (N_FILES);
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  gint64 start = bench_now ();
  GcogenGenerator *walk = gcogen_walk_tree_full (folder, GCOGEN_WALK_NONE, -1,
                                                 "standard::size,time::*", NULL, NULL, NULL);
  Progress progress = { 0 };

  gcogen_generator_foreach_async (walk, take, &progress, NULL, NULL, on_taken, &progress);
  while (!progress.is_done)
    g_main_context_iteration (NULL, TRUE);
  if (progress.n_taken != N_TAKEN)
    bench_fail ("The walk has ended after %u entries", progress.n_taken);
  run_idly ();

  bench_start_timing_holds ();
  end (walk);
  run_idly ();
  printf ("first-entry-before-%s\t%.2f\tms\n", name, (double) (progress.first - start) / 1e6);
  printf ("longest-hold-by-%s\t%.2f\tms\n", name, bench_get_longest_hold_ms ());
}

static void
close_walk (GcogenGenerator *walk)
{
  gcogen_generator_start_close (walk);
  g_object_unref (walk);
}

static void
drop_walk (GcogenGenerator *walk)
{
  g_object_unref (walk);
}

int
main (void)
{
  struct rusage usage;

  probe ("close", close_walk);
  probe ("unref", drop_walk);
  getrusage (RUSAGE_SELF, &usage);
  printf ("peak-memory\t%.1f\tMiB\n", (double) usage.ru_maxrss / 1024);
  return 0;
}
