/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-fixture.h"

#include <sys/socket.h>
#include <sys/un.h>

#define N_CONNECTIONS 300

static GSocketAddress *
new_unix_address (const char *name)
{
  g_autofree char *path = new_path (name);
  struct sockaddr_un address = { AF_UNIX };

  g_strlcpy (address.sun_path, path, sizeof address.sun_path);
  return g_socket_address_new_from_native (&address, sizeof address);
}

static GcogenIo *
new_bound (GSocketAddress *address, GSocketType type)
{
  GcogenIo *io = new_socket (g_socket_address_get_family (address), type);

  g_assert_true (g_socket_bind (gcogen_io_get_socket (io), address, FALSE, NULL));
  return io;
}

static void
test_gives_sockets (void)
{
  g_auto (Pair) pair = pair_new (PAIR_TCP);
  GSocket *client = gcogen_io_get_socket (pair.writer);
  GSocket *server = gcogen_io_get_socket (pair.reader);

  g_assert_true (g_socket_is_connected (client));
  g_assert_true (g_socket_is_connected (server));
  g_assert_true (g_socket_shutdown (client, FALSE, TRUE, NULL));
  expect (pair.reader, "");
  put (pair.reader, "still open");
  expect (pair.writer, "still open");

  gcogen_io_close (pair.writer);
  g_assert_true (g_socket_is_closed (client));
}

/* The next descriptors get the same numbers, which the back end must not think it is watching. */
static void
test_closed_through_socket (void)
{
  g_auto (Pair) old = pair_new (PAIR_UNIX);
  g_auto (Pair) pair = { NULL, NULL };
  char byte;
  Op *read = start_waiting (OP (await_read, old.reader, &byte, 1));

  put (old.writer, "x");
  succeed (read);
  g_socket_close (gcogen_io_get_socket (old.reader), NULL);

  pair = pair_new (PAIR_UNIX);
  read = start_waiting (OP (await_read, pair.reader, &byte, 1));
  fail_with (OP (await_read, old.reader, &byte, 1), G_IO_ERROR_CLOSED);
  g_clear_object (&old.reader);
  put (pair.writer, "y");
  succeed (read);
  g_assert_true (byte == 'y');
}

/* The kernel goes on reporting it, and the main loop must not spin on that. */
static void
test_closed_with_a_duplicate (void)
{
  g_auto (Pair) old = pair_new (PAIR_UNIX);
  g_auto (Pair) pair = pair_new (PAIR_UNIX);
  GSocket *socket = gcogen_io_get_socket (old.reader);
  g_autoptr (GSocket) duplicate = g_socket_new_from_fd (dup (g_socket_get_fd (socket)), NULL);
  char byte;
  Op *old_read = start_waiting (OP (await_read, old.reader, &byte, 1));
  Op *read = start_waiting (OP (await_read, pair.reader, &byte, 1));

  put (old.writer, "x");
  succeed (old_read);
  g_socket_close (socket, NULL);
  put (old.writer, "unread");
  settle ();

  put (pair.writer, "y");
  succeed (read);
  g_assert_true (byte == 'y');
  g_assert_cmpint (g_socket_get_available_bytes (duplicate), ==, 6);
}

static void
test_refused (void)
{
  g_autoptr (GSocketAddress) any = new_loopback_address ();
  g_autoptr (GcogenIo) deaf = new_bound (any, G_SOCKET_TYPE_STREAM);
  g_autoptr (GSocketAddress) address = get_address (deaf);
  g_autoptr (GcogenIo) client = new_socket (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM);
  g_autoptr (GError) error = NULL;

  fail_with (OP (await_connect, client, .object = address), G_IO_ERROR_CONNECTION_REFUSED);
  fail_with (OP (await_accept, deaf), G_IO_ERROR_INVALID_ARGUMENT);
  g_assert_null (gcogen_io_new_listener (address, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE);
}

/* With a backlog of 0, Linux queues one connection. */
static void
check_full_backlog (GSocketAddress *wanted)
{
  g_autoptr (GcogenIo) listener = gcogen_io_new_listener (wanted, NULL);
  g_autoptr (GSocketAddress) address = get_address (listener);
  GSocketFamily family = g_socket_address_get_family (address);
  g_autoptr (GcogenIo) first = new_socket (family, G_SOCKET_TYPE_STREAM);
  g_autoptr (GcogenIo) second = new_socket (family, G_SOCKET_TYPE_STREAM);
  Op accept = { await_accept, listener };
  Op connect = { await_connect, second, .object = address, .timeout = 2000 };

  g_assert_no_errno (listen (g_socket_get_fd (gcogen_io_get_socket (listener)), 0));
  succeed (OP (await_connect, first, .object = address));
  fail_with (&connect, G_IO_ERROR_TIMED_OUT);
  if (family != G_SOCKET_FAMILY_UNIX)
    return;

  connect.timeout = 0;
  start_waiting (&connect);
  succeed (&accept);
  succeed (&connect);
  put (accept.object, "first");
  expect (first, "first");
  g_object_unref (accept.object);
}

static void
test_full_backlog (void)
{
  g_autoptr (GSocketAddress) local = new_unix_address ("listener");
  g_autoptr (GSocketAddress) loopback = new_loopback_address ();

  check_full_backlog (local);
  check_full_backlog (loopback);
}

static gssize
await_receive (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_receive (co, op->io, (GSocketAddress **) &op->object, op->buffer, op->size,
                            &op->error);
}

static gssize
await_send (GcogenCoroutine *co, Op *op)
{
  return gcogen_io_send (co, op->io, op->object, op->buffer, op->size, &op->error) - 1;
}

static void
test_datagrams (void)
{
  g_autoptr (GSocketAddress) any = new_loopback_address ();
  g_autoptr (GcogenIo) server = new_bound (any, G_SOCKET_TYPE_DATAGRAM);
  g_autoptr (GcogenIo) client = new_bound (any, G_SOCKET_TYPE_DATAGRAM);
  g_autoptr (GSocketAddress) address = get_address (server);
  char buffer[4];
  Op *receive = start_waiting (OP (await_receive, server, buffer, sizeof buffer));

  succeed (OP (await_send, client, (gpointer) "ping", 4, .object = address));
  g_assert_cmpint (succeed (receive), ==, 4);
  g_assert_cmpmem (buffer, 4, "ping", 4);
  succeed (OP (await_send, server, (gpointer) "pong", 4, .object = receive->object));
  g_clear_object (&receive->object);
  expect (client, "pong");

  succeed (OP (await_connect, client, .object = address));
  succeed (OP (await_send, client, (gpointer) "too long", 8));
  put (client, "too long");
  succeed (OP (await_send, client, NULL, 0));
  fail_with (receive, G_IO_ERROR_MESSAGE_TOO_LARGE);
  fail_with (OP (await_read, server, buffer, sizeof buffer), G_IO_ERROR_MESSAGE_TOO_LARGE);
  g_assert_cmpint (succeed (receive), ==, 0);
  g_clear_object (&receive->object);
}

static void
test_full_receiver (void)
{
  g_autoptr (GSocketAddress) address = new_unix_address ("receiver");
  g_autoptr (GcogenIo) server = new_bound (address, G_SOCKET_TYPE_DATAGRAM);
  g_autoptr (GcogenIo) client = new_socket (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_DATAGRAM);
  GSocket *socket = gcogen_io_get_socket (client);
  char byte = 'x';
  Op send = { await_send, client, &byte, 1, .object = address };
  Op receive = { await_receive, server, &byte, 1 };
  guint n_queued = 0;

  g_socket_set_blocking (socket, FALSE);
  while (g_socket_send_to (socket, address, "x", 1, NULL, NULL) == 1)
    n_queued++;
  start_waiting (&send);
  for (guint i = 0; i <= n_queued; i++)
    g_assert_cmpint (succeed (&receive), ==, 1);
  succeed (&send);
  g_assert_null (receive.object);
}

static void
test_many_connections (void)
{
  g_autofree Pair *pairs = g_new (Pair, N_CONNECTIONS);
  g_autofree Op *reads = g_new (Op, N_CONNECTIONS);
  guint32 values[N_CONNECTIONS];
  int timeout;
  int n_polled;

  for (guint i = 0; i < N_CONNECTIONS; i++)
    {
      pairs[i] = pair_new (PAIR_UNIX);
      reads[i] = (Op) { await_read_all, pairs[i].reader, &values[i], sizeof values[i] };
      start (&reads[i]);
    }
  settle ();

  /* The context's own wake-up descriptor is among them. */
  g_main_context_acquire (context);
  n_polled = g_main_context_query (context, G_MAXINT, &timeout, NULL, 0);
  g_main_context_release (context);
  g_assert_cmpint (n_polled, ==, g_str_equal (expected_backend, "poll") ? N_CONNECTIONS + 1 : 2);

  for (guint32 i = 0; i < N_CONNECTIONS; i++)
    g_socket_send (gcogen_io_get_socket (pairs[i].writer), (char *) &i, sizeof i, NULL, NULL);
  for (guint i = 0; i < N_CONNECTIONS; i++)
    {
      succeed (&reads[i]);
      g_assert_cmpuint (values[i], ==, i);
      pair_clear (&pairs[i]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_io_test ("/io/socket/is-a-connected-gsocket", test_gives_sockets);
  add_io_test ("/io/socket/may-be-closed-through-gsocket", test_closed_through_socket);
  add_io_test ("/io/socket/closed-with-a-duplicate-open", test_closed_with_a_duplicate);
  add_io_test ("/io/socket/refusals-are-errors", test_refused);
  add_io_test ("/io/socket/connect-waits-for-a-full-backlog", test_full_backlog);
  add_io_test ("/io/socket/one-descriptor-carries-many", test_many_connections);
  add_io_test ("/io/datagram/keeps-bounds-and-sender", test_datagrams);
  add_io_test ("/io/datagram/waits-for-a-full-receiver", test_full_receiver);
  return g_test_run ();
}
