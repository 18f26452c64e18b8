/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "glib-sides.h"

#include <bench-files.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  READ_SIZE = 64 * 1024,
  FILES_PER_CALL = 100,
};

typedef struct
{
  guint64 sum;
  gboolean done;
  GQueue folders;
} Reader;

static guint64
wait_until_done (const Reader *reader)
{
  while (!reader->done)
    g_main_context_iteration (NULL, TRUE);
  return reader->sum;
}

static guint64
add_records (const char *path, char delimiter)
{
  static char buffer[READ_SIZE];
  static char *line;
  static size_t capacity;
  FILE *file = fopen (path, "re");
  ssize_t length;
  guint64 sum = 0;

  if (file == NULL)
    bench_fail ("%s: %s", path, g_strerror (errno));
  bench_check_errno (setvbuf (file, buffer, _IOFBF, sizeof buffer) == 0, "setvbuf");
  while ((length = getdelim (&line, &capacity, delimiter, file)) > 0)
    sum += bench_line_checksum (line, length - (line[length - 1] == delimiter));
  bench_check_errno (fclose (file) == 0, path);
  return sum;
}

/* That is all that getline() does. */
guint64
run_getline (gsize n)
{
  return add_records (bench_fixture (), '\n');
}

guint64
run_getdelim (gsize n)
{
  return add_records (bench_fixture (), '\0');
}

guint64
run_getline_on_files (gsize n)
{
  guint64 sum = 0;

  for (gsize i = 0; i < n; i++)
    {
      g_autofree char *path = bench_small_file_path (bench_fixture (), i);

      sum += add_records (path, '\n');
    }
  return sum;
}

static void
on_line (GObject *source, GAsyncResult *result, gpointer data)
{
  GDataInputStream *stream = G_DATA_INPUT_STREAM (source);
  Reader *reader = data;
  g_autoptr (GError) error = NULL;
  gsize length;
  g_autofree char *line =
    g_data_input_stream_read_line_finish_utf8 (stream, result, &length, &error);

  bench_check (error);
  if (line == NULL)
    {
      reader->done = TRUE;
      return;
    }
  reader->sum += bench_line_checksum (line, length);
  g_data_input_stream_read_line_async (stream, G_PRIORITY_DEFAULT, NULL, on_line, reader);
}

static guint64
add_lines_async (GInputStream *bytes)
{
  g_autoptr (GDataInputStream) stream = g_data_input_stream_new (bytes);
  Reader reader = { 0 };

  g_buffered_input_stream_set_buffer_size (G_BUFFERED_INPUT_STREAM (stream), READ_SIZE);
  g_data_input_stream_read_line_async (stream, G_PRIORITY_DEFAULT, NULL, on_line, &reader);
  return wait_until_done (&reader);
}

guint64
run_read_line (gsize n)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFile) file = g_file_new_for_path (bench_fixture ());
  g_autoptr (GFileInputStream) bytes = g_file_read (file, NULL, &error);

  bench_check (error);
  return add_lines_async (G_INPUT_STREAM (bytes));
}

guint64
run_subprocess (gsize n)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSubprocess) cat =
    g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error, "cat", bench_fixture (), NULL);
  guint64 sum;

  bench_check (error);
  sum = add_lines_async (g_subprocess_get_stdout_pipe (cat));
  g_subprocess_wait_check (cat, NULL, &error);
  bench_check (error);
  return sum;
}

static void open_next_folder (Reader *reader);

static void
on_files (GObject *source, GAsyncResult *result, gpointer data)
{
  GFileEnumerator *enumerator = G_FILE_ENUMERATOR (source);
  Reader *reader = data;
  g_autoptr (GError) error = NULL;
  g_autolist (GFileInfo) infos = g_file_enumerator_next_files_finish (enumerator, result, &error);

  bench_check (error);
  if (infos == NULL)
    {
      open_next_folder (reader);
      return;
    }

  /* Asked for first, so that GIO's thread reads on while this batch is used. */
  g_file_enumerator_next_files_async (enumerator, FILES_PER_CALL, G_PRIORITY_DEFAULT, NULL,
                                      on_files, reader);
  for (GList *link = infos; link != NULL; link = link->next)
    {
      gboolean is_directory = g_file_info_get_file_type (link->data) == G_FILE_TYPE_DIRECTORY;

      reader->sum += bench_entry_checksum (g_file_info_get_name (link->data), is_directory);
      if (is_directory)
        g_queue_push_tail (&reader->folders, g_file_enumerator_get_child (enumerator, link->data));
    }
}

static void
on_opened (GObject *source, GAsyncResult *result, gpointer reader)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GFileEnumerator) enumerator =
    g_file_enumerate_children_finish (G_FILE (source), result, &error);

  bench_check (error);
  g_file_enumerator_next_files_async (enumerator, FILES_PER_CALL, G_PRIORITY_DEFAULT, NULL,
                                      on_files, reader);
}

static void
open_next_folder (Reader *reader)
{
  g_autoptr (GFile) folder = g_queue_pop_head (&reader->folders);

  if (folder == NULL)
    reader->done = TRUE;
  else
    g_file_enumerate_children_async (
      folder, G_FILE_ATTRIBUTE_STANDARD_NAME "," G_FILE_ATTRIBUTE_STANDARD_TYPE,
      G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, G_PRIORITY_DEFAULT, NULL, on_opened, reader);
}

guint64
run_enumerate (gsize n)
{
  Reader reader = { 0 };

  g_queue_push_tail (&reader.folders, g_file_new_for_path (bench_fixture ()));
  open_next_folder (&reader);
  return wait_until_done (&reader);
}
