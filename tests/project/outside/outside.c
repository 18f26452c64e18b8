/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* A program outside the tree. It streams the lines of a file through a ring buffer, or with no
 * argument prints the name and the file of each plugin. */

#include <gcogen/gcogen.h>
#include <locale.h>

static void
list_plugins (void)
{
  g_autoptr (GPtrArray) plugins = gcogen_plugin_list ();

  for (guint i = 0; i < plugins->len; i++)
    {
      const char *filename = gcogen_plugin_get_filename (plugins->pdata[i]);

      g_print ("%s\t%s\n", gcogen_plugin_get_name (plugins->pdata[i]),
               filename != NULL ? filename : "linked in");
    }
}

static gboolean
relay_lines (GcogenCoroutine *co, gpointer file, GError **error)
{
  g_autoptr (GcogenGenerator) lines = gcogen_read_lines (file, NULL, 0);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const char *line;

  gcogen_iter_init (&iter, lines);
  while (gcogen_iter_next_string (&iter, &line, error))
    if (!gcogen_yield_string (co, line))
      break;
  return *error == NULL;
}

static void
stream (const char *path, GError **error)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 16, error);
  g_autoptr (GcogenGenerator) lines = NULL;
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const char *line;

  if (ring == NULL)
    return;

  lines = gcogen_generator_new (
    G_TYPE_STRING, ring, GCOGEN_FIBER (relay_lines, g_file_new_for_path (path), g_object_unref));
  gcogen_iter_init (&iter, lines);
  while (gcogen_iter_next_string (&iter, &line, error))
    g_print ("%s\n", line);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  (void) setlocale (LC_ALL, "");
  if (argc > 1)
    stream (argv[1], &error);
  else
    list_plugins ();

  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
