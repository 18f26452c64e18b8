/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/scheduler/gcogen-shutdown-guard-private.h>

/* A private scheduler is run by whoever waits for it, and one that has shut down by the cleanup thread.
 * So a thread takes this lock before it runs a scheduler's work, or touches what that work does. It is
 * recursive, and nobody blocks on it. */
typedef struct
{
  GcogenThread **holder;
  GcogenThread *outer;
  GSList section;
} GcogenRunLock;

/* How often two threads that need one scheduler at once try again. */
#define GCOGEN_POLLING_INTERVAL G_TIME_SPAN_MILLISECOND

/* If this returns TRUE, release it before the caller can be suspended, and while the scheduler lives. */
static inline gboolean
gcogen_run_lock_try (GcogenRunLock *self, GcogenShutdownGuard *guard)
{
  GcogenThread *thread = gcogen_thread_get ();

  *self = (GcogenRunLock) { gcogen_shutdown_guard_get_lock_holder (guard) };
  if (!__atomic_compare_exchange_n (self->holder, &self->outer, thread, FALSE, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED)
      && self->outer != thread)
    return FALSE;
  gcogen_section_begin (&self->section, self->holder);
  return TRUE;
}

static inline void
gcogen_run_lock_release (GcogenRunLock *self)
{
  gcogen_section_end (&self->section);
  __atomic_store_n (self->holder, self->outer, __ATOMIC_RELEASE);
}
