/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "baseline.hpp"

#include <bench-ints.h>
#include <bench-owned.h>

#include <memory>
#include <string>

struct FreeString
{
  void
  operator() (char *string) const noexcept
  {
    g_free (string);
  }
};

using OwnedString = std::unique_ptr<char, FreeString>;
using OwnedStrings = baseline::Generator<baseline::UnbufferedPromise<OwnedString>>;
using StringRing16 = baseline::Generator<baseline::RingPromise<std::string, 16>>;

baseline::Unbuffered count_unbuffered (int n);
baseline::Ring16 count_ring16 (int n);
baseline::Ring16 repeat_span (std::span<const int> span, gsize n);
baseline::Unbuffered walk_nested (const BenchNode *node);

OwnedStrings give_strings (gsize n);
StringRing16 copy_strings (gsize n);

/* Each exists for baseline::Unbuffered and baseline::Ring16. */
template <typename Generator> Generator map_stage (Generator source);
template <typename Generator> Generator filter_stage (Generator source);

baseline::Unbuffered yield_again (baseline::Unbuffered source);
baseline::Unbuffered take_stage (baseline::Unbuffered source, gsize count);

void count_to_callback (int n, void (*callback) (int value, void *data), void *data);
