/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the files below a folder, as one of the two loaders puts them in a list. */

#include "loader.h"

#include <locale.h>

static int exit_status = -1;

gboolean
find_files (const char *folder, FoundFunc found, gpointer user_data, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  gboolean goes_on = dir != NULL;
  const char *name;

  while (goes_on && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_DIR) && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        goes_on = find_files (path, found, user_data, error);
      else
        goes_on = found (g_file_new_for_path (path), user_data);
    }
  return goes_on;
}

static void
print_files (GListModel *files, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);
      g_autofree char *name = g_filename_display_name (g_file_peek_path (file));

      g_print ("%s\n", name);
    }
}

static void
on_done (const GError *error)
{
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  exit_status = error != NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GListModel) files = NULL;

  setlocale (LC_ALL, "");
  if (argc != 2)
    {
      g_printerr ("Usage: %s FOLDER\n", argv[0]);
      return 2;
    }

  files = load_files (argv[1], on_done);
  g_signal_connect (files, "items-changed", G_CALLBACK (print_files), NULL);
  while (exit_status < 0)
    g_main_context_iteration (NULL, TRUE);
  return exit_status;
}
