/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/operators/gcogen-show.h>
#include <gcogen/operators/gcogen-stage-private.h>
#include <string.h>

/**
 * SECTION:gcogen-show
 * @title: Stored and shown types
 * @short_description: Storing one type, and showing another
 *
 * A producer can yield and buffer an owning type, such as strings, while its consumer sees a light
 * one, such as a pointer and a length. Nothing is copied but the shown elements themselves.
 */

static GcogenStep
show (GcogenStage *self)
{
  gsize count = MIN (gcogen_iter_count (&self->source), self->n_slots);

  for (gsize i = 0; i < count; i++, self->source.cursor += self->source_size)
    ((GcogenShowFunc) self->callback.func) (self->slots + i * self->type->size,
                                            self->source.cursor);
  return gcogen_stage_lend (self, self->slots, count * self->type->size);
}

GCOGEN_DEFINE_STAGE_STEP (step_show, show)

/**
 * gcogen_generator_show_as: (skip)
 * @self: a generator of the stored type
 * @shown_type: the type that consumers are to see
 * @func: makes a shown element from a stored one
 *
 * Shows the elements of @self as another type. A stored element lives for as long as its shown one is
 * lent. Closing the result closes @self.
 *
 * Returns: (transfer full): a generator of @shown_type
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_show_as (GcogenGenerator *self, GType shown_type, GcogenShowFunc func)
{
  static const GcogenStageKind kind = { .runs = GCOGEN_STAGE_LENDS,
                                        .process = show,
                                        .step = step_show };
  const GcogenElementType *type = gcogen_element_type_get (shown_type);
  GcogenStage *stage;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);
  g_return_val_if_fail (type != NULL && func != NULL, NULL);

  stage = gcogen_stage_new (&kind, type, self);
  stage->callback.func = G_CALLBACK (func);
  return (GcogenGenerator *) stage;
}

static void
show_string (gpointer shown, gconstpointer stored)
{
  const char *string = *(const char *const *) stored;

  *(GcogenView *) shown = (GcogenView) { string, string != NULL ? strlen (string) : 0 };
}

static void
show_bytes (gpointer shown, gconstpointer stored)
{
  GBytes *bytes = *(GBytes *const *) stored;
  GcogenView *view = shown;

  view->length = 0;
  view->data = bytes != NULL ? g_bytes_get_data (bytes, &view->length) : NULL;
}

/**
 * gcogen_generator_show_as_views:
 * @self: a generator of strings or of #GBytes
 *
 * Shows the elements of @self as #GcogenView. Closing the result closes @self.
 *
 * Returns: (transfer full): a generator of views
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_generator_show_as_views (GcogenGenerator *self)
{
  GType stored_type = gcogen_generator_get_element_type (self);

  g_return_val_if_fail (stored_type == G_TYPE_STRING || stored_type == G_TYPE_BYTES, NULL);

  return gcogen_generator_show_as (self, GCOGEN_TYPE_VIEW,
                                   stored_type == G_TYPE_STRING ? show_string : show_bytes);
}
