/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "search.h"

#define MAX_MATCHES 1000

static char *
describe_place (const Match *match)
{
  return match->number > 0 ? g_strdup_printf ("%s:%u", match->path, match->number)
                           : g_strdup (match->path);
}

static void
get_place (const GValue *value, GcogenReply *reply, gpointer data)
{
  g_autofree char *place = describe_place (g_value_get_boxed (value));

  gcogen_reply_set_string (reply, place);
}

static int
compare_matches (const GValue *first, const GValue *second, gpointer data)
{
  const Match *a = g_value_get_boxed (first);
  const Match *b = g_value_get_boxed (second);
  int order = a->rank != b->rank ? (int) a->rank - (int) b->rank : strcmp (a->path, b->path);

  return order != 0 ? order : (int) a->number - (int) b->number;
}

static void
have_same_text (const GValue *first, const GValue *second, GcogenReply *reply, gpointer data)
{
  const Match *a = g_value_get_boxed (first);
  const Match *b = g_value_get_boxed (second);

  gcogen_reply_set_boolean (reply, g_str_equal (a->text, b->text));
}

/* The pattern stays on its results, for the rows to mark. */
static void
find_matches (const GValue *query, GcogenReply *reply, gpointer folder)
{
  const char *text = g_value_get_string (query);
  g_autoptr (GError) error = NULL;
  g_autoptr (GRegex) pattern = g_regex_new (text, G_REGEX_CASELESS | G_REGEX_OPTIMIZE, 0, &error);
  g_autoptr (GcogenGenerator) matches = NULL;

  if (pattern != NULL && *text != '\0')
    {
      matches = search_matches (folder, pattern);
      g_object_set_data_full (G_OBJECT (matches), "pattern", g_regex_ref (pattern),
                              (GDestroyNotify) g_regex_unref);
    }

  if (error != NULL)
    gcogen_reply_fail (reply, error);
  else
    gcogen_reply_set_object (reply, matches);
}

static GcogenListModel *
new_model (GtkWidget *entry, GFile *folder)
{
  GcogenListModel *model = gcogen_list_model_new (NULL);
  g_autoptr (GcogenGenerator) queries =
    GCOGEN_CHAIN (gcogen_from_property (entry, "text"),
                  GCOGEN_THEN (gcogen_generator_debounce, 100 * G_TIME_SPAN_MILLISECOND));

  gcogen_list_model_set_key_func (model, get_place, NULL, NULL);
  gcogen_list_model_set_equal_func (model, have_same_text, NULL, NULL);
  gcogen_list_model_set_compare_func (model, compare_matches, NULL, NULL);
  gcogen_list_model_set_max_items (model, MAX_MATCHES);
  gcogen_list_model_search (model, queries, find_matches, g_object_ref (folder), g_object_unref);
  return model;
}

static void
show_status (GcogenListModel *model, GParamSpec *pspec, GtkLabel *label)
{
  const GError *error = gcogen_list_model_get_error (model);
  guint count = g_list_model_get_n_items (G_LIST_MODEL (model));
  g_autofree char *text = g_strdup_printf ("%s%u %s", count == MAX_MATCHES ? "The best " : "",
                                           count, count == 1 ? "match" : "matches");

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
add_mark (PangoAttrList *list, PangoAttribute *attribute, int start, int end)
{
  attribute->start_index = start;
  attribute->end_index = end;
  pango_attr_list_insert (list, attribute);
}

/* Attributes mark the match, so that no name or line is ever read as markup. */
static void
mark_match (GcogenListModel *model, GParamSpec *pspec, GtkLabel *label)
{
  GcogenGenerator *matches = gcogen_list_model_get_generator (model);
  GRegex *pattern = matches != NULL ? g_object_get_data (G_OBJECT (matches), "pattern") : NULL;
  PangoAttrList *attributes = pango_attr_list_new ();
  g_autoptr (GMatchInfo) info = NULL;
  int start;
  int end;

  if (pattern != NULL && g_regex_match (pattern, gtk_label_get_text (label), 0, &info))
    {
      g_match_info_fetch_pos (info, 0, &start, &end);
      add_mark (attributes, pango_attr_background_new (0xf9f9, 0xf0f0, 0x6b6b), start, end);
      add_mark (attributes, pango_attr_foreground_new (0, 0, 0), start, end);
    }
  gtk_label_set_attributes (label, attributes);
  pango_attr_list_unref (attributes);
}

/* A row that the next query finds too is not bound again, so it follows the query by itself. */
static void
set_up_row (GtkListItemFactory *factory, GtkListItem *row, GcogenListModel *model)
{
  GtkWidget *box =
    g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 2,
                  "margin-start", 12, "margin-end", 12, "margin-top", 5, "margin-bottom", 5, NULL);

  add_label (box, PANGO_ELLIPSIZE_START, "dim-label");
  g_signal_connect_object (model, "notify::generator", G_CALLBACK (mark_match),
                           add_label (box, PANGO_ELLIPSIZE_END, "monospace"), 0);
  gtk_list_item_set_child (row, box);
}

static void
bind_row (GtkListItemFactory *factory, GtkListItem *row, GcogenListModel *model)
{
  const Match *match = g_value_get_boxed (gcogen_item_get_value (gtk_list_item_get_item (row)));
  GtkWidget *box = gtk_list_item_get_child (row);
  GtkLabel *text = GTK_LABEL (gtk_widget_get_last_child (box));
  g_autofree char *place = describe_place (match);

  gtk_label_set_text (GTK_LABEL (gtk_widget_get_first_child (box)), place);
  gtk_label_set_text (text, match->text);
  mark_match (model, NULL, text);
}

/* A view holds on to one of the rows that it shows, and would leave better ones out of sight above. */
static void
stay_at_top (GListModel *model, guint position, guint n_removed, guint n_added, GtkWidget *list)
{
  if (n_added > 0
      && gtk_adjustment_get_value (gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (list))) == 0)
    gtk_widget_activate_action (list, "list.scroll-to-item", "u", 0);
}

static GtkWidget *
new_list (GcogenListModel *model)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  GtkSelectionModel *selection =
    g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", model, NULL);
  GtkWidget *list = gtk_list_view_new (selection, factory);

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_row), model);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_row), model);
  g_signal_connect_object (model, "items-changed", G_CALLBACK (stay_at_top), list, G_CONNECT_AFTER);
  gtk_list_view_set_show_separators (GTK_LIST_VIEW (list), TRUE);
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, "vexpand", TRUE, NULL);
}

static GtkWidget *
new_status (GcogenListModel *model)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "margin-start", 8, NULL);
  GtkWidget *label = add_label (box, PANGO_ELLIPSIZE_MIDDLE, "heading");
  GtkWidget *spinner = gtk_spinner_new ();

  g_object_bind_property (model, "loading", spinner, "spinning", G_BINDING_SYNC_CREATE);
  g_signal_connect_object (model, "notify", G_CALLBACK (show_status), label, 0);
  gtk_box_append (GTK_BOX (box), spinner);
  gtk_widget_add_css_class (box, "toolbar");
  return box;
}

GtkWidget *
search_window_new (GFile *folder)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text",
                                   "Search names and contents", "width-request", 340, NULL);
  g_autoptr (GcogenListModel) model = new_model (entry, folder);
  GtkWidget *header = g_object_new (GTK_TYPE_HEADER_BAR, "title-widget", entry, NULL);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *window = g_object_new (GTK_TYPE_WINDOW, "title", "Search", "default-width", 720,
                                    "default-height", 403, "titlebar", header, "child", box, NULL);

  /* Escape stops a search, and keeps what it has found. */
  g_signal_connect_object (entry, "stop-search", G_CALLBACK (gcogen_list_model_stop), model,
                           G_CONNECT_SWAPPED);

  gtk_box_append (GTK_BOX (box), new_list (model));
  gtk_box_append (GTK_BOX (box), gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
  gtk_box_append (GTK_BOX (box), new_status (model));
  gtk_window_set_focus (GTK_WINDOW (window), entry);
  return window;
}
