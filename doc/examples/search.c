/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A window that searches the files of a folder for a regular expression, as you type. */

#include "search.h"

int
main (int argc, char **argv)
{
  g_autoptr (GFile) folder = NULL;
  GtkWidget *window;

  if (argc > 2 || (argc == 2 && argv[1][0] == '-'))
    {
      g_printerr ("Usage: search [FOLDER]\n");
      return 2;
    }

  gtk_init ();
  folder = g_file_new_for_commandline_arg (argc == 2 ? argv[1] : ".");
  window = search_window_new (folder);
  g_object_add_weak_pointer (G_OBJECT (window), (gpointer *) &window);
  gtk_window_present (GTK_WINDOW (window));
  while (window != NULL)
    g_main_context_iteration (NULL, TRUE);
  return 0;
}
