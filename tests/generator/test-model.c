/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "model/model.h"

#include <gcogen/base/gcogen-sanitizers-private.h>

static void
test_model (void)
{
  seeded_run (model_run, GCOGEN_TSAN ? 2500 : 10000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/model/agrees-with-a-plain-count", test_model);
  return g_test_run ();
}
