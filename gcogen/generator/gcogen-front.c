/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/generator/gcogen-census-private.h>
#include <gcogen/generator/gcogen-front-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <glib/gi18n-lib.h>

typedef struct
{
  GcogenFront *front;
  GcogenWaiter *waiter;
  GcogenRun *run;
  GError *error;
  GcogenStatus status;
} Pull;

void
gcogen_front_init (GcogenFront *self, GcogenGenerator *generator, const GcogenElementType *type)
{
  self->generator = generator;
  self->type = type;
  g_mutex_init (&self->lock);
  gcogen_census_note (self, GCOGEN_CENSUS_FRONT, G_OBJECT_TYPE_NAME (generator));
}

void
gcogen_front_clear (GcogenFront *self)
{
  gcogen_census_note (self, GCOGEN_CENSUS_GONE, NULL);
  gcogen_front_clear_returned (self);
  if (self->lent != NULL)
    self->free_lent (self->lent);
  g_clear_pointer (&self->remote, gcogen_remote_free);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_clear_error (&self->error);
  g_clear_object (&self->home);
  g_mutex_clear (&self->lock);
}

gboolean
gcogen_front_claim (GcogenIter *iter, GcogenThread *thread)
{
  GcogenFront *self = iter->front;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->is_closing && self->holder != iter)
    return TRUE;
  if ((self->holder != NULL && self->holder != iter)
      || (self->worker != NULL && self->worker == gcogen_thread_get ()->producer))
    {
      iter->problem = GCOGEN_PROBLEM_PENDING;
      return FALSE;
    }

  self->holder = iter;
  self->holder_thread = thread;
  iter->is_claimed = TRUE;
  return TRUE;
}

static gboolean
is_lending_returned (const GcogenFront *self)
{
  return self->returned.elements != NULL && self->n_unlent == 0;
}

void
gcogen_front_give_back (GcogenIter *iter, GcogenRun run)
{
  GcogenFront *self = iter->front;
  gsize n_elements = run.n_elements;
  gsize size = self->type->size;
  gsize n_left;
  guint8 *all;

  if (n_elements == 0 || gcogen_front_is_closing (self))
    return;

  n_left = is_lending_returned (self) ? (iter->limit - iter->cursor) / size : 0;
  all = g_malloc_n (n_elements + n_left, size);
  gcogen_element_type_keep (self->type, all, run.elements, n_elements,
                            (run.flags & GCOGEN_RUN_OWNED) != 0);
  gcogen_element_type_keep (self->type, all + n_elements * size, iter->cursor, n_left, TRUE);
  if (n_left > 0)
    iter->cursor = iter->limit;

  gcogen_front_clear_returned (self);
  self->returned = (GcogenRun){ all, n_elements + n_left, GCOGEN_RUN_OWNED };
  self->n_unlent = self->returned.n_elements;
}

static gboolean
lend_returned (GcogenIter *iter)
{
  GcogenFront *self = iter->front;

  if (self->n_unlent == 0)
    {
      gcogen_front_clear_returned (self);
      return FALSE;
    }

  iter->limit = (guint8 *) self->returned.elements + self->returned.n_elements * self->type->size;
  iter->cursor = iter->limit - self->n_unlent * self->type->size;
  iter->run_flags = self->returned.flags;
  self->n_unlent = 0;
  return TRUE;
}

/* Returns whether a close may be waiting for @iter. Even one that has dismissed it is, if it came from
 * a producer that @iter was stepping. */
static gboolean
let_go (GcogenIter *iter)
{
  GcogenFront *self = iter->front;
  g_autoptr (GcogenWaiter) waiter = NULL;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->holder == iter)
    {
      if (iter->cursor < iter->limit && is_lending_returned (self))
        self->n_unlent = (iter->limit - iter->cursor) / self->type->size;
      else if (iter->cursor < iter->limit)
        self->rest = (GcogenRun){ iter->cursor, (iter->limit - iter->cursor) / self->type->size,
                                  iter->run_flags };
      self->holder = NULL;
      waiter = g_steal_pointer (&self->waiter);
    }
  iter->cursor = iter->limit = NULL;
  iter->direct = NULL;
  iter->is_claimed = FALSE;
  return self->is_closing;
}

gboolean
gcogen_front_close_from (GcogenIter *iter, GcogenWaiter *waiter)
{
  GcogenFront *self = iter->front;

  /* A claim would be refused on the producer's own thread. */
  g_mutex_lock (&self->lock);
  if (self->holder == iter)
    self->holder_thread = gcogen_thread_get ();
  g_mutex_unlock (&self->lock);
  return gcogen_front_close (self, waiter, TRUE);
}

void
gcogen_front_release (GcogenIter *iter)
{
  if (iter->is_claimed && let_go (iter))
    gcogen_front_close (iter->front, NULL, FALSE);
}

void
gcogen_front_bind (GcogenFront *self, GcogenWaiter *waiter)
{
  GcogenThread *thread = gcogen_thread_get ();
  g_autoptr (GcogenScheduler) old_home = NULL;
  gboolean stays;

  self->has_started = TRUE;
  if (self->home_thread != NULL && self->home_thread == thread
      && self->home_serial == thread->serial)
    return;

  /* It has no home yet, or its thread has ended. */
  stays =
    !self->has_no_home && !waiter->is_blocking && !gcogen_scheduler_is_private (waiter->scheduler);
  if (!stays && self->home_thread == NULL)
    return;

  g_mutex_lock (&self->lock);
  old_home = self->home;
  self->home = stays ? g_object_ref (waiter->scheduler) : NULL;
  self->home_thread = stays ? thread : NULL;
  self->home_serial = thread->serial;
  g_mutex_unlock (&self->lock);
}

static void
call_pull (gpointer data)
{
  Pull *pull = data;

  pull->status = pull->front->pull (pull->front->generator, pull->waiter, pull->run, &pull->error);
}

static GcogenStatus
pull_here (gpointer data, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenFront *self = data;
  GcogenThread *thread = gcogen_thread_get ();
  Pull pull = { self, waiter, run, NULL, GCOGEN_STATUS_END };

  *run = (GcogenRun){ NULL };
  if (gcogen_front_is_closing (self))
    return GCOGEN_STATUS_END;

  self->is_busy = TRUE;
  thread->nesting++;
  if (self->engine != NULL && thread->nesting < GCOGEN_NESTING_ON_FIBER)
    call_pull (&pull);
  else
    gcogen_hop (call_pull, &pull);
  thread->nesting--;
  self->is_busy = FALSE;

  if (G_UNLIKELY (pull.status == GCOGEN_STATUS_ERROR || pull.error != NULL))
    {
      if (pull.error == NULL)
        g_set_error (&pull.error, G_IO_ERROR, G_IO_ERROR_FAILED,
                     _("A generator of type %s failed, and gave no reason"),
                        G_OBJECT_TYPE_NAME (self->generator));
      g_mutex_lock (&self->lock);
      self->error = pull.error;
      g_mutex_unlock (&self->lock);
      pull.status = GCOGEN_STATUS_ERROR;
    }

  /* A close that came during the virtual has had to wait for it. */
  if (G_UNLIKELY (gcogen_front_is_closing (self)))
    gcogen_front_close (self, NULL, FALSE);
  return pull.status;
}

static GcogenStatus
pull_at_home (GcogenFront *self, GcogenThread *thread, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenStatus status;

  if (G_UNLIKELY (!gcogen_front_is_at_home (self, thread)))
    {
      if (self->remote == NULL)
        self->remote = gcogen_remote_new (self->home, pull_here, self);
      return gcogen_remote_pull (self->remote, waiter, run);
    }

  if (G_UNLIKELY (self->remote != NULL))
    {
      status = gcogen_remote_withdraw (self->remote, run);
      g_clear_pointer (&self->remote, gcogen_remote_free);
      if (status != GCOGEN_STATUS_PENDING)
        return status;
    }

  gcogen_front_bind (self, waiter);
  return pull_here (self, waiter, run);
}

static GcogenStatus
pull_as_visitor (GcogenFront *self, GcogenThread *thread, GcogenWaiter *waiter, GcogenRun *run)
{
  GcogenScheduler *visited;
  GcogenStatus status;

  g_mutex_lock (&self->lock);
  visited = gcogen_front_begin_visit (self, thread);
  g_mutex_unlock (&self->lock);
  status = pull_at_home (self, thread, waiter, run);
  gcogen_front_end_visit (visited);
  return status;
}

static GcogenStatus
answer_after_close (GcogenIter *iter)
{
  GcogenFront *self = iter->front;
  GcogenStatus status = GCOGEN_STATUS_ERROR;

  let_go (iter);
  gcogen_front_close (self, NULL, FALSE);

  g_mutex_lock (&self->lock);
  if (self->is_refusing)
    iter->problem = GCOGEN_PROBLEM_CLOSED;
  else if (self->error == NULL)
    status = GCOGEN_STATUS_END;
  g_mutex_unlock (&self->lock);
  return status;
}

/* A close wakes the pending pull, so it must not slip in unseen before the waiter is noted. */
gboolean
gcogen_front_note_pending (GcogenFront *self, GcogenWaiter *waiter)
{
  g_autoptr (GcogenWaiter) old = gcogen_waiter_ref (waiter);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->is_closing)
    return FALSE;
  old = self->waiter;
  self->waiter = waiter;
  return TRUE;
}

GcogenStatus
gcogen_front_pull (GcogenIter *iter, GcogenWaiter *waiter)
{
  GcogenFront *self = iter->front;
  GcogenThread *thread = gcogen_thread_get ();
  GcogenStatus status = GCOGEN_STATUS_READY;
  GcogenRun run;

  iter->problem = GCOGEN_PROBLEM_NONE;
  if (G_UNLIKELY (!iter->is_claimed || self->holder_thread != thread)
      && !gcogen_front_claim (iter, thread))
    return GCOGEN_STATUS_ERROR;
  if (G_UNLIKELY (gcogen_front_is_closing (self)))
    return answer_after_close (iter);
  if (iter->cursor < iter->limit)
    return GCOGEN_STATUS_READY;

  if (G_UNLIKELY (thread->nesting >= GCOGEN_MAX_NESTING))
    {
      iter->problem = GCOGEN_PROBLEM_TOO_DEEP;
      return GCOGEN_STATUS_ERROR;
    }

  iter->cursor = iter->limit = NULL;
  if (G_UNLIKELY (self->returned.elements != NULL) && lend_returned (iter))
    return GCOGEN_STATUS_READY;

  run = self->rest;
  self->rest.n_elements = 0;
  if (run.n_elements == 0 && self->has_ended)
    status = GCOGEN_STATUS_END;
  else if (run.n_elements == 0
           && G_UNLIKELY (self->home != NULL && self->home != thread->scheduler))
    status = pull_as_visitor (self, thread, waiter, &run);
  else if (run.n_elements == 0)
    status = pull_at_home (self, thread, waiter, &run);

  if (G_UNLIKELY (self->is_reading_ahead && status <= GCOGEN_STATUS_END))
    {
      self->has_ended = TRUE;
      return GCOGEN_STATUS_END;
    }
  if (status == GCOGEN_STATUS_PENDING && gcogen_front_note_pending (self, waiter))
    return GCOGEN_STATUS_PENDING;
  if (status != GCOGEN_STATUS_READY || G_UNLIKELY (gcogen_front_is_closing (self)))
    return answer_after_close (iter);

  gcogen_iter_set_run (iter, &run, self->type);
  return GCOGEN_STATUS_READY;
}

void
gcogen_front_take_error (GcogenIter *iter, GError **error)
{
  GcogenFront *self = iter->front;
  GError *own = NULL;

  if (iter->problem == GCOGEN_PROBLEM_NONE)
    {
      g_mutex_lock (&self->lock);
      own = g_steal_pointer (&self->error);
      g_mutex_unlock (&self->lock);
    }

  if (own != NULL)
    g_propagate_error (error, own);
  else if (iter->problem == GCOGEN_PROBLEM_PENDING)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PENDING,
                         _("The generator has another consumer, or is pulling from itself"));
  else if (iter->problem == GCOGEN_PROBLEM_TOO_DEEP)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_WOULD_RECURSE,
                 _("More than %d generators pull from one another"), GCOGEN_MAX_NESTING);
  else
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CLOSED, _("The generator is closed"));
}
