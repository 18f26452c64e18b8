/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "plan.h"

#define MAX_FLAT_MAPS 3

static Node *
add_node (Plan *self, Dice *dice, NodeKind kind)
{
  static const guint capacities[] = { 0, 0, 0, 1, 2, 4, 16 };
  Node *node = &self->nodes[self->n_nodes];

  g_assert_cmpint (self->n_nodes, <, PLAN_MAX_NODES);
  *node = (Node) { self->n_nodes++, kind, self->type };
  node->is_variant = dice_roll (dice, 2);
  node->capacity = DICE_PICK (dice, capacities);
  return node;
}

/* A timer costs a millisecond, and so does a rest, so they are rare. */
static AwaitKind
roll_await (Plan *self, Dice *dice)
{
  int roll = dice_roll (dice, 64);

  if (roll == 63)
    return AWAIT_TIMER;
  if (roll == 62 && self->may_use_threads)
    return AWAIT_REST;
  if (roll >= 52 && roll < 54)
    return AWAIT_CHILD;
  if (roll >= 58 && self->may_use_threads)
    return AWAIT_GIO_THREAD;
  return roll < 32 ? AWAIT_NOTHING : roll < 46 ? AWAIT_TURN : AWAIT_GIO;
}

static void
roll_producer (Plan *self, Dice *dice, Node *node)
{
  node->producer = dice_roll (dice, self->may_use_threads ? PRODUCER_THREAD + 1 : PRODUCER_THREAD);
  if ((node->kind != NODE_SOURCE && node->producer == PRODUCER_PUSH)
      || (node->kind == NODE_RELAY && node->producer == PRODUCER_FRAME))
    node->producer = PRODUCER_FIBER;
  node->await = roll_await (self, dice);
  node->await_period = node->await == AWAIT_TIMER ? 16 : 1 + dice_roll (dice, 6);
  node->cleanup_await = roll_await (self, dice);
  self->has_fiber |= node->producer == PRODUCER_FIBER
                     || (node->producer == PRODUCER_FRAME && node->await == AWAIT_CHILD);
}

static Node *
add_source (Plan *self, Dice *dice, gboolean may_have_fate)
{
  static const int lengths[] = { 0, 1, 2, 3, 5, 5, 8, 8, 12, 12, 17, 40 };
  Node *node = add_node (self, dice, NODE_SOURCE);

  roll_producer (self, dice, node);
  node->number = DICE_PICK (dice, lengths);
  node->first = dice_roll (dice, 256);
  node->fate = may_have_fate && dice_roll (dice, 3) != 0 ? self->fate : FATE_END;
  return node;
}

static Venue
roll_venue (Plan *self, Dice *dice, NodeKind kind)
{
  static const Venue venues[] = { VENUE_POOL,   VENUE_POOL,     VENUE_POOL,
                                  VENUE_STRAND, VENUE_OWN_POOL, VENUE_HOME };
  Venue venue = DICE_PICK (dice, venues);

  if (kind == NODE_NESTED_MAP || (venue == VENUE_OWN_POOL && kind == NODE_RUN_ON)
      || (venue == VENUE_HOME && !self->may_use_home))
    return VENUE_POOL;
  self->uses_home |= venue == VENUE_HOME;
  return venue;
}

static NodeKind
roll_kind (Plan *self, Dice *dice)
{
  NodeKind kind = NODE_MAP + dice_roll (dice, self->may_use_threads ? NODE_NESTED_MAP : NODE_RELAY);

  /* Only the recorded order tells where a failure cut a merge short. */
  if (kind == NODE_MERGE_ZEROS && self->fate == FATE_FAIL)
    return NODE_MERGE;
  if (kind == NODE_FLAT_MAP && self->n_flat_maps++ >= MAX_FLAT_MAPS)
    return NODE_TAKE;
  return kind;
}

/* Each operator takes one from @n_left, and a second input may take some more. */
static Node *
add_chain (Plan *self, Dice *dice, int n_left)
{
  static const int amounts[] = { 0, 1, 1, 2, 3, 3, 5, 9 };
  Node *last = add_source (self, dice, TRUE);

  while (n_left-- > 0)
    {
      Node *node = add_node (self, dice, roll_kind (self, dice));
      int n_aside = dice_roll (dice, 3);

      node->input = last;
      node->number = DICE_PICK (dice, amounts);
      if (node->kind >= NODE_CONCAT && node->kind <= NODE_ZIP)
        {
          n_aside = MIN (n_aside, n_left / 2);
          n_left -= n_aside;
          node->other = add_chain (self, dice, n_aside);
          if (node->is_variant)
            {
              node->input = node->other;
              node->other = last;
            }
        }
      else if (node->kind == NODE_FLAT_MAP || node->kind == NODE_NESTED_MAP)
        node->other = add_source (self, dice, FALSE);
      else if (node->kind == NODE_YIELD_FROM || node->kind == NODE_RELAY)
        roll_producer (self, dice, node);
      else if (node->kind == NODE_CHUNK)
        node->number++;

      if (node->kind >= NODE_RUN_ON)
        node->venue = roll_venue (self, dice, node->kind);
      if (node->kind == NODE_MERGE)
        node->order = g_array_new (FALSE, FALSE, sizeof (int));
      if (node->other != NULL)
        node->other->consumer = node;
      last = node->input->consumer = node;
    }
  return last;
}

/* The pattern of the sources that a function makes has none. */
static void
roll_wrapper (Plan *self, Dice *dice, Node *node)
{
  const Node *consumer = node->consumer;

  if (dice_roll (dice, 5) == 0
      && (consumer == NULL || consumer->input == node || consumer->kind <= NODE_ZIP))
    node->wrapper = dice_roll (dice, N_WRAPPERS);
  self->has_fiber |= node->wrapper == WRAPPER_CONCURRENT_MAP && node->type == G_TYPE_INT;
}

static void
describe (const Node *node, int depth)
{
  static const char *const kinds[] = {
    "source",
    "map",
    "filter",
    "take",
    "take_while",
    "skip",
    "chunk",
    "concat",
    "merge",
    "merge of zeros",
    "zip",
    "flat_map",
    "yield_from",
    "relay",
    "run_on",
    "parallel_map",
    "nested parallel_map",
  };
  static const char *const producers[] = { "frame", "fiber", "push handle", "thread" };
  static const char *const awaits[] = { "nothing", "a turn",  "GIO", "GIO's thread",
                                        "a timer", "a child", "rest" };
  static const char *const fates[] = { "ends", "fails", "falls silent" };
  static const char *const venues[] = { "the pool", "a strand", "its own pool", "actor 0's loop" };
  static const char *const wrappers[] = {
    "",        "timeout of ",       "buffer of ", "catch of ", "timed chunks of ",
    "tee of ", "concurrent map of "
  };
  char details[160] = "";

  if (node->kind == NODE_SOURCE || node->kind == NODE_YIELD_FROM || node->kind == NODE_RELAY)
    g_snprintf (details, sizeof details, ": %s, ring %u, awaits %s every %d, %s in cleanup, %s",
                producers[node->producer], node->capacity, awaits[node->await], node->await_period,
                awaits[node->cleanup_await], fates[node->fate]);
  else if (node->kind >= NODE_RUN_ON)
    g_snprintf (details, sizeof details, ": on %s, room %u", venues[node->venue], node->capacity);
  seeded_trace ("%*s%s#%d %s (%d)%s%s", 2 * depth, "", wrappers[node->wrapper], node->id,
                kinds[node->kind], node->number, node->is_variant ? " variant" : "", details);

  if (node->input != NULL)
    describe (node->input, depth + 1);
  if (node->other != NULL)
    describe (node->other, depth + 1);
}

void
plan_init (Plan *self, Dice *dice, Dice *for_wrappers, gboolean may_use_home)
{
  static const Fate fates[] = { FATE_END, FATE_END, FATE_FAIL, FATE_SILENCE };

  *self = (Plan) { .may_use_home = may_use_home };
  self->type = dice_roll (dice, 3) == 0 ? G_TYPE_STRING : G_TYPE_INT;
  self->fate = DICE_PICK (dice, fates);
  self->may_use_threads = dice_roll (dice, 2);
  self->last = add_chain (self, dice, 3 + dice_roll (dice, 6));
  for (int i = 0; for_wrappers != NULL && i < self->n_nodes; i++)
    roll_wrapper (self, for_wrappers, &self->nodes[i]);

  seeded_trace ("a chain of %s, with each input under its consumer:", g_type_name (self->type));
  describe (self->last, 1);
}

void
plan_clear (Plan *self)
{
  for (int i = 0; i < self->n_nodes; i++)
    g_clear_pointer (&self->nodes[i].order, g_array_unref);
}
