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

static gpointer
emit_three (gpointer group)
{
  for (char name[] = "a"; name[0] <= 'c'; name[0]++)
    g_action_group_action_enabled_changed (group, name, name[0] != 'b');
  g_object_unref (group);
  return NULL;
}

static gboolean
log_emission (const GValue *value, gpointer log)
{
  guint n;
  const GValue *arguments = gcogen_emission_get_arguments (g_value_get_boxed (value), &n);

  g_assert_cmpuint (n, ==, 2);
  g_string_append_printf (log, "%s%d ", g_value_get_string (&arguments[0]),
                          g_value_get_boolean (&arguments[1]));
  return TRUE;
}

static void
assert_emissions (PullMode mode, const char *name, guint max_emissions, const char *expected)
{
  GSimpleActionGroup *group = g_simple_action_group_new ();
  GcogenGenerator *emissions = gcogen_from_signal (group, name, max_emissions);
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GThread *thread;

  g_action_group_action_enabled_changed (G_ACTION_GROUP (group), "b", TRUE);
  pull_and_cancel (emissions);
  thread = g_thread_new (NULL, emit_three, group);
  if (max_emissions > 0)
    g_thread_join (thread);
  drain (emissions, mode, log_emission, log, &error);
  if (max_emissions == 0)
    g_thread_join (thread);

  g_assert_cmpstr (log->str, ==, expected);
  g_assert_cmpint (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE), ==,
                   max_emissions == 2);
}

static void
test_signal (PullMode mode)
{
  assert_emissions (mode, "action-enabled-changed", 0, "a1 b0 c1 ");
  assert_emissions (mode, "action-enabled-changed::b", 0, "b0 ");
  assert_emissions (mode, "action-enabled-changed", 3, "a1 b0 c1 ");
  assert_emissions (mode, "action-enabled-changed", 2, "a1 b0 ");
}

static void
test_signal_connection (PullMode mode)
{
  GCancellable *object = g_cancellable_new ();
  GcogenGenerator *dropped = gcogen_from_signal (object, "cancelled", 0);
  GcogenGenerator *late = gcogen_from_signal (object, "cancelled", 0);
  guint signal = g_signal_lookup ("cancelled", G_TYPE_CANCELLABLE);

  assert_fails (gcogen_from_signal (object, "none", 0), mode, "", G_IO_ERROR_INVALID_ARGUMENT,
                "*GCancellable*none*");
  g_assert_false (g_signal_has_handler_pending (object, signal, 0, TRUE));
  pull_and_cancel (dropped);
  g_assert_true (g_signal_has_handler_pending (object, signal, 0, TRUE));
  g_object_unref (dropped);
  g_assert_false (g_signal_has_handler_pending (object, signal, 0, TRUE));
  g_object_unref (object);
  assert_gives (late, mode, "");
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
  g_assert_no_errno (setrlimit (RLIMIT_NOFILE, &(struct rlimit){ 3, old.rlim_max }));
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
  add_in_both_modes ("/signal/gives-emissions-up-to-a-limit", test_signal);
  add_in_both_modes ("/signal/is-connected-from-pull-to-close", test_signal_connection);
  add_in_both_modes ("/connections/are-accepted-on-demand", test_connections);
  g_test_add_func ("/connections/wait-for-a-free-descriptor", test_out_of_descriptors);
  return g_test_run ();
}
