/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* What both sides of a case must do, for any number of elements n. */
typedef struct
{
  const char *name;
  gsize default_n;
  guint64 (*expected) (gsize n);
  /* Optional: makes the input on disk, unless it is there, and returns its path. */
  char *(*fixture) (gsize n);
} BenchWorkload;

/* One way to do a workload. Only run() is timed, and it returns the checksum. set_up() and
 * tear_down() are optional, and surround each call of run(). */
typedef struct
{
  const char *name;
  const BenchWorkload *workload;
  guint64 (*run) (gsize n);
  void (*set_up) (gsize n);
  void (*tear_down) (void);
} BenchSide;

/* The main() of a program of sides, called as `PROGRAM SIDE [N]`. */
int bench_main (int argc, char **argv, const BenchSide *sides, gsize n_sides);

/* The path of the running side's fixture. */
const char *bench_fixture (void);

/* Reads N from the command line; @text may be NULL, for the workload's default. */
gsize bench_parse_n (const BenchWorkload *workload, const char *text);

/* A monotonic clock, in nanoseconds. */
gint64 bench_now (void);

/* The default main context is held from one poll to the next. */
void bench_start_timing_holds (void);
double bench_get_longest_hold_ms (void);

/* Prints the message and exits with status 1. */
G_NORETURN void bench_fail (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Fails if @error is set. */
void bench_check (const GError *error);

/* Fails with errno's message unless @ok. */
void bench_check_errno (gboolean ok, const char *what);

G_END_DECLS
