/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Calls GTK from tasks, with the default stack. */

#include "neighbours.h"

#include <gtk/gtk.h>

static gboolean
wait_until_mapped (GcogenCoroutine *co, GtkWidget *widget, GError **error)
{
  while (!gtk_widget_get_mapped (widget))
    if (!gcogen_sleep (co, G_TIME_SPAN_MILLISECOND, error))
      return FALSE;
  return TRUE;
}

/* The first window loads the theme and the fonts, and a layout recurses as deep as the widgets nest. */
static gboolean
show_window (GcogenCoroutine *co, gpointer data, GError **error)
{
  GtkWindow *window = GTK_WINDOW (gtk_window_new ());
  GtkWidget *label = gtk_label_new ("Hello");
  GtkWidget *child = label;
  gboolean ok;

  for (guint i = 0; i < 100; i++)
    {
      GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

      gtk_box_append (GTK_BOX (box), child);
      child = box;
    }
  gtk_window_set_child (window, child);
  gtk_window_present (window);
  ok = wait_until_mapped (co, label, error);
  gtk_window_destroy (window);
  return ok;
}

static void
test_window (void)
{
  run_task (show_window, NULL);
}

static gboolean
use_clipboard (GcogenCoroutine *co, gpointer data, GError **error)
{
  GdkClipboard *clipboard = gdk_display_get_clipboard (gdk_display_get_default ());
  g_autofree char *text = NULL;

  gdk_clipboard_set_text (clipboard, "copied");
  gdk_clipboard_read_text_async (clipboard, GCOGEN_ASYNC (co));
  text = gdk_clipboard_read_text_finish (clipboard, gcogen_await (co), error);
  g_assert_cmpstr (text, ==, "copied");
  return TRUE;
}

static void
test_await (void)
{
  run_task (use_clipboard, NULL);
}

/* The clicks all come before the first pull. */
static gboolean
count_clicks (GcogenCoroutine *co, gpointer data, GError **error)
{
  GtkWidget *button = g_object_ref_sink (gtk_button_new ());
  g_autoptr (GcogenGenerator) clicks = gcogen_from_signal (button, "clicked", 0);
  const GValue *click;
  guint n_clicks = 0;

  for (guint i = 0; i < 3; i++)
    g_signal_emit_by_name (button, "clicked");
  g_object_unref (button);
  while (gcogen_generator_next (clicks, &click, NULL, error) == GCOGEN_STATUS_READY)
    n_clicks++;
  g_assert_cmpuint (n_clicks, ==, 3);
  return TRUE;
}

static void
test_clicks (void)
{
  run_task (count_clicks, NULL);
}

static gboolean
make_labels (GcogenCoroutine *co, gpointer data, GError **error)
{
  for (guint i = 0; i < 10; i++)
    if (!gcogen_yield_take_object (co, gtk_label_new ("A row")))
      break;
  return TRUE;
}

/* A box sinks a floating reference, and so would take the generator's. */
static gboolean
pack_labels (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GtkWidget) box = g_object_ref_sink (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  g_autoptr (GcogenGenerator) labels =
    gcogen_generator_new (GTK_TYPE_LABEL, NULL, GCOGEN_FIBER (make_labels, NULL, NULL));
  const GValue *label;
  guint n_labels = 0;

  while (gcogen_generator_next (labels, &label, NULL, error) == GCOGEN_STATUS_READY)
    gtk_box_append (GTK_BOX (box), g_value_get_object (label));

  for (GtkWidget *child = gtk_widget_get_first_child (box); child != NULL;
       child = gtk_widget_get_next_sibling (child), n_labels++)
    g_assert_cmpstr (gtk_label_get_text (GTK_LABEL (child)), ==, "A row");
  g_assert_cmpuint (n_labels, ==, 10);
  return TRUE;
}

static void
test_widgets_as_elements (void)
{
  run_task (pack_labels, NULL);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gtk_init ();
  g_test_add_func ("/gtk/a-task-shows-the-first-window", test_window);
  g_test_add_func ("/gtk/a-task-awaits-the-clipboard", test_await);
  g_test_add_func ("/gtk/no-click-is-lost", test_clicks);
  g_test_add_func ("/gtk/new-widgets-are-elements", test_widgets_as_elements);
  return g_test_run ();
}
