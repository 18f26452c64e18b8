/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/model/gcogen-load-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>

/* In a list shorter than this, no row waits for a source that has nothing more yet. */
#define MIN_ITEMS_TO_REST 256

/* Rows that are sorted among themselves first are collected for a frame. If the last ones took long to
 * show, then for twice as long as that, since a batch as long as the list takes half the signals. */
#define MIN_SORTING_TIME (16 * G_TIME_SPAN_MILLISECOND)
#define MAX_SORTING_TIME (250 * G_TIME_SPAN_MILLISECOND)

static gboolean
has_source (GcogenListModel *self)
{
  return self->state == GCOGEN_LOAD_RESTING || self->state == GCOGEN_LOAD_PULLING;
}

static guint
count_missing (GcogenListModel *self)
{
  if (!has_source (self))
    return 0;
  if (self->page_size == 0)
    return G_MAXUINT;
  return MIN (self->n_wanted - MIN (self->n_wanted, self->n_taken), G_MAXUINT);
}

static guint
get_limit (GcogenListModel *self)
{
  return self->max_items > 0 ? self->max_items : G_MAXUINT;
}

static gboolean
has_new_limit (GcogenListModel *self)
{
  return self->rows != NULL && self->rows->max_items != get_limit (self);
}

static gboolean
is_loading (GcogenListModel *self)
{
  if (!has_source (self))
    return self->state == GCOGEN_LOAD_ENDING;
  return count_missing (self) > 0 || gcogen_load_count_waiting (self) > 0 || self->is_showing;
}

/* Leaves the states that have a source. */
static void
drop_source (GcogenListModel *self, GcogenLoadState state, gboolean closes)
{
  g_autoptr (GcogenGenerator) source = g_steal_pointer (&self->source);

  self->state = state;
  gcogen_iter_clear (&self->iter);
  if (source != NULL && closes)
    gcogen_generator_start_close (source);
}

static void
end_load (GcogenListModel *self, GcogenLoadState state)
{
  GcogenRows *new_rows = g_steal_pointer (&self->new_rows);

  g_clear_pointer (&self->rest_alarm, gcogen_alarm_free);
  drop_source (self, state, TRUE);
  if (new_rows != self->rows)
    gcogen_rows_free_soon (new_rows, self->scheduler);
  else if (new_rows != NULL && new_rows->funcs->stop (new_rows))
    self->is_showing = TRUE;
}

/* Puts @rows, of which none is shown yet, in the place of the list's. The caller announces that, and
 * frees the result. */
static GcogenRows *
swap_rows (GcogenListModel *self, GcogenRows *rows)
{
  GcogenRows *old = self->rows;

  gcogen_changes_add (&self->changes, 0, self->changes.n_items, 0);
  self->rows = rows;
  self->is_showing = FALSE;
  return old;
}

static void
notify_n_items (GcogenListModel *self)
{
  if (self->n_notified == self->changes.n_items)
    return;
  self->n_notified = self->changes.n_items;
  g_object_notify (G_OBJECT (self), "n-items");
}

static void
empty (GcogenListModel *self)
{
  GcogenRows *old = swap_rows (self, NULL);

  gcogen_changes_announce (&self->changes);
  gcogen_rows_free_soon (old, self->scheduler);
  notify_n_items (self);
}

static void
carry_out_request (GcogenListModel *self)
{
  if (self->requests & GCOGEN_REQUEST_EMPTY)
    {
      self->requests &= ~GCOGEN_REQUEST_EMPTY;
      g_clear_error (&self->failure);
      end_load (self, GCOGEN_LOAD_NONE);
      empty (self);
    }
  else if (self->requests & GCOGEN_REQUEST_LOAD)
    {
      /* The old generator's cleanup may ask for yet another. */
      end_load (self, GCOGEN_LOAD_NONE);
      self->requests &= ~GCOGEN_REQUEST_LOAD;
      g_clear_error (&self->failure);
      self->failure = g_steal_pointer (&self->requested_failure);

      g_set_object (&self->source, self->generator);
      self->state = self->source != NULL ? GCOGEN_LOAD_RESTING : GCOGEN_LOAD_ENDING;
      self->n_taken = 0;
      self->n_wanted = self->page_size;
      self->rest_end = 0;
      gcogen_pace_restart (&self->pace);
      gcogen_changes_restart (&self->changes);
      self->must_wake = TRUE;
    }
  else
    {
      self->requests = 0;
      if (self->state != GCOGEN_LOAD_NONE)
        end_load (self, GCOGEN_LOAD_DONE);
    }
}

static void
announce_state (GcogenListModel *self)
{
  gboolean is_done = self->state == GCOGEN_LOAD_DONE;
  gboolean is_over = is_done || self->state == GCOGEN_LOAD_NONE;

  g_object_freeze_notify (G_OBJECT (self));
  if (self->is_loading != is_loading (self))
    g_object_notify (G_OBJECT (self), "loading");
  if (self->is_done != is_done)
    g_object_notify (G_OBJECT (self), "done");
  if ((is_over && self->failure != NULL) || (self->error != NULL && self->is_error_old))
    {
      g_clear_error (&self->error);
      if (is_over)
        self->error = g_steal_pointer (&self->failure);
      g_object_notify (G_OBJECT (self), "error");
    }
  self->is_error_old = FALSE;
  self->is_loading = is_loading (self);
  self->is_done = is_done;
  g_object_thaw_notify (G_OBJECT (self));
}

/* Carries out what has been asked for, and ends the busy spell. The caller holds a reference. */
static void
settle (GcogenListModel *self)
{
  do
    {
      while (self->requests != 0)
        carry_out_request (self);
      announce_state (self);
    }
  while (self->requests != 0);

  if (self->state == GCOGEN_LOAD_PULLING && count_missing (self) == 0)
    {
      self->state = GCOGEN_LOAD_RESTING;
      gcogen_iter_clear (&self->iter);
    }
  if (self->is_showing || (self->must_wake && (is_loading (self) || has_new_limit (self))))
    gcogen_waiter_wake (self->loader);
  self->must_wake = FALSE;
  self->is_busy = FALSE;
}

/* Takes @error. The first one stands. */
static void
keep_failure (GcogenListModel *self, GError *error)
{
  if (self->failure == NULL)
    self->failure = error;
  else if (error != NULL)
    g_error_free (error);
}

static GcogenRows *
choose_new_rows (GcogenListModel *self)
{
  const GcogenElementType *type =
    gcogen_element_type_get (gcogen_generator_get_element_type (self->source));

  if (self->rows != NULL && gcogen_merged_rows_reload (self->rows, type, &self->rules))
    {
      /* The pages that were there are loaded again, so that a view keeps its place. */
      self->n_wanted = MAX (self->n_wanted, self->changes.n_items);
      self->changes.is_exact = TRUE;
      return self->rows;
    }
  if (gcogen_rules_have_key (&self->rules, type) || gcogen_rules_have_order (&self->rules))
    return gcogen_merged_rows_new (type, self->item_type, &self->rules);
  return gcogen_plain_rows_new (type, self->item_type);
}

/* Takes up to @n_rows elements, and returns how the last pull turned out. */
static GcogenStatus
gather (GcogenListModel *self, GcogenTurn *turn, guint n_rows)
{
  GcogenConsumer *consumer = gcogen_iter_get_consumer (&self->iter);
  GError *error = NULL;

  if (self->state == GCOGEN_LOAD_RESTING)
    gcogen_iter_init (&self->iter, self->source);
  self->state = GCOGEN_LOAD_PULLING;
  consumer->passes_runs_on = TRUE;

  do
    {
      GcogenStatus status = gcogen_consumer_poll (consumer, self->loader);
      gsize count;

      if (G_UNLIKELY (status != GCOGEN_STATUS_READY))
        {
          if (status == GCOGEN_STATUS_ERROR)
            gcogen_consumer_take_error (consumer, &error);
          keep_failure (self, error);
          if (status != GCOGEN_STATUS_PENDING)
            drop_source (self, GCOGEN_LOAD_ENDING, FALSE);
          return status;
        }
      if (consumer->cursor == consumer->limit || self->requests != 0)
        continue;

      if (G_UNLIKELY (self->new_rows == NULL))
        {
          self->new_rows = choose_new_rows (self);
          self->new_rows->max_items = get_limit (self);
        }
      count = self->new_rows->funcs->add (self->new_rows, consumer, n_rows, self->loader, &error);
      self->n_taken += count;
      n_rows -= count;
      turn->n_rows += count;
    }
  while (n_rows > 0 && error == NULL && self->requests == 0 && !gcogen_turn_is_over (turn));

  if (error == NULL)
    return GCOGEN_STATUS_READY;
  keep_failure (self, error);
  drop_source (self, GCOGEN_LOAD_ENDING, TRUE);
  return GCOGEN_STATUS_ERROR;
}

static void
show (GcogenListModel *self, GcogenTurn *turn)
{
  guint n_waiting = gcogen_load_count_waiting (self);
  gint64 start = g_get_monotonic_time ();
  GcogenRows *old = NULL;
  GError *error = NULL;

  if (self->new_rows != self->rows && self->new_rows != NULL && self->n_taken > 0)
    old = swap_rows (self, self->new_rows);
  if (self->rows == NULL)
    {
      self->is_showing = FALSE;
      return;
    }
  if (self->rows == self->new_rows && self->n_taken > 0 && count_missing (self) == 0)
    gcogen_merged_rows_drop_old (self->rows);

  self->rows->max_items = get_limit (self);
  self->is_showing = !self->rows->funcs->show (self->rows, &self->changes, turn, &error);
  notify_n_items (self);

  if (n_waiting > gcogen_load_count_waiting (self))
    {
      gint64 end = g_get_monotonic_time ();

      gcogen_pace_record (&self->pace, n_waiting - gcogen_load_count_waiting (self), end - start);
      self->rest_end = end + self->pace.rest;
      if (self->rows->sorts_batches)
        self->rest_end += CLAMP (2 * (end - self->batch_start), MIN_SORTING_TIME, MAX_SORTING_TIME);
    }
  gcogen_rows_free_soon (old, self->scheduler);

  if (error != NULL)
    {
      keep_failure (self, error);
      self->rows->funcs->stop (self->rows);
      drop_source (self, GCOGEN_LOAD_ENDING, TRUE);
      self->is_showing = TRUE;
    }
}

/* How many more elements the batch can take. */
static guint
count_room (GcogenListModel *self)
{
  gboolean is_sorting = self->new_rows != NULL && self->new_rows->sorts_batches;
  guint size = is_sorting ? G_MAXUINT : self->pace.limit;

  return MIN (count_missing (self), size - MIN (size, gcogen_load_count_waiting (self)));
}

/* Whether the rows that wait are worth a signal now. If not, the model will look again. */
static gboolean
is_batch_due (GcogenListModel *self, gboolean is_pending)
{
  guint n_waiting = gcogen_load_count_waiting (self);
  GTimeSpan rest;

  if (count_room (self) == 0)
    return TRUE;
  if (n_waiting == 0)
    return FALSE;
  if (is_pending && self->changes.n_items + n_waiting < MIN_ITEMS_TO_REST)
    return TRUE;

  rest = self->rest_end - g_get_monotonic_time ();
  if (rest > 0 && is_pending
      && (self->rest_alarm == NULL || gcogen_alarm_has_rung (self->rest_alarm)))
    {
      g_clear_pointer (&self->rest_alarm, gcogen_alarm_free);
      self->rest_alarm = gcogen_alarm_new (self->loader, rest);
    }
  return rest <= 0;
}

static void
take_turn (GcogenListModel *self)
{
  GcogenTurn turn = { self->loader, .max_rows = self->pace.limit };
  guint n_rows = self->is_showing ? 0 : count_room (self);
  gboolean is_pending = n_rows > 0 && gather (self, &turn, n_rows) == GCOGEN_STATUS_PENDING;

  self->must_wake |= !is_pending;
  if (self->requests != 0)
    return;

  /* Merging takes time of its own, so a batch that has used up the slice is shown in the next. */
  if (!self->is_showing && is_batch_due (self, is_pending))
    {
      g_clear_pointer (&self->rest_alarm, gcogen_alarm_free);
      self->is_showing = TRUE;
      self->batch_start = g_get_monotonic_time ();
      if (n_rows > 0 && gcogen_time_is_up ())
        return;
    }
  if (self->is_showing)
    show (self, &turn);
  if (self->state != GCOGEN_LOAD_ENDING || self->is_showing || self->requests != 0)
    return;

  /* A load that has failed with nothing to show leaves the old rows, as a refresh without a network
   * or a half-typed pattern should. */
  end_load (self, GCOGEN_LOAD_DONE);
  if (self->n_taken == 0 && self->failure == NULL)
    empty (self);
}

static void
load (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);

  /* A handler or the producer is running a main loop. */
  if (self->is_busy)
    {
      self->must_wake = TRUE;
      return;
    }

  self->is_busy = TRUE;
  announce_state (self);
  if (has_new_limit (self))
    self->is_showing = TRUE;
  if (self->requests == 0 && (is_loading (self) || self->is_showing))
    take_turn (self);
  settle (self);

  /* This keeps the scheduler from giving the model another turn, if the handlers have been slow. */
  gcogen_time_is_up ();
}

void
gcogen_load_want (GcogenListModel *self, guint64 n_wanted)
{
  self->n_wanted = MAX (self->n_wanted, n_wanted);
  if (has_source (self))
    gcogen_waiter_wake (self->loader);
}

void
gcogen_load_set_max_items (GcogenListModel *self, guint max_items)
{
  self->max_items = max_items;
  gcogen_waiter_wake (self->loader);
}

void
gcogen_load_update (GcogenListModel *self)
{
  if (self->is_busy)
    {
      /* The rows may be stepping the very producer that is asking. */
      if (self->requests != 0)
        gcogen_consumer_disarm (gcogen_iter_get_consumer (&self->iter));
      return;
    }
  self->is_busy = TRUE;
  settle (self);
}

static void
request_load (GcogenListModel *self, GcogenGenerator *generator, GcogenRequests requests,
              GError *failure)
{
  /* The old one's cleanup may call back in, so it goes last. */
  g_autoptr (GcogenGenerator) old = self->generator;

  self->generator = generator != NULL ? g_object_ref (generator) : NULL;
  self->requests = (self->requests & GCOGEN_REQUEST_EMPTY) | requests;
  g_clear_error (&self->requested_failure);
  self->requested_failure = failure;
  self->is_error_old = TRUE;
  gcogen_load_update (self);
  if (generator != old)
    g_object_notify (G_OBJECT (self), "generator");
}

void
gcogen_load_restart (GcogenListModel *self, GcogenGenerator *generator)
{
  request_load (self, generator,
                GCOGEN_REQUEST_EMPTY | (generator != NULL ? GCOGEN_REQUEST_LOAD : 0), NULL);
}

void
gcogen_load_replace (GcogenListModel *self, GcogenGenerator *generator, GError *failure)
{
  if (generator == NULL || generator != self->generator)
    request_load (self, generator, GCOGEN_REQUEST_LOAD, failure);
}

void
gcogen_load_add_failure (GcogenListModel *self, GError *failure)
{
  if ((self->requests & GCOGEN_REQUEST_LOAD) != 0 && self->requested_failure == NULL)
    self->requested_failure = failure;
  else
    keep_failure (self, failure);
  gcogen_load_update (self);
}

void
gcogen_load_stop (GcogenListModel *self)
{
  self->requests |= GCOGEN_REQUEST_STOP;
  gcogen_load_update (self);
}

void
gcogen_load_dispose (GcogenListModel *self)
{
  g_autoptr (GcogenGenerator) source = NULL;

  if (self->is_busy)
    {
      self->requests = GCOGEN_REQUEST_STOP;
      gcogen_load_update (self);
      return;
    }

  /* A garbage collector may be running, and then a script's cleanup has to wait. */
  source = g_steal_pointer (&self->source);
  end_load (self, GCOGEN_LOAD_NONE);
  if (source != NULL)
    gcogen_generator_start_close_in_unref (source);
}

void
gcogen_load_init (GcogenListModel *self)
{
  self->changes.list = (GListModel *) self;
  self->scheduler = gcogen_main_scheduler_new (NULL);
  self->loader = gcogen_waiter_new (self->scheduler, load, self);
  self->pace = GCOGEN_PACE_INIT;
}

void
gcogen_load_clear (GcogenListModel *self)
{
  gcogen_waiter_retire (self->loader);
  gcogen_rows_free (self->rows, self->scheduler);
  g_clear_error (&self->error);
  g_clear_error (&self->failure);
  g_clear_error (&self->requested_failure);
  g_object_unref (self->scheduler);
}
