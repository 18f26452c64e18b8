/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A million rows load into a GtkListView on screen, and are replaced, as they come, sorted, and sorted
 * with keys. Each turn of the main loop is timed. */

#include "bench.h"
#include "list-window.h"
#include "model-producers.h"
#include "turns.h"

#define N_ROWS 1000000

static void
get_text (const GValue *value, GcogenReply *reply, gpointer data)
{
  gcogen_reply_set_value (reply, value);
}

static void
load (GcogenListModel *model, const char *kind, const char *phase, gsize first)
{
  g_autoptr (GcogenGenerator) rows = random_rows_new (first, first + N_ROWS);
  g_autofree char *name = g_strdup_printf ("%s-%s", kind, phase);
  GListModel *list = G_LIST_MODEL (model);
  Turns turns;

  turns_start (&turns);
  gcogen_list_model_replace (model, rows);
  while (g_list_model_get_n_items (list) == 0 && gcogen_list_model_get_loading (model))
    turns_take (&turns);
  if (first == 0)
    g_print ("%s-first-row\t%.2f\tms\n", kind, (double) (bench_now () - turns.start) / 1e6);

  while (gcogen_list_model_get_loading (model))
    turns_take (&turns);
  turns_finish (&turns, name);
  if (g_list_model_get_n_items (list) != N_ROWS)
    bench_fail ("the list has %u rows", g_list_model_get_n_items (list));
}

int
main (int argc, char **argv)
{
  const char *kind = argc == 2 ? argv[1] : "";
  gboolean has_keys = g_str_equal (kind, "keyed");
  gboolean is_sorted = has_keys || g_str_equal (kind, "sorted");
  GcogenListModel *model;
  GtkWindow *window;

  if (!is_sorted && !g_str_equal (kind, "plain"))
    bench_fail ("usage: list-view plain|sorted|keyed");

  model = gcogen_list_model_new (NULL);
  gcogen_list_model_set_key_func (model, has_keys ? get_text : NULL, NULL, NULL);
  gcogen_list_model_set_sort_key_func (model, is_sorted ? get_text : NULL, NULL, NULL);
  window = list_window_new (G_LIST_MODEL (model), GCOGEN_TYPE_ITEM);

  /* Half of the rows are in both loads. */
  load (model, kind, "load", 0);
  load (model, kind, "replace", N_ROWS / 2);
  gtk_window_destroy (window);
  return 0;
}
