/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lets the library's blocking call wait for a poll function, by reading a generator made of it. */

#include "blocker.h"

struct _Blocker
{
  GcogenBaseGenerator parent_instance;
  GcogenReader *reader;
  PollFunc poll;
  gpointer data;
  int token;
};

static GcogenStatus
blocker_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Blocker *self = (Blocker *) generator;

  if (!self->poll (waiter, self->data))
    return GCOGEN_STATUS_PENDING;
  *run = (GcogenRun){ &self->token, 1 };
  return GCOGEN_STATUS_READY;
}

typedef Blocker GcogenPythonBlocker;
GCOGEN_DEFINE_GENERATOR_TYPE (GcogenPythonBlocker, blocker, blocker_pull, NULL)

Blocker *
blocker_new (void)
{
  Blocker *self = gcogen_base_generator_new (blocker_get_type (), G_TYPE_INT);

  self->reader = gcogen_reader_new (GCOGEN_GENERATOR (self), 1);
  g_object_unref (self);
  return self;
}

void
blocker_free (Blocker *self)
{
  g_object_unref (self->reader);
}

GcogenStatus
blocker_run (Blocker *self, PollFunc poll, gpointer data, GTimeSpan timeout, GError **error)
{
  self->poll = poll;
  self->data = data;
  gcogen_reader_advance (self->reader, 1);
  return gcogen_reader_fill (self->reader, timeout, error);
}

const GPollFD *
blocker_query (Blocker *self, gsize *n_fds, int *timeout_ms)
{
  return gcogen_reader_query (self->reader, n_fds, timeout_ms);
}
