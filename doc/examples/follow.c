/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the lines of a file, and then each line that is appended, until it is interrupted. A line is
 * printed once its end has been written. If the file is found to have shrunk, it starts over. */

#include <gcogen/gcogen.h>
#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Yields the bytes of a file as it grows, and ends if it shrinks. */
static gboolean
read_growing (GcogenCoroutine *co, gpointer file, GError **error)
{
  g_autoptr (GcogenIo) io =
    gcogen_io_open (co, g_file_peek_path (file), GCOGEN_IO_MODE_READ, error);
  g_autoptr (GFileMonitor) monitor = NULL;
  g_autoptr (GcogenGenerator) changes = NULL;
  const GValue *change;
  char block[16384];
  goffset offset = 0;

  if (io == NULL || (monitor = g_file_monitor_file (file, 0, NULL, error)) == NULL)
    return FALSE;
  g_file_monitor_set_rate_limit (monitor, 20);
  changes = gcogen_from_signal (monitor, "changed", 0);

  while (*error == NULL)
    {
      gssize size = gcogen_io_read_at (co, io, offset, block, sizeof block, error);
      gssize start = offset == 0 && size >= 3 && memcmp (block, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;

      offset += size;
      if (size > 0 && gcogen_yield_view (co, block + start, size - start))
        continue;
      if (size != 0)
        break;

      /* Not every change is reported: none from before the first pull, and none from another
       * machine. So this looks again after a second anyway. */
      gcogen_generator_next_timeout (changes, G_TIME_SPAN_SECOND, &change, NULL, error);
      if (*error == NULL && gcogen_io_query_size (co, io, error) < offset)
        break;
    }
  return *error == NULL;
}

static gboolean
follow (GcogenCoroutine *co, gpointer path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  for (;;)
    {
      g_autoptr (GcogenGenerator) blocks = gcogen_generator_new (
        GCOGEN_TYPE_VIEW, NULL, GCOGEN_FIBER (read_growing, g_object_ref (file), g_object_unref));
      g_autoptr (GcogenGenerator) lines = gcogen_read_byte_lines (blocks, 0);

      if (!gcogen_yield_from (co, lines, error))
        return *error == NULL;
    }
}

static gboolean
print_line (const GValue *value, gpointer user_data)
{
  const GcogenView *line = g_value_get_boxed (value);
  gsize length = line->length - (line->length > 0 && line->data[line->length - 1] == '\r');

  return fwrite (line->data, 1, length, stdout) == length && putchar ('\n') != EOF
         && fflush (stdout) == 0;
}

static gboolean
on_interrupt (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

int
main (int argc, char **argv)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GcogenGenerator) lines = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  guint interrupt;

  setlocale (LC_ALL, "");
  if (argc != 2)
    {
      g_printerr ("Usage: follow FILE\n");
      return 2;
    }

  interrupt = g_unix_signal_add (SIGINT, on_interrupt, cancellable);
  lines = gcogen_generator_new (GCOGEN_TYPE_VIEW, NULL, GCOGEN_FIBER (follow, argv[1], NULL));
  gcogen_generator_foreach_async (lines, print_line, NULL, NULL, cancellable, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (interrupt);
  gcogen_generator_foreach_finish (lines, result, &error);

  /* The cancellation has ended only the pull. This ends the producer. */
  g_clear_object (&result);
  gcogen_generator_close_async (lines, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  gcogen_generator_close_finish (lines, result, NULL);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return 0;
  g_printerr ("follow: %s\n", error != NULL ? error->message : "Cannot write the output");
  return 1;
}
