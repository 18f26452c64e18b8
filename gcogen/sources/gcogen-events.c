/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/io/gcogen-io.h>
#include <gcogen/producer/gcogen-coroutine-generator.h>
#include <gcogen/producer/gcogen-yield-types.h>
#include <gcogen/sources/gcogen-events.h>

/**
 * SECTION:gcogen-events
 * @title: Ticks and connections
 * @short_description: Endless generators that wait
 *
 * These go on until they are closed, on the scheduler of their first pull.
 */

typedef struct
{
  GTimeSpan interval;
  gint64 start;
  gint64 tick;
} Interval;

static GTimeSpan
get_elapsed (GcogenCoroutine *co, const Interval *self)
{
  return gcogen_scheduler_get_time (gcogen_coroutine_get_scheduler (co)) - self->start;
}

static GTimeSpan
get_time_to_next_tick (GcogenCoroutine *co, const Interval *self)
{
  return MAX (0, self->interval - (get_elapsed (co, self) - self->tick * self->interval));
}

static GcogenStep
produce_ticks (GcogenCoroutine *co, gpointer state)
{
  Interval *self = state;
  GError *error = NULL;

  GCOGEN_BEGIN (co);
  self->start = gcogen_scheduler_get_time (gcogen_coroutine_get_scheduler (co));
  for (;;)
    {
      GCOGEN_AWAIT (co, gcogen_sleep (co, get_time_to_next_tick (co, self), &error));
      if (error != NULL)
        GCOGEN_FAIL (co, error);
      self->tick = get_elapsed (co, self) / self->interval;
      GCOGEN_YIELD_INT64 (co, self->tick);
    }
  GCOGEN_END (co);
}

/**
 * gcogen_interval:
 * @interval: microseconds, at least 1
 *
 * Ticks each time that another @interval has passed since the first pull, without drift. Ticks that
 * the consumer is too late for do not pile up: it gets the latest one at once.
 *
 * Returns: (transfer full): a generator of %G_TYPE_INT64: how many intervals have passed
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_interval (GTimeSpan interval)
{
  Interval state = { interval };

  g_return_val_if_fail (interval > 0, NULL);

  return gcogen_generator_new (G_TYPE_INT64, NULL, GCOGEN_FRAME (produce_ticks, &state, NULL));
}

static GSocketConnection *
wrap_connection (GcogenIo *accepted)
{
  g_autoptr (GcogenIo) io = accepted;
  GSocket *socket = gcogen_io_get_socket (io);

  return g_socket_connection_factory_create_connection (socket);
}

static GcogenStep
produce_connections (GcogenCoroutine *co, gpointer state)
{
  GcogenIo *listener = *(GcogenIo **) state;
  GError *error = NULL;
  GcogenIo *accepted;

  GCOGEN_BEGIN (co);
  for (;;)
    {
      GCOGEN_AWAIT (co, accepted = gcogen_io_accept (co, listener, &error));
      if (accepted != NULL)
        GCOGEN_YIELD_TAKE_OBJECT (co, wrap_connection (accepted));
      else if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_TOO_MANY_OPEN_FILES))
        g_clear_error (&error);
      else
        GCOGEN_FAIL (co, error);
    }
  GCOGEN_END (co);
}

static void
clear_listener (gpointer state)
{
  g_object_unref (*(GcogenIo **) state);
}

/**
 * gcogen_accept_connections:
 * @listener: a socket that listens. Close it only after the generator.
 *
 * Accepts a connection for each pull, so a busy consumer leaves the rest in the kernel's queue. While
 * the process is out of descriptors, it pauses and tries again.
 *
 * Returns: (transfer full): a generator of #GSocketConnection
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_accept_connections (GSocket *listener)
{
  GcogenIo *io;

  g_return_val_if_fail (G_IS_SOCKET (listener), NULL);

  io = gcogen_io_new_for_socket (listener);
  return gcogen_generator_new (G_TYPE_SOCKET_CONNECTION, NULL,
                               GCOGEN_FRAME (produce_connections, &io, clear_listener));
}
