/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lines.h"

#include <gcogen/base/gcogen-view.h>
#include <gcogen/sources/read/gcogen-cutter-private.h>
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
split_plainly (const GcogenCutter *cutter, const GString *bytes, Expected *expected)
{
  g_autoptr (GString) text = g_string_new_len (bytes->str, (gssize) bytes->len);
  gboolean is_whole = cutter->encoding == NULL || convert (text, "UTF-8", cutter->encoding);
  gboolean is_text = cutter->cut == GCOGEN_CUT_TEXT_LINES;
  gsize start = is_text && g_str_has_prefix (text->str, BOM) ? strlen (BOM) : 0;

  while (start < text->len || !is_whole)
    {
      gsize end = start;

      while (end < text->len && text->str[end] != '\n' && !(is_text && text->str[end] == '\r'))
        end++;
      expected->is_too_long = end - start > cutter->limit;
      expected->is_invalid =
        (end == text->len && !is_whole)
        || (is_text && !g_utf8_validate_len (text->str + start, end - start, NULL));
      if (expected->is_too_long || expected->is_invalid)
        return;

      g_string_append_len (expected->lines, text->str + start, (gssize) (end - start));
      g_string_append_c (expected->lines, '\n');
      expected->n_lines++;
      start = end + (text->str[end] == '\r' && text->str[end + 1] == '\n' ? 2 : 1);
    }
}

static void
append_lines (GString *lines, const GcogenBatch *batch, gboolean is_text)
{
  for (gsize i = 0; i < batch->run.n_elements; i++)
    {
      const GcogenView *views = batch->run.elements;

      if (is_text)
        g_string_append (lines, ((char **) batch->run.elements)[i]);
      else
        g_string_append_len (lines, views[i].data, (gssize) views[i].length);
      g_string_append_c (lines, '\n');
    }
}

static void
check_error (const Expected *expected, const GError *error)
{
  g_autofree char *prefix = g_strdup_printf ("Line %u ", expected->n_lines + 1);

  if (!expected->is_too_long && !expected->is_invalid)
    {
      g_assert_no_error (error);
      return;
    }

  g_assert_nonnull (error);
  g_assert_true (g_str_has_prefix (error->message, prefix));
  if (error->code != G_IO_ERROR_MESSAGE_TOO_LARGE || !expected->is_too_long)
    g_assert_true (error->code == G_IO_ERROR_INVALID_DATA && expected->is_invalid);
}

static void
check_cutter (GcogenCutter *cutter, const GString *text, const gsize *read_sizes)
{
  GcogenBatch *batch = gcogen_batch_new (gcogen_cutter_get_element_type (cutter));
  g_autoptr (GString) lines = g_string_new (NULL);
  g_autoptr (GString) expected_lines = g_string_new (NULL);
  Expected expected = { expected_lines };
  gsize offset = 0;
  guint n_lines = 0;

  g_assert_true (gcogen_cutter_open (cutter, NULL));
  for (gsize i = 0; !gcogen_batch_is_last (batch); i++)
    {
      gsize size;
      gpointer room = gcogen_cutter_get_room (cutter, &size);

      size = MIN (size, read_sizes[i % N_READ_SIZES]);
      size = MIN (size, text->len - offset);
      memcpy (room, text->str + offset, size);
      offset += size;
      gcogen_batch_reset (batch);
      gcogen_cutter_cut (cutter, size, batch);
      append_lines (lines, batch, cutter->cut == GCOGEN_CUT_TEXT_LINES);
      n_lines += batch->run.n_elements;
    }

  split_plainly (cutter, text, &expected);
  g_assert_cmpuint (n_lines, ==, expected.n_lines);
  g_assert_cmpmem (lines->str, lines->len, expected_lines->str, expected_lines->len);
  check_error (&expected, batch->error);
  gcogen_batch_free (batch);
}

void
lines_run (Dice *dice)
{
  static const char *const encodings[] = { NULL, NULL, NULL, "WINDOWS-1252", "UTF-16LE" };
  GcogenCutter cutter = { GCOGEN_CUT_BYTE_LINES };
  g_autoptr (GString) text = g_string_new (NULL);
  gsize read_sizes[N_READ_SIZES];

  if (dice_roll (dice, 4) != 1)
    cutter = (GcogenCutter){ GCOGEN_CUT_TEXT_LINES, 0, g_strdup (DICE_PICK (dice, encodings)) };
  cutter.limit = dice_roll (dice, 2) ? (gsize) dice_roll (dice, 256) + 1 : G_MAXSIZE;
  for (gsize i = 0; i < N_READ_SIZES; i++)
    read_sizes[i] = dice_roll (dice, 2) ? (gsize) dice_roll (dice, 256) + 1 : G_MAXSIZE;

  if (dice_roll (dice, 4) == 0)
    g_string_append_len (text, (const char *) dice->bytes, (gssize) dice->n_left);
  else
    {
      spell (dice, text);
      if (cutter.encoding != NULL)
        convert (text, cutter.encoding, "UTF-8");
    }

  check_cutter (&cutter, text, read_sizes);
  gcogen_cutter_clear (&cutter);
}
