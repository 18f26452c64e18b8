/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <errno.h>
#include <gcogen/sources/read/gcogen-decoder-private.h>
#include <gcogen/sources/read/gcogen-utf8-private.h>
#include <gio/gio.h>
#include <glib/gi18n-lib.h>

/* More than any one character comes to. */
#define LEAST_ROOM 64

struct _GcogenDecoder
{
  GIConv converter;
  gsize unit_size;   /* how far to step over what is not valid; 0 to stop there */
  GByteArray *bytes; /* a character that has not ended yet, and room to read into */
  gsize n_held;
};

/* A difference, because a text may begin with a byte order mark. */
static gsize
measure_unit (const char *encoding)
{
  gsize one = 0;
  gsize two = 0;

  g_free (g_convert ("a", 1, encoding, "UTF-8", NULL, &one, NULL));
  g_free (g_convert ("aa", 2, encoding, "UTF-8", NULL, &two, NULL));
  return two > one ? two - one : 1;
}

GcogenDecoder *
gcogen_decoder_new (const char *encoding, gboolean replaces, GError **error)
{
  GIConv converter = g_iconv_open ("UTF-8", encoding);
  GcogenDecoder *self;

  if ((gssize) converter == -1)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                   _("The encoding “%s” is not known; “iconv -l” lists those that are"), encoding);
      return NULL;
    }

  self = g_new (GcogenDecoder, 1);
  *self =
    (GcogenDecoder) { converter, replaces ? measure_unit (encoding) : 0, g_byte_array_new () };
  return self;
}

void
gcogen_decoder_free (GcogenDecoder *self)
{
  g_iconv_close (self->converter);
  g_byte_array_unref (self->bytes);
  g_free (self);
}

gpointer
gcogen_decoder_get_room (GcogenDecoder *self, gsize size)
{
  return g_byte_array_set_size (self->bytes, self->n_held + size)->data + self->n_held;
}

/* Converts held bytes from *@from on, or flushes if @from is NULL. Returns 0, or why it has stopped. */
static int
convert (GcogenDecoder *self, char **from, GString *text)
{
  int code;

  do
    {
      gsize room = self->n_held + LEAST_ROOM;
      char *to = g_string_set_size (text, text->len + room)->str;

      to += text->len - room;
      code = g_iconv (self->converter, from, &self->n_held, &to, &room) == (gsize) -1 ? errno : 0;
      g_string_truncate (text, to - text->str);
    }
  while (code == E2BIG);
  return code;
}

static gboolean
replace (GcogenDecoder *self, GString *text)
{
  if (self->unit_size > 0)
    g_string_append (text, GCOGEN_REPLACEMENT_CHARACTER);
  return self->unit_size > 0;
}

gboolean
gcogen_decoder_decode (GcogenDecoder *self, gsize n_read, GString *text)
{
  char *from = (char *) self->bytes->data;

  self->n_held += n_read;
  while (self->n_held > 0 && convert (self, &from, text) == EILSEQ)
    {
      gsize n_skipped = MIN (self->unit_size, self->n_held);

      if (!replace (self, text))
        return FALSE;
      from += n_skipped;
      self->n_held -= n_skipped;
    }
  if (self->n_held > 0)
    memmove (self->bytes->data, from, self->n_held);
  return TRUE;
}

gboolean
gcogen_decoder_finish (GcogenDecoder *self, GString *text)
{
  gboolean is_whole = self->n_held == 0;

  self->n_held = 0;
  convert (self, NULL, text);
  return is_whole || replace (self, text);
}
