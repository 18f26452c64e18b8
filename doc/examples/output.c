/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Shows the output of a command in a list, line by line as it comes. */

#include <gcogen/gcogen.h>
#include <gtk/gtk.h>

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *row)
{
  gtk_list_item_set_child (row, g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, NULL));
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *row)
{
  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (row)),
                      gcogen_item_get_string (gtk_list_item_get_item (row)));
}

static void
show_state (GcogenListModel *model, GParamSpec *pspec, GtkWindow *window)
{
  const GError *error = gcogen_list_model_get_error (model);
  g_autofree char *count =
    g_strdup_printf ("%u lines", g_list_model_get_n_items (G_LIST_MODEL (model)));

  gtk_window_set_title (window, error != NULL ? error->message : count);
}

static void
show_output (GtkWindow *window, GtkListView *view, const char *const *argv)
{
  g_autoptr (GcogenGenerator) output = gcogen_spawn (argv);
  g_autoptr (GcogenGenerator) lines = gcogen_read_lines (output, NULL, 0);
  GcogenListModel *model = gcogen_list_model_new (lines);
  g_autoptr (GtkNoSelection) rows = gtk_no_selection_new (G_LIST_MODEL (model));

  g_signal_connect_object (model, "notify", G_CALLBACK (show_state), window, 0);
  gtk_list_view_set_model (view, GTK_SELECTION_MODEL (rows));
}

int
main (int argc, char **argv)
{
  GtkListItemFactory *factory;
  GtkWidget *view;
  GtkWindow *window;

  if (argc < 2)
    {
      g_printerr ("Usage: output COMMAND [ARGUMENT...]\n");
      return 2;
    }

  gtk_init ();
  factory = gtk_signal_list_item_factory_new ();
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  view = gtk_list_view_new (NULL, factory);
  window = g_object_new (GTK_TYPE_WINDOW, "default-width", 720, "default-height", 400, "child",
                         g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL), NULL);
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);

  show_output (window, GTK_LIST_VIEW (view), (const char *const *) argv + 1);
  gtk_window_present (window);
  while (window != NULL)
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
