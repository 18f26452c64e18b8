/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "baseline.hpp"

#include <bench-ints.h>

baseline::Unbuffered count_unbuffered (int n);
baseline::Ring16 count_ring16 (int n);
baseline::Ring16 repeat_span (std::span<const int> span, gsize n);
baseline::Unbuffered walk_nested (const BenchNode *node);

baseline::Unbuffered map_stage (baseline::Unbuffered source);
baseline::Unbuffered filter_stage (baseline::Unbuffered source);
baseline::Unbuffered take_stage (baseline::Unbuffered source, gsize count);

void count_to_callback (int n, void (*callback) (int value, void *data), void *data);
