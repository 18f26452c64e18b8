/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams the lines of a file to the main loop, and reports the longest that the loop was kept
 * waiting. */

#include <gcogen/gcogen.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef struct
{
  GMainLoop *loop;
  GError *error;
  gboolean print;
  guint64 n_lines;
  guint64 n_bytes;
  gint64 last_beat;
  gint64 worst_stall;
} Demo;

/* A producer that passes on the lines of the file, so that they go through its buffer. */
static gboolean
relay_lines (GcogenCoroutine *co, gpointer text, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const char *line;

  gcogen_iter_init (&iter, text);
  while (gcogen_iter_next_string (&iter, &line, error))
    if (!gcogen_yield_string (co, line))
      break;
  return *error == NULL;
}

static gboolean
on_line (const GValue *value, gpointer user_data)
{
  const char *line = g_value_get_string (value);
  Demo *demo = user_data;

  demo->n_lines++;
  demo->n_bytes += strlen (line);
  return !demo->print || puts (line) != EOF;
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Demo *demo = user_data;

  gcogen_generator_foreach_finish (GCOGEN_GENERATOR (source), result, &demo->error);
  g_main_loop_quit (demo->loop);
}

static gboolean
on_heartbeat (gpointer user_data)
{
  Demo *demo = user_data;
  gint64 now = g_get_monotonic_time ();

  demo->worst_stall = MAX (demo->worst_stall, now - demo->last_beat);
  demo->last_beat = now;
  return G_SOURCE_CONTINUE;
}

static int
fail (const char *message)
{
  fflush (stdout);
  g_printerr ("lines: %s\n", message);
  return 1;
}

int
main (int argc, char **argv)
{
  Demo demo = { NULL };
  g_autofree char *buffer_name = NULL;
  g_autofree char *capacity_text = NULL;
  g_autofree char *encoding = NULL;
  const GOptionEntry entries[] = {
    { "buffer", 0, 0, G_OPTION_ARG_STRING, &buffer_name, "A buffer plugin, or none (default: ring)",
      "NAME" },
    { "capacity", 0, 0, G_OPTION_ARG_STRING, &capacity_text, "How many lines the buffer holds",
      "N" },
    { "encoding", 0, 0, G_OPTION_ARG_STRING, &encoding, "The file's encoding (default: UTF-8)",
      "NAME" },
    { "print", 0, 0, G_OPTION_ARG_NONE, &demo.print, "Write the lines, and nothing else" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) options = g_option_context_new ("FILE");
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GcogenGenerator) lines = NULL;
  g_autoptr (GcogenBuffer) buffer = NULL;
  g_autoptr (GFile) file = NULL;
  g_autoptr (GError) error = NULL;
  guint64 capacity = 0;
  guint heartbeat;

  setlocale (LC_ALL, "");
  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error))
    return fail (error->message);
  if (argc != 2)
    return fail ("Name one file; --help shows the options");

  if (capacity_text != NULL
      && !g_ascii_string_to_unsigned (capacity_text, 10, 1, GCOGEN_BUFFER_MAX_CAPACITY, &capacity,
                                      &error))
    {
      g_prefix_error (&error, "Bad capacity: ");
      return fail (error->message);
    }
  if (g_strcmp0 (buffer_name, "none") != 0)
    buffer = gcogen_buffer_new (buffer_name != NULL ? buffer_name : "ring", capacity, &error);
  if (error != NULL)
    return fail (error->message);

  file = g_uri_peek_scheme (argv[1]) != NULL ? g_file_new_for_commandline_arg (argv[1])
                                             : gcogen_file_new_for_path (argv[1]);
  lines = gcogen_generator_new (
    G_TYPE_STRING, buffer,
    GCOGEN_FIBER (relay_lines, gcogen_read_lines (file, encoding, 0), g_object_unref));
  gcogen_generator_foreach_async (lines, on_line, &demo, NULL, NULL, on_done, &demo);

  demo.loop = loop;
  demo.last_beat = g_get_monotonic_time ();
  heartbeat = g_timeout_add (1, on_heartbeat, &demo);
  g_main_loop_run (loop);
  on_heartbeat (&demo);
  g_source_remove (heartbeat);

  error = demo.error;
  if (encoding == NULL && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA))
    {
      g_autofree char *advice =
        g_strconcat (error->message, "; --encoding names another encoding", NULL);

      return fail (advice);
    }
  if (error != NULL)
    return fail (error->message);
  if (!demo.print)
    {
      char stall[G_ASCII_DTOSTR_BUF_SIZE];

      g_print ("lines=%" G_GUINT64_FORMAT " bytes=%" G_GUINT64_FORMAT " worst_stall_ms=%s\n",
               demo.n_lines, demo.n_bytes,
               g_ascii_formatd (stall, sizeof stall, "%.2f", (double) demo.worst_stall / 1000));
    }
  return fflush (stdout) != 0 || ferror (stdout) ? fail ("Cannot write the output") : 0;
}
