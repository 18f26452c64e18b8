/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GCOGEN_DEFAULT_BLOCK_SIZE:
 *
 * The most bytes in a block, unless the caller says otherwise: 64 KiB.
 */
#define GCOGEN_DEFAULT_BLOCK_SIZE 65536

/**
 * GCOGEN_MAX_BLOCK_SIZE:
 *
 * The most bytes in any block, whatever the caller says: 64 MiB.
 */
#define GCOGEN_MAX_BLOCK_SIZE 67108864

/**
 * GCOGEN_DEFAULT_MAX_LINE_LENGTH:
 *
 * The most bytes in a line, unless the caller says otherwise: 64 MiB.
 */
#define GCOGEN_DEFAULT_MAX_LINE_LENGTH 67108864

/**
 * GcogenTextErrors:
 * @GCOGEN_TEXT_ERRORS_STRICT: fail, after the lines before it
 * @GCOGEN_TEXT_ERRORS_REPLACE: give U+FFFD in its place, and go on
 *
 * What to do about a NUL, or bytes that are not valid in the encoding of a text.
 *
 * Since: 1.1
 */
typedef enum
{
  GCOGEN_TEXT_ERRORS_STRICT,
  GCOGEN_TEXT_ERRORS_REPLACE,
} GcogenTextErrors;

GCOGEN_API
GcogenGenerator *gcogen_read_blocks (gpointer input, gsize max_size);

GCOGEN_API
GcogenGenerator *gcogen_read_byte_lines (gpointer input, gsize max_length);

GCOGEN_API
GcogenGenerator *gcogen_read_lines (gpointer input, const char *encoding, gsize max_length);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_read_lines_full (gpointer input, const char *encoding,
                                         GcogenTextErrors errors, gsize max_length);

GCOGEN_AVAILABLE_IN_1_1
GcogenGenerator *gcogen_read_records (gpointer input, const guint8 *delimiter,
                                      gsize delimiter_length, gsize max_length);

G_END_DECLS
