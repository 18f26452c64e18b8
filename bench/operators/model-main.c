/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "bench-owned.h"
#include "model-producers.h"

static GcogenListModel *model;

static guint64
run_list_model (gsize n)
{
  g_autoptr (GcogenGenerator) objects = objects_new (bench_objects_array (), n);
  guint64 count = 0;

  model = gcogen_list_model_new (objects);
  bench_objects_listen (G_LIST_MODEL (model), &count);
  while (gcogen_list_model_get_loading (model))
    g_main_context_iteration (NULL, TRUE);
  bench_check (gcogen_list_model_get_error (model));
  return count;
}

static void
tear_down_list_model (void)
{
  g_clear_object (&model);
}

static const BenchSide sides[] = {
  { "list-model", &bench_objects, run_list_model, bench_objects_set_up, tear_down_list_model },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
