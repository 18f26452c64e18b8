/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Prints the data of the first server-sent events at a URL. */

#include <gcogen/gcogen.h>
#include <libsoup/soup.h>
#include <locale.h>

#define N_EVENTS 100

/* An event is some "data:" lines, and then an empty one. */
static gboolean
yield_events (GcogenCoroutine *co, GInputStream *body, GError **error)
{
  g_autoptr (GcogenGenerator) lines =
    gcogen_read_lines_full (body, NULL, GCOGEN_TEXT_ERRORS_REPLACE, 0);
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  g_autoptr (GString) data = g_string_new (NULL);
  const char *line;

  gcogen_iter_init (&iter, lines);
  while (gcogen_iter_next_string (&iter, &line, error))
    if (g_str_has_prefix (line, "data:"))
      g_string_append_printf (data, "\n%s", line + (line[5] == ' ' ? 6 : 5));
    else if (*line == '\0' && data->len > 0)
      {
        if (!gcogen_yield_string (co, data->str + 1))
          break;
        g_string_truncate (data, 0);
      }
  return *error == NULL;
}

static gboolean
fetch_events (GcogenCoroutine *co, gpointer message, GError **error)
{
  g_autoptr (SoupSession) session = soup_session_new ();
  g_autoptr (GInputStream) body = NULL;

  soup_session_send_async (session, message, G_PRIORITY_DEFAULT, GCOGEN_ASYNC (co));
  body = soup_session_send_finish (session, gcogen_await (co), error);
  if (body != NULL && soup_message_get_status (message) != SOUP_STATUS_OK)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_FAILED, "The server answers %u",
                 soup_message_get_status (message));
  return *error == NULL && yield_events (co, body, error);
}

static gboolean
print_events (GcogenCoroutine *co, gpointer message, GError **error)
{
  g_autoptr (GcogenGenerator) events = GCOGEN_CHAIN (
    gcogen_generator_new (G_TYPE_STRING, NULL, GCOGEN_FIBER (fetch_events, message, NULL)),
    GCOGEN_THEN (gcogen_generator_take, N_EVENTS));
  const GValue *event;

  while (gcogen_generator_next (events, &event, NULL, error) == GCOGEN_STATUS_READY)
    g_print ("<%s>\n", g_value_get_string (event));
  return *error == NULL;
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static void
show_events (SoupMessage *message, GError **error)
{
  g_autoptr (GcogenTask) task =
    gcogen_task_spawn (NULL, GCOGEN_FIBER (print_events, message, g_object_unref));
  g_autoptr (GAsyncResult) result = NULL;

  gcogen_task_join_async (task, NULL, on_done, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  gcogen_task_join_finish (task, result, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  SoupMessage *message;

  setlocale (LC_ALL, "");
  if (argc != 2 || (message = soup_message_new ("GET", argv[1])) == NULL)
    {
      g_printerr ("Usage: events URL\n");
      return 2;
    }

  show_events (message, &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
