/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "seeded.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECONDS_A_SEED 30
#define SECONDS_A_WAIT 20

/* Only a sanitizer has this. */
__attribute__ ((weak)) void __sanitizer_set_death_callback (void (*callback) (void));

static guint current_seed;

/* It takes no lock, which would hide races from ThreadSanitizer. */
static char trace[65536];
static gsize trace_length;

void
seeded_trace (const char *format, ...)
{
  static gsize setting;
  char line[256];
  va_list arguments;
  gsize length, start;

  va_start (arguments, format);
  g_vsnprintf (line, sizeof line, format, arguments);
  va_end (arguments);

  if (g_once_init_enter (&setting))
    g_once_init_leave (&setting, 1 + (g_getenv ("GCOGEN_TEST_TRACE") != NULL));
  if (setting == 2)
    {
      g_printerr ("%s\n", line);
      return;
    }

  length = strlen (line);
  line[length++] = '\n';
  start = __atomic_fetch_add (&trace_length, length, __ATOMIC_RELAXED);
  for (gsize i = 0; i < length && start + i < sizeof trace; i++)
    __atomic_store_n (&trace[start + i], line[i], __ATOMIC_RELAXED);
}

/* For a signal handler, which may not use printf(). */
static void
print_seed (void)
{
  char text[] = "Failed with GCOGEN_TEST_SEED=0000000000\n";
  char *digit = text + strlen (text) - 1;
  gsize length = __atomic_exchange_n (&trace_length, 0, __ATOMIC_RELAXED);

  for (guint rest = g_atomic_int_get (&current_seed); rest > 0; rest /= 10)
    *--digit = (char) ('0' + rest % 10);
  if (write (STDERR_FILENO, trace, MIN (length, sizeof trace)) < 0
      || write (STDERR_FILENO, text, strlen (text)) < 0)
    _exit (EXIT_FAILURE);
}

static void
on_fatal_signal (int number)
{
  print_seed ();
  (void) signal (number, SIG_DFL);
  (void) raise (number);
}

static void
print_seed_on_failure (void)
{
  static const int numbers[] = { SIGABRT, SIGALRM, SIGTERM, SIGTRAP };

  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    (void) signal (numbers[i], on_fatal_signal);
  if (__sanitizer_set_death_callback != NULL)
    __sanitizer_set_death_callback (print_seed);
  else
    (void) signal (SIGSEGV, on_fatal_signal);
}

static guint
get_setting (const char *name, guint fallback)
{
  return g_getenv (name) != NULL ? strtoul (g_getenv (name), NULL, 10) : fallback;
}

GTimeSpan
seeded_get_patience (void)
{
  return get_setting ("GCOGEN_TEST_PATIENCE", SECONDS_A_WAIT) * G_TIME_SPAN_SECOND;
}

void
seeded_run_one (void (*func) (Dice *dice), guint seed)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  guint32 words[128];

  print_seed_on_failure ();
  g_atomic_int_set (&current_seed, seed);
  __atomic_store_n (&trace_length, 0, __ATOMIC_RELAXED);
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    words[i] = g_rand_int (random);
  alarm (SECONDS_A_SEED);
  func (&(Dice) { (const guint8 *) words, sizeof words });
  alarm (0);
}

void
seeded_run (void (*func) (Dice *dice), guint n_seeds)
{
  guint first = get_setting ("GCOGEN_TEST_SEED", 1);

  n_seeds = get_setting ("GCOGEN_TEST_SEQUENCES", n_seeds);
  for (guint seed = first; seed - first < n_seeds; seed++)
    seeded_run_one (func, seed);
  g_test_message ("Ran %u sequences, from seed %u", n_seeds, first);
}
