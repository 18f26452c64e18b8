/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Finds module files and opens them. */

#include "config.h"

#include <gcogen/base/gcogen-plugin-module-private.h>
#include <gcogen/base/gcogen-quark-private.h>
#include <glib/gi18n-lib.h>
#include <gmodule.h>
#include <stdlib.h>

/**
 * gcogen_plugin_error_quark:
 *
 * Gets the quark of #GCOGEN_PLUGIN_ERROR.
 *
 * Returns: the error domain
 *
 * Since: 1.0
 */
GCOGEN_DEFINE_QUARK ("gcogen-plugin-error-quark", gcogen_plugin_error)

GStrv
gcogen_plugin_module_list_folders (void)
{
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();
  g_autofree char *own_folder = gcogen_library_dup_folder (GCOGEN_PLUGIN_SUBDIR, "../plugins");
  const char *path = secure_getenv ("GCOGEN_PLUGIN_PATH");
  g_auto (GStrv) extra = g_strsplit (path != NULL ? path : "", G_SEARCHPATH_SEPARATOR_S, -1);

  if (own_folder != NULL)
    g_strv_builder_add (folders, own_folder);

  /* An empty or relative entry would run code from wherever the program happens to start. */
  for (GStrv folder = extra; *folder != NULL; folder++)
    if (g_path_is_absolute (*folder))
      g_strv_builder_add (folders, *folder);

  return g_strv_builder_end (folders);
}

static int
compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static GPtrArray *
list_folder (const char *folder)
{
  GPtrArray *files = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    if (g_str_has_suffix (name, ".so"))
      g_ptr_array_add (files, g_build_filename (folder, name, NULL));

  g_ptr_array_sort (files, compare_strings);
  return files;
}

GStrv
gcogen_plugin_module_list_files (GStrv folders)
{
  g_autoptr (GStrvBuilder) result = g_strv_builder_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);

  for (GStrv folder = folders; *folder != NULL; folder++)
    {
      g_autoptr (GPtrArray) files = list_folder (*folder);

      for (guint i = 0; i < files->len; i++)
        {
          char *real_file = realpath (files->pdata[i], NULL);

          if (real_file == NULL || g_hash_table_add (seen, real_file))
            g_strv_builder_add (result, files->pdata[i]);
        }
    }

  return g_strv_builder_end (result);
}

static gboolean
find_entry_point (GModule *module, const char *name, gpointer function, GError **error)
{
  if (g_module_symbol (module, name, function))
    return TRUE;

  g_set_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_NO_ENTRY_POINT,
               _("The entry point %s is missing"), name);
  return FALSE;
}

gboolean
gcogen_plugin_module_open (const char *filename, GcogenPluginEntry *entry, GError **error)
{
  g_autoptr (GError) open_error = NULL;
  guint (*get_abi_version) (void);
  GModule *module;

  /* GModule would guess at other names, and wait for ever on a pipe. */
  if (!g_file_test (filename, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error_literal (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_LOAD,
                           _("It is not a regular file"));
      return FALSE;
    }

  /* Not lazily: an unresolved symbol is an error now, instead of an abort at its first call. */
  module = g_module_open_full (filename, G_MODULE_BIND_LOCAL, &open_error);
  if (module == NULL)
    {
      g_autofree char *cause = g_utf8_make_valid (open_error->message, -1);

      g_set_error_literal (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_LOAD, cause);
      return FALSE;
    }

  /* Even one that is refused: its constructors have run, and may have registered types. */
  g_module_make_resident (module);

  if (!find_entry_point (module, "gcogen_module_get_abi_version", &get_abi_version, error))
    return FALSE;

  if (get_abi_version () != GCOGEN_PLUGIN_ABI_VERSION)
    {
      g_set_error (error, GCOGEN_PLUGIN_ERROR, GCOGEN_PLUGIN_ERROR_ABI_VERSION,
                   _("It was built for plugin ABI version %u, but this library has version %u"),
                     get_abi_version (), GCOGEN_PLUGIN_ABI_VERSION);
      return FALSE;
    }

  return find_entry_point (module, "gcogen_module_describe", &entry->describe, error)
         && find_entry_point (module, "gcogen_module_register_type", &entry->register_type, error);
}
