/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the lines of a file, and then each line that is appended, until it is interrupted. */

#include <gcogen/gcogen.h>
#include <locale.h>

static gboolean
print_line (const GValue *line, gpointer user_data)
{
  g_print ("%s\n", g_value_get_string (line));
  return TRUE;
}

static void
follow (const char *path, GError **error)
{
  g_autoptr (GFile) file = gcogen_file_new_for_path (path);
  g_autoptr (GcogenGenerator) bytes = gcogen_follow (file, GCOGEN_FOLLOW_NONE);
  g_autoptr (GcogenGenerator) lines =
    gcogen_read_lines_full (bytes, NULL, GCOGEN_TEXT_ERRORS_REPLACE, 0);

  gcogen_generator_foreach (lines, print_line, NULL, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc == 2)
    follow (argv[1], &error);
  g_printerr ("%s\n", error != NULL ? error->message : "Usage: follow FILE");
  return 1;
}
