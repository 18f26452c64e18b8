/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-fixture.h"

#include <fcntl.h>

typedef struct
{
  GMainContext *context;
  GcogenScheduler *scheduler;
  GThread *thread;
  gboolean should_stop;
} Worker;

static gpointer
run_worker (gpointer data)
{
  Worker *worker = data;

  while (!g_atomic_int_get (&worker->should_stop))
    g_main_context_iteration (worker->context, TRUE);
  return NULL;
}

static void
worker_start (Worker *worker)
{
  *worker = (Worker) { g_main_context_new () };
  worker->scheduler = gcogen_scheduler_get_for_context (worker->context);
  worker->thread = g_thread_new ("worker", run_worker, worker);
}

static void
worker_stop (Worker *worker)
{
  g_atomic_int_set (&worker->should_stop, TRUE);
  g_main_context_wakeup (worker->context);
  g_thread_join (worker->thread);
  g_main_context_unref (worker->context);
}

/* A scheduler runs work in order, so an empty operation shows that the one before has begun. */
static gssize
await_nothing (GcogenCoroutine *co, Op *op)
{
  return 0;
}

static void
test_moving (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  Worker worker;
  char byte;

  worker_start (&worker);
  for (guint i = 0; i < 9; i++)
    {
      Op read = { await_read, pair.reader, &byte, 1, .scheduler = i % 2 ? NULL : worker.scheduler };

      start (&read);
      succeed (OP (await_nothing, .scheduler = read.scheduler));
      put (pair.writer, "x");
      g_assert_cmpint (succeed (&read), ==, 1);
    }
  worker_stop (&worker);
  assert_carries (&pair);
}

static void
test_directions_on_two_threads (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  Worker worker;
  char byte;
  Op read = { await_read, pair.writer, &byte, 1 };

  worker_start (&worker);
  read.scheduler = worker.scheduler;
  start (&read);
  succeed (OP (await_nothing, .scheduler = worker.scheduler));
  assert_carries (&pair);
  gcogen_io_close (pair.writer);
  fail_with (&read, G_IO_ERROR_CLOSED);
  expect (pair.reader, "");
  worker_stop (&worker);
}

static void
test_pool_and_strand (void)
{
  g_autoptr (GcogenScheduler) pool = gcogen_scheduler_new ("thread-pool", NULL);
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (pool);
  g_autofree guint8 *sent = new_noise (BIG);
  g_autofree guint8 *received = g_malloc (BIG);
  g_auto (Pair) pair = pair_new (PAIR_TCP);

  for (guint i = 0; i < 4; i++)
    {
      Op write = { await_write_all, pair.writer, sent, BIG, .scheduler = pool };
      Op read = { await_read_all, pair.reader, received, BIG, .scheduler = i % 2 ? strand : pool };

      start (&write);
      succeed (&read);
      succeed (&write);
      g_assert_cmpmem (received, read.total, sent, BIG);
    }
  gcogen_scheduler_shutdown (strand);
  gcogen_scheduler_shutdown (pool);
}

/* The fixture finds the back end's descriptor if the strand stays alive. */
static void
test_strand_is_dropped (void)
{
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (scheduler);
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  char byte;
  Op *read = start_waiting (OP (await_read, pair.reader, &byte, 1, .scheduler = strand));

  put (pair.writer, "x");
  g_assert_cmpint (succeed (read), ==, 1);
}

static void
settle_when_dropped (GcogenWork *work, gboolean dropped)
{
  g_assert_true (dropped);
  settle ();
}

/* The strand learns of the shutdown through the very wake that brings the data. */
static void
test_wake_meets_shutdown (void)
{
  g_autoptr (GcogenScheduler) doomed = gcogen_main_scheduler_new (context);
  g_autoptr (GcogenScheduler) strand = gcogen_strand_new (doomed);
  g_auto (Pair) pair = pair_new (PAIR_PIPE);
  GcogenWork work = { .func = settle_when_dropped };
  char byte;
  Op *read = start_waiting (OP (await_read, pair.reader, &byte, 1, .scheduler = strand));

  gcogen_io_close (pair.writer);
  gcogen_scheduler_post (doomed, &work, NULL);
  gcogen_scheduler_shutdown (doomed);
  fail_with (read, G_IO_ERROR_CLOSED);
}

typedef struct
{
  GcogenIo *io;
  guint8 byte;
  GError *error;
} Bytes;

static gboolean
yield_bytes (GcogenCoroutine *co, gpointer io, GError **error)
{
  guint8 byte;
  gssize size;

  while ((size = gcogen_io_read (co, io, &byte, 1, error)) == 1 && gcogen_yield_int (co, byte))
    ;
  return size >= 0;
}

static GcogenStep
step_bytes (GcogenCoroutine *co, gpointer state)
{
  Bytes *self = state;
  gssize size;

  GCOGEN_BEGIN (co);
  for (;;)
    {
      GCOGEN_AWAIT (co, size = gcogen_io_read (co, self->io, &self->byte, 1, &self->error));
      if (size < 0)
        GCOGEN_FAIL (co, self->error);
      if (size == 0)
        break;
      GCOGEN_YIELD_INT (co, self->byte);
    }
  GCOGEN_END (co);
}

static GcogenGenerator *
new_bytes (GcogenIo *io)
{
  g_autoptr (GcogenBuffer) ring = gcogen_buffer_new ("ring", 0, NULL);
  Bytes state = { io };

  return gcogen_generator_new (G_TYPE_INT, ring,
                               uses_frames ? GCOGEN_FRAME (step_bytes, &state, NULL)
                                           : GCOGEN_FIBER (yield_bytes, io, NULL));
}

static gpointer
pull_x (gpointer generator)
{
  const GValue *value;

  g_assert_cmpint (gcogen_generator_next (generator, &value, NULL, NULL), ==, GCOGEN_STATUS_READY);
  g_assert_cmpint (g_value_get_int (value), ==, 'x');
  return NULL;
}

static gssize
await_pull_x (GcogenCoroutine *co, Op *op)
{
  GAsyncResult *result;
  const GValue *value;

  if (op->total++ == 0)
    gcogen_generator_next_async (op->object, GCOGEN_ASYNC (co));
  result = gcogen_await (co);
  if (result == NULL || gcogen_generator_next_finish (op->object, result, &value, &op->error) <= 0)
    return -1;
  return g_value_get_int (value);
}

/* After each byte the producer waits for the next, on the private scheduler of the first pull. */
static void
test_blocking_pull (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  g_autoptr (GcogenGenerator) bytes = new_bytes (pair.reader);
  Op *pull = OP (await_pull_x, .object = bytes);

  for (guint i = 0; i < 3; i++)
    {
      put (pair.writer, "x");
      pull_x (bytes);
    }

  start_waiting (pull);
  put (pair.writer, "x");
  g_assert_cmpint (succeed (pull), ==, 'x');

  put (pair.writer, "x");
  pull_x (bytes);
  g_assert_true (gcogen_generator_close (bytes, NULL, NULL));
  put (pair.writer, "kept");
  expect (pair.reader, "kept");
}

static void
test_pulls_from_threads (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  g_autoptr (GcogenGenerator) bytes = NULL;

  /* A fiber would stay with the first thread. */
  uses_frames = TRUE;
  bytes = new_bytes (pair.reader);
  for (guint i = 0; i < 4; i++)
    {
      GThread *puller = g_thread_new ("puller", pull_x, bytes);

      put (pair.writer, "x");
      g_thread_join (puller);
    }
  g_assert_true (gcogen_generator_close (bytes, NULL, NULL));
}

static gpointer
settle_in_thread (gpointer data)
{
  settle ();
  return NULL;
}

/* The private context of a blocking pull changes hands like this. */
static void
test_context_changes_threads (void)
{
  for (PairKind kind = 0; kind < N_PAIR_KINDS; kind++)
    {
      g_auto (Pair) pair = pair_new (kind);
      char byte;
      Op *read = start (OP (await_read, pair.reader, &byte, 1));

      g_thread_join (g_thread_new ("puller", settle_in_thread, NULL));
      put (pair.writer, "x");
      g_assert_cmpint (succeed (read), ==, 1);
    }
}

static void
test_shutdown (void)
{
  g_autoptr (GcogenScheduler) doomed = gcogen_main_scheduler_new (context);
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  char byte;
  Op *read = start_waiting (OP (await_read, pair.reader, &byte, 1, .scheduler = doomed));

  gcogen_scheduler_shutdown (doomed);
  fail_with (read, G_IO_ERROR_CLOSED);
  put (pair.writer, "kept");
  expect (pair.reader, "kept");
}

static void
test_context_is_freed (void)
{
  GMainContext *doomed = g_main_context_new ();
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  char byte;
  Op *read = start (
    OP (await_read, pair.reader, &byte, 1, .scheduler = gcogen_scheduler_get_for_context (doomed)));

  while (g_main_context_iteration (doomed, FALSE))
    ;
  g_main_context_unref (doomed);
  fail_with (read, G_IO_ERROR_CLOSED);
  assert_carries (&pair);
}

static gssize
await_endless_reads (GcogenCoroutine *co, Op *op)
{
  while (gcogen_io_read (co, op->io, op->buffer, op->size, &op->error) > 0)
    op->total++;
  return -1;
}

static void
test_gives_way (void)
{
  g_autoptr (GcogenIo) zero = wrap_fd (open ("/dev/zero", O_RDONLY));
  char byte;
  Op *read = start (OP (await_endless_reads, zero, &byte, 1));

  while (read->total < 1000)
    g_main_context_iteration (context, TRUE);
  gcogen_task_cancel (read->task);
  fail_with (read, G_IO_ERROR_CANCELLED);
}

static void
test_inline (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  char byte;
  Op write = { await_write, pair.writer, (gpointer) "x", 1 };
  Op read = { await_read, pair.reader, &byte, 1 };

  /* With no slice at all, an iteration runs one work item. */
  g_object_set (scheduler, "time-slice", 0, NULL);
  assert_carries (&pair);
  settle ();

  g_object_set (scheduler, "time-slice", G_MAXINT, NULL);
  g_clear_object (&pair.reader);
  g_clear_object (&pair.writer);
  pair = pair_new (PAIR_PIPE);
  write.io = pair.writer;
  read.io = pair.reader;
  start (&write);
  start (&read);
  g_main_context_iteration (context, FALSE);
  g_assert_true (gcogen_task_is_done (read.task));
  succeed (&write);
  succeed (&read);
}

static gboolean
count_redraw (gpointer count)
{
  ++*(guint *) count;
  return G_SOURCE_CONTINUE;
}

static void
test_priority (void)
{
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  g_autoptr (GSource) redraw = g_idle_source_new ();
  g_autoptr (GcogenScheduler) strand = NULL;
  guint n_redraws = 0;
  Op *stranded;
  char byte;
  Op *read = start_waiting (OP (await_read, pair.reader, &byte, 1));

  g_source_set_priority (redraw, G_PRIORITY_HIGH_IDLE + 20);
  g_source_set_callback (redraw, count_redraw, &n_redraws, NULL);
  g_source_attach (redraw, context);
  g_socket_send (gcogen_io_get_socket (pair.writer), "x", 1, NULL, NULL);
  for (guint i = 0; i < 10; i++)
    g_main_context_iteration (context, FALSE);
  g_assert_cmpuint (n_redraws, ==, 10);
  g_assert_false (gcogen_task_is_done (read->task));

  g_object_set (scheduler, "priority", G_PRIORITY_DEFAULT, NULL);
  while (!gcogen_task_is_done (read->task))
    g_main_context_iteration (context, FALSE);

  strand = gcogen_strand_new (scheduler);
  stranded = start (OP (await_read, pair.reader, &byte, 1, .scheduler = strand));
  for (guint i = 0; i < 10; i++)
    g_main_context_iteration (context, FALSE);
  g_socket_send (gcogen_io_get_socket (pair.writer), "x", 1, NULL, NULL);
  while (!gcogen_task_is_done (stranded->task))
    g_main_context_iteration (context, FALSE);

  g_source_destroy (redraw);
  succeed (read);
  succeed (stranded);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_io_test ("/io/scheduler/object-moves-between-them", test_moving);
  add_io_test ("/io/scheduler/each-direction-has-its-own", test_directions_on_two_threads);
  add_io_test ("/io/scheduler/pool-and-strand-serve", test_pool_and_strand);
  add_io_test ("/io/scheduler/back-end-goes-with-a-strand", test_strand_is_dropped);
  add_io_test ("/io/scheduler/wake-may-find-it-shut-down", test_wake_meets_shutdown);
  add_io_test ("/io/scheduler/blocking-and-async-pulls-mix", test_blocking_pull);
  add_io_test ("/io/scheduler/blocking-pulls-change-threads", test_pulls_from_threads);
  add_io_test ("/io/scheduler/wait-outlives-its-thread", test_context_changes_threads);
  add_io_test ("/io/scheduler/shutdown-ends-a-wait", test_shutdown);
  add_io_test ("/io/scheduler/freed-context-ends-a-wait", test_context_is_freed);
  add_io_test ("/io/scheduler/ready-io-gives-way", test_gives_way);
  add_io_test ("/io/scheduler/ready-io-needs-no-iteration", test_inline);
  add_io_test ("/io/scheduler/priority-is-followed", test_priority);
  return g_test_run ();
}
