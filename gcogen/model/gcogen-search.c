/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-consume-private.h>
#include <gcogen/consumer/gcogen-consume.h>
#include <gcogen/model/gcogen-search-private.h>

struct _GcogenSearch
{
  GcogenListModel *model; /* NULL once the search has been ended */
  GcogenGenerator *queries;
  GcogenIter iter;
  GcogenWaiter *waiter;
  GcogenCallback callback;

  /* The function, the handlers and the producer of the queries may end the search, or run a loop. */
  gboolean is_running;
  gboolean must_wake;
};

static void
search_free (GcogenSearch *self)
{
  gcogen_waiter_retire (self->waiter);
  gcogen_iter_clear (&self->iter);
  if (self->queries != NULL)
    gcogen_generator_start_close (self->queries);
  g_clear_object (&self->queries);
  gcogen_callback_clear (&self->callback);
  g_free (self);
}

/* The results of any query but the last at hand would be replaced before they were seen. */
static void
answer_last (GcogenSearch *self, const GcogenRun *run)
{
  gsize offset = (run->n_elements - 1) * self->callback.argument_type->size;
  g_autoptr (GcogenGenerator) results = NULL;
  g_autoptr (GError) error = NULL;

  gcogen_iter_advance (&self->iter, run->n_elements);
  gcogen_callback_map ((guint8 *) run->elements + offset, &results, &self->callback, &error);
  if (self->model != NULL)
    gcogen_load_replace (self->model, results, g_steal_pointer (&error));
}

static void
read_queries (GcogenSearch *self)
{
  g_autoptr (GcogenListModel) model = g_object_ref (self->model);
  g_autoptr (GError) error = NULL;
  GcogenRun run;
  GcogenStatus status = gcogen_iter_pull (&self->iter, self->waiter, &run, &error);

  if (self->model == NULL || status == GCOGEN_STATUS_PENDING)
    return;

  if (status == GCOGEN_STATUS_READY)
    {
      self->must_wake = TRUE;
      if (run.n_elements > 0)
        answer_last (self, &run);
      return;
    }

  /* They are over, or have another consumer: either way they are not for the model to close. */
  gcogen_search_end (model);
  g_clear_object (&self->queries);
  if (error != NULL)
    gcogen_load_add_failure (model, g_steal_pointer (&error));
}

static void
run_search (gpointer data)
{
  GcogenSearch *self = data;

  self->must_wake = self->is_running;
  if (self->is_running)
    return;

  self->is_running = TRUE;
  read_queries (self);
  self->is_running = FALSE;
  if (self->model == NULL)
    search_free (self);
  else if (self->must_wake)
    gcogen_waiter_wake (self->waiter);
}

void
gcogen_search_start (GcogenListModel *model, GcogenGenerator *queries, GcogenElementFunc func,
                     gpointer data, GDestroyNotify destroy)
{
  GcogenSearch *self = g_new0 (GcogenSearch, 1);

  self->model = model;
  self->queries = g_object_ref (queries);
  self->waiter = gcogen_waiter_new (model->scheduler, run_search, self);
  self->callback = (GcogenCallback) {
    .func = G_CALLBACK (func),
    .data = data,
    .destroy = destroy,
    .argument_type = gcogen_element_type_get (gcogen_generator_get_element_type (queries)),
    .result_type = gcogen_element_type_get (GCOGEN_TYPE_GENERATOR),
  };
  gcogen_iter_init (&self->iter, queries);

  /* The same queries may go on with another function. */
  if (model->search != NULL && model->search->queries == queries)
    g_clear_object (&model->search->queries);
  while (model->search != NULL)
    gcogen_search_end (model);
  model->search = self;
  gcogen_waiter_wake (self->waiter);
}

void
gcogen_search_end (GcogenListModel *model)
{
  GcogenSearch *self = g_steal_pointer (&model->search);

  if (self == NULL)
    return;
  self->model = NULL;
  if (!self->is_running)
    search_free (self);
}

void
gcogen_search_dispose (GcogenListModel *model)
{
  g_autoptr (GcogenGenerator) queries =
    model->search != NULL ? g_steal_pointer (&model->search->queries) : NULL;

  gcogen_search_end (model);
  if (queries != NULL)
    gcogen_generator_start_close_in_unref (queries);
}
