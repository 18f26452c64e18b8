/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/generator/gcogen-base-private.h>

/**
 * SECTION:gcogen-base-generator
 * @title: GcogenBaseGenerator
 * @short_description: Writing a source or an operator
 *
 * A subclass has a `pull` and a `close`. The base class keeps the unused part of a run, refuses a
 * second consumer, reports an error once, and closes the generator when it is dropped.
 */

typedef GcogenFront GcogenBaseGeneratorPrivate;

static void generator_iface_init (GcogenGeneratorInterface *iface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GcogenBaseGenerator, gcogen_base_generator, G_TYPE_OBJECT,
                                  G_ADD_PRIVATE (GcogenBaseGenerator)
                                    G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_GENERATOR,
                                                           generator_iface_init))

static GQuark front_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-front", front)

GcogenFront *
gcogen_base_get_front (gpointer self)
{
  return gcogen_base_generator_get_instance_private (self);
}

static GType
base_get_element_type (GcogenGenerator *self)
{
  return gcogen_base_get_front (self)->type->gtype;
}

static GcogenStatus
base_pull (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  return gcogen_base_get_front (self)->pull (self, waiter, run, error);
}

static void
generator_iface_init (GcogenGeneratorInterface *iface)
{
  iface->get_element_type = base_get_element_type;
  iface->pull = base_pull;
}

/* A close that goes on takes a reference, which another thread may drop at any moment. But GLib 2.74
 * lets go of an object that dispose has revived first, and thaws its notifications afterwards. So one
 * more reference lasts until that thaw, which a notification of no property tells us of. */
static GParamSpec *thaw_pspec;

static void
gcogen_base_dispatch_properties_changed (GObject *object, guint n_pspecs, GParamSpec **pspecs)
{
  GObjectClass *parent_class = G_OBJECT_CLASS (gcogen_base_generator_parent_class);
  gboolean is_thawed = FALSE;

  for (guint i = 0; i < n_pspecs; i++)
    if (pspecs[i] == thaw_pspec)
      is_thawed = TRUE;
    else
      parent_class->dispatch_properties_changed (object, 1, &pspecs[i]);
  if (is_thawed)
    g_object_unref (object);
}

static void
gcogen_base_dispose (GObject *object)
{
  GcogenFront *front = gcogen_base_get_front (object);
  GcogenThread *thread = gcogen_thread_get ();

  thread->disposing++;
  if (front->generator != NULL && !g_atomic_int_get (&front->is_closed))
    gcogen_front_close (front, NULL, TRUE);
  thread->disposing--;
  if (g_atomic_int_get (&object->ref_count) > 1)
    g_object_notify_by_pspec (g_object_ref (object), thaw_pspec);

  G_OBJECT_CLASS (gcogen_base_generator_parent_class)->dispose (object);
}

static void
gcogen_base_finalize (GObject *object)
{
  gcogen_front_clear (gcogen_base_get_front (object));

  G_OBJECT_CLASS (gcogen_base_generator_parent_class)->finalize (object);
}

static void
gcogen_base_generator_class_init (GcogenBaseGeneratorClass *klass)
{
  thaw_pspec = g_param_spec_pointer ("thaw", NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  G_OBJECT_CLASS (klass)->dispatch_properties_changed = gcogen_base_dispatch_properties_changed;
  G_OBJECT_CLASS (klass)->dispose = gcogen_base_dispose;
  G_OBJECT_CLASS (klass)->finalize = gcogen_base_finalize;
}

static void
gcogen_base_generator_init (GcogenBaseGenerator *self)
{
}

void
gcogen_base_set_type (gpointer self, const GcogenElementType *type)
{
  GcogenBaseGeneratorClass *klass = (GcogenBaseGeneratorClass *) G_OBJECT_GET_CLASS (self);
  GcogenFront *front = gcogen_base_get_front (self);

  gcogen_front_init (front, self, type);
  front->pull = klass->pull;
  front->close = klass->close;
}

gpointer
gcogen_base_new (GType subclass, const GcogenElementType *type)
{
  gpointer self = g_object_new_with_properties (subclass, 0, NULL, NULL);

  gcogen_base_set_type (self, type);
  return self;
}

static void
free_front (gpointer front)
{
  gcogen_front_clear (front);
  g_free (front);
}

static GcogenFront *
add_front (GcogenGenerator *generator)
{
  GcogenGeneratorInterface *iface = GCOGEN_GENERATOR_GET_IFACE (generator);
  const GcogenElementType *element_type =
    gcogen_element_type_get (iface->get_element_type (generator));
  GcogenFront *front;

  g_return_val_if_fail (element_type != NULL && iface->pull != NULL, NULL);

  front = g_new0 (GcogenFront, 1);
  gcogen_front_init (front, generator, element_type);
  front->pull = iface->pull;
  front->close = iface->close;
  if (!g_object_replace_qdata (G_OBJECT (generator), front_quark (), NULL, front, free_front, NULL))
    free_front (front);
  return g_object_get_qdata (G_OBJECT (generator), front_quark ());
}

GcogenFront *
gcogen_generator_get_front (GcogenGenerator *generator)
{
  GcogenFront *front;

  if (G_TYPE_CHECK_INSTANCE_TYPE (generator, GCOGEN_TYPE_BASE_GENERATOR))
    return gcogen_base_get_front (generator);

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), NULL);

  front = g_object_get_qdata (G_OBJECT (generator), front_quark ());
  return front != NULL ? front : add_front (generator);
}

/**
 * gcogen_base_generator_set_element_type:
 * @self: a generator that g_object_new() has just made
 * @element_type: the type of its elements
 *
 * Completes a generator that was not made by gcogen_base_generator_new(). Call it once, before
 * anything else uses @self.
 *
 * Since: 1.1
 */
void
gcogen_base_generator_set_element_type (GcogenBaseGenerator *self, GType element_type)
{
  gcogen_base_set_type (self, gcogen_element_type_get (element_type));
}

/**
 * gcogen_base_generator_new: (skip)
 * @subclass: a subclass of #GcogenBaseGenerator
 * @element_type: the type of the elements
 *
 * Makes a generator whose own fields are zero. Any thread may.
 *
 * Returns: (transfer full): an instance of @subclass
 *
 * Since: 1.1
 */
gpointer
gcogen_base_generator_new (GType subclass, GType element_type)
{
  return gcogen_base_new (subclass, gcogen_element_type_get (element_type));
}
