/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The source and the calls are the inputs of one set. */

#include "config.h"

#include <gcogen/operators/combine/gcogen-input-set-private.h>
#include <gcogen/operators/combine/gcogen-map-call-private.h>

#define DEFAULT_JOBS 8
/* The results that may be due for each job, so that one slow call does not idle the others. */
#define DUE_PER_JOB 4

typedef struct
{
  GList link;
  gboolean is_done;
  GError *error;
  guint8 element[] __attribute__ ((aligned (16)));
} Result;

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenCallback callback;
  GcogenMapCallNew new_call;
  GcogenConcurrentFlags flags;
  gsize max_jobs;

  GcogenInputSet inputs; /* a call has its result as its data */
  GcogenInput *source;   /* NULL once no more calls are to start */
  GError *error;         /* of the source */
  gsize n_jobs;
  GQueue due;   /* results, in the order of their elements */
  GQueue ready; /* results, in the order that they are to be given */
  Result *lent;
} GcogenConcurrentMap;

static void
free_result (GcogenConcurrentMap *self, Result *result)
{
  if (result == NULL)
    return;
  gcogen_element_type_clear (self->callback.result_type, result->element, 1);
  g_clear_error (&result->error);
  g_aligned_free (result);
}

static void
drop_source (GcogenConcurrentMap *self, GcogenWaiter *waiter)
{
  if (self->source != NULL)
    gcogen_input_set_remove (&self->inputs, g_steal_pointer (&self->source), waiter);
}

static void
start_call (GcogenConcurrentMap *self, const GcogenRun *run)
{
  g_autoptr (GcogenGenerator) call = self->new_call (&self->callback, run);
  Result *result =
    g_aligned_alloc0 (1, sizeof *result + self->callback.result_type->size, G_ALIGNOF (Result));

  gcogen_iter_advance (&self->source->iter, 1);
  result->link.data = result;
  g_queue_push_tail_link (&self->due, &result->link);
  gcogen_input_set_add (&self->inputs, call)->data = result;
  self->n_jobs++;
}

/* Takes @error. Without one, @run has the result. */
static void
end_call (GcogenConcurrentMap *self, GcogenInput *call, const GcogenRun *run, GError *error,
          GcogenWaiter *waiter)
{
  Result *result = call->data;
  Result *next = (self->flags & GCOGEN_CONCURRENT_UNORDERED) != 0 ? result : self->due.head->data;

  if (error != NULL)
    drop_source (self, waiter);
  else
    gcogen_element_type_keep (self->callback.result_type, result->element, run->elements, 1,
                              gcogen_run_can_move (run));
  result->error = error;
  result->is_done = TRUE;
  gcogen_input_set_remove (&self->inputs, call, waiter);
  self->n_jobs--;

  for (; next != NULL && next->is_done; next = g_queue_peek_head (&self->due))
    {
      g_queue_unlink (&self->due, &next->link);
      g_queue_push_tail_link (&self->ready, &next->link);
    }
}

static gboolean
has_room (GcogenConcurrentMap *self)
{
  guint64 max_held = (guint64) self->max_jobs * (self->ready.length > 0 ? 1 : DUE_PER_JOB);

  return self->n_jobs < self->max_jobs && self->due.length + self->ready.length < max_held;
}

/* Deals with what one input has to say. Gives "ready" if another may have more. */
static GcogenStatus
serve_input (GcogenConcurrentMap *self, GcogenWaiter *waiter)
{
  GError *error = NULL;
  GcogenInput *input;
  GcogenStatus status;
  GcogenRun run;

  if (gcogen_input_set_is_empty (&self->inputs))
    return GCOGEN_STATUS_END;
  if (self->source != NULL)
    gcogen_input_set_paused (self->source, !has_room (self));

  status = gcogen_input_set_pull (&self->inputs, waiter, &input, &run, &error);
  if (status == GCOGEN_STATUS_PENDING || (status == GCOGEN_STATUS_READY && run.n_elements == 0))
    return status;

  if (input != self->source)
    {
      if (status != GCOGEN_STATUS_READY)
        gcogen_callback_ensure_error (&error);
      end_call (self, input, &run, error, waiter);
    }
  else if (status == GCOGEN_STATUS_READY)
    start_call (self, &run);
  else
    {
      self->error = error;
      drop_source (self, waiter);
    }
  return GCOGEN_STATUS_READY;
}

static GcogenStatus
map_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenConcurrentMap *self = (GcogenConcurrentMap *) generator;
  GcogenStatus status;

  free_result (self, g_steal_pointer (&self->lent));
  do
    status = serve_input (self, waiter);
  while (status == GCOGEN_STATUS_READY && !gcogen_waiter_need_preempt (waiter));

  if (self->ready.length == 0 && status == GCOGEN_STATUS_END)
    return gcogen_end_with (&self->error, error);
  if (self->ready.length == 0)
    return status == GCOGEN_STATUS_READY ? gcogen_run_lend_nothing (run) : status;

  self->lent = g_queue_pop_head_link (&self->ready)->data;
  if (self->lent->error != NULL)
    return gcogen_end_with (&self->lent->error, error);
  *run = (GcogenRun) { self->lent->element, 1, GCOGEN_RUN_OWNED };
  return GCOGEN_STATUS_READY;
}

static gboolean
map_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenConcurrentMap *self = (GcogenConcurrentMap *) generator;

  free_result (self, g_steal_pointer (&self->lent));
  while (self->due.length > 0)
    free_result (self, g_queue_pop_head_link (&self->due)->data);
  while (self->ready.length > 0)
    free_result (self, g_queue_pop_head_link (&self->ready)->data);
  g_clear_error (&self->error);

  if (!gcogen_input_set_close (&self->inputs, waiter))
    return FALSE;
  gcogen_callback_clear (&self->callback);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenConcurrentMap, gcogen_concurrent_map, map_pull, map_close)

static GcogenGenerator *
map_new (GcogenGenerator *source, GType element_type, guint max_jobs, GcogenConcurrentFlags flags,
         GcogenMapCallNew new_call, const GcogenCallback *callback)
{
  GcogenConcurrentMap *self;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (source), NULL);
  g_return_val_if_fail (callback->result_type != NULL && callback->func != NULL, NULL);

  self =
    gcogen_base_generator_new (gcogen_concurrent_map_get_type (), callback->result_type->gtype);
  self->source = gcogen_input_set_add (&self->inputs, source);
  self->callback = *callback;
  self->callback.argument_type = self->source->type;
  self->new_call = new_call;
  self->flags = flags;
  self->max_jobs = max_jobs > 0 ? max_jobs : DEFAULT_JOBS;
  if (element_type != G_TYPE_NONE
      && !gcogen_check_element_type (self->source->type, element_type, &self->error))
    drop_source (self, NULL);
  return (GcogenGenerator *) self;
}

/**
 * gcogen_generator_concurrent_map:
 * @self: a generator
 * @result_type: the type of the results; %G_TYPE_VALUE carries any value
 * @max_jobs: the most calls that are under way at a time, or 0 for 8
 * @flags: whether the results keep their order
 * @func: (scope notified) (closure user_data) (destroy destroy): starts the work for an element, and
 *   replies when that is over
 * @user_data: its data
 * @destroy: (nullable): frees @user_data, after the last answer
 *
 * Turns each element into another, by a function that takes its time. No thread is used: @func is
 * called on the consumer's, during a pull. While results wait for an earlier one, up to four times
 * @max_jobs elements are held.
 *
 * A call that fails ends the map, in the place of its result. An error of @self comes after the last
 * result. A close cancels the calls under way, and completes once they have answered.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_concurrent_map (GcogenGenerator *self, GType result_type, guint max_jobs,
                                 GcogenConcurrentFlags flags, GcogenAsyncElementFunc func,
                                 gpointer user_data, GDestroyNotify destroy)
{
  return map_new (self, G_TYPE_NONE, max_jobs, flags, gcogen_map_call_new_async,
                  &(GcogenCallback) { G_CALLBACK (func), user_data, destroy,
                                      .result_type = gcogen_element_type_get (result_type) });
}

/**
 * gcogen_generator_concurrent_map_raw: (skip)
 * @self: a generator
 * @element_type: the type that @func reads
 * @result_type: the type that it writes
 * @max_jobs: the most calls that are under way at a time, or 0 for 8
 * @flags: whether the results keep their order
 * @func: makes the result for an element, and may await
 * @user_data: its data
 * @destroy: (nullable): frees @user_data, after the last call has returned
 *
 * Turns each element into another, with a fiber for each call. Like any producer, those run on the
 * consumer's thread, and only during a pull. While results wait for an earlier one, up to four times
 * @max_jobs elements are held.
 *
 * A call that fails ends the map, in the place of its result. An error of @self comes after the last
 * result. A close makes the awaits of the calls under way fail, and completes once they have returned.
 *
 * Returns: (transfer full): a generator of @result_type, which holds a reference on @self
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_generator_concurrent_map_raw (GcogenGenerator *self, GType element_type, GType result_type,
                                     guint max_jobs, GcogenConcurrentFlags flags,
                                     GcogenFiberMapFunc func, gpointer user_data,
                                     GDestroyNotify destroy)
{
  return map_new (self, element_type, max_jobs, flags, gcogen_map_call_new_fiber,
                  &(GcogenCallback) { G_CALLBACK (func), user_data, destroy,
                                      .result_type = gcogen_element_type_get (result_type) });
}
