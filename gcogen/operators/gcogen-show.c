/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/generator/gcogen-base-private.h>
#include <gcogen/operators/gcogen-show.h>
#include <string.h>

/**
 * SECTION:gcogen-show
 * @title: Stored and shown types
 * @short_description: Storing one type, and showing another
 *
 * A producer can yield and buffer an owning type, such as strings, while its consumer sees a light
 * one, such as a pointer and a length. Nothing is copied but the shown elements themselves.
 */

#define SHOWN_BYTES 4096

G_DECLARE_FINAL_TYPE (GcogenShow, gcogen_show, GCOGEN, SHOW, GcogenBaseGenerator)

struct _GcogenShow
{
  GcogenBaseGenerator parent_instance;

  GcogenIter stored;
  GcogenShowFunc func;
  guint8 *shown;
};

G_DEFINE_FINAL_TYPE (GcogenShow, gcogen_show, GCOGEN_TYPE_BASE_GENERATOR)

static GcogenStatus
show_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenShow *self = (GcogenShow *) generator;
  GcogenStatus status = gcogen_iter_pull (&self->stored, waiter, run, error);
  gsize shown_size = gcogen_base_get_front (self)->type->size;
  gsize stored_size = self->stored.element_type->size;
  gsize count = MIN (run->n_elements, MAX (1, SHOWN_BYTES / shown_size));

  if (status != GCOGEN_STATUS_READY)
    return status;

  if (self->shown == NULL)
    self->shown = g_malloc (MAX (SHOWN_BYTES, shown_size));
  for (gsize i = 0; i < count; i++)
    self->func (self->shown + i * shown_size, (guint8 *) run->elements + i * stored_size);
  gcogen_iter_advance (&self->stored, count);
  *run = (GcogenRun){ self->shown, count,
                      count == run->n_elements ? run->flags & GCOGEN_RUN_FLUSHED : 0 };
  return GCOGEN_STATUS_READY;
}

static gboolean
show_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenShow *self = (GcogenShow *) generator;

  g_clear_pointer (&self->shown, g_free);
  return gcogen_iter_close (&self->stored, waiter);
}

static void
gcogen_show_class_init (GcogenShowClass *klass)
{
  GCOGEN_BASE_GENERATOR_CLASS (klass)->pull = show_pull;
  GCOGEN_BASE_GENERATOR_CLASS (klass)->close = show_close;
}

static void
gcogen_show_init (GcogenShow *self)
{
}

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
 */
GcogenGenerator *
gcogen_generator_show_as (GcogenGenerator *self, GType shown_type, GcogenShowFunc func)
{
  const GcogenElementType *type = gcogen_element_type_get (shown_type);
  GcogenShow *show;

  g_return_val_if_fail (GCOGEN_IS_GENERATOR (self), NULL);
  g_return_val_if_fail (type != NULL && func != NULL, NULL);

  show = gcogen_base_new (gcogen_show_get_type (), type);
  show->func = func;
  gcogen_iter_init (&show->stored, self);
  return (GcogenGenerator *) show;
}

static void
show_string (gpointer shown, gconstpointer stored)
{
  const char *string = *(const char *const *) stored;

  *(GcogenView *) shown = (GcogenView){ string, string != NULL ? strlen (string) : 0 };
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
 */
GcogenGenerator *
gcogen_generator_show_as_views (GcogenGenerator *self)
{
  GType stored_type = gcogen_generator_get_element_type (self);

  g_return_val_if_fail (stored_type == G_TYPE_STRING || stored_type == G_TYPE_BYTES, NULL);

  return gcogen_generator_show_as (self, GCOGEN_TYPE_VIEW,
                                   stored_type == G_TYPE_STRING ? show_string : show_bytes);
}
