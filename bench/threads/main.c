/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "producing.h"
#include "scheduling.h"

#include <bench-ints.h>
#include <bench-owned.h>

int
main (int argc, char **argv)
{
  static const BenchSide sides[] = {
    { "post", &bench_items, run_post },
    { "spawn", &bench_items, run_spawn },
    { "strand", &bench_items, run_strand, set_up_strand, tear_down_scheduling },
    { "thread-ints", &bench_ints, run_thread_ints },
    { "thread-strings", &bench_strings, run_thread_strings },
    { "thread-strings-lent", &bench_strings, run_thread_strings_lent, bench_strings_set_up },
    { "timers", &bench_timers, run_timers, set_up_timers, tear_down_scheduling },
  };

  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
