/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lines.h"

static void
test_lines (void)
{
  seeded_run (lines_run, 2000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lines/agree-with-a-plain-loop", test_lines);
  return g_test_run ();
}
