/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "helpers.h"
#include "support/shortage.h"

#include <sys/resource.h>

static gboolean
log_ticks (GcogenCoroutine *co, gpointer log, GError **error)
{
  g_autoptr (GcogenGenerator) ticks = gcogen_interval (100);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  gint64 tick = 0;

  gcogen_iter_init (&iter, ticks);
  while (tick < 6 && gcogen_iter_next_int64 (&iter, &tick, error))
    {
      g_string_append_printf (
        log, "%d@%d ", (int) tick,
        (int) gcogen_scheduler_get_time (gcogen_coroutine_get_scheduler (co)));
      g_assert_true (gcogen_sleep (co, tick == 2 ? 350 : 30, NULL));
    }
  return TRUE;
}

static void
test_interval (void)
{
  g_autoptr (GcogenScheduler) manual = gcogen_scheduler_new ("manual", NULL);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GcogenTask) task = gcogen_task_spawn (manual, GCOGEN_FIBER (log_ticks, log, NULL));

  g_signal_emit_by_name (manual, "run-all");
  g_assert_cmpstr (log->str, ==, "1@100 2@200 5@550 6@600 ");
  g_assert_true (gcogen_task_is_done (task));
}

static GSocket *
new_socket (void)
{
  return g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_TCP, NULL);
}

static GSocket *
listen_on_loopback (void)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  GSocket *listener = new_socket ();

  g_assert_true (g_socket_bind (listener, address, FALSE, NULL));
  g_assert_true (g_socket_listen (listener, NULL));
  return listener;
}

static void
send_to (GSocket *listener, char byte)
{
  g_autoptr (GSocketAddress) address = g_socket_get_local_address (listener, NULL);
  g_autoptr (GSocket) client = new_socket ();

  g_assert_true (g_socket_connect (client, address, NULL, NULL));
  g_assert_cmpint (g_socket_send (client, &byte, 1, NULL, NULL), ==, 1);
}

static gboolean
log_byte (const GValue *value, gpointer log)
{
  GInputStream *input = g_io_stream_get_input_stream (g_value_get_object (value));
  char byte;

  g_assert_cmpint (g_input_stream_read (input, &byte, 1, NULL, NULL), ==, 1);
  g_string_append_c (log, byte);
  return byte != '.';
}

static void
test_connections (PullMode mode)
{
  g_autoptr (GSocket) listener = listen_on_loopback ();
  g_autoptr (GString) log = g_string_new (NULL);

  for (const char *byte = "ab.c."; *byte != '\0'; byte++)
    send_to (listener, *byte);
  drain (gcogen_accept_connections (listener), mode, log_byte, log, NULL);
  g_assert_cmpstr (log->str, ==, "ab.");
  drain (gcogen_accept_connections (listener), mode, log_byte, log, NULL);
  g_assert_cmpstr (log->str, ==, "ab.c.");
}

int
accept4 (int fd, __SOCKADDR_ARG addr, socklen_t *restrict addr_len, int flags)
{
  return test_accept4 (fd, addr, addr_len, flags);
}

static void
test_out_of_descriptors (void)
{
  g_autoptr (GSocket) listener = listen_on_loopback ();
  GcogenGenerator *connections = gcogen_accept_connections (listener);
  g_autoptr (GString) log = g_string_new (NULL);
  struct rlimit old;

  pull_and_cancel (connections);
  send_to (listener, '.');
  g_assert_no_errno (getrlimit (RLIMIT_NOFILE, &old));
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &(struct rlimit) { 3, old.rlim_max }));
  pull_and_cancel (connections);
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &old));
  drain (connections, PULL_ASYNC, log_byte, log, NULL);
  g_assert_cmpstr (log->str, ==, ".");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/interval/neither-drifts-nor-piles-up", test_interval);
  add_in_both_modes ("/connections/are-accepted-on-demand", test_connections);
  g_test_add_func ("/connections/wait-for-a-free-descriptor", test_out_of_descriptors);
  return g_test_run ();
}
