/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Streams lines through libsoup, from a server on loopback, and gives up at random moments. */

#include "neighbours.h"
#include "support/seeded.h"

#include <libsoup/soup.h>

#define N_LINES 20

static char *url;
static SoupSession *session;
static guint n_fetches; /* that have not been cleaned up */

/* The client may hang up at any time. */
static gpointer
answer (gpointer data)
{
  g_autoptr (GSocket) socket = data;
  const char *head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nConnection: close\r\n\r\n";
  char request[4096];
  gboolean ok = g_socket_receive (socket, request, sizeof request, NULL, NULL) > 0
                && g_socket_send (socket, head, strlen (head), NULL, NULL) > 0;

  for (guint i = 0; ok && i <= N_LINES; i++)
    {
      g_autofree char *chunk =
        i < N_LINES ? g_strdup_printf ("3\r\n%02u\n\r\n", i) : g_strdup ("0\r\n\r\n");

      ok = g_socket_send (socket, chunk, strlen (chunk), NULL, NULL) > 0;
      g_usleep (50);
    }
  return NULL;
}

static gpointer
serve (gpointer listener)
{
  GSocket *socket;

  while ((socket = g_socket_accept (listener, NULL, NULL)) != NULL)
    g_thread_unref (g_thread_new ("answer", answer, socket));
  return NULL;
}

static void
start_server (void)
{
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GcogenIo) io = gcogen_io_new_listener (address, NULL);
  GSocket *listener = g_object_ref (gcogen_io_get_socket (io));
  g_autoptr (GSocketAddress) bound = g_socket_get_local_address (listener, NULL);

  url = g_strdup_printf ("http://127.0.0.1:%u/",
                         g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  g_thread_unref (g_thread_new ("serve", serve, listener));
}

static gboolean
fetch (GcogenCoroutine *co, gpointer message, GError **error)
{
  g_autoptr (GInputStream) body = NULL;
  g_autoptr (GcogenGenerator) lines = NULL;

  soup_session_send_async (session, message, G_PRIORITY_DEFAULT, GCOGEN_ASYNC (co));
  body = soup_session_send_finish (session, gcogen_await (co), error);
  if (body == NULL)
    return FALSE;
  lines = gcogen_read_lines (body, NULL, 0);
  return gcogen_yield_from (co, lines, error);
}

static void
end_fetch (gpointer message)
{
  g_object_unref (message);
  n_fetches--;
}

static GcogenGenerator *
new_fetch (void)
{
  n_fetches++;
  return gcogen_generator_new (G_TYPE_STRING, NULL,
                               GCOGEN_FIBER (fetch, soup_message_new ("GET", url), end_fetch));
}

static void
begin_session (void)
{
  session = soup_session_new_with_options ("proxy-resolver", NULL, NULL);
}

/* A session allows two connections to a host, so one that was not given back would block this. */
static gboolean
fetch_whole (GcogenCoroutine *co, gpointer data, GError **error)
{
  g_autoptr (GcogenGenerator) lines = new_fetch ();

  return take_numbers (lines, 0, G_MAXUINT, error) == N_LINES;
}

static void
end_session (void)
{
  while (n_fetches > 0)
    g_main_context_iteration (NULL, TRUE);
  run_task (fetch_whole, NULL);
  run_what_is_ready ();
  g_clear_object (&session);
}

static gboolean
redraw (gpointer data)
{
  return G_SOURCE_CONTINUE;
}

/* Under redraws libsoup calls back, and no coroutine is resumed. */
static void
turn_the_loop (Dice *dice)
{
  for (int n_spells = dice_roll (dice, 4); n_spells > 0; n_spells--)
    {
      guint redraws = dice_roll (dice, 2) ? g_idle_add_full (120, redraw, NULL, NULL) : 0;

      for (int n_turns = dice_roll (dice, 12); n_turns > 0; n_turns--)
        {
          g_main_context_iteration (NULL, FALSE);
          g_usleep (20);
        }
      g_clear_handle_id (&redraws, g_source_remove);
    }
}

static void
swap_at_random (Dice *dice)
{
  g_autoptr (GcogenListModel) model = gcogen_list_model_new (NULL);

  begin_session ();
  for (guint i = 0; i < 10; i++)
    {
      g_autoptr (GcogenGenerator) lines = new_fetch ();

      gcogen_list_model_set_generator (model, lines);
      turn_the_loop (dice);
      g_assert_no_error (gcogen_list_model_get_error (model));
    }

  while (!gcogen_list_model_get_done (model))
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpuint (g_list_model_get_n_items (G_LIST_MODEL (model)), ==, N_LINES);
  end_session ();
}

static void
test_swaps (void)
{
  seeded_run (swap_at_random, 20);
}

/* A cancelled pull loses nothing. */
static void
cancel_and_close_at_random (Dice *dice)
{
  g_autoptr (GcogenGenerator) lines = NULL;
  g_autoptr (GAsyncResult) closed = NULL;
  guint n_lines = 0;

  begin_session ();
  lines = new_fetch ();
  for (int n_pulls = dice_roll (dice, 12); n_pulls > 0; n_pulls--)
    {
      g_autoptr (GCancellable) cancellable = g_cancellable_new ();
      g_autoptr (GAsyncResult) result = NULL;
      g_autoptr (GError) error = NULL;
      const GValue *line;

      gcogen_generator_next_async (lines, cancellable, keep_result, &result);
      turn_the_loop (dice);
      g_cancellable_cancel (cancellable);
      if (gcogen_generator_next_finish (lines, wait_for_result (&result), &line, &error)
          == GCOGEN_STATUS_READY)
        g_assert_cmpuint (g_ascii_strtoull (g_value_get_string (line), NULL, 10), ==, n_lines++);
      else
        g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    }

  turn_the_loop (dice);
  gcogen_generator_close_async (lines, NULL, keep_result, &closed);
  g_assert_true (gcogen_generator_close_finish (lines, wait_for_result (&closed), NULL));
  g_assert_cmpuint (n_fetches, ==, 0);
  end_session ();
}

static void
test_closes (void)
{
  seeded_run (cancel_and_close_at_random, 40);
}

static gboolean
time_out_at_random (GcogenCoroutine *co, gpointer dice, GError **error)
{
  for (guint i = 0; i < 10; i++)
    {
      g_autoptr (GcogenGenerator) lines = new_fetch ();
      g_autoptr (GcogenGenerator) timed =
        gcogen_generator_timeout (lines, (GTimeSpan) 2 * dice_roll (dice, 256));
      g_autoptr (GError) failure = NULL;

      if (take_numbers (timed, 0, N_LINES, &failure) < N_LINES)
        g_assert_error (failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
    }
  return TRUE;
}

static void
run_timeouts (Dice *dice)
{
  begin_session ();
  run_task (time_out_at_random, dice);
  end_session ();
}

static void
test_timeouts (void)
{
  seeded_run (run_timeouts, 5);
}

static void
block_and_close_at_random (Dice *dice)
{
  begin_session ();
  for (guint i = 0; i < 4; i++)
    {
      g_autoptr (GcogenGenerator) lines = new_fetch ();
      g_autoptr (GError) error = NULL;
      guint count = dice_roll (dice, N_LINES + 5);
      const GValue *line;

      if (dice_roll (dice, 3) == 0)
        gcogen_generator_next_timeout (lines, dice_roll (dice, 256), &line, NULL, &error);
      else
        g_assert_cmpuint (take_numbers (lines, 0, count, &error), ==, MIN (count, N_LINES));
      g_assert_no_error (error);
      g_assert_true (gcogen_generator_close (lines, NULL, NULL));
      g_assert_cmpuint (n_fetches, ==, 0);
    }
  end_session ();
}

static void
test_blocking (void)
{
  seeded_run (block_and_close_at_random, 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  start_server ();
  g_test_add_func ("/soup/requests-are-swapped-in-a-model", test_swaps);
  g_test_add_func ("/soup/pulls-are-cancelled-and-closed", test_closes);
  g_test_add_func ("/soup/requests-time-out", test_timeouts);
  g_test_add_func ("/soup/runs-under-a-blocking-pull", test_blocking);
  return g_test_run ();
}
