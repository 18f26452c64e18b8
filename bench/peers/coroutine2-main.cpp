/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "coroutine2-producers.hpp"

namespace
{

template <typename Producer>
[[gnu::flatten]] guint64
sum (Producer producer)
{
  IntCoroutine::pull_type source (std::move (producer));
  guint64 total = 0;

  for (int value : source)
    total += value;
  return total;
}

guint64
run_ints (gsize n)
{
  return sum ([n] (IntCoroutine::push_type &sink) { push_ints (sink, int (n)); });
}

guint64
run_tree (gsize /* n */)
{
  return sum ([] (IntCoroutine::push_type &sink) { push_tree (sink, bench_tree_root ()); });
}

const BenchSide sides[] = {
  { "ints", &bench_ints, run_ints },
  { "tree", &bench_tree, run_tree, bench_tree_set_up },
};

}

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
