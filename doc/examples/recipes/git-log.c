/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the author and the whole message of each of the last commits in a repository. */

#include <gcogen/gcogen.h>
#include <locale.h>

#define N_COMMITS 20

static gboolean
print_commit (const GValue *value, gpointer user_data)
{
  const GcogenView *record = g_value_get_boxed (value);
  g_autofree char *text = g_utf8_make_valid (record->data, (gssize) record->length);

  g_print ("== %s", text);
  return TRUE;
}

static void
show_commits (const char *repository, GError **error)
{
  const char *argv[] = { "git", "-C", repository, "log", "-z", "--format=%an%n%B", NULL };
  g_autoptr (GcogenGenerator) commits = GCOGEN_CHAIN (
    gcogen_spawn (argv), GCOGEN_THEN (gcogen_read_records, (const guint8 *) "\0", 1, 0),
    GCOGEN_THEN (gcogen_generator_take, N_COMMITS));

  gcogen_generator_foreach (commits, print_commit, NULL, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc != 2)
    {
      g_printerr ("Usage: git-log REPOSITORY\n");
      return 2;
    }

  show_commits (argv[1], &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
