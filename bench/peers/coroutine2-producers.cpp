/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "coroutine2-producers.hpp"

/* Flattened, here and in the consumer: a return from a wrapper of the switch is mispredicted. */
[[gnu::flatten]] void
push_ints (IntCoroutine::push_type &sink, int n)
{
  for (int i = 0; i < n; i++)
    sink (i);
}

[[gnu::flatten]] void
push_tree (IntCoroutine::push_type &sink, const BenchNode *node)
{
  if (node->left != nullptr)
    push_tree (sink, node->left);
  sink (node->value);
  if (node->right != nullptr)
    push_tree (sink, node->right);
}
