/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "operators-stages.h"

static gboolean
count (GcogenCoroutine *co, gpointer user_data, GError **error)
{
  int end = GPOINTER_TO_INT (user_data);

  for (int i = 0; i < end && gcogen_yield_int (co, i); i++)
    ;
  return TRUE;
}

GcogenGenerator *
count_to (gsize end)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 0, &error);

  bench_check (error);
  return gcogen_generator_new (G_TYPE_INT, ring,
                               GCOGEN_FIBER (count, GSIZE_TO_POINTER (end), NULL));
}

gboolean
light_map (gconstpointer element, gpointer result, gpointer user_data, GError **error)
{
  *(int *) result = bench_pipeline_map (*(const int *) element);
  return TRUE;
}

gboolean
light_filter (gconstpointer element, gpointer user_data, GError **error)
{
  return bench_pipeline_filter (*(const int *) element);
}

GCOGEN_DEFINE_MAP (map_inlined, light_map, G_TYPE_INT, G_TYPE_INT)
GCOGEN_DEFINE_FILTER (filter_inlined, light_filter, G_TYPE_INT)

GcogenGenerator *
map_and_filter (GcogenGenerator *ints)
{
  g_autoptr (GcogenGenerator) mapped = map_inlined (ints, NULL, NULL);

  return filter_inlined (mapped, NULL, NULL);
}

gboolean
heavy_map (gconstpointer element, gpointer result, gpointer user_data, GError **error)
{
  *(int *) result = bench_heavy_map (*(const int *) element);
  return TRUE;
}

void
light_map_value (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_int64 (reply, bench_pipeline_map (g_value_get_int (value)));
}

void
light_filter_value (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_boolean (reply, bench_pipeline_filter (g_value_get_int (value)));
}
