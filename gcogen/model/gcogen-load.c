/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/iter/gcogen-iter-private.h>
#include <gcogen/model/gcogen-load-private.h>
#include <gcogen/scheduler/gcogen-main-scheduler.h>

static guint
count_missing (GcogenListModel *self)
{
  if (self->source == NULL)
    return 0;
  if (self->page_size == 0)
    return G_MAXUINT;
  return MIN (self->n_wanted - MIN (self->n_wanted, self->n_items), G_MAXUINT);
}

static void
stop (GcogenListModel *self)
{
  g_autoptr (GcogenGenerator) source = g_steal_pointer (&self->source);

  gcogen_iter_clear (&self->iter);
  if (source != NULL)
    gcogen_generator_start_close (source);
}

static void
restart (GcogenListModel *self)
{
  guint n_removed = self->n_items;

  self->must_restart = FALSE;
  stop (self);
  g_clear_error (&self->failure);
  if (self->rows != NULL)
    {
      g_queue_push_tail (&self->old_rows, g_steal_pointer (&self->rows));
      gcogen_waiter_wake (self->sweeper);
    }

  g_set_object (&self->source, self->generator);
  self->n_items = 0;
  self->n_wanted = self->page_size;
  self->pace = GCOGEN_PACE_INIT;
  self->must_wake = TRUE;

  if (n_removed > 0)
    {
      g_list_model_items_changed (G_LIST_MODEL (self), 0, n_removed, 0);
      g_object_notify (G_OBJECT (self), "n-items");
    }
}

static void
announce_state (GcogenListModel *self)
{
  gboolean is_loading = count_missing (self) > 0;
  gboolean is_done = self->source == NULL && self->rows != NULL;

  g_object_freeze_notify (G_OBJECT (self));
  if (self->is_loading != is_loading)
    g_object_notify (G_OBJECT (self), "loading");
  if (self->is_done != is_done)
    g_object_notify (G_OBJECT (self), "done");
  if (self->failure != NULL || (self->error != NULL && !is_done))
    {
      g_clear_error (&self->error);
      self->error = g_steal_pointer (&self->failure);
      g_object_notify (G_OBJECT (self), "error");
    }
  self->is_loading = is_loading;
  self->is_done = is_done;
  g_object_thaw_notify (G_OBJECT (self));
}

/* Carries out what has been asked for, and ends the busy spell. The caller holds a reference. */
static void
settle (GcogenListModel *self)
{
  do
    {
      while (self->must_restart)
        restart (self);
      announce_state (self);
    }
  while (self->must_restart);

  /* While the model rests it makes no claim, so that nothing holds up a close. */
  if (count_missing (self) == 0)
    gcogen_iter_clear (&self->iter);
  else if (self->must_wake)
    gcogen_waiter_wake (self->loader);
  self->must_wake = FALSE;
  self->is_busy = FALSE;
}

/* Puts up to @n_rows more in the rows, and returns how the last pull turned out. */
static GcogenStatus
gather (GcogenListModel *self, guint n_rows)
{
  GcogenIter *iter = &self->iter;
  gsize size = iter->element_type->size;

  do
    {
      GcogenStatus status = gcogen_iter_poll (iter, self->loader);
      gsize count;

      if (status == GCOGEN_STATUS_ERROR)
        gcogen_iter_take_error (iter, &self->failure);
      if (status != GCOGEN_STATUS_READY)
        return status;
      if (iter->cursor == iter->limit)
        continue;

      count = iter->cursor + size == iter->limit ? 1 : MIN (gcogen_iter_count (iter), n_rows);
      count = gcogen_rows_append (self->rows, iter->cursor, count,
                                  (iter->run_flags & GCOGEN_RUN_OWNED) != 0, &self->failure);
      if (count == 0)
        return GCOGEN_STATUS_ERROR;
      iter->cursor += count * size;
      n_rows -= count;
      if (iter->cursor == iter->limit && (iter->run_flags & GCOGEN_RUN_FLUSHED) != 0)
        break;
    }
  while (n_rows > 0 && !self->must_restart
         && !(GCOGEN_READ_FLAG_ (gcogen_iter_get_flag_ (iter))
              && gcogen_waiter_need_preempt (self->loader)));
  return GCOGEN_STATUS_READY;
}

static void
announce_rows (GcogenListModel *self)
{
  guint position = self->n_items;
  guint n_added = gcogen_rows_get_length (self->rows) - position;
  gint64 start = g_get_monotonic_time ();

  if (n_added == 0)
    return;
  self->n_items += n_added;
  g_list_model_items_changed (G_LIST_MODEL (self), position, 0, n_added);
  g_object_notify (G_OBJECT (self), "n-items");
  gcogen_pace_record (&self->pace, n_added, g_get_monotonic_time () - start);
}

static void
load_batch (GcogenListModel *self)
{
  GcogenStatus status;

  if (self->iter.element_type == NULL)
    gcogen_iter_init (&self->iter, self->source);
  if (self->rows == NULL)
    self->rows = gcogen_rows_new (self->iter.element_type, self->item_type);

  status = gather (self, MIN (count_missing (self), self->pace.limit));
  if (status == GCOGEN_STATUS_READY)
    self->must_wake = TRUE;
  else if (status != GCOGEN_STATUS_PENDING)
    g_clear_object (&self->source);

  if (!self->must_restart)
    announce_rows (self);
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
  if (count_missing (self) > 0 && !self->must_restart)
    load_batch (self);
  settle (self);
}

/* Freeing a million objects at once would drop several frames. */
static void
sweep (gpointer data)
{
  g_autoptr (GcogenListModel) self = g_object_ref (data);
  GcogenRows *rows = g_queue_pop_head (&self->old_rows);
  gboolean has_more;

  if (rows == NULL)
    return;
  do
    has_more = gcogen_rows_shrink (rows);
  while (has_more && !gcogen_waiter_need_preempt (self->sweeper));

  if (has_more)
    g_queue_push_head (&self->old_rows, rows);
  else
    gcogen_rows_free (rows);
  if (!g_queue_is_empty (&self->old_rows))
    gcogen_waiter_wake (self->sweeper);
}

void
gcogen_load_want (GcogenListModel *self, guint64 n_wanted)
{
  self->n_wanted = MAX (self->n_wanted, n_wanted);
  if (self->source != NULL)
    gcogen_waiter_wake (self->loader);
}

void
gcogen_load_update (GcogenListModel *self)
{
  if (self->is_busy)
    return;
  self->is_busy = TRUE;
  settle (self);
}

void
gcogen_load_restart (GcogenListModel *self, GcogenGenerator *generator)
{
  /* The old one's cleanup may call back in, so it goes last. */
  g_autoptr (GcogenGenerator) old = self->generator;

  self->generator = generator != NULL ? g_object_ref (generator) : NULL;
  self->must_restart = TRUE;
  gcogen_load_update (self);
}

void
gcogen_load_stop (GcogenListModel *self)
{
  if (self->is_busy)
    self->must_restart = TRUE;
  else
    stop (self);
}

void
gcogen_load_init (GcogenListModel *self)
{
  self->scheduler = gcogen_main_scheduler_new (NULL);
  self->loader = gcogen_waiter_new (self->scheduler, load, self);
  self->sweeper = gcogen_waiter_new (self->scheduler, sweep, self);
}

void
gcogen_load_clear (GcogenListModel *self)
{
  gcogen_waiter_retire (self->loader);
  gcogen_waiter_retire (self->sweeper);
  g_clear_pointer (&self->rows, gcogen_rows_free);
  g_queue_clear_full (&self->old_rows, (GDestroyNotify) gcogen_rows_free);
  g_clear_error (&self->error);
  g_object_unref (self->scheduler);
}
