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
    GCOGEN_CALL (co, GCOGEN_FRAME (walk_frame, &(Walk) { node->left }, NULL));
  GCOGEN_YIELD_INT (co, node->value);
  if (node->right != NULL)
    GCOGEN_CALL (co, GCOGEN_FRAME (walk_frame, &(Walk) { node->right }, NULL));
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

GcogenStep
delegate_frame (GcogenCoroutine *co, gpointer state)
{
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  GCOGEN_AWAIT (co, gcogen_yield_from (co, *(GcogenGenerator **) state, &error));
  if (error != NULL)
    GCOGEN_FAIL (co, error);
  GCOGEN_END (co);
}

GcogenStep
give_strings_frame (GcogenCoroutine *co, gpointer state)
{
  Count *count = state;

  GCOGEN_BEGIN (co);
  while (count->next < count->end)
    GCOGEN_YIELD_TAKE_STRING (co, bench_short_string_new (count->next++));
  GCOGEN_END (co);
}

gboolean
give_strings_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (gsize i = 0; i < GPOINTER_TO_SIZE (user_data); i++)
    if (!gcogen_yield_take_string (co, bench_short_string_new (i)))
      break;
  return TRUE;
}

gboolean
lend_strings_fiber (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  for (gsize i = 0; i < GPOINTER_TO_SIZE (user_data); i++)
    if (!gcogen_yield_string (co, bench_short_string_lend (i)))
      break;
  return TRUE;
}

static gboolean
passes (gconstpointer element, gpointer user_data, GError **error)
{
  return bench_pipeline_filter (*(const int *) element);
}

static gboolean
convert (gconstpointer element, gpointer result, gpointer user_data, GError **error)
{
  *(int *) result = bench_pipeline_map (*(const int *) element);
  return TRUE;
}

GcogenGenerator *
filter_and_map_raw (GcogenGenerator *ints)
{
  g_autoptr (GcogenGenerator) passed =
    gcogen_generator_filter_raw (ints, G_TYPE_INT, passes, NULL, NULL);

  g_object_unref (ints);
  return gcogen_generator_map_raw (passed, G_TYPE_INT, G_TYPE_INT, convert, NULL, NULL);
}

static void
value_passes (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_boolean (reply, bench_pipeline_filter (g_value_get_int (value)));
}

static void
convert_value (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_int64 (reply, bench_pipeline_map (g_value_get_int (value)));
}

GcogenGenerator *
filter_and_map_values (GcogenGenerator *ints)
{
  g_autoptr (GcogenGenerator) passed = gcogen_generator_filter (ints, value_passes, NULL, NULL);

  g_object_unref (ints);
  return gcogen_generator_map (passed, G_TYPE_INT, convert_value, NULL, NULL);
}
