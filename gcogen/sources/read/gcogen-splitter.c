/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-view.h>
#include <gcogen/sources/read/gcogen-scan-private.h>
#include <gcogen/sources/read/gcogen-splitter-private.h>
#include <gcogen/sources/read/gcogen-utf8-private.h>
#include <glib/gi18n-lib.h>

/* Reads start small, for the sake of small files, and double while they come back full. */
#define FIRST_READ_SIZE ((gsize) 24 * 1024)
#define LAST_READ_SIZE ((gsize) 256 * 1024)

/* A guess, so that the array of a batch seldom has to grow. */
#define USUAL_LINE_SIZE 32
#define MOST_LINES_GUESSED 8192

#define BOM "\xef\xbb\xbf"
#define BOM_SIZE 3

GType
gcogen_splitter_get_element_type (const GcogenSplitter *self)
{
  if (self->kind == GCOGEN_SPLIT_BLOCKS)
    return G_TYPE_BYTES;
  return self->kind == GCOGEN_SPLIT_TEXT_LINES ? G_TYPE_STRING : GCOGEN_TYPE_VIEW;
}

gboolean
gcogen_splitter_open (GcogenSplitter *self, GError **error)
{
  self->read_size = self->kind == GCOGEN_SPLIT_BLOCKS ? self->limit : FIRST_READ_SIZE;
  if (self->encoding == NULL || self->decoder != NULL)
    return TRUE;

  self->decoder = gcogen_decoder_new (self->encoding, self->replaces, error);
  return self->decoder != NULL;
}

void
gcogen_splitter_clear (GcogenSplitter *self)
{
  g_clear_pointer (&self->encoding, g_free);
  g_clear_pointer (&self->delimiter, g_bytes_unref);
  g_clear_pointer (&self->decoder, gcogen_decoder_free);
  if (self->text != NULL)
    g_string_free (g_steal_pointer (&self->text), TRUE);
}

/* Makes room for @size more bytes of text, and returns where they go. The scan reads past them. */
static char *
reserve (GcogenSplitter *self, gsize size)
{
  gsize length = self->text != NULL ? self->text->len : 0;

  size += GCOGEN_SCAN_WIDTH;
  if (self->text == NULL)
    self->text = g_string_sized_new (size);
  else if (length + size >= self->text->allocated_len)
    g_string_truncate (g_string_set_size (self->text, length + size), length);
  return self->text->str + length;
}

gpointer
gcogen_splitter_get_room (GcogenSplitter *self, gsize *size)
{
  *size = self->read_size;
  return self->decoder != NULL ? gcogen_decoder_get_room (self->decoder, *size)
                               : reserve (self, *size);
}

static GcogenView
get_delimiter (const GcogenSplitter *self)
{
  GcogenView delimiter = { "\n", 1 };

  if (self->delimiter != NULL)
    delimiter.data = g_bytes_get_data (self->delimiter, &delimiter.length);
  return delimiter;
}

/* The lines that one call of find_lines() has left. */
typedef struct
{
  char *start;
  gsize length;     /* of the first of them */
  gboolean is_open; /* its end has not come yet */
} Rest;

/* Adds the lines that end at or after @from, and stops at one that is too long or holds @invalid.
 * @is_text, and a @delimiter of one byte, are constants that each make a loop of their own. */
__attribute__ ((always_inline)) static inline Rest
find_lines (GcogenSplitter *self, gboolean is_text, GcogenView delimiter, char *from,
            const char *invalid, GcogenReadBatch *batch)
{
  char last_byte = delimiter.data[delimiter.length - 1];
  gsize n_before = delimiter.length - 1;
  char *line = self->text->str;
  char *text_end = reserve (self, 0);
  gsize guess = MIN ((gsize) (text_end - from) / USUAL_LINE_SIZE, MOST_LINES_GUESSED);
  gboolean is_after_cr = self->is_after_cr;
  gsize limit = self->limit;
  char *stop = NULL;
  gpointer elements = NULL;
  gsize capacity = 0;
  gsize count = 0;

  memset (text_end, ~last_byte, GCOGEN_SCAN_WIDTH);
  for (; from < text_end; from += GCOGEN_SCAN_WIDTH)
    {
      guint64 ends = gcogen_scan_for (from, last_byte, is_text ? '\r' : last_byte);

      if (G_UNLIKELY (count + GCOGEN_SCAN_WIDTH > capacity))
        {
          capacity = MAX (2 * count, guess) + GCOGEN_SCAN_WIDTH;
          elements = gcogen_element_array_reserve (&batch->elements, capacity);
        }

      for (; ends != 0; ends &= ends - 1)
        {
          char *end = from + (guint) __builtin_ctzll (ends);

          if (n_before > 0
              && ((gsize) (end - line) < n_before
                  || memcmp (end - n_before, delimiter.data, n_before) != 0))
            continue;

          end -= n_before;
          if (G_UNLIKELY ((gsize) (end - line) > limit || (is_text && end > invalid)))
            {
              stop = end;
              from = text_end;
              break;
            }

          if (is_text)
            {
              if (!is_after_cr || end != line || *end != '\n')
                ((char **) elements)[count++] = line;
              is_after_cr = *end == '\r';
              *end = '\0';
            }
          else
            ((GcogenView *) elements)[count++] = (GcogenView) { line, end - line };
          line = end + delimiter.length;
        }
    }

  self->is_after_cr = is_after_cr;
  self->n_lines += count;
  batch->elements.length = count;
  return (Rest) { line, (stop != NULL ? stop : text_end) - line, stop == NULL };
}

/* Gives the text to @batch, and starts afresh with the bytes from @rest on. */
static void
hand_over (GcogenSplitter *self, const char *rest, GcogenReadBatch *batch)
{
  gsize n_left = self->text->str + self->text->len - rest;
  GString *spare = batch->text;

  batch->text = self->text;
  self->text = spare != NULL ? g_string_truncate (spare, 0) : NULL;
  if (n_left == 0 || batch->error != NULL)
    return;
  reserve (self, n_left + self->read_size);
  g_string_append_len (self->text, rest, (gssize) n_left);
}

static void
refuse_long_line (const GcogenSplitter *self, GError **error)
{
  g_autofree char *limit = g_format_size_full (self->limit, G_FORMAT_SIZE_IEC_UNITS);

  g_clear_error (error);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
               self->kind == GCOGEN_SPLIT_RECORDS ? _("Record %llu is longer than the limit of %s")
                                                  : _("Line %llu is longer than the limit of %s"),
                                                      (unsigned long long) self->n_lines + 1,
                                                      limit);
}

static void
refuse_invalid_line (const GcogenSplitter *self, gboolean is_nul, GError **error)
{
  g_autofree char *cause =
    g_strdup_printf (is_nul ? _("Line %llu holds a NUL, so it is not %s text")
                            : _("Line %llu is not valid %s text"),
                                (unsigned long long) self->n_lines + 1, self->encoding ?: "UTF-8");

  g_clear_error (error);
  g_set_error (
    error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
    /* Translators: %s is a sentence with no full stop. The quoted words name arguments. */
    _("%s. Name another encoding in “encoding”, such as WINDOWS-1252 or UTF-16, or set "
                 "“errors” to “replace”"),
      cause);
}

static Rest
split_records (GcogenSplitter *self, gsize n_scanned, GcogenReadBatch *batch)
{
  GcogenView delimiter = get_delimiter (self);
  char *from = self->text->str + n_scanned;
  Rest rest = delimiter.length == 1
                ? find_lines (self, FALSE, (GcogenView) { delimiter.data, 1 }, from, NULL, batch)
                : find_lines (self, FALSE, delimiter, from, NULL, batch);
  gboolean may_go_on = rest.is_open && !gcogen_read_batch_is_last (batch);

  /* The last bytes may yet turn out to begin the delimiter. */
  if (rest.length - MIN (rest.length, may_go_on ? delimiter.length - 1 : 0) > self->limit)
    refuse_long_line (self, &batch->error);
  else if (!may_go_on && rest.length > 0)
    {
      GcogenView *last = gcogen_element_array_reserve (&batch->elements, 1);

      *last = (GcogenView) { rest.start, rest.length };
      batch->elements.length++;
      rest.start += rest.length;
    }
  return rest;
}

static gboolean
drop_bom (GcogenSplitter *self)
{
  if (self->n_lines > 0 || self->has_dropped_bom || self->text->len < BOM_SIZE
      || memcmp (self->text->str, BOM, BOM_SIZE) != 0)
    return FALSE;

  self->has_dropped_bom = TRUE;
  g_string_erase (self->text, 0, BOM_SIZE);
  return TRUE;
}

static gboolean
is_line_end (char byte)
{
  return byte == '\n' || byte == '\r';
}

/* Makes the text valid from @invalid to @end, where a line begins. */
static void
replace_invalid (GcogenSplitter *self, const char *invalid, const char *end)
{
  g_autoptr (GString) old = g_steal_pointer (&self->text);
  char *to = reserve (self, old->len + 2 * (end - invalid));
  const char *from = old->str;

  while (invalid < end)
    {
      const char *line_end = memchr (invalid, '\n', end - invalid) ?: end;

      to = gcogen_utf8_replace_invalid (mempcpy (to, from, invalid - from), invalid, line_end);
      from = line_end;
      invalid = gcogen_utf8_find_invalid (from, end);
    }
  to = mempcpy (to, from, old->str + old->len - from);
  self->text->len = to - self->text->str;
}

/* Returns the first invalid byte of the lines that have ended, or NULL. A line is checked only then,
 * so that a long one is checked once. */
static const char *
check_lines (GcogenSplitter *self, gsize n_scanned)
{
  const char *text = self->text->str;
  const char *end = text + self->text->len;
  const char *invalid;

  while (end > text + n_scanned && !is_line_end (end[-1]))
    end--;
  if (end == text + n_scanned || (invalid = gcogen_utf8_find_invalid (text, end)) == end)
    return NULL;
  if (!self->replaces)
    return invalid;
  replace_invalid (self, invalid, end);
  return NULL;
}

/* Gives the last line an end. A character that a failure has cut short is no fault of the text. */
static void
end_last_line (GcogenSplitter *self, gboolean has_failed)
{
  GString *text = self->text;

  if (has_failed && !self->replaces)
    text->len -= gcogen_utf8_count_unfinished (text->str, text->len);
  if (text->len > 0 && !is_line_end (text->str[text->len - 1]))
    g_string_append_c (text, '\n');
}

static Rest
split_text (GcogenSplitter *self, gsize n_scanned, gboolean is_decoded, GcogenReadBatch *batch)
{
  const char *invalid;
  Rest rest;

  if (drop_bom (self))
    n_scanned = 0;
  if (is_decoded && gcogen_read_batch_is_last (batch))
    {
      end_last_line (self, batch->error != NULL);
      n_scanned = 0;
    }

  reserve (self, 0);
  invalid = check_lines (self, n_scanned);
  rest = find_lines (self, TRUE, (GcogenView) { "\n", 1 }, self->text->str + n_scanned,
                     invalid ?: self->text->str + self->text->len, batch);

  /* The first bytes may yet turn out to be a byte order mark, which does not count. */
  if (rest.length > self->limit && (rest.length >= BOM_SIZE || !rest.is_open))
    refuse_long_line (self, &batch->error);
  else if (invalid != NULL || !is_decoded)
    refuse_invalid_line (self, invalid != NULL && *invalid == '\0', &batch->error);
  return rest;
}

static gboolean
decode (GcogenSplitter *self, gsize n_read, const GcogenReadBatch *batch)
{
  return gcogen_decoder_decode (self->decoder, n_read, self->text)
         && (!gcogen_read_batch_is_last (batch) || gcogen_decoder_finish (self->decoder, self->text)
             || batch->error != NULL);
}

static void
split_lines (GcogenSplitter *self, gsize n_read, GcogenReadBatch *batch)
{
  gboolean is_decoded = TRUE;
  gsize n_scanned;
  Rest rest;

  reserve (self, 0);
  n_scanned = self->text->len;
  if (self->decoder != NULL)
    is_decoded = decode (self, n_read, batch);
  else
    self->text->len += n_read;
  if (n_read == self->read_size)
    self->read_size = MIN (2 * n_read, LAST_READ_SIZE);

  rest = self->kind == GCOGEN_SPLIT_TEXT_LINES ? split_text (self, n_scanned, is_decoded, batch)
                                               : split_records (self, n_scanned, batch);
  if (rest.start > self->text->str)
    hand_over (self, rest.start, batch);

  if (gcogen_read_batch_is_last (batch))
    {
      self->n_lines = 0;
      self->has_dropped_bom = self->is_after_cr = FALSE;
    }
}

/* A block that fills most of the room takes it over. */
static void
split_block (GcogenSplitter *self, gsize n_read, GcogenReadBatch *batch)
{
  GBytes **block = gcogen_element_array_reserve (&batch->elements, 1);

  if (n_read < self->read_size / 2)
    *block = g_bytes_new (self->text->str, n_read);
  else
    *block = g_bytes_new_take (
      g_realloc (g_string_free (g_steal_pointer (&self->text), FALSE), n_read), n_read);
  batch->elements.length = 1;
  batch->flags |= GCOGEN_RUN_OWNED;
}

void
gcogen_splitter_split (GcogenSplitter *self, gsize n_read, GcogenReadBatch *batch)
{
  g_assert (batch->elements.length == 0);

  if (self->kind != GCOGEN_SPLIT_BLOCKS)
    split_lines (self, n_read, batch);
  else if (n_read > 0)
    split_block (self, n_read, batch);
}
