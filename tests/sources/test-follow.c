/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

static GcogenGenerator *
follow_lines (const char *name, GcogenFollowFlags flags)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (name);

  return lines_of_generator (gcogen_follow (file, flags));
}

static void
stop (GcogenGenerator *lines)
{
  pull_and_cancel (lines);
  close_async_and_wait (lines);
  g_object_unref (lines);
}

static void
test_half_written_lines (PullMode mode)
{
  GcogenGenerator *lines = follow_lines ("log", GCOGEN_FOLLOW_NONE);

  shell ("printf '\\357\\273\\277one\\r\\ntw\\303' > log");
  assert_next (lines, mode, "one");
  shell ("printf '\\251\\r' >> log");
  assert_next (lines, mode, "twé");
  shell ("(echo; seq 50000) >> log");
  for (int i = 1; i <= 3; i++)
    assert_next (lines, mode, (char[]) { (char) ('0' + i), '\0' });
  close_async_and_wait (lines);
  g_object_unref (lines);
}

static void
test_truncation (PullMode mode)
{
  GcogenGenerator *lines = follow_lines ("log", GCOGEN_FOLLOW_NONE);

  shell ("printf 'a long line\\nhalf' > log");
  assert_next (lines, mode, "a long line");
  shell ("printf '\\357\\273\\277new\\n' > log");
  assert_next (lines, mode, "half");
  assert_next (lines, mode, "new");

  /* It never looks shorter. */
  shell ("echo longer than before 1<> log");
  assert_next (lines, mode, "longer than before");
  stop (lines);
}

static void
test_rotation (PullMode mode)
{
  GcogenGenerator *lines = follow_lines ("log", GCOGEN_FOLLOW_NONE);

  shell ("echo one > log");
  assert_next (lines, mode, "one");
  shell ("mv log log.1; : > log; printf 'late\\nhalf' >> log.1; echo two >> log");
  assert_next (lines, mode, "late");
  assert_next (lines, mode, "half");
  assert_next (lines, mode, "two");
  shell ("rm log; echo three > log");
  assert_next (lines, mode, "three");
  stop (lines);
}

static void
test_from_end (PullMode mode)
{
  GcogenGenerator *of_missing = follow_lines ("log", GCOGEN_FOLLOW_FROM_END);
  GcogenGenerator *lines;

  shell ("seq -s, 1000 > log");
  lines = follow_lines ("log", GCOGEN_FOLLOW_FROM_END);
  shell ("echo new >> log");
  assert_next (lines, mode, "new");
  stop (lines);
  shell ("echo first > log");
  assert_next (of_missing, mode, "first");
  stop (of_missing);
}

static void
test_missing_file (PullMode mode)
{
  GcogenGenerator *lines = follow_lines ("log", GCOGEN_FOLLOW_NONE);

  pull_and_cancel (lines);
  shell ("echo one > log");
  assert_next (lines, mode, "one");
  stop (lines);
}

static void
test_errors (PullMode mode)
{
  shell ("mkdir folder");
  for (GcogenFollowFlags flags = 0; flags <= GCOGEN_FOLLOW_FROM_END; flags++)
    {
      assert_fails (follow_lines ("no/log", flags), mode, "", G_IO_ERROR_NOT_FOUND, "*/no/log: *");
      assert_fails (follow_lines ("folder", flags), mode, "", G_IO_ERROR_IS_DIRECTORY,
                    "*/folder: *");
      assert_fails (follow_lines ("resource:///remote/top.txt", flags), mode, "",
                    G_IO_ERROR_NOT_SUPPORTED, "*top.txt: *has a path*");
    }
}

/* The close cancels on this thread, while the reading one frees what it waited on. */
static void
test_closed_while_waiting (PullMode mode)
{
  shell ("echo one > log");
  for (int i = 0; i < 300; i++)
    {
      GcogenGenerator *lines = follow_lines ("log", GCOGEN_FOLLOW_NONE);

      assert_next (lines, mode, "one");
      g_usleep (i);
      close_async_and_wait (lines);
      g_object_unref (lines);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/follow/waits-for-the-end-of-a-line", test_half_written_lines);
  add_in_both_modes ("/follow/starts-over-after-a-truncation", test_truncation);
  add_in_both_modes ("/follow/goes-over-to-a-rotated-file", test_rotation);
  add_in_both_modes ("/follow/from-the-end-misses-nothing", test_from_end);
  add_in_both_modes ("/follow/waits-for-a-missing-file", test_missing_file);
  add_in_both_modes ("/follow/errors-name-their-cause", test_errors);
  add_in_both_modes ("/follow/closes-at-any-moment", test_closed_while_waiting);
  return g_test_run ();
}
