/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

void
assert_next (GcogenGenerator *lines, PullMode mode, const char *expected)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;

  if (mode == PULL_BLOCKING)
    gcogen_generator_next (lines, &value, NULL, &error);
  else
    {
      gcogen_generator_next_async (lines, NULL, keep_result, &result);
      gcogen_generator_next_finish (lines, wait_for_result (&result), &value, &error);
    }
  g_assert_no_error (error);
  g_assert_cmpstr (g_value_get_string (value), ==, expected);
}

GcogenGenerator *
lines_of_generator (GcogenGenerator *input)
{
  GcogenGenerator *lines = gcogen_read_lines (input, NULL, 0);

  g_object_unref (input);
  return lines;
}
