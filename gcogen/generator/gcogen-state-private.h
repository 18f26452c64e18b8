/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/base/gcogen-element-type-private.h>
#include <gcogen/coroutine/gcogen-coroutine-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/waiter/gcogen-latch-private.h>

/* The state of a generator stands between its consumers and its two virtuals, whatever its type. It
 * knows who is consuming, which thread may call the virtuals, and how far the close has come.
 * doc/architecture.md has the rules. */
typedef struct _GcogenState GcogenState;

/* Generators inside one another's pull. A level takes a few hundred bytes of stack. */
#define GCOGEN_MAX_NESTING 1000

/* Why a pull failed, when it is not the generator that has. */
typedef enum
{
  GCOGEN_PROBLEM_NONE,
  GCOGEN_PROBLEM_PENDING,
  GCOGEN_PROBLEM_WRONG_THREAD,
  GCOGEN_PROBLEM_CLOSED,
  GCOGEN_PROBLEM_TOO_DEEP,
} GcogenProblem;

typedef struct __attribute__ ((may_alias)) _GcogenConsumer GcogenConsumer;

/* Most of a short run's time would go to whole pulls at its two ends. An iter that has started its own
 * producer tries these first. */
typedef struct
{
  /* gcogen_iter_fill_(), for the type of the elements. */
  guint8 *(*fill) (GcogenConsumer *consumer, GError **error);

  /* Returns TRUE if nothing was left to close, and it has freed the generator. */
  gboolean (*free) (GcogenConsumer *consumer);
} GcogenShortcuts;

/* What a GcogenIter really holds. */
struct _GcogenConsumer
{
  /* Inline code uses these. */
  guint8 *cursor;
  guint8 *limit;
  const gsize *preempt;
  GType type;
  GcogenCoroutine *direct;
  GcogenCoroutine *frame;

  const GcogenElementType *element_type;
  GcogenState *state;         /* a reference */
  GcogenThread *thread;       /* where it may be using elements; NULL while it rests */
  GcogenWaiter *close_waiter; /* has waited for the close */
  GcogenWaiter *waiter;       /* for blocking */
  GCancellable *cancellable;
  gpointer cancel_watch;
  gulong watch_id;
  const GcogenShortcuts *shortcuts; /* until the first whole pull or close */
  gpointer shortcut_data;
  guint8 run_flags;
  guint8 problem;
  guint8 has_claimed;
  guint8 passes_runs_on; /* to a consumer of its own, whom a close cannot reach */
  guint8 is_nested;      /* it pulls for another generator */
  guint8 owns_generator;
  guint8 skips_cleanup;
};

/* What the library's own generators tell their state, beyond the two virtuals. All are optional. */
typedef struct
{
  gboolean is_thread_safe;    /* so it never gets an owner thread */
  gboolean runs_on_any_stack; /* its virtuals hop by themselves where they must */

  /* Whether an inline step is under way; and how to make that step, or a pull, come to an end. */
  gboolean (*is_running) (gpointer data);
  void (*interrupt) (gpointer data);

  GcogenCoro *(*get_coro) (gpointer data);

  /* These are for a generator that is no object. */
  GDestroyNotify free;
  GcogenStatus (*pull) (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run,
                        GError **error);
  gboolean (*close) (GcogenGenerator *self, GcogenWaiter *waiter);
} GcogenStateFuncs;

/* The state of any generator; NULL, after a critical, if its element type is not valid. */
GcogenState *gcogen_generator_get_state (GcogenGenerator *generator);

/* gcogen_base_generator_new(), for the library's own. @funcs take @data, or with none the instance. */
gpointer gcogen_base_generator_new_with_funcs (GType subclass, const GcogenElementType *type,
                                               const GcogenStateFuncs *funcs, gpointer data);

/* For a @generator that is no object, and has one consumer for good. */
GcogenState *gcogen_state_new (gpointer generator, const GcogenElementType *type,
                               const GcogenStateFuncs *funcs);
void gcogen_state_ref (GcogenState *self);
void gcogen_state_unref (GcogenState *self);

/* For one that is no object, and is still new. It leaves the generator alone. */
void gcogen_state_free_new (GcogenState *self);

const GcogenElementType *gcogen_state_get_element_type (GcogenState *self);

/* Gives the data if it has these @funcs. */
gpointer gcogen_state_get_data (GcogenState *self, const GcogenStateFuncs *funcs);

/* Whether nobody has pulled or closed it yet. */
gboolean gcogen_state_is_new (GcogenState *self);

/* Whether it has ended, or a close has been asked for. */
gboolean gcogen_state_is_closing (GcogenState *self);

gboolean gcogen_state_is_closed (GcogenState *self);

/* Whether a user has closed it. */
gboolean gcogen_state_is_refusing (GcogenState *self);

/* Makes the calling thread, which runs @scheduler, the owner thread. */
void gcogen_state_set_owner (GcogenState *self, GcogenScheduler *scheduler);

/* For a pull virtual, with its @waiter. The first lets the consumer go on by inline steps of @handle,
 * whose runs have the flags of this one. The second says that a fiber has started on this thread. The
 * third has a waited close, but not the end, also wait for @latch (nullable). */
void gcogen_state_offer_steps (GcogenWaiter *waiter, GcogenCoroutine *handle);
void gcogen_state_pin_to_thread (GcogenWaiter *waiter);
void gcogen_state_close_after (GcogenWaiter *waiter, GcogenLatch *latch);

/* Once it is closed, gives a latch that stands for all of those, if there are any. */
GcogenLatch *gcogen_state_get_threads (GcogenState *self);

/* What a blocking call has lent last. The state frees it, unless it is taken back. */
void gcogen_state_keep (GcogenState *self, gpointer data, GDestroyNotify destroy);
gpointer gcogen_state_take_kept (GcogenState *self);

/* Pulling. */

/* Makes @consumer the one consumer, if there is no other. */
gboolean gcogen_consumer_claim (GcogenConsumer *consumer);

/* Puts the next run, which may be empty, in @consumer. An error stays until it is taken. The end or an
 * error comes only after the cleanup. */
GcogenStatus gcogen_consumer_pull (GcogenConsumer *consumer, GcogenWaiter *waiter);
void gcogen_consumer_take_error (GcogenConsumer *consumer, GError **error);

/* Gives back the elements that it has not used. It keeps the claim, but no close waits for it. */
void gcogen_consumer_rest (GcogenConsumer *consumer);

/* Gives back the claim too. */
void gcogen_consumer_release (GcogenConsumer *consumer);

/* Before a release: keeps @run, which is what @consumer has given last, so that it comes again. */
void gcogen_consumer_give_back (GcogenConsumer *consumer, GcogenRun run);

/* For a consumer that calls the virtuals' code itself, of a generator that has not been pulled: what a
 * pull does before the virtual, and after it is pending. Both return FALSE if that cannot be. */
gboolean gcogen_consumer_take_over (GcogenConsumer *consumer, GcogenWaiter *waiter);
gboolean gcogen_consumer_note_pending (GcogenConsumer *consumer, GcogenWaiter *waiter);

/* Closing. */

typedef enum
{
  GCOGEN_CLOSE_NONE = 0,
  GCOGEN_CLOSE_REFUSE = 1 << 0,       /* later pulls fail; otherwise they give the end */
  GCOGEN_CLOSE_IN_UNREF = 1 << 1,     /* the last reference is being dropped */
  GCOGEN_CLOSE_SKIP_THREADS = 1 << 2, /* thread producers are not waited for */
} GcogenCloseFlags;

typedef enum
{
  GCOGEN_CLOSE_DONE,
  GCOGEN_CLOSE_PENDING,    /* the waiter will be woken */
  GCOGEN_CLOSE_IS_RUNNING, /* so it will, but the caller is inside the generator's own code */
} GcogenCloseResult;

/* Does at once what can be done, and sees to it that the rest is done with nobody waiting. */
void gcogen_state_start_close (GcogenState *self, GcogenCloseFlags flags);

/* For a close that @waiter has left pending, and may not look at again. */
void gcogen_state_go_on_closing (GcogenState *self, GcogenWaiter *waiter);

/* Starts the close, or goes on with it, for a consumer that is to wait. Releasing the consumer ends the
 * wait, but not the close. */
GcogenCloseResult gcogen_consumer_poll_close (GcogenConsumer *consumer, GcogenWaiter *waiter,
                                              GcogenCloseFlags flags);

/* Inline steps. */

/* Makes the next pull a whole one, and returns the flag that it was reading. Any thread may. */
static inline const gsize *
gcogen_consumer_disarm (GcogenConsumer *consumer)
{
  static const gsize raised = G_MAXSIZE;

  return __atomic_exchange_n (&consumer->preempt, &raised, __ATOMIC_SEQ_CST);
}

/* Also stops a loop that is under way. Only raising the flag would not do, because a pull from another
 * iter may lower it first. */
static inline void
gcogen_consumer_interrupt (GcogenConsumer *consumer)
{
  const gsize *flag = gcogen_consumer_disarm (consumer);

  if (flag != NULL && __atomic_load_n (flag, __ATOMIC_RELAXED) == 0)
    gcogen_slice_raise ((GcogenSlice *) flag);
}

static inline const gsize *
gcogen_consumer_get_flag (const GcogenConsumer *consumer)
{
  return __atomic_load_n (&consumer->preempt, __ATOMIC_RELAXED);
}

/* For a consumer whose last pull was ready: whether it has another element before the time slice is
 * over. A producer in its steady state is stepped for it, as by an inline pull. @will_return says that
 * the caller does not loop over such steps. */
G_ALWAYS_INLINE static inline gboolean
gcogen_consumer_step (GcogenConsumer *consumer, gboolean will_return)
{
  gsize over = GCOGEN_READ_FLAG_ (gcogen_consumer_get_flag (consumer));
  GcogenCoroutine *producer = consumer->direct;
  guint8 *run;

  if (((guintptr) consumer->cursor | over) < (guintptr) consumer->limit)
    return TRUE;
  if (G_UNLIKELY ((guintptr) producer <= over))
    return FALSE;

  run = (guint8 *) (will_return ? gcogen_coroutine_step_and_return (producer)
                                : producer->step (producer, producer->state));
  if (G_UNLIKELY (run == NULL))
    {
      consumer->direct = NULL;
      return FALSE;
    }
  consumer->cursor = run;
  consumer->limit = run + producer->run_length;
  return TRUE;
}

/* gcogen_consumer_pull(), by an inline step if it can be. */
static inline GcogenStatus
gcogen_consumer_poll (GcogenConsumer *consumer, GcogenWaiter *waiter)
{
  const gsize *flag = &gcogen_waiter_get_slice (waiter)->over;

  /* This undoes an interruption, so what may have caused one is looked at afterwards. */
  if (G_UNLIKELY (gcogen_consumer_get_flag (consumer) != flag))
    __atomic_store_n (&consumer->preempt, flag, __ATOMIC_SEQ_CST);
  else if (G_LIKELY (gcogen_consumer_step (consumer, TRUE)))
    return GCOGEN_STATUS_READY;
  return gcogen_consumer_pull (consumer, waiter);
}

static inline gsize
gcogen_consumer_count (const GcogenConsumer *consumer)
{
  return gcogen_element_count (consumer->element_type, consumer->limit - consumer->cursor);
}

/* A run that is returned goes through the stack, where a wide load has to wait for the narrow stores. */
static inline void
gcogen_consumer_get_run (const GcogenConsumer *consumer, GcogenRun *run)
{
  run->elements = consumer->cursor;
  run->n_elements = gcogen_consumer_count (consumer);
  run->flags = consumer->run_flags;
}
