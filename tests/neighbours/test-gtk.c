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

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  gtk_init ();
  g_test_add_func ("/gtk/a-task-shows-the-first-window", test_window);
  g_test_add_func ("/gtk/a-task-awaits-the-clipboard", test_await);
  return g_test_run ();
}
