/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the names in a folder, in order, whenever they change. */

#include <gcogen/gcogen.h>
#include <locale.h>

static void
print_names (GListModel *model)
{
  for (guint i = 0; i < g_list_model_get_n_items (model); i++)
    {
      g_autoptr (GcogenItem) item = g_list_model_get_item (model, i);
      const GcogenEntry *entry = g_value_get_boxed (gcogen_item_get_value (item));
      g_autofree char *name = g_filename_display_name (entry->name);

      g_print ("%s/", name);
    }
  g_print ("\n");
}

static void
get_sort_key (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  g_autofree char *name =
    g_filename_display_name (gcogen_entry_get_name (g_value_get_boxed (value)));
  g_autofree char *key = g_utf8_collate_key_for_filename (name, -1);

  gcogen_reply_set_string (reply, key);
}

static GcogenListModel *
new_folder_model (GFile *folder)
{
  g_autoptr (GcogenGenerator) watch = gcogen_watch (folder, NULL);
  GcogenListModel *model = gcogen_list_model_new (watch);

  gcogen_list_model_set_sort_key_func (model, get_sort_key, NULL, NULL);
  return model;
}

/* A watch ends only by failing, as when its folder is deleted. */
static void
show_folder (const char *path, GError **error)
{
  g_autoptr (GFile) folder = gcogen_file_new_for_path (path);
  g_autoptr (GcogenListModel) model = new_folder_model (folder);

  g_signal_connect (model, "items-changed", G_CALLBACK (print_names), NULL);
  while (gcogen_list_model_get_error (model) == NULL)
    g_main_context_iteration (NULL, TRUE);
  *error = g_error_copy (gcogen_list_model_get_error (model));
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc != 2)
    {
      g_printerr ("Usage: live-folder FOLDER\n");
      return 2;
    }

  show_folder (argv[1], &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
