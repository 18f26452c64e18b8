/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-hop.h>
#include <gcogen/base/gcogen-profile-private.h>
#include <gcogen/generator/gcogen-debug-registry-private.h>
#include <gcogen/generator/gcogen-state-fields-private.h>
#include <gcogen/waiter/gcogen-callback-lock-private.h>

typedef struct
{
  GcogenState *state;
  GcogenWaiter *waiter;
  GcogenRun *run; /* NULL for the close */
  GError **error;
  int result;
} Call;

static gboolean
is_object (const GcogenState *self)
{
  return self->funcs->free == NULL;
}

void
gcogen_state_init (GcogenState *self, gpointer generator, const GcogenElementType *type,
                   const GcogenStateFuncs *funcs)
{
  self->generator = self->data = generator;
  self->type = type;
  self->funcs = funcs;
  gcogen_debug_registry_note (self, TRUE);
}

static void
free_extra (GcogenStateExtra *extra)
{
  g_assert (extra->closer == NULL && extra->close_waiters.first == NULL);
  gcogen_element_array_clear (&extra->returned);
  g_clear_pointer (&extra->cross_thread_pull, gcogen_cross_thread_pull_free);
  g_clear_pointer (&extra->threads, gcogen_latch_unref);
  g_clear_object (&extra->used_scheduler);
  if (extra->kept != NULL)
    extra->free_kept (extra->kept);
  gcogen_pool_free (extra, sizeof *extra);
}

void
gcogen_state_clear (GcogenState *self)
{
  gcogen_debug_registry_note (self, FALSE);
  g_clear_pointer (&self->extra, free_extra);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_clear_pointer (&self->owner, gcogen_scheduler_drop_ref);
  if (G_UNLIKELY (self->error != NULL))
    g_error_free (self->error);
}

GcogenStateExtra *
gcogen_state_get_extra (GcogenState *self)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (self);

  if (extra != NULL)
    return extra;

  extra = gcogen_pool_alloc (sizeof *extra);
  *extra = (GcogenStateExtra) { GCOGEN_ELEMENT_ARRAY_INIT (self->type) };
  if (!g_atomic_pointer_compare_and_exchange (&self->extra, NULL, extra))
    gcogen_pool_free (extra, sizeof *extra);
  return gcogen_state_peek_extra (self);
}

GcogenState *
gcogen_state_new (gpointer generator, const GcogenElementType *type, const GcogenStateFuncs *funcs)
{
  GcogenState *self = gcogen_pool_alloc (sizeof *self);

  gcogen_zero (self, sizeof *self);
  self->ref_count = 1;
  gcogen_state_init (self, generator, type, funcs);
  return self;
}

void
gcogen_state_ref (GcogenState *self)
{
  if (is_object (self))
    gcogen_hop ((GcogenHopFunc) g_object_ref, self->generator);
  else
    g_atomic_int_inc (&self->ref_count);
}

static void
free_state (GcogenState *self)
{
  gcogen_state_clear (self);
  self->funcs->free (self->data);
  gcogen_pool_free (self, sizeof *self);
}

void
gcogen_state_unref (GcogenState *self)
{
  if (is_object (self))
    gcogen_hop (g_object_unref, self->generator);
  else if (g_atomic_int_dec_and_test (&self->ref_count))
    free_state (self);
}

void
gcogen_state_free_new (GcogenState *self)
{
  if (G_UNLIKELY (self->extra != NULL || gcogen_debug_flags != 0))
    gcogen_state_clear (self);
  gcogen_pool_free (self, sizeof *self);
}

const GcogenElementType *
gcogen_state_get_element_type (GcogenState *self)
{
  return self->type;
}

gpointer
gcogen_state_get_data (GcogenState *self, const GcogenStateFuncs *funcs)
{
  return self->funcs == funcs ? self->data : NULL;
}

gboolean
gcogen_state_is_new (GcogenState *self)
{
  return gcogen_state_get_phase (self) == GCOGEN_PHASE_NEW;
}

gboolean
gcogen_state_is_closing (GcogenState *self)
{
  return gcogen_state_get_phase (self) > GCOGEN_PHASE_OPEN;
}

gboolean
gcogen_state_is_closed (GcogenState *self)
{
  return gcogen_state_get_phase (self) == GCOGEN_PHASE_CLOSED;
}

gboolean
gcogen_state_is_refusing (GcogenState *self)
{
  return g_atomic_int_get (&self->is_refusing);
}

void
gcogen_state_set_owner (GcogenState *self, GcogenScheduler *scheduler)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenScheduler *old;

  if (scheduler != NULL && scheduler != thread->scheduler
      && gcogen_shutdown_guard_get_owner (gcogen_shutdown_guard_get (scheduler)) == NULL)
    gcogen_shutdown_guard_set_owner (gcogen_shutdown_guard_get (scheduler), thread);

  g_mutex_lock (&self->lock);
  old = self->owner;
  self->owner = scheduler != NULL ? gcogen_scheduler_take_ref (scheduler) : NULL;
  g_mutex_unlock (&self->lock);
  g_clear_object (&old);
}

gboolean
gcogen_state_may_run_here (GcogenState *self, GcogenShutdownGuard **guard)
{
  GcogenThread *thread = gcogen_thread_get ();
  GcogenShutdownGuard *own;
  GcogenThread *owner;

  *guard = NULL;
  if (G_LIKELY (self->owner == NULL || self->owner == thread->scheduler))
    return TRUE;

  own = gcogen_shutdown_guard_get (self->owner);
  if (gcogen_cleanup_is_this_thread () && gcogen_shutdown_guard_is_vacant (own))
    return TRUE;

  owner = gcogen_shutdown_guard_get_owner (own);
  if ((owner == NULL || owner == thread) && gcogen_shutdown_guard_enter (own))
    *guard = own;
  return *guard != NULL;
}

static void
call_virtual (gpointer data)
{
  Call *call = data;
  GcogenState *self = call->state;
  GcogenStateFuncs virtuals = { .pull = self->funcs->pull, .close = self->funcs->close };

  if (virtuals.pull == NULL)
    {
      GcogenBaseGeneratorClass *klass = (gpointer) G_OBJECT_GET_CLASS (self->generator);

      virtuals.pull = klass->pull;
      virtuals.close = klass->close;
    }

  if (call->run != NULL)
    call->result = virtuals.pull (self->generator, call->waiter, call->run, call->error);
  else
    call->result = virtuals.close == NULL || virtuals.close (self->generator, call->waiter);
}

static void
call_virtual_with_marks (gpointer data)
{
  GcogenState *self = ((Call *) data)->state;
  const char *outer = gcogen_profile_switch_to (
    self->funcs->pull == NULL ? G_OBJECT_TYPE_NAME (self->generator) : "A generator");

  call_virtual (data);
  gcogen_profile_switch_to (outer);
}

G_ALWAYS_INLINE static inline int
call_in_passage (Call *call)
{
  GcogenPassage *passage = &call->waiter->passage;
  gpointer outer = passage->state;
  guint8 outer_uses_scheduler = passage->uses_scheduler;

  passage->state = call->state;
  passage->uses_scheduler = FALSE;
  passage->depth++;
  if (!call->state->funcs->runs_on_any_stack)
    gcogen_hop (gcogen_is_profiling () ? call_virtual_with_marks : call_virtual, call);
  else
    call_virtual (call);
  passage->depth--;
  if (G_UNLIKELY (passage->uses_scheduler))
    g_set_object (&gcogen_state_get_extra (call->state)->used_scheduler, call->waiter->scheduler);
  passage->state = outer;
  passage->uses_scheduler = outer_uses_scheduler;
  return call->result;
}

G_GNUC_NO_INLINE static int
call_with_lock (Call *call, GcogenScheduler *scheduler)
{
  GcogenCallbackLock lock;

  if (!gcogen_callback_lock_try (&lock, scheduler, call->waiter))
    return call->run != NULL ? GCOGEN_STATUS_PENDING : FALSE;

  call_in_passage (call);
  gcogen_callback_lock_release (&lock);
  return call->result;
}

/* Another thread may be running the callbacks that an earlier call has left. */
G_ALWAYS_INLINE static inline int
call_alone (Call *call)
{
  GcogenStateExtra *extra = gcogen_state_peek_extra (call->state);

  if (G_UNLIKELY (extra != NULL) && extra->used_scheduler != NULL
      && extra->used_scheduler != gcogen_thread_get ()->scheduler)
    return call_with_lock (call, extra->used_scheduler);
  return call_in_passage (call);
}

GcogenStatus
gcogen_state_call_pull (GcogenState *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  return call_alone (&(Call) { self, waiter, run, error });
}

gboolean
gcogen_state_call_close (GcogenState *self, GcogenWaiter *waiter)
{
  gboolean is_done = call_alone (&(Call) { self, waiter });

  if (is_done && gcogen_state_peek_extra (self) != NULL)
    g_clear_object (&self->extra->used_scheduler);
  return is_done;
}

void
gcogen_state_offer_steps (GcogenWaiter *waiter, GcogenCoroutine *handle)
{
  if (!gcogen_is_profiling ())
    ((GcogenState *) waiter->passage.state)->direct = handle;
}

void
gcogen_state_pin_to_thread (GcogenWaiter *waiter)
{
  GcogenState *self = waiter->passage.state;

  if (self == NULL)
    return;
  self->fiber_thread = gcogen_thread_get ();
  self->fiber_thread_serial = self->fiber_thread->serial;
}

void
gcogen_state_close_after (GcogenWaiter *waiter, GcogenLatch *latch)
{
  GcogenState *self = waiter->passage.state;
  GcogenStateExtra *extra;

  if (self == NULL || latch == NULL || gcogen_latch_poll (latch, NULL))
    return;

  extra = gcogen_state_get_extra (self);
  if (extra->threads == NULL)
    extra->threads = gcogen_latch_new (NULL);
  gcogen_latch_add (extra->threads, latch);
}

GcogenLatch *
gcogen_state_get_threads (GcogenState *self)
{
  GcogenStateExtra *extra = gcogen_state_is_closed (self) ? gcogen_state_peek_extra (self) : NULL;

  return extra != NULL ? extra->threads : NULL;
}

void
gcogen_state_keep (GcogenState *self, gpointer data, GDestroyNotify destroy)
{
  GcogenStateExtra *extra = gcogen_state_get_extra (self);

  g_assert (extra->kept == NULL);
  extra->kept = data;
  extra->free_kept = destroy;
}

gpointer
gcogen_state_take_kept (GcogenState *self)
{
  return g_steal_pointer (&gcogen_state_get_extra (self)->kept);
}
