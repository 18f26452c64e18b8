/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

#define GCOGEN_TYPE_BASE_GENERATOR (gcogen_base_generator_get_type ())

/**
 * GcogenBaseGenerator:
 *
 * The parent class of sources and operators.
 *
 * Since: 1.1
 */
GCOGEN_AVAILABLE_IN_1_1
G_DECLARE_DERIVABLE_TYPE (GcogenBaseGenerator, gcogen_base_generator, GCOGEN, BASE_GENERATOR,
                          GObject)

/**
 * GcogenBaseGeneratorClass:
 * @parent_class: the parent class
 * @pull: takes back the last run, and lends the next. If there is none yet, it keeps the waiter, in
 *   place of any earlier one, and gives %GCOGEN_STATUS_PENDING. It never blocks. It may lend an empty
 *   run, and should once gcogen_waiter_need_preempt() says so. It is not called after the end or an
 *   error.
 * @close: frees all that the generator holds, and returns %TRUE. If that has to wait, it keeps the
 *   waiter as @pull does, returns %FALSE, and is called again. It runs however the generator ends, and
 *   before the end or the error is reported. Optional.
 *
 * The virtual functions of a #GcogenBaseGenerator. They are called one at a time, on the thread's own
 * stack, and after the first asynchronous pull only on that pull's thread.
 *
 * Since: 1.1
 */
struct _GcogenBaseGeneratorClass
{
  GObjectClass parent_class;

  GcogenStatus (*pull) (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run,
                        GError **error);
  gboolean (*close) (GcogenGenerator *self, GcogenWaiter *waiter);

  /*< private >*/
  gpointer padding[8];
};

GCOGEN_AVAILABLE_IN_1_1
gpointer gcogen_base_generator_new (GType subclass, GType element_type);

GCOGEN_AVAILABLE_IN_1_1
void gcogen_base_generator_set_element_type (GcogenBaseGenerator *self, GType element_type);

/**
 * GCOGEN_DEFINE_GENERATOR_TYPE:
 * @TypeName: a struct whose first field is a #GcogenBaseGenerator
 * @type_name: the prefix of the static `_get_type` function to define
 * @pull_func: the `pull` of #GcogenBaseGeneratorClass
 * @close_func: its `close`, or %NULL
 *
 * Defines a final subclass of #GcogenBaseGenerator, for gcogen_base_generator_new(). Use no semicolon.
 *
 * Since: 1.1
 */
#define GCOGEN_DEFINE_GENERATOR_TYPE(TypeName, type_name, pull_func, close_func)                   \
  static void type_name##_class_init (gpointer klass, G_GNUC_UNUSED gpointer data)                 \
  {                                                                                                \
    ((GcogenBaseGeneratorClass *) klass)->pull = (pull_func);                                      \
    ((GcogenBaseGeneratorClass *) klass)->close = (close_func);                                    \
  }                                                                                                \
  static GType type_name##_get_type (void)                                                         \
  {                                                                                                \
    static gsize type;                                                                             \
    if (g_once_init_enter (&type))                                                                 \
      g_once_init_leave (&type, g_type_register_static_simple (                                    \
                                  GCOGEN_TYPE_BASE_GENERATOR, #TypeName,                           \
                                  sizeof (GcogenBaseGeneratorClass), type_name##_class_init,       \
                                  sizeof (TypeName), NULL, G_TYPE_FLAG_FINAL));                    \
    return type;                                                                                   \
  }

G_END_DECLS
