/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/scheduler/gcogen-cleanup-private.h>
#include <gcogen/scheduler/gcogen-context-source-private.h>
#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

typedef enum
{
  ON_WAITER,
  ON_WAITER_ALWAYS,
  ON_SCHEDULER,
  ON_THREAD,
  ON_SECTION,
  KEEPS,
  MAYBE_ON_NOTHING,
  MAYBE_ON_CONTEXT,
  MAYBE_ON_CONTEXT_TO_RUN,
  RUNS_CONTEXT,
  RAN_CONTEXT, /* before the last wake */
} Kind;

struct _GcogenDependency
{
  GcogenDependency *next;
  GcogenDependency **link; /* what points to it */
  Kind kind;
  gpointer target;
  GDestroyNotify destroy; /* for the target */
  GcogenWaiter *waiter;

  /* References. */
  GcogenWaiter *other;
  GcogenScheduler *scheduler;
  GMainContext *context;
  GSource *source;

  GcogenThread *thread;
  GcogenShutdownGuard *guard; /* of the scheduler, or of the other waiter's */
  gboolean has_lost_context;
  GList in_cross_thread;
  GList in_borrowed;
  GMainContext *declared_on; /* the waiter's context, if it is in that list; only compared */
  guint64 last_search;
};

typedef struct
{
  GcogenThread *thread;
  GcogenWaiter *root;
  guint64 number;
  GcogenDependency *pool;
  GcogenDependency *doubt;
  gboolean may_deadlock;
} Search;

static GMutex lock;
static GQueue cross_thread; /* the dependencies on a scheduler that some thread runs */
static GQueue
  borrowed; /* those that name a thread's work, and were declared on a borrowed context */
static guint n_blocked;
static guint64 n_searches;

static gboolean leads_back (Search *search, GcogenWaiter *waiter);

static GcogenDependency *
find (GcogenWaiter *waiter, Kind kind, gconstpointer target)
{
  GcogenDependency *dependency = waiter->dependencies;

  while (dependency != NULL
         && (MIN (dependency->kind, RUNS_CONTEXT) != kind || dependency->target != target))
    dependency = dependency->next;
  return dependency;
}

/* Where a thread producer and its consumer wait for each other, the consumer is the one to fail: it
 * loses nothing by that. */
static gboolean
thread_leads_back (Search *search, GcogenThread *thread)
{
  if (thread == NULL || thread == search->thread)
    return thread != NULL;
  return thread->blocked_on != NULL && (thread->blocked_on->is_patient || !search->root->is_patient)
         && leads_back (search, thread->blocked_on);
}

static gboolean
section_leads_back (Search *search, gpointer place)
{
  for (GcogenThread *thread = gcogen_thread_list (); thread != NULL; thread = thread->next)
    if (g_slist_find (thread->blocked_sections, place) != NULL)
      return thread_leads_back (search, thread);
  return FALSE;
}

/* The work of a scheduler that has shut down goes to the cleanup thread, once all others have left. */
static gboolean
holds_up_cleanup (Search *search, GcogenShutdownGuard *guard)
{
  return search->thread == gcogen_thread_get ()
         && (gcogen_cleanup_is_this_thread ()
             || g_slist_find (search->thread->sections, guard) != NULL
             || g_slist_find (search->thread->sections,
                              gcogen_shutdown_guard_get_lock_holder (guard))
                  != NULL);
}

static gboolean
scheduler_leads_back (Search *search, GcogenDependency *dependency)
{
  gboolean occupies_thread = dependency->other != NULL && dependency->other->occupies_thread;

  if (dependency->guard != NULL
      && (dependency->has_lost_context || gcogen_shutdown_guard_has_ended (dependency->guard)))
    return holds_up_cleanup (search, dependency->guard);
  if (dependency->guard == NULL
      || (!occupies_thread && find (search->root, RUNS_CONTEXT, dependency->context) != NULL))
    return FALSE;
  if (gcogen_shutdown_guard_get_owner (dependency->guard) != NULL)
    return thread_leads_back (search, gcogen_shutdown_guard_get_owner (dependency->guard));

  /* It has not run yet. */
  for (GcogenThread *thread = gcogen_thread_list (); thread != NULL; thread = thread->next)
    if ((thread->blocked_on != NULL || thread == search->thread) && thread->blocked_context != NULL
        && thread->blocked_context == dependency->context)
      return thread_leads_back (search, thread);
  return thread_leads_back (search, dependency->thread);
}

/* One that has been woken only needs its scheduler, and has yet to forget the rest. */
static gboolean
is_waiting (GcogenWaiter *waiter)
{
  return !__atomic_load_n (&waiter->is_queued, __ATOMIC_RELAXED);
}

static gboolean
leads_back (Search *search, GcogenWaiter *waiter)
{
  for (GcogenDependency *each = waiter->dependencies; each != NULL; each = each->next)
    {
      if (each->last_search == search->number)
        continue;
      each->last_search = search->number;

      if ((each->kind == ON_THREAD && thread_leads_back (search, each->thread))
          || (each->kind == ON_SECTION && section_leads_back (search, each->target)))
        return TRUE;
      if (each->kind == ON_SCHEDULER && each->guard == NULL)
        search->pool = each;
      else if (each->kind == MAYBE_ON_NOTHING)
        search->doubt = each;
      else if (each->kind == MAYBE_ON_CONTEXT || each->kind == MAYBE_ON_CONTEXT_TO_RUN)
        search->doubt = each->thread == search->thread ? each : search->doubt;
      else if (each->other != NULL && gcogen_waiter_is_retired (each->other))
        continue;
      else if (scheduler_leads_back (search, each)
               || (each->other != NULL && is_waiting (each->other)
                   && leads_back (search, each->other)))
        return TRUE;
    }
  return FALSE;
}

/* Whatever else waits on a context that the call runs was begun by its producers. One of them may be
 * awaiting that through a callback, which the graph does not show. */
static gboolean
root_leads_back (Search *search)
{
  GMainContext *context = gcogen_scheduler_get_context (search->root->scheduler);
  GcogenDependency *pool;

  if (leads_back (search, search->root))
    return TRUE;

  pool = search->pool;
  for (GList *link = borrowed.head; link != NULL && !search->may_deadlock; link = link->next)
    {
      GcogenDependency *each = link->data;

      search->may_deadlock = each->last_search != search->number && is_waiting (each->waiter)
                             && (each->declared_on == context
                                 || find (search->root, RUNS_CONTEXT, each->declared_on) != NULL)
                             && leads_back (search, each->waiter);
    }
  search->pool = pool;
  return FALSE;
}

/* Under the lock, after the graph has grown: lists the blocked calls that must look again. This thread
 * may be one, if a task on its private scheduler has begun to wait. */
static void
find_affected (const GcogenDependency *added, GcogenWaiters *affected)
{
  for (GcogenThread *thread = gcogen_thread_list (); thread != NULL && n_blocked > 0;
       thread = thread->next)
    {
      Search search = { thread, thread->blocked_on, ++n_searches };

      if (search.root != NULL
          && (root_leads_back (&search)
              || (added != NULL
                  && (search.pool == added || search.doubt == added
                      || (search.may_deadlock && added->declared_on != NULL)))))
        gcogen_waiters_add (affected, search.root);
    }
}

/* Those who waited for this thread's schedulers may now run them themselves. */
static void
on_thread_exit (GcogenThread *thread)
{
  GcogenWaiters affected = { NULL };

  g_mutex_lock (&lock);
  for (GList *link = cross_thread.head; link != NULL; link = link->next)
    if (((GcogenDependency *) link->data)->thread == thread)
      gcogen_waiters_add (&affected, ((GcogenDependency *) link->data)->waiter);
  g_mutex_unlock (&lock);
  gcogen_waiters_wake (&affected, FALSE);
}

static void
free_all (GcogenDependency *dependency)
{
  while (dependency != NULL)
    {
      GcogenDependency *next = dependency->next;

      if (dependency->destroy != NULL)
        dependency->destroy (dependency->target);
      g_clear_pointer (&dependency->source, gcogen_context_source_detach);
      g_clear_pointer (&dependency->other, gcogen_waiter_release);
      g_clear_object (&dependency->scheduler);
      if (dependency->kind >= MAYBE_ON_CONTEXT)
        g_main_context_unref (dependency->context);
      gcogen_pool_free (dependency, sizeof *dependency);
      dependency = next;
    }
}

/* Under the lock. */
static void
unlink_onto (GcogenDependency *dependency, GcogenDependency **removed)
{
  __atomic_store_n (dependency->link, dependency->next, __ATOMIC_RELAXED);
  if (dependency->next != NULL)
    dependency->next->link = dependency->link;
  if (dependency->in_cross_thread.data != NULL)
    g_queue_unlink (&cross_thread, &dependency->in_cross_thread);
  if (dependency->in_borrowed.data != NULL)
    g_queue_unlink (&borrowed, &dependency->in_borrowed);
  dependency->next = *removed;
  *removed = dependency;
}

void
gcogen_waiter_expire_dependencies (GcogenWaiter *self)
{
  gboolean is_retired = gcogen_waiter_is_retired (self);
  GcogenDependency *removed = NULL;
  GcogenDependency *next;

  g_mutex_lock (&lock);
  for (GcogenDependency *each = self->dependencies; each != NULL; each = next)
    {
      next = each->next;
      if (!is_retired && each->kind == RUNS_CONTEXT)
        each->kind = RAN_CONTEXT;
      else if (is_retired || each->kind != ON_WAITER_ALWAYS)
        unlink_onto (each, &removed);
    }
  g_mutex_unlock (&lock);
  free_all (removed);
}

void
gcogen_dependency_remove (GcogenDependency *dependency)
{
  GcogenDependency *removed = NULL;

  g_mutex_lock (&lock);
  unlink_onto (dependency, &removed);
  g_mutex_unlock (&lock);
  free_all (removed);
}

static gboolean
renew (GcogenWaiter *self, Kind kind, gconstpointer target)
{
  GcogenDependency *dependency;

  if (!gcogen_waiter_has_dependencies (self))
    return FALSE;

  g_mutex_lock (&lock);
  dependency = find (self, kind, target);
  if (dependency != NULL)
    dependency->kind = kind;
  g_mutex_unlock (&lock);
  return dependency != NULL;
}

/* Takes the references in @fields. */
static GcogenDependency *
add (GcogenWaiter *self, const GcogenDependency *fields)
{
  GcogenDependency *dependency =
    memcpy (gcogen_pool_alloc (sizeof *fields), fields, sizeof *fields);
  GcogenWaiters affected = { NULL };
  gboolean is_retired;

  dependency->waiter = self;
  dependency->link = &self->dependencies;
  if (gcogen_thread_get ()->borrowed_context != NULL && !self->is_blocking
      && self->scheduler != NULL && (dependency->guard != NULL || dependency->thread != NULL))
    dependency->declared_on = gcogen_scheduler_get_context (self->scheduler);

  g_mutex_lock (&lock);
  is_retired = gcogen_waiter_is_retired (self);
  if (!is_retired)
    {
      dependency->next = self->dependencies;
      if (dependency->next != NULL)
        dependency->next->link = &dependency->next;
      __atomic_store_n (&self->dependencies, dependency, __ATOMIC_RELAXED);
      if (dependency->kind <= ON_SCHEDULER && dependency->thread != NULL && self->scheduler != NULL)
        {
          dependency->in_cross_thread.data = dependency;
          g_queue_push_tail_link (&cross_thread, &dependency->in_cross_thread);
        }
      if (dependency->declared_on != NULL)
        {
          dependency->in_borrowed.data = dependency;
          g_queue_push_tail_link (&borrowed, &dependency->in_borrowed);
        }
      if (dependency->kind != RUNS_CONTEXT)
        find_affected (dependency, &affected);
    }
  g_mutex_unlock (&lock);

  gcogen_waiters_wake (&affected, FALSE);
  if (is_retired)
    free_all (g_steal_pointer (&dependency));
  return dependency;
}

/* One that has not run yet is taken to be this thread's if it owns the context. */
static void
locate (GcogenDependency *dependency, GcogenScheduler *scheduler)
{
  GMainContext *context = dependency->context = gcogen_scheduler_get_context (scheduler);

  if (context == NULL && GCOGEN_SCHEDULER_GET_IFACE (scheduler)->pin != NULL)
    return;

  gcogen_thread_add_exit_func (on_thread_exit);
  dependency->guard = gcogen_shutdown_guard_get (scheduler);
  dependency->has_lost_context = context == NULL && GCOGEN_IS_MAIN_SCHEDULER (scheduler);
  dependency->thread = gcogen_shutdown_guard_get_owner (dependency->guard);
  if (dependency->thread == NULL && context != NULL && g_main_context_is_owner (context))
    dependency->thread = gcogen_thread_get ();
}

static void
add_waiter (GcogenWaiter *self, GcogenWaiter *other)
{
  GcogenDependency dependency = { .kind = ON_WAITER, .target = other, .other = other };

  gcogen_waiter_hold (other);
  if (other->scheduler != NULL
      && (other->occupies_thread || !gcogen_waiter_run_too (self, other->scheduler)))
    locate (&dependency, other->scheduler);
  add (self, &dependency);
}

void
gcogen_waiter_wait_for (GcogenWaiter *self, GcogenWaiter *other)
{
  if (other == self || renew (self, ON_WAITER, other))
    return;

  gcogen_waiter_bind (self);
  add_waiter (self, other);
}

GcogenDependency *
gcogen_waiter_always_wait_for (GcogenWaiter *self, GcogenWaiter *other)
{
  gcogen_waiter_hold (other);
  return add (self, &(GcogenDependency) { .kind = ON_WAITER_ALWAYS, .other = other });
}

void
gcogen_waiter_wait_for_thread (GcogenWaiter *self, GcogenThread *thread)
{
  if (!renew (self, ON_THREAD, thread))
    add (self, &(GcogenDependency) { .kind = ON_THREAD, .target = thread, .thread = thread });
}

void
gcogen_waiter_wait_for_section (GcogenWaiter *self, gpointer place)
{
  if (!renew (self, ON_SECTION, place))
    add (self, &(GcogenDependency) { .kind = ON_SECTION, .target = place });
}

void
gcogen_waiter_may_wait_for_context (GcogenWaiter *self, GMainContext *context, GcogenThread *thread,
                                    gboolean may_run)
{
  Kind kind = may_run ? MAYBE_ON_CONTEXT_TO_RUN : MAYBE_ON_CONTEXT;

  if (!renew (self, kind, context))
    add (self, &(GcogenDependency) { .kind = kind,
                                     .target = context,
                                     .context = g_main_context_ref (context),
                                     .thread = thread });
}

void
gcogen_waiter_may_wait_for_ever (GcogenWaiter *self)
{
  if (!renew (self, MAYBE_ON_NOTHING, NULL))
    add (self, &(GcogenDependency) { .kind = MAYBE_ON_NOTHING });
}

void
gcogen_waiter_keep (GcogenWaiter *self, gpointer data, GDestroyNotify destroy)
{
  add (self, &(GcogenDependency) { .kind = KEEPS, .target = data, .destroy = destroy });
}

static void
run_context (GcogenWaiter *self, GMainContext *context, GcogenScheduler *scheduler)
{
  GMainContext *own = gcogen_waiter_get_context (self);

  if (own != NULL && own != context && !renew (self, RUNS_CONTEXT, context))
    add (self, &(GcogenDependency) {
                 .kind = RUNS_CONTEXT,
                 .target = context,
                 .scheduler = scheduler != NULL ? g_object_ref (scheduler) : NULL,
                 .context = g_main_context_ref (context),
                 .source = gcogen_context_source_attach (context, own,
                                                         gcogen_scheduler_is_private (scheduler)),
               });
}

void
gcogen_waiter_run_context (GcogenWaiter *self, GMainContext *context)
{
  run_context (self, context, NULL);
}

gboolean
gcogen_waiter_run_too (GcogenWaiter *self, GcogenScheduler *scheduler)
{
  if (self->scheduler == NULL && gcogen_scheduler_is_private (scheduler))
    self->scheduler = g_object_ref (scheduler);
  else if (scheduler != self->scheduler && gcogen_scheduler_is_unattended (scheduler))
    run_context (self, gcogen_scheduler_open (scheduler), scheduler);
  else
    return scheduler == self->scheduler;
  return TRUE;
}

/**
 * gcogen_waiter_follow:
 * @self: the waiter of this pull
 * @scheduler: the scheduler of an earlier pull, where something is still under way
 *
 * Says that the wake depends on @scheduler running. Call it in each pull, before you keep the waiter.
 *
 * If @scheduler is the private one of a blocking pull, or its thread has ended, the waiter's consumer
 * now runs it. If the consumer is blocking the very thread that runs it, the pull fails with
 * %G_IO_ERROR_WOULD_BLOCK.
 *
 * Since: 1.0
 */
void
gcogen_waiter_follow (GcogenWaiter *self, GcogenScheduler *scheduler)
{
  GcogenDependency dependency = { .kind = ON_SCHEDULER, .target = scheduler };

  if (gcogen_waiter_run_too (self, scheduler) || renew (self, ON_SCHEDULER, scheduler))
    return;

  gcogen_waiter_bind (self);
  dependency.scheduler = g_object_ref (scheduler);
  locate (&dependency, scheduler);
  add (self, &dependency);

  /* Its thread may have ended just too early to find this. */
  if (gcogen_scheduler_is_unattended (scheduler))
    gcogen_waiter_post (self);
}

void
gcogen_dependencies_block (GcogenWaiter *waiter, GcogenOutlook *outlook)
{
  Search search = { gcogen_thread_get (), waiter };
  GcogenWaiters affected = { NULL };
  GMainContext *context = gcogen_context_get_own ();

  if (!gcogen_context_is_ours (context))
    context = NULL;

  g_mutex_lock (&lock);
  *outlook = (GcogenOutlook) { .outer = search.thread->blocked_on,
                               .outer_sections = search.thread->blocked_sections };
  search.thread->blocked_context = context;
  search.thread->blocked_sections = search.thread->sections;
  search.number = ++n_searches;
  outlook->would_deadlock = root_leads_back (&search);
  if (search.pool != NULL)
    outlook->pool = g_object_ref (search.pool->scheduler);
  outlook->may_never_wake = search.doubt != NULL || search.may_deadlock;
  if (search.doubt != NULL && search.doubt->context != NULL)
    {
      outlook->context = g_main_context_ref (search.doubt->context);
      outlook->may_run_context = search.doubt->kind == MAYBE_ON_CONTEXT_TO_RUN;
    }

  n_blocked++;
  if (!outlook->would_deadlock)
    search.thread->blocked_on = waiter;
  if (waiter->is_patient)
    find_affected (NULL, &affected);
  g_mutex_unlock (&lock);

  gcogen_waiters_wake (&affected, FALSE);
}

void
gcogen_dependencies_unblock (GcogenOutlook *outlook)
{
  g_mutex_lock (&lock);
  gcogen_thread_get ()->blocked_on = outlook->outer;
  gcogen_thread_get ()->blocked_sections = outlook->outer_sections;
  n_blocked--;
  g_mutex_unlock (&lock);

  g_clear_object (&outlook->pool);
  g_clear_pointer (&outlook->context, g_main_context_unref);
}
