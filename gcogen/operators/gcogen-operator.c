/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/gcogen-operator-private.h>

#define MAX_SLOT_BYTES 16384

typedef GcogenBaseGeneratorClass GcogenOperatorClass;

static GType gcogen_operator_get_type (void);
G_DEFINE_FINAL_TYPE (GcogenOperator, gcogen_operator, GCOGEN_TYPE_BASE_GENERATOR)

static void
clear_slots (GcogenOperator *self)
{
  if (self->n_owned > 0 && !self->type->is_plain)
    gcogen_element_type_clear (self->type, self->slots, self->n_owned);
  self->n_owned = 0;
}

static GcogenStatus
operator_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenOperator *self = (GcogenOperator *) generator;

  clear_slots (self);
  if (!self->is_over)
    {
      GcogenStatus status = self->funcs->pull (self, waiter, run);

      if (!gcogen_status_is_final (status))
        return status;
    }

  if (self->error == NULL)
    return GCOGEN_STATUS_END;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return GCOGEN_STATUS_ERROR;
}

/* Returns whether all have closed. */
static gboolean
poll_retired (GcogenOperator *self, GcogenWaiter *waiter)
{
  if (self->retired == NULL)
    return TRUE;

  for (guint i = self->retired->len; i-- > 0;)
    if (gcogen_front_close (gcogen_generator_get_front (self->retired->pdata[i]), waiter, TRUE))
      g_ptr_array_remove_index_fast (self->retired, i);
  return self->retired->len == 0;
}

static gboolean
operator_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenOperator *self = (GcogenOperator *) generator;
  gboolean is_done;

  clear_slots (self);
  if (self->state != NULL && (self->funcs->close == NULL || self->funcs->close (self, waiter)))
    g_clear_pointer (&self->state, g_free);
  gcogen_deadline_clear (&self->deadline);

  is_done = poll_retired (self, waiter) && self->state == NULL;
  for (gsize i = 0; i < self->n_sources; i++)
    is_done &= gcogen_iter_close (&self->sources[i], waiter);
  if (!is_done)
    return FALSE;

  gcogen_callback_clear (&self->callback);
  g_clear_pointer (&self->retired, g_ptr_array_unref);
  g_clear_pointer (&self->sources, g_free);
  g_clear_pointer (&self->slots, g_free);
  g_clear_error (&self->error);
  return TRUE;
}

static void
gcogen_operator_class_init (GcogenOperatorClass *klass)
{
  klass->pull = operator_pull;
  klass->close = operator_close;
}

static void
gcogen_operator_init (GcogenOperator *self)
{
}

GcogenOperator *
gcogen_operator_new (const GcogenOperatorFuncs *funcs, const GcogenElementType *type,
                     GcogenGenerator *source, gsize n_sources)
{
  GcogenIter *sources = g_new0 (GcogenIter, n_sources);
  GcogenOperator *self;

  gcogen_iter_init (sources, source);
  if (type == NULL)
    type = sources->element_type;

  self = gcogen_base_new (gcogen_operator_get_type (), type);
  self->funcs = funcs;
  self->type = type;
  self->state = g_malloc0 (funcs->state_size);
  self->sources = sources;
  self->n_sources = n_sources;
  self->n_slots = CLAMP (MAX_SLOT_BYTES / type->size, 1, GCOGEN_OPERATOR_STEP);
  return self;
}

void
gcogen_operator_set_callback (GcogenOperator *self, const GcogenElementType *result_type,
                              GCallback func, gpointer data, GDestroyNotify destroy)
{
  self->callback =
    (GcogenCallback){ func, data, destroy, self->sources->element_type, result_type };
}

static gsize
call_raw (GcogenOperator *self, GcogenSlice *slice, const guint8 *elements, gsize count,
          guint8 *results)
{
  const GcogenCallback *callback = &self->callback;
  GcogenCalls_ calls = {
    .func = callback->func,
    .data = callback->data,
    .preempt = &slice->over,
    .error = &self->error,
    .element = elements,
    .limit = elements + count * callback->argument_type->size,
    .element_size = callback->argument_type->size,
    .result_size = callback->result_type->size,
  };
  gsize done = 0;
  gboolean ok;

  do
    {
      ok = self->loop (&calls, results + done * calls.result_size);
      done = gcogen_element_count (callback->argument_type, calls.element - elements);
    }
  while (ok && done < count && !gcogen_slice_is_over (slice));

  if (!ok)
    gcogen_callback_ensure_error (&self->error);
  return done;
}

gsize
gcogen_operator_call (GcogenOperator *self, GcogenWaiter *waiter, gconstpointer elements,
                      gconstpointer seconds, gsize count, gpointer results)
{
  GcogenSlice *slice = gcogen_waiter_get_slice (waiter);

  count = self->loop != NULL ? call_raw (self, slice, elements, count, results)
                             : gcogen_callback_run (&self->callback, slice, elements, seconds,
                                                    count, results, &self->error);
  self->is_over = self->error != NULL;
  return count;
}

void
gcogen_operator_fail (GcogenOperator *self, GError *error)
{
  self->is_over = TRUE;
  if (self->error == NULL)
    self->error = error;
  else
    g_clear_error (&error);
}

gboolean
gcogen_operator_check_type (GcogenOperator *self, const GcogenIter *source, GType type)
{
  GError *error = NULL;

  if (g_type_is_a (source->element_type->gtype, type))
    return TRUE;
  gcogen_element_type_set_mismatch (&error, source->element_type, type, 0);
  gcogen_operator_fail (self, error);
  return FALSE;
}

GcogenStatus
gcogen_operator_read (GcogenOperator *self, GcogenIter *source, GcogenWaiter *waiter,
                      GcogenRun *run)
{
  GcogenStatus status = GCOGEN_STATUS_ERROR;

  if (G_LIKELY (self->error == NULL))
    status = gcogen_iter_pull (source, waiter, run, &self->error);
  if (G_LIKELY (status == GCOGEN_STATUS_READY))
    return status;

  *run = (GcogenRun){ NULL };
  return status;
}

void
gcogen_operator_retire (GcogenOperator *self, GcogenIter *source)
{
  poll_retired (self, NULL);
  if (gcogen_iter_close (source, NULL))
    return;

  if (self->retired == NULL)
    self->retired = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_add (self->retired, g_object_ref (((GcogenFront *) source->front)->generator));
  gcogen_iter_clear (source);
}

guint8 *
gcogen_operator_get_slots (GcogenOperator *self)
{
  if (self->slots == NULL)
    self->slots = g_malloc_n (self->n_slots, self->type->size);
  return self->slots;
}
