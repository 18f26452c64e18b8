/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the driver a workload's size, checksum and fixture, so that each is defined once. */
#include "bench-echo.h"
#include "bench-files.h"
#include "bench-ints.h"
#include "bench-owned.h"

static const BenchWorkload *const workloads[] = {
  &bench_ints,          &bench_items, &bench_timers,   &bench_short_runs,
  &bench_spans,         &bench_tree,  &bench_pipeline, &bench_filter_map,
  &bench_short_strings, &bench_heavy, &bench_strings,  &bench_objects,
  &bench_sorted_rows,   &bench_lines, &bench_records,  &bench_foreign_lines,
  &bench_small_files,   &bench_walk,  &bench_echo,     &bench_words,
};

int
main (int argc, char **argv)
{
  if (argc != 2 && argc != 3)
    bench_fail ("Usage: %s WORKLOAD [N]", argv[0]);

  for (gsize i = 0; i < G_N_ELEMENTS (workloads); i++)
    if (g_str_equal (argv[1], workloads[i]->name))
      {
        const BenchWorkload *workload = workloads[i];
        gsize n = bench_parse_n (workload, argv[2]);
        g_autofree char *path = workload->fixture != NULL ? workload->fixture (n) : g_strdup ("");

        g_print ("%" G_GSIZE_FORMAT "\t%" G_GUINT64_FORMAT "\t%s\n", n, workload->expected (n),
                 path);
        return 0;
      }
  bench_fail ("There is no workload named '%s'.", argv[1]);
}
