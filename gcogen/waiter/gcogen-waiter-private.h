/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-pool-private.h>
#include <gcogen/scheduler/gcogen-cleanup-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <gcogen/scheduler/gcogen-scheduler-private.h>
#include <gcogen/waiter/gcogen-waiter.h>

typedef void (*GcogenWaiterFunc) (GcogenWaiter *waiter);

typedef struct _GcogenDependency GcogenDependency;

/* What a pull or a close carries down a chain of generators. */
typedef struct
{
  gpointer state;        /* the GcogenState whose virtual is being called, or NULL */
  guint16 depth;         /* how many are inside one another */
  guint8 is_in_unref;    /* GJS may be collecting, so a script's cleanup has to wait */
  guint8 skips_cleanup;  /* an end is reported at once */
  guint8 uses_scheduler; /* that virtual may have left callbacks on the waiter's */
} GcogenPassage;

/* It lies in a pooled block, which its last reference frees. */
struct _GcogenWaiter
{
  GcogenWork work;
  GcogenScheduler *scheduler; /* serial; NULL until a blocking waiter needs a private one */
  GcogenWaiterFunc func;      /* NULL once retired */
  GcogenDependency *dependencies;
  GcogenPassage passage;

  /* Other threads write to this word. The flags below stay out of it, since gcc tests two neighbours
   * with one load of their whole word. */
  int ref_count;
  guint8 is_queued;
  guint8 is_cancelled; /* if it is a coroutine's */
  guint16 block_offset;

  guint32 block_size;
  guint8 is_blocking; /* a blocking pull is what runs it */
  guint8 is_polled;   /* that pull has no time to wait, so it must not wait for a disk either */
  guint8 is_orphaned; /* its scheduler has shut down, and its function runs on a thread of ours */
  guint8 is_patient : 1;      /* a thread producer blocks on it */
  guint8 occupies_thread : 1; /* it is that of a thread producer itself */
};

void gcogen_waiter_run (GcogenWork *work, gboolean dropped);

static inline void
gcogen_waiter_init (GcogenWaiter *self, gpointer block, gsize block_size, GcogenWaiterFunc func)
{
  *self = (GcogenWaiter) {
    .work.func = gcogen_waiter_run,
    .func = func,
    .ref_count = 1,
    .block_size = block_size,
    .block_offset = (guint8 *) self - (guint8 *) block,
  };
}

/* A zeroed block of @size that begins with a waiter. @scheduler is serial, or NULL. */
gpointer gcogen_waiter_alloc (gsize size, GcogenScheduler *scheduler, GcogenWaiterFunc func);

/* gcogen_waiter_get_scheduler() for work and timers alone: a private one is not opened. */
static inline GcogenScheduler *
gcogen_waiter_bind (GcogenWaiter *self)
{
  if (G_UNLIKELY (self->scheduler == NULL))
    self->scheduler = gcogen_private_scheduler_acquire ();
  return self->scheduler;
}

/* The same, for a virtual that is to leave callbacks there. */
static inline GcogenScheduler *
gcogen_waiter_use_scheduler (GcogenWaiter *self)
{
  self->passage.uses_scheduler = TRUE;
  return gcogen_waiter_bind (self);
}

/* The same, for something that is about to wait on it. */
static inline GcogenScheduler *
gcogen_waiter_reserve (GcogenWaiter *self)
{
  if (gcogen_scheduler_is_private (gcogen_waiter_bind (self)))
    gcogen_private_scheduler_reserve (self->scheduler);
  return self->scheduler;
}

/* The context on which to start a call for the waiter. */
static inline GMainContext *
gcogen_waiter_get_context (GcogenWaiter *self)
{
  return gcogen_scheduler_open (self->is_orphaned ? gcogen_cleanup_get_scheduler ()
                                                  : gcogen_waiter_bind (self));
}

static inline gboolean
gcogen_waiter_is_retired (const GcogenWaiter *self)
{
  return __atomic_load_n (&self->func, __ATOMIC_RELAXED) == NULL;
}

static inline gboolean
gcogen_waiter_has_dependencies (const GcogenWaiter *self)
{
  return __atomic_load_n (&self->dependencies, __ATOMIC_RELAXED) != NULL;
}

void gcogen_waiter_expire_dependencies (GcogenWaiter *self);

/* Before the waiter's owner looks again, and declares them afresh; or once it has been retired. */
static inline void
gcogen_waiter_forget_dependencies (GcogenWaiter *self)
{
  if (G_UNLIKELY (gcogen_waiter_has_dependencies (self)))
    gcogen_waiter_expire_dependencies (self);
}

/* A reference that does not make a private scheduler, for a holder that will not wake it. */
static inline void
gcogen_waiter_hold (GcogenWaiter *self)
{
  g_atomic_int_inc (&self->ref_count);
}

/* gcogen_waiter_wake(), inline, for one that has a scheduler. */
static inline void
gcogen_waiter_post (GcogenWaiter *self)
{
  if (__atomic_exchange_n (&self->is_queued, TRUE, __ATOMIC_ACQ_REL))
    return;
  gcogen_waiter_hold (self);
  gcogen_scheduler_post (self->scheduler, &self->work, NULL);
}

static inline void
gcogen_waiter_free (GcogenWaiter *self)
{
  GcogenScheduler *scheduler = self->scheduler;

  gcogen_pool_free ((guint8 *) self - self->block_offset, self->block_size);
  if (scheduler != NULL)
    gcogen_scheduler_drop_ref (scheduler);
}

/* gcogen_waiter_unref(), inline. */
static inline void
gcogen_waiter_release (GcogenWaiter *self)
{
  if (G_LIKELY (g_atomic_int_get (&self->ref_count) == 1)
      || g_atomic_int_dec_and_test (&self->ref_count))
    gcogen_waiter_free (self);
}

static inline GcogenSlice *
gcogen_waiter_get_slice (const GcogenWaiter *self)
{
  GcogenThread *thread = gcogen_thread_get ();

  return self->is_blocking ? &thread->blocking : &thread->scheduled;
}

/* Waiters to wake once, each with a reference. It allocates only for a second one. */
typedef struct
{
  GcogenWaiter *first;
  GPtrArray *others;
} GcogenWaiters;

void gcogen_waiters_add (GcogenWaiters *set, GcogenWaiter *waiter);
void gcogen_waiters_remove (GcogenWaiters *set, GcogenWaiter *waiter);

/* Wakes all but @waiter, and keeps them. */
void gcogen_waiters_post_others (const GcogenWaiters *set, GcogenWaiter *waiter);

/* Empties the set. If @direct, it uses gcogen_waiter_dispatch(). */
void gcogen_waiters_wake (GcogenWaiters *set, gboolean direct);
