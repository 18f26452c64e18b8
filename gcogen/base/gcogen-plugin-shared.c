/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Where the shared library has its plugins and catalogues. The static one has a generated table of
 * plugins instead. */

#include <dlfcn.h>
#include <gcogen/base/gcogen-plugin-module-private.h>
#include <stdlib.h>

const GcogenPluginEntry gcogen_plugin_builtins[] = { { NULL, NULL } };

static char *library_file;

/* The loader's name for the library may be relative, so it is resolved before the program can
 * change its current folder. The priority puts this before the binding of the text domain. */
__attribute__ ((constructor (101))) static void
locate_library (void)
{
  Dl_info info;

  if (dladdr (&library_file, &info) != 0)
    library_file = realpath (info.dli_fname, NULL);
}

char *
gcogen_library_dup_folder (const char *installed, const char *uninstalled)
{
  if (library_file == NULL)
    return NULL;

  g_autofree char *folder = g_path_get_dirname (library_file);
  g_autofree char *marker = g_build_filename (folder, "gcogen-uninstalled", NULL);
  gboolean in_build_tree = g_file_test (marker, G_FILE_TEST_EXISTS);

  return g_canonicalize_filename (in_build_tree ? uninstalled : installed, folder);
}
