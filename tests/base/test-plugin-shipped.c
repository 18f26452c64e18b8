/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The shared library finds the project's own modules, with no setting. */

#include <gcogen/gcogen.h>

static void
test_build_tree_is_searched (void)
{
  g_autofree char *built = g_test_build_filename (G_TEST_BUILT, "..", "..", "plugins", NULL);
  g_autofree char *expected = realpath (built, NULL);
  g_auto (GStrv) folders = gcogen_plugin_list_folders ();

  g_assert_cmpuint (g_strv_length (folders), ==, 1);
  g_assert_cmpstr (folders[0], ==, expected);
}

static void
test_none_is_broken (void)
{
  g_autoptr (GPtrArray) broken = gcogen_plugin_list_broken ();

  for (guint i = 0; i < broken->len; i++)
    g_assert_no_error (gcogen_plugin_get_error (broken->pdata[i]));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/plugin/shipped/build-tree-is-searched", test_build_tree_is_searched);
  g_test_add_func ("/plugin/shipped/none-is-broken", test_none_is_broken);
  return g_test_run ();
}
