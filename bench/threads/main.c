/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "scheduling.h"

#include <bench-ints.h>

int
main (int argc, char **argv)
{
  static const BenchSide sides[] = {
    { "post", &bench_items, run_post },
    { "strand", &bench_items, run_strand, set_up_strand, tear_down_scheduling },
    { "timers", &bench_timers, run_timers, set_up_timers, tear_down_scheduling },
  };

  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
