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
