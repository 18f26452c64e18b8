/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Operators over several generators, over errors, and over async methods. */

#pragma once

#include <gcogen/bindings/vala/gcogen-vala-operators.h>

typedef GcogenGenerator *(*GcogenValaPairOperator) (GcogenGenerator *self, GcogenGenerator *other,
                                                    GType result_type, GcogenPairFunc func,
                                                    gpointer user_data, GDestroyNotify destroy);

static inline GcogenGenerator *
gcogen_vala_apply_to_pairs (GcogenValaPairOperator apply, GcogenGenerator *self,
                            GCOGEN_VALA_TYPE (second), GCOGEN_VALA_TYPE (type),
                            GcogenGenerator *other, GCOGEN_VALA_LAMBDA (GcogenValaJoinFunc))
{
  GcogenValaLambda *lambda;

  GCOGEN_VALA_RESOLVE (type);
  lambda =
    gcogen_vala_lambda_returning (self, type, free_type, (GCallback) func, target, free_target);
  lambda->second_type = gcogen_generator_get_element_type (other);
  return apply (self, other, type, gcogen_vala_call_join, lambda, gcogen_vala_lambda_free);
}

#define gcogen_vala_zip(...) gcogen_vala_apply_to_pairs (gcogen_generator_zip, __VA_ARGS__)
#define gcogen_vala_combine_latest(...)                                                            \
  gcogen_vala_apply_to_pairs (gcogen_generator_combine_latest, __VA_ARGS__)

static inline GcogenGenerator *
gcogen_vala_concat_all (GCOGEN_VALA_TYPE (type), GcogenGenerator **sources, int n_sources)
{
  return gcogen_concat (GCOGEN_VALA_ELEMENT_TYPE (type), sources, n_sources);
}

static inline GcogenGenerator *
gcogen_vala_merge_all (GCOGEN_VALA_TYPE (type), GcogenGenerator **sources, int n_sources,
                       GcogenMergeFlags flags)
{
  return gcogen_merge (GCOGEN_VALA_ELEMENT_TYPE (type), sources, n_sources, flags);
}

#define gcogen_vala_zip_all(type, copy, destroy, sources, n_sources) gcogen_zip (sources, n_sources)

static inline GcogenGenerator **
gcogen_vala_tee (GcogenGenerator *self, guint n_branches, guint max_ahead, int *length)
{
  g_autoptr (GPtrArray) branches = gcogen_generator_tee (self, n_branches, max_ahead);

  *length = branches != NULL ? (int) branches->len : 0;
  return branches != NULL ? (GcogenGenerator **) g_ptr_array_steal (branches, NULL) : NULL;
}

static inline void
gcogen_vala_call_recover (const GError *failure, GcogenReply *reply, gpointer data)
{
  const GcogenValaLambda *lambda = data;
  GError *error = NULL;
  gpointer source = ((GcogenValaMapFunc) lambda->func) (failure, lambda->target, &error);

  gcogen_vala_reply (lambda, reply, source, error);
}

static inline GcogenGenerator *
gcogen_vala_catch (GcogenGenerator *self, GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  return gcogen_generator_catch (
    self, GCOGEN_VALA_CALL (gcogen_vala_call_recover, GCOGEN_TYPE_GENERATOR, g_object_unref));
}

static inline GcogenGenerator *
gcogen_vala_retry (GCOGEN_VALA_TYPE (type), GCOGEN_VALA_LAMBDA (GcogenValaMapFunc), guint attempts,
                   GTimeSpan delay, GTimeSpan max_delay)
{
  GcogenGenerator *self = NULL;

  GCOGEN_VALA_RESOLVE (type);
  return gcogen_retry (
    type, attempts, delay, max_delay,
    GCOGEN_VALA_CALL (gcogen_vala_call_recover, GCOGEN_TYPE_GENERATOR, g_object_unref));
}

typedef void (*GcogenValaStartFunc) (gconstpointer element, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data,
                                     gpointer target);

/* The two halves of an async method. The library keeps them until the last call has answered. */
typedef struct
{
  GcogenValaLambda *begin;
  GcogenValaLambda *end;
} GcogenValaMethod;

typedef struct
{
  const GcogenValaLambda *end;
  GcogenReply *reply;
} GcogenValaCall;

static inline void
gcogen_vala_method_free (gpointer data)
{
  GcogenValaMethod *method = data;

  gcogen_vala_lambda_free (method->begin);
  gcogen_vala_lambda_free (method->end);
  g_free (method);
}

static inline void
gcogen_vala_end_call (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree GcogenValaCall *call = data;
  const GcogenValaLambda end = *call->end; /* the answer may free it */
  GError *error = NULL;
  gpointer answer = ((GcogenValaMapFunc) end.func) (result, end.target, &error);

  gcogen_vala_reply (&end, call->reply, answer, error);
  gcogen_reply_unref (call->reply);
}

static inline void
gcogen_vala_begin_call (const GValue *value, GcogenReply *reply, GCancellable *cancellable,
                        gpointer data)
{
  const GcogenValaMethod *method = data;
  GcogenValaCall call = { method->end, gcogen_reply_ref (reply) };

  ((GcogenValaStartFunc) method->begin->func) (
    gcogen_vala_from_value (method->begin->type, value), cancellable, gcogen_vala_end_call,
    g_memdup2 (&call, sizeof call), method->begin->target);
}

static inline GcogenGenerator *
gcogen_vala_concurrent_map (GcogenGenerator *self, GCOGEN_VALA_TYPE (type),
                            GcogenValaStartFunc begin, gpointer begin_target,
                            GDestroyNotify free_begin_target,
                            GCOGEN_VALA_LAMBDA (GcogenValaMapFunc), guint max_jobs,
                            GcogenConcurrentFlags flags)
{
  GType result_type = GCOGEN_VALA_ELEMENT_TYPE (type);
  GcogenValaMethod *method = g_new (GcogenValaMethod, 1);

  method->begin = gcogen_vala_lambda_new (self, (GCallback) begin, begin_target, free_begin_target);
  method->end = gcogen_vala_lambda_returning (NULL, result_type, free_type, (GCallback) func,
                                              target, free_target);
  if (result_type == G_TYPE_INVALID)
    return gcogen_vala_refuse_type (method, gcogen_vala_method_free);
  return gcogen_generator_concurrent_map (self, result_type, max_jobs, flags,
                                          gcogen_vala_begin_call, method, gcogen_vala_method_free);
}
