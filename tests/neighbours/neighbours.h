/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include "support/waits.h"

#include <gcogen/gcogen.h>

/* Runs @func as a task on the main context, and returns when it has succeeded. */
static inline void
run_task (GcogenFiberFunc func, gpointer data)
{
  g_autoptr (GcogenTask) task = gcogen_task_spawn (NULL, GCOGEN_FIBER (func, data, NULL));
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_task_join_async (task, NULL, keep_result, &result);
  gcogen_task_join_finish (task, wait_for_result (&result), NULL, &error);
  g_assert_no_error (error);
}

/* The next elements must be the numbers from @first, as text. Returns how many came, up to @count. */
static inline guint
take_numbers (GcogenGenerator *lines, guint first, guint count, GError **error)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  const char *line;
  guint taken = 0;

  gcogen_iter_init (&iter, lines);
  for (; taken < count && gcogen_iter_next_string (&iter, &line, error); taken++)
    g_assert_cmpuint (g_ascii_strtoull (line, NULL, 10), ==, first + taken);
  return taken;
}
