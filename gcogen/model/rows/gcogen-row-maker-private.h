/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/model/rows/gcogen-row-private.h>
#include <gcogen/model/rows/gcogen-rows-private.h>

#define GCOGEN_ROW_MAKER_MAX 256

/* What one function has said of the next elements of a run, and has not been used yet. */
typedef struct
{
  gsize start;
  gsize end;
  GError *error; /* what it said of the element after those */
} GcogenAnswers;

/* Makes rows of elements, with the keys that the caller's functions give. A script
 * answers for many elements in a call, and one function may get further in a time slice than the next,
 * so answers are kept until they are used: each function sees an element once. */
typedef struct
{
  GcogenRowSlabs *slabs;
  GcogenRules *rules;
  GString *sort_key;

  GcogenAnswers removal_answers;
  GcogenAnswers key_answers;
  gboolean removals[GCOGEN_ROW_MAKER_MAX];
  GValue keys[GCOGEN_ROW_MAKER_MAX];
} GcogenRowMaker;

void gcogen_row_maker_init (GcogenRowMaker *self, GcogenRowSlabs *slabs, GcogenRules *rules);
void gcogen_row_maker_clear (GcogenRowMaker *self);

/* Takes elements as the add() of @rows does, GCOGEN_ROW_MAKER_MAX at most, and puts their rows in
 * @results. The next call must go on with the element after those that it has taken. */
gsize gcogen_row_maker_make (GcogenRowMaker *self, GcogenRows *rows, const GcogenRun *run,
                             gsize count, GcogenRow **results, GcogenWaiter *waiter,
                             GError **error);

/* Drops the answers for elements that will not be added after all. */
void gcogen_row_maker_forget_answers (GcogenRowMaker *self);
