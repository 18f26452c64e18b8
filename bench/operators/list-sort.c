/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Random strings load into a GtkListView on screen, which shows them in the reader's order. */

#include "bench-owned.h"
#include "list-window.h"
#include "model-producers.h"

#define SPLICE_LENGTH 200

static GListModel *source;
static GListModel *shown;
static GtkWindow *window;

static void
show (GListModel *list, GType item_type, gboolean has_gtk_sort)
{
  source = shown = list;
  gtk_init ();
  if (has_gtk_sort)
    shown = G_LIST_MODEL (
      gtk_sort_list_model_new (list, GTK_SORTER (gtk_string_sorter_new (
                                       gtk_property_expression_new (item_type, NULL, "string")))));
  window = list_window_new (shown, item_type);
}

static void
set_up_store (gsize n)
{
  show (G_LIST_MODEL (g_list_store_new (GTK_TYPE_STRING_OBJECT)), GTK_TYPE_STRING_OBJECT, TRUE);
}

static void
set_up_under_gtk_sort (gsize n)
{
  show (G_LIST_MODEL (gcogen_list_model_new (NULL)), GCOGEN_TYPE_ITEM, TRUE);
}

/* The key of a default GtkStringSorter. */
static char *
make_key (const char *text)
{
  g_autofree char *folded = g_utf8_casefold (text, -1);

  return g_utf8_collate_key (folded, -1);
}

static void
get_sort_key (const GValue *value, GcogenReply *reply, gpointer data)
{
  g_autofree char *key = make_key (g_value_get_string (value));

  gcogen_reply_set_string (reply, key);
}

static void
set_up_sorted (gsize n)
{
  GcogenListModel *model = gcogen_list_model_new (NULL);

  gcogen_list_model_set_sort_key_func (model, get_sort_key, NULL, NULL);
  show (G_LIST_MODEL (model), GCOGEN_TYPE_ITEM, FALSE);
}

/* Checks the order, outside the timing. */
static void
tear_down (void)
{
  g_autofree char *last = g_strdup ("");

  for (guint i = 0; i < g_list_model_get_n_items (shown); i++)
    {
      g_autoptr (GObject) item = g_list_model_get_item (shown, i);
      g_autofree char *text = NULL;
      char *key;

      g_object_get (item, "string", &text, NULL);
      key = make_key (text);
      if (strcmp (last, key) > 0)
        bench_fail ("row %u is out of order", i);
      g_free (last);
      last = key;
    }

  gtk_window_destroy (window);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

static guint64
run_model (gsize n)
{
  GcogenListModel *model = GCOGEN_LIST_MODEL (source);
  g_autoptr (GcogenGenerator) rows = random_rows_new (0, n);

  gcogen_list_model_set_generator (model, rows);
  while (gcogen_list_model_get_loading (model))
    g_main_context_iteration (NULL, TRUE);
  bench_check (gcogen_list_model_get_error (model));
  return g_list_model_get_n_items (shown);
}

static gboolean
splice_some (gpointer n)
{
  g_autoptr (GPtrArray) batch = g_ptr_array_new_full (SPLICE_LENGTH, g_object_unref);
  guint length = g_list_model_get_n_items (source);
  char text[RANDOM_ROW_SIZE];

  while (batch->len < SPLICE_LENGTH && length + batch->len < GPOINTER_TO_SIZE (n))
    g_ptr_array_add (batch, gtk_string_object_new (random_row (length + batch->len, text)));
  g_list_store_splice (G_LIST_STORE (source), length, 0, batch->pdata, batch->len);
  return length + batch->len < GPOINTER_TO_SIZE (n);
}

static guint64
run_store (gsize n)
{
  g_idle_add (splice_some, GSIZE_TO_POINTER (n));
  while (g_list_model_get_n_items (source) < n)
    g_main_context_iteration (NULL, TRUE);
  return g_list_model_get_n_items (shown);
}

static const BenchSide sides[] = {
  { "under-gtk-sort", &bench_sorted_rows, run_model, set_up_under_gtk_sort, tear_down },
  { "sorted", &bench_sorted_rows, run_model, set_up_sorted, tear_down },
  { "store", &bench_sorted_rows, run_store, set_up_store, tear_down },
};

int
main (int argc, char **argv)
{
  return bench_main (argc, argv, sides, G_N_ELEMENTS (sides));
}
