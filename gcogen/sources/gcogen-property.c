/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/sources/gcogen-listener-private.h>
#include <gcogen/sources/gcogen-property.h>
#include <gcogen/sources/gcogen-signal.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-property
 * @title: Properties
 * @short_description: The values of a property as a generator
 *
 * A property cannot be held back, so its values queue up until they are pulled. It may be set on any
 * thread.
 */

typedef struct
{
  GParamSpec *pspec;
  const GcogenElementType *type;
  guint n_reads; /* that have begun */

  /* It is taken before the channel's. A getter may run any code, so it is never called under this. */
  GMutex lock;
  guint last_read;
  GValue last; /* unset unless values can be compared */
} Observer;

typedef struct
{
  Observer *observer;
  GcogenListener *listener;
  GObject *object;
} Reading;

static void
free_observer (gpointer data)
{
  Observer *self = data;

  g_param_spec_unref (self->pspec);
  g_value_unset (&self->last);
  g_mutex_clear (&self->lock);
  g_free (self);
}

/* Under the lock. A read that began later than this one has seen a value at least as new. What a
 * pointer leads to may have changed though the pointer has not. */
static gboolean
is_new (Observer *self, guint read, const GValue *value)
{
  if ((int) (read - self->last_read) < 0)
    return FALSE;
  self->last_read = read;
  if (g_value_fits_pointer (value) && !G_VALUE_HOLDS_STRING (value))
    return TRUE;

  if (!G_IS_VALUE (&self->last))
    g_value_init (&self->last, G_VALUE_TYPE (value));
  else if (G_VALUE_HOLDS_STRING (value)
             ? g_strcmp0 (g_value_get_string (value), g_value_get_string (&self->last)) == 0
             : value->data[0].v_uint64 == self->last.data[0].v_uint64)
    return FALSE;
  g_value_copy (value, &self->last);
  return TRUE;
}

static void
read_property (gpointer data)
{
  const Reading *reading = data;
  Observer *self = reading->observer;
  guint read = g_atomic_int_add (&self->n_reads, 1) + 1;
  g_autofree gpointer element = g_malloc0 (self->type->size);
  g_auto (GValue) value = G_VALUE_INIT;
  GError *error = NULL;
  gboolean is_put;

  g_value_init (&value, self->pspec->value_type);
  g_object_get_property (reading->object, self->pspec->name, &value);
  if (!gcogen_element_from_value (self->type, &value, element, &error))
    {
      gcogen_listener_fail (reading->listener, error);
      return;
    }

  g_mutex_lock (&self->lock);
  is_put = is_new (self, read, &value) && gcogen_listener_put (reading->listener, element);
  g_mutex_unlock (&self->lock);
  if (!is_put)
    gcogen_element_type_clear (self->type, element, 1);
}

static void
on_notify (GcogenListener *listener, const GValue *values, guint n_values, gpointer observer)
{
  read_property (&(Reading) { observer, listener, g_value_get_object (&values[0]) });
}

/* It listens first, so that no value falls between the two. */
static void
observe (GcogenListener *listener, GObject *object, GParamSpec *pspec,
         const GcogenElementType *type)
{
  g_autofree char *signal = g_strconcat ("notify::", pspec->name, NULL);
  Observer *self = g_new0 (Observer, 1);

  self->pspec = g_param_spec_ref (pspec);
  self->type = type;
  g_mutex_init (&self->lock);
  gcogen_listener_connect (listener, object, signal, on_notify, self, free_observer);
  gcogen_hop (read_property, &(Reading) { self, listener, object });
}

/**
 * gcogen_from_property:
 * @object: (type GObject.Object): an object, which the generator does not keep alive
 * @name: the name of one of its readable properties
 *
 * Gives the value that a property has now, and then each new one, however late the first pull comes.
 * It ends when @object is disposed of. A number or a string that is set to what it was is not new.
 *
 * The property is read inside this call, and then on whichever thread notifies of it. Any thread may
 * pull. A blocking pull on this one runs the present thread-default context, unless a main loop does.
 *
 * If more than %GCOGEN_DEFAULT_MAX_EMISSIONS values pile up, the generator gives those and then
 * fails with %G_IO_ERROR_NO_SPACE. If there is no such property, or it cannot be read, the first pull
 * fails with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full): a generator of the property's type, or of #GValue if no element can have
 *   that type
 *
 * Since: 1.1
 */
GcogenGenerator *
gcogen_from_property (gpointer object, const char *name)
{
  const GcogenElementType *type;
  GcogenGenerator *generator;
  GcogenListener *listener;
  GParamSpec *pspec;

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);
  type = pspec != NULL ? gcogen_element_type_get (pspec->value_type) : NULL;
  if (type == NULL)
    type = gcogen_element_type_get (G_TYPE_VALUE);

  generator = gcogen_listener_new (type->gtype, GCOGEN_DEFAULT_MAX_EMISSIONS, &listener);
  if (pspec != NULL && (pspec->flags & G_PARAM_READABLE) != 0)
    observe (listener, object, pspec, type);
  else
    gcogen_listener_fail (listener, g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                                                 _("The type %s has no readable property “%s”"),
                                                   G_OBJECT_TYPE_NAME (object), name));
  return generator;
}
