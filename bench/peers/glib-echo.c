/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "glib-sides.h"

#include <bench-echo.h>

/* A client writes and then reads; a server reads and then writes. */
typedef struct
{
  GIOStream *stream;
  gboolean is_client;
  gsize trip;
  guint8 request[BENCH_ECHO_SIZE];
  guint8 received[BENCH_ECHO_SIZE];
} End;

static End ends[2 * BENCH_ECHO_MANY];
static gsize n_trips;
static gsize n_running;
static guint64 sum;

static void on_read (GObject *source, GAsyncResult *result, gpointer data);
static void on_written (GObject *source, GAsyncResult *result, gpointer data);

static void
start_read (End *end)
{
  g_input_stream_read_all_async (g_io_stream_get_input_stream (end->stream), end->received,
                                 BENCH_ECHO_SIZE, G_PRIORITY_DEFAULT, NULL, on_read, end);
}

static void
start_write (End *end, const guint8 *message)
{
  g_output_stream_write_all_async (g_io_stream_get_output_stream (end->stream), message,
                                   BENCH_ECHO_SIZE, G_PRIORITY_DEFAULT, NULL, on_written, end);
}

static void
start_trip (End *end, gsize trip)
{
  end->trip = trip;
  if (trip >= n_trips)
    n_running--;
  else if (end->is_client)
    {
      bench_echo_fill (end->request, trip);
      start_write (end, end->request);
    }
  else
    start_read (end);
}

static void
on_read (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  End *end = data;

  g_input_stream_read_all_finish (G_INPUT_STREAM (source), result, NULL, &error);
  bench_check (error);
  if (end->is_client)
    {
      sum += bench_echo_checksum (end->received);
      start_trip (end, end->trip + BENCH_ECHO_MANY);
    }
  else
    start_write (end, end->received);
}

static void
on_written (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (GError) error = NULL;
  End *end = data;

  g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, &error);
  bench_check (error);
  if (end->is_client)
    start_read (end);
  else
    start_trip (end, end->trip + BENCH_ECHO_MANY);
}

static GIOStream *
adopt (int fd)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GSocket) socket = g_socket_new_from_fd (fd, &error);

  bench_check (error);
  return G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
}

void
set_up_echo (gsize n)
{
  g_autofree BenchConnection *connections = bench_echo_connect (BENCH_ECHO_MANY);

  for (gsize i = 0; i < BENCH_ECHO_MANY; i++)
    {
      ends[2 * i] = (End) { .stream = adopt (connections[i].server) };
      ends[2 * i + 1] = (End) { .stream = adopt (connections[i].client), .is_client = TRUE };
    }
}

guint64
run_echo (gsize n)
{
  n_trips = n;
  n_running = G_N_ELEMENTS (ends);
  sum = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    start_trip (&ends[i], i / 2);
  while (n_running > 0)
    g_main_context_iteration (NULL, TRUE);
  return sum;
}

void
tear_down_echo (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (ends); i++)
    g_clear_object (&ends[i].stream);
}
