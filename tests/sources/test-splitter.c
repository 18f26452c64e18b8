/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* However its bytes arrive, a text has the same lines and the same error. */

#include <gcogen/base/gcogen-view.h>
#include <gcogen/sources/read/gcogen-splitter-private.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"
#define TEXT(literal) literal, sizeof literal - 1

typedef struct
{
  const char *bytes;
  gsize length;
  const char *expected; /* a bar after each line, and then the error's first sentence */
  const char *encoding;
  gsize limit;
  gboolean is_binary;
  gboolean replaces;
  const char *delimiter;
} Sample;

static const Sample samples[] = {
  { TEXT (""), "" },
  { TEXT ("\n"), "|" },
  { TEXT ("a\nb\r\nc\rd"), "a|b|c|d|" },
  { TEXT ("\r\r\n\n\r\n\r"), "|||||" },
  { TEXT (BOM), "" },
  { TEXT (BOM BOM "a\n" BOM), BOM "a|" BOM "|" },
  { TEXT (BOM "a\r\nb"), "a|b|", NULL, 1 },
  { TEXT ("é€😀\r\n€"), "é€😀|€|" },
  { TEXT ("a\r\nb\xff\nc\n"), "a|Line 2 is not valid UTF-8 text" },
  { TEXT ("a\n\xe2\x82"), "a|Line 2 is not valid UTF-8 text" },
  { TEXT ("\xed\xa0\x80\n"), "Line 1 is not valid UTF-8 text" },
  { TEXT ("a\n\nb\0c\n"), "a||Line 3 holds a NUL, so it is not UTF-8 text" },
  { TEXT ("abcd\r\nabcde\n"), "abcd|Line 2 is longer than the limit of 4 bytes", NULL, 4 },
  { TEXT ("caf\xe9\r\n\x80"), "café|€|", "WINDOWS-1252" },
  { TEXT ("a\n\x81\n"), "a|Line 2 is not valid WINDOWS-1252 text", "WINDOWS-1252" },
  { TEXT ("\xff\xfe\x61\0\r\0\n\0\x3d\xd8\0\xde"), "a|😀|", "UTF-16" },
  { TEXT ("\xff\xfe\x0a\x01\n\0"), "Ċ|", "UTF-16LE" },
  { TEXT ("a\0\n\0b"), "a|Line 2 is not valid UTF-16LE text", "UTF-16LE" },
  /* This converter holds a letter back, in case an accent follows. */
  { TEXT ("a\nb"), "a|b|", "WINDOWS-1258" },
  { TEXT (BOM "a\r\n\xff\r\n\nb"), BOM "a\r|\xff\r||b|", .is_binary = TRUE },
  { TEXT ("ab\nabc"), "ab|Line 2 is longer than the limit of 2 bytes", NULL, 2, TRUE },
  { TEXT ("caf\xe9\r\n\xe2\x82\nb\0é\xf0\x9f"), "caf�|�|b�é�|", .replaces = TRUE },
  { TEXT ("\xff\n\xff\xff\n"), "�|Line 2 is longer than the limit of 4 bytes", NULL, 4,
    .replaces = TRUE },
  { TEXT ("a\x81\x80\n"), "a�€|", "WINDOWS-1252", .replaces = TRUE },
  { TEXT ("\x3d\xd8x\0\n\0y"), "�x|�|", "UTF-16LE", .replaces = TRUE },
  { TEXT ("a\n\0\0b\0"), "a\n||b|", .is_binary = TRUE, .delimiter = "" },
  { TEXT ("a\r\n\r\r\n\r\n\nb\r\n"), "a\r\n\r|\nb\r\n|", .is_binary = TRUE,
    .delimiter = "\r\n\r\n" },
  { TEXT ("x-----y-"), "x||-y-|", .is_binary = TRUE, .delimiter = "--" },
  { TEXT ("abENDabEN"), "ab|Record 2 is longer than the limit of 2 bytes", NULL, 2, TRUE,
    .delimiter = "END" },
};

/* Reads @first bytes, and then @others at a time. */
static char *
split (const Sample *sample, gsize first, gsize others)
{
  GcogenSplitter splitter = { sample->is_binary ? GCOGEN_SPLIT_BYTE_LINES : GCOGEN_SPLIT_TEXT_LINES,
                              sample->limit > 0 ? sample->limit : G_MAXSIZE,
                              g_strdup (sample->encoding), sample->replaces };
  GcogenReadBatch *batch = gcogen_read_batch_new (gcogen_splitter_get_element_type (&splitter));
  GString *lines = g_string_new (NULL);
  gsize offset = 0;

  if (sample->delimiter != NULL)
    {
      splitter.kind = GCOGEN_SPLIT_RECORDS;
      splitter.delimiter = g_bytes_new (sample->delimiter, MAX (strlen (sample->delimiter), 1));
    }
  g_assert_true (gcogen_splitter_open (&splitter, NULL));
  while (!gcogen_read_batch_is_last (batch))
    {
      gsize size;
      gpointer room = gcogen_splitter_get_room (&splitter, &size);

      size = MIN (size, sample->length - offset);
      size = MIN (size, offset == 0 ? first : others);
      memcpy (room, sample->bytes + offset, size);
      offset += size;
      gcogen_read_batch_reset (batch);
      batch->is_last = size == 0;
      gcogen_splitter_split (&splitter, size, batch);

      for (gsize i = 0; i < batch->elements.length; i++)
        {
          const GcogenView *views = (GcogenView *) batch->elements.elements;

          if (sample->is_binary)
            g_string_append_len (lines, views[i].data, (gssize) views[i].length);
          else
            g_string_append (lines, ((char **) batch->elements.elements)[i]);
          g_string_append_c (lines, '|');
        }
    }

  if (batch->error != NULL)
    g_string_append_len (lines, batch->error->message,
                         (gssize) strcspn (batch->error->message, "."));
  gcogen_read_batch_unref (batch);
  gcogen_splitter_clear (&splitter);
  return g_string_free (lines, FALSE);
}

static void
check_every_offset (const Sample *sample)
{
  for (gsize offset = 1; offset <= sample->length + 1; offset++)
    {
      g_autofree char *in_two = split (sample, offset, G_MAXSIZE);
      g_autofree char *in_many = split (sample, offset, offset);

      g_assert_cmpstr (in_two, ==, sample->expected);
      g_assert_cmpstr (in_many, ==, sample->expected);
    }
}

static void
test_samples (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    check_every_offset (&samples[i]);
}

/* The lines are made first, so that what is expected owes nothing to a second splitter. */
static void
test_random_texts (void)
{
  static const char *const characters[] = { "a", "\t", "é", "€", "😀", "\v", "\x7f" };
  static const char *const ends[] = { "\n", "\r\n", "\r" };
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  for (int round = 0; round < 60; round++)
    {
      g_autoptr (GString) text = g_string_new (round % 2 ? BOM : "");
      g_autoptr (GString) expected = g_string_new (NULL);
      int n_lines = g_rand_int_range (random, 1, 8);
      int n_kinds = round % 3 == 0 ? 1 : G_N_ELEMENTS (characters);

      for (int line = 0; line < n_lines; line++)
        {
          int length = g_rand_boolean (random) ? g_rand_int_range (random, 0, 140) : 0;
          gboolean follows_cr = length == 0 && g_str_has_suffix (text->str, "\r");

          for (int i = 0; i < length; i++)
            {
              const char *character = characters[g_rand_int_range (random, 0, n_kinds)];

              g_string_append (text, character);
              g_string_append (expected, character);
            }
          g_string_append (text, ends[g_rand_int_range (random, follows_cr, 3)]);
          g_string_append_c (expected, '|');
        }
      check_every_offset (&(Sample) { text->str, text->len, expected->str });
    }
}

static void
test_bad_byte_anywhere (void)
{
  for (gsize i = 0; i < 400; i++)
    {
      g_autofree char *text = g_strnfill (200, 'a');
      g_autofree char *lines = NULL;

      text[i / 2] = i % 2 ? '\0' : '\xc3';
      lines = split (&(Sample) { text, 200 }, G_MAXSIZE, G_MAXSIZE);
      g_assert_true (
        g_str_has_prefix (lines, i % 2 ? "Line 1 holds a NUL" : "Line 1 is not valid"));
    }
}

static void
test_text_that_grows (void)
{
  g_autofree char *text = g_strnfill (100000, '\x80');
  g_autofree char *lines = split (&(Sample) { text, 100000, NULL, "CP1252" }, G_MAXSIZE, G_MAXSIZE);

  g_assert_cmpuint (strlen (lines), ==, 300001);
  g_assert_true (g_str_has_suffix (lines, "€€|"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/splitter/samples-split-at-every-offset", test_samples);
  g_test_add_func ("/splitter/random-texts-split-at-every-offset", test_random_texts);
  g_test_add_func ("/splitter/finds-a-bad-byte-anywhere", test_bad_byte_anywhere);
  g_test_add_func ("/splitter/decodes-text-that-grows", test_text_that_grows);
  return g_test_run ();
}
