/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-front-private.h>

/* The parent of the library's own generators. It holds the front, and closes as it is disposed of.
 * A subclass sets the two virtuals in its class, and frees what it holds in the close. */

#define GCOGEN_TYPE_BASE (gcogen_base_get_type ())

typedef struct
{
  GObject parent_instance;
  GcogenFront front;
} GcogenBase;

typedef struct
{
  GObjectClass parent_class;

  /* As in GcogenGeneratorInterface. */
  GcogenStatus (*pull) (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run,
                        GError **error);
  gboolean (*close) (GcogenGenerator *self, GcogenWaiter *waiter);
} GcogenBaseClass;

GType gcogen_base_get_type (void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GcogenBase, g_object_unref)

#define GCOGEN_BASE_CLASS(klass)                                                                   \
  G_TYPE_CHECK_CLASS_CAST ((klass), GCOGEN_TYPE_BASE, GcogenBaseClass)

/* Makes an instance of @subclass. One that is made another way calls gcogen_base_set_type(). */
gpointer gcogen_base_new (GType subclass, const GcogenElementType *type);
void gcogen_base_set_type (gpointer self, const GcogenElementType *type);

/* Whether the close that is running began with an unref. A script's cleanup must then be posted, since
 * GJS refuses callbacks while it collects. */
static inline gboolean
gcogen_is_disposing (void)
{
  return gcogen_thread_get ()->disposing > 0;
}

/* The front of any generator; NULL, after a critical, if its element type is not valid. */
GcogenFront *gcogen_generator_get_front (GcogenGenerator *generator);
