/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "generator/model/model.h"

#include <stdlib.h>

int LLVMFuzzerInitialize (int *argc, char ***argv);
int LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length);

/* Once thread ids have come round, LeakSanitizer fails to find a thread that has started since, and
 * reports what GLib keeps for it. So GTask's threads, which linger for half a second, end first. */
static void
let_threads_end (void)
{
  g_thread_pool_set_max_unused_threads (0);
  g_usleep ((gulong) 2 * G_USEC_PER_SEC);
}

int
LLVMFuzzerInitialize (int *argc, char ***argv)
{
  return atexit (let_threads_end);
}

int
LLVMFuzzerTestOneInput (const guint8 *bytes, gsize length)
{
  model_run (&(Dice) { bytes, length });
  return 0;
}
