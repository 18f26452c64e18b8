/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Workloads whose elements are ints or work items. Unless it says otherwise, the checksum is the
 * sum of the elements, in 64 bits. */
#pragma once

#include "bench.h"

G_BEGIN_DECLS

/* The ints 0 to n - 1. */
extern const BenchWorkload bench_ints;

/* n work items or tasks; item i adds i to the checksum.
 * - post: post all of them, then run them.
 * - spawn: one task starts each, and joins it before it starts the next.
 * - strand: each of a pool's BENCH_THREADS threads posts its share to one strand: thread t posts
 *   the items t, t + BENCH_THREADS, and so on. */
extern const BenchWorkload bench_items;
#define BENCH_THREADS 2

/* Arm n timers, timer i for bench_timer_delay_ms(i), then cancel them in the same order. Each one
 * that is cancelled adds i. The timers' own storage is made in the set-up. */
extern const BenchWorkload bench_timers;

static inline int
bench_timer_delay_ms (gsize i)
{
  return 3600 * 1000 + (int) (i * 7919 % 60000);
}

/* Producers started one after another, each of which yields the ints from 0 to below
 * MIN (BENCH_SHORT_LENGTH, what is left of n). */
extern const BenchWorkload bench_short_runs;
#define BENCH_SHORT_LENGTH 100

/* One producer that yields the first MIN (BENCH_SPAN_LENGTH, what is left of n) ints of
 * bench_span_array() as a span, again and again. */
extern const BenchWorkload bench_spans;
#define BENCH_SPAN_LENGTH 256
const int *bench_span_array (void);

/* An in-order walk of a balanced tree of n nodes. Its set-up is bench_tree_set_up(). */
extern const BenchWorkload bench_tree;

typedef struct BenchNode
{
  const struct BenchNode *left;
  const struct BenchNode *right;
  int value;
} BenchNode;

void bench_tree_set_up (gsize n);
const BenchNode *bench_tree_root (void);

/* The ints from 0 to below bench_pipeline_source_length(n) are mapped and filtered, and the first
 * bench_pipeline_take(n) are kept. That draws n ints from the source, and ends it early. */
extern const BenchWorkload bench_pipeline;

static inline gsize
bench_pipeline_source_length (gsize n)
{
  return 2 * n;
}

static inline int
bench_pipeline_map (int value)
{
  return value * 3;
}

static inline gboolean
bench_pipeline_filter (int value)
{
  return (value & 3) != 0;
}

static inline gsize
bench_pipeline_take (gsize n)
{
  return n / 4 * 3;
}

/* The ints 0 to n - 1 go through bench_pipeline_filter(), and then bench_pipeline_map(). */
extern const BenchWorkload bench_filter_map;

/* The ints 0 to n - 1 go through bench_heavy_map(), which takes about 20 microseconds. The
 * checksum starts at 0 and takes each result through bench_heavy_fold(), so order counts. */
extern const BenchWorkload bench_heavy;
int bench_heavy_map (int value);

static inline guint64
bench_heavy_fold (guint64 checksum, int result)
{
  return checksum * 31 + (guint) result;
}

G_END_DECLS
