/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/channel/gcogen-channel-private.h>
#include <gcogen/generator/gcogen-base-generator.h>
#include <gcogen/sources/gcogen-listener-private.h>
#include <gcogen/waiter/gcogen-dependencies-private.h>
#include <glib/gi18n-lib.h>

/* The longest run. Further elements queue up behind the buffer. */
#define CAPACITY 128

/* Shared by the generator, the handler and the hook. */
struct _GcogenListener
{
  GcogenChannel *channel;
  guint max_waiting;
  guint n_waiting;
  gboolean is_used; /* there has been an element, a pull or a close */

  GMainContext *context; /* the default where it was made, from which the object is taken to emit */
  GcogenThread *thread;

  GWeakRef object;
  gconstpointer address; /* of the object; only compared */
  GType object_type;
  char *detailed_signal;
  guint signal;
  gulong handler;
  gulong hook;

  GcogenListenerFunc func;
  gpointer user_data;
  GDestroyNotify destroy;
};

typedef struct
{
  GcogenBaseGenerator parent_instance;

  GcogenListener *listener;
} GcogenSignalSource;

static void
clear_listener (gpointer data)
{
  GcogenListener *self = data;

  if (self->destroy != NULL)
    self->destroy (self->user_data);
  gcogen_channel_unref (self->channel);
  g_main_context_unref (self->context);
  g_weak_ref_clear (&self->object);
  g_free (self->detailed_signal);
}

static void
release_listener (gpointer self)
{
  g_atomic_rc_box_release_full (self, clear_listener);
}

void
gcogen_listener_fail (GcogenListener *self, GError *error)
{
  gcogen_channel_finish (self->channel, error);
}

gboolean
gcogen_listener_put (GcogenListener *self, gconstpointer element)
{
  g_atomic_int_set (&self->is_used, TRUE);
  if ((guint) g_atomic_int_add (&self->n_waiting, 1) < self->max_waiting)
    return gcogen_channel_put (self->channel, element, 1);

  if (gcogen_channel_is_open (self->channel))
    gcogen_listener_fail (
      self,
      g_error_new (G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                   _("The consumer has fallen behind the signal “%s” by more than its limit of %u"),
                     self->detailed_signal, self->max_waiting));
  return FALSE;
}

static void
on_emission (GClosure *closure, GValue *result, guint n_values, const GValue *values, gpointer hint,
             gpointer marshal_data)
{
  GcogenListener *self = closure->data;

  self->func (self, values, n_values, self->user_data);
}

static gboolean
on_any_emission (GSignalInvocationHint *hint, guint n_values, const GValue *values, gpointer data)
{
  GcogenListener *self = data;

  if (g_value_peek_pointer (&values[0]) == self->address)
    self->func (self, values, n_values, self->user_data);
  return TRUE;
}

static void
on_disconnected (gpointer data, GClosure *closure)
{
  GcogenListener *self = data;
  GError *error = NULL;

  if (self->hook != 0)
    g_signal_remove_emission_hook (self->signal, self->hook);
  if (!g_atomic_int_get (&self->is_used))
    g_set_error (&error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED,
                 _("The %s was freed before it had emitted “%s”: keep a reference to it"),
                   g_type_name (self->object_type), self->detailed_signal);
  gcogen_channel_finish (self->channel, error);
  release_listener (self);
}

static void
connect_handler (GcogenListener *self, GObject *object, guint signal, GQuark detail)
{
  GClosure *closure = g_closure_new_simple (sizeof *closure, g_atomic_rc_box_acquire (self));

  g_closure_set_marshal (closure, on_emission);
  g_closure_add_finalize_notifier (closure, self, on_disconnected);
  self->handler = g_signal_connect_closure_by_id (object, signal, detail, closure, FALSE);
}

/* Whatever a handler returns can become the result of the signal, or end its emission; a hook has no
 * say in either. A handler that is never called still tells when the object is disposed of. */
static void
add_hook (GcogenListener *self, GObject *object, GQuark detail)
{
  self->hook = g_signal_add_emission_hook (self->signal, detail, on_any_emission,
                                           g_atomic_rc_box_acquire (self), release_listener);
  connect_handler (self, object, g_signal_lookup ("notify", G_TYPE_OBJECT),
                   g_quark_from_static_string ("gcogen: no property"));
}

void
gcogen_listener_connect (GcogenListener *self, GObject *object, const char *detailed_signal,
                         GcogenListenerFunc func, gpointer user_data, GDestroyNotify destroy)
{
  GSignalQuery query;
  GQuark detail;

  g_weak_ref_set (&self->object, object);
  self->address = object;
  self->object_type = G_OBJECT_TYPE (object);
  self->detailed_signal = g_strdup (detailed_signal);
  self->func = func;
  self->user_data = user_data;
  self->destroy = destroy;

  if (!g_signal_parse_name (detailed_signal, self->object_type, &self->signal, &detail, TRUE))
    {
      gcogen_listener_fail (self, g_error_new (G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                                               _("The type %s has no signal “%s”"),
                                                 G_OBJECT_TYPE_NAME (object), detailed_signal));
      return;
    }

  g_signal_query (self->signal, &query);
  if (query.return_type == G_TYPE_NONE)
    connect_handler (self, object, self->signal, detail);
  else if ((query.signal_flags & G_SIGNAL_NO_HOOKS) == 0)
    add_hook (self, object, detail);
  else
    gcogen_listener_fail (
      self, g_error_new (G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         _("Listening to the signal “%s” of %s would change its result"),
                           detailed_signal, G_OBJECT_TYPE_NAME (object)));
}

static GcogenStatus
listener_pull (GcogenGenerator *generator, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  GcogenListener *self = ((GcogenSignalSource *) generator)->listener;
  GcogenStatus status;

  g_atomic_int_set (&self->is_used, TRUE);
  status = gcogen_channel_pull (self->channel, waiter, run, error);
  if (status == GCOGEN_STATUS_READY)
    g_atomic_int_add (&self->n_waiting, -(int) run->n_elements);
  else if (status == GCOGEN_STATUS_PENDING)
    gcogen_waiter_may_wait_for_context (waiter, self->context, self->thread, TRUE);
  return status;
}

static gboolean
listener_close (GcogenGenerator *generator, GcogenWaiter *waiter)
{
  GcogenListener *self = ((GcogenSignalSource *) generator)->listener;
  g_autoptr (GObject) object = g_weak_ref_get (&self->object);

  g_atomic_int_set (&self->is_used, TRUE);
  if (object != NULL && self->handler != 0 && g_signal_handler_is_connected (object, self->handler))
    g_signal_handler_disconnect (object, self->handler);

  /* An emission that is under way puts off the disconnection, and is not waited for. */
  gcogen_channel_finish (self->channel, NULL);
  gcogen_channel_close (self->channel, NULL);
  release_listener (self);
  return TRUE;
}

GCOGEN_DEFINE_GENERATOR_TYPE (GcogenSignalSource, gcogen_signal_source, listener_pull,
                              listener_close)

GcogenGenerator *
gcogen_listener_new (GType element_type, guint max_waiting, GcogenListener **listener)
{
  GcogenSignalSource *source =
    gcogen_base_generator_new (gcogen_signal_source_get_type (), element_type);
  GcogenListener *self = g_atomic_rc_box_new0 (GcogenListener);

  self->channel = gcogen_channel_new (gcogen_element_type_get (element_type), NULL, CAPACITY);
  self->max_waiting = max_waiting;
  self->context = g_main_context_ref (gcogen_context_get_own ());
  self->thread = gcogen_thread_get ();
  g_weak_ref_init (&self->object, NULL);
  *listener = source->listener = self;
  return (GcogenGenerator *) source;
}
