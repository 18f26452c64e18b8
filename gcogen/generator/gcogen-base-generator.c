/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-quark-private.h>
#include <gcogen/generator/gcogen-state-fields-private.h>

/**
 * SECTION:gcogen-base-generator
 * @title: GcogenBaseGenerator
 * @short_description: Writing a source or an operator
 *
 * A subclass has a `pull` and a `close`. The base class keeps the unused part of a run, refuses a
 * second consumer, reports an error once, and closes the generator when it is dropped.
 */

typedef GcogenState GcogenBaseGeneratorPrivate;

static void generator_iface_init (GcogenGeneratorInterface *iface);

G_DEFINE_ABSTRACT_TYPE_WITH_CODE (GcogenBaseGenerator, gcogen_base_generator, G_TYPE_OBJECT,
                                  G_ADD_PRIVATE (GcogenBaseGenerator)
                                    G_IMPLEMENT_INTERFACE (GCOGEN_TYPE_GENERATOR,
                                                           generator_iface_init))

static GQuark state_quark (void);
GCOGEN_DEFINE_QUARK ("gcogen-state", state)

static GcogenState *
get_state (gpointer self)
{
  return gcogen_base_generator_get_instance_private (self);
}

static GType
base_get_element_type (GcogenGenerator *self)
{
  return get_state (self)->type != NULL ? get_state (self)->type->gtype : G_TYPE_INVALID;
}

static void
generator_iface_init (GcogenGeneratorInterface *iface)
{
  iface->get_element_type = base_get_element_type;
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
  GcogenState *state = get_state (object);

  if (state->generator != NULL && gcogen_state_get_phase (state) != GCOGEN_PHASE_CLOSED)
    gcogen_state_start_close (state, GCOGEN_CLOSE_REFUSE | GCOGEN_CLOSE_IN_UNREF);

  if (g_atomic_int_get (&object->ref_count) > 1)
    g_object_notify_by_pspec (g_object_ref (object), thaw_pspec);
  G_OBJECT_CLASS (gcogen_base_generator_parent_class)->dispose (object);
}

static void
gcogen_base_finalize (GObject *object)
{
  gcogen_state_clear (get_state (object));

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

static const GcogenStateFuncs no_funcs;

gpointer
gcogen_base_generator_new_with_funcs (GType subclass, const GcogenElementType *type,
                                      const GcogenStateFuncs *funcs, gpointer data)
{
  gpointer self = g_object_new_with_properties (subclass, 0, NULL, NULL);

  gcogen_state_init (get_state (self), self, type, funcs);
  if (data != NULL)
    get_state (self)->data = data;
  return self;
}

/* A class that implements the interface by itself gets a state on first use. */

static GcogenStatus
pull_interface (GcogenGenerator *self, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  return GCOGEN_GENERATOR_GET_IFACE (self)->pull (self, waiter, run, error);
}

static gboolean
close_interface (GcogenGenerator *self, GcogenWaiter *waiter)
{
  GcogenGeneratorInterface *iface = GCOGEN_GENERATOR_GET_IFACE (self);

  return iface->close == NULL || iface->close (self, waiter);
}

static void
free_state (gpointer state)
{
  gcogen_state_clear (state);
  g_free (state);
}

static GcogenState *
add_state (GcogenGenerator *generator)
{
  static const GcogenStateFuncs funcs = { .pull = pull_interface, .close = close_interface };
  GcogenGeneratorInterface *iface = GCOGEN_GENERATOR_GET_IFACE (generator);
  const GcogenElementType *element_type =
    gcogen_element_type_get (iface->get_element_type (generator));
  GcogenState *state;

  g_return_val_if_fail (element_type != NULL && iface->pull != NULL, NULL);

  state = g_new0 (GcogenState, 1);
  gcogen_state_init (state, generator, element_type, &funcs);
  if (!g_object_replace_qdata (G_OBJECT (generator), state_quark (), NULL, state, free_state, NULL))
    free_state (state);
  return g_object_get_qdata (G_OBJECT (generator), state_quark ());
}

GcogenState *
gcogen_generator_get_state (GcogenGenerator *generator)
{
  GcogenState *state;

  if (G_LIKELY (GCOGEN_IS_BASE_GENERATOR (generator)))
    {
      g_return_val_if_fail (get_state (generator)->type != NULL, NULL);
      return get_state (generator);
    }

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (generator), NULL);
  state = g_object_get_qdata (G_OBJECT (generator), state_quark ());
  return state != NULL ? state : add_state (generator);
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
  const GcogenElementType *type = gcogen_element_type_get (element_type);

  g_return_if_fail (GCOGEN_IS_BASE_GENERATOR (self) && get_state (self)->type == NULL);
  g_return_if_fail (type != NULL);

  gcogen_state_init (get_state (self), self, type, &no_funcs);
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
  const GcogenElementType *type = gcogen_element_type_get (element_type);

  g_return_val_if_fail (g_type_is_a (subclass, GCOGEN_TYPE_BASE_GENERATOR) && type != NULL, NULL);

  return gcogen_base_generator_new_with_funcs (subclass, type, &no_funcs, NULL);
}
