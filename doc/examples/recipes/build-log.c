/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Runs a command, and marks each line that it writes to its standard error. */

#include <gcogen/gcogen.h>
#include <locale.h>

static gboolean
print_line (const GValue *value, gpointer user_data)
{
  const GcogenOutputLine *line = g_value_get_boxed (value);

  g_print ("%c %s\n", line->is_stderr ? '!' : ' ', line->text);
  return TRUE;
}

static void
show_log (const char *const *argv, GError **error)
{
  g_autoptr (GcogenGenerator) log =
    gcogen_spawn_full (argv, NULL, NULL, GCOGEN_SPAWN_BOTH_STREAMS, NULL, 0);

  gcogen_generator_foreach (log, print_line, NULL, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  setlocale (LC_ALL, "");
  if (argc < 2)
    {
      g_printerr ("Usage: build-log COMMAND [ARGUMENT...]\n");
      return 2;
    }

  show_log ((const char *const *) argv + 1, &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
