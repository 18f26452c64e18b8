/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* How a coroutine ends: its children first, then the frames that it has called, then its cleanup. */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>

G_GNUC_NO_INLINE static GcogenStep
clear_and_pop_frame (GcogenCoro *self, GcogenCaller *caller)
{
  gcogen_hop (g_steal_pointer (&caller->clear), caller + 1);
  return gcogen_coro_pop_frame (self);
}

GcogenStep
gcogen_coro_pop_frame (GcogenCoro *self)
{
  GcogenCoroutine *co = &self->handle;
  GcogenCaller *caller = (GcogenCaller *) co->state - 1;

  if (caller->clear != NULL)
    return clear_and_pop_frame (self, caller);
  co->step = caller->step;
  co->state = caller->state;
  co->point = caller->point;
  gcogen_pool_free (caller, caller->block_size);
  return NULL;
}

void
gcogen_child_link_attach (GcogenChildLink *child, GcogenCoro *coro, GcogenCoro *parent)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra (parent);

  g_mutex_lock (&extra->children_lock);
  *child = (GcogenChildLink) { NULL, extra->children, coro, parent };
  if (child->next != NULL)
    child->next->previous = child;
  extra->children = child;
  g_mutex_unlock (&extra->children_lock);
}

void
gcogen_child_link_detach (GcogenChildLink *child)
{
  GcogenCoro *parent = g_steal_pointer (&child->parent);
  GcogenCoroExtra *extra = parent->extra;

  g_mutex_lock (&extra->children_lock);
  *(child->previous != NULL ? &child->previous->next : &extra->children) = child->next;
  if (child->next != NULL)
    child->next->previous = child->previous;
  if (extra->awaits_children && child->previous == NULL)
    gcogen_waiter_wake (&parent->waiter);
  g_mutex_unlock (&extra->children_lock);
}

/* It waits for the first in the list, and is woken as that one leaves. */
static gboolean
end_children (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&extra->children_lock);

  for (GcogenChildLink *child = extra->children; child != NULL && !extra->awaits_children;
       child = child->next)
    gcogen_coro_request_cancel (child->coro);
  extra->awaits_children = TRUE;
  if (extra->children != NULL)
    gcogen_coro_wait_for (self, extra->children->coro);
  return extra->children == NULL;
}

static void
free_extra (gpointer data)
{
  GcogenCoroExtra *extra = data;

  g_clear_pointer (&extra->sleep, gcogen_alarm_free);
  gcogen_deadline_clear (&extra->deadline);
  g_clear_object (&extra->result);
  g_clear_object (&extra->call_cancellable);
  g_clear_object (&extra->cancellable);
  g_mutex_clear (&extra->children_lock);
  gcogen_pool_free (extra, sizeof *extra);
}

gboolean
gcogen_coro_clean_up (GcogenCoro *self)
{
  GcogenCoroutine *co = &self->handle;
  gpointer data = gcogen_coro_get_root (self);

  if (self->status == GCOGEN_CORO_FINISHED)
    return TRUE;

  self->status = GCOGEN_CORO_RETURNED;
  if (self->extra != NULL)
    gcogen_coro_cancel_calls (self);
  if (self->extra != NULL && !end_children (self))
    return FALSE;
  self->status = GCOGEN_CORO_FINISHED;

  if (self->kind == GCOGEN_KIND_FRAME_)
    while (co->state != data)
      gcogen_coro_pop_frame (self);
  else
    data = ((GcogenFiberRoot *) data)->user_data;
  if (self->kind == GCOGEN_KIND_FIBER_ && co->state != NULL)
    gcogen_fiber_clear (g_steal_pointer (&co->state));

  if (self->clear != NULL)
    gcogen_hop (self->clear, data);
  if (self->extra != NULL)
    gcogen_hop (free_extra, g_steal_pointer (&self->extra));
  return TRUE;
}
