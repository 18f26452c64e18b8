/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/model/gcogen-row-private.h>
#include <gcogen/model/gcogen-rows-private.h>

#define GCOGEN_WAITING_ROWS_AHEAD 256

/* What one function has said of the next elements of a run, and has not been used yet. */
typedef struct
{
  gsize start;
  gsize end;
  GError *error; /* what it said of the element after those */
} GcogenAnswers;

/* Makes rows of elements, with the keys that the caller's functions give, and queues them. A script
 * answers for many elements in a call, and one function may get further in a time slice than the next,
 * so answers are kept until they are used: each function sees an element once. */
typedef struct
{
  GcogenRowSlabs *slabs;
  GcogenRules *rules;
  GcogenRow *first;
  GcogenRow *last;
  GString *sort_key;

  GcogenAnswers removal_answers;
  GcogenAnswers key_answers;
  gboolean removals[GCOGEN_WAITING_ROWS_AHEAD];
  GValue keys[GCOGEN_WAITING_ROWS_AHEAD];
} GcogenWaitingRows;

void gcogen_waiting_rows_init (GcogenWaitingRows *self, GcogenRowSlabs *slabs, GcogenRules *rules);
void gcogen_waiting_rows_clear (GcogenWaitingRows *self);

/* The add() of @rows. The next call must go on with the element after those that it has taken. */
gsize gcogen_waiting_rows_add (GcogenWaitingRows *self, GcogenRows *rows, const GcogenRun *run,
                               gsize count, GcogenWaiter *waiter, GError **error);

GcogenRow *gcogen_waiting_rows_pop (GcogenWaitingRows *self);

/* Drops the answers for elements that will not be added after all. */
void gcogen_waiting_rows_forget_answers (GcogenWaitingRows *self);
