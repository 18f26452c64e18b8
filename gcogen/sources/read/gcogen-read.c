/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/gcogen-read.h>
#include <gcogen/sources/read/gcogen-read-private.h>

/**
 * SECTION:gcogen-read
 * @title: Blocks, lines and records
 * @short_description: Reading files, streams, subprocesses and generators
 *
 * The input of these generators is one of four things.
 *
 * A #GFile is opened at the first pull, and closed at its end or with the generator. What the kernel has
 * cached of a local file is read at once. Unless the pull blocks anyway, a thread does the rest, a
 * little ahead of the consumer. Errors begin with the file's name.
 *
 * A #GInputStream is read asynchronously, when the consumer has used up what was read before. It is
 * closed with the generator, unless it can seek and you still hold it.
 *
 * A #GSubprocess needs %G_SUBPROCESS_FLAGS_STDOUT_PIPE. After its output the generator waits for it to
 * exit, and fails as g_subprocess_wait_check() does. Closing the generator closes the pipe, which ends
 * most programs at their next write; gcogen_spawn() ends any.
 *
 * A #GcogenGenerator of #GBytes, #GcogenView or strings is read as if its elements were joined. It is
 * closed with the result, as the source of an operator is.
 */

static gboolean
is_input (gpointer input)
{
  return G_IS_FILE (input) || G_IS_INPUT_STREAM (input) || G_IS_SUBPROCESS (input)
         || GCOGEN_IS_GENERATOR (input);
}

static GcogenGenerator *
read_input (gpointer input, GcogenSplitter splitter)
{
  if (splitter.limit == 0)
    splitter.limit = GCOGEN_DEFAULT_MAX_LINE_LENGTH;

  if (G_IS_FILE (input))
    return gcogen_read_file (input, &splitter);
  if (GCOGEN_IS_GENERATOR (input))
    return gcogen_read_generator (input, &splitter);
  if (G_IS_SUBPROCESS (input))
    return gcogen_read_stream (g_subprocess_get_stdout_pipe (input), input, &splitter);
  return gcogen_read_stream (input, NULL, &splitter);
}

/**
 * gcogen_read_blocks:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @max_size: the most bytes in a block, or 0 for %GCOGEN_DEFAULT_BLOCK_SIZE
 *
 * Gives the bytes of @input as they come. No block is empty.
 *
 * The generator takes a reference to @input, and reads nothing before its first pull. An error of
 * @input comes after all that was read before it.
 *
 * Returns: (transfer full): a generator of #GBytes
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_read_blocks (gpointer input, gsize max_size)
{
  g_return_val_if_fail (is_input (input), NULL);

  max_size = max_size > 0 ? MIN (max_size, GCOGEN_MAX_BLOCK_SIZE) : GCOGEN_DEFAULT_BLOCK_SIZE;
  return read_input (input, (GcogenSplitter) { GCOGEN_SPLIT_BLOCKS, max_size });
}

/**
 * gcogen_read_byte_lines:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @max_length: the most bytes in a line, or 0 for %GCOGEN_DEFAULT_MAX_LINE_LENGTH
 *
 * Splits @input at each LF, and copies nothing. A line holds every byte but its LF, which the last one
 * need not have. One that is too long fails the generator with %G_IO_ERROR_MESSAGE_TOO_LARGE.
 *
 * The generator takes a reference to @input, and reads nothing before its first pull. An error of
 * @input comes after all that was read before it.
 *
 * Returns: (transfer full): a generator of #GcogenView
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_read_byte_lines (gpointer input, gsize max_length)
{
  g_return_val_if_fail (is_input (input), NULL);

  return read_input (input, (GcogenSplitter) { GCOGEN_SPLIT_BYTE_LINES, max_length });
}

/**
 * gcogen_read_records:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @delimiter: (array length=delimiter_length): the bytes that end a record, which are copied
 * @delimiter_length: how many there are, at least 1
 * @max_length: the most bytes in a record, or 0 for %GCOGEN_DEFAULT_MAX_LINE_LENGTH
 *
 * Splits @input at each @delimiter, and copies nothing. A record holds every byte but its delimiter,
 * which the last one need not have. One that is too long fails the generator with
 * %G_IO_ERROR_MESSAGE_TOO_LARGE.
 *
 * The generator takes a reference to @input, and reads nothing before its first pull. An error of
 * @input comes after all that was read before it.
 *
 * Returns: (transfer full): a generator of #GcogenView
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_read_records (gpointer input, const guint8 *delimiter, gsize delimiter_length,
                     gsize max_length)
{
  g_return_val_if_fail (is_input (input), NULL);
  g_return_val_if_fail (delimiter != NULL && delimiter_length > 0, NULL);

  return read_input (input,
                     (GcogenSplitter) { GCOGEN_SPLIT_RECORDS, max_length,
                                        .delimiter = g_bytes_new (delimiter, delimiter_length) });
}

/**
 * gcogen_read_lines_full:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @encoding: (nullable): its encoding, as g_iconv_open() names it, or %NULL for UTF-8
 * @errors: what to do about text that is not valid
 * @max_length: the most bytes of UTF-8 in a line, or 0 for %GCOGEN_DEFAULT_MAX_LINE_LENGTH
 *
 * Gives the lines of a text as gcogen_read_lines() does, or goes on past bytes that are not valid.
 *
 * With %GCOGEN_TEXT_ERRORS_REPLACE, U+FFFD takes the place of each NUL and of each broken character, as
 * Unicode recommends and Python does. A line that is too long still fails the generator.
 *
 * Returns: (transfer full): a generator of %G_TYPE_STRING
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_read_lines_full (gpointer input, const char *encoding, GcogenTextErrors errors,
                        gsize max_length)
{
  g_return_val_if_fail (is_input (input), NULL);

  if (encoding != NULL
      && (g_ascii_strcasecmp (encoding, "UTF-8") == 0
          || g_ascii_strcasecmp (encoding, "UTF8") == 0))
    encoding = NULL;
  return read_input (input,
                     (GcogenSplitter) { GCOGEN_SPLIT_TEXT_LINES, max_length, g_strdup (encoding),
                                        errors == GCOGEN_TEXT_ERRORS_REPLACE });
}

/**
 * gcogen_read_lines:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @encoding: (nullable): its encoding, as g_iconv_open() names it, or %NULL for UTF-8
 * @max_length: the most bytes of UTF-8 in a line, or 0 for %GCOGEN_DEFAULT_MAX_LINE_LENGTH
 *
 * Gives the lines of a text, as valid UTF-8 and without their ends. LF, CRLF and CR each end a line,
 * and the last one needs no end. A leading byte order mark is dropped.
 *
 * After the lines before it, a line that is not valid or holds a NUL fails the generator with
 * %G_IO_ERROR_INVALID_DATA, and one that is too long with %G_IO_ERROR_MESSAGE_TOO_LARGE. The message
 * gives its number. An unknown encoding fails it with %G_IO_ERROR_NOT_SUPPORTED.
 *
 * The generator takes a reference to @input, and reads nothing before its first pull. An error of
 * @input comes after all that was read before it.
 *
 * Returns: (transfer full): a generator of %G_TYPE_STRING
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_read_lines (gpointer input, const char *encoding, gsize max_length)
{
  return gcogen_read_lines_full (input, encoding, GCOGEN_TEXT_ERRORS_STRICT, max_length);
}
