/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the bytes that each folder of a tree takes on disk, as `du -x -B1` does. */

#include <gcogen/gcogen.h>
#include <locale.h>
#include <stdio.h>

/* A file with several names counts once. */
static guint64
measure (const GcogenEntry *entry, GHashTable *seen)
{
  GFileInfo *info = entry->info;

  if (entry->error != NULL)
    g_printerr ("%s\n", entry->error->message);
  if (info == NULL
      || (entry->file_type != G_FILE_TYPE_DIRECTORY
          && g_file_info_get_attribute_uint32 (info, "unix::nlink") > 1
          && !g_hash_table_add (seen, g_file_info_get_attribute_as_string (info, "id::file"))))
    return 0;
  return 512 * g_file_info_get_attribute_uint64 (info, "unix::blocks");
}

static void
show_usage (const char *path, GError **error)
{
  g_autoptr (GFile) root = gcogen_file_new_for_path (path);
  g_autoptr (GcogenGenerator) walk = gcogen_walk_tree_full (
    root, GCOGEN_WALK_CONTENTS_FIRST | GCOGEN_WALK_INCLUDE_ROOT | GCOGEN_WALK_SAME_FILE_SYSTEM, -1,
    "unix::blocks,unix::nlink,id::file", NULL, NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GArray) totals = g_array_new (FALSE, TRUE, sizeof (guint64)); /* by depth */
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const GcogenEntry *entry;

  gcogen_iter_init (&iter, walk);
  while ((entry = gcogen_iter_next (&iter, GcogenEntry, GCOGEN_TYPE_ENTRY, error)) != NULL)
    {
      guint64 size = measure (entry, seen);

      if (totals->len > entry->depth + 1)
        size += g_array_index (totals, guint64, entry->depth + 1);
      g_array_set_size (totals, entry->depth + 1);
      g_array_index (totals, guint64, entry->depth) += size;
      if (entry->file_type == G_FILE_TYPE_DIRECTORY)
        printf ("%" G_GUINT64_FORMAT "\t%s\n", size, entry->path);
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc != 2)
    {
      g_printerr ("Usage: disk-usage FOLDER\n");
      return 2;
    }

  show_usage (argv[1], &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
