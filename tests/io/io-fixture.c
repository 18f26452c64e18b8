/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include "io-fixture.h"

#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/socket.h>

#ifdef HAVE_IO_URING
#include <linux/io_uring.h>
#include <sys/syscall.h>
#endif

typedef struct
{
  GTestFunc func;
  const char *backend;
  gboolean uses_frames;
} Variant;

GMainContext *context;
GcogenScheduler *scheduler;
const char *expected_backend;
gboolean uses_frames;

static char *folder;

static gboolean
can_use_io_uring (void)
{
#ifdef HAVE_IO_URING
  struct io_uring_params params = { .flags = IORING_SETUP_COOP_TASKRUN };
  int fd = (int) syscall (SYS_io_uring_setup, 1, &params);
  gboolean works = fd >= 0 && syscall (SYS_io_uring_enter, fd, 0, 0, 0, NULL, 0) == 0;

  if (fd >= 0)
    close (fd);
  return works;
#else
  return FALSE;
#endif
}

/* The contexts that GLib and the library keep for good each have an eventfd. */
static guint
count_descriptors (void)
{
  g_autoptr (GDir) dir = g_dir_open ("/proc/self/fd", 0, NULL);
  const char *name;
  guint count = 0;

  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename ("/proc/self/fd", name, NULL);
      g_autofree char *target = g_file_read_link (path, NULL);

      count += target != NULL && strstr (target, "eventfd") == NULL;
    }
  return count;
}

char *
new_path (const char *name)
{
  if (folder == NULL)
    folder = g_dir_make_tmp ("gcogen-io-XXXXXX", NULL);
  return g_build_filename (folder, name, NULL);
}

static void
remove_folder (char *path)
{
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *file = new_path (name);

      g_assert_no_errno (g_remove (file));
    }
  g_assert_no_errno (g_rmdir (path));
}

/* A worker that has just woken a task holds its scheduler, and so its back end, a moment longer. */
static void
expect_descriptors (guint count)
{
  gint64 end = g_get_monotonic_time () + 30 * G_TIME_SPAN_SECOND;

  while (count_descriptors () > count && g_get_monotonic_time () < end)
    g_thread_yield ();
  g_assert_cmpuint (count_descriptors (), ==, count);
}

static void
run_variant (gconstpointer data)
{
  const Variant *variant = data;
  guint n_descriptors = count_descriptors ();
  gboolean is_refused = g_str_equal (variant->backend, "io-uring") && !can_use_io_uring ();

  /* GSocket makes the process ignore the signal, which would hide it from these tests. */
  g_type_class_ref (G_TYPE_SOCKET);
  signal (SIGPIPE, SIG_DFL);

  g_setenv ("GCOGEN_IO_BACKEND", variant->backend, TRUE);
  expected_backend = is_refused ? "epoll" : variant->backend;
  uses_frames = variant->uses_frames;
  context = g_main_context_new ();
  scheduler = gcogen_main_scheduler_new (context);

  variant->func ();

  settle ();
  g_clear_object (&scheduler);
  g_clear_pointer (&context, g_main_context_unref);
  if (folder != NULL)
    remove_folder (folder);
  g_clear_pointer (&folder, g_free);
  expect_descriptors (n_descriptors);
}

void
add_io_test (const char *path, GTestFunc func)
{
  static const char *const backends[] = { "epoll", "io-uring", "poll" };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (backends); i++)
    {
      Variant variant = { func, backends[i / 2], i % 2 == 1 };
      g_autofree char *name =
        g_strjoin ("/", path, variant.backend, variant.uses_frames ? "frame" : "fiber", NULL);

      g_test_add_data_func_full (name, g_memdup2 (&variant, sizeof variant), run_variant, g_free);
    }
}

gssize
await_read (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_read (co, op->io, op->buffer, op->size, &op->error);
}

gssize
await_read_all (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_read_all (co, op->io, op->buffer, op->size, &op->total, &op->error) - 1;
}

gssize
await_write (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_write (co, op->io, op->buffer, op->size, &op->error);
}

gssize
await_write_all (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_write_all (co, op->io, op->buffer, op->size, &op->total, &op->error) - 1;
}

gssize
await_accept (GcogenCoroutine *co, Op *op)
{
  op->object = gcogen_io_accept (co, op->io, &op->error);
  return op->object != NULL ? 0 : -1;
}

gssize
await_connect (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_connect (co, op->io, op->object, &op->error) - 1;
}

static gboolean
run_fiber (GcogenCoroutine *co, gpointer data, GError **error)
{
  Op *op = data;

  if (op->timeout != 0)
    gcogen_timeout_begin (co, op->timeout);
  op->result = op->await (co, op);
  return TRUE;
}

static GcogenStep
run_frame (GcogenCoroutine *co, gpointer state)
{
  Op *op = *(Op **) state;

  GCOGEN_BEGIN (co);
  if (op->timeout != 0)
    gcogen_timeout_begin (co, op->timeout);
  GCOGEN_AWAIT (co, op->result = op->await (co, op));
  GCOGEN_END (co);
}

Op *
start (Op *op)
{
  struct
  {
    Op *op;
  } state = { op };

  op->task = gcogen_task_spawn (op->scheduler != NULL ? op->scheduler : scheduler,
                                uses_frames ? GCOGEN_FRAME (run_frame, &state, NULL)
                                            : GCOGEN_FIBER (run_fiber, op, NULL));
  return op;
}

void
settle (void)
{
  for (guint i = 0; g_main_context_iteration (context, FALSE); i++)
    g_assert_cmpuint (i, <, 1000);
}

Op *
start_waiting (Op *op)
{
  start (op);
  settle ();
  g_assert_false (gcogen_task_is_done (op->task));
  return op;
}

static void
set_flag (GObject *source, GAsyncResult *result, gpointer flag)
{
  *(gboolean *) flag = TRUE;
}

void
wait_for (GcogenTask *task)
{
  gboolean is_done = FALSE;

  g_main_context_push_thread_default (context);
  gcogen_task_join_async (task, NULL, set_flag, &is_done);
  g_main_context_pop_thread_default (context);
  while (!is_done)
    g_main_context_iteration (context, TRUE);
}

static void
finish (Op *op)
{
  if (op->task == NULL)
    start (op);
  wait_for (op->task);
  g_clear_pointer (&op->task, gcogen_task_unref);
}

gssize
succeed (Op *op)
{
  finish (op);
  g_assert_no_error (op->error);
  g_assert_cmpint (op->result, >=, 0);
  return op->result;
}

void
fail_with (Op *op, GIOErrorEnum code)
{
  finish (op);
  g_assert_error (op->error, G_IO_ERROR, (int) code);
  g_assert_cmpint (op->result, ==, -1);
  g_clear_error (&op->error);
}

GcogenIo *
wrap_fd (int fd)
{
  g_autoptr (GError) error = NULL;
  GcogenIo *io = gcogen_io_new_for_fd (fd, &error);

  g_assert_no_error (error);
  return io;
}

GSocketAddress *
new_loopback_address (void)
{
  return g_inet_socket_address_new_from_string ("127.0.0.1", 0);
}

GSocketAddress *
get_address (GcogenIo *io)
{
  return g_socket_get_local_address (gcogen_io_get_socket (io), NULL);
}

GcogenIo *
new_listener (void)
{
  g_autoptr (GSocketAddress) address = new_loopback_address ();
  g_autoptr (GError) error = NULL;
  GcogenIo *io = gcogen_io_new_listener (address, &error);

  g_assert_no_error (error);
  return io;
}

GcogenIo *
new_socket (GSocketFamily family, GSocketType type)
{
  g_autoptr (GError) error = NULL;
  GcogenIo *io = gcogen_io_new_socket (family, type, &error);

  g_assert_no_error (error);
  return io;
}

static Pair
new_tcp_pair (void)
{
  g_autoptr (GcogenIo) listener = new_listener ();
  g_autoptr (GSocketAddress) address = get_address (listener);
  GcogenIo *client = new_socket (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM);
  Op *accept = start_waiting (OP (await_accept, listener));

  succeed (OP (await_connect, client, .object = address));
  succeed (accept);
  return (Pair) { accept->object, client };
}

Pair
pair_new (PairKind kind)
{
  int fds[2] = { -1, -1 };
  Pair pair;

  if (kind == PAIR_UNIX)
    g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, fds));
  else if (kind == PAIR_PIPE)
    g_assert_no_errno (pipe (fds));
  pair = kind == PAIR_TCP ? new_tcp_pair () : (Pair) { wrap_fd (fds[0]), wrap_fd (fds[1]) };

  if (kind != PAIR_PIPE)
    g_socket_set_option (gcogen_io_get_socket (pair.writer), SOL_SOCKET, SO_SNDBUF, 100000, NULL);
  return pair;
}

void
pair_clear (Pair *pair)
{
  g_clear_object (&pair->reader);
  g_clear_object (&pair->writer);
}

guint8 *
new_noise (gsize size)
{
  guint8 *noise = g_malloc (size);

  for (gsize i = 0; i < size; i++)
    noise[i] = (guint8) ((i * 2654435761U) >> 13);
  return noise;
}

void
put (GcogenIo *io, const char *text)
{
  succeed (OP (await_write_all, io, (gpointer) text, strlen (text)));
}

void
expect (GcogenIo *io, const char *text)
{
  char buffer[100];
  gssize size = succeed (OP (await_read, io, buffer, sizeof buffer));

  g_assert_cmpmem (buffer, size, text, strlen (text));
}

void
assert_carries (Pair *pair)
{
  g_autofree guint8 *sent = new_noise (BIG);
  g_autofree guint8 *received = g_malloc (BIG);
  Op *write = start (OP (await_write_all, pair->writer, sent, BIG));
  Op *read = start (OP (await_read_all, pair->reader, received, BIG));

  succeed (read);
  succeed (write);
  g_assert_cmpmem (received, read->total, sent, BIG);
  g_assert_cmpuint (write->total, ==, BIG);
}
