/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <glib.h>

#define GCOGEN_REPLACEMENT_CHARACTER "\xef\xbf\xbd"

/* Says where g_utf8_validate_len() would stop: at the first byte that is a NUL or begins no whole
 * character, or else at @end. */
const char *gcogen_utf8_find_invalid (const char *text, const char *end);

/* Copies @text to @to, which has room for three times as much, with U+FFFD for each NUL and each
 * maximal subpart of an ill-formed sequence (Unicode, section 3.9). Returns the end of the copy. */
char *gcogen_utf8_replace_invalid (char *to, const char *text, const char *end);

/* Counts the bytes at the end of @text that begin a character, and do not finish it. */
gsize gcogen_utf8_count_unfinished (const char *text, gsize length);

/* Passes over valid text, many bytes at a time. It may stop early, and inside a character. It looks at
 * the three bytes before @text, which end a valid text. */
typedef const char *(*GcogenUtf8SkipFunc) (const char *text, const char *end);

/* Those that this processor can run, the fastest first, and then NULL. */
const GcogenUtf8SkipFunc *gcogen_utf8_list_skip_funcs (void);

/* gcogen_utf8_find_invalid() by one of them, or by none. */
const char *gcogen_utf8_find_invalid_with (GcogenUtf8SkipFunc skip, const char *text,
                                           const char *end);
