/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The loop that every operation runs: try, wait, and try again. */

#include "config.h"

#include <errno.h>
#include <gcogen/coroutine/gcogen-await.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/io/gcogen-io-private.h>
#include <gcogen/scheduler/gcogen-private-scheduler-private.h>
#include <glib/gi18n-lib.h>

#define PAUSE (20 * G_TIME_SPAN_MILLISECOND)

/* A reader that keeps finding nothing, as one that waits for replies does, saves the system call by
 * waiting first. Now and then it tries again. */
#define MISSES_BEFORE_WAITING 2
#define MISSES_BETWEEN_TRIES 32

/* Beside a count and a negated errno, a step may give one of these. */
#define SUSPENDED G_MINSSIZE
#define STOPPED (G_MINSSIZE + 1)

typedef struct
{
  GcogenCoroutine *co;
  GcogenIoOperation *operation;
  GcogenIoCall *call;
  GError **error;
  gboolean is_fresh; /* it has not waited, nor given way, since it began or last made progress */
} Run;

static gboolean
may_go_on (const Run *run, GError **error)
{
  return gcogen_coroutine_check (run->co, error)
         && gcogen_io_check_open (run->operation->io, error);
}

/* If the back end has moved data by the time of a cancellation, the operation succeeds. */
static gssize
await_descriptor (Run *run)
{
  GcogenWait *wait = &run->operation->wait;

  while (!gcogen_wait_finish (wait, !may_go_on (run, NULL)))
    if (!gcogen_coro_park (run->co, GCOGEN_AWAITED_IO))
      return SUSPENDED;

  if (wait->waiter != NULL)
    run->operation->must_wait = FALSE;
  return wait->result == -EAGAIN ? -EINTR : wait->result;
}

static gssize
start_waiting (Run *run)
{
  GcogenIoOperation *operation = run->operation;
  GcogenIoRequest *request = &operation->wait.request;
  GcogenScheduler *scheduler = gcogen_coroutine_get_scheduler (run->co);

  request->poll.fd = operation->io->fd;
  request->poll.events = run->call->direction;
  request->buffer = run->call->lends_buffer ? operation->first.iov_base : NULL;
  request->size = operation->first.iov_len;
  operation->wait.waiter = &((GcogenCoro *) run->co)->waiter;
  if (gcogen_scheduler_is_private (scheduler) && gcogen_scheduler_try_open (scheduler) == NULL)
    return -EMFILE;
  if (!gcogen_wait_start (&operation->wait, scheduler))
    {
      gcogen_scheduler_get_refusal (scheduler, run->error);
      return STOPPED;
    }

  operation->phase = GCOGEN_IO_PHASE_WAITING;
  return gcogen_coro_park (run->co, GCOGEN_AWAITED_IO) ? await_descriptor (run) : SUSPENDED;
}

static gssize
await_pause (Run *run)
{
  GcogenIoOperation *operation = run->operation;

  if (operation->phase != GCOGEN_IO_PHASE_PAUSING)
    operation->pause = gcogen_alarm_new (&((GcogenCoro *) run->co)->waiter, PAUSE);
  operation->phase = GCOGEN_IO_PHASE_PAUSING;

  while (may_go_on (run, NULL) && !gcogen_alarm_has_rung (operation->pause))
    if (!gcogen_coro_park (run->co, GCOGEN_AWAITED_IO))
      return SUSPENDED;

  g_clear_pointer (&operation->pause, gcogen_alarm_free);
  operation->must_pause = FALSE;
  return -EINTR;
}

static gboolean
run_blocking (gpointer data, GCancellable *cancellable, GError **error)
{
  GcogenIoOperation *operation = data;

  operation->thread_result = operation->block (operation);
  return TRUE;
}

static gssize
await_thread (Run *run)
{
  GcogenIoOperation *operation = run->operation;

  /* The resumption is for the inner await. */
  if (operation->phase == GCOGEN_IO_PHASE_IN_THREAD)
    run->co->awaiting = GCOGEN_AWAITING_RESUMED_;
  else
    operation->block = run->call->block;
  operation->phase = GCOGEN_IO_PHASE_IN_THREAD;

  if (gcogen_await_thread (run->co, run_blocking, operation, run->error))
    return operation->thread_result;
  return run->co->awaiting == GCOGEN_AWAITING_SUSPENDED_ ? SUSPENDED : STOPPED;
}

static gboolean
expects_to_wait (const Run *run)
{
  return run->is_fresh && run->call->direction == G_IO_IN && run->call->lends_buffer
         && run->operation->misses >= MISSES_BEFORE_WAITING
         && run->operation->misses % MISSES_BETWEEN_TRIES != 0;
}

static gssize
attempt (Run *run)
{
  GcogenIoOperation *operation = run->operation;
  gssize result = -EAGAIN;

  if (!may_go_on (run, run->error))
    return STOPPED;
  if (G_UNLIKELY (operation->must_pause))
    return await_pause (run);

  if ((!operation->must_wait || run->call->is_immediate) && !expects_to_wait (run))
    {
      if (run->is_fresh && gcogen_need_preempt (run->co))
        return gcogen_coro_suspend ((GcogenCoro *) run->co, GCOGEN_CORO_PREEMPTED) ? -EINTR
                                                                                   : SUSPENDED;
      result = run->call->attempt (operation, run->call);
    }

  if (run->is_fresh)
    operation->misses = result == -EAGAIN ? operation->misses + 1 : 0;
  if (result != -EAGAIN)
    return result;
  return operation->io->kind == GCOGEN_IO_KIND_FILE ? await_thread (run) : start_waiting (run);
}

/* -EINTR means: try again at once. */
static gssize
step (Run *run)
{
  switch (run->operation->phase)
    {
    case GCOGEN_IO_PHASE_WAITING:
      return await_descriptor (run);
    case GCOGEN_IO_PHASE_PAUSING:
      return await_pause (run);
    case GCOGEN_IO_PHASE_IN_THREAD:
      return await_thread (run);
    default:
      return attempt (run);
    }
}

gssize
gcogen_io_run (GcogenCoroutine *co, GcogenIo *io, GcogenIoCall *call, GError **error)
{
  GcogenIoOperation *operation = &io->operations[call->direction == G_IO_OUT];
  Run run = { co, operation, call, error, !gcogen_coroutine_is_resuming (co) };
  gssize result;

  if (run.is_fresh)
    {
      /* A close may wake the waiter from another thread, which must find its scheduler made. */
      gcogen_coroutine_get_scheduler (co);
      call->has_ended = !gcogen_io_operation_claim (operation, &((GcogenCoro *) co)->waiter, error);
      if (call->has_ended)
        return -1;
      operation->total = 0;
      if (call->begin != NULL)
        call->begin (operation, call);
    }

  do
    {
      result = step (&run);
      if (result == SUSPENDED)
        return -1;
      operation->phase = GCOGEN_IO_PHASE_TRYING;
      run.is_fresh = result >= 0;
    }
  while (result == -EINTR
         || (result >= 0 && call->advance != NULL && call->advance (operation, call, result)));

  if (result < 0 && result != STOPPED)
    {
      gcogen_io_set_errno (error, call->failure, (int) -result);
      if (io->name != NULL)
        g_prefix_error (error, _("“%s”: "), io->name);
    }
  call->has_ended = TRUE;
  call->total = operation->total;
  gcogen_io_operation_release (operation);
  return MAX (result, -1);
}
