/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "list-window.h"

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *row, gpointer item_type)
{
  GtkWidget *label = gtk_label_new (NULL);
  GtkExpression *item = gtk_property_expression_new (GTK_TYPE_LIST_ITEM, NULL, "item");

  gtk_expression_bind (gtk_property_expression_new (GPOINTER_TO_SIZE (item_type), item, "string"),
                       label, "label", row);
  gtk_list_item_set_child (row, label);
}

GtkWindow *
list_window_new (GListModel *list, GType item_type)
{
  GtkListItemFactory *factory;
  GtkWidget *view;
  GtkWindow *window;

  gtk_init ();
  factory = gtk_signal_list_item_factory_new ();
  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), GSIZE_TO_POINTER (item_type));
  view = gtk_list_view_new (GTK_SELECTION_MODEL (gtk_single_selection_new (list)), factory);
  window = g_object_new (GTK_TYPE_WINDOW, "default-width", 600, "default-height", 400, "child",
                         g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", view, NULL), NULL);
  gtk_window_present (window);

  while (gdk_frame_clock_get_frame_counter (gtk_widget_get_frame_clock (view)) < 1)
    g_main_context_iteration (NULL, TRUE);
  return window;
}
