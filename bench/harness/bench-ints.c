/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "bench-ints.h"

enum
{
  MILLION = 1000 * 1000,
  HEAVY_ROUNDS = 12000,
};

static BenchNode *nodes;
static gsize n_nodes;

static guint64
sum_below (gsize n)
{
  return (guint64) n * (n - 1) / 2;
}

static guint64
sum_of_runs (gsize n, gsize length)
{
  return n / length * sum_below (length) + sum_below (n % length);
}

static guint64
short_runs_expected (gsize n)
{
  return sum_of_runs (n, BENCH_SHORT_LENGTH);
}

static guint64
spans_expected (gsize n)
{
  return sum_of_runs (n, BENCH_SPAN_LENGTH);
}

const int *
bench_span_array (void)
{
  static int array[BENCH_SPAN_LENGTH];

  for (int i = 0; i < BENCH_SPAN_LENGTH; i++)
    array[i] = i;
  return array;
}

/* Nodes lie in the order in which a recursive builder would allocate them. */
static const BenchNode *
build_tree (BenchNode *node, int first, int count)
{
  if (count == 0)
    return NULL;

  int n_left = count / 2;
  node->value = first + n_left;
  node->left = build_tree (node + 1, first, n_left);
  node->right = build_tree (node + 1 + n_left, node->value + 1, count - n_left - 1);
  return node;
}

void
bench_tree_set_up (gsize n)
{
  if (n == n_nodes)
    return;
  nodes = g_renew (BenchNode, nodes, n);
  n_nodes = n;
  build_tree (nodes, 0, (int) n);
}

const BenchNode *
bench_tree_root (void)
{
  return nodes;
}

static guint64
pipeline_expected (gsize n)
{
  guint64 sum = 0;
  gsize left = bench_pipeline_take (n);

  for (int i = 0; left > 0; i++)
    if (bench_pipeline_filter (bench_pipeline_map (i)))
      {
        sum += (guint) bench_pipeline_map (i);
        left--;
      }
  return sum;
}

static guint64
filter_map_expected (gsize n)
{
  guint64 sum = 0;

  for (gsize i = 0; i < n; i++)
    if (bench_pipeline_filter ((int) i))
      sum += (guint) bench_pipeline_map ((int) i);
  return sum;
}

int
bench_heavy_map (int value)
{
  guint32 state = (guint32) value;

  for (int i = 0; i < HEAVY_ROUNDS; i++)
    state = (state ^ (state >> 15)) * 2654435761U + 1;
  return (int) (state >> 1);
}

static guint64
heavy_expected (gsize n)
{
  guint64 checksum = 0;

  for (gsize i = 0; i < n; i++)
    checksum = bench_heavy_fold (checksum, bench_heavy_map ((int) i));
  return checksum;
}

#define TEN_MILLION (10 * (gsize) MILLION)

const BenchWorkload bench_ints = { "ints", TEN_MILLION, sum_below, NULL };
const BenchWorkload bench_items = { "items", MILLION, sum_below, NULL };
const BenchWorkload bench_timers = { "timers", MILLION, sum_below, NULL };
const BenchWorkload bench_short_runs = { "short-runs", TEN_MILLION, short_runs_expected, NULL };
const BenchWorkload bench_spans = { "spans", TEN_MILLION, spans_expected, NULL };
const BenchWorkload bench_tree = { "tree", 1 << 20, sum_below, NULL };
const BenchWorkload bench_pipeline = { "pipeline", TEN_MILLION, pipeline_expected, NULL };
const BenchWorkload bench_filter_map = { "filter-map", TEN_MILLION, filter_map_expected, NULL };
const BenchWorkload bench_heavy = { "heavy", 5000, heavy_expected, NULL };
