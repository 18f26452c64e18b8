/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Typed ways to consume. Each lends its element, and the compiler adds a copy where one is kept. */

#pragma once

#include <gcogen/bindings/vala/gcogen-vala-element.h>

typedef gboolean (*GcogenValaPredicate) (gconstpointer element, gpointer target);

typedef struct
{
  GcogenIter iter;
  const GcogenElementType *type;
  gconstpointer current;
} GcogenValaIterator;

typedef struct
{
  GAsyncResult *owner;
  GType type;
  const GValue *values;
  int size;
} GcogenValaBatch;

/* A lambda, with the types of what it takes and of what it gives. */
typedef struct
{
  GType type;
  GCallback func;
  gpointer target;
  GDestroyNotify free_target;
  GType second_type;
  GType result_type;
  GDestroyNotify free_result;
} GcogenValaLambda;

static inline GcogenValaLambda *
gcogen_vala_lambda_new (GcogenGenerator *source, GCallback func, gpointer target,
                        GDestroyNotify free_target)
{
  GcogenValaLambda lambda = { source != NULL ? gcogen_generator_get_element_type (source) : 0, func,
                              target, free_target };

  return g_memdup2 (&lambda, sizeof lambda);
}

static inline void
gcogen_vala_lambda_free (gpointer data)
{
  GcogenValaLambda *lambda = data;

  if (lambda->free_target != NULL)
    lambda->free_target (lambda->target);
  g_free (lambda);
}

static inline gboolean
gcogen_vala_call_predicate (const GValue *value, gpointer data)
{
  const GcogenValaLambda *lambda = data;

  return ((GcogenValaPredicate) lambda->func) (gcogen_vala_from_value (lambda->type, value),
                                               lambda->target);
}

static inline GcogenValaIterator *
gcogen_vala_iterator_new (GcogenGenerator *generator)
{
  GcogenValaIterator *self = g_new0 (GcogenValaIterator, 1);

  gcogen_iter_init (&self->iter, generator);
  self->type = gcogen_element_type_get (gcogen_generator_get_element_type (generator));
  return self;
}

static inline void
gcogen_vala_iterator_free (GcogenValaIterator *self)
{
  gcogen_iter_clear (&self->iter);
  g_free (self);
}

static inline gboolean
gcogen_vala_iterator_next (GcogenValaIterator *self, GError **error)
{
  self->current = gcogen_iter_next_ (&self->iter, self->type->gtype, self->type->size, error);
  return self->current != NULL;
}

static inline gpointer
gcogen_vala_iterator_get (GcogenValaIterator *self)
{
  g_return_val_if_fail (self->current != NULL, NULL);

  return gcogen_vala_from_element (self->type, self->current);
}

static inline gboolean
gcogen_vala_lend (GcogenGenerator *self, const GValue *value, gconstpointer *element)
{
  GType type = gcogen_generator_get_element_type (self);

  if (element != NULL)
    *element = value != NULL ? gcogen_vala_from_value (type, value) : NULL;
  return value != NULL;
}

static inline gboolean
gcogen_vala_next (GcogenGenerator *self, gconstpointer *element, GCancellable *cancellable,
                  GError **error)
{
  const GValue *value;

  gcogen_generator_next (self, &value, cancellable, error);
  return gcogen_vala_lend (self, value, element);
}

static inline GcogenStatus
gcogen_vala_next_timeout (GcogenGenerator *self, GTimeSpan timeout, gconstpointer *element,
                          GCancellable *cancellable, GError **error)
{
  const GValue *value;
  GcogenStatus status = gcogen_generator_next_timeout (self, timeout, &value, cancellable, error);

  gcogen_vala_lend (self, value, element);
  return status;
}

static inline gboolean
gcogen_vala_next_finish (GcogenGenerator *self, GAsyncResult *result, gconstpointer *element,
                         GError **error)
{
  const GValue *value;

  gcogen_generator_next_finish (self, result, &value, error);
  return gcogen_vala_lend (self, value, element);
}

static inline GcogenValaBatch *
gcogen_vala_next_batch_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  GcogenValaBatch batch = { result, gcogen_generator_get_element_type (self) };
  gsize size;

  batch.values = gcogen_generator_next_batch_finish (self, result, &size, error);
  if (size == 0)
    return NULL;
  batch.size = (int) size;
  g_object_ref (result);
  return g_memdup2 (&batch, sizeof batch);
}

#define gcogen_vala_batch_get_size(self) ((self)->size)

static inline gpointer
gcogen_vala_batch_get (GcogenValaBatch *self, int index)
{
  g_return_val_if_fail (index >= 0 && index < self->size, NULL);

  return gcogen_vala_from_value (self->type, &self->values[index]);
}

static inline void
gcogen_vala_batch_free (GcogenValaBatch *self)
{
  g_object_unref (self->owner);
  g_free (self);
}

static inline void
gcogen_vala_foreach_async (GcogenGenerator *self, GcogenValaPredicate func, gpointer target,
                           GDestroyNotify free_target, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  gcogen_generator_foreach_async (
    self, gcogen_vala_call_predicate,
    gcogen_vala_lambda_new (self, (GCallback) func, target, free_target), gcogen_vala_lambda_free,
    cancellable, callback, user_data);
}

static inline GcogenGenerator *
gcogen_vala_cast (GcogenGenerator *self, GCOGEN_VALA_TYPE (type), GError **error)
{
  const char *domain = "gcogen-1"; /* the message is one of the library's own */
  GType actual = gcogen_generator_get_element_type (self);

  if (g_type_is_a (actual, GCOGEN_VALA_ELEMENT_TYPE (type)))
    return g_object_ref (self);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
               g_dgettext (domain, "The elements are of type %s, not %s"), g_type_name (actual),
               g_type_name (type));
  return NULL;
}
