/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each vector check of UTF-8 that this processor can run stops just where GLib's check does. */

#include <gcogen/sources/read/gcogen-utf8-private.h>
#include <string.h>

#define REPLACED GCOGEN_REPLACEMENT_CHARACTER

/* The ends of each range of bytes that UTF-8 tells apart. */
static const guint8 edges[] = { 0x00, 0x01, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf,
                                0xc0, 0xc1, 0xc2, 0xdf, 0xe0, 0xe1, 0xec, 0xed, 0xee,
                                0xef, 0xf0, 0xf1, 0xf3, 0xf4, 0xf5, 0xff };

static void
compare (const char *text, gsize length)
{
  const char *end = text + length;
  const char *expected;

  g_utf8_validate_len (text, length, &expected);
  g_assert_true (gcogen_utf8_find_invalid_with (NULL, text, end) == expected);
  for (const GcogenUtf8SkipFunc *skip = gcogen_utf8_list_skip_funcs (); *skip != NULL; skip++)
    {
      g_assert_cmpint (gcogen_utf8_find_invalid_with (*skip, text, end) - text, ==,
                       expected - text);

      /* A check that took good text for bad would be right all the same, but slow. */
      if (expected == end && g_str_has_prefix (text, "aaa"))
        g_assert_cmpint (end - (*skip) (text + 3, end), <, 64);
    }
}

/* In plain text, near the end of the first step. */
static void
compare_sequence (const guint8 *bytes, gsize length, gsize round)
{
  char text[140];

  memset (text, 'a', sizeof text);
  memcpy (text + 67 + round % 7, bytes, length);
  text[sizeof text - 1] = '\0';
  compare (text, sizeof text - 1);
}

static void
test_every_pair (void)
{
  for (gsize i = 0; i < 0x10000; i++)
    compare_sequence ((guint8[]) { i >> 8, i & 0xff, 0x80, 0x80 },
                      2 + (i >= 0xe000) + (i >= 0xf000), i);
}

static void
test_edges (void)
{
  const gsize n = G_N_ELEMENTS (edges);

  for (gsize i = 0; i < n * n * n * 4; i++)
    compare_sequence ((guint8[]) { edges[i % n], edges[i / n % n], edges[i / n / n % n],
                                   (guint8) (0x40 * (i / n / n / n) + 1) },
                      4, i);
}

static void
test_random_texts (void)
{
  static const gunichar limits[] = { 0x80, 0x800, 0x10000, 0x110000 };
  g_autoptr (GRand) random = g_rand_new_with_seed (13);

  for (int round = 0; round < 4000; round++)
    {
      g_autoptr (GString) text = g_string_new (round % 2 ? "aaa" : "");
      gsize length = g_rand_int_range (random, 1, 600);
      g_autofree char *exact = NULL;

      while (text->len < length)
        {
          gunichar limit = limits[g_rand_int_range (random, 0, 1 + round / 2 % 4)];
          gunichar character = g_rand_int_range (random, 1, (int) limit);

          if (g_unichar_validate (character))
            g_string_append_unichar (text, character);
        }
      compare (text->str, text->len);

      /* With no byte to spare, so that a sanitizer sees any read past the end. */
      length = MAX (length, 3);
      exact = g_memdup2 (g_string_append (text, "aa")->str, length);
      exact[g_rand_int_range (random, 0, (int) length)] =
        (char) edges[g_rand_int_range (random, 0, G_N_ELEMENTS (edges))];
      exact[0] = exact[0] == 'a' ? 'b' : exact[0];
      compare (exact, length);
    }
}

static void
test_replace (void)
{
  static const char *const samples[][2] = {
    { "caf\xe9!", "caf" REPLACED "!" },
    { "é€😀", "é€😀" },
    { "\xf1\x80\x80\xe1\x80\xc2-\x80-\x80\xbf",
      REPLACED REPLACED REPLACED "-" REPLACED "-" REPLACED REPLACED },
    { "\xc0\xaf", REPLACED REPLACED },
    { "\xe0\x80\xbf", REPLACED REPLACED REPLACED },
    { "\xed\xa0\x80", REPLACED REPLACED REPLACED },
    { "\xf0\x8f\xf4\x90\xff", REPLACED REPLACED REPLACED REPLACED REPLACED },
    { "-\xf0\x9f\x98", "-" REPLACED },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      char result[64];

      *gcogen_utf8_replace_invalid (result, samples[i][0], strchr (samples[i][0], '\0')) = '\0';
      g_assert_cmpstr (result, ==, samples[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/utf8/agrees-with-glib-on-every-pair", test_every_pair);
  g_test_add_func ("/utf8/agrees-with-glib-at-the-edges", test_edges);
  g_test_add_func ("/utf8/agrees-with-glib-on-random-texts", test_random_texts);
  g_test_add_func ("/utf8/replaces-maximal-subparts", test_replace);
  return g_test_run ();
}
