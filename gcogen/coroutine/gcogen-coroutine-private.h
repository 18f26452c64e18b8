/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-fiber-private.h>
#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/coroutine/gcogen-frame.h>
#include <gcogen/waiter/gcogen-call-scope-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

/* A coroutine says in its status why it stopped. Its driver, which is a task or a generator's engine,
 * decides when it goes on. Only the thread of its scheduler touches it, unless noted. */
typedef enum
{
  GCOGEN_CORO_READY,
  GCOGEN_CORO_PARKED,    /* until its waiter is woken */
  GCOGEN_CORO_PREEMPTED, /* until its scheduler has had a turn */
  GCOGEN_CORO_YIELDED,   /* a producer has left a request for its driver */
  GCOGEN_CORO_RETURNED,  /* its body has ended */
  GCOGEN_CORO_FINISHED,  /* so have its children, and its cleanup has run */
} GcogenCoroStatus;

/* Why a coroutine is parked. Only the list of live generators and the profiler read this. */
typedef enum
{
  GCOGEN_AWAITED_WAKE,
  GCOGEN_AWAITED_CALL,
  GCOGEN_AWAITED_GENERATOR,
  GCOGEN_AWAITED_DELEGATE,
  GCOGEN_AWAITED_IO,
  GCOGEN_AWAITED_TASK,
  GCOGEN_AWAITED_THREAD,
  GCOGEN_AWAITED_TIME,
} GcogenAwaited;

const char *gcogen_awaited_describe (GcogenAwaited awaited);

typedef struct _GcogenCoro GcogenCoro;
typedef struct _GcogenChildLink GcogenChildLink;

struct _GcogenChildLink
{
  GcogenChildLink *previous;
  GcogenChildLink *next;
  GcogenCoro *coro;
  GcogenCoro *parent;
};

/* Where the call stands that a coroutine awaits: a GIO-style one, or a function on a thread. */
typedef enum
{
  GCOGEN_CALL_STATE_NONE,
  GCOGEN_CALL_STATE_RUNNING,
  GCOGEN_CALL_STATE_FINISHED, /* nothing may cancel it, or GTask would discard its result */
} GcogenCallState;

/* What only a coroutine that awaits or spawns needs. */
typedef struct
{
  GCancellable *cancellable;
  GcogenAlarm *sleep;
  GcogenDeadline deadline;
  gint64 deadline_time; /* as asked for, or G_MAXINT64 */
  gboolean has_timed_out;
  guint shields;

  int call_state;                 /* a GcogenCallState; any thread may finish the call */
  GCancellable *call_cancellable; /* for that call alone; NULL if it was given another */
  GAsyncResult *result;
  GcogenCallScope scope;
  GcogenNewSources own_sources; /* of an await that the application has written */
  gpointer operation;           /* the state of the await that is under way */
  gpointer outer_operation;     /* that of an await which is built on it */
  gsize progress;
  gint64 parked_at; /* only while profiling */

  gpointer delegation; /* the innermost one below a producer */

  /* For another thread, this also guards the cancellable and the shields. */
  GMutex children_lock;
  gboolean cancellable_is_spent; /* another thread is about to cancel it */
  GcogenChildLink *children;
  gboolean awaits_children;
  gboolean has_run_fiber; /* a task below it has, on its own private scheduler */
} GcogenCoroExtra;

struct _GcogenCoro
{
  GcogenCoroutine handle;
  GcogenWaiter waiter;
  const char *name;
  GDestroyNotify clear;
  GcogenCoroExtra *extra;
  GError *error;
  guint16 root_offset; /* of the frame's state, or of a GcogenFiberRoot */
  guint8 kind;
  guint8 status;
  guint8 is_producer;
  guint8 is_woken;
  guint8 awaited;
  guint8 has_parked;
};

typedef struct
{
  GcogenFiberFunc func;
  gpointer user_data;
  gsize stack_size;
  GError *error; /* what the function sets */
} GcogenFiberRoot;

/* This lies before the state of a frame that another has called, and says where to return. */
typedef struct
{
  GcogenFrameFunc step;
  gpointer state;
  GDestroyNotify clear;
  gint32 point;
  guint32 block_size;
} __attribute__ ((aligned (16))) GcogenCaller;

#define GCOGEN_MAX_STATE_SIZE ((gsize) 1024 * 1024 * 1024)

static inline GcogenCoro *
gcogen_coro_from_waiter (GcogenWaiter *waiter)
{
  return (GcogenCoro *) (gpointer) ((guint8 *) waiter - G_STRUCT_OFFSET (GcogenCoro, waiter));
}

/* The innermost fiber's coroutine; NULL on the thread's own stack, and in a callback. */
static inline GcogenCoro *
gcogen_coro_get_current (GcogenThread *thread)
{
  return thread->fiber != NULL && thread->fiber != thread->borrowed_fiber
           ? gcogen_fiber_get_owner (thread->fiber)
           : NULL;
}

static inline gpointer
gcogen_coro_get_root (GcogenCoro *self)
{
  return (guint8 *) self + self->root_offset;
}

static inline GcogenSlice *
gcogen_coro_get_slice (const GcogenCoro *self)
{
  return (GcogenSlice *) self->handle.preempt;
}

static inline void
gcogen_coro_set_slice (GcogenCoro *self, GcogenSlice *slice)
{
  self->handle.preempt = &slice->over;
  self->waiter.is_blocking = slice->is_blocking;
}

static inline gboolean
gcogen_coro_is_running (const GcogenCoro *self)
{
  const GcogenFiber *fiber = self->handle.state;

  if (self->kind == GCOGEN_KIND_FIBER_)
    return fiber != NULL && gcogen_fiber_is_running (fiber);
  return self->handle.point == GCOGEN_POINT_RUNNING_;
}

static inline gboolean
gcogen_coro_has_started (GcogenCoro *self)
{
  if (self->kind == GCOGEN_KIND_FIBER_)
    return self->handle.state != NULL;
  return self->handle.point != 0 || self->handle.state != gcogen_coro_get_root (self);
}

static inline gboolean
gcogen_coro_must_wait (const GcogenCoro *self)
{
  return self->status == GCOGEN_CORO_PARKED && !self->is_woken;
}

/* Whether gcogen_coroutine_check() could fail. */
static inline gboolean
gcogen_coro_may_be_interrupted (GcogenCoro *self)
{
  return self->waiter.is_orphaned || __atomic_load_n (&self->waiter.is_cancelled, __ATOMIC_RELAXED)
         || (self->extra != NULL && self->extra->has_timed_out);
}

gconstpointer gcogen_coro_refuse_suspend (gpointer co, GcogenStep step);

static inline gboolean
gcogen_body_is_valid (const GcogenBody *body)
{
  return body->func != NULL && body->size <= GCOGEN_MAX_STATE_SIZE;
}

/* The caller has just stored the fields one by one, and a wider load would have to wait for that. */
static inline gpointer
gcogen_copy_state (guint8 *copy, const guint8 *state, gsize size)
{
  if (G_UNLIKELY (size > 32 || size % 4 != 0))
    return memcpy (copy, state, size);
  for (gsize i = 0; i < size; i += 4)
    memcpy (copy + i, state + i, 4);
  return copy;
}

/* Makes @size zeroed bytes that begin with a coroutine, with the body's state after them and any fiber
 * before. The block is freed with the last reference to the waiter, whose function is @on_wake. It is
 * inline so that the sizes are constants. */
static inline gpointer
gcogen_coro_new (gsize size, const GcogenBody *body, GcogenWaiterFunc on_wake)
{
  gboolean is_frame = G_LIKELY (body->kind == GCOGEN_KIND_FRAME_);
  gsize lead = is_frame ? 0 : sizeof (GcogenFiber);
  gsize offset = (size + 15) & ~(gsize) 15;
  gsize block_size = lead + offset + (is_frame ? body->size : sizeof (GcogenFiberRoot));
  guint8 *block = gcogen_pool_alloc (block_size);
  GcogenCoro *self = (gpointer) (block + lead);
  gpointer root = (guint8 *) self + offset;

  gcogen_zero (self, offset);
  gcogen_waiter_init (&self->waiter, block, block_size, on_wake);
  self->name = body->name;
  self->clear = body->clear;
  self->root_offset = offset;
  self->kind = body->kind;

  if (G_LIKELY (is_frame))
    {
      self->handle.step = (GcogenFrameFunc) body->func;
      self->handle.state = gcogen_copy_state (root, body->data, body->size);
      self->handle.suspend = gcogen_coro_refuse_suspend;
    }
  else
    *(GcogenFiberRoot *) root =
      (GcogenFiberRoot) { (GcogenFiberFunc) body->func, body->data, body->size, NULL };
  return self;
}

static inline GcogenCoroExtra *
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

/* Runs the coroutine until it stops. The yield at which a fiber is suspended returns @go_on. The
 * result is the address of an element, if an inline yield has lent one. */
GcogenStep gcogen_coro_resume (GcogenCoro *self, gboolean go_on);

void gcogen_coro_end_after_plain_return (GcogenCoro *self);

/* The same for a frame that is READY, and not in an await. */
static inline GcogenStep
gcogen_coro_step_frame (GcogenCoro *self)
{
  GcogenStep step = self->handle.step (&self->handle, self->handle.state);

  if (G_LIKELY (self->handle.point != GCOGEN_POINT_RUNNING_))
    return step;
  gcogen_coro_end_after_plain_return (self);
  return NULL;
}

/* An inline step, for a function that then returns. A handle that suspends by a switch of stacks leaves
 * calls behind, which would have each return after it mispredicted. */
G_ALWAYS_INLINE static inline GcogenStep
gcogen_coroutine_step_and_return (GcogenCoroutine *co)
{
  GcogenStep step = co->step (co, co->state);

#if defined(__x86_64__) && !defined(GCOGEN_SWITCH_UCONTEXT)
  if (co->suspend == gcogen_switch_suspend)
    return gcogen_switch_forget_calls (step, 2);
#endif
  return step;
}

/* Calls the function of a body that has a stack, on this stack, and notes how it ends. */
void gcogen_coro_run_body (GcogenCoro *self);

/* From the coroutine's own code: stops with @status. Returns FALSE in a frame, which must return. */
gboolean gcogen_coro_suspend (GcogenCoro *self, GcogenCoroStatus status);

/* gcogen_coroutine_park(), with the reason. */
static inline gboolean
gcogen_coro_park (GcogenCoroutine *co, GcogenAwaited awaited)
{
  ((GcogenCoro *) co)->awaited = awaited;
  return gcogen_coro_suspend ((GcogenCoro *) co, GCOGEN_CORO_PARKED);
}

/* The first thing that a waiter's function does. */
void gcogen_coro_note_wake (GcogenCoro *self);

/* Cancels the cancellables of a coroutine that should stop, but none that a finished call has. */
void gcogen_coro_cancel_calls (GcogenCoro *self);

/* Makes awaits fail. The first form is for the coroutine's own thread, the second for any. */
void gcogen_coro_cancel (GcogenCoro *self);
void gcogen_coro_request_cancel (GcogenCoro *self);

/* For any thread, if the coroutine has its extra and has not finished: makes awaits fail without a
 * wake. Returns a reference to the cancellable that the caller is to cancel, or NULL. */
GCancellable *gcogen_coro_interrupt (GcogenCoro *self);

void gcogen_coro_set_cancelled (GError **error);

/* Takes @error as the coroutine's, unless it has one. */
void gcogen_coro_set_error (GcogenCoro *self, GError *error);

/* Leaves the innermost frame that another has called. Returns NULL, for the frame to return. */
GcogenStep gcogen_coro_pop_frame (GcogenCoro *self);

gboolean gcogen_coro_clean_up (GcogenCoro *self);

/* For a coroutine that is not running and will not again. Cancels its children; once they have ended,
 * runs its cleanup and returns TRUE. Otherwise its waiter is woken when it is time to try again. */
static inline gboolean
gcogen_coro_finish (GcogenCoro *self)
{
  /* Only a frame that has called no other has its state at the root. */
  if (G_UNLIKELY (self->extra != NULL || self->clear != NULL
                  || self->handle.state != gcogen_coro_get_root (self)))
    return gcogen_coro_clean_up (self);
  self->status = GCOGEN_CORO_FINISHED;
  return TRUE;
}

/* Declares that @self is about to wait for the end of @other. The graph has one lock, so a task leaves out
 * one that runs beside it: whoever blocks on the first has declared their scheduler. */
static inline void
gcogen_coro_wait_for (GcogenCoro *self, GcogenCoro *other)
{
  if (self->is_producer || other->waiter.scheduler != self->waiter.scheduler
      || gcogen_scheduler_is_private (self->waiter.scheduler))
    gcogen_waiter_wait_for (&self->waiter, &other->waiter);
}

void gcogen_child_link_attach (GcogenChildLink *child, GcogenCoro *coro, GcogenCoro *parent);
void gcogen_child_link_detach (GcogenChildLink *child);
