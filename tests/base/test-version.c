/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <gcogen/gcogen.h>

#if !GCOGEN_CHECK_VERSION(1, 0, 0) || GCOGEN_CHECK_VERSION(GCOGEN_MAJOR_VERSION + 1, 0, 0)
#error "GCOGEN_CHECK_VERSION is wrong in the preprocessor"
#endif

static void
test_matches_the_headers (void)
{
  g_autofree char *expected =
    g_strdup_printf ("%d.%d.%d", GCOGEN_MAJOR_VERSION, GCOGEN_MINOR_VERSION, GCOGEN_MICRO_VERSION);

  g_assert_cmpstr (gcogen_get_version (), ==, expected);
}

static void
test_compares_in_order (void)
{
  guint major = GCOGEN_MAJOR_VERSION;
  guint minor = GCOGEN_MINOR_VERSION;
  guint micro = GCOGEN_MICRO_VERSION;

  g_assert_true (gcogen_check_version (major, minor, micro));
  g_assert_true (gcogen_check_version (major - 1, minor + 1, micro + 1));
  g_assert_false (gcogen_check_version (major, minor, micro + 1));
  g_assert_false (gcogen_check_version (major, minor + 1, 0));
  g_assert_false (gcogen_check_version (major + 1, 0, 0));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/version/matches-the-headers", test_matches_the_headers);
  g_test_add_func ("/version/compares-in-order", test_compares_in_order);
  return g_test_run ();
}
