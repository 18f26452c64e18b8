/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints what lies below a folder, a path a line, as `find DIR -mindepth 1` does. */

#include <gcogen/gcogen.h>
#include <locale.h>
#include <stdio.h>
#include <sys/stat.h>

static gboolean
print_tree (const char *shown_root, GFile *root)
{
  const char *separator = g_str_has_suffix (shown_root, "/") ? "" : "/";
  g_autoptr (GcogenGenerator) walk = gcogen_walk_tree (root);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  const GcogenEntry *entry;
  gboolean ok = TRUE;

  gcogen_iter_init (&iter, walk);
  while ((entry = gcogen_iter_next (&iter, GcogenEntry, GCOGEN_TYPE_ENTRY, &error)) != NULL)
    {
      if (printf ("%s%s%s\n", shown_root, separator, entry->relative_path) < 0)
        return FALSE;
      if (entry->error != NULL)
        {
          g_printerr ("find: %s\n", entry->error->message);
          ok = FALSE;
        }
    }

  if (error != NULL)
    g_printerr ("find: %s\n", error->message);
  return ok && error == NULL;
}

static gboolean
find (const char *path)
{
  g_autoptr (GFile) root = gcogen_file_new_for_path (path);
  struct stat status;

  /* Nothing lies below a file, or below a link that is named without a final slash. */
  if (lstat (path, &status) == 0 && !S_ISDIR (status.st_mode))
    return TRUE;

  return print_tree (path, root);
}

int
main (int argc, char **argv)
{
  gboolean ok;

  setlocale (LC_ALL, "");
  if (argc != 2 || argv[1][0] == '-')
    {
      g_printerr ("Usage: find DIR\n");
      return 2;
    }

  ok = find (argv[1]);
  if (fflush (stdout) != 0 || ferror (stdout))
    {
      g_printerr ("find: Cannot write the output\n");
      return 1;
    }
  return ok ? 0 : 1;
}
