/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The branches share a list of blocks. The one that needs a new element reads the source, and a block
 * is freed once the slowest has passed it. */

#include "config.h"

#include <gcogen/coroutine/gcogen-deadline-private.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/operators/gcogen-combine.h>
#include <gcogen/operators/gcogen-input-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>

#define DEFAULT_MAX_AHEAD 1024
#define BLOCK_BYTES 16384
/* Elements that own something are freed with their block, so theirs are short. */
#define OWNING_BLOCK_LENGTH 32
/* The source wakes only the branch that has asked it last, and nobody hears of it if that was a
 * blocking pull which has since given up. So other blocking pulls ask again this often. */
#define RECHECK (100 * G_TIME_SPAN_MILLISECOND)

typedef struct _Block Block;
struct _Block
{
  Block *next;
  guint64 start; /* the position of its first element */
  guint8 elements[] __attribute__ ((aligned (16)));
};

typedef enum
{
  SOURCE_IDLE,
  SOURCE_BEING_READ,
  SOURCE_OVER,
} SourceState;

typedef struct
{
  const GcogenElementType *type;
  gsize block_length;
  guint max_ahead;
  GcogenIter source; /* belongs to the branch that is reading, or is the last to close */

  GMutex lock; /* for the rest, and for the branches' places. Only wakes happen inside it. */
  SourceState state;
  GError *error;
  Block *first;
  Block *last; /* is never full */
  guint64 n_read;
  GQueue branches; /* that are open */
  guint64 slowest; /* the least of their positions */
  guint n_slowest; /* how many are there */
  GQueue awaiting_change;
  GQueue awaiting_turn; /* have found another branch reading */
} Tee;

typedef struct
{
  GcogenBaseGenerator parent_instance;

  Tee *tee;
  gsize n_lent;
  GcogenWaiter *proxy; /* for the source to wake; it outlasts a pull that is cancelled */
  GcogenDeadline recheck;

  GList link;
  guint64 position; /* the elements that it has given back */
  Block *block;     /* which holds that position */
  GList wait_link;
  GQueue *wait_queue;
  GcogenWaiter *waiter;
  gboolean is_blocking;
  GThread *thread; /* of its last pull */
  GcogenScheduler *scheduler;
  GError *refusal; /* the source runs a fiber on another thread, so other branches must read it */
} GcogenTeeBranch;

static Block *
block_new (Tee *tee, guint64 start)
{
  Block *self =
    g_aligned_alloc (1, sizeof *self + tee->block_length * tee->type->size, G_ALIGNOF (Block));

  self->next = NULL;
  self->start = start;
  return self;
}

/* Not under the lock, since clearing an element may run any code. */
static void
free_blocks (Tee *tee, Block *first, const Block *end)
{
  while (first != end)
    {
      Block *next = first->next;

      gcogen_element_type_clear (tee->type, first->elements,
                                 next != NULL ? tee->block_length : tee->n_read - first->start);
      g_aligned_free (first);
      first = next;
    }
}

static void
stop_waiting (GcogenTeeBranch *self)
{
  if (self->wait_queue != NULL)
    g_queue_unlink (g_steal_pointer (&self->wait_queue), &self->wait_link);
}

static GcogenStatus
wait_in (GcogenTeeBranch *self, GQueue *queue)
{
  self->wait_queue = queue;
  g_queue_push_tail_link (queue, &self->wait_link);
  return GCOGEN_STATUS_PENDING;
}

static void
wake_all (GQueue *queue)
{
  while (queue->head != NULL)
    {
      GcogenTeeBranch *branch = queue->head->data;

      stop_waiting (branch);
      gcogen_waiter_wake (branch->waiter);
    }
}

/* A branch has left @position. The scan is made only when the slowest moves on, which all the branches
 * have then paid for. */
static void
note_leaving (Tee *tee, guint64 position)
{
  if (position != tee->slowest || --tee->n_slowest > 0)
    return;

  tee->slowest = tee->n_read;
  for (GList *link = tee->branches.head; link != NULL; link = link->next)
    {
      const GcogenTeeBranch *branch = link->data;

      if (branch->position < tee->slowest)
        {
          tee->slowest = branch->position;
          tee->n_slowest = 0;
        }
      tee->n_slowest += branch->position == tee->slowest;
    }
  while (tee->first->start + tee->block_length <= tee->slowest)
    tee->first = tee->first->next;
  wake_all (&tee->awaiting_change);
}

static void
give_back (GcogenTeeBranch *self)
{
  guint64 position = self->position;

  if (self->n_lent == 0)
    return;
  self->position += self->n_lent;
  self->n_lent = 0;
  if (self->position == self->block->start + self->tee->block_length)
    self->block = self->block->next;
  note_leaving (self->tee, position);
}

/* Whether a branch that holds @self back may need this very thread to get on. One that shares its
 * scheduler is part of the same blocking call. */
static gboolean
may_wait_for_itself (GcogenTeeBranch *self)
{
  for (GList *link = self->tee->branches.head; link != NULL; link = link->next)
    {
      const GcogenTeeBranch *other = link->data;

      if (other->position == self->tee->slowest && other->scheduler != self->scheduler
          && (other->thread == NULL || other->thread == self->thread))
        return TRUE;
    }
  return FALSE;
}

static void
on_source_woken (gpointer data)
{
  Tee *tee = data;

  g_mutex_lock (&tee->lock);
  wake_all (&tee->awaiting_change);
  g_mutex_unlock (&tee->lock);
}

static GcogenWaiter *
get_source_waiter (GcogenTeeBranch *self, GcogenWaiter *waiter)
{
  if (self->is_blocking)
    return waiter;
  gcogen_waiter_use_scheduler (waiter);
  if (self->proxy == NULL)
    self->proxy = gcogen_waiter_new (self->scheduler, on_source_woken, self->tee);
  self->proxy->passage = waiter->passage;
  return self->proxy;
}

/* A blocking pull has taken the source's wake. A branch under a main loop is to take it back. */
static void
hand_wake_back (Tee *tee)
{
  for (GList *link = tee->awaiting_change.head; link != NULL; link = link->next)
    if (!((GcogenTeeBranch *) link->data)->is_blocking)
      {
        gcogen_waiter_wake (((GcogenTeeBranch *) link->data)->waiter);
        break;
      }
}

/* Is called under the lock, and lets go of it meanwhile. */
static GcogenStatus
read_source (GcogenTeeBranch *self, GcogenWaiter *waiter, GcogenRunFlags *flags)
{
  Tee *tee = self->tee;
  Block *last = tee->last;
  gsize length = tee->n_read - last->start;
  gsize room = MIN (tee->block_length - length, tee->slowest + tee->max_ahead - tee->n_read);
  GError *error = NULL;
  GcogenStatus status;
  GcogenRun run;

  tee->state = SOURCE_BEING_READ;
  g_mutex_unlock (&tee->lock);
  status = gcogen_run_forward (&run, &tee->source, get_source_waiter (self, waiter), room, &error);
  if (status == GCOGEN_STATUS_READY)
    gcogen_element_type_keep (tee->type, last->elements + length * tee->type->size, run.elements,
                              run.n_elements, gcogen_run_can_move (&run));
  else
    gcogen_run_lend_nothing (&run);
  if (status == GCOGEN_STATUS_PENDING && !self->is_blocking)
    gcogen_waiter_wait_for (waiter, self->proxy);
  g_mutex_lock (&tee->lock);

  if (gcogen_iter_get_consumer (&tee->source)->problem == GCOGEN_PROBLEM_WRONG_THREAD)
    {
      self->refusal = g_steal_pointer (&error);
      status = gcogen_run_lend_nothing (&run);
      wake_all (&tee->awaiting_change);
    }
  tee->state =
    status == GCOGEN_STATUS_END || status == GCOGEN_STATUS_ERROR ? SOURCE_OVER : SOURCE_IDLE;
  tee->error = error;
  tee->n_read += run.n_elements;
  if (length + run.n_elements == tee->block_length)
    tee->last = last->next = block_new (tee, tee->n_read);

  wake_all (&tee->awaiting_turn);
  if (run.n_elements > 0 || tee->state == SOURCE_OVER)
    wake_all (&tee->awaiting_change);
  else if (status == GCOGEN_STATUS_PENDING && self->is_blocking)
    hand_wake_back (tee);
  *flags = run.flags & GCOGEN_RUN_FLUSHED;
  return status;
}

/* Under the lock. */
static GcogenStatus
leave_reading_to_others (GcogenTeeBranch *self, GError **error)
{
  for (GList *link = self->tee->branches.head; link != NULL; link = link->next)
    if (((GcogenTeeBranch *) link->data)->refusal == NULL)
      return wait_in (self, &self->tee->awaiting_change);
  g_propagate_error (error, g_error_copy (self->refusal));
  return GCOGEN_STATUS_ERROR;
}

/* Under the lock. */
static GcogenStatus
lend_next (GcogenTeeBranch *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Tee *tee = self->tee;
  GcogenRunFlags flags = GCOGEN_RUN_NONE;
  gsize offset = self->position - self->block->start;

  if (self->position == tee->n_read && tee->state != SOURCE_OVER && self->refusal != NULL)
    return leave_reading_to_others (self, error);
  if (self->position == tee->n_read && tee->state == SOURCE_BEING_READ)
    return wait_in (self, &tee->awaiting_turn);
  if (self->position == tee->n_read && tee->state == SOURCE_IDLE
      && (tee->n_read - tee->slowest == tee->max_ahead
          || read_source (self, waiter, &flags) == GCOGEN_STATUS_PENDING))
    return wait_in (self, &tee->awaiting_change);

  if (self->position == tee->n_read && tee->state == SOURCE_OVER)
    {
      if (tee->error == NULL)
        return GCOGEN_STATUS_END;
      g_propagate_error (error, g_error_copy (tee->error));
      return GCOGEN_STATUS_ERROR;
    }

  self->n_lent = MIN (tee->n_read - self->position, tee->block_length - offset);
  *run = (GcogenRun) { self->block->elements + offset * tee->type->size, self->n_lent, flags };
  return GCOGEN_STATUS_READY;
}

static void
note_consumer (GcogenTeeBranch *self, GcogenWaiter *waiter)
{
  GcogenScheduler *scheduler = gcogen_waiter_bind (waiter);
  g_autoptr (GcogenScheduler) old_scheduler = NULL;
  g_autoptr (GcogenWaiter) old_waiter = self->waiter;

  g_mutex_lock (&self->tee->lock);
  self->waiter = gcogen_waiter_ref (waiter);
  self->is_blocking = waiter->is_blocking;
  /* A pull that this branch holds back has to know that it is being read. */
  if (self->thread != g_thread_self ())
    {
      wake_all (&self->tee->awaiting_change);
      g_clear_error (&self->refusal);
    }
  self->thread = g_thread_self ();
  old_scheduler = self->scheduler;
  self->scheduler = g_object_ref (scheduler);
  g_mutex_unlock (&self->tee->lock);

  if (self->proxy != NULL && scheduler != old_scheduler)
    {
      g_clear_pointer (&self->proxy, gcogen_waiter_retire);
      on_source_woken (self->tee);
    }
}

static GcogenStatus
branch_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenTeeBranch *self = (GcogenTeeBranch *) generator;
  Tee *tee = self->tee;
  gboolean may_deadlock = FALSE;
  gboolean must_recheck = FALSE;
  GcogenStatus status;
  Block *passed, *kept;

  if (G_UNLIKELY (waiter != self->waiter || waiter->is_blocking != self->is_blocking))
    note_consumer (self, waiter);

  g_mutex_lock (&tee->lock);
  stop_waiting (self);
  passed = tee->first;
  give_back (self);
  kept = tee->first;
  status = lend_next (self, waiter, run, error);
  if (status == GCOGEN_STATUS_PENDING && self->is_blocking && tee->branches.length > 1)
    {
      must_recheck = tee->n_read - tee->slowest < tee->max_ahead;
      may_deadlock = !must_recheck && may_wait_for_itself (self);
    }
  g_mutex_unlock (&tee->lock);
  free_blocks (tee, passed, kept);

  if (may_deadlock)
    gcogen_waiter_may_wait_for_ever (waiter);
  if (must_recheck)
    {
      gcogen_deadline_set (&self->recheck, waiter, RECHECK);
      gcogen_deadline_watch (&self->recheck, waiter);
    }
  else if (self->recheck.is_set)
    gcogen_deadline_clear (&self->recheck);
  return status;
}

/* Returns whether it was the last. */
static gboolean
leave (GcogenTeeBranch *self)
{
  Tee *tee = self->tee;
  Block *passed, *kept;
  gboolean is_last;

  g_clear_pointer (&self->proxy, gcogen_waiter_retire);
  gcogen_deadline_clear (&self->recheck);

  g_mutex_lock (&tee->lock);
  stop_waiting (self);
  g_queue_unlink (&tee->branches, &self->link);
  passed = tee->first;
  note_leaving (tee, self->position);
  is_last = tee->branches.length == 0;
  kept = is_last ? NULL : tee->first;
  /* The source may have been left to wake this branch. */
  wake_all (&tee->awaiting_change);
  g_mutex_unlock (&tee->lock);

  free_blocks (tee, passed, kept);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_clear_object (&self->scheduler);
  g_clear_error (&self->refusal);
  return is_last;
}

static void
tee_clear (gpointer data)
{
  Tee *self = data;

  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
}

static gboolean
branch_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenTeeBranch *self = (GcogenTeeBranch *) generator;
  gboolean owns_source = g_steal_pointer (&self->block) == NULL || leave (self);

  if (owns_source && !gcogen_iter_close (&self->tee->source, waiter))
    return FALSE;
  g_atomic_rc_box_release_full (g_steal_pointer (&self->tee), tee_clear);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenTeeBranch, gcogen_tee_branch, branch_pull, branch_close)

/**
 * gcogen_generator_tee:
 * @self: a generator
 * @n_branches: how many consumers there are to be, at least 1
 * @max_ahead: the most elements by which @self gets ahead of the slowest branch, at least 2; or 0 for
 *   1,024
 *
 * Makes generators that each give all the elements of @self, and then its end or its error. Each may be
 * read on a thread of its own. A pull from the one that is ahead pulls from @self.
 *
 * The slowest open branch holds the others back, even if it has never been pulled. One that is closed
 * or dropped holds nothing back, and the last close closes @self. A blocking pull that is held back for
 * a second by a branch that no other thread reads fails with %G_IO_ERROR_WOULD_BLOCK, and loses nothing.
 *
 * A fiber stays on the thread of the blocking pull that has started it. Branches on other threads then
 * get its elements only as that thread reads them, and fail with %G_IO_ERROR_WOULD_BLOCK once it has
 * closed its branches. gcogen_generator_run_on() before the tee avoids that.
 *
 * Returns: (transfer container) (element-type GcogenGenerator): the branches, which the array holds
 *
 * Since: 1.1
 */
GPtrArray *
gcogen_generator_tee (GcogenGenerator *self, guint n_branches, guint max_ahead)
{
  GPtrArray *branches;
  Tee *tee;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self) && n_branches > 0 && max_ahead != 1, NULL);

  tee = g_atomic_rc_box_new0 (Tee);
  tee->type = gcogen_element_type_get (gcogen_generator_get_element_type (self));
  tee->max_ahead = max_ahead > 0 ? max_ahead : DEFAULT_MAX_AHEAD;
  /* A branch counts as slow for the whole of the run that it has been lent. */
  tee->block_length =
    MIN (tee->max_ahead / 2,
         tee->type->is_plain ? MAX (BLOCK_BYTES / tee->type->size, 1) : OWNING_BLOCK_LENGTH);
  tee->first = tee->last = block_new (tee, 0);
  tee->n_slowest = n_branches;
  g_mutex_init (&tee->lock);
  gcogen_iter_init (&tee->source, self);

  branches = g_ptr_array_new_full (n_branches, g_object_unref);
  for (guint i = 0; i < n_branches; i++)
    {
      GcogenTeeBranch *branch =
        gcogen_base_generator_new (gcogen_tee_branch_get_type (), tee->type->gtype);

      branch->tee = i == 0 ? tee : g_atomic_rc_box_acquire (tee);
      branch->block = tee->first;
      branch->link.data = branch->wait_link.data = branch;
      g_queue_push_tail_link (&tee->branches, &branch->link);
      g_ptr_array_add (branches, branch);
    }
  return branches;
}
