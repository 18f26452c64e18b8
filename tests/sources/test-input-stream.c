/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "reading.h"

typedef struct
{
  int n_yielded;
  gboolean has_cleaned_up;
} Progress;

static gboolean
yield_for_ever (GcogenCoroutine *co, gpointer data, GError **error)
{
  Progress *progress = data;

  while (gcogen_yield_string (co, "0123456789"))
    progress->n_yielded++;
  progress->has_cleaned_up = TRUE;
  return TRUE;
}

static GInputStream *
stream_of (GcogenGenerator *generator)
{
  GInputStream *stream = gcogen_input_stream_new (generator);

  g_object_unref (generator);
  return stream;
}

/* Returns NULL with an error. */
static char *
read_text (GInputStream *stream, PullMode mode, gsize size, GError **error)
{
  g_autofree char *text = g_malloc0 (size + 1);
  g_autoptr (GAsyncResult) result = NULL;

  if (mode == PULL_BLOCKING)
    return g_input_stream_read_all (stream, text, size, NULL, NULL, error) ? g_steal_pointer (&text)
                                                                           : NULL;
  g_input_stream_read_all_async (stream, text, size, G_PRIORITY_DEFAULT, NULL, keep_result,
                                 &result);
  return g_input_stream_read_all_finish (stream, wait_for_result (&result), NULL, error)
           ? g_steal_pointer (&text)
           : NULL;
}

static void
assert_reads (GInputStream *stream, PullMode mode, gsize size, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = read_text (stream, mode, size, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (text, ==, expected);
}

static void
test_joins (PullMode mode)
{
  const char *const strings[] = { "ab", NULL, "", "cde", "f" };
  g_autoptr (GInputStream) stream = stream_of (gcogen_from_array (G_TYPE_STRING, strings, 5));

  assert_reads (stream, mode, 1, "a");
  assert_reads (stream, mode, 3, "bcd");
  assert_reads (stream, mode, 9, "ef");
  assert_reads (stream, mode, 9, "");
}

static void
test_errors (PullMode mode)
{
  g_autoptr (GInputStream) numbers = stream_of (gcogen_range (0, 3, 1));
  g_autoptr (GInputStream) failing =
    stream_of (gcogen_spawn ((const char *[]) { "sh", "-c", "printf ab; exit 4", NULL }));
  g_autoptr (GError) error = NULL;

  g_assert_null (read_text (numbers, mode, 1, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  assert_reads (failing, mode, 2, "ab");
  for (int i = 0; i < 2; i++)
    {
      g_clear_error (&error);
      g_assert_null (read_text (failing, mode, 1, &error));
      g_assert_error (error, G_SPAWN_EXIT_ERROR, 4);
    }
}

static void
test_is_lazy_and_closes (PullMode mode)
{
  Progress progress = { 0 };
  GInputStream *stream = stream_of (
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (yield_for_ever, &progress, NULL)));
  g_autoptr (GAsyncResult) result = NULL;

  assert_reads (stream, mode, 25, "0123456789012345678901234");
  run_what_is_ready ();
  g_assert_cmpint (progress.n_yielded, ==, 2);
  if (mode == PULL_ASYNC)
    {
      g_input_stream_close_async (stream, G_PRIORITY_DEFAULT, NULL, keep_result, &result);
      g_assert_true (g_input_stream_close_finish (stream, wait_for_result (&result), NULL));
    }
  g_object_unref (stream);
  g_assert_true (progress.has_cleaned_up);
}

static void
test_converters (PullMode mode)
{
  g_autoptr (GString) expected = shell_output ("seq 100000");
  g_autoptr (GInputStream) packed =
    stream_of (gcogen_spawn ((const char *[]) { "sh", "-c", "seq 100000 | gzip -1", NULL }));
  g_autoptr (GZlibDecompressor) gunzip = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP);
  g_autoptr (GInputStream) text = g_converter_input_stream_new (packed, G_CONVERTER (gunzip));

  assert_reads (text, mode, expected->len + 1, expected->str);
}

static void
test_length_prefixed_records (void)
{
  const GcogenView pieces[] = { { "\0", 1 }, { "\3ab", 3 }, { "c\0\1", 3 }, { "d", 1 } };
  g_autoptr (GInputStream) stream = stream_of (gcogen_from_array (GCOGEN_TYPE_VIEW, pieces, 4));
  g_autoptr (GDataInputStream) data = g_data_input_stream_new (stream);

  assert_reads (G_INPUT_STREAM (data), PULL_BLOCKING,
                g_data_input_stream_read_uint16 (data, NULL, NULL), "abc");
  assert_reads (G_INPUT_STREAM (data), PULL_BLOCKING,
                g_data_input_stream_read_uint16 (data, NULL, NULL), "d");
}

static gboolean
count_call (GObject *stream, gpointer count)
{
  ++*(int *) count;
  return G_SOURCE_CONTINUE;
}

static void
test_pollable (void)
{
  g_autoptr (GSubprocess) cat = g_subprocess_new (
    G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "cat", NULL);
  g_autoptr (GInputStream) stream = stream_of (gcogen_read_blocks (cat, 0));
  GPollableInputStream *pollable = G_POLLABLE_INPUT_STREAM (stream);
  g_autoptr (GSource) source = g_pollable_input_stream_create_source (pollable, NULL);
  g_autoptr (GAsyncResult) result = NULL;
  int n_calls = 0;
  char byte;

  g_source_set_callback (source, G_SOURCE_FUNC (count_call), &n_calls, NULL);
  g_source_attach (source, NULL);
  for (const char *sent = "abc"; *sent != '\0'; sent++)
    {
      g_autoptr (GError) error = NULL;

      n_calls = 0;
      run_what_is_ready ();
      g_assert_cmpint (n_calls, ==, 0);
      g_assert_false (g_pollable_input_stream_is_readable (pollable));
      g_pollable_input_stream_read_nonblocking (pollable, &byte, 1, NULL, &error);
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);

      g_output_stream_write (g_subprocess_get_stdin_pipe (cat), sent, 1, NULL, NULL);
      while (n_calls == 0)
        g_main_context_iteration (NULL, TRUE);
      g_assert_cmpint (g_pollable_input_stream_read_nonblocking (pollable, &byte, 1, NULL, NULL),
                       ==, 1);
      g_assert_cmpint (byte, ==, *sent);
    }
  g_source_destroy (source);
  g_input_stream_close_async (stream, G_PRIORITY_DEFAULT, NULL, keep_result, &result);
  g_assert_true (g_input_stream_close_finish (stream, wait_for_result (&result), NULL));
}

/* A source of low priority is prepared after the scheduler's, which has then found nothing to do. */
static void
test_late_source (void)
{
  g_autoptr (GInputStream) stream = stream_of (gcogen_from_strv ((const char *[]) { "a", NULL }));
  g_autoptr (GSource) source =
    g_pollable_input_stream_create_source (G_POLLABLE_INPUT_STREAM (stream), NULL);
  GPollFD fds[8];
  int n_calls = 0;
  int priority;
  int timeout;
  int n_fds;

  gcogen_scheduler_get_for_context (NULL);
  g_source_set_priority (source, G_PRIORITY_LOW);
  g_source_set_callback (source, G_SOURCE_FUNC (count_call), &n_calls, NULL);
  g_source_attach (source, NULL);

  g_assert_true (g_main_context_acquire (NULL));
  g_main_context_prepare (NULL, &priority);
  n_fds =
    g_main_context_query (g_main_context_default (), priority, &timeout, fds, G_N_ELEMENTS (fds));
  g_main_context_check (g_main_context_default (), priority, fds,
                        MIN (n_fds, (int) G_N_ELEMENTS (fds)));
  g_main_context_release (NULL);
  g_assert_cmpint (timeout, ==, 0);

  while (n_calls == 0)
    g_main_context_iteration (NULL, TRUE);
  g_source_destroy (source);
}

/* The cancellation comes after each number of turns of the loop, and so at each step of a read. */
static void
test_cancel_loses_nothing (void)
{
  Progress progress = { 0 };
  g_autoptr (GInputStream) stream = stream_of (
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (yield_for_ever, &progress, NULL)));
  int n_read = 0;

  for (int round = 0; round < 100; round++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GError) error = NULL;
      char bytes[7];
      gssize length;

      g_input_stream_read_async (stream, bytes, sizeof bytes, G_PRIORITY_DEFAULT, cancellable,
                                 keep_result, &result);
      for (int turn = 0; turn < round % 5; turn++)
        g_main_context_iteration (NULL, FALSE);
      g_cancellable_cancel (cancellable);
      length = g_input_stream_read_finish (stream, wait_for_result (&result), &error);
      if (length < 0)
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      for (gssize i = 0; i < length; i++)
        g_assert_cmpint (bytes[i], ==, '0' + n_read++ % 10);
    }
  g_assert_cmpint (n_read, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_in_both_modes ("/input-stream/joins-the-elements", test_joins);
  add_in_both_modes ("/input-stream/errors-follow-the-bytes", test_errors);
  add_in_both_modes ("/input-stream/is-lazy-and-closes-its-generator", test_is_lazy_and_closes);
  add_in_both_modes ("/input-stream/feeds-a-converter", test_converters);
  g_test_add_func ("/input-stream/gives-length-prefixed-records", test_length_prefixed_records);
  g_test_add_func ("/input-stream/is-pollable", test_pollable);
  g_test_add_func ("/input-stream/source-of-low-priority-does-not-sleep", test_late_source);
  g_test_add_func ("/input-stream/cancelled-read-loses-nothing", test_cancel_loses_nothing);
  return g_test_run ();
}
