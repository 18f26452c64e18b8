/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Searches the names, the contents and the history of a folder at once. */

#include <gcogen/gcogen.h>
#include <locale.h>

static gboolean
has_in_name (gconstpointer entry, gpointer text, GError **error)
{
  return strstr (((const GcogenEntry *) entry)->name, text) != NULL;
}

static gboolean
get_path (gconstpointer entry, gpointer path, gpointer user_data, GError **error)
{
  *(char **) path = g_filename_display_name (((const GcogenEntry *) entry)->path);
  return TRUE;
}

static GcogenGenerator *
search_names (char *text, const char *folder)
{
  g_autoptr (GFile) root = gcogen_file_new_for_path (folder);

  return GCOGEN_CHAIN (gcogen_walk_tree (root), GCOGEN_FILTER (has_in_name, text),
                       GCOGEN_MAP (G_TYPE_STRING, get_path));
}

static gboolean
print_hit (const GValue *hit, gpointer user_data)
{
  g_print ("%s\n", g_value_get_string (hit));
  return TRUE;
}

/* Exit code 1 is how grep says that it has found nothing. */
static GcogenGenerator *
search_with (const char *const *argv, const char *folder)
{
  return GCOGEN_CHAIN (gcogen_spawn_full (argv, folder, NULL, GCOGEN_SPAWN_NONE, (int[]) { 1 }, 1),
                       GCOGEN_THEN (gcogen_read_lines_full, NULL, GCOGEN_TEXT_ERRORS_REPLACE, 0));
}

static void
search (char *text, const char *folder, GError **error)
{
  const char *grep[] = { "grep", "-rIF", "--exclude-dir=.git", "-e", text, NULL };
  const char *git[] = { "git", "log", "--format=%s", "-F", "--grep", text, NULL };
  g_autoptr (GcogenGenerator) names = search_names (text, folder);
  g_autoptr (GcogenGenerator) contents = search_with (grep, folder);
  g_autoptr (GcogenGenerator) history = search_with (git, folder);
  GcogenGenerator *providers[] = { names, contents, history };
  g_autoptr (GcogenGenerator) hits =
    gcogen_merge (G_TYPE_STRING, providers, G_N_ELEMENTS (providers), GCOGEN_MERGE_DELAY_ERROR);

  gcogen_generator_foreach (hits, print_hit, NULL, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc != 3)
    {
      g_printerr ("Usage: providers TEXT FOLDER\n");
      return 2;
    }

  search (argv[1], argv[2], &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
