/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Subscribes, calls Start and reads, as the client of a search provider does, on a private bus. */

#include "neighbours.h"

#define PATH "/org/example/Counter"
#define INTERFACE "org.example.Counter"
#define N_SIGNALS 1000

static GDBusConnection *service;
static GDBusConnection *client;

/* This runs on GDBus's thread, so the service needs no main loop. The signals precede the reply. */
static GDBusMessage *
answer_start (GDBusConnection *connection, GDBusMessage *message, gboolean incoming, gpointer data)
{
  g_autoptr (GDBusMessage) reply = NULL;

  if (!incoming || g_strcmp0 (g_dbus_message_get_member (message), "Start") != 0)
    return message;

  for (guint i = 0; i < N_SIGNALS; i++)
    g_dbus_connection_emit_signal (connection, g_dbus_message_get_sender (message), PATH, INTERFACE,
                                   "Counted", g_variant_new ("(u)", i), NULL);
  reply = g_dbus_message_new_method_reply (message);
  g_dbus_connection_send_message (connection, reply, G_DBUS_SEND_MESSAGE_FLAGS_NONE, NULL, NULL);
  g_object_unref (message);
  return NULL;
}

static GDBusProxy *
new_proxy (void)
{
  return g_dbus_proxy_new_sync (client, G_DBUS_PROXY_FLAGS_DO_NOT_LOAD_PROPERTIES, NULL,
                                g_dbus_connection_get_unique_name (service), PATH, INTERFACE, NULL,
                                NULL);
}

static void
assert_gives_all (GcogenGenerator *signals)
{
  for (guint i = 0; i < N_SIGNALS; i++)
    {
      g_autoptr (GError) error = NULL;
      const GcogenEmission *emission;
      const GValue *value;
      guint number;

      gcogen_generator_next (signals, &value, NULL, &error);
      g_assert_no_error (error);
      emission = g_value_get_boxed (value);
      g_variant_get (g_value_get_variant (&emission->arguments[emission->n_arguments - 1]), "(u)",
                     &number);
      g_assert_cmpuint (number, ==, i);
    }
}

static gboolean
start_and_read (GcogenCoroutine *co, gpointer proxy, GError **error)
{
  g_autoptr (GcogenGenerator) signals = gcogen_from_signal (proxy, "g-signal::Counted", 0);
  g_autoptr (GVariant) reply = NULL;

  g_dbus_proxy_call (proxy, "Start", NULL, G_DBUS_CALL_FLAGS_NONE, -1, GCOGEN_ASYNC (co));
  reply = g_dbus_proxy_call_finish (proxy, gcogen_await (co), error);
  if (reply != NULL)
    assert_gives_all (signals);
  return reply != NULL;
}

static void
test_in_a_task (void)
{
  g_autoptr (GDBusProxy) proxy = new_proxy ();

  run_task (start_and_read, proxy);
}

static void
test_with_no_main_loop (void)
{
  g_autoptr (GDBusProxy) proxy = new_proxy ();
  g_autoptr (GcogenGenerator) signals = gcogen_from_signal (proxy, "g-signal::Counted", 0);
  g_autoptr (GVariant) reply =
    g_dbus_proxy_call_sync (proxy, "Start", NULL, G_DBUS_CALL_FLAGS_NONE, -1, NULL, NULL);

  g_assert_nonnull (reply);
  assert_gives_all (signals);
}

static GDBusConnection *
connect_to (GTestDBus *bus)
{
  GDBusConnectionFlags flags =
    G_DBUS_CONNECTION_FLAGS_AUTHENTICATION_CLIENT | G_DBUS_CONNECTION_FLAGS_MESSAGE_BUS_CONNECTION;

  return g_dbus_connection_new_for_address_sync (g_test_dbus_get_bus_address (bus), flags, NULL,
                                                 NULL, NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GTestDBus) bus = NULL;
  int status;

  g_test_init (&argc, &argv, NULL);
  bus = g_test_dbus_new (G_TEST_DBUS_NONE);
  g_test_dbus_up (bus);
  service = connect_to (bus);
  client = connect_to (bus);
  g_dbus_connection_add_filter (service, answer_start, NULL, NULL);

  g_test_add_func ("/dbus/signals-before-the-reply-reach-a-task", test_in_a_task);
  g_test_add_func ("/dbus/signals-reach-a-program-with-no-main-loop", test_with_no_main_loop);
  status = g_test_run ();

  g_test_dbus_down (bus);
  return status;
}
