/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#define ARGV(...) ((const char *const[]) { __VA_ARGS__, NULL })

static GcogenGenerator *
lines_of_script (const char *script)
{
  return lines_of_generator (gcogen_spawn (ARGV ("sh", "-c", script)));
}

static void
test_output (PullMode mode)
{
  GcogenGenerator *output = gcogen_spawn (ARGV ("./late", "a b", "$HOME;*"));
  g_autoptr (GString) expected = shell_output ("seq 300000");
  g_autoptr (GString) lines = join (lines_of_script ("cat; seq 300000"), mode, '\n', NULL);

  g_assert_true (g_string_equal (lines, expected));
  shell ("ln -s /bin/echo late");
  assert_gives (output, mode, "a b $HOME;*\n|");
  assert_gives (
    lines_of_generator (gcogen_spawn_full (ARGV ("sh", "-c", "echo $ONE$HOME; pwd"), "/",
                                           ARGV ("ONE=1"), GCOGEN_SPAWN_NONE, NULL, 0)),
    mode, "1|/|");
}

static void
test_never_pulled (PullMode mode)
{
  g_autoptr (GcogenGenerator) output = gcogen_spawn (ARGV ("touch", "started"));

  close_async_and_wait (output);
  g_assert_false (g_file_test ("started", G_FILE_TEST_EXISTS));
}

static void
assert_exit (GcogenGenerator *lines, PullMode mode, const char *expected, GQuark domain, int code,
             const char *pattern)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) output = join (lines, mode, '|', &error);

  g_assert_cmpstr (output->str, ==, expected);
  g_assert_error (error, domain, code);
  g_assert_cmpuint (strlen (error->message), <, 4200);
  g_assert_true (g_utf8_validate (error->message, -1, NULL));
  if (!g_pattern_match_simple (pattern, error->message))
    g_assert_cmpstr (error->message, ==, pattern);
}

static void
test_failures (PullMode mode)
{
  const int ok_codes[] = { 7, 1 };

  assert_exit (
    lines_of_script ("seq 200000 >&2; printf 'a\\nb'; printf 'why \\351\\n' >&2; exit 3"), mode,
    "a|b|", G_SPAWN_EXIT_ERROR, 3, "sh: *code 3: 199*\n200000\nwhy �");
  assert_exit (lines_of_script ("exec >&-; seq 100000 >&2; exit 1"), mode, "", G_SPAWN_EXIT_ERROR,
               1, "*\n100000");
  assert_exit (lines_of_script ("kill -9 $$"), mode, "", G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED,
               "sh: *signal 9");
  assert_exit (gcogen_spawn (ARGV ("./no-such")), mode, "", G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT,
               "*no-such*");
  assert_gives (gcogen_spawn_full (ARGV ("false"), NULL, NULL, GCOGEN_SPAWN_NONE, ok_codes, 2),
                mode, "");
  assert_exit (gcogen_spawn_full (ARGV ("false"), NULL, NULL, GCOGEN_SPAWN_NONE, ok_codes, 1), mode,
               "", G_SPAWN_EXIT_ERROR, 1, "false: *code 1");
}

static void
test_daemon (PullMode mode)
{
  shell ("mkfifo stop");
  assert_gives (lines_of_script ("cat stop >/dev/null & echo started"), mode, "started|");
  shell (": > stop");
}

static gboolean
sort_line (const GValue *value, gpointer texts)
{
  const GcogenOutputLine *line = g_value_get_boxed (value);

  g_string_append_printf (((GString **) texts)[gcogen_output_line_get_is_stderr (line)], "%s\n",
                          gcogen_output_line_get_text (line));
  return TRUE;
}

static void
test_both_streams (PullMode mode)
{
  const char *script =
    "seq 50000 & seq 30000 >&2; wait; printf out; exec >&-; printf 'e\\351' >&2; exit 2";
  g_autoptr (GString) expected_out = shell_output ("seq 50000; echo out");
  g_autoptr (GString) expected_err = shell_output ("seq 30000; echo e�");
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GString) err = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  drain (
    gcogen_spawn_full (ARGV ("sh", "-c", script), NULL, NULL, GCOGEN_SPAWN_BOTH_STREAMS, NULL, 0),
    mode, sort_line, (GString *[]) { out, err }, &error);
  g_assert_error (error, G_SPAWN_EXIT_ERROR, 2);
  g_assert_true (g_string_equal (out, expected_out));
  g_assert_true (g_string_equal (err, expected_err));
}

/* The first line of @lines is the process ID. */
static pid_t
start (GcogenGenerator *lines)
{
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (lines, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  return (pid_t) g_ascii_strtoll (g_value_get_string (value), NULL, 10);
}

/* Even a zombie can be sent a signal. */
static gboolean
is_reaped (pid_t pid)
{
  return kill (pid, 0) < 0 && errno == ESRCH;
}

static void
close_and_assert_reaped (const char *script, PullMode mode)
{
  g_autoptr (GcogenGenerator) lines = lines_of_script (script);
  pid_t pid = start (lines);

  g_assert_false (is_reaped (pid));
  if (mode == PULL_ASYNC)
    close_async_and_wait (lines);
  else
    g_assert_true (gcogen_generator_close (lines, NULL, NULL));
  g_assert_true (is_reaped (pid));
}

static void
test_close (PullMode mode)
{
  close_and_assert_reaped ("echo $$; exec sleep 100", mode);
  close_and_assert_reaped ("echo $$; exec yes", mode);
  close_and_assert_reaped ("echo $$; exec sleep 100 >&- 2>&-", mode);
}

static void
test_stubborn_child (void)
{
  close_and_assert_reaped ("trap '' TERM; echo $$; exec sleep 100", PULL_ASYNC);
}

/* No main loop runs. */
static void
test_drop (void)
{
  GcogenGenerator *lines = lines_of_script ("echo $$; exec sleep 100");
  pid_t pid = start (lines);

  g_object_unref (lines);
  while (!is_reaped (pid))
    g_usleep (1000);
  run_what_is_ready ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/spawn/gives-the-output", test_output);
  add_in_both_modes ("/spawn/starts-only-at-a-pull", test_never_pulled);
  add_in_both_modes ("/spawn/failures-follow-the-output", test_failures);
  add_in_both_modes ("/spawn/does-not-wait-for-a-daemon", test_daemon);
  add_in_both_modes ("/spawn/tags-both-streams", test_both_streams);
  add_in_both_modes ("/spawn/close-reaps-the-child", test_close);
  g_test_add_func ("/spawn/close-kills-a-stubborn-child", test_stubborn_child);
  g_test_add_func ("/spawn/drop-reaps-the-child", test_drop);
  return g_test_run ();
}
