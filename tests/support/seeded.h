/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

/* Decisions that come from bytes, so that a seed or a fuzzer can make them. */
typedef struct
{
  const guint8 *bytes;
  gsize n_left;
} Dice;

/* Gives a number under @n, which is at most 256; and 0 once the bytes have run out. */
static inline int
dice_roll (Dice *self, int n)
{
  if (self->n_left == 0)
    return 0;
  self->n_left--;
  return *self->bytes++ % n;
}

#define DICE_PICK(self, array) ((array)[dice_roll ((self), G_N_ELEMENTS (array))])

/* Calls @func with the bytes of one seed after another, and prints the seed if it crashes or hangs.
 * GCOGEN_TEST_SEED is the first, and GCOGEN_TEST_SEQUENCES replaces @n_seeds. */
void seeded_run (void (*func) (Dice *dice), guint n_seeds);
void seeded_run_one (void (*func) (Dice *dice), guint seed);

/* Adds a line to the trace that a failure prints with the seed. Any thread may. With
 * GCOGEN_TEST_TRACE set, it is printed at once. */
void seeded_trace (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* How long a wait may take before it counts as a hang. GCOGEN_TEST_PATIENCE sets it, in seconds. */
GTimeSpan seeded_get_patience (void);
