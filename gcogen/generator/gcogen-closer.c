/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-closer-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <gcogen/waiter/gcogen-alarm-private.h>

/* The cleanup thread takes over once it has found no main loop running this many times in a row. */
#define N_LOOKS 4
#define LOOK_INTERVAL (50 * G_TIME_SPAN_MILLISECOND)

typedef enum
{
  ON_NEAREST,
  ON_OWN_THREAD,
  ON_CLEANUP_THREAD,
  N_PLACES,
} Place;

/* It is started by an alarm, which can be taken back from a context that never runs. */
typedef struct
{
  GcogenWaiter waiter;
  GcogenCloser *closer; /* NULL once it has been stopped */
  GcogenAlarm *alarm;
} Post;

struct _GcogenCloser
{
  GcogenCloserFunc func;
  gpointer data;
  GDestroyNotify destroy;

  Post *posts[N_PLACES];
  gboolean is_stopped;

  gboolean has_owner;
  GMainContext *context; /* where a main loop may yet run */
  GMainContext *nearest_context;
  guint n_looks_left;
};

static GMutex lock; /* for the posts of all closers */

GcogenCloser *
gcogen_closer_new (GcogenCloserFunc func, gpointer data, GDestroyNotify destroy)
{
  GcogenCloser fields = { func, data, destroy };

  return g_atomic_rc_box_dup (sizeof fields, &fields);
}

GcogenCloser *
gcogen_closer_ref (GcogenCloser *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GcogenCloser *self = data;

  g_clear_pointer (&self->context, g_main_context_unref);
  g_clear_pointer (&self->nearest_context, g_main_context_unref);
  self->destroy (self->data);
}

void
gcogen_closer_unref (GcogenCloser *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static gboolean
is_being_run (GMainContext *context)
{
  if (context == NULL || !g_main_context_acquire (context))
    return context != NULL;
  g_main_context_release (context);
  return FALSE;
}

/* Under the lock, on the cleanup thread. */
static gboolean
is_time_to_take_over (GcogenCloser *self, Post *post)
{
  if (self->n_looks_left == 0)
    return TRUE;

  if (is_being_run (self->context) || is_being_run (self->nearest_context))
    self->n_looks_left = N_LOOKS;
  else
    self->n_looks_left--;

  gcogen_alarm_free (post->alarm);
  post->alarm = gcogen_alarm_new (&post->waiter, self->n_looks_left > 0 ? LOOK_INTERVAL : 0);
  return FALSE;
}

static void
on_wake (GcogenWaiter *waiter)
{
  Post *post = (Post *) waiter;
  GcogenCloser *self;

  g_mutex_lock (&lock);
  self = post->closer;
  /* Only the owner's shutdown is the generator's own. */
  if (self != NULL && (self->has_owner || !waiter->is_orphaned)
      && (post != self->posts[ON_CLEANUP_THREAD] || is_time_to_take_over (self, post)))
    gcogen_closer_ref (self);
  else
    self = NULL;
  g_mutex_unlock (&lock);

  if (self == NULL)
    return;
  self->func (self->data, waiter);
  gcogen_closer_unref (self);
}

static void
add_post (GcogenCloser *self, Place place, GcogenScheduler *scheduler, GTimeSpan delay)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (self->is_stopped)
    return;
  self->posts[place] = gcogen_waiter_alloc (sizeof (Post), scheduler, on_wake);
  self->posts[place]->closer = self;
  self->posts[place]->alarm = gcogen_alarm_new (&self->posts[place]->waiter, delay);
}

void
gcogen_closer_start (GcogenCloser *self, GcogenScheduler *owner, GcogenScheduler *nearest)
{
  GcogenScheduler *own = owner;

  self->has_owner = owner != NULL;
  if (owner == NULL)
    {
      self->context = g_main_context_ref (gcogen_context_get_own ());
      self->n_looks_left = N_LOOKS;
      own = gcogen_scheduler_get_for_context (self->context);
      if (nearest == NULL && gcogen_scheduler_is_private (gcogen_thread_get ()->scheduler))
        nearest = gcogen_thread_get ()->scheduler;
      if (gcogen_scheduler_is_private (nearest))
        self->nearest_context = g_main_context_ref (gcogen_scheduler_open (nearest));
    }

  add_post (self, ON_OWN_THREAD, own, 0);
  if (nearest != NULL && nearest != own && owner == NULL)
    add_post (self, ON_NEAREST, nearest, 0);

  /* The global default context does not end with a thread. */
  if (owner != NULL ? gcogen_scheduler_get_context (owner) != g_main_context_default ()
                    : !gcogen_cleanup_is_this_thread ())
    add_post (self, ON_CLEANUP_THREAD, gcogen_cleanup_get_scheduler (), LOOK_INTERVAL);
}

void
gcogen_closer_start_only_on (GcogenCloser *self, GcogenScheduler *scheduler)
{
  add_post (self, ON_NEAREST, scheduler, 0);
}

void
gcogen_closer_stop (GcogenCloser *self, GcogenWaiters *waiters)
{
  Post *posts[N_PLACES];

  g_mutex_lock (&lock);
  self->is_stopped = TRUE;
  for (Place place = 0; place < N_PLACES; place++)
    if ((posts[place] = g_steal_pointer (&self->posts[place])) != NULL)
      posts[place]->closer = NULL;
  g_mutex_unlock (&lock);

  for (Place place = 0; place < N_PLACES; place++)
    if (posts[place] != NULL)
      {
        gcogen_waiters_remove (waiters, &posts[place]->waiter);
        gcogen_alarm_free (posts[place]->alarm);
        gcogen_waiter_retire (&posts[place]->waiter);
      }
}
