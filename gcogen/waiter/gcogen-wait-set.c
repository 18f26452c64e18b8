/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/waiter/gcogen-dependencies-private.h>
#include <gcogen/waiter/gcogen-wait-set-private.h>

typedef struct
{
  GcogenWaiter waiter;
  GcogenWaitMember *member;
} Proxy;

struct _GcogenWaitMember
{
  GList in_all;
  GList in_ready; /* its data is NULL while it is not ready */
  GcogenWaitSet *set;
  gpointer data;
  Proxy *proxy;
  GcogenDependency *dependency; /* of the set on the proxy, if that has any of its own */
};

struct _GcogenWaitSet
{
  GQueue all;
  GQueue ready;
  GcogenWaiter *consumer;
  GcogenWaiter *whole;    /* stands for all members among the dependencies; made on need */
  GcogenWaitMember *last; /* whose waiter was asked for last */
  gboolean is_waiting;
  gboolean is_orphaned; /* as the consumer was, when the proxies were made */
};

GcogenWaitSet *
gcogen_wait_set_new (void)
{
  return g_new0 (GcogenWaitSet, 1);
}

void
gcogen_wait_set_free (GcogenWaitSet *self)
{
  g_assert (self->all.length == 0);
  g_clear_pointer (&self->consumer, gcogen_waiter_unref);
  g_clear_pointer (&self->whole, gcogen_waiter_retire);
  g_free (self);
}

void
gcogen_wait_member_set_ready (GcogenWaitMember *member)
{
  if (member->in_ready.data != NULL)
    return;
  member->in_ready.data = member;
  g_queue_push_tail_link (&member->set->ready, &member->in_ready);
}

GcogenWaitMember *
gcogen_wait_set_add (GcogenWaitSet *self, gpointer data)
{
  GcogenWaitMember *member = gcogen_pool_alloc (sizeof *member);

  *member = (GcogenWaitMember) { .in_all.data = member, .set = self, .data = data };
  g_queue_push_tail_link (&self->all, &member->in_all);
  gcogen_wait_member_set_ready (member);
  return member;
}

static void
drop_proxy (GcogenWaitMember *member)
{
  if (member->set->last == member)
    member->set->last = NULL;
  g_clear_pointer (&member->dependency, gcogen_dependency_remove);
  if (member->proxy != NULL)
    gcogen_waiter_retire (&g_steal_pointer (&member->proxy)->waiter);
}

void
gcogen_wait_member_free (GcogenWaitMember *member)
{
  drop_proxy (member);
  g_queue_unlink (&member->set->all, &member->in_all);
  if (member->in_ready.data != NULL)
    g_queue_unlink (&member->set->ready, &member->in_ready);
  gcogen_pool_free (member, sizeof *member);
}

void
gcogen_wait_set_begin (GcogenWaitSet *self, GcogenWaiter *consumer)
{
  /* A shutdown moves the consumer to the cleanup thread, and its proxies have to follow. */
  gboolean has_moved = self->is_orphaned != consumer->is_orphaned;

  self->is_waiting = FALSE;
  self->is_orphaned = consumer->is_orphaned;
  if (self->consumer == consumer && !has_moved)
    return;

  if (self->consumer != NULL && consumer->scheduler == NULL
      && gcogen_scheduler_is_private (self->consumer->scheduler))
    gcogen_waiter_follow (consumer, self->consumer->scheduler);
  if (self->consumer != NULL && (has_moved || self->consumer->scheduler != consumer->scheduler))
    for (GList *link = self->all.head; link != NULL; link = link->next)
      {
        drop_proxy (link->data);
        gcogen_wait_member_set_ready (link->data);
      }
  gcogen_waiter_set (&self->consumer, consumer);
}

gpointer
gcogen_wait_set_pop (GcogenWaitSet *self)
{
  GList *link = g_queue_pop_head_link (&self->ready);

  return link != NULL ? ((GcogenWaitMember *) g_steal_pointer (&link->data))->data : NULL;
}

static void
on_wake (GcogenWaiter *waiter)
{
  GcogenWaitMember *member = ((Proxy *) waiter)->member;
  GcogenWaitSet *set = member->set;

  gcogen_wait_member_set_ready (member);
  if (set->is_waiting)
    gcogen_waiter_wake (set->consumer);
  set->is_waiting = FALSE;
}

static void
note_dependencies (GcogenWaitSet *self)
{
  GcogenWaitMember *member = g_steal_pointer (&self->last);

  if (member == NULL || member->dependency != NULL
      || !gcogen_waiter_has_dependencies (&member->proxy->waiter))
    return;
  if (self->whole == NULL)
    self->whole = gcogen_waiter_alloc (sizeof *self->whole, NULL, on_wake);
  member->dependency = gcogen_waiter_always_wait_for (self->whole, &member->proxy->waiter);
}

GcogenWaiter *
gcogen_wait_member_get_waiter (GcogenWaitMember *member)
{
  GcogenWaiter *consumer = member->set->consumer;
  GcogenScheduler *scheduler = gcogen_waiter_use_scheduler (consumer);
  GcogenWaiter *waiter;

  note_dependencies (member->set);
  member->set->last = member;
  if (member->proxy == NULL)
    {
      member->proxy = gcogen_waiter_alloc (sizeof (Proxy), scheduler, on_wake);
      member->proxy->member = member;
      member->proxy->waiter.is_orphaned = consumer->is_orphaned;
    }

  waiter = &member->proxy->waiter;
  waiter->passage = consumer->passage;
  waiter->is_blocking = consumer->is_blocking;
  waiter->is_polled = consumer->is_polled;
  return waiter;
}

void
gcogen_wait_set_wait (GcogenWaitSet *self)
{
  note_dependencies (self);
  self->is_waiting = TRUE;
  if (self->ready.length > 0)
    gcogen_waiter_wake (self->consumer);
  else if (self->whole != NULL)
    gcogen_waiter_wait_for (self->consumer, self->whole);
}
