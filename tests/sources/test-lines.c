/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <string.h>
#include <unistd.h>

static GcogenGenerator *
lines_of (const char *name, const char *encoding)
{
  g_autoptr (GFile) file = g_file_new_for_commandline_arg (name);

  return gcogen_read_lines (file, encoding, 0);
}

static GcogenGenerator *
lines_of_command (const char *command, GSubprocessFlags flags)
{
  g_autoptr (GSubprocess) subprocess = g_subprocess_new (flags, NULL, "sh", "-c", command, NULL);

  return gcogen_read_lines (subprocess, NULL, 0);
}

/* The file has short lines, lines longer than any read, and one that pauses the worker. */
static void
test_large_file (PullMode mode)
{
  g_autoptr (GString) expected = shell_output (
    "(seq 100000; head -c 3000000 /dev/zero | tr '\\0' x; seq 50000; seq -s, 90000) | tee file");
  g_autoptr (GFile) file = g_file_new_for_path ("file");
  g_autoptr (GFileInputStream) stream = g_file_read (file, NULL, NULL);
  g_autoptr (GcogenGenerator) blocks = gcogen_read_blocks (file, 1000000);
  g_autoptr (GcogenGenerator) whole = gcogen_from_array (G_TYPE_STRING, &expected->str, 1);
  GcogenGenerator *generators[] = {
    gcogen_read_lines (file, NULL, 0), gcogen_read_lines (blocks, "ISO-8859-1", 0),
    gcogen_read_byte_lines (whole, 0), gcogen_read_lines (file, "ISO-8859-1", 0),
    gcogen_read_byte_lines (file, 0),  gcogen_read_lines (stream, NULL, 0)
  };

  for (gsize i = 0; i < G_N_ELEMENTS (generators); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GString) lines = join (generators[i], mode, '\n', &error);

      g_assert_no_error (error);
      g_assert_true (g_string_equal (lines, expected));
    }
  g_assert_false (g_input_stream_is_closed (G_INPUT_STREAM (stream)));
  /* The thread of GIO's last read may still hold a reference. */
  g_assert_true (g_input_stream_close (G_INPUT_STREAM (stream), NULL, NULL));
}

/* Reading passes from the worker to the consumer's thread, and back at each hole in the cache. */
static void
test_partly_cached (PullMode mode)
{
  g_autoptr (GString) expected = shell_output ("seq -f %060g 100000 | tee file");
  g_autoptr (GString) lines = NULL;
  g_autoptr (GError) error = NULL;
  int fd = open ("file", O_RDONLY);

  g_assert_true (fd >= 0);
  g_assert_no_errno (fdatasync (fd));
  for (off_t start = 1500000; start < (off_t) expected->len; start += 2000000)
    g_assert_cmpint (posix_fadvise (fd, start, 700000, POSIX_FADV_DONTNEED), ==, 0);
  close (fd);

  lines = join (lines_of ("file", NULL), mode, '\n', &error);
  g_assert_no_error (error);
  g_assert_true (g_string_equal (lines, expected));
}

static void
test_is_lazy (PullMode mode)
{
  GcogenGenerator *lines = lines_of ("file", NULL);

  shell ("printf 'a\\r\\nb' > file");
  assert_gives (lines, mode, "a|b|");
  shell (": > file");
  assert_gives (lines_of ("file", NULL), mode, "");
}

static void
test_errors (PullMode mode)
{
  shell ("mkdir folder; printf 'a\\nb\\n\\351\\n' > latin");
  assert_fails (lines_of ("missing", NULL), mode, "", G_IO_ERROR_NOT_FOUND, "*/missing: No such*");
  assert_fails (lines_of ("folder", NULL), mode, "", G_IO_ERROR_IS_DIRECTORY, "*/folder: *");
  assert_fails (lines_of ("latin", NULL), mode, "a|b|", G_IO_ERROR_INVALID_DATA,
                "*/latin: Line 3 *“encoding”*");
  assert_fails (lines_of ("latin", "no-such"), mode, "", G_IO_ERROR_NOT_SUPPORTED, "*no-such*");
  assert_gives (lines_of ("latin", "ISO-8859-1"), mode, "a|b|é|");
}

static void
test_replace (PullMode mode)
{
  g_autoptr (GFile) file = g_file_new_for_path ("file");
  g_autoptr (GString) expected = shell_output ("seq -f 'é%g�' 100000");
  g_autoptr (GString) lines = NULL;
  g_autoptr (GError) error = NULL;

  shell ("seq -f \"é%g$(printf '\\342\\202')\" 100000 > file");
  lines = join (gcogen_read_lines_full (file, "utf-8", GCOGEN_TEXT_ERRORS_REPLACE, 0), mode, '\n',
                &error);
  g_assert_no_error (error);
  g_assert_true (g_string_equal (lines, expected));
}

static void
test_records (PullMode mode)
{
  g_autoptr (GFile) file = g_file_new_for_path ("file");

  shell ("printf 'a\\nb\\0\\0c--d' > file");
  assert_gives (gcogen_read_records (file, (const guint8 *) "", 1, 0), mode, "a\nb||c--d|");
  assert_fails (gcogen_read_records (file, (const guint8 *) "\0c", 2, 3), mode, "",
                G_IO_ERROR_MESSAGE_TOO_LARGE, "*/file: Record 1 is longer*");
}

/* The end of a file is found out in several ways, which depend on how it falls among the reads. */
static void
test_sizes (PullMode mode)
{
  static const gsize kibibytes[] = { 0, 4, 24, 72, 168, 360, 616 };

  for (gsize i = 1; i < 3 * G_N_ELEMENTS (kibibytes); i++)
    {
      gsize size = kibibytes[i / 3] * 1024 + i % 3 - 1;
      g_autofree char *text = g_strnfill (size, 'x');
      g_autoptr (GString) lines = NULL;
      g_autoptr (GError) error = NULL;

      for (gsize end = 99; end + 1 < size; end += 100)
        text[end] = '\n';
      g_file_set_contents_full ("file", text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
      lines = join (lines_of ("file", NULL), mode, '\n', &error);
      g_assert_no_error (error);
      g_assert_cmpmem (lines->str, lines->len - (size > 0), text, size);
    }
}

static gboolean
fail_in_a_line (GcogenCoroutine *co, gpointer data, GError **error)
{
  if (gcogen_yield_string (co, "a\nhalf \xe2\x82"))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE, "Gone");
  return FALSE;
}

static void
test_bytes_before_an_error (PullMode mode)
{
  g_autoptr (GcogenGenerator) first =
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (fail_in_a_line, NULL, NULL));
  g_autoptr (GcogenGenerator) second =
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (fail_in_a_line, NULL, NULL));
  g_autoptr (GInputStream) stream = gcogen_input_stream_new (second);

  assert_fails (gcogen_read_lines (first, NULL, 0), mode, "a|half |", G_IO_ERROR_BROKEN_PIPE,
                "Gone");
  assert_fails (gcogen_read_byte_lines (stream, 0), mode, "a|half \xe2\x82|",
                G_IO_ERROR_BROKEN_PIPE, "Gone");
}

static void
test_terminal (PullMode mode)
{
  int ours = posix_openpt (O_RDWR | O_NOCTTY | O_CLOEXEC);
  g_autoptr (GInputStream) stream = g_unix_input_stream_new (ours, TRUE);
  g_autoptr (GDataInputStream) buffered = g_data_input_stream_new (stream);
  int theirs;

  g_assert_no_errno (unlockpt (ours));
  theirs = open (ptsname (ours), O_WRONLY | O_NOCTTY);
  g_assert_cmpint (write (theirs, "a\nlast", 6), ==, 6);
  close (theirs);
  assert_gives (gcogen_read_lines (mode == PULL_ASYNC ? (gpointer) buffered : stream, NULL, 0),
                mode, "a|last|");
  g_assert_true (g_input_stream_is_closed (stream));
}

static void
test_closes_the_pipe (PullMode mode)
{
  for (int way = 0; way < 4; way++)
    {
      g_autoptr (GSubprocess) yes =
        g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "yes", NULL);
      GInputStream *pipe = g_subprocess_get_stdout_pipe (yes);
      g_autoptr (GcogenGenerator) lines =
        gcogen_read_lines (way < 2 ? (gpointer) yes : pipe, NULL, 0);

      if (way % 2 == 0)
        g_clear_object (&lines);
      else
        {
          assert_next (lines, mode, "y");
          close_async_and_wait (lines);
          g_assert_true (g_input_stream_is_closed (pipe));
        }
      g_assert_true (g_subprocess_wait (yes, NULL, NULL));
      g_assert_cmpint (g_subprocess_get_term_sig (yes), ==, SIGPIPE);
      run_what_is_ready ();
    }
}

static void
test_endless_line (PullMode mode)
{
  assert_fails (lines_of ("/dev/zero", NULL), mode, "", G_IO_ERROR_MESSAGE_TOO_LARGE,
                "/dev/zero: Line 1 is longer than the limit of 64*MiB");
}

static void
test_remote_file (PullMode mode)
{
  g_autoptr (GcogenGenerator) lines = lines_of ("resource:///remote/top.txt", NULL);

  assert_next (lines, mode, "one");
  assert_gives (lines_of ("resource:///remote/top.txt", NULL), mode, "one|two|");
  assert_fails (lines_of ("resource:///remote/none", NULL), mode, "", G_IO_ERROR_NOT_FOUND,
                "*none*");
}

static void
test_blocks (PullMode mode)
{
  g_autoptr (GFile) file = g_file_new_for_path ("file");
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data ("abcdef", 6, NULL);

  shell ("printf 'abc\\ndefgh' > file");
  assert_gives (gcogen_read_blocks (file, 4), mode, "abc\n|defg|h|");
  assert_gives (gcogen_read_blocks (file, 0), mode, "abc\ndefgh|");
  assert_gives (gcogen_read_blocks (stream, 3), mode, "abc|def|");
}

static void
test_generator (PullMode mode)
{
  const char *const strings[] = { "a\r", NULL, "", "\nb", "c\n\nd" };
  const GcogenView views[] = { { "a\nb!", 3 }, { NULL, 0 }, { "\n\xff\n", 3 } };
  g_autoptr (GcogenGenerator) pieces = gcogen_from_array (G_TYPE_STRING, strings + 3, 2);
  g_autoptr (GFile) file = g_file_new_for_path ("file");

  assert_fails (lines_of_generator (gcogen_read_blocks (file, 0)), mode, "", G_IO_ERROR_NOT_FOUND,
                "*/file: No such*");
  shell ("printf '\\357\\273\\277\\303\\251\\r\\n\\nend' > file");
  for (gsize size = 1; size < 5; size++)
    assert_gives (lines_of_generator (gcogen_read_blocks (file, size)), mode, "é||end|");

  assert_gives (lines_of_generator (gcogen_from_array (G_TYPE_STRING, strings, 5)), mode,
                "a|bc||d|");
  assert_gives (gcogen_read_blocks (pieces, 3), mode, "\nbc|\n\nd|");
  assert_fails (lines_of_generator (gcogen_from_array (GCOGEN_TYPE_VIEW, views, 3)), mode, "a|b|",
                G_IO_ERROR_INVALID_DATA, "Line 3 *");
  assert_fails (lines_of_generator (gcogen_range (0, 1, 1)), mode, "", G_IO_ERROR_INVALID_ARGUMENT,
                "*can be read*gint64");
}

static void
test_generator_is_closed_unless_busy (PullMode mode)
{
  g_autoptr (GcogenGenerator) input = gcogen_from_strv ((const char *[]) { "a", "b", NULL });
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GError) error = NULL;
  const GValue *value;
  const char *text;

  gcogen_iter_init (&iter, input);
  g_assert_true (gcogen_iter_next_string (&iter, &text, NULL));
  assert_fails (gcogen_read_lines (input, NULL, 0), mode, "", G_IO_ERROR_PENDING, "*");
  g_assert_true (gcogen_iter_next_string (&iter, &text, NULL));
  gcogen_iter_clear (&iter);

  g_object_unref (gcogen_read_lines (input, NULL, 0));
  gcogen_generator_next (input, &value, NULL, &error);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CLOSED);
}

static void
test_dropped_half_way (PullMode mode)
{
  GcogenGenerator *lines = lines_of ("file", NULL);

  shell ("seq 1000000 > file");
  assert_next (lines, mode, "1");
  g_assert_cmpuint (count_open_files (), ==, 1);
  g_object_unref (lines);

  /* No main loop runs: a worker that is still reading closes the file by itself. */
  while (mode == PULL_ASYNC && count_open_files () > 0)
    g_thread_yield ();
}

static void
test_named_pipe (PullMode mode)
{
  GcogenGenerator *lines = lines_of ("pipe", NULL);
  int fd;

  shell ("mkfifo pipe");
  pull_and_cancel (lines);
  fd = open ("pipe", O_WRONLY | O_CLOEXEC);
  g_assert_cmpint (write (fd, "a\rb", 3), ==, 3);
  assert_next (lines, mode, "a");
  g_assert_cmpint (write (fd, "c\nd", 3), ==, 3);
  assert_next (lines, mode, "bc");
  close (fd);
  assert_gives (lines, mode, "d|");

  lines = lines_of ("pipe", NULL);
  pull_and_cancel (lines);
  if (mode == PULL_ASYNC)
    close_async_and_wait (lines);
  else
    g_assert_true (gcogen_generator_close (lines, NULL, NULL));
  g_object_unref (lines);
}

static void
test_subprocess (PullMode mode)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) output = join (
    lines_of_command ("printf 'a\\nb'; exit 3", G_SUBPROCESS_FLAGS_STDOUT_PIPE), mode, '|', &error);

  g_assert_cmpstr (output->str, ==, "a|b|");
  g_assert_error (error, G_SPAWN_EXIT_ERROR, 3);
  assert_gives (lines_of_command ("seq 2", G_SUBPROCESS_FLAGS_STDOUT_PIPE), mode, "1|2|");
  assert_fails (lines_of_command ("true", G_SUBPROCESS_FLAGS_NONE), mode, "",
                G_IO_ERROR_INVALID_ARGUMENT, "*without a pipe*");
}

static void
test_slow_subprocess (PullMode mode)
{
  g_autoptr (GSubprocess) cat = g_subprocess_new (
    G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "cat", NULL);
  g_autoptr (GcogenGenerator) lines = gcogen_read_lines (cat, NULL, 0);
  GOutputStream *input = g_subprocess_get_stdin_pipe (cat);

  g_assert_true (g_output_stream_printf (input, NULL, NULL, NULL, "a\r"));
  assert_next (lines, mode, "a");
  pull_and_cancel (lines);
  g_assert_true (g_output_stream_printf (input, NULL, NULL, NULL, "\nb\n"));
  assert_next (lines, PULL_ASYNC, "b");

  pull_and_cancel (lines);
  close_async_and_wait (lines);
  g_assert_false (g_input_stream_has_pending (g_subprocess_get_stdout_pipe (cat)));
  g_assert_true (g_output_stream_close (input, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (cat, NULL, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/lines/of-a-large-file", test_large_file);
  add_in_both_modes ("/lines/of-a-partly-cached-file", test_partly_cached);
  add_in_both_modes ("/lines/opens-at-the-first-pull", test_is_lazy);
  add_in_both_modes ("/lines/errors-name-their-cause", test_errors);
  add_in_both_modes ("/lines/replace-what-is-not-valid", test_replace);
  add_in_both_modes ("/lines/of-files-that-end-at-a-read", test_sizes);
  add_in_both_modes ("/lines/precede-a-read-error", test_bytes_before_an_error);
  add_in_both_modes ("/lines/of-a-terminal-end-with-it", test_terminal);
  add_in_both_modes ("/lines/close-the-pipe-of-a-subprocess", test_closes_the_pipe);
  add_in_both_modes ("/records/end-at-any-delimiter", test_records);
  add_in_both_modes ("/lines/refuses-an-endless-line", test_endless_line);
  add_in_both_modes ("/lines/of-a-remote-file", test_remote_file);
  add_in_both_modes ("/lines/dropped-half-way-closes-the-file", test_dropped_half_way);
  add_in_both_modes ("/lines/of-a-named-pipe-come-at-once", test_named_pipe);
  add_in_both_modes ("/lines/of-a-subprocess-precede-its-failure", test_subprocess);
  add_in_both_modes ("/lines/of-a-slow-subprocess-come-at-once", test_slow_subprocess);
  add_in_both_modes ("/lines/of-a-generator", test_generator);
  add_in_both_modes ("/lines/close-their-generator-unless-it-is-busy",
                     test_generator_is_closed_unless_busy);
  add_in_both_modes ("/blocks/are-no-larger-than-asked", test_blocks);
  return g_test_run ();
}
