/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <bench-ints.h>
#include <boost/coroutine2/coroutine.hpp>

using IntCoroutine = boost::coroutines2::coroutine<int>;

void push_ints (IntCoroutine::push_type &sink, int n);
void push_tree (IntCoroutine::push_type &sink, const BenchNode *node);
