/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Lambdas as producers. Vala compiles to C, so unlike a script it can run on a fiber. */

#pragma once

#include <gcogen/bindings/vala/gcogen-vala-consume.h>

typedef struct
{
  GcogenCoroutine *co;
  GType type;
  gboolean is_object;
} GcogenValaProducer;

typedef void (*GcogenValaProducerFunc) (GcogenValaProducer *producer, gpointer target,
                                        GError **error);

static inline gboolean
gcogen_vala_producer_yield (GcogenValaProducer *self, gconstpointer element)
{
  GValue value;

  if (self->type == G_TYPE_INT)
    return gcogen_yield_int (self->co, GPOINTER_TO_INT (element));
  if (self->type == G_TYPE_STRING)
    return gcogen_yield_string (self->co, element);
  if (self->is_object)
    return gcogen_yield_object (self->co, (gpointer) element);
  value = gcogen_vala_to_value (self->type, element);
  return gcogen_yield_value (self->co, &value);
}

#define gcogen_vala_producer_flush(self) gcogen_flush ((self)->co)
#define gcogen_vala_producer_yield_from(self, generator, error)                                    \
  gcogen_yield_from ((self)->co, generator, error)
#define gcogen_vala_producer_sleep(self, delay, error) gcogen_sleep ((self)->co, delay, error)
#define gcogen_vala_producer_maybe_preempt(self, error) gcogen_maybe_preempt ((self)->co, error)
#define gcogen_vala_producer_get_cancellable(self) gcogen_coroutine_get_cancellable ((self)->co)

typedef void (*GcogenValaBeginFunc) (GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data, gpointer target);

static inline GAsyncResult *
gcogen_vala_producer_await (GcogenValaProducer *self, GcogenValaBeginFunc begin, gpointer target)
{
  begin (GCOGEN_ASYNC (self->co), target);
  return gcogen_await (self->co);
}

static inline gboolean
gcogen_vala_produce (GcogenCoroutine *co, gpointer data, GError **error)
{
  const GcogenValaLambda *lambda = data;
  GcogenValaProducer producer = { co, lambda->result_type,
                                  g_type_is_a (lambda->result_type, G_TYPE_OBJECT) };
  GError *failure = NULL;

  ((GcogenValaProducerFunc) lambda->func) (&producer, lambda->target, &failure);
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, failure);
  return FALSE;
}

static inline GcogenGenerator *
gcogen_vala_generate_on (gboolean is_thread, GCOGEN_VALA_TYPE (type),
                         GCOGEN_VALA_LAMBDA (GcogenValaProducerFunc), GcogenBuffer *buffer)
{
  GcogenValaLambda *lambda;

  GCOGEN_VALA_RESOLVE (type);
  lambda = gcogen_vala_lambda_new (NULL, (GCallback) func, target, free_target);
  lambda->result_type = type;
  return gcogen_generator_new (
    type, buffer,
    is_thread ? GCOGEN_THREAD (gcogen_vala_produce, lambda, gcogen_vala_lambda_free)
              : GCOGEN_FIBER (gcogen_vala_produce, lambda, gcogen_vala_lambda_free));
}

#define gcogen_vala_generate(...) gcogen_vala_generate_on (FALSE, __VA_ARGS__)
#define gcogen_vala_generate_in_thread(...) gcogen_vala_generate_on (TRUE, __VA_ARGS__)

static inline void
gcogen_vala_push (GcogenPushHandle *self, gconstpointer element, GError **error)
{
  GValue value = gcogen_vala_to_value (gcogen_push_handle_get_element_type (self), element);

  gcogen_push_handle_push_value (self, &value, error);
}

static inline gpointer
gcogen_vala_base_generator_construct (GType subclass, GCOGEN_VALA_TYPE (type))
{
  return gcogen_base_generator_new (subclass, GCOGEN_VALA_ELEMENT_TYPE (type));
}

static inline GcogenGenerator *
gcogen_vala_from_property (GCOGEN_VALA_TYPE (type), GObject *object, const char *name,
                           GError **error)
{
  g_autoptr (GcogenGenerator) values = gcogen_from_property (object, name);

  /* With an unknown name, the first pull says so. */
  if (g_object_class_find_property (G_OBJECT_GET_CLASS (object), name) == NULL)
    return g_steal_pointer (&values);
  return gcogen_vala_cast (values, type, copy_type, free_type, error);
}

#define gcogen_vala_spawn(argv, cwd, envp, ...)                                                    \
  gcogen_spawn_full ((const char *const *) (argv), cwd, (const char *const *) (envp),              \
                     GCOGEN_SPAWN_NONE, __VA_ARGS__)
#define gcogen_vala_spawn_both_streams(argv, cwd, envp, ...)                                       \
  gcogen_spawn_full ((const char *const *) (argv), cwd, (const char *const *) (envp),              \
                     GCOGEN_SPAWN_BOTH_STREAMS, __VA_ARGS__)
