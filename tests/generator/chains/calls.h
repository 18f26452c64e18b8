/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Every way to pull from a chain and to close it, and what each may give. */

#pragma once

#include "actors.h"
#include "plan.h"

#include <gcogen/gcogen.h>

/* Stands for an element that has only been counted. */
#define CALLS_ANY_NUMBER (-1)

typedef enum
{
  CALL_NEXT,
  CALL_BATCH,
  CALL_FOREACH,
  CALL_ITER,
  CALL_NEXT_TIMEOUT,
  CALL_FIRST,
  CALL_COLLECT,
  CALL_COUNT,
  CALL_CLOSE,
  CALL_START_CLOSE,
  CALL_DROP,
} CallKind;

typedef enum
{
  MANNER_BLOCKING,
  MANNER_POOL_TASK,
  MANNER_TASK, /* this and the next need a loop */
  MANNER_CALLBACK,
} Manner;

typedef enum
{
  OUTCOME_NONE,
  OUTCOME_END,
  OUTCOME_FAILURE,
} Outcome;

/* What the calls of a sequence have seen, under the ledger's lock. */
typedef struct
{
  const Plan *plan;
  GArray *seen;
  Outcome outcome;
  gboolean has_gap; /* an ending gave no result, and took elements with it */
  int n_pending;
  gboolean is_pulling;
  int n_refusals;
  gboolean may_be_closed;
  gboolean is_closed;
  gboolean needs_a_loop;
  int last_puller; /* an actor's id; or that of the pool, or none */
  gboolean has_several_pullers;
} Record;

void record_init (Record *self, const Plan *plan);

/* Compares it with the reference, once the sequence is over. */
void record_check_and_clear (Record *self);

/* Has @actor make the call. Takes @generator. */
void calls_post (Record *record, Actor *actor, CallKind kind, Manner manner, int n_wanted,
                 GcogenGenerator *generator, GCancellable *cancellable);
