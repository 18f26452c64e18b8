/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Sends back whatever a client sends, until it is interrupted. */

#include <gcogen/gcogen.h>
#include <glib-unix.h>
#include <locale.h>

static gboolean
echo (GcogenCoroutine *co, gpointer connection, GError **error)
{
  g_autoptr (GError) failure = NULL;
  char buffer[16384];
  gssize size;

  while ((size = gcogen_io_read (co, connection, buffer, sizeof buffer, &failure)) > 0)
    if (!gcogen_io_write_all (co, connection, buffer, size, NULL, &failure))
      break;

  /* One client's trouble is not the server's. */
  if (failure != NULL && !g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_printerr ("%s\n", failure->message);
  return TRUE;
}

static gboolean
serve (GcogenCoroutine *co, gpointer listener, GError **error)
{
  while (gcogen_coroutine_check (co, NULL))
    {
      g_autoptr (GError) failure = NULL;
      GcogenIo *connection = gcogen_io_accept (co, listener, &failure);

      if (connection != NULL)
        gcogen_task_unref (
          gcogen_task_spawn_child (co, NULL, GCOGEN_FIBER (echo, connection, g_object_unref)));
      else if (failure->code == G_IO_ERROR_TOO_MANY_OPEN_FILES)
        g_printerr ("%s\n", failure->message);
      else if (failure->code != G_IO_ERROR_CANCELLED)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
  return TRUE;
}

static GcogenIo *
listen_at (const char *host, int port, GError **error)
{
  g_autoptr (GSocketAddress) address = NULL;
  g_autoptr (GcogenIo) listener = NULL;
  g_autoptr (GSocketAddress) bound = NULL;
  g_autofree char *name = NULL;

  if (port >= 0 && port <= G_MAXUINT16)
    address = g_inet_socket_address_new_from_string (host, port);
  if (address == NULL)
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   "Cannot listen on %s, port %d: give an IP address, and a port up to 65535", host,
                   port);
      return NULL;
    }

  listener = gcogen_io_new_listener (address, error);
  if (listener != NULL)
    bound = g_socket_get_local_address (gcogen_io_get_socket (listener), error);
  if (bound == NULL)
    return NULL;

  name = g_socket_connectable_to_string (G_SOCKET_CONNECTABLE (bound));
  g_print ("Listening on %s\n", name);
  return g_steal_pointer (&listener);
}

static gboolean
stop (gpointer task)
{
  gcogen_task_cancel (task);
  return G_SOURCE_CONTINUE;
}

static void
keep_result (GObject *source, GAsyncResult *result, gpointer slot)
{
  *(GAsyncResult **) slot = g_object_ref (result);
}

static gboolean
run (const char *host, int port, GError **error)
{
  GcogenIo *listener = listen_at (host, port, error);
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GcogenTask) task = NULL;

  if (listener == NULL)
    return FALSE;

  /* Cancelling the server cancels its children, and the join waits for them. */
  task = gcogen_task_spawn (NULL, GCOGEN_FIBER (serve, listener, g_object_unref));
  g_unix_signal_add (SIGINT, stop, task);
  g_unix_signal_add (SIGTERM, stop, task);
  gcogen_task_join_async (task, NULL, keep_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  return gcogen_task_join_finish (task, result, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GOptionContext) options = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *host = NULL;
  int port = 0;
  const GOptionEntry entries[] = {
    { "address", 'a', 0, G_OPTION_ARG_STRING, &host, "Where to listen (127.0.0.1)", "IP" },
    { "port", 'p', 0, G_OPTION_ARG_INT, &port, "The port (any that is free)", "PORT" },
    G_OPTION_ENTRY_NULL,
  };

  setlocale (LC_ALL, "");
  g_option_context_add_main_entries (options, entries, NULL);
  if (g_option_context_parse (options, &argc, &argv, &error) && argc > 1)
    g_set_error (&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "Unexpected argument %s", argv[1]);
  if (error == NULL && run (host != NULL ? host : "127.0.0.1", port, &error))
    return EXIT_SUCCESS;

  g_printerr ("%s\n", error->message);
  return EXIT_FAILURE;
}
