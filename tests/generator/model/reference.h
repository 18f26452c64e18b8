/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/play.h"
#include "support/seeded.h"

#define REFERENCE_MAX_DEPTH 3

/* A random producer, and the plain count that says what its consumers must see. */
typedef struct
{
  GType type;
  PlayKind kinds[REFERENCE_MAX_DEPTH + 1]; /* by depth of delegation */
  GString *script;
  PlayLog log;

  /* What follows from the script and the kinds. */
  int n_elements;
  char ending;       /* 'e', 'p' or NUL */
  gboolean drops;    /* a `latest` is on the way */
  gboolean is_local; /* the producers run only inside a pull, and each flush gets to it */
  int most_ahead;

  /* What the consumers have seen and done. Any thread may read these. */
  int n_seen;
  gboolean is_over;
  gboolean may_be_closed;
  gboolean is_closed;
} Reference;

/* Only with @may_use_threads does the producer start any. */
void reference_init (Reference *self, Dice *dice, gboolean may_use_threads);
void reference_clear (Reference *self);

/* Rolls a buffer for @kind, and allows for it. */
void reference_add_buffer (Reference *self, Dice *dice, PlayKind *kind, gboolean has_a_default);

void reference_see_element (Reference *self, int number);

/* @error (nullable) is the generator's own. */
void reference_see_end (Reference *self, const GError *error);

/* Whether a pull would wait until it is cancelled or closed. */
gboolean reference_is_silent (Reference *self);

/* While no pull is pending. */
void reference_check_back_pressure (Reference *self);
