/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/base/gcogen-element-value-private.h>
#include <gcogen/base/gcogen-hop.h>
#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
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

#define CAPACITY 64

/* Shared by the generator and the handler. */
typedef struct
{
  GParamSpec *pspec;
  const GcogenElementType *type;
  GcogenChannel *channel;
  guint n_waiting;
  guint n_reads; /* that have begun */

  /* It is taken before the channel's. A getter may run any code, so it is never called under this. */
  GMutex lock;
  guint last_read;
  GValue last; /* unset unless values can be compared */
} Observer;

typedef struct
{
  GcogenBaseGenerator parent_instance;

  Observer *observer;
  GWeakRef object;
  gulong handler;
} GcogenPropertySource;

static void
clear_observer (gpointer data)
{
  Observer *self = data;

  g_clear_pointer (&self->pspec, g_param_spec_unref);
  gcogen_channel_unref (self->channel);
  g_value_unset (&self->last);
  g_mutex_clear (&self->lock);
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
on_notify (GObject *object, GParamSpec *pspec, gpointer data)
{
  Observer *self = data;
  guint read = g_atomic_int_add (&self->n_reads, 1) + 1;
  g_autofree gpointer element = g_malloc0 (self->type->size);
  g_auto (GValue) value = G_VALUE_INIT;
  GError *error = NULL;
  gboolean is_put = FALSE;

  g_object_get_property (object, self->pspec->name, g_value_init (&value, self->pspec->value_type));
  if (g_atomic_int_get (&self->n_waiting) >= GCOGEN_DEFAULT_MAX_EMISSIONS)
    g_set_error (&error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                 _("The consumer has fallen behind the property “%s” by more than %u values"),
                    self->pspec->name, GCOGEN_DEFAULT_MAX_EMISSIONS);
  if (error != NULL || !gcogen_element_from_value (self->type, &value, element, &error))
    {
      gcogen_channel_finish (self->channel, error);
      return;
    }

  g_mutex_lock (&self->lock);
  if (is_new (self, read, &value))
    {
      g_atomic_int_inc (&self->n_waiting);
      is_put = gcogen_channel_put (self->channel, element, 1);
    }
  g_mutex_unlock (&self->lock);
  if (!is_put)
    gcogen_element_type_clear (self->type, element, 1);
}

static void
on_disconnected (gpointer data, GClosure *closure)
{
  Observer *self = data;

  gcogen_channel_finish (self->channel, NULL);
  g_atomic_rc_box_release_full (self, clear_observer);
}

static GcogenStatus
property_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Observer *observer = ((GcogenPropertySource *) generator)->observer;
  GcogenStatus status = gcogen_channel_pull (observer->channel, waiter, run, error);

  if (status == GCOGEN_STATUS_READY)
    g_atomic_int_add (&observer->n_waiting, -(int) run->n_elements);
  return status;
}

static gboolean
property_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenPropertySource *self = (GcogenPropertySource *) generator;
  g_autoptr (GObject) object = g_weak_ref_get (&self->object);

  if (object != NULL && self->handler != 0 && g_signal_handler_is_connected (object, self->handler))
    g_signal_handler_disconnect (object, self->handler);
  g_weak_ref_clear (&self->object);
  gcogen_channel_finish (self->observer->channel, NULL);
  gcogen_channel_close (self->observer->channel, NULL);
  g_atomic_rc_box_release_full (self->observer, clear_observer);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenPropertySource, gcogen_property_source, property_pull,
                              property_close)

static void
listen_and_read (gpointer data)
{
  GcogenPropertySource *self = data;
  g_autoptr (GObject) object = g_weak_ref_get (&self->object);
  g_autofree char *signal = g_strconcat ("notify::", self->observer->pspec->name, NULL);

  self->handler =
    g_signal_connect_data (object, signal, G_CALLBACK (on_notify),
                           g_atomic_rc_box_acquire (self->observer), on_disconnected, 0);
  on_notify (object, NULL, self->observer);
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
 * pull. If more than %GCOGEN_DEFAULT_MAX_EMISSIONS values pile up, the generator gives those and then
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
  GcogenPropertySource *self;
  Observer *observer;
  GParamSpec *pspec;

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (name != NULL, NULL);

  observer = g_atomic_rc_box_new0 (Observer);
  pspec = g_object_class_find_property (G_OBJECT_GET_CLASS (object), name);
  if (pspec != NULL && (pspec->flags & G_PARAM_READABLE) != 0)
    {
      observer->pspec = g_param_spec_ref (pspec);
      observer->type = gcogen_element_type_get (pspec->value_type);
    }
  if (observer->type == NULL)
    observer->type = gcogen_element_type_get (G_TYPE_VALUE);
  observer->channel = gcogen_channel_new (observer->type, NULL, CAPACITY);
  g_mutex_init (&observer->lock);

  self = gcogen_base_generator_new (gcogen_property_source_get_type (), observer->type->gtype);
  self->observer = observer;
  g_weak_ref_init (&self->object, object);
  if (observer->pspec != NULL)
    gcogen_hop (listen_and_read, self);
  else
    gcogen_channel_finish (observer->channel,
                           g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                                        _("The type %s has no readable property “%s”"),
                                           G_OBJECT_TYPE_NAME (object), name));
  return (GcogenGenerator *) self;
}
