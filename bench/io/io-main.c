/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-sides.h"

static const BenchSide sides[] = {
  { "echo-1", &bench_echo, io_echo_run, io_echo_set_up_one, io_echo_tear_down },
  { "echo-1000", &bench_echo, io_echo_run, io_echo_set_up_many, io_echo_tear_down },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
