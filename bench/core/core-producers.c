/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "core-producers.h"

GcogenStep
count_frame (GcogenCoroutine *co, gpointer state)
{
  Count *count = state;

  GCOGEN_BEGIN (co);
  while (count->next < count->end)
    GCOGEN_YIELD_INT (co, count->next++);
  GCOGEN_END (co);
}

GcogenStep
span_frame (GcogenCoroutine *co, gpointer state)
{
  Count *count = &((Spans *) state)->count;

  GCOGEN_BEGIN (co);
  for (; count->next < count->end; count->next += BENCH_SPAN_LENGTH)
    GCOGEN_YIELD_SPAN (co, G_TYPE_INT, ((Spans *) state)->array,
                       MIN (BENCH_SPAN_LENGTH, count->end - count->next));
  GCOGEN_END (co);
}

gboolean
count_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  int end = GPOINTER_TO_INT (user_data);

  for (int i = 0; i < end; i++)
    if (!gcogen_yield_int (co, i))
      break;
  return TRUE;
}

GcogenStep
walk_frame (GcogenCoroutine *co, gpointer state)
{
  const BenchNode *node = ((Walk *) state)->node;

  GCOGEN_BEGIN (co);
  if (node->left != NULL)
    GCOGEN_CALL (co, GCOGEN_FRAME (walk_frame, &(Walk){ node->left }, NULL));
  GCOGEN_YIELD_INT (co, node->value);
  if (node->right != NULL)
    GCOGEN_CALL (co, GCOGEN_FRAME (walk_frame, &(Walk){ node->right }, NULL));
  GCOGEN_END (co);
}

static gboolean
walk (GcogenCoroutine *co, const BenchNode *node)
{
  for (; node != NULL; node = node->right)
    if ((node->left != NULL && !walk (co, node->left)) || !gcogen_yield_int (co, node->value))
      return FALSE;
  return TRUE;
}

gboolean
walk_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  walk (co, bench_tree_root ());
  return TRUE;
}
