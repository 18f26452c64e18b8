/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "generator/model/model.h"

int LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length);

int
LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length)
{
  model_run (&(Dice){ bytes, length });
  return 0;
}
