/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The list model's functions as typed lambdas. A model takes generators of any type, so each element
 * is checked against the type that the lambda was given. */

#pragma once

#include <gcogen/bindings/vala/gcogen-vala-operators.h>

typedef gboolean (*GcogenValaEqualFunc) (gconstpointer first, gconstpointer second,
                                         gpointer target);
typedef int (*GcogenValaCompareFunc) (gconstpointer first, gconstpointer second, gpointer target);

static inline gboolean
gcogen_vala_value_is_a (const GValue *value, GType type)
{
  if (type == G_TYPE_VALUE || g_type_is_a (G_VALUE_TYPE (value), type))
    return TRUE;
  return G_VALUE_HOLDS_OBJECT (value)
         && G_TYPE_CHECK_INSTANCE_TYPE (g_value_get_object (value), type);
}

static inline gboolean
gcogen_vala_check_row (const GcogenValaLambda *lambda, const GValue *value, GcogenReply *reply)
{
  g_autoptr (GError) error = NULL;

  if (gcogen_vala_value_is_a (value, lambda->type))
    return TRUE;
  error = g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                       g_dgettext ("gcogen-1", "The elements are of type %s, not %s"),
                       G_IS_VALUE (value) ? G_VALUE_TYPE_NAME (value) : "void",
                       g_type_name (lambda->type));
  gcogen_reply_fail (reply, error);
  return FALSE;
}

static inline void
gcogen_vala_call_row_map (const GValue *value, GcogenReply *reply, gpointer data)
{
  if (gcogen_vala_check_row (data, value, reply))
    gcogen_vala_call_map (value, reply, data);
}

static inline void
gcogen_vala_call_row_filter (const GValue *value, GcogenReply *reply, gpointer data)
{
  if (gcogen_vala_check_row (data, value, reply))
    gcogen_vala_call_filter (value, reply, data);
}

static inline void
gcogen_vala_call_equal (const GValue *first, const GValue *second, GcogenReply *reply,
                        gpointer data)
{
  const GcogenValaLambda *lambda = data;

  if (gcogen_vala_check_row (lambda, first, reply) && gcogen_vala_check_row (lambda, second, reply))
    gcogen_reply_set_boolean (
      reply, ((GcogenValaEqualFunc) lambda->func) (gcogen_vala_from_value (lambda->type, first),
                                                   gcogen_vala_from_value (lambda->type, second),
                                                   lambda->target));
}

static inline int
gcogen_vala_call_compare (const GValue *first, const GValue *second, gpointer data)
{
  const GcogenValaLambda *lambda = data;

  g_return_val_if_fail (gcogen_vala_value_is_a (first, lambda->type)
                          && gcogen_vala_value_is_a (second, lambda->type),
                        0);

  return ((GcogenValaCompareFunc) lambda->func) (gcogen_vala_from_value (lambda->type, first),
                                                 gcogen_vala_from_value (lambda->type, second),
                                                 lambda->target);
}

static inline GcogenValaLambda *
gcogen_vala_row_lambda_new (GType type, GType result_type, GDestroyNotify free_result,
                            GCOGEN_VALA_LAMBDA (GCallback))
{
  GcogenValaLambda *lambda =
    gcogen_vala_lambda_returning (NULL, result_type, free_result, func, target, free_target);

  lambda->type = type;
  return lambda;
}

/* The last arguments of a setter, in a function that has a `type` and a GCOGEN_VALA_LAMBDA(). */
#define GCOGEN_VALA_ROW_CALL(call, result_type, free_result)                                       \
  func != NULL ? (call) : NULL,                                                                    \
    gcogen_vala_row_lambda_new (GCOGEN_VALA_ELEMENT_TYPE (type), result_type, free_result,         \
                                (GCallback) func, target, free_target),                            \
    gcogen_vala_lambda_free

static inline void
gcogen_vala_list_model_set_key_func (GcogenListModel *self, GCOGEN_VALA_TYPE (type),
                                     GCOGEN_VALA_TYPE (key), GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  key = GCOGEN_VALA_ELEMENT_TYPE (key);
  g_return_if_fail (key != G_TYPE_INVALID);

  gcogen_list_model_set_key_func (self,
                                  GCOGEN_VALA_ROW_CALL (gcogen_vala_call_row_map, key, free_key));
}

static inline void
gcogen_vala_list_model_set_sort_key_func (GcogenListModel *self, GCOGEN_VALA_TYPE (type),
                                          GCOGEN_VALA_TYPE (key),
                                          GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  key = GCOGEN_VALA_ELEMENT_TYPE (key);
  g_return_if_fail (key != G_TYPE_INVALID);

  gcogen_list_model_set_sort_key_func (
    self, GCOGEN_VALA_ROW_CALL (gcogen_vala_call_row_map, key, free_key));
}

static inline void
gcogen_vala_list_model_set_remove_func (GcogenListModel *self, GCOGEN_VALA_TYPE (type),
                                        GCOGEN_VALA_LAMBDA (GcogenValaFilterFunc))
{
  gcogen_list_model_set_remove_func (
    self, GCOGEN_VALA_ROW_CALL (gcogen_vala_call_row_filter, G_TYPE_BOOLEAN, NULL));
}

static inline void
gcogen_vala_list_model_set_equal_func (GcogenListModel *self, GCOGEN_VALA_TYPE (type),
                                       GCOGEN_VALA_LAMBDA (GcogenValaEqualFunc))
{
  gcogen_list_model_set_equal_func (
    self, GCOGEN_VALA_ROW_CALL (gcogen_vala_call_equal, G_TYPE_BOOLEAN, NULL));
}

static inline void
gcogen_vala_list_model_set_compare_func (GcogenListModel *self, GCOGEN_VALA_TYPE (type),
                                         GCOGEN_VALA_LAMBDA (GcogenValaCompareFunc))
{
  gcogen_list_model_set_compare_func (
    self, GCOGEN_VALA_ROW_CALL (gcogen_vala_call_compare, G_TYPE_INT, NULL));
}

static inline void
gcogen_vala_list_model_search (GcogenListModel *self, GCOGEN_VALA_TYPE (type),
                               GcogenGenerator *queries, GCOGEN_VALA_LAMBDA (GcogenValaMapFunc))
{
  gcogen_list_model_search (
    self, queries,
    GCOGEN_VALA_ROW_CALL (gcogen_vala_call_row_map, GCOGEN_TYPE_GENERATOR, g_object_unref));
}

static inline gconstpointer
gcogen_vala_item_get_element (GcogenItem *self, GCOGEN_VALA_TYPE (type))
{
  const GValue *value = gcogen_item_get_value (self);

  type = GCOGEN_VALA_ELEMENT_TYPE (type);
  g_return_val_if_fail (value != NULL && gcogen_vala_value_is_a (value, type), NULL);

  return gcogen_vala_from_value (type, value);
}
