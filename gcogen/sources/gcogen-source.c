/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/sources/gcogen-source-private.h>

G_DECLARE_FINAL_TYPE (GcogenSource, gcogen_source, GCOGEN, SOURCE, GcogenBaseGenerator)

struct _GcogenSource
{
  GcogenBaseGenerator parent_instance;

  const GcogenSourceFuncs *funcs;
  gpointer state;
};

G_DEFINE_FINAL_TYPE (GcogenSource, gcogen_source, GCOGEN_TYPE_BASE_GENERATOR)

static GcogenStatus
source_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenSource *self = (GcogenSource *) generator;

  return self->funcs->pull (self->state, waiter, run, error);
}

static gboolean
source_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenSource *self = (GcogenSource *) generator;

  if (self->funcs->close != NULL && !self->funcs->close (self->state, waiter))
    return FALSE;
  g_clear_pointer (&self->state, g_free);
  return TRUE;
}

static void
gcogen_source_class_init (GcogenSourceClass *klass)
{
  GCOGEN_BASE_GENERATOR_CLASS (klass)->pull = source_pull;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->close = source_close;
}

static void
gcogen_source_init (GcogenSource *self)
{
}

GcogenGenerator *
gcogen_source_new (GType element_type, const GcogenSourceFuncs *funcs, gconstpointer state)
{
  GcogenSource *self =
    gcogen_base_new (gcogen_source_get_type (), gcogen_element_type_get (element_type));

  self->funcs = funcs;
  self->state = g_memdup2 (state, funcs->state_size);
  return (GcogenGenerator *) self;
}

gpointer
gcogen_source_get_state (GcogenGenerator *source)
{
  return ((GcogenSource *) source)->state;
}
