/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/sources/gcogen-read.h>
#include <gcogen/sources/read/gcogen-read-private.h>

/**
 * SECTION:gcogen-read
 * @title: Blocks and lines
 * @short_description: Reading files, streams, subprocesses and generators
 *
 * The input of these generators is one of four things.
 *
 * A #GFile is opened at the first pull, and closed at its end or with the generator. Unless the pull
 * blocks anyway, a thread reads it, a little ahead of the consumer; the cached parts of a large file
 * need none. Errors begin with its name.
 *
 * A #GInputStream is read asynchronously, when the consumer has used up what was read before. It is not
 * closed, except by the last reference going.
 *
 * A #GSubprocess needs %G_SUBPROCESS_FLAGS_STDOUT_PIPE. After its output the generator waits for it to
 * exit, and fails as g_subprocess_wait_check() does. Closing the generator does not kill it.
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
read_input (gpointer input, GcogenCut cut, const char *encoding, gsize limit)
{
  GcogenCutter cutter = { cut, limit, g_strdup (encoding) };

  if (G_IS_FILE (input))
    return gcogen_read_file (input, &cutter);
  if (GCOGEN_IS_GENERATOR (input))
    return gcogen_read_generator (input, &cutter);
  if (G_IS_SUBPROCESS (input))
    return gcogen_read_stream (g_subprocess_get_stdout_pipe (input), input, &cutter);
  return gcogen_read_stream (input, NULL, &cutter);
}

/**
 * gcogen_read_blocks:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @max_size: the most bytes in a block, or 0 for %GCOGEN_DEFAULT_BLOCK_SIZE
 *
 * Gives the bytes of @input as they come. No block is empty.
 *
 * Returns: (transfer full): a generator of #GBytes
 */
GcogenGenerator *
gcogen_read_blocks (gpointer input, gsize max_size)
{
  g_return_val_if_fail (is_input (input), NULL);

  return read_input (input, GCOGEN_CUT_BLOCKS, NULL,
                     max_size > 0 ? MIN (max_size, GCOGEN_MAX_BLOCK_SIZE)
                                  : GCOGEN_DEFAULT_BLOCK_SIZE);
}

/**
 * gcogen_read_byte_lines:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @max_length: the most bytes in a line, or 0 for %GCOGEN_DEFAULT_MAX_LINE_LENGTH
 *
 * Splits @input at each LF, and copies nothing. A line holds every byte but its LF, which the last one
 * need not have. One that is too long fails the generator with %G_IO_ERROR_MESSAGE_TOO_LARGE.
 *
 * Returns: (transfer full): a generator of #GcogenView
 */
GcogenGenerator *
gcogen_read_byte_lines (gpointer input, gsize max_length)
{
  g_return_val_if_fail (is_input (input), NULL);

  return read_input (input, GCOGEN_CUT_BYTE_LINES, NULL,
                     max_length > 0 ? max_length : GCOGEN_DEFAULT_MAX_LINE_LENGTH);
}

/**
 * gcogen_read_lines:
 * @input: (type GObject.Object): a #GFile, a #GInputStream, a #GSubprocess or a generator
 * @encoding: (nullable): its encoding, as #GCharsetConverter names it, or %NULL for UTF-8
 * @max_length: the most bytes of UTF-8 in a line, or 0 for %GCOGEN_DEFAULT_MAX_LINE_LENGTH
 *
 * Gives the lines of a text, as valid UTF-8 and without their ends. LF, CRLF and CR each end a line,
 * and the last one needs no end. A leading byte order mark is dropped.
 *
 * After the lines before it, a line that is not valid or holds a NUL fails the generator with
 * %G_IO_ERROR_INVALID_DATA, and one that is too long with %G_IO_ERROR_MESSAGE_TOO_LARGE. The message
 * gives its number.
 *
 * Returns: (transfer full): a generator of %G_TYPE_STRING
 */
GcogenGenerator *
gcogen_read_lines (gpointer input, const char *encoding, gsize max_length)
{
  g_return_val_if_fail (is_input (input), NULL);

  return read_input (input, GCOGEN_CUT_TEXT_LINES, encoding,
                     max_length > 0 ? max_length : GCOGEN_DEFAULT_MAX_LINE_LENGTH);
}
