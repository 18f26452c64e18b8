/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "io-sides.h"

#include <gcogen/gcogen.h>

typedef struct
{
  GcogenIo *io;
  gsize trip;
  guint8 message[BENCH_ECHO_SIZE];
} End;

static GMainContext *context;
static GPtrArray *clients;
static GPtrArray *servers;
static gsize n_trips;
static gsize n_running;
static guint64 sum;

static GcogenIo *
wrap (int fd)
{
  g_autoptr (GError) error = NULL;
  GcogenIo *io = gcogen_io_new_for_fd (fd, &error);

  bench_check (error);
  return io;
}

static void
set_up (gsize count)
{
  g_autofree BenchConnection *connections = bench_echo_connect (count);

  context = g_main_context_new ();
  clients = g_ptr_array_new_with_free_func (g_object_unref);
  servers = g_ptr_array_new_with_free_func (g_object_unref);
  for (gsize i = 0; i < count; i++)
    {
      g_ptr_array_add (clients, wrap (connections[i].client));
      g_ptr_array_add (servers, wrap (connections[i].server));
    }
}

void
io_echo_set_up_one (gsize n)
{
  set_up (1);
}

void
io_echo_set_up_many (gsize n)
{
  set_up (BENCH_ECHO_MANY);
}

void
io_echo_tear_down (void)
{
  g_ptr_array_unref (clients);
  g_ptr_array_unref (servers);
  g_main_context_unref (context);
}

/* After a failure the checksum is wrong, so these need no other check. */
static GcogenStep
serve (GcogenCoroutine *co, gpointer state)
{
  End *end = state;

  GCOGEN_BEGIN (co);
  for (; end->trip < n_trips; end->trip += servers->len)
    {
      GCOGEN_AWAIT (co,
                    gcogen_io_read_all (co, end->io, end->message, BENCH_ECHO_SIZE, NULL, NULL));
      GCOGEN_AWAIT (co,
                    gcogen_io_write_all (co, end->io, end->message, BENCH_ECHO_SIZE, NULL, NULL));
    }
  n_running--;
  GCOGEN_END (co);
}

static GcogenStep
ask (GcogenCoroutine *co, gpointer state)
{
  End *end = state;

  GCOGEN_BEGIN (co);
  for (; end->trip < n_trips; end->trip += clients->len)
    {
      bench_echo_fill (end->message, end->trip);
      GCOGEN_AWAIT (co,
                    gcogen_io_write_all (co, end->io, end->message, BENCH_ECHO_SIZE, NULL, NULL));
      memset (end->message, 0, BENCH_ECHO_SIZE);
      GCOGEN_AWAIT (co,
                    gcogen_io_read_all (co, end->io, end->message, BENCH_ECHO_SIZE, NULL, NULL));
      sum += bench_echo_checksum (end->message);
    }
  n_running--;
  GCOGEN_END (co);
}

guint64
io_echo_run (gsize n)
{
  GcogenScheduler *scheduler = gcogen_scheduler_get_for_context (context);

  n_trips = n;
  n_running = (gsize) 2 * clients->len;
  sum = 0;
  for (gsize i = 0; i < clients->len; i++)
    {
      End server = { servers->pdata[i], i };
      End client = { clients->pdata[i], i };

      gcogen_task_unref (gcogen_task_spawn (scheduler, GCOGEN_FRAME (serve, &server, NULL)));
      gcogen_task_unref (gcogen_task_spawn (scheduler, GCOGEN_FRAME (ask, &client, NULL)));
    }

  g_main_context_push_thread_default (context);
  while (n_running > 0)
    g_main_context_iteration (context, TRUE);
  g_main_context_pop_thread_default (context);
  return sum;
}
