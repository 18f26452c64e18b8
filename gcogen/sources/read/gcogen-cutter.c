/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-view.h>
#include <gcogen/sources/read/gcogen-cutter-private.h>
#include <gcogen/sources/read/gcogen-scan-private.h>
#include <glib/gi18n-lib.h>

/* Reads start small, for the sake of small files, and double while they come back full. */
#define FIRST_READ_SIZE ((gsize) 16 * 1024)
#define LAST_READ_SIZE ((gsize) 256 * 1024)

#define BOM "\xef\xbb\xbf"
#define BOM_SIZE 3
#define MAX_CHARACTER_SIZE 4

GType
gcogen_cutter_get_element_type (const GcogenCutter *self)
{
  if (self->cut == GCOGEN_CUT_BLOCKS)
    return G_TYPE_BYTES;
  return self->cut == GCOGEN_CUT_BYTE_LINES ? GCOGEN_TYPE_VIEW : G_TYPE_STRING;
}

/* A GCharsetConverter for an unknown encoding closes the handle that it failed to open, which crashes
 * GNU libiconv. */
static gboolean
check_encoding (const char *encoding, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autofree char *nothing = g_convert ("", 0, "UTF-8", encoding, NULL, NULL, &cause);

  if (nothing == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, cause->message);
  return nothing != NULL;
}

gboolean
gcogen_cutter_open (GcogenCutter *self, GError **error)
{
  self->read_size = self->cut == GCOGEN_CUT_BLOCKS ? self->limit : FIRST_READ_SIZE;
  if (self->encoding == NULL)
    return TRUE;
  if (!check_encoding (self->encoding, error))
    return FALSE;

  self->encoded = g_byte_array_new ();
  self->converter = (GConverter *) g_charset_converter_new ("UTF-8", self->encoding, error);
  return self->converter != NULL;
}

void
gcogen_cutter_clear (GcogenCutter *self)
{
  g_clear_pointer (&self->encoding, g_free);
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->encoded, g_byte_array_unref);
  g_clear_object (&self->converter);
}

/* The scan reads up to its width past the text. */
static char *
reserve (GcogenCutter *self, gsize size)
{
  gsize needed = self->length + size + GCOGEN_SCAN_WIDTH;

  if (self->capacity < needed)
    {
      self->capacity = needed + self->length / 2;
      self->text = g_realloc (self->text, self->capacity);
    }
  return self->text + self->length;
}

gpointer
gcogen_cutter_get_room (GcogenCutter *self, gsize *size)
{
  *size = self->read_size;
  if (self->converter == NULL)
    return reserve (self, *size);

  g_byte_array_set_size (self->encoded, self->n_encoded + *size);
  return self->encoded->data + self->n_encoded;
}

/* Appends to the text what it can. Returns FALSE if the input is not valid from there on. */
static gboolean
decode (GcogenCutter *self, gsize n_read)
{
  GByteArray *encoded = self->encoded;
  g_autoptr (GError) error = NULL;
  GConverterResult result;

  self->n_encoded += n_read;
  do
    {
      gsize room = self->n_encoded + FIRST_READ_SIZE;
      gsize n_used;
      gsize n_made;

      result = g_converter_convert (
        self->converter, encoded->data, self->n_encoded, reserve (self, room), room,
        n_read == 0 ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_used, &n_made, &error);
      if (result == G_CONVERTER_ERROR)
        return n_read > 0 && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
      self->n_encoded -= n_used;
      memmove (encoded->data, encoded->data + n_used, self->n_encoded);
      self->length += n_made;
    }
  while (result == G_CONVERTER_CONVERTED && (self->n_encoded > 0 || n_read == 0));
  return TRUE;
}

/* Returns the first byte that is a NUL or begins no whole character, or else @end. */
static const char *
find_invalid (const char *text, const char *end)
{
  while (text < end)
    {
      const char *stop = text + MIN (end - text, GCOGEN_SCAN_WIDTH);

      if (stop - text == GCOGEN_SCAN_WIDTH && gcogen_scan_is_plain (text))
        text = stop;
      else if (!g_utf8_validate_len (text, stop - text, &text)
               && (stop == end || stop - text >= MAX_CHARACTER_SIZE))
        break;
    }
  return text;
}

/* Adds the lines that end at or after @from, and stops at one that is too long or holds @invalid.
 * Returns where the rest begins, and in @rest_end where its first line or the text ends. */
__attribute__ ((always_inline)) static inline char *
split (GcogenCutter *self, gboolean is_text, char *from, const char *invalid, GcogenBatch *batch,
       const char **rest_end)
{
  char *line = self->text;
  char *text_end = self->text + self->length;
  gboolean is_after_cr = self->is_after_cr;
  gsize limit = self->limit;
  gpointer elements = NULL;
  gsize capacity = 0;
  gsize count = 0;

  *rest_end = text_end;
  memset (text_end, 0, GCOGEN_SCAN_WIDTH);
  for (; from < text_end; from += GCOGEN_SCAN_WIDTH)
    {
      guint64 ends = gcogen_scan_for (from, '\n', is_text ? '\r' : '\n');

      if (G_UNLIKELY (count + GCOGEN_SCAN_WIDTH > capacity))
        {
          elements = gcogen_batch_reserve (batch, count + GCOGEN_SCAN_WIDTH);
          capacity = batch->capacity;
        }

      for (; ends != 0; ends &= ends - 1)
        {
          char *end = from + (guint) __builtin_ctzll (ends);

          if (G_UNLIKELY ((gsize) (end - line) > limit || (is_text && end > invalid)))
            {
              *rest_end = end;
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
            ((GcogenView *) elements)[count++] = (GcogenView){ line, end - line };
          line = end + 1;
        }
    }

  self->is_after_cr = is_after_cr;
  self->n_lines += count;
  batch->run.n_elements = count;
  return line;
}

/* Gives the text to @batch, and starts afresh with the bytes from @rest on. */
static void
hand_over (GcogenCutter *self, const char *rest, GcogenBatch *batch)
{
  gsize n_left = self->text + self->length - rest;
  gsize capacity = batch->text_capacity;
  char *text = batch->text;

  batch->text = self->text;
  batch->text_capacity = self->capacity;
  batch->pauses = gcogen_batch_is_large (batch);
  self->text = text;
  self->capacity = capacity;
  self->length = 0;
  if (n_left > 0)
    memcpy (reserve (self, n_left + self->read_size), rest, n_left);
  self->length = n_left;
}

static GError *
refuse_long_line (const GcogenCutter *self)
{
  g_autofree char *limit = g_format_size_full (self->limit, G_FORMAT_SIZE_IEC_UNITS);

  return g_error_new (G_IO_ERROR, G_IO_ERROR_MESSAGE_TOO_LARGE,
                      _("Line %llu is longer than the limit of %s"),
                         (unsigned long long) self->n_lines + 1, limit);
}

static GError *
refuse_invalid_line (const GcogenCutter *self, gboolean is_nul)
{
  unsigned long long number = self->n_lines + 1;
  const char *encoding = self->encoding != NULL ? self->encoding : "UTF-8";

  if (is_nul)
    return g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                        _("Line %llu holds a NUL, so it is not %s text"), number, encoding);
  return g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                      _("Line %llu is not valid %s text"), number, encoding);
}

static gboolean
drop_bom (GcogenCutter *self)
{
  if (self->cut != GCOGEN_CUT_TEXT_LINES || self->n_lines > 0 || self->has_dropped_bom
      || self->length < BOM_SIZE || memcmp (self->text, BOM, BOM_SIZE) != 0)
    return FALSE;

  self->has_dropped_bom = TRUE;
  self->length -= BOM_SIZE;
  memmove (self->text, self->text + BOM_SIZE, self->length);
  return TRUE;
}

/* A line is checked once it has ended, so that a long one is checked only once. */
static const char *
find_invalid_in_lines (const GcogenCutter *self, gsize n_scanned)
{
  for (gsize length = self->length; length > n_scanned; length--)
    if (self->text[length - 1] == '\n' || self->text[length - 1] == '\r')
      return find_invalid (self->text, self->text + length);
  return self->text + self->length;
}

static void
cut_lines (GcogenCutter *self, gsize n_read, GcogenBatch *batch)
{
  gsize n_scanned = self->length;
  gboolean is_decoded = TRUE;
  const char *invalid = NULL;
  const char *rest_end;
  gsize rest_length;
  char *rest;

  if (self->converter != NULL)
    is_decoded = decode (self, n_read);
  else
    self->length += n_read;
  if (n_read == self->read_size)
    self->read_size = MIN (2 * n_read, LAST_READ_SIZE);

  if (drop_bom (self))
    n_scanned = 0;
  if (n_read == 0 && is_decoded && self->length > 0)
    {
      *reserve (self, 1) = '\n';
      self->length++;
    }

  if (self->cut == GCOGEN_CUT_TEXT_LINES)
    {
      invalid = find_invalid_in_lines (self, n_scanned);
      rest = split (self, TRUE, self->text + n_scanned, invalid, batch, &rest_end);
    }
  else
    rest = split (self, FALSE, self->text + n_scanned, NULL, batch, &rest_end);

  /* The first bytes may yet turn out to be a byte order mark, which does not count. */
  rest_length = rest_end - rest;
  if (rest_length > self->limit
      && (rest_length >= BOM_SIZE || rest_end < self->text + self->length))
    batch->error = refuse_long_line (self);
  else if (rest_end < self->text + self->length)
    batch->error = refuse_invalid_line (self, invalid != NULL && *invalid == '\0');
  else if (!is_decoded)
    batch->error = refuse_invalid_line (self, FALSE);

  if (rest > self->text)
    hand_over (self, rest, batch);
}

static void
cut_block (GcogenCutter *self, gsize n_read, GcogenBatch *batch)
{
  GBytes **block = gcogen_batch_reserve (batch, 1);

  *block = g_bytes_new_take (g_realloc (g_steal_pointer (&self->text), n_read), n_read);
  self->capacity = 0;
  batch->run.n_elements = 1;
  batch->run.flags = GCOGEN_RUN_OWNED;
}

void
gcogen_cutter_cut (GcogenCutter *self, gsize n_read, GcogenBatch *batch)
{
  batch->is_last = n_read == 0;
  if (self->cut != GCOGEN_CUT_BLOCKS)
    cut_lines (self, n_read, batch);
  else if (n_read > 0)
    cut_block (self, n_read, batch);
}
