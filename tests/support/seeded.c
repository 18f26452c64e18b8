/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "seeded.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SECONDS_A_SEED 30

/* Only a sanitizer has this. */
__attribute__ ((weak)) void __sanitizer_set_death_callback (void (*callback) (void));

static guint current_seed;

/* For a signal handler, which may not use printf(). */
static void
print_seed (void)
{
  char text[] = "Failed with GCOGEN_TEST_SEED=0000000000\n";
  char *digit = text + strlen (text) - 1;

  for (guint rest = g_atomic_int_get (&current_seed); rest > 0; rest /= 10)
    *--digit = (char) ('0' + rest % 10);
  if (write (STDERR_FILENO, text, strlen (text)) < 0)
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

void
seeded_run (void (*func) (Dice *dice), guint n_seeds)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (0);
  guint first = get_setting ("GCOGEN_TEST_SEED", 1);
  guint32 words[128];

  n_seeds = get_setting ("GCOGEN_TEST_SEQUENCES", n_seeds);
  print_seed_on_failure ();
  for (guint seed = first; seed - first < n_seeds; seed++)
    {
      g_atomic_int_set (&current_seed, seed);
      g_rand_set_seed (random, seed);
      for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
        words[i] = g_rand_int (random);
      alarm (SECONDS_A_SEED);
      func (&(Dice){ (const guint8 *) words, sizeof words });
    }
  alarm (0);
  g_test_message ("Ran %u sequences, from seed %u", n_seeds, first);
}
