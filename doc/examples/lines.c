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

static gboolean
read_lines (GcogenCoroutine *co, gpointer file, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (GFileInputStream) stream = NULL;
  char block[65536];
  gssize length;

  g_file_read_async (file, G_PRIORITY_DEFAULT, GCOGEN_ASYNC (co));
  stream = g_file_read_finish (file, gcogen_await (co), error);
  if (stream == NULL)
    return FALSE;

  do
    {
      g_input_stream_read_async (G_INPUT_STREAM (stream), block, sizeof block, G_PRIORITY_DEFAULT,
                                 GCOGEN_ASYNC (co));
      length = g_input_stream_read_finish (G_INPUT_STREAM (stream), gcogen_await (co), error);
      for (gssize i = 0; i < length; i++)
        if (block[i] != '\n')
          g_string_append_c (line, block[i]);
        else if (gcogen_yield_view (co, line->str, line->len))
          g_string_truncate (line, 0);
        else
          return TRUE;
    }
  while (length > 0);

  if (length == 0 && line->len > 0)
    gcogen_yield_view (co, line->str, line->len);
  return length == 0;
}

static gboolean
on_line (const GValue *value, gpointer user_data)
{
  const GcogenView *line = g_value_get_boxed (value);
  Demo *demo = user_data;

  demo->n_lines++;
  demo->n_bytes += line->length;
  return !demo->print
         || (fwrite (line->data, 1, line->length, stdout) == line->length && putchar ('\n') != EOF);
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
  g_printerr ("lines: %s\n", message);
  return 1;
}

int
main (int argc, char **argv)
{
  Demo demo = { NULL };
  g_autofree char *buffer_name = NULL;
  g_autofree char *capacity_text = NULL;
  const GOptionEntry entries[] = {
    { "buffer", 0, 0, G_OPTION_ARG_STRING, &buffer_name, "A buffer plugin, or none (default: ring)",
      "NAME" },
    { "capacity", 0, 0, G_OPTION_ARG_STRING, &capacity_text, "How many lines the buffer holds",
      "N" },
    { "print", 0, 0, G_OPTION_ARG_NONE, &demo.print, "Write the lines, and nothing else" },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) options = g_option_context_new ("FILE");
  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GcogenGenerator) lines = NULL;
  g_autoptr (GcogenBuffer) buffer = NULL;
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

  lines = gcogen_generator_new (
    GCOGEN_TYPE_VIEW, buffer,
    GCOGEN_FIBER (read_lines, g_file_new_for_commandline_arg (argv[1]), g_object_unref));
  gcogen_generator_foreach_async (lines, on_line, &demo, NULL, NULL, on_done, &demo);

  demo.loop = loop;
  demo.last_beat = g_get_monotonic_time ();
  heartbeat = g_timeout_add (1, on_heartbeat, &demo);
  g_main_loop_run (loop);
  on_heartbeat (&demo);
  g_source_remove (heartbeat);

  error = demo.error;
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
