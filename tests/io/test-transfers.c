/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-fixture.h"
#include "support/allocations.h"

#include <sys/socket.h>

#define N_VECTORS 3000

typedef void (*PairFunc) (Pair *pair);

/* Defines test_NAME(), which runs the block that follows on each kind of pair. */
#define PAIR_TEST(name)                                                                            \
  static void name (Pair *pair);                                                                   \
  static void test_##name (void)                                                                   \
  {                                                                                                \
    for_each_pair (name);                                                                          \
  }                                                                                                \
  static void name (Pair *pair)

static void
for_each_pair (PairFunc func)
{
  for (PairKind kind = 0; kind < N_PAIR_KINDS; kind++)
    {
      g_auto (Pair) pair = pair_new (kind);

      func (&pair);
    }
}

PAIR_TEST (short_read)
{
  char buffer[10];
  Op *read = start_waiting (OP (await_read, pair->reader, buffer, sizeof buffer));

  put (pair->writer, "abc");
  g_assert_cmpint (succeed (read), ==, 3);
  g_assert_cmpmem (buffer, 3, "abc", 3);
  g_assert_cmpint (succeed (OP (await_read, pair->reader, buffer, 0)), ==, 0);
  g_assert_cmpint (succeed (OP (await_write, pair->writer, NULL, 0)), ==, 0);

  read = start_waiting (OP (await_read_all, pair->reader, buffer, sizeof buffer));
  put (pair->writer, "de");
  settle ();
  put (pair->writer, "f");
  gcogen_io_close (pair->writer);
  succeed (read);
  g_assert_cmpmem (buffer, read->total, "def", 3);
  expect (pair->reader, "");
}

PAIR_TEST (short_write)
{
  g_autofree guint8 *sent = new_noise (BIG);
  g_autofree guint8 *received = g_malloc (BIG);
  gssize size = succeed (OP (await_write, pair->writer, sent, BIG));

  g_assert_cmpint (size, >, 0);
  g_assert_cmpint (size, <, BIG);
  succeed (OP (await_read_all, pair->reader, received, size));
  g_assert_cmpmem (received, size, sent, size);
  assert_carries (pair);
}

static gssize
await_writev_all (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_writev_all (co, op->io, op->buffer, op->size, &op->total, &op->error) - 1;
}

static gssize
await_writev (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_writev (co, op->io, op->buffer, op->size, &op->error);
}

static gssize
await_readv (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_readv (co, op->io, op->buffer, op->size, &op->error);
}

PAIR_TEST (few_vectors)
{
  char head[2];
  char tail[10];
  GInputVector in[] = { { NULL, 0 }, { head, sizeof head }, { NULL, 0 }, { tail, sizeof tail } };
  GOutputVector out[] = { { "", 0 }, { "a", 1 }, { "bcde", 4 } };
  Op *read = start_waiting (OP (await_readv, pair->reader, in, G_N_ELEMENTS (in)));

  g_assert_cmpint (succeed (OP (await_writev, pair->writer, out, 3)), ==, 5);
  g_assert_cmpint (succeed (read), ==, 5);
  g_assert_cmpmem (head, 2, "ab", 2);
  g_assert_cmpmem (tail, 3, "cde", 3);
  succeed (OP (await_writev_all, pair->writer, NULL, 0));
  succeed (OP (await_writev_all, pair->writer, out, 1));
}

/* There are more than one system call takes, and a run of empty ones that is longer too. */
PAIR_TEST (many_vectors)
{
  g_autofree GOutputVector *vectors = g_new (GOutputVector, N_VECTORS);
  g_autofree guint8 *sent = new_noise (2 * BIG);
  g_autofree guint8 *received = g_malloc (2 * BIG);
  Op write = { await_writev_all, pair->writer, vectors, N_VECTORS };
  gsize size = 0;

  for (gsize i = 0; i < N_VECTORS; i++)
    {
      vectors[i].buffer = sent + size;
      vectors[i].size = i > 500 && i < 1800 ? 0 : g_test_rand_int_range (0, 1200);
      size += vectors[i].size;
    }

  start_waiting (&write);
  succeed (OP (await_read_all, pair->reader, received, size));
  succeed (&write);
  g_assert_cmpmem (received, size, sent, write.total);
}

/* The buffer is gone by the time data arrives, and the data with it if the kernel still had it. */
PAIR_TEST (cancelled_read)
{
  char *buffer = g_malloc (10);
  Op *read = start_waiting (OP (await_read, pair->reader, buffer, 10));

  gcogen_task_cancel (read->task);
  fail_with (read, G_IO_ERROR_CANCELLED);
  g_free (buffer);
  put (pair->writer, "later");
  expect (pair->reader, "later");
}

PAIR_TEST (cancel_meets_data)
{
  char buffer[10];
  Op *read = start_waiting (OP (await_read, pair->reader, buffer, sizeof buffer));
  Op *write = start (OP (await_write, pair->writer, (gpointer) "x", 1));

  gcogen_task_cancel (read->task);
  succeed (write);
  wait_for (read->task);
  if (read->error == NULL)
    g_assert_cmpint (succeed (read), ==, 1);
  else
    {
      fail_with (read, G_IO_ERROR_CANCELLED);
      expect (pair->reader, "x");
    }
}

PAIR_TEST (cancelled_write)
{
  g_autofree guint8 *sent = new_noise (BIG);
  g_autofree guint8 *received = g_malloc (BIG);
  Op *write = start_waiting (OP (await_write_all, pair->writer, sent, BIG));
  Op read = { await_read_all, pair->reader, received, BIG };

  gcogen_task_cancel (write->task);
  fail_with (write, G_IO_ERROR_CANCELLED);
  gcogen_io_close (pair->writer);
  succeed (&read);
  g_assert_cmpuint (write->total, >, 0);
  g_assert_cmpmem (received, read.total, sent, write->total);
}

PAIR_TEST (timeout)
{
  char buffer[10];

  fail_with (OP (await_read, pair->reader, buffer, sizeof buffer, .timeout = 1000),
             G_IO_ERROR_TIMED_OUT);
  put (pair->writer, "late");
  expect (pair->reader, "late");
}

PAIR_TEST (close_wakes)
{
  g_autofree guint8 *buffer = g_malloc0 (BIG);
  Op *op = start_waiting (OP (await_read, pair->reader, buffer, BIG));

  fail_with (OP (await_read, pair->reader, buffer, BIG), G_IO_ERROR_PENDING);
  gcogen_io_close (pair->reader);
  gcogen_io_close (pair->reader);
  fail_with (op, G_IO_ERROR_CLOSED);
  fail_with (OP (await_read, pair->reader, buffer, BIG), G_IO_ERROR_CLOSED);
  fail_with (OP (await_write_all, pair->writer, buffer, BIG), G_IO_ERROR_BROKEN_PIPE);
}

PAIR_TEST (operation_keeps_object)
{
  g_autofree guint8 *buffer = g_malloc0 (BIG);
  Op *write = start_waiting (OP (await_write_all, pair->writer, buffer, BIG));

  gcogen_io_close (pair->writer);
  g_clear_object (&pair->writer);
  fail_with (write, G_IO_ERROR_CLOSED);
}

PAIR_TEST (unread_data)
{
  char byte;
  Op *read = start_waiting (OP (await_read, pair->reader, &byte, 1));

  put (pair->writer, "abc");
  succeed (read);
  settle ();
  gcogen_io_close (pair->writer);
  settle ();
  expect (pair->reader, "bc");
}

static gssize
await_readable (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_wait (co, op->io, G_IO_IN, &op->error) - 1;
}

PAIR_TEST (readiness)
{
  Op *wait = start_waiting (OP (await_readable, pair->reader));

  put (pair->writer, "kept");
  succeed (wait);
  succeed (OP (await_readable, pair->reader));
  expect (pair->reader, "kept");
}

static void
test_both_directions (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  char byte;
  Op *read = start_waiting (OP (await_read, pair.writer, &byte, 1));

  assert_carries (&pair);
  g_assert_false (gcogen_task_is_done (read->task));
  put (pair.reader, "x");
  g_assert_cmpint (succeed (read), ==, 1);
}

/* Each step of op->total is one await. */
static gssize
await_rally (GcogenCoroutine *co, Op *op)
{
  for (; op->total < op->size; op->total++)
    if (((op->total + op->offset) % 2 == 0 ? gcogen_io_write (co, op->io, "x", 1, &op->error)
                                           : gcogen_io_read (co, op->io, op->buffer, 1, &op->error))
        != 1)
      return -1;
  return 0;
}

static void
test_no_allocation (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  char bytes[2];
  Op *server = start (OP (await_rally, pair.reader, &bytes[0], 3000, 1));
  Op *client = start (OP (await_rally, pair.writer, &bytes[1], 3000, 0));
  gsize n_iterations = 0;
  gsize n_steps;
  gsize n_allocations;

  while (client->total < 100)
    g_main_context_iteration (context, TRUE);
  n_steps = client->size - client->total;
  test_allocations_begin ();
  for (; !gcogen_task_is_done (client->task); n_iterations++)
    g_main_context_iteration (context, TRUE);
  n_allocations = test_allocations_end ();
  succeed (server);
  succeed (client);

  /* GLib allocates for each iteration, and for each descriptor that it is to poll. */
  g_assert_cmpuint (n_allocations, <=,
                    2 * n_iterations + (g_str_equal (expected_backend, "poll") ? 4 * n_steps : 0));
}

static gssize
await_stream_read (GcogenCoroutine *co, Op *op)
{
  return gcogen_stream_read (co, g_io_stream_get_input_stream (op->object), op->buffer, op->size,
                             &op->error);
}

static gssize
await_stream_write (GcogenCoroutine *co, Op *op)
{
  return gcogen_stream_write (co, g_io_stream_get_output_stream (op->object), op->buffer, op->size,
                              &op->error);
}

static gssize
await_stream_write_all (GcogenCoroutine *co, Op *op)
{
  GOutputStream *stream = g_io_stream_get_output_stream (op->object);

  return gcogen_stream_write_all (co, stream, op->buffer, op->size, &op->total, &op->error) - 1;
}

static void
test_gio_streams (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  g_autoptr (GSocketConnection) stream =
    g_socket_connection_factory_create_connection (gcogen_io_get_socket (pair.writer));
  g_autofree guint8 *sent = new_noise (BIG);
  g_autofree guint8 *received = g_malloc (BIG);
  Op *write = start (OP (await_stream_write_all, NULL, sent, BIG, .object = stream));
  Op read = { await_stream_read, NULL, received, BIG, .object = stream, .timeout = 1000 };

  succeed (OP (await_read_all, pair.reader, received, BIG));
  succeed (write);
  g_assert_cmpmem (received, BIG, sent, write->total);

  fail_with (&read, G_IO_ERROR_TIMED_OUT);
  read.timeout = 0;
  start_waiting (&read);
  put (pair.reader, "abc");
  g_assert_cmpint (succeed (&read), ==, 3);
  g_assert_cmpmem (received, 3, "abc", 3);

  write = OP (await_stream_write, NULL, (gpointer) "de", 2, .object = stream);
  g_assert_cmpint (succeed (write), ==, 2);
  expect (pair.reader, "de");
  gcogen_io_close (pair.reader);
  fail_with (write, G_IO_ERROR_BROKEN_PIPE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_io_test ("/io/read/gives-what-there-is", test_short_read);
  add_io_test ("/io/read/waits-for-readiness-alone", test_readiness);
  add_io_test ("/io/read/unread-data-leaves-the-loop-idle", test_unread_data);
  add_io_test ("/io/write/takes-what-fits", test_short_write);
  add_io_test ("/io/vectors/scatter-and-gather", test_few_vectors);
  add_io_test ("/io/vectors/any-number-is-written", test_many_vectors);
  add_io_test ("/io/cancel/read-gives-its-buffer-back", test_cancelled_read);
  add_io_test ("/io/cancel/loses-no-data", test_cancel_meets_data);
  add_io_test ("/io/cancel/write-tells-how-far-it-came", test_cancelled_write);
  add_io_test ("/io/cancel/timeout-ends-a-wait", test_timeout);
  add_io_test ("/io/close/ends-a-wait", test_close_wakes);
  add_io_test ("/io/close/may-drop-the-last-reference", test_operation_keeps_object);
  add_io_test ("/io/directions-are-independent", test_both_directions);
  add_io_test ("/io/operations-allocate-nothing", test_no_allocation);
  add_io_test ("/io/gio-streams-are-awaited", test_gio_streams);
  return g_test_run ();
}
