/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the files under a folder that have the same contents: a relative path a line, and an empty
 * line after each group. A walk finds the files that share a size, and a parallel map hashes those. */

#include <gcogen/gcogen.h>
#include <locale.h>
#include <stdio.h>

static gboolean had_trouble;

static void
report (const GError *error)
{
  if (error == NULL)
    return;
  g_printerr ("duplicates: %s\n", error->message);
  g_atomic_int_set (&had_trouble, TRUE);
}

static GHashTable *
groups_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                (GDestroyNotify) g_ptr_array_unref);
}

static GPtrArray *
groups_add (GHashTable *groups, const char *key, const char *path)
{
  GPtrArray *group = g_hash_table_lookup (groups, key);

  if (group == NULL)
    {
      group = g_ptr_array_new_null_terminated (1, g_free, TRUE);
      g_hash_table_insert (groups, g_strdup (key), group);
    }
  g_ptr_array_add (group, g_strdup (path));
  return group;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (*(char *const *) a, *(char *const *) b);
}

/* Gives the sorted paths of the files that have the size of another. Links are left out. */
static GPtrArray *
find_candidates (GFile *root)
{
  g_autoptr (GcogenGenerator) walk =
    gcogen_walk_tree_full (root, GCOGEN_WALK_NONE, -1, "standard::size", NULL, NULL, NULL);
  g_autoptr (GHashTable) by_size = groups_new ();
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  const GcogenEntry *entry;
  GHashTableIter sizes;
  GPtrArray *group;

  gcogen_iter_init (&iter, walk);
  while ((entry = gcogen_iter_next (&iter, GcogenEntry, GCOGEN_TYPE_ENTRY, &error)) != NULL)
    if (entry->error != NULL)
      report (entry->error);
    else if (entry->file_type == G_FILE_TYPE_REGULAR)
      {
        g_autofree char *size = g_file_info_get_attribute_as_string (entry->info, "standard::size");

        groups_add (by_size, size, entry->relative_path);
      }
  report (error);

  g_hash_table_iter_init (&sizes, by_size);
  while (g_hash_table_iter_next (&sizes, NULL, (gpointer *) &group))
    for (guint i = 0; group->len > 1 && i < group->len; i++)
      g_ptr_array_add (paths, g_strdup (group->pdata[i]));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

/* Runs on a thread of the pool. A file that cannot be read gives NULL, since gcogen_reply_fail() would
 * end the whole map. */
static void
hash_file (const GValue *path, GcogenReply *reply, gpointer root)
{
  g_autoptr (GFile) file = g_file_resolve_relative_path (root, g_value_get_string (path));
  g_autoptr (GcogenGenerator) blocks = gcogen_read_blocks (file, 0);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  GBytes *block;

  gcogen_iter_init (&iter, blocks);
  while (gcogen_iter_next_bytes (&iter, &block, &error))
    g_checksum_update (checksum, g_bytes_get_data (block, NULL), (gssize) g_bytes_get_size (block));
  report (error);
  gcogen_reply_set_string (reply, error == NULL ? g_checksum_get_string (checksum) : NULL);
}

static void
print_duplicates (GFile *root, GPtrArray *paths)
{
  g_autoptr (GcogenGenerator) names = gcogen_from_array (G_TYPE_STRING, paths->pdata, paths->len);
  g_autoptr (GcogenGenerator) hashes =
    gcogen_generator_parallel_map (names, G_TYPE_STRING, NULL, 0, 0, hash_file, root, NULL);
  g_autoptr (GHashTable) by_hash = groups_new ();
  g_autoptr (GPtrArray) in_order = g_ptr_array_new ();
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  const char *hash;

  /* The hashes come in the order of the paths. */
  gcogen_iter_init (&iter, hashes);
  for (guint i = 0; gcogen_iter_next_string (&iter, &hash, &error); i++)
    if (hash != NULL)
      {
        GPtrArray *group = groups_add (by_hash, hash, paths->pdata[i]);

        if (group->len == 1)
          g_ptr_array_add (in_order, group);
      }
  report (error);

  for (guint i = 0; i < in_order->len; i++)
    {
      GPtrArray *group = in_order->pdata[i];
      g_autofree char *text = g_strjoinv ("\n", (char **) group->pdata);

      if (group->len > 1 && printf ("%s\n\n", text) < 0)
        return;
    }
}

int
main (int argc, char **argv)
{
  g_autoptr (GPtrArray) candidates = NULL;
  g_autoptr (GFile) root = NULL;

  setlocale (LC_ALL, "");
  if (argc != 2 || *argv[1] == '\0')
    {
      g_printerr ("Usage: duplicates DIR\n");
      return 2;
    }

  root = g_file_new_for_path (argv[1]);
  candidates = find_candidates (root);
  print_duplicates (root, candidates);
  if (fflush (stdout) != 0 || ferror (stdout))
    {
      g_printerr ("duplicates: Cannot write the output\n");
      return 1;
    }
  return had_trouble ? 1 : 0;
}
