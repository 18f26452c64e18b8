/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Each ending, as a blocking call and as an asynchronous one. */

#include "rig.h"

#include <gio/gunixoutputstream.h>
#include <glib-unix.h>

#define CALL(is_async, name, generator, cancellable, error)                                        \
  ((is_async) != NULL                                                                              \
     ? (gcogen_generator_##name##_async (generator, cancellable, keep_result, &result),            \
        gcogen_generator_##name##_finish (generator, wait_for_result (&result), error))            \
     : gcogen_generator_##name (generator, cancellable, error))

static void
test_collect (gconstpointer is_async)
{
  for (int length = 0; length < 3000; length = length * 9 + 1)
    {
      g_autoptr (GcogenGenerator) generator = rig_script ("*");
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GcogenChunk) chunk = NULL;
      const GValue *values;
      gsize count;

      CHAIN (generator, take, length);
      chunk = CALL (is_async, collect, generator, NULL, NULL);
      values = gcogen_chunk_get_values (chunk, &count);
      g_assert_cmpuint (count, ==, length);
      g_assert_cmpuint (gcogen_chunk_get_length (chunk), ==, length);
      g_assert_true (gcogen_chunk_get_element_type (chunk) == TYPE_TOKEN);
      for (int i = 0; i < length; i++)
        g_assert_cmpint (token_from_value (&values[i]), ==, i);
    }
  assert_all_freed ();
}

static void
test_collect_error (gconstpointer is_async)
{
  g_autoptr (GcogenGenerator) generator = rig_script ("1 2 !");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_null (CALL (is_async, collect, generator, NULL, &error));
  g_assert_error (error, RIG_ERROR, 1);
  g_clear_object (&result);
  assert_all_freed ();
}

static void
test_count (gconstpointer is_async)
{
  g_autoptr (GcogenGenerator) generator = gcogen_range (0, 100000, 1);
  g_autoptr (GAsyncResult) result = NULL;
  gint64 count = CALL (is_async, count, generator, NULL, NULL);

  g_assert_cmpint (count, ==, 100000);
}

static void
cancel_at_ten (const GValue *value, GcogenReply *reply, gpointer cancellable)
{
  if (token_from_value (value) == 10)
    g_cancellable_cancel (cancellable);
  gcogen_reply_set_boolean (reply, FALSE);
}

static void
test_cancel (gconstpointer is_async)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GcogenGenerator) generator = rig_script ("*");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  gint64 count;

  CHAIN (generator, filter, cancel_at_ten, cancellable, NULL);
  count = CALL (is_async, count, generator, cancellable, &error);
  g_assert_cmpint (count, ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_all_freed ();
}

static void
append_digit (const GValue *total, const GValue *value, GcogenReply *reply, gpointer user_data)
{
  g_autofree char *longer =
    g_strdup_printf ("%s%d", g_value_get_string (total), token_from_value (value));

  if (token_from_value (value) < 10)
    gcogen_reply_set_string (reply, longer);
}

static void
check_fold (gconstpointer is_async, const char *script, const char *expected, GQuark domain)
{
  g_autoptr (GcogenGenerator) generator = rig_script (script);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  g_auto (GValue) initial = G_VALUE_INIT;
  const GValue *total;

  g_value_set_string (g_value_init (&initial, G_TYPE_STRING), ">");
  if (is_async != NULL)
    {
      gcogen_generator_fold_async (generator, G_TYPE_STRING, &initial, append_digit,
                                   rig_hold (NULL), rig_release, NULL, keep_result, &result);
      total = gcogen_generator_fold_finish (generator, wait_for_result (&result), &error);
    }
  else
    total =
      gcogen_generator_fold (generator, G_TYPE_STRING, &initial, append_digit, NULL, NULL, &error);

  g_assert_cmpstr (total != NULL ? g_value_get_string (total) : NULL, ==, expected);
  g_assert_cmpuint (error != NULL ? error->domain : 0, ==, domain);
  assert_all_freed ();
}

static void
test_fold (gconstpointer is_async)
{
  check_fold (is_async, "", ">", 0);
  check_fold (is_async, "1 2 +1 3", ">123", 0);
  check_fold (is_async, "1 !", NULL, RIG_ERROR);
  check_fold (is_async, "*", NULL, G_IO_ERROR);
}

static void
check_first (gconstpointer is_async, const char *script, GcogenStatus expected)
{
  g_autoptr (GcogenGenerator) generator = rig_script (script);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;
  const GValue *value;
  GcogenStatus status;

  if (is_async != NULL)
    {
      gcogen_generator_first_async (generator, NULL, keep_result, &result);
      status = gcogen_generator_first_finish (generator, wait_for_result (&result), &value, &error);
    }
  else
    status = gcogen_generator_first (generator, &value, NULL, &error);

  g_assert_cmpint (status, ==, expected);
  g_assert_cmpint (error != NULL, ==, status == GCOGEN_STATUS_ERROR);
  g_assert_cmpint (value != NULL ? token_from_value (value) : 0, ==,
                   status == GCOGEN_STATUS_READY ? 7 : 0);
  g_assert_cmpint (rig_count_alive (), ==, status == GCOGEN_STATUS_READY ? 1 : 0);
}

static void
test_first (gconstpointer is_async)
{
  check_first (is_async, "+1 7 *", GCOGEN_STATUS_READY);
  check_first (is_async, "", GCOGEN_STATUS_END);
  check_first (is_async, "!", GCOGEN_STATUS_ERROR);
  assert_all_freed ();
}

static void
test_result_follows_cleanup (gconstpointer is_async)
{
  g_autoptr (GcogenGenerator) generator = NULL;
  g_autoptr (GAsyncResult) result = NULL;
  gint64 count;

  check_first (is_async, "~2000 7 *", GCOGEN_STATUS_READY);
  check_fold (is_async, "~2000 *", NULL, G_IO_ERROR);
  generator = GCOGEN_CHAIN (rig_script ("~2000 *"), GCOGEN_THEN (gcogen_generator_take, 2));
  count = CALL (is_async, count, generator, NULL, NULL);
  g_assert_cmpint (count, ==, 2);
  g_assert_cmpint (rig_count_alive (), ==, 0);
}

static gint64
splice_to (gconstpointer is_async, GcogenGenerator *generator, GOutputStream *stream,
           const char *terminator, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  if (is_async == NULL)
    return gcogen_generator_splice (generator, stream, terminator, NULL, error);
  gcogen_generator_splice_async (generator, stream, terminator, NULL, keep_result, &result);
  return gcogen_generator_splice_finish (generator, wait_for_result (&result), error);
}

static void
assert_written (GOutputStream *stream, const char *expected, gsize length)
{
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (stream);

  g_assert_cmpmem (g_memory_output_stream_get_data (memory),
                   g_memory_output_stream_get_data_size (memory), expected, length);
}

static void
to_string (const GValue *value, GcogenReply *reply, gpointer user_data)
{
  gcogen_reply_set_int64 (reply, token_from_value (value));
}

static GcogenGenerator *
strings_from (const char *script)
{
  g_autoptr (GcogenGenerator) tokens = rig_script (script);

  return gcogen_generator_map (tokens, G_TYPE_STRING, to_string, NULL, NULL);
}

static void
test_splice (gconstpointer is_async)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GcogenGenerator) generator = strings_from ("*");
  g_autoptr (GString) expected = g_string_new (NULL);

  for (int i = 0; i < 30000; i++)
    g_string_append_printf (expected, "%d\r\n", i);
  CHAIN (generator, take, 30000);
  g_assert_cmpint (splice_to (is_async, generator, stream, "\r\n", NULL), ==, expected->len);
  assert_written (stream, expected->str, expected->len);
}

static void
test_splice_bytes (gconstpointer is_async)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GBytes) bytes = g_bytes_new_static ("a\0b", 3);
  g_autoptr (GBytes) empty = g_bytes_new (NULL, 0);
  GBytes *elements[] = { bytes, NULL, empty, bytes };
  g_autoptr (GcogenGenerator) first = gcogen_from_array (G_TYPE_BYTES, elements, 4);
  g_autoptr (GcogenGenerator) second = gcogen_from_array (G_TYPE_BYTES, elements, 4);
  g_autoptr (GcogenGenerator) views = gcogen_generator_show_as_views (second);

  g_assert_cmpint (splice_to (is_async, first, stream, NULL, NULL), ==, 6);
  g_assert_cmpint (splice_to (is_async, views, stream, ";", NULL), ==, 10);
  assert_written (stream, "a\0ba\0ba\0b;;;a\0b;", 16);
}

static void
test_splice_errors (gconstpointer is_async)
{
  char room[100];
  g_autoptr (GOutputStream) small = g_memory_output_stream_new (room, sizeof room, NULL, NULL);
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GcogenGenerator) failing = strings_from ("1 2 !");
  g_autoptr (GcogenGenerator) endless = strings_from ("*");
  g_autoptr (GcogenGenerator) tokens = rig_script ("*");
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (splice_to (is_async, failing, stream, ",", &error), ==, -1);
  g_assert_error (error, RIG_ERROR, 1);
  assert_written (stream, "1,2,", 4);
  g_clear_error (&error);

  g_assert_cmpint (splice_to (is_async, endless, small, NULL, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
  g_clear_error (&error);

  g_assert_cmpint (splice_to (is_async, tokens, stream, NULL, &error), ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT);
  assert_all_freed ();
}

static void
test_splice_writes_before_a_wait (void)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GcogenGenerator) generator = strings_from ("1 ...");
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_generator_splice_async (generator, stream, NULL, cancellable, keep_result, &result);
  while (g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (stream)) == 0)
    g_main_context_iteration (NULL, TRUE);
  g_cancellable_cancel (cancellable);
  g_assert_cmpint (gcogen_generator_splice_finish (generator, wait_for_result (&result), &error),
                   ==, -1);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_false (g_output_stream_has_pending (stream));
  assert_all_freed ();
}

typedef struct
{
  GcogenGenerator *generator;
  GOutputStream *stream;
  GCancellable *cancellable;
  gint64 n_written;
} FiberSplice;

static gboolean
splice_in_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  FiberSplice *self = data;
  g_autoptr (GError) failure = NULL;

  self->n_written =
    gcogen_generator_splice (self->generator, self->stream, "\n", self->cancellable, &failure);
  g_assert_true (self->n_written < 0 ? g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED)
                                     : failure == NULL);
  return TRUE;
}

/* The pipe fills up, and the loop must go on: to read it, to cancel the call, or to cancel the task. */
static void
test_splice_suspends (void)
{
  for (int ending = 0; ending < 3; ending++)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GcogenGenerator) generator = strings_from ("*");
      g_autoptr (GOutputStream) stream = NULL;
      g_autoptr (GcogenTask) task = NULL;
      FiberSplice call;
      gint64 n_read = 0;
      int ends[2];

      g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
      g_assert_true (g_unix_set_fd_nonblocking (ends[0], TRUE, NULL));
      g_assert_true (g_unix_set_fd_nonblocking (ends[1], TRUE, NULL));
      stream = g_unix_output_stream_new (ends[1], TRUE);
      CHAIN (generator, take, 40000);
      call = (FiberSplice) { generator, stream, cancellable };
      task = gcogen_task_spawn (NULL, GCOGEN_FIBER (splice_in_fiber, &call, NULL));
      run_what_is_ready ();
      g_assert_false (gcogen_task_is_done (task));

      if (ending == 1)
        g_cancellable_cancel (cancellable);
      else if (ending == 2)
        gcogen_task_cancel (task);
      for (;;)
        {
          char bytes[4096];

          for (gssize count; ending == 0 && (count = read (ends[0], bytes, sizeof bytes)) > 0;)
            n_read += count;
          if (gcogen_task_is_done (task))
            break;
          g_main_context_iteration (NULL, TRUE);
        }
      g_assert_cmpint (call.n_written, ==, ending == 0 ? n_read : -1);
      close (ends[0]);
    }
}

static void
add_both (const char *name, GTestDataFunc func)
{
  g_autofree char *blocking = g_strconcat ("/endings/blocking/", name, NULL);
  g_autofree char *async = g_strconcat ("/endings/async/", name, NULL);

  g_test_add_data_func (blocking, NULL, func);
  g_test_add_data_func (async, "", func);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_both ("collect", test_collect);
  add_both ("collect-error", test_collect_error);
  add_both ("count", test_count);
  add_both ("cancel-closes", test_cancel);
  add_both ("fold", test_fold);
  add_both ("first", test_first);
  add_both ("result-follows-cleanup", test_result_follows_cleanup);
  add_both ("splice", test_splice);
  add_both ("splice-bytes", test_splice_bytes);
  add_both ("splice-errors", test_splice_errors);
  g_test_add_func ("/endings/async/splice-writes-before-a-wait", test_splice_writes_before_a_wait);
  g_test_add_func ("/endings/blocking/splice-suspends-a-fiber", test_splice_suspends);
  return g_test_run ();
}
