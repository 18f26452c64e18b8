/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A chain of operators over its producers, as plain data. */

#pragma once

#include "support/seeded.h"

#include <glib-object.h>

#define PLAN_MAX_NODES 64

typedef enum
{
  NODE_SOURCE,
  NODE_MAP,
  NODE_FILTER,
  NODE_TAKE,
  NODE_TAKE_WHILE,
  NODE_SKIP,
  NODE_CHUNK, /* and a flat_map that unpacks the chunks */
  NODE_CONCAT,
  NODE_MERGE,       /* and a map that records the order in which the elements came */
  NODE_MERGE_ZEROS, /* of sides that are mapped to 0, so that the order does not show */
  NODE_ZIP,
  NODE_FLAT_MAP,
  NODE_YIELD_FROM,
  NODE_RELAY, /* a producer that pulls with an iter, and yields again */
  NODE_RUN_ON,
  NODE_PARALLEL_MAP,
  NODE_NESTED_MAP, /* a parallel map whose function counts another on the same pool */
} NodeKind;

typedef enum
{
  PRODUCER_FRAME,
  PRODUCER_FIBER,
  PRODUCER_PUSH,
  PRODUCER_THREAD,
} ProducerKind;

typedef enum
{
  AWAIT_NOTHING,
  AWAIT_TURN, /* a sleep of no time */
  AWAIT_GIO,
  AWAIT_GIO_THREAD,
  AWAIT_TIMER,
  AWAIT_CHILD, /* a task that sleeps for no time */
  AWAIT_REST,  /* a function on a thread, which lasts until the others are asleep */
} AwaitKind;

/* What a source does after its last element. */
typedef enum
{
  FATE_END,
  FATE_FAIL,
  FATE_SILENCE,
} Fate;

typedef enum
{
  VENUE_POOL,
  VENUE_STRAND,
  VENUE_OWN_POOL, /* only for a parallel map */
  VENUE_HOME,     /* the loop of the first actor */
} Venue;

typedef enum
{
  WRAPPER_NONE,
  WRAPPER_TIMEOUT,
  WRAPPER_BUFFER,
  WRAPPER_CATCH,
  WRAPPER_TIMED_CHUNK, /* and a flat_map that unpacks the chunks */
  WRAPPER_TEE,         /* and a zip of its branches */
  WRAPPER_CONCURRENT_MAP,
  N_WRAPPERS,
} Wrapper;

typedef struct Node Node;

struct Node
{
  int id;
  NodeKind kind;
  GType type;
  Node *consumer;
  Node *input;
  Node *other;         /* the second input, or the pattern of the sources that the function makes */
  int number;          /* of a source's elements, or the operator's argument */
  int first;           /* a source's first element */
  gboolean is_variant; /* raw functions; strings given away; a user's skip; a relay that closes */
  guint capacity;      /* of a ring, or 0 for none */
  Venue venue;
  ProducerKind producer;
  AwaitKind await;
  int await_period;
  AwaitKind cleanup_await;
  Fate fate;
  Wrapper wrapper;
  GArray *order; /* what a merge gave, under the ledger's lock */
};

typedef struct
{
  Node nodes[PLAN_MAX_NODES];
  int n_nodes;
  Node *last;
  GType type;
  Fate fate; /* of some of the sources; the others end */
  gboolean may_use_threads;
  gboolean may_use_home;
  gboolean uses_home;
  gboolean has_fiber;
  int n_flat_maps;
} Plan;

/* The wrappers have dice of their own, or NULL for none. */
void plan_init (Plan *self, Dice *dice, Dice *for_wrappers, gboolean may_use_home);
void plan_clear (Plan *self);

/* The operators' functions. */

static inline int
plan_map (int value)
{
  return (value * 7 + 1) % 1000;
}

static inline gboolean
plan_passes (const Node *node, int value)
{
  return value % (node->kind == NODE_FILTER ? 4 : 11) != node->number;
}

static inline int
plan_zip (int first, int second)
{
  return (first + 3 * second) % 1000;
}

/* A flat_map gives so many elements, counting up from @value. */
static inline int
plan_count_inner (int value)
{
  return value % 3;
}
