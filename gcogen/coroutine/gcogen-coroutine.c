/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/waiter/gcogen-wait-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-coroutine
 * @title: GcogenCoroutine
 * @short_description: The code of a producer or a task
 *
 * A coroutine is a function that can stop and go on. It is a fiber, with a stack of its own, or a
 * stackless frame. It always goes on on its own scheduler.
 *
 * The functions here are for writing an await of your own. The same code serves both kinds: unless
 * gcogen_coroutine_is_resuming(), start the operation and give it the coroutine's waiter. Then, until
 * it is done: fail if gcogen_coroutine_check() does, and return if gcogen_coroutine_park() says to.
 */

GcogenCoroExtra *
gcogen_coro_get_extra (GcogenCoro *self)
{
  if (G_UNLIKELY (self->extra == NULL))
    {
      self->extra = gcogen_pool_alloc (sizeof *self->extra);
      *self->extra = (GcogenCoroExtra) { .deadline_time = G_MAXINT64 };
      g_mutex_init (&self->extra->children_lock);
    }
  return self->extra;
}

void
gcogen_coro_set_error (GcogenCoro *self, GError *error)
{
  /* A shutdown cancels the calls under way, and GIO does not know why. */
  if (self->waiter.is_orphaned && g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_clear_error (&error);
      gcogen_scheduler_get_refusal (self->waiter.scheduler, &error);
    }

  if (self->error == NULL)
    self->error = error;
  else
    g_error_free (error);
}

void
gcogen_coro_set_cancelled (GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, _("The operation was cancelled"));
}

static gboolean
is_cancelled (GcogenCoro *self)
{
  return __atomic_load_n (&self->waiter.is_cancelled, __ATOMIC_ACQUIRE);
}

/* This and finish_fiber() end in tail calls: see gcogen_switch_init(). */
static gboolean
call_body (gpointer data)
{
  GcogenCoro *self = data;
  GcogenFiberRoot *root = gcogen_coro_get_root (self);

  return root->func (&self->handle, root->user_data, &root->error);
}

static void
note_return (GcogenCoro *self, gboolean ok)
{
  GcogenFiberRoot *root = gcogen_coro_get_root (self);

  if (!ok && root->error == NULL && gcogen_coroutine_check (&self->handle, &root->error))
    g_set_error (&root->error, G_IO_ERROR, G_IO_ERROR_FAILED,
                 _("%s() failed, and gave no reason"), self->name);
  if (root->error != NULL)
    gcogen_coro_set_error (self, g_steal_pointer (&root->error));
  self->status = GCOGEN_CORO_RETURNED;
}

void
gcogen_coro_run_body (GcogenCoro *self)
{
  note_return (self, call_body (self));
}

static void
finish_fiber (gpointer data, gboolean ok)
{
  GcogenCoro *self = data;

  note_return (self, ok);
  self->handle.suspend (self, NULL);
}

G_ALWAYS_INLINE static inline GcogenStep
resume_fiber (GcogenCoro *self, gboolean go_on)
{
  GcogenCoroutine *co = &self->handle;
  GcogenFiber *fiber = gcogen_fiber_from_owner (self);
  gboolean is_first = co->state == NULL;
  GError *error = NULL;
  GcogenStep step;

  if (is_first)
    {
      const GcogenFiberRoot *root = gcogen_coro_get_root (self);

      if (!gcogen_fiber_init (fiber, root->stack_size, call_body, finish_fiber, &error))
        {
          gcogen_coro_set_error (self, error);
          self->status = GCOGEN_CORO_RETURNED;
          return NULL;
        }
      /* An inline step passes the state, which thus tells the fiber to go on. */
      co->state = fiber;
      co->step = (GcogenFrameFunc) gcogen_fiber_get_resume (fiber);
      co->suspend = gcogen_fiber_get_suspend (fiber);
    }

  fiber->thread = gcogen_thread_get ();
  step = gcogen_fiber_resume (self, go_on ? fiber : NULL);
  return gcogen_fiber_realign (fiber, step, is_first, self->status == GCOGEN_CORO_RETURNED);
}

G_ALWAYS_INLINE static inline GcogenStep
resume (GcogenCoro *self, gboolean go_on)
{
  GcogenCoroutine *co = &self->handle;

  if (self->status == GCOGEN_CORO_PARKED)
    self->is_woken = FALSE;
  self->status = GCOGEN_CORO_READY;
  if (self->kind == GCOGEN_KIND_FIBER_)
    return resume_fiber (self, go_on);

  if (co->awaiting == GCOGEN_AWAITING_SUSPENDED_)
    co->awaiting = GCOGEN_AWAITING_RESUMED_;
  return gcogen_coro_step_frame (self);
}

const char *
gcogen_awaited_describe (GcogenAwaited awaited)
{
  static const char *const descriptions[] = {
    [GCOGEN_AWAITED_WAKE] = "waits for its waiter to be woken",
    [GCOGEN_AWAITED_CALL] = "waits for an asynchronous call",
    [GCOGEN_AWAITED_GENERATOR] = "waits for a generator",
    [GCOGEN_AWAITED_DELEGATE] = "waits for its delegate to end",
    [GCOGEN_AWAITED_IO] = "waits for I/O",
    [GCOGEN_AWAITED_TASK] = "waits for a task",
    [GCOGEN_AWAITED_THREAD] = "waits for a call on another thread",
    [GCOGEN_AWAITED_TIME] = "waits for a timer",
  };

  return descriptions[awaited];
}

G_GNUC_NO_INLINE static GcogenStep
resume_with_marks (GcogenCoro *self, gboolean go_on)
{
  const char *outer = gcogen_profile_switch_to (self->name);
  GcogenStep step;

  if (self->extra != NULL && self->extra->parked_at != 0)
    {
      gcogen_profile_mark_wait (self->extra->parked_at, self->name,
                                gcogen_awaited_describe (self->awaited));
      self->extra->parked_at = 0;
    }
  step = resume (self, go_on);
  if (self->status == GCOGEN_CORO_PARKED)
    gcogen_coro_get_extra (self)->parked_at = g_get_monotonic_time ();
  gcogen_profile_switch_to (outer);
  return step;
}

GcogenStep
gcogen_coro_resume (GcogenCoro *self, gboolean go_on)
{
  return gcogen_is_profiling () ? resume_with_marks (self, go_on) : resume (self, go_on);
}

void
gcogen_coro_end_after_plain_return (GcogenCoro *self)
{
  g_critical ("A frame of %s() used a plain return; end it with GCOGEN_RETURN()", self->name);
  self->handle.point = 0;
  self->status = GCOGEN_CORO_RETURNED;
}

gconstpointer
gcogen_coro_refuse_suspend (gpointer co, GcogenStep step)
{
  g_critical ("A frame has no stack to suspend: yield with the GCOGEN_YIELD macros");
  return NULL;
}

/* GLib's books would break if a fiber left a main loop that it runs, and a hop's stack is not its own. */
static gboolean
can_leave_fiber (GcogenCoro *self)
{
  GcogenSlice *slice = gcogen_coro_get_slice (self);

  return gcogen_thread_get ()->fiber == self->handle.state
         && (slice->is_blocking || g_main_depth () <= slice->main_depth);
}

static void
wait_in_place (gpointer data)
{
  GcogenCoro *self = data;
  GError *error = NULL;

  while (!self->is_woken)
    if (!gcogen_wait_in_place (&self->waiter, &error))
      {
        gcogen_coro_set_error (self, error);
        gcogen_coro_cancel (self);
      }
  self->is_woken = FALSE;
}

gboolean
gcogen_coro_suspend (GcogenCoro *self, GcogenCoroStatus status)
{
  GcogenCoroutine *co = &self->handle;

  self->has_parked |= status == GCOGEN_CORO_PARKED;
  if (self->kind == GCOGEN_KIND_FRAME_)
    {
      if (G_UNLIKELY (co->awaiting == GCOGEN_AWAITING_SUSPENDED_))
        g_critical ("A frame of %s() awaits outside GCOGEN_AWAIT()", self->name);
      self->status = status;
      co->awaiting = GCOGEN_AWAITING_SUSPENDED_;
      return FALSE;
    }

  if (self->kind == GCOGEN_KIND_FIBER_ && status != GCOGEN_CORO_YIELDED && !can_leave_fiber (self))
    {
      if (status == GCOGEN_CORO_PARKED)
        gcogen_hop (wait_in_place, self);
      return TRUE;
    }

  self->status = status;
  co->suspend (co, NULL);
  return TRUE;
}

/* Returns the code with which awaits now fail, or 0. */
static GIOErrorEnum
get_interruption (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;

  if (G_UNLIKELY (self->waiter.is_orphaned))
    return G_IO_ERROR_CLOSED;
  if (is_cancelled (self) && (extra == NULL || extra->shields == 0))
    return G_IO_ERROR_CANCELLED;
  if (extra != NULL && extra->has_timed_out)
    return G_IO_ERROR_TIMED_OUT;
  return 0;
}

static void
cancel_calls (gpointer data)
{
  GcogenCoroExtra *extra = data;
  gboolean is_finished = g_atomic_int_get (&extra->call_state) == GCOGEN_CALL_STATE_FINISHED;
  g_autoptr (GCancellable) of_call = NULL;
  g_autoptr (GCancellable) of_coroutine = NULL;

  if (!is_finished)
    g_set_object (&of_call, extra->call_cancellable);
  /* A call with no cancellable of its own may have been given the coroutine's. */
  if (!is_finished || extra->call_cancellable != NULL)
    g_set_object (&of_coroutine, extra->cancellable);

  /* A handler can end the coroutine. */
  g_cancellable_cancel (of_call);
  g_cancellable_cancel (of_coroutine);
}

void
gcogen_coro_cancel_calls (GcogenCoro *self)
{
  if (get_interruption (self) != 0)
    gcogen_hop (cancel_calls, self->extra);
}

void
gcogen_coro_note_wake (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;

  self->is_woken = TRUE;
  if (extra == NULL)
    return;

  if (extra->deadline.is_set && gcogen_alarm_has_rung (extra->deadline.alarm))
    {
      extra->has_timed_out = gcogen_deadline_is_missed (&extra->deadline, &self->waiter);
      if (extra->has_timed_out)
        gcogen_deadline_clear (&extra->deadline);
      gcogen_deadline_watch (&extra->deadline, &self->waiter);
    }
  gcogen_coro_cancel_calls (self);
}

void
gcogen_coro_cancel (GcogenCoro *self)
{
  gcogen_waiter_forget_dependencies (&self->waiter);

  /* A GIO-style call may have finished, with its callback in an idle; libsoup crashes if it is cancelled
   * then. By the scheduler's next turn, the idles that outrank it have run. */
  if (self->status == GCOGEN_CORO_PARKED && self->awaited == GCOGEN_AWAITED_CALL
      && g_atomic_int_get (&self->extra->call_state) == GCOGEN_CALL_STATE_RUNNING)
    {
      gcogen_coro_request_cancel (self);
      return;
    }

  __atomic_store_n (&self->waiter.is_cancelled, TRUE, __ATOMIC_RELEASE);
  gcogen_coro_note_wake (self);
}

void
gcogen_coro_request_cancel (GcogenCoro *self)
{
  __atomic_store_n (&self->waiter.is_cancelled, TRUE, __ATOMIC_RELEASE);
  gcogen_waiter_wake (&self->waiter);
}

GCancellable *
gcogen_coro_interrupt (GcogenCoro *self)
{
  GcogenCoroExtra *extra = self->extra;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&extra->children_lock);

  __atomic_store_n (&self->waiter.is_cancelled, TRUE, __ATOMIC_RELEASE);
  if (extra->cancellable == NULL || extra->shields > 0)
    return NULL;
  extra->cancellable_is_spent = TRUE;
  return g_object_ref (extra->cancellable);
}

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
gcogen_child_attach (GcogenChild *child, GcogenCoro *coro, GcogenCoro *parent)
{
  GcogenCoroExtra *extra = gcogen_coro_get_extra (parent);

  g_mutex_lock (&extra->children_lock);
  *child = (GcogenChild) { NULL, extra->children, coro, parent };
  if (child->next != NULL)
    child->next->previous = child;
  extra->children = child;
  g_mutex_unlock (&extra->children_lock);
}

void
gcogen_child_detach (GcogenChild *child)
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

  for (GcogenChild *child = extra->children; child != NULL && !extra->awaits_children;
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

/**
 * gcogen_coroutine_get_scheduler: (skip)
 * @co: the calling coroutine
 *
 * Gets the serial scheduler on which @co runs.
 *
 * Returns: (transfer none): the scheduler
 *
 * Since: 1.0
 */
GcogenScheduler *
gcogen_coroutine_get_scheduler (GcogenCoroutine *co)
{
  return gcogen_waiter_get_scheduler (&((GcogenCoro *) co)->waiter);
}

/**
 * gcogen_coroutine_get_waiter: (skip)
 * @co: the calling coroutine
 *
 * Gets the waiter that ends gcogen_coroutine_park(). Keep a reference for as long as you may wake it.
 *
 * Returns: (transfer none): the waiter
 *
 * Since: 1.0
 */
GcogenWaiter *
gcogen_coroutine_get_waiter (GcogenCoroutine *co)
{
  GcogenCoro *self = (GcogenCoro *) co;

  if (gcogen_scheduler_is_private (self->waiter.scheduler))
    gcogen_new_sources_begin_for (&gcogen_coro_get_extra (self)->own_sources, &self->waiter);
  return &self->waiter;
}

/**
 * gcogen_coroutine_get_cancellable: (skip)
 * @co: the calling coroutine
 *
 * Gets a cancellable for a blocking call. It is cancelled whenever gcogen_coroutine_check() would
 * fail. For a call that you await, use GCOGEN_ASYNC() or GCOGEN_CANCELLABLE().
 *
 * Returns: (transfer none): the cancellable
 *
 * Since: 1.0
 */
GCancellable *
gcogen_coroutine_get_cancellable (GcogenCoroutine *co)
{
  GcogenCoro *self = (GcogenCoro *) co;
  GcogenCoroExtra *extra = gcogen_coro_get_extra (self);
  g_autoptr (GCancellable) old = NULL;

  /* A shield, or the end of a timeout, undoes a cancellation. Old operations may hold the object. */
  g_mutex_lock (&extra->children_lock);
  if (extra->cancellable == NULL
      || ((extra->cancellable_is_spent || g_cancellable_is_cancelled (extra->cancellable))
          && get_interruption (self) == 0))
    {
      old = extra->cancellable;
      extra->cancellable = g_cancellable_new ();
      extra->cancellable_is_spent = FALSE;
    }
  g_mutex_unlock (&extra->children_lock);

  gcogen_coro_cancel_calls (self);
  return extra->cancellable;
}

/**
 * gcogen_coroutine_check: (skip)
 * @co: the calling coroutine
 * @error: a #GError
 *
 * Asks whether @co should go on.
 *
 * Returns: %FALSE with %G_IO_ERROR_CANCELLED if it has been closed or cancelled and is not shielded,
 *   with %G_IO_ERROR_TIMED_OUT if a timeout has passed, or with %G_IO_ERROR_CLOSED if its scheduler
 *   has shut down
 *
 * Since: 1.0
 */
gboolean
gcogen_coroutine_check (GcogenCoroutine *co, GError **error)
{
  GIOErrorEnum code = get_interruption ((GcogenCoro *) co);

  if (G_LIKELY (code == 0))
    return TRUE;

  if (code == G_IO_ERROR_CLOSED)
    gcogen_scheduler_get_refusal (((GcogenCoro *) co)->waiter.scheduler, error);
  else if (code == G_IO_ERROR_CANCELLED)
    gcogen_coro_set_cancelled (error);
  else
    g_set_error_literal (error, G_IO_ERROR, code, _("The timeout has passed"));
  return FALSE;
}

/**
 * gcogen_coroutine_park: (skip)
 * @co: the calling coroutine
 *
 * Waits until the waiter of @co is woken. A close, a cancellation and a timeout also wake it, and
 * so may an earlier operation: look again at what you wait for.
 *
 * A fiber that is inside a hop, or inside a main loop of its own, cannot be suspended. It waits by
 * iterating its scheduler's context. That serves only a #GcogenMainScheduler and a blocking pull: on a
 * strand, for one, the fiber is cancelled, and fails with %G_IO_ERROR_WOULD_RECURSE.
 *
 * Returns: %TRUE after the wake. In a frame it returns %FALSE at once: return from your await, with
 *   no error, and GCOGEN_AWAIT() will call it again after the wake.
 *
 * Since: 1.0
 */
gboolean
gcogen_coroutine_park (GcogenCoroutine *co)
{
  GcogenCoro *self = (GcogenCoro *) co;

  if (self->extra != NULL)
    {
      gcogen_new_sources_end (&self->extra->own_sources);
      gcogen_new_sources_follow (&self->extra->own_sources, &self->waiter);
    }
  return gcogen_coro_park (co, GCOGEN_AWAITED_WAKE);
}

/**
 * gcogen_coroutine_is_resuming: (skip)
 * @co: the calling coroutine
 *
 * Tells an await whether it is being called again, after parking a frame. Ask once, at its start.
 *
 * Returns: %TRUE if the operation is under way already
 *
 * Since: 1.0
 */
gboolean
gcogen_coroutine_is_resuming (GcogenCoroutine *co)
{
  if (co->awaiting != GCOGEN_AWAITING_RESUMED_)
    return FALSE;
  co->awaiting = 0;
  return TRUE;
}
