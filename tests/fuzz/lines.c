/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lines.h"

#include <gcogen/base/gcogen-view.h>
#include <gcogen/sources/read/gcogen-splitter-private.h>
#include <gcogen/sources/read/gcogen-utf8-private.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"
#define N_READ_SIZES 4

typedef struct
{
  GString *lines; /* each followed by a line feed */
  guint n_lines;

  /* What is wrong with the next line. */
  gboolean is_too_long;
  gboolean is_invalid;
} Expected;

/* Raw bytes seldom make a valid text, or a long one. */
static void
spell (Dice *dice, GString *text)
{
  static const char *const words[] = {
    "a", "b", "\n", "\n", "\r", "\r\n", "é", "€", "😀", BOM, "0123456789012345678901234567890",
  };
  int most_repeats = dice_roll (dice, 8) == 1 ? 256 : 1;

  while (dice->n_left > 0 && text->len < 100000)
    {
      int choice = dice_roll (dice, 256);

      if (choice == 255)
        g_string_append_c (text, (char) dice_roll (dice, 256));
      else
        for (int n = choice < 64 ? dice_roll (dice, most_repeats) : 0; n >= 0; n--)
          g_string_append (text, words[choice % G_N_ELEMENTS (words)]);
    }
}

/* Converts as much of @text as it can, and tells whether that was all. */
static gboolean
convert (GString *text, const char *to, const char *from)
{
  GIConv converter = g_iconv_open (to, from);
  gsize room = 4 * text->len + 4;
  g_autofree char *result = g_malloc (room);
  gsize n_left = text->len;
  char *in = text->str;
  char *out = result;

  g_iconv (converter, &in, &n_left, &out, &room);
  g_iconv_close (converter);
  g_string_append_len (g_string_truncate (text, 0), result, out - result);
  return n_left == 0;
}

static void
split_plainly (const GcogenSplitter *splitter, const GString *bytes, Expected *expected)
{
  g_autoptr (GString) text = g_string_new_len (bytes->str, (gssize) bytes->len);
  gboolean is_whole = splitter->encoding == NULL || convert (text, "UTF-8", splitter->encoding);
  gboolean is_text = splitter->kind == GCOGEN_SPLIT_TEXT_LINES;
  gsize start = is_text && g_str_has_prefix (text->str, BOM) ? strlen (BOM) : 0;
  GcogenView delimiter = { "\n", 1 };

  if (splitter->delimiter != NULL)
    delimiter.data = g_bytes_get_data (splitter->delimiter, &delimiter.length);
  if (splitter->replaces)
    {
      g_autofree char *valid = g_malloc (3 * text->len + 1);

      *gcogen_utf8_replace_invalid (valid, text->str, text->str + text->len) = '\0';
      g_string_assign (text, valid);
    }

  while (start < text->len || !is_whole)
    {
      gsize end = start;

      while (end < text->len && strncmp (text->str + end, delimiter.data, delimiter.length) != 0
             && !(is_text && text->str[end] == '\r'))
        end++;
      expected->is_too_long = end - start > splitter->limit;
      expected->is_invalid =
        (end == text->len && !is_whole)
        || (is_text && !g_utf8_validate_len (text->str + start, end - start, NULL));
      if (expected->is_too_long || expected->is_invalid)
        return;

      g_string_append_len (expected->lines, text->str + start, (gssize) (end - start));
      g_string_append_c (expected->lines, '\n');
      expected->n_lines++;
      start =
        end
        + (is_text && text->str[end] == '\r' && text->str[end + 1] == '\n' ? 2 : delimiter.length);
    }
}

static void
append_lines (GString *lines, const GcogenReadBatch *batch, gboolean is_text)
{
  for (gsize i = 0; i < batch->elements.length; i++)
    {
      const GcogenView *views = (GcogenView *) batch->elements.elements;

      if (is_text)
        g_string_append (lines, ((char **) batch->elements.elements)[i]);
      else
        g_string_append_len (lines, views[i].data, (gssize) views[i].length);
      g_string_append_c (lines, '\n');
    }
}

static void
check_error (const Expected *expected, const GError *error)
{
  g_autofree char *pattern = g_strdup_printf ("* %u *", expected->n_lines + 1);

  if (!expected->is_too_long && !expected->is_invalid)
    {
      g_assert_no_error (error);
      return;
    }

  g_assert_nonnull (error);
  g_assert_true (g_pattern_match_simple (pattern, error->message));
  if (error->code != G_IO_ERROR_MESSAGE_TOO_LARGE || !expected->is_too_long)
    g_assert_true (error->code == G_IO_ERROR_INVALID_DATA && expected->is_invalid);
}

static void
check_splitter (GcogenSplitter *splitter, const GString *text, const gsize *read_sizes,
                gboolean ends_early)
{
  GcogenReadBatch *batch = gcogen_read_batch_new (gcogen_splitter_get_element_type (splitter));
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GString) expected_lines = g_string_new (NULL);
  Expected expected = { expected_lines };
  gsize offset = 0;
  guint n_lines = 0;

  g_assert_true (gcogen_splitter_open (splitter, NULL));
  for (gsize i = 0; !gcogen_read_batch_is_last (batch); i++)
    {
      gsize size;
      gpointer room = gcogen_splitter_get_room (splitter, &size);

      size = MIN (size, read_sizes[i % N_READ_SIZES]);
      size = MIN (size, text->len - offset);
      memcpy (room, text->str + offset, size);
      offset += size;
      gcogen_read_batch_reset (batch);
      batch->is_last = size == 0 || (ends_early && offset == text->len);
      gcogen_splitter_split (splitter, size, batch);
      append_lines (lines, batch, splitter->kind == GCOGEN_SPLIT_TEXT_LINES);
      n_lines += batch->elements.length;
    }

  split_plainly (splitter, text, &expected);
  g_assert_cmpuint (n_lines, ==, expected.n_lines);
  g_assert_cmpmem (lines->str, lines->len, expected_lines->str, expected_lines->len);
  check_error (&expected, batch->error);
  gcogen_read_batch_unref (batch);
}

void
lines_run (Dice *dice)
{
  static const char *const encodings[] = { NULL, NULL, NULL, "WINDOWS-1252", "UTF-16LE" };
  static const char *const delimiters[] = { "a", "aa", "\r\n", "\n\n\n", "aba", "€" };
  GcogenSplitter splitter = { GCOGEN_SPLIT_BYTE_LINES };
  g_autoptr (GString) text = g_string_new (NULL);
  gsize read_sizes[N_READ_SIZES];
  gboolean ends_early = dice_roll (dice, 2); /* the end comes with the last bytes */

  if (dice_roll (dice, 4) != 1)
    splitter =
      (GcogenSplitter) { GCOGEN_SPLIT_TEXT_LINES, 0, g_strdup (DICE_PICK (dice, encodings)) };
  else if (dice_roll (dice, 2))
    {
      const char *delimiter = DICE_PICK (dice, delimiters);

      splitter.kind = GCOGEN_SPLIT_RECORDS;
      splitter.delimiter = g_bytes_new_static (delimiter, strlen (delimiter));
    }
  splitter.replaces =
    splitter.kind == GCOGEN_SPLIT_TEXT_LINES && splitter.encoding == NULL && dice_roll (dice, 2);
  splitter.limit = dice_roll (dice, 2) ? (gsize) dice_roll (dice, 256) + 1 : G_MAXSIZE;
  for (gsize i = 0; i < N_READ_SIZES; i++)
    read_sizes[i] = dice_roll (dice, 2) ? (gsize) dice_roll (dice, 256) + 1 : G_MAXSIZE;

  if (dice_roll (dice, 4) == 0)
    g_string_append_len (text, (const char *) dice->bytes, (gssize) dice->n_left);
  else
    {
      spell (dice, text);
      if (splitter.encoding != NULL)
        convert (text, splitter.encoding, "UTF-8");
    }

  check_splitter (&splitter, text, read_sizes, ends_early);
  gcogen_splitter_clear (&splitter);
}
