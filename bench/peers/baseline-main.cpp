/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "baseline-producers.hpp"

namespace
{

int
checksum (int value)
{
  return value;
}

guint64
checksum (const OwnedString &string)
{
  return bench_string_checksum (string.get ());
}

guint64
checksum (const std::string &string)
{
  return bench_string_checksum (string.c_str ());
}

template <typename Generator>
baseline::Task<guint64>
sum (Generator generator)
{
  guint64 total = 0;

  while (auto value = co_await generator ())
    total += checksum (*value);
  co_return total;
}

template <auto Count>
baseline::Task<guint64>
sum_short_runs (gsize n)
{
  guint64 total = 0;

  for (gsize done = 0; done < n; done += BENCH_SHORT_LENGTH)
    {
      auto generator = Count (int (MIN (BENCH_SHORT_LENGTH, n - done)));

      while (auto value = co_await generator ())
        total += *value;
    }
  co_return total;
}

template <auto Count>
guint64
run_long (gsize n)
{
  return sum (Count (int (n))).run ();
}

template <auto Count>
guint64
run_short (gsize n)
{
  return sum_short_runs<Count> (n).run ();
}

guint64
run_span (gsize n)
{
  return sum (repeat_span ({ bench_span_array (), BENCH_SPAN_LENGTH }, n)).run ();
}

guint64
run_tree (gsize /* n */)
{
  return sum (walk_nested (bench_tree_root ())).run ();
}

guint64
run_pipeline (gsize n)
{
  auto mapped = map_stage (count_unbuffered (int (bench_pipeline_source_length (n))));

  return sum (take_stage (filter_stage (std::move (mapped)), bench_pipeline_take (n))).run ();
}

template <auto Count>
guint64
run_filter_map (gsize n)
{
  return sum (map_stage (filter_stage (Count (int (n))))).run ();
}

guint64
run_delegate (gsize n)
{
  return sum (yield_again (count_unbuffered (int (n)))).run ();
}

void
add (int value, void *total)
{
  *static_cast<guint64 *> (total) += value;
}

guint64
run_callback (gsize n)
{
  guint64 total = 0;

  count_to_callback (int (n), add, &total);
  return total;
}

const BenchSide sides[] = {
  { "callback", &bench_ints, run_callback },
  { "unbuffered", &bench_ints, run_long<count_unbuffered> },
  { "ring16", &bench_ints, run_long<count_ring16> },
  { "short-unbuffered", &bench_short_runs, run_short<count_unbuffered> },
  { "short-ring16", &bench_short_runs, run_short<count_ring16> },
  { "span", &bench_spans, run_span },
  { "tree", &bench_tree, run_tree, bench_tree_set_up },
  { "pipeline", &bench_pipeline, run_pipeline },
  { "filter-map-unbuffered", &bench_filter_map, run_filter_map<count_unbuffered> },
  { "filter-map-ring16", &bench_filter_map, run_filter_map<count_ring16> },
  { "delegate", &bench_ints, run_delegate },
  { "strings-taken", &bench_short_strings, run_long<give_strings>, bench_strings_set_up },
  { "strings-ring16", &bench_short_strings, run_long<copy_strings>, bench_strings_set_up },
};

}

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
