/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "leftovers.h"

#include "seeded.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Threads that may stay, by the start of their names. */
static const struct
{
  const char *name;
  int most;
  int n_descriptors; /* of each */
} services[] = {
  { "gcogen-cleanup", 1, 1 }, { "gcogen-job", G_MAXINT, 0 }, { "gcogen-ticker", 1, 0 },
  { "gmain", 1, 1 },          { "pool", G_MAXINT, 0 },
};

/* What each lasting thread, and the cleanup thread, may keep for its next blocking calls. A leak adds
 * up over the sequences, and so passes this. */
#define SPARE_CONTEXTS 8

typedef struct
{
  int n_threads;
  int n_descriptors;
} Counts;

static Counts normal;   /* without the services */
static Counts accepted; /* with them, at the last check */

static int
count_entries (const char *path)
{
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  int count = 0;

  g_assert_nonnull (folder);
  while (g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

static Counts
count_all (void)
{
  return (Counts) { count_entries ("/proc/self/task"), count_entries ("/proc/self/fd") };
}

static Counts
count_without_services (GString *names)
{
  Counts counts = { 0, count_entries ("/proc/self/fd") };
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/task", 0, NULL);
  int n_found[G_N_ELEMENTS (services)] = { 0 };
  const char *id;

  g_string_truncate (names, 0);
  while ((id = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", id, "comm", NULL);
      g_autofree char *name = NULL;

      if (!g_file_get_contents (path, &name, NULL, NULL))
        continue;
      g_string_append_printf (names, " %s", g_strchomp (name));
      counts.n_threads++;
      for (gsize i = 0; i < G_N_ELEMENTS (services); i++)
        if (g_str_has_prefix (name, services[i].name) && n_found[i]++ < services[i].most)
          {
            counts.n_threads--;
            counts.n_descriptors -= services[i].n_descriptors;
          }
    }
  return counts;
}

void
leftovers_set_up (void)
{
  g_autoptr (GString) names = g_string_new (NULL);

  /* This makes the context's descriptor. */
  g_main_context_default ();
  normal = count_without_services (names);
}

/* No event tells that a detached thread is gone, so this polls. Names are read only if the totals
 * have changed. */
void
leftovers_check (void)
{
  gint64 deadline = g_get_monotonic_time () + seeded_get_patience ();
  g_autoptr (GString) names = g_string_new (NULL);

  for (gulong pause = 1;; pause = MIN (2 * pause, 10000))
    {
      Counts all = count_all ();
      Counts rest;

      if (all.n_threads == accepted.n_threads && all.n_descriptors == accepted.n_descriptors)
        return;
      if (pause > 8 || all.n_threads < accepted.n_threads)
        {
          rest = count_without_services (names);
          if (rest.n_threads <= normal.n_threads
              && rest.n_descriptors <= normal.n_descriptors + SPARE_CONTEXTS * (rest.n_threads + 1))
            {
              /* A service may not have had its name yet at the set-up. */
              normal.n_threads = rest.n_threads;
              accepted = count_all ();
              return;
            }
          if (g_get_monotonic_time () > deadline)
            g_error ("%d threads and %d descriptors are left over; the threads are:%s",
                     MAX (0, rest.n_threads - normal.n_threads),
                     rest.n_descriptors - normal.n_descriptors, names->str);
        }
      g_usleep (pause);
    }
}

/* A thread that spins is runnable even while a busy machine does not run it. */
static gboolean
is_another_thread_runnable (void)
{
  g_autoptr (GDir) folder = g_dir_open ("/proc/self/task", 0, NULL);
  const char *id;

  while ((id = g_dir_read_name (folder)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc/self/task", id, "stat", NULL);
      g_autofree char *fields = NULL;

      if (strtol (id, NULL, 10) != gettid () && g_file_get_contents (path, &fields, NULL, NULL)
          && strstr (fields, ") R ") != NULL)
        return TRUE;
    }
  return FALSE;
}

/* Two threads that wake each other can slip through one look. */
#define N_LOOKS 3

void
leftovers_wait_for_rest (const char *what)
{
  /* On a busy machine, two threads that are looking would each find the other runnable. */
  static GMutex lock;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  gint64 deadline = g_get_monotonic_time () + seeded_get_patience () / 2;

  for (int n_looks = 0; n_looks < N_LOOKS;)
    if (!is_another_thread_runnable ())
      n_looks++;
    else if (g_get_monotonic_time () > deadline)
      g_error ("A thread spins during %s", what);
    else
      {
        n_looks = 0;
        g_usleep (100 + g_random_int_range (0, 1000));
      }
}
