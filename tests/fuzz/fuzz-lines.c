/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "lines.h"

int LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length);

int
LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length)
{
  lines_run (&(Dice) { bytes, length });
  return 0;
}
