/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the lines of a file, and then each line that is appended, until it is interrupted. A line is
 * printed once its end has been written. If the file is found to have shrunk, it starts over. */

#include <gcogen/gcogen.h>
#include <glib-unix.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

#define BLOCK_SIZE 16384
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Not every change is reported: none from before the first pull, and none from another machine. So
 * this gives up after a second, and the caller looks anyway. */
static gboolean
await_change (GcogenCoroutine *co, GcogenIter *changes, GError **error)
{
  gint64 outer = gcogen_timeout_begin (co, G_TIME_SPAN_SECOND);
  GError *failure = NULL;

  (void) gcogen_iter_next (changes, GcogenEmission, GCOGEN_TYPE_EMISSION, &failure);
  gcogen_timeout_end (co, outer, &failure);
  if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    g_clear_error (&failure);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}

/* Yields each line that ends in the block. What has come of the next one stays in @line. */
static gboolean
yield_lines (GcogenCoroutine *co, GString *line, const char *block, const char *end)
{
  for (const char *lf; (lf = memchr (block, '\n', end - block)) != NULL; block = lf + 1)
    {
      g_string_append_len (line, block, lf - block);
      if (line->len > 0 && line->str[line->len - 1] == '\r')
        g_string_truncate (line, line->len - 1);
      if (!gcogen_yield_view (co, line->str, line->len))
        return FALSE;
      g_string_truncate (line, 0);
    }
  g_string_append_len (line, block, end - block);
  return TRUE;
}

static gboolean
follow (GcogenCoroutine *co, gpointer path, GError **error)
{
  g_autoptr (GcogenIo) io = gcogen_io_open (co, path, GCOGEN_IO_MODE_READ, error);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileMonitor) monitor = NULL;
  g_autoptr (GcogenGenerator) emissions = NULL;
  g_auto (GcogenIter) changes = GCOGEN_ITER_INIT;
  g_autoptr (GString) line = g_string_new (NULL);
  char block[BLOCK_SIZE];
  goffset offset = 0;
  gssize size;

  if (io == NULL || (monitor = g_file_monitor_file (file, 0, NULL, error)) == NULL)
    return FALSE;
  g_file_monitor_set_rate_limit (monitor, 20);
  emissions = gcogen_from_signal (monitor, "changed", 0);
  gcogen_iter_init (&changes, emissions);

  while ((size = gcogen_io_read_at (co, io, offset, block, sizeof block, error)) >= 0)
    {
      gboolean has_mark = offset == 0 && size >= 3 && memcmp (block, BYTE_ORDER_MARK, 3) == 0;

      offset += size;
      if (!yield_lines (co, line, block + (has_mark ? 3 : 0), block + size))
        return TRUE;
      if (line->len > GCOGEN_DEFAULT_MAX_LINE_LENGTH)
        {
          g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE, "A line is over 64 MiB");
          return FALSE;
        }
      if (size > 0)
        continue;

      /* The file has shrunk if the last byte that was read is gone. */
      if (offset > 0 && gcogen_io_read_at (co, io, offset - 1, block, 1, NULL) == 0)
        {
          offset = 0;
          g_string_truncate (line, 0);
        }
      else if (!await_change (co, &changes, error))
        return FALSE;
    }
  return FALSE;
}

static gboolean
print_line (const GValue *value, gpointer user_data)
{
  const GcogenView *line = g_value_get_boxed (value);

  return fwrite (line->data, 1, line->length, stdout) == line->length && putchar ('\n') != EOF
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
