/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs GTK on a virtual screen: the search example, and a plain view of an endless generator. */

#include "lists.h"
#include "search.h"

#include <glib/gstdio.h>

#define ODD_NAME "<b>a&amp;\n<i.txt"

typedef struct
{
  GtkWidget *window;
  GtkEditable *entry;
  GtkLabel *status;
  GtkSpinner *spinner;
  GtkListView *list;
  GtkSingleSelection *selection;
  GcogenListModel *model;
} Window;

static void
collect (GtkWidget *widget, GType type, GPtrArray *found)
{
  if (G_TYPE_CHECK_INSTANCE_TYPE (widget, type))
    g_ptr_array_add (found, widget);
  for (widget = gtk_widget_get_first_child (widget); widget != NULL;
       widget = gtk_widget_get_next_sibling (widget))
    collect (widget, type, found);
}

static gpointer
find (GtkWidget *root, GType type)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new ();

  collect (root, type, found);
  g_assert_cmpuint (found->len, ==, 1);
  return found->pdata[0];
}

static void
open_window (Window *self, const char *path)
{
  g_autoptr (GFile) folder = g_file_new_for_path (path);

  self->window = search_window_new (folder);
  self->entry = find (self->window, GTK_TYPE_SEARCH_ENTRY);
  self->spinner = find (self->window, GTK_TYPE_SPINNER);
  self->status = GTK_LABEL (gtk_widget_get_prev_sibling (GTK_WIDGET (self->spinner)));
  self->list = find (self->window, GTK_TYPE_LIST_VIEW);
  self->selection = GTK_SINGLE_SELECTION (gtk_list_view_get_model (self->list));
  self->model = GCOGEN_LIST_MODEL (gtk_single_selection_get_model (self->selection));
  gtk_window_present (GTK_WINDOW (self->window));
}

static void
close_window (Window *self)
{
  g_object_add_weak_pointer (G_OBJECT (self->model), (gpointer *) &self->model);
  gtk_window_destroy (GTK_WINDOW (self->window));
  while (self->model != NULL)
    g_main_context_iteration (NULL, TRUE);
}

static void
xdotool (const char *arguments)
{
  g_autofree char *command = g_strconcat ("xdotool ", arguments, NULL);
  g_autoptr (GError) error = NULL;
  int status;

  if (g_spawn_command_line_sync (command, NULL, NULL, &status, &error))
    g_spawn_check_wait_status (status, &error);
  g_assert_no_error (error);
}

static void
wait_for_status (Window *self, const char *status)
{
  g_test_message ("waiting for “%s”", status);
  while (!g_str_equal (gtk_label_get_text (self->status), status)
         || gcogen_list_model_get_loading (self->model))
    g_main_context_iteration (NULL, TRUE);
}

static void
search_for (Window *self, const char *text)
{
  g_autoptr (GObject) old = NULL;

  g_object_get (self->model, "generator", &old, NULL);
  gtk_editable_set_text (self->entry, text);
  while ((GObject *) gcogen_list_model_get_generator (self->model) == old)
    g_main_context_iteration (NULL, TRUE);
}

static const Match *
get_match (Window *self, guint position)
{
  g_autoptr (GcogenItem) item = g_list_model_get_item (G_LIST_MODEL (self->model), position);

  return g_value_get_boxed (gcogen_item_get_value (item));
}

static void
assert_not_blank (GListModel *list)
{
  g_assert_cmpuint (g_list_model_get_n_items (list), >, 0);
}

/* Asserts that a row shows @place and @line, with @text marked. */
static void
assert_row (Window *self, const char *place, const char *line, const char *text)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  PangoAttribute *mark;
  GSList *attributes;
  guint i = 0;

  collect (GTK_WIDGET (self->list), GTK_TYPE_LABEL, labels);
  while (i < labels->len && !g_str_equal (gtk_label_get_text (labels->pdata[i]), place))
    i += 2;
  g_assert_cmpuint (i + 1, <, labels->len);
  g_assert_cmpstr (gtk_label_get_text (labels->pdata[i + 1]), ==, line);

  attributes = pango_attr_list_get_attributes (gtk_label_get_attributes (labels->pdata[i + 1]));
  mark = attributes->data;
  g_assert_cmpmem (line + mark->start_index, mark->end_index - mark->start_index, text,
                   strlen (text));
  g_slist_free_full (attributes, (GDestroyNotify) pango_attribute_destroy);
}

/* The test's own folder, which GLib removes. */
static const char *
get_folder (void)
{
  return g_get_user_data_dir ();
}

static void
add_file (const char *name, const char *contents, gssize length)
{
  g_autofree char *path = g_build_filename (get_folder (), name, NULL);
  g_autofree char *folder = g_path_get_dirname (path);

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (g_file_set_contents (path, contents, length, NULL));
}

static void
test_typing (void)
{
  g_autoptr (GObject) selected = NULL;
  gulong handler;
  Window window;

  add_file ("plain.txt", "hay\n  a needle\nhay\nneed", -1);
  add_file ("deep/er/windows.txt", "\xef\xbb\xbfneedle\r\nhay\r\n", -1);
  add_file (ODD_NAME, "<u>needle</u> &lt;\n", -1);
  add_file ("latin\xe9.txt", "\xe9\xe9 needle \xff\n", -1);
  add_file ("binary", "\0needle\nneedle\n", 15);
  open_window (&window, get_folder ());
  while (!gtk_widget_get_mapped (window.window))
    g_main_context_iteration (NULL, TRUE);
  gdk_display_sync (gdk_display_get_default ());

  xdotool ("search --sync --onlyvisible --name ^Search$ windowfocus --sync");
  xdotool ("type need");
  while (!g_str_equal (gtk_editable_get_text (window.entry), "need"))
    g_main_context_iteration (NULL, TRUE);
  wait_for_status (&window, "5 matches");
  assert_row (&window, "plain.txt:4", "need", "need");

  /* The one whole word ranks first. */
  g_assert_cmpuint (get_match (&window, 0)->number, ==, 4);
  gtk_single_selection_set_selected (window.selection, 1);
  selected = g_object_ref (gtk_single_selection_get_selected_item (window.selection));
  handler = g_signal_connect (window.model, "items-changed", G_CALLBACK (assert_not_blank), NULL);

  xdotool ("type l");
  wait_for_status (&window, "4 matches");
  g_assert_true (gtk_single_selection_get_selected_item (window.selection) == selected);
  assert_row (&window, "plain.txt:2", "a needle", "needl");

  xdotool ("type (");
  while (gcogen_list_model_get_error (window.model) == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (gcogen_list_model_get_error (window.model)->domain == G_REGEX_ERROR);
  g_assert_cmpuint (count_items (window.model), ==, 4);

  xdotool ("type e)");
  wait_for_status (&window, "4 matches");
  g_assert_cmpuint (count_items (window.model), ==, 4);
  g_assert_false (gtk_spinner_get_spinning (window.spinner));
  assert_row (&window, "plain.txt:2", "a needle", "needle");
  assert_row (&window, "deep/er/windows.txt:1", "needle", "needle");
  assert_row (&window, ODD_NAME ":1", "<u>needle</u> &lt;", "needle");
  assert_row (&window, "latin\uFFFD.txt:1", "\uFFFD\uFFFD needle \uFFFD", "needle");

  gtk_editable_set_text (window.entry, "</u> &");
  wait_for_status (&window, "1 match");
  assert_row (&window, ODD_NAME ":1", "<u>needle</u> &lt;", "</u> &");

  /* Names come before lines. */
  gtk_editable_set_text (window.entry, "windows|hay");
  wait_for_status (&window, "4 matches");
  assert_row (&window, "deep/er/windows.txt", "windows.txt", "windows");
  g_assert_cmpuint (get_match (&window, 0)->number, ==, 0);

  g_signal_handler_disconnect (window.model, handler);
  gtk_editable_set_text (window.entry, "");
  wait_for_status (&window, "");
  g_assert_cmpuint (count_items (window.model), ==, 0);
  close_window (&window);
}

static void
test_replacing (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  Window window;

  for (int i = 0; i < 5000; i++)
    g_string_append (text, "hay\n");
  g_string_append_printf (text, "%*s needle %*s\n", 100000, "x", 100000, "y");
  for (int i = 0; i < 100; i++)
    g_string_append (text, "中");
  g_string_append (text, " pin");
  add_file ("big.txt", text->str, -1);
  open_window (&window, get_folder ());

  search_for (&window, "ha");
  g_assert_true (gtk_spinner_get_spinning (window.spinner));
  g_signal_emit_by_name (window.entry, "stop-search");
  g_assert_false (gtk_spinner_get_spinning (window.spinner));
  g_assert_no_error (gcogen_list_model_get_error (window.model));

  search_for (&window, "hay");
  wait_for_status (&window, "The best 1000 matches");
  g_assert_cmpuint (get_match (&window, 999)->number, ==, 1000);

  gtk_editable_set_text (window.entry, "needle");
  wait_for_status (&window, "1 match");
  assert_row (&window, "big.txt:5001", "x needle", "needle");

  search_for (&window, "pin");
  wait_for_status (&window, "1 match");
  assert_row (&window, "big.txt:5002", "…中中中中中中中中中中中中中中中中中中中 pin", "pin");

  /* The window is closed in the middle of a search. */
  gtk_editable_set_text (window.entry, "h");
  while (count_items (window.model) < 2)
    g_main_context_iteration (NULL, TRUE);
  close_window (&window);
}

static void
test_missing_folder (void)
{
  g_autofree char *path = g_build_filename (get_folder (), "<missing>", NULL);
  Window window;

  open_window (&window, path);
  search_for (&window, "a");
  run_until_done (window.model);
  g_assert_error (gcogen_list_model_get_error (window.model), G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_nonnull (strstr (gtk_label_get_text (window.status), "<missing>"));
  close_window (&window);
}

static void
test_endless_view (void)
{
  static const char row[] = "<interface><template class='GtkListItem'><property name='child'>"
                            "<object class='GtkLabel'><binding name='label'>"
                            "<lookup name='string' type='GcogenItem'>"
                            "<lookup name='item'>GtkListItem</lookup></lookup>"
                            "</binding></object></property></template></interface>";
  g_autoptr (GBytes) bytes = g_bytes_new_static (row, sizeof row - 1);
  g_autoptr (GcogenGenerator) numbers = gcogen_range (0, G_MAXINT64, 1);
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  GcogenListModel *model =
    g_object_new (GCOGEN_TYPE_LIST_MODEL, "generator", numbers, "page-size", 1000, NULL);
  GtkWidget *list =
    gtk_list_view_new (GTK_SELECTION_MODEL (gtk_no_selection_new (G_LIST_MODEL (model))),
                       gtk_builder_list_item_factory_new_from_bytes (NULL, bytes));
  GtkWidget *scroller = g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", list, NULL);
  GtkWindow *window = g_object_new (GTK_TYPE_WINDOW, "child", scroller, NULL);
  GtkAdjustment *scroll = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (list));

  gtk_window_present (window);
  while (gcogen_list_model_get_loading (model) || gtk_adjustment_get_upper (scroll) < 10000)
    g_main_context_iteration (NULL, TRUE);
  run_until_idle ();
  g_assert_cmpuint (count_items (model), ==, 1000);
  collect (list, GTK_TYPE_LABEL, labels);
  g_assert_cmpstr (gtk_label_get_text (labels->pdata[7]), ==, "7");

  gtk_adjustment_set_value (scroll, gtk_adjustment_get_upper (scroll));
  while (count_items (model) < 2000)
    g_main_context_iteration (NULL, TRUE);
  run_until_idle ();
  g_assert_cmpuint (count_items (model), ==, 2000);
  gtk_window_destroy (window);
}

int
main (int argc, char **argv)
{
  gtk_init ();
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/search/typing-shows-matches-as-text", test_typing);
  g_test_add_func ("/search/a-keystroke-replaces-the-search", test_replacing);
  g_test_add_func ("/search/reports-a-missing-folder", test_missing_folder);
  g_test_add_func ("/view/scrolls-an-endless-generator", test_endless_view);
  return g_test_run ();
}
