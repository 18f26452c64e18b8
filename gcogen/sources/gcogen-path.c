/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/gcogen-path.h>
#include <stdlib.h>
#include <string.h>

/**
 * SECTION:gcogen-path
 * @title: Paths
 * @short_description: The file that a path leads to
 *
 * g_file_new_for_path() shortens `link/../file` to `file`, although open() would look beside the
 * link's target. For a path that a user has typed, use gcogen_file_new_for_path().
 */

/* A two dot leader, which GFile leaves in place. Whatever has made ".." fail makes this fail too. */
#define DEAD_END "\u2025"

static void
go_up (GString *path)
{
  gsize length = path->len;
  char *resolved = realpath (g_string_append (path, "..")->str, NULL);

  if (resolved != NULL)
    g_string_assign (path, resolved);
  else
    g_string_append (g_string_truncate (path, length), DEAD_END);
  free (resolved);
}

/**
 * gcogen_file_new_for_path:
 * @path: (type filename): a path, absolute or from the working folder
 *
 * Makes a #GFile for the file that open() or opendir() would find at @path. Unlike
 * g_file_new_for_path(), it takes a `..` that follows a symbolic link to mean the folder above the
 * link's target.
 *
 * It asks the file system only if @path has a `..`, and never fails: if what comes before the `..` is
 * no folder that may be entered, then using the file gives that error. Any thread may call it.
 *
 * Returns: (transfer full): the file
 *
 * Since: 1.1
 */
GFile *
gcogen_file_new_for_path (const char *path)
{
  g_autoptr (GString) resolved = NULL;
  g_auto (GStrv) names = NULL;

  g_return_val_if_fail (path != NULL, NULL);

  if (strstr (path, "..") == NULL)
    return g_file_new_for_path (path);

  resolved = g_string_new (NULL);
  names = g_strsplit (path, "/", -1);
  for (gsize i = 0; names[i] != NULL; i++)
    {
      if (i > 0 && !g_str_has_suffix (resolved->str, "/"))
        g_string_append_c (resolved, '/');
      if (g_str_equal (names[i], ".."))
        go_up (resolved);
      else
        g_string_append (resolved, names[i]);
    }
  return g_file_new_for_path (resolved->str);
}
