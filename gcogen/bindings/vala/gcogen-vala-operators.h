/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Operators that take a typed lambda, which returns its result or throws. */

#pragma once

#include <gcogen/bindings/vala/gcogen-vala-consume.h>

typedef gpointer (*GcogenValaMapFunc) (gconstpointer element, gpointer target, GError **error);
typedef gboolean (*GcogenValaFilterFunc) (gconstpointer element, gpointer target, GError **error);
typedef gpointer (*GcogenValaJoinFunc) (gconstpointer first, gconstpointer second, gpointer target,
                                        GError **error);

static inline void
gcogen_vala_reply (const GcogenValaLambda *lambda, GcogenReply *reply, gpointer result,
                   GError *error)
{
  GValue value = gcogen_vala_to_value (lambda->result_type, result);

  if (error != NULL)
    gcogen_reply_fail (reply, error);
  else
    gcogen_reply_set_value (reply, &value);
  if (result != NULL && lambda->free_result != NULL)
    lambda->free_result (result);
  g_clear_error (&error);
}

static inline void
gcogen_vala_call_map (const GValue *value, GcogenReply *reply, gpointer data)
{
  const GcogenValaLambda *lambda = data;
  GError *error = NULL;
  gpointer result = ((GcogenValaMapFunc) lambda->func) (
    gcogen_vala_from_value (lambda->type, value), lambda->target, &error);

  gcogen_vala_reply (lambda, reply, result, error);
}

static inline void
gcogen_vala_call_filter (const GValue *value, GcogenReply *reply, gpointer data)
{
  const GcogenValaLambda *lambda = data;
  GError *error = NULL;
  gboolean passes = ((GcogenValaFilterFunc) lambda->func) (
    gcogen_vala_from_value (lambda->type, value), lambda->target, &error);

  gcogen_vala_reply (lambda, reply, GINT_TO_POINTER (passes != FALSE), error);
}

static inline void
gcogen_vala_call_join (const GValue *first, const GValue *second, GcogenReply *reply, gpointer data)
{
  const GcogenValaLambda *lambda = data;
  GError *error = NULL;
  gpointer result = ((GcogenValaJoinFunc) lambda->func) (
    gcogen_vala_from_value (lambda->type, first),
    gcogen_vala_from_value (lambda->second_type, second), lambda->target, &error);

  gcogen_vala_reply (lambda, reply, result, error);
}

static inline GcogenValaLambda *
gcogen_vala_lambda_returning (GcogenGenerator *source, GType type, GDestroyNotify free_result,
                              GCOGEN_VALA_LAMBDA (GCallback))
{
  GcogenValaLambda *lambda = gcogen_vala_lambda_new (source, func, target, free_target);

  lambda->result_type = type;
  lambda->free_result = free_result;
  return lambda;
}

/* The last arguments of an operator, in a function that has a GCOGEN_VALA_LAMBDA(). */
#define GCOGEN_VALA_CALL(call, type, free_result)                                                  \
  call,                                                                                            \
    gcogen_vala_lambda_returning (self, type, free_result, (GCallback) func, target, free_target), \
    gcogen_vala_lambda_free

static inline GcogenGenerator *
gcogen_vala_filter (GcogenGenerator *self, GCOGEN_VALA_LAMBDA (GcogenValaFilterFunc))
{
  return gcogen_generator_filter (self,
                                  GCOGEN_VALA_CALL (gcogen_vala_call_filter, G_TYPE_BOOLEAN, NULL));
}

static inline GcogenGenerator *
gcogen_vala_take_while (GcogenGenerator *self, GCOGEN_VALA_LAMBDA (GcogenValaFilterFunc))
{
  return gcogen_generator_take_while (
    self, GCOGEN_VALA_CALL (gcogen_vala_call_filter, G_TYPE_BOOLEAN, NULL));
}

static inline GcogenGenerator *
gcogen_vala_map (GcogenGenerator *self, GCOGEN_VALA_TYPE (type),
                 GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  GCOGEN_VALA_RESOLVE (type);
  return gcogen_generator_map (self, type,
                               GCOGEN_VALA_CALL (gcogen_vala_call_map, type, free_type));
}

static inline GcogenGenerator *
gcogen_vala_parallel_map (GcogenGenerator *self, GCOGEN_VALA_TYPE (type),
                          GCOGEN_VALA_LAMBDA (GcogenValaMapFunc), GcogenScheduler *scheduler,
                          guint max_jobs, guint max_ahead)
{
  GCOGEN_VALA_RESOLVE (type);
  return gcogen_generator_parallel_map (self, type, scheduler, max_jobs, max_ahead,
                                        GCOGEN_VALA_CALL (gcogen_vala_call_map, type, free_type));
}

static inline GcogenGenerator *
gcogen_vala_flat_map (GcogenGenerator *self, GCOGEN_VALA_TYPE (type),
                      GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  GCOGEN_VALA_RESOLVE (type);
  return gcogen_generator_flat_map (
    self, type, GCOGEN_VALA_CALL (gcogen_vala_call_map, GCOGEN_TYPE_GENERATOR, g_object_unref));
}

static inline GcogenGenerator *
gcogen_vala_switch_to_latest (GcogenGenerator *self, GCOGEN_VALA_TYPE (type),
                              GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  GCOGEN_VALA_RESOLVE (type);
  return gcogen_generator_switch_to_latest (
    self, type, GCOGEN_VALA_CALL (gcogen_vala_call_map, GCOGEN_TYPE_GENERATOR, g_object_unref));
}

typedef GcogenGenerator *(*GcogenValaKeyedOperator) (GcogenGenerator *self, GcogenElementFunc func,
                                                     gpointer user_data, GDestroyNotify destroy);

static inline GcogenGenerator *
gcogen_vala_apply_keyed (GcogenValaKeyedOperator apply, GcogenGenerator *self,
                         GCOGEN_VALA_TYPE (key), GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  GCOGEN_VALA_RESOLVE (key);
  return apply (self, GCOGEN_VALA_CALL (gcogen_vala_call_map, key, free_key));
}

#define gcogen_vala_group_adjacent_by(...)                                                         \
  gcogen_vala_apply_keyed (gcogen_generator_group_adjacent, __VA_ARGS__)
#define gcogen_vala_group_adjacent(self) gcogen_generator_group_adjacent (self, NULL, NULL, NULL)

#define gcogen_vala_distinct_by(...)                                                               \
  gcogen_vala_apply_keyed (gcogen_generator_distinct, __VA_ARGS__)
#define gcogen_vala_distinct(self) gcogen_generator_distinct (self, NULL, NULL, NULL)

static inline GcogenGenerator *
gcogen_vala_skip_while (GcogenGenerator *self, GCOGEN_VALA_LAMBDA (GcogenValaFilterFunc))
{
  return gcogen_generator_skip_while (
    self, GCOGEN_VALA_CALL (gcogen_vala_call_filter, G_TYPE_BOOLEAN, NULL));
}

typedef void (*GcogenValaTapFunc) (gconstpointer element, gpointer target, GError **error);

static inline void
gcogen_vala_call_tap (const GValue *value, GcogenReply *reply, gpointer data)
{
  const GcogenValaLambda *lambda = data;
  g_autoptr (GError) error = NULL;

  ((GcogenValaTapFunc) lambda->func) (gcogen_vala_from_value (lambda->type, value), lambda->target,
                                      &error);
  if (error != NULL)
    gcogen_reply_fail (reply, error);
}

static inline GcogenGenerator *
gcogen_vala_tap (GcogenGenerator *self, GCOGEN_VALA_LAMBDA (GcogenValaTapFunc))
{
  return gcogen_generator_tap (self, GCOGEN_VALA_CALL (gcogen_vala_call_tap, G_TYPE_NONE, NULL));
}

static inline GcogenValaLambda
gcogen_vala_folding (GcogenGenerator *self, GType type, GDestroyNotify free_total,
                     GCOGEN_VALA_LAMBDA (GcogenValaJoinFunc))
{
  return (GcogenValaLambda) {
    type, (GCallback) func, target, free_target, gcogen_generator_get_element_type (self),
    type, free_total,
  };
}

static inline GcogenGenerator *
gcogen_vala_scan (GcogenGenerator *self, GCOGEN_VALA_TYPE (type), gconstpointer initial,
                  GCOGEN_VALA_LAMBDA (GcogenValaJoinFunc))
{
  GcogenValaLambda lambda;
  GValue value;

  GCOGEN_VALA_RESOLVE (type);
  lambda = gcogen_vala_folding (self, type, free_type, func, target, free_target);
  value = gcogen_vala_to_value (type, initial);
  return gcogen_generator_scan (self, type, &value, gcogen_vala_call_join,
                                g_memdup2 (&lambda, sizeof lambda), gcogen_vala_lambda_free);
}

static inline gpointer
gcogen_vala_copy_total (GType type, GBoxedCopyFunc copy, const GValue *value)
{
  gpointer total = value != NULL ? gcogen_vala_from_value (type, value) : NULL;

  return total != NULL && copy != NULL ? copy (total) : total;
}

static inline gpointer
gcogen_vala_fold (GcogenGenerator *self, GCOGEN_VALA_TYPE (given), gconstpointer initial,
                  GcogenValaJoinFunc func, gpointer target, GCancellable *cancellable,
                  GError **error)
{
  GType type = GCOGEN_VALA_ELEMENT_TYPE (given);
  GcogenValaLambda lambda = gcogen_vala_folding (self, type, free_given, func, target, NULL);
  GValue value = gcogen_vala_to_value (type, initial);
  const GValue *total;

  if (type == G_TYPE_INVALID)
    {
      g_propagate_error (error, gcogen_vala_type_error_new ());
      return NULL;
    }

  total =
    gcogen_generator_fold (self, type, &value, gcogen_vala_call_join, &lambda, cancellable, error);
  return gcogen_vala_copy_total (type, copy_given, total);
}

/* Vala tells a finish function no type, so the result carries that of the total. */
typedef struct
{
  GType type;
  GBoxedCopyFunc copy;
  GAsyncReadyCallback callback;
  gpointer user_data;
} GcogenValaFold;

static inline void
gcogen_vala_on_folded (GObject *source, GAsyncResult *result, gpointer data)
{
  const GcogenValaFold *fold = data;

  g_object_set_data_full (G_OBJECT (result), "gcogen-vala-fold", data, g_free);
  if (fold->callback != NULL)
    fold->callback (source, result, fold->user_data);
}

static inline void
gcogen_vala_fold_async (GcogenGenerator *self, GCOGEN_VALA_TYPE (given), gconstpointer initial,
                        GCOGEN_VALA_LAMBDA (GcogenValaJoinFunc), GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  GType type = GCOGEN_VALA_ELEMENT_TYPE (given);
  GcogenValaLambda lambda = gcogen_vala_folding (self, type, free_given, func, target, free_target);
  GcogenValaFold fold = { type, copy_given, callback, user_data };
  GValue value = gcogen_vala_to_value (type, initial);

  if (type == G_TYPE_INVALID)
    {
      if (free_target != NULL)
        free_target (target);
      g_task_report_error (self, callback, user_data, NULL, gcogen_vala_type_error_new ());
      return;
    }

  gcogen_generator_fold_async (self, type, &value, gcogen_vala_call_join,
                               g_memdup2 (&lambda, sizeof lambda), gcogen_vala_lambda_free,
                               cancellable, gcogen_vala_on_folded, g_memdup2 (&fold, sizeof fold));
}

static inline gpointer
gcogen_vala_fold_finish (GcogenGenerator *self, GAsyncResult *result, GError **error)
{
  const GcogenValaFold *fold = g_object_get_data (G_OBJECT (result), "gcogen-vala-fold");
  const GValue *total;

  if (fold == NULL)
    return g_task_propagate_pointer (G_TASK (result), error);
  total = gcogen_generator_fold_finish (self, result, error);
  return gcogen_vala_copy_total (fold->type, fold->copy, total);
}

static inline gboolean
gcogen_vala_first (GcogenGenerator *self, gconstpointer *element, GCancellable *cancellable,
                   GError **error)
{
  const GValue *value = NULL;

  gcogen_generator_first (self, &value, cancellable, error);
  return gcogen_vala_lend (self, value, element);
}

static inline gboolean
gcogen_vala_first_finish (GcogenGenerator *self, GAsyncResult *result, gconstpointer *element,
                          GError **error)
{
  const GValue *value = NULL;

  gcogen_generator_first_finish (self, result, &value, error);
  return gcogen_vala_lend (self, value, element);
}

#define gcogen_vala_chunk_get_size(self) ((int) gcogen_chunk_get_length (self))

static inline gpointer
gcogen_vala_chunk_get (GcogenChunk *self, int index)
{
  const GcogenElementType *type = gcogen_element_type_get (gcogen_chunk_get_element_type (self));
  gsize size;
  const guint8 *elements = gcogen_chunk_get_elements (self, type->gtype, &size);

  g_return_val_if_fail (index >= 0 && (gsize) index < size, NULL);

  return gcogen_vala_from_element (type, elements + index * type->size);
}
