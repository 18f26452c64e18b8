/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "search.h"

static void
on_search_changed (GtkEditable *entry, GcogenListModel *model)
{
  GFile *folder = g_object_get_data (G_OBJECT (entry), "folder");
  const char *text = gtk_editable_get_text (entry);
  g_autoptr (GcogenGenerator) matches = *text != '\0' ? search_matches (folder, text) : NULL;

  gcogen_list_model_set_generator (model, matches);
}

static void
show_status (GcogenListModel *model, GParamSpec *pspec, GtkLabel *label)
{
  const GError *error = gcogen_list_model_get_error (model);
  guint count = g_list_model_get_n_items (G_LIST_MODEL (model));
  gboolean has_more = !gcogen_list_model_get_done (model);
  g_autofree char *text = g_strdup_printf ("%u%s %s", count, has_more && count > 0 ? "+" : "",
                                           count == 1 && !has_more ? "match" : "matches");

  if (error != NULL)
    gtk_label_set_text (label, error->message);
  else
    gtk_label_set_text (label, gcogen_list_model_get_generator (model) != NULL ? text : "");
}

static GtkWidget *
add_label (GtkWidget *box, PangoEllipsizeMode ellipsize, const char *style)
{
  GtkWidget *label = gtk_label_new (NULL);

  gtk_label_set_xalign (GTK_LABEL (label), 0);
  gtk_label_set_single_line_mode (GTK_LABEL (label), TRUE);
  gtk_label_set_ellipsize (GTK_LABEL (label), ellipsize);
  gtk_widget_add_css_class (label, style);
  gtk_box_append (GTK_BOX (box), label);
  return label;
}

static void
set_up_row (GtkListItemFactory *factory, GtkListItem *row)
{
  GtkWidget *box =
    g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2,
                  "margin-start", 12, "margin-end", 12, "margin-top", 5, "margin-bottom", 5, NULL);

  add_label (box, PANGO_ELLIPSIZE_START, "dim-label");
  add_label (box, PANGO_ELLIPSIZE_END, "monospace");
  gtk_list_item_set_child (row, box);
}

static void
highlight (PangoAttrList *list, PangoAttribute *attribute, const Match *match)
{
  attribute->start_index = match->start;
  attribute->end_index = match->end;
  pango_attr_list_insert (list, attribute);
}

/* Attributes mark the match, so that no name or line is ever read as markup. */
static void
bind_row (GtkListItemFactory *factory, GtkListItem *row)
{
  const Match *match = g_value_get_boxed (gcogen_item_get_value (gtk_list_item_get_item (row)));
  GtkWidget *box = gtk_list_item_get_child (row);
  GtkLabel *line = GTK_LABEL (gtk_widget_get_last_child (box));
  PangoAttrList *attributes = pango_attr_list_new ();

  highlight (attributes, pango_attr_background_new (0xf9f9, 0xf0f0, 0x6b6b), match);
  highlight (attributes, pango_attr_foreground_new (0, 0, 0), match);
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)), match->place);
  gtk_label_set_text (line, match->line);
  gtk_label_set_attributes (line, attributes);
  pango_attr_list_unref (attributes);
}

static GtkWidget *
new_list (GcogenListModel *model)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkNoSelection *selection = gtk_no_selection_new (g_object_ref (G_LIST_MODEL (model)));
  GtkWidget *list = gtk_list_view_new (GTK_SELECTION_MODEL (selection), factory);

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), NULL);
  gtk_list_view_set_show_separators (GTK_LIST_VIEW (list), TRUE);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "vexpand", TRUE, NULL);
}

static GtkWidget *
new_status (GcogenListModel *model)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 8, "margin-start", 6, NULL);
  GtkWidget *label = add_label (box, PANGO_ELLIPSIZE_MIDDLE, "heading");
  GtkWidget *spinner = gtk_spinner_new ();
  GtkWidget *bar = gtk_action_bar_new ();

  g_object_bind_property (model, "loading", spinner, "spinning", G_BINDING_SYNC_CREATE);
  g_signal_connect_object (model, "notify", G_CALLBACK (show_status), label, 0);
  gtk_box_append (GTK_BOX (box), spinner);
  gtk_action_bar_pack_start (GTK_ACTION_BAR (bar), box);
  return bar;
}

GtkWidget *
search_window_new (GFile *folder)
{
  /* With pages, a letter that is on every line costs no more than the rows that are looked at. */
  g_autoptr (GcogenListModel) model =
    g_object_new (GCOGEN_TYPE_LIST_MODEL, "page-size", 10000, NULL);
  GtkWidget *entry = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search in files",
                                   "width-request", 340, NULL);
  GtkWidget *header = g_object_new (GTK_TYPE_HEADER_BAR, "title-widget", entry, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *window = g_object_new (GTK_TYPE_WINDOW, "title", "Search", "default-width", 720,
                                    "default-height", 403, "titlebar", header, "child", box, NULL);

  g_object_set_data_full (G_OBJECT (entry), "folder", g_object_ref (folder), g_object_unref);
  g_signal_connect_object (entry, "search-changed", G_CALLBACK (on_search_changed), model, 0);

  gtk_box_append (GTK_BOX (box), new_list (model));
  gtk_box_append (GTK_BOX (box), new_status (model));
  gtk_window_set_focus (GTK_WINDOW (window), entry);
  return window;
}
