/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "generator/model/model.h"

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length);

/* Once thread ids have come round, LeakSanitizer fails to find a thread that has started since, and
 * reports what GLib keeps for it. So those that GTask has started first are kept. */
int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  g_thread_pool_set_max_unused_threads (-1);
  g_thread_pool_set_max_idle_time (0);
  return 0;
}

int
LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length)
{
  model_run (&(Dice){ bytes, length });
  return 0;
}
