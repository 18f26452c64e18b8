/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random chains of operators, used from random threads. The main thread only directs and watches, so
 * it can report any hang. A seed fixes the chain and the calls, but not how the threads interleave. */

#include "chains/calls.h"
#include "chains/expected.h"
#include "chains/ledger.h"
#include "chains/operators.h"
#include "chains/producers.h"
#include "support/leftovers.h"

#include <gcogen/base/gcogen-sanitizers-private.h>

#define MAX_ACTORS 3
#define MAX_REFUSALS 4

typedef struct
{
  Dice *dice;
  Dice *for_wrappers;
  Plan plan;
  Record record;
  GcogenGenerator *chain;
  GCancellable *cancellable; /* of the last pull */
  gboolean may_stall;        /* a pull may rightly wait for ever, once a source is silent */
  gboolean has_loops;
  /* The first one's loop, if it has one, runs until all is cleaned up. The others start on need. */
  Actor *actors[MAX_ACTORS];
  int n_actors;
  int n_started;
} Sequence;

static Actor *
pick_actor (Sequence *self)
{
  Actor **actor = &self->actors[dice_roll (self->dice, self->n_actors)];

  if (*actor == NULL)
    *actor =
      actor_start (self->n_started++,
                   self->has_loops && dice_roll (self->dice, 2) ? ACTOR_OWN_LOOP : ACTOR_NO_LOOP);
  return *actor;
}

static void
post (Sequence *self, CallKind kind, GCancellable *cancellable)
{
  static const int amounts[] = { 1, 1, 2, 3, 5, 20, 100, 100 };
  static const Manner manners[] = { MANNER_BLOCKING, MANNER_BLOCKING, MANNER_TASK, MANNER_CALLBACK,
                                    MANNER_CALLBACK };
  Actor *actor = pick_actor (self);
  Manner manner = actor->context != NULL ? DICE_PICK (self->dice, manners) : MANNER_BLOCKING;

  if (self->plan.may_use_threads && dice_roll (self->dice, 12) == 1)
    manner = MANNER_POOL_TASK;
  calls_post (&self->record, actor, kind, manner, DICE_PICK (self->dice, amounts),
              kind == CALL_DROP ? g_steal_pointer (&self->chain) : g_object_ref (self->chain),
              cancellable);
}

static void
cancel (Sequence *self)
{
  seeded_trace ("cancel");
  g_cancellable_cancel (self->cancellable);
}

/* The caller has the lock. */
static gboolean
is_stalled (Sequence *self)
{
  return self->may_stall && ledger.has_silent_source && self->record.is_pulling
         && !self->record.is_closed;
}

/* Returns FALSE if a pull may be waiting for a silent source. */
static gboolean
wait_for_calls (Sequence *self)
{
  gboolean is_done = FALSE;

  seeded_trace ("wait");
  LEDGER_WAIT_UNTIL ((is_done = self->record.n_pending == 0) || is_stalled (self), "a call");
  return is_done;
}

static gboolean
end_calls (Sequence *self)
{
  if (wait_for_calls (self))
    return TRUE;
  leftovers_wait_for_rest ("a pull of a silent source");
  cancel (self);
  LEDGER_WAIT_UNTIL (self->record.n_pending == 0, "a cancelled call");
  return FALSE;
}

static void
pull (Sequence *self, CallKind kind)
{
  if (ledger_read (&self->record.is_pulling))
    end_calls (self);
  g_clear_object (&self->cancellable);
  if (dice_roll (self->dice, 2) || self->may_stall)
    self->cancellable = g_cancellable_new ();
  post (self, kind, self->cancellable);
}

static void
end_an_actor (Sequence *self)
{
  Actor **actor = &self->actors[dice_roll (self->dice, self->n_actors)];

  if (*actor == NULL || (actor == self->actors && (*actor)->context != NULL))
    return;
  end_calls (self);
  actor_stop (g_steal_pointer (actor), dice_roll (self->dice, 2));
}

static void
act (Sequence *self)
{
  int choice = dice_roll (self->dice, 32);

  if (choice < 16)
    pull (self, dice_roll (self->dice, CALL_FIRST));
  else if (choice < 21)
    wait_for_calls (self);
  else if (choice < 25)
    cancel (self);
  else if (choice < 29)
    end_an_actor (self);
  else if (choice == 29)
    pull (self, CALL_FIRST + dice_roll (self->dice, 3));
  else if (choice == 30)
    post (self, CALL_START_CLOSE, NULL);
  else
    post (self, CALL_CLOSE, dice_roll (self->dice, 2) ? self->cancellable : NULL);
}

static void
pull_to_the_end (Sequence *self)
{
  const Record *record = &self->record;

  while (end_calls (self) && record->outcome == OUTCOME_NONE && !record->may_be_closed
         && !record->has_gap && record->n_refusals < MAX_REFUSALS)
    pull (self, dice_roll (self->dice, CALL_NEXT_TIMEOUT));
}

static void
begin (Sequence *self)
{
  static const int crowds[] = { 1, 1, 2, MAX_ACTORS };
  ActorKind home = dice_roll (self->dice, 3);
  g_autofree Expected *expected = NULL;

  ledger_begin ();
  plan_init (&self->plan, self->dice, self->for_wrappers, home != ACTOR_NO_LOOP);
  record_init (&self->record, &self->plan);
  expected = expected_new (self->plan.last, FALSE);
  self->may_stall = self->plan.fate == FATE_SILENCE && !expected->may_end;
  self->has_loops = home != ACTOR_NO_LOOP || dice_roll (self->dice, 4) == 1;
  self->n_actors = DICE_PICK (self->dice, crowds);
  self->actors[0] = actor_start (self->n_started++, home);
  self->chain = operators_make_chain (&self->plan, self->actors[0]->context);
}

static void
end (Sequence *self)
{
  post (self, CALL_DROP, NULL);
  end_calls (self);

  for (int i = self->n_actors - 1; i >= 0; i--)
    if (self->actors[i] != NULL && (i > 0 || self->actors[i]->context == NULL))
      actor_stop (g_steal_pointer (&self->actors[i]), dice_roll (self->dice, 2));
  LEDGER_WAIT_UNTIL (ledger.n_owed == 0, "the cleanups");
  if (self->actors[0] != NULL && self->actors[0]->kind == ACTOR_OWN_LOOP)
    actor_stop (g_steal_pointer (&self->actors[0]), TRUE);

  operators_drop_pool ();
  g_clear_object (&self->cancellable);
  leftovers_check ();
  if (self->actors[0] != NULL)
    actor_stop (self->actors[0], TRUE);
  record_check_and_clear (&self->record);
  plan_clear (&self->plan);
  ledger_end ();
}

static void
run (Dice *dice, Dice *for_wrappers)
{
  Sequence self = { dice, for_wrappers };
  int finale = dice_roll (dice, 8);

  begin (&self);
  for (int n = dice_roll (dice, 10); n > 0; n--)
    act (&self);

  if (finale < 3)
    pull_to_the_end (&self);
  else if (finale < 5)
    pull (&self, CALL_FIRST + dice_roll (dice, 3));
  if (dice_roll (dice, 2))
    wait_for_calls (&self);
  if (dice_roll (dice, 2))
    post (&self, CALL_CLOSE, NULL);
  end (&self);
}

static void
run_without_wrappers (Dice *dice)
{
  run (dice, NULL);
}

/* The dice for the wrappers are the last, which nothing else comes to. */
static void
run_sequence (Dice *dice)
{
  run (dice, &(Dice) { dice->bytes + dice->n_left - 2 * PLAN_MAX_NODES, 2 * PLAN_MAX_NODES });
}

/* Whatever the library opens once for all blocking calls is not left over. */
static void
warm_up (void)
{
  static const Node node = { .type = G_TYPE_INT, .await = AWAIT_GIO, .await_period = 1 };
  GcogenGenerator *source;

  ledger_begin ();
  source = producers_make_source (&node, 0, 1);
  g_assert_cmpint (gcogen_generator_count (source, NULL, NULL), ==, 1);
  g_object_unref (source);
  ledger_end ();
}

static void
test_chains (void)
{
  seeded_run (run_sequence, GCOGEN_TSAN ? 1000 : 1500);
}

/* Each reaches a case that comes once in many thousands, if its threads interleave so. */
static void
test_rare_cases (void)
{
  static const guint seeds[] = {
    128450,   /* a new thread has the record of one that has ended, and pulls its frame */
    164577,   /* a producer's first pull has to wait for its context */
    214460,   /* a close begins on the cleanup thread, and its owner thread has ended */
    271321,   /* a later driver of a close blocks on a thread that waits for that close */
    331078,   /* a demand is unanswered on a thread that has ended */
    407316,   /* an operator's source has a fiber whose thread has ended */
    5225907,  /* a close inside a cleanup finds another thread driving, which cannot get on */
    5513637,  /* a blocking pull leaves work on a private scheduler that a pool is running too */
    6078812,  /* a waiter that was running a private context loses its own */
    6316363,  /* a closer on a private scheduler runs after a task has begun to wait */
    6455373,  /* a frame awaits again after its thread has ended, and freed its context */
    6828671,  /* the thread of a merge ends while it is running an input's private context */
    6847598,  /* a close was last driven on the private scheduler of a chain that is gone */
    6587476,  /* a merge is closed while another thread runs the wake of one of its inputs */
    6674420,  /* the cleanup thread runs a frame's wake while another thread is inside that frame */
    20316712, /* a thread outlasts the yield_from that has ended over it */
    5080039,  /* two contexts of one thread run each other during a slow close */
  };

  for (gsize i = 0; i < 4 * G_N_ELEMENTS (seeds); i++)
    seeded_run_one (run_without_wrappers, seeds[i % G_N_ELEMENTS (seeds)]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  actors_set_up ();
  producers_set_up ();
  warm_up ();
  leftovers_set_up ();
  g_test_add_func ("/chains/agree-with-arrays-and-clean-up", test_chains);
  g_test_add_func ("/chains/rare-cases", test_rare_cases);
  return g_test_run ();
}
