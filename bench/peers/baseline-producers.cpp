/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "baseline-producers.hpp"

using baseline::Ring16;
using baseline::Unbuffered;

Unbuffered
count_unbuffered (int n)
{
  for (int i = 0; i < n; i++)
    co_yield i;
}

Ring16
count_ring16 (int n)
{
  for (int i = 0; i < n; i++)
    co_yield i;
}

Ring16
repeat_span (std::span<const int> span, gsize n)
{
  for (gsize done = 0; done < n; done += span.size ())
    co_yield span.first (std::min (span.size (), n - done));
}

Unbuffered
walk_nested (const BenchNode *node)
{
  if (node->left != nullptr)
    for (auto left = walk_nested (node->left); auto value = co_await left ();)
      co_yield *value;
  co_yield node->value;
  if (node->right != nullptr)
    for (auto right = walk_nested (node->right); auto value = co_await right ();)
      co_yield *value;
}

OwnedStrings
give_strings (gsize n)
{
  for (gsize i = 0; i < n; i++)
    co_yield OwnedString (bench_short_string_new (i));
}

StringRing16
copy_strings (gsize n)
{
  for (gsize i = 0; i < n; i++)
    co_yield std::string (bench_short_string_lend (i));
}

template <typename Generator>
Generator
map_stage (Generator source)
{
  while (auto value = co_await source ())
    co_yield bench_pipeline_map (*value);
}

template <typename Generator>
Generator
filter_stage (Generator source)
{
  while (auto value = co_await source ())
    if (bench_pipeline_filter (*value))
      co_yield *value;
}

template Unbuffered map_stage (Unbuffered);
template Ring16 map_stage (Ring16);
template Unbuffered filter_stage (Unbuffered);
template Ring16 filter_stage (Ring16);

Unbuffered
yield_again (Unbuffered source)
{
  while (auto value = co_await source ())
    co_yield *value;
}

Unbuffered
take_stage (Unbuffered source, gsize count)
{
  for (; count > 0; count--)
    {
      auto value = co_await source ();

      if (!value)
        break;
      co_yield *value;
    }
}

void
count_to_callback (int n, void (*callback) (int value, void *data), void *data)
{
  for (int i = 0; i < n; i++)
    callback (i, data);
}
