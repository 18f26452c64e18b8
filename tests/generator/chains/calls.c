/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "calls.h"

#include "expected.h"
#include "ledger.h"
#include "numbers.h"
#include "operators.h"
#include "producers.h"

#define NO_PULLER (-1)
#define THE_POOL (-2)

typedef struct
{
  Record *record;
  CallKind kind;
  Manner manner;
  int n_wanted;
  GcogenGenerator *generator;
  GCancellable *cancellable;
  int actor_id;
  gboolean blocks_a_loop;
  gboolean is_after_close;
  GError *error;
} Call;

static const char *const names[] = { "next",         "next_batch",  "foreach", "iter",
                                     "next_timeout", "first",       "collect", "count",
                                     "close",        "start_close", "unref" };

static gboolean
is_ending (Call *self)
{
  return self->kind >= CALL_FIRST && self->kind <= CALL_COUNT;
}

/* Returns whether the call wants more. */
static gboolean
see_number (Call *self, int number)
{
  Record *record = self->record;

  seeded_trace ("  element %d", number);
  ledger_lock ();
  if (self->is_after_close || record->outcome != OUTCOME_NONE)
    g_error ("An element comes after a close, the end or an error");
  if (!record->has_gap)
    g_array_append_val (record->seen, number);
  ledger_unlock ();
  return --self->n_wanted > 0;
}

static gboolean
see_value (const GValue *value, gpointer self)
{
  return see_number (self, number_from_value (value));
}

static void
see_outcome (Call *self, Outcome outcome)
{
  Record *record = self->record;

  seeded_trace ("  %s", outcome == OUTCOME_END ? "the end" : "the source's error");
  ledger_check_cleanups (record->plan->last, FALSE, "the end or the error");
  ledger_lock ();
  if (self->is_after_close || (outcome == OUTCOME_FAILURE && record->outcome != OUTCOME_NONE))
    g_error ("The end or the error comes after a close, or the error comes twice");
  if (record->outcome == OUTCOME_NONE)
    record->outcome = outcome;
  ledger_unlock ();
}

static void
see_end_unless_error (Call *self)
{
  if (self->error == NULL)
    see_outcome (self, OUTCOME_END);
}

static void
see_status (Call *self, GcogenStatus status, const GValue *const *value)
{
  g_assert_true ((status == GCOGEN_STATUS_ERROR) == (self->error != NULL));
  if (status == GCOGEN_STATUS_PENDING)
    g_assert_cmpint (self->kind, ==, CALL_NEXT_TIMEOUT);
  else if (status == GCOGEN_STATUS_READY)
    see_value (*value, self);
  else
    see_end_unless_error (self);
}

static void
see_batch (Call *self, const GValue *values, const gsize *n_values)
{
  g_assert_cmpuint (*n_values, <=, self->n_wanted);
  for (gsize i = 0; i < *n_values; i++)
    see_value (&values[i], self);
  if (*n_values == 0)
    see_end_unless_error (self);
}

static void
see_foreach (Call *self, gboolean ok)
{
  g_assert_true (ok == (self->error == NULL));
  if (self->n_wanted > 0)
    see_end_unless_error (self);
}

/* Takes @chunk. */
static void
see_chunk (Call *self, GcogenChunk *chunk)
{
  gsize n_values = 0;
  const GValue *values = chunk != NULL ? gcogen_chunk_get_values (chunk, &n_values) : NULL;

  for (gsize i = 0; i < n_values; i++)
    see_value (&values[i], self);
  g_clear_object (&chunk);
  see_end_unless_error (self);
}

static void
see_count (Call *self, gint64 count)
{
  for (; count > 0; count--)
    see_number (self, CALLS_ANY_NUMBER);
  see_end_unless_error (self);
}

/* A call may be refused if it blocks a loop that the chain uses. A pull may also be if another thread
 * has pulled before, and has a fiber or an unanswered demand. The caller has the lock. */
static gboolean
may_be_refused (Call *self)
{
  Record *record = self->record;

  return (self->blocks_a_loop && record->needs_a_loop)
         || (self->kind != CALL_CLOSE && record->has_several_pullers
             && (record->plan->has_fiber
                 || (self->manner == MANNER_BLOCKING && record->needs_a_loop)));
}

/* The caller has the lock. */
static gboolean
is_error_allowed (Call *self)
{
  if (self->error->domain != G_IO_ERROR)
    return FALSE;
  switch (self->error->code)
    {
    case G_IO_ERROR_CANCELLED:
      return g_cancellable_is_cancelled (self->cancellable);
    case G_IO_ERROR_CLOSED:
      return self->kind != CALL_CLOSE && (self->record->may_be_closed || ledger.has_lost_loop);
    case G_IO_ERROR_WOULD_BLOCK:
      return may_be_refused (self);
    case PRODUCERS_ERROR_CODE:
      return self->kind != CALL_CLOSE;
    default:
      return FALSE;
    }
}

static void
finish (gpointer data)
{
  g_autofree Call *self = data;
  Record *record = self->record;
  g_autoptr (GError) error = self->error;
  gboolean is_refused = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);

  seeded_trace ("  actor %d's %s is over: %s", self->actor_id, names[self->kind],
                error != NULL ? error->message : "no error");
  if (error == NULL && self->kind == CALL_CLOSE)
    ledger_check_cleanups (record->plan->last, TRUE, "a close is reported");
  /* An ending whose wait for the cleanup is cancelled or refused still gives its result. */
  else if (error == NULL && is_ending (self) && !g_cancellable_is_cancelled (self->cancellable)
           && !(self->blocks_a_loop && ledger_read (&record->needs_a_loop)))
    ledger_check_cleanups (record->plan->last, FALSE, "an ending's result");
  else if (g_error_matches (error, G_IO_ERROR, PRODUCERS_ERROR_CODE))
    see_outcome (self, OUTCOME_FAILURE);
  g_clear_object (&self->generator);

  ledger_lock ();
  if (error != NULL && !is_error_allowed (self))
    g_error ("%s fails with no cause: %s", names[self->kind], error->message);
  g_clear_object (&self->cancellable);
  record->n_refusals += is_refused;
  record->has_gap |= error != NULL && is_ending (self);
  record->has_gap |= g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CLOSED) && ledger.has_lost_loop;
  record->is_closed |= self->kind >= CALL_FIRST && self->kind != CALL_DROP && !is_refused;
  record->is_pulling &= self->kind >= CALL_CLOSE;
  record->n_pending--;
  ledger_unlock_and_wake ();
}

static void
iterate (Call *self)
{
  g_auto (GcogenIter) iter = GCOGEN_ITER_INIT;
  int number;

  gcogen_iter_init (&iter, self->generator);
  gcogen_iter_set_cancellable (&iter, self->cancellable);
  while (number_pull (&iter, self->record->plan->type, &number, &self->error))
    if (!see_number (self, number))
      return;
  see_end_unless_error (self);
}

/* It blocks, or suspends the task that it is in. */
static gboolean
call_in_line (GcogenCoroutine *co, gpointer data, GError **unused)
{
  Call *self = data;
  GcogenGenerator *chain = self->generator;
  GCancellable *cancellable = self->cancellable;
  GError **error = &self->error;
  const GValue *value;
  gsize n_values;

  if (self->kind == CALL_NEXT)
    see_status (self, gcogen_generator_next (chain, &value, cancellable, error), &value);
  else if (self->kind == CALL_BATCH)
    see_batch (self,
               gcogen_generator_next_batch (chain, self->n_wanted, &n_values, cancellable, error),
               &n_values);
  else if (self->kind == CALL_FOREACH)
    see_foreach (self, gcogen_generator_foreach (chain, see_value, self, cancellable, error));
  else if (self->kind == CALL_ITER)
    iterate (self);
  else if (self->kind == CALL_NEXT_TIMEOUT)
    see_status (
      self, gcogen_generator_next_timeout (chain, self->n_wanted - 1, &value, cancellable, error),
      &value);
  else if (self->kind == CALL_FIRST)
    see_status (self, gcogen_generator_first (chain, &value, cancellable, error), &value);
  else if (self->kind == CALL_COLLECT)
    see_chunk (self, gcogen_generator_collect (chain, cancellable, error));
  else if (self->kind == CALL_COUNT)
    see_count (self, gcogen_generator_count (chain, cancellable, error));
  else if (self->kind == CALL_CLOSE)
    gcogen_generator_close (chain, cancellable, error);
  else if (self->kind == CALL_START_CLOSE)
    gcogen_generator_start_close (chain);
  return TRUE;
}

static void
on_result (GObject *source, GAsyncResult *result, gpointer data)
{
  Call *self = data;
  GcogenGenerator *chain = GCOGEN_GENERATOR (source);
  GError **error = &self->error;
  const GValue *value;
  gsize n_values;

  if (self->kind == CALL_NEXT)
    see_status (self, gcogen_generator_next_finish (chain, result, &value, error), &value);
  else if (self->kind == CALL_BATCH)
    see_batch (self, gcogen_generator_next_batch_finish (chain, result, &n_values, error),
               &n_values);
  else if (self->kind == CALL_FOREACH)
    see_foreach (self, gcogen_generator_foreach_finish (chain, result, error));
  else if (self->kind == CALL_FIRST)
    see_status (self, gcogen_generator_first_finish (chain, result, &value, error), &value);
  else if (self->kind == CALL_COLLECT)
    see_chunk (self, gcogen_generator_collect_finish (chain, result, error));
  else if (self->kind == CALL_COUNT)
    see_count (self, gcogen_generator_count_finish (chain, result, error));
  else
    gcogen_generator_close_finish (chain, result, error);
  finish (self);
}

/* From here on, only the library keeps the chain alive for the call. */
static void
call_with_callback (Call *self)
{
  g_autoptr (GcogenGenerator) chain = g_steal_pointer (&self->generator);
  GCancellable *cancellable = self->cancellable;

  if (self->kind == CALL_NEXT)
    gcogen_generator_next_async (chain, cancellable, on_result, self);
  else if (self->kind == CALL_BATCH)
    gcogen_generator_next_batch_async (chain, self->n_wanted, cancellable, on_result, self);
  else if (self->kind == CALL_FOREACH)
    gcogen_generator_foreach_async (chain, see_value, self, NULL, cancellable, on_result, self);
  else if (self->kind == CALL_FIRST)
    gcogen_generator_first_async (chain, cancellable, on_result, self);
  else if (self->kind == CALL_COLLECT)
    gcogen_generator_collect_async (chain, cancellable, on_result, self);
  else if (self->kind == CALL_COUNT)
    gcogen_generator_count_async (chain, cancellable, on_result, self);
  else
    gcogen_generator_close_async (chain, cancellable, on_result, self);
}

static void
begin (gpointer data)
{
  Call *self = data;

  self->is_after_close = ledger_read (&self->record->is_closed);
  if (self->manner == MANNER_CALLBACK)
    call_with_callback (self);
  else if (self->manner != MANNER_BLOCKING)
    gcogen_task_unref (
      gcogen_task_spawn (self->manner == MANNER_TASK ? NULL : operators_get_pool (),
                         GCOGEN_FIBER (call_in_line, self, finish)));
  else
    {
      call_in_line (NULL, self, NULL);
      finish (self);
    }
}

void
calls_post (Record *record, Actor *actor, CallKind kind, Manner manner, int n_wanted,
            GcogenGenerator *generator, GCancellable *cancellable)
{
  static const char *const manners[] = { "directly", "in a task on the pool", "in a task",
                                         "with a callback" };
  Call *self = g_new (Call, 1);
  int puller = manner == MANNER_POOL_TASK ? THE_POOL : actor->id;

  if (manner == MANNER_CALLBACK
      && (kind == CALL_ITER || kind == CALL_NEXT_TIMEOUT || kind > CALL_CLOSE))
    manner = MANNER_TASK;
  *self = (Call) { record, kind, manner, n_wanted, generator, .actor_id = actor->id };
  self->blocks_a_loop = manner == MANNER_BLOCKING && actor->context != NULL;
  g_set_object (&self->cancellable, cancellable);
  actor->has_called_async |= manner >= MANNER_TASK;
  seeded_trace ("actor %d calls %s %s, for %d%s", actor->id, names[kind], manners[manner], n_wanted,
                cancellable != NULL ? ", cancellable" : "");

  ledger_lock ();
  record->n_pending++;
  record->needs_a_loop |= manner != MANNER_BLOCKING;
  record->may_be_closed |= kind >= CALL_FIRST && kind != CALL_DROP;
  if (kind < CALL_CLOSE)
    {
      /* Two tasks on the pool may be on two threads. */
      record->has_several_pullers |=
        record->last_puller != NO_PULLER && (record->last_puller != puller || puller == THE_POOL);
      record->last_puller = puller;
      record->is_pulling = TRUE;
    }
  ledger_unlock ();
  actor_post (actor, begin, self);
}

void
record_init (Record *self, const Plan *plan)
{
  *self = (Record) { plan, g_array_new (FALSE, FALSE, sizeof (int)),
                     .needs_a_loop = plan->uses_home, .last_puller = NO_PULLER };
}

void
record_check_and_clear (Record *self)
{
  g_autofree Expected *expected =
    expected_new (self->plan->last, ledger_read (&ledger.has_lost_loop));
  g_autoptr (GArray) seen = self->seen;
  int n_seen = (int) seen->len;
  gboolean may_fail = FALSE;

  if (n_seen > expected->length)
    g_error ("%d elements came, of at most %d", n_seen, expected->length);
  for (int i = 0; i < n_seen; i++)
    {
      int number = g_array_index (seen, int, i);

      if (number != CALLS_ANY_NUMBER && number != expected->values[i])
        g_error ("Element %d is %d, not %d", i, number, expected->values[i]);
    }

  for (int i = n_seen; i <= (self->has_gap ? expected->length : n_seen); i++)
    may_fail |= expected->may_fail[i];
  if (self->outcome == OUTCOME_FAILURE && !may_fail)
    g_error ("The error came after %d elements, where there is none", n_seen);
  if (self->outcome == OUTCOME_END && !self->has_gap
      && (n_seen < expected->length || !expected->may_end))
    g_error ("The end came after %d elements, where there is none", n_seen);
}
