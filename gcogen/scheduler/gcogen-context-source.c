/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-context-guard-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>

typedef struct
{
  GSource source;
  GMainContext *inner;
  GArray *polled; /* of GPollFD: what the host polls on the inner context's behalf */
  GArray *wanted;
  gint64 due;
  gboolean is_ownerless;
} ContextSource;

#define LOOK_INTERVAL_MS 10

/* A context whose source this thread is preparing or dispatching. */
typedef struct _Host Host;

struct _Host
{
  GMainContext *context;
  int depth;   /* g_main_depth() there */
  Host *outer; /* the one that is running it in turn */
};

static GCOGEN_THREAD_LOCAL Host *innermost;
static guint n_sources;

/* A loop that a callback runs is deeper, and has no hosts. */
static Host *
get_hosts (int depth)
{
  return innermost != NULL && innermost->depth == depth ? innermost : NULL;
}

static gboolean
is_among (GMainContext *context, const Host *host)
{
  while (host != NULL && host->context != context)
    host = host->outer;
  return host != NULL;
}

static gboolean
are_same_fds (const GArray *a, const GArray *b)
{
  if (a->len != b->len)
    return FALSE;
  for (guint i = 0; i < a->len; i++)
    if (g_array_index (a, GPollFD, i).fd != g_array_index (b, GPollFD, i).fd
        || g_array_index (a, GPollFD, i).events != g_array_index (b, GPollFD, i).events)
      return FALSE;
  return TRUE;
}

/* Changing a source's descriptors wakes its context, so doing it each time would spin. */
static void
update_polls (ContextSource *self)
{
  GArray *old = self->polled;
  g_autoptr (GRecMutexLocker) locker = NULL;

  if (are_same_fds (self->polled, self->wanted))
    return;

  /* Another thread may detach the source meanwhile, and a destroyed one takes no polls. */
  locker = gcogen_context_guard_lock ();
  if (g_source_is_destroyed (&self->source))
    return;

  self->polled = self->wanted;
  self->wanted = old;
  for (guint i = 0; i < old->len; i++)
    g_source_remove_poll (&self->source, &g_array_index (old, GPollFD, i));
  for (guint i = 0; i < self->polled->len; i++)
    g_source_add_poll (&self->source, &g_array_index (self->polled, GPollFD, i));
}

gboolean
gcogen_context_query (GMainContext *context, GArray *fds, int *timeout)
{
  gboolean ready;
  guint room;
  int priority;

  *timeout = -1;
  if (!g_main_context_acquire (context))
    {
      g_array_set_size (fds, 0);
      *timeout = LOOK_INTERVAL_MS;
      return FALSE;
    }

  ready = g_main_context_prepare (context, &priority);
  do
    {
      room = fds->len;
      g_array_set_size (
        fds, g_main_context_query (context, G_MAXINT, timeout, (gpointer) fds->data, (int) room));
    }
  while (fds->len > room);
  g_main_context_release (context);
  return ready;
}

static gboolean
prepare (GSource *source, int *timeout)
{
  ContextSource *self = (ContextSource *) source;
  Host host = { source->context, g_main_depth (), get_hosts (g_main_depth ()) };
  Host *old = innermost;
  gboolean ready;

  /* Two contexts may each be waiting for the other. A dispatch wakes the outer one, so the inner one
   * would spin if it went on watching that. */
  *timeout = -1;
  self->due = G_MAXINT64;
  if (is_among (self->inner, host.outer))
    {
      g_array_set_size (self->wanted, 0);
      update_polls (self);
      return FALSE;
    }

  innermost = &host;
  ready = gcogen_context_query (self->inner, self->wanted, timeout);
  innermost = old;

  update_polls (self);
  if (!self->is_ownerless && !g_main_context_is_owner (self->inner))
    *timeout = (int) MIN ((guint) *timeout, LOOK_INTERVAL_MS);
  if (*timeout >= 0)
    self->due = g_source_get_time (source) + *timeout * G_TIME_SPAN_MILLISECOND;
  return ready;
}

static gboolean
check (GSource *source)
{
  ContextSource *self = (ContextSource *) source;

  for (guint i = 0; i < self->polled->len; i++)
    if (g_array_index (self->polled, GPollFD, i).revents != 0)
      return TRUE;
  return g_source_get_time (source) >= self->due;
}

static gboolean
dispatch (GSource *source, GSourceFunc callback, gpointer user_data)
{
  GMainContext *inner = ((ContextSource *) source)->inner;
  Host host = { source->context, g_main_depth (), get_hosts (g_main_depth () - 1) };
  Host *old = innermost;
  GcogenBorrow borrow;

  if (gcogen_context_borrow (inner, &borrow))
    {
      innermost = &host;
      g_main_context_iteration (inner, FALSE);
      innermost = old;
      gcogen_context_return (&borrow);
    }
  return G_SOURCE_CONTINUE;
}

static void
finalize (GSource *source)
{
  ContextSource *self = (ContextSource *) source;

  g_atomic_int_add (&n_sources, -1);
  g_main_context_unref (self->inner);
  g_array_unref (self->polled);
  g_array_unref (self->wanted);
}

GSource *
gcogen_context_source_attach (GMainContext *inner, GMainContext *host, gboolean is_ownerless)
{
  static GSourceFuncs funcs = { prepare, check, dispatch, finalize };
  ContextSource *self = (ContextSource *) g_source_new (&funcs, sizeof *self);

  g_atomic_int_inc (&n_sources);
  self->is_ownerless = is_ownerless;
  self->inner = g_main_context_ref (inner);
  self->polled = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  self->wanted = g_array_new (FALSE, TRUE, sizeof (GPollFD));
  g_source_set_static_name (&self->source, "[gcogen] private context");
  g_source_set_priority (&self->source, G_PRIORITY_DEFAULT_IDLE);
  gcogen_context_guard (host);
  g_source_attach (&self->source, host);
  return &self->source;
}

void
gcogen_context_source_detach (GSource *source)
{
  GMainContext *inner = g_main_context_ref (((ContextSource *) source)->inner);

  gcogen_context_guard_drop (source);
  g_main_context_unref (inner);
}

void
gcogen_context_source_notify (GMainContext *inner)
{
  if (inner != NULL && g_atomic_int_get (&n_sources) > 0)
    g_main_context_wakeup (inner);
}
