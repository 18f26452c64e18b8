/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/sources/gcogen-signal.h>
#include <gcogen/sources/gcogen-source-private.h>
#include <gcogen/sources/read/gcogen-batch-private.h>
#include <glib/gi18n-lib.h>

/**
 * SECTION:gcogen-signal
 * @title: Signals
 * @short_description: The emissions of a signal as a generator
 *
 * A signal cannot be held back, so its emissions queue up until they are pulled. They may come from
 * any thread.
 */

/* Shared by the generator and the handler. */
typedef struct
{
  GWeakRef object;
  char *name;
  guint max_emissions;
  gulong handler;
  GcogenBatch *lent;

  GMutex lock;
  GcogenBatch *waiting;
  GcogenWaiter *waiter;
} Listener;

static void
copy_emission (gpointer copy, gconstpointer element)
{
  const GcogenEmission *emission = element;
  GValue *arguments = g_new0 (GValue, emission->n_arguments);

  for (guint i = 0; i < emission->n_arguments; i++)
    g_value_copy (&emission->arguments[i],
                  g_value_init (&arguments[i], G_VALUE_TYPE (&emission->arguments[i])));
  *(GcogenEmission *) copy = (GcogenEmission){ arguments, emission->n_arguments };
}

static void
clear_emission (gpointer element)
{
  GcogenEmission *emission = element;

  for (guint i = 0; i < emission->n_arguments; i++)
    g_value_unset (&emission->arguments[i]);
  g_free (emission->arguments);
}

GCOGEN_DEFINE_STRUCT_TYPE (GcogenEmission, gcogen_emission, copy_emission, clear_emission)

/**
 * gcogen_emission_get_arguments:
 * @self: an emission
 * @n_arguments: (out): where to store how many there are
 *
 * Gets the arguments, for languages that cannot read the fields.
 *
 * Returns: (array length=n_arguments) (transfer none): the arguments, without the object itself
 */
const GValue *
gcogen_emission_get_arguments (const GcogenEmission *self, guint *n_arguments)
{
  *n_arguments = self->n_arguments;
  return self->arguments;
}

/**
 * gcogen_emission_create_reader:
 * @self: an emission
 *
 * Copies the arguments for a script, which gets them more safely from a reader.
 *
 * Returns: (transfer full): a reader whose batch they are
 */
GcogenReader *
gcogen_emission_create_reader (const GcogenEmission *self)
{
  return gcogen_reader_new_for_elements (gcogen_element_type_get (G_TYPE_VALUE), self->arguments,
                                         self->n_arguments);
}

static void
clear_listener (gpointer data)
{
  Listener *self = data;

  g_weak_ref_clear (&self->object);
  g_free (self->name);
  gcogen_batch_free (self->lent);
  gcogen_batch_free (self->waiting);
  g_clear_pointer (&self->waiter, gcogen_waiter_unref);
  g_mutex_clear (&self->lock);
}

static void
wake_and_unlock (Listener *self)
{
  g_autoptr (GcogenWaiter) waiter = g_steal_pointer (&self->waiter);

  g_mutex_unlock (&self->lock);
  if (waiter != NULL)
    gcogen_waiter_wake (waiter);
}

static void
on_emission (GClosure *closure, GValue *return_value, guint n_values, const GValue *values,
             gpointer hint, gpointer marshal_data)
{
  GcogenEmission emission = { (GValue *) values + 1, n_values - 1 };
  Listener *self = closure->data;
  GcogenBatch *batch;
  gboolean is_kept;

  /* Copying an object can run a script, which must not find the lock taken. */
  copy_emission (&emission, &emission);

  g_mutex_lock (&self->lock);
  batch = self->waiting;
  if (batch->run.n_elements == self->max_emissions && batch->error == NULL)
    g_set_error (&batch->error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                 _("The consumer has fallen behind the signal “%s” by more than its limit of %u"),
                    self->name, self->max_emissions);
  is_kept = batch->error == NULL;
  if (is_kept)
    {
      *(GcogenEmission *) gcogen_batch_reserve (batch, 1) = emission;
      batch->run.n_elements++;
      batch->run.flags = GCOGEN_RUN_OWNED | GCOGEN_RUN_FLUSHED;
    }
  wake_and_unlock (self);

  if (!is_kept)
    clear_emission (&emission);
}

static void
on_disconnected (gpointer data, GClosure *closure)
{
  Listener *self = data;

  g_mutex_lock (&self->lock);
  self->waiting->is_last = TRUE;
  wake_and_unlock (self);
  g_atomic_rc_box_release_full (self, clear_listener);
}

static GcogenStatus
connect_handler (Listener *self, GError **error)
{
  g_autoptr (GObject) object = g_weak_ref_get (&self->object);
  GClosure *closure;
  GQuark detail;
  guint signal;

  if (object == NULL)
    return GCOGEN_STATUS_END;
  if (!g_signal_parse_name (self->name, G_OBJECT_TYPE (object), &signal, &detail, TRUE))
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                   _("The type %s has no signal “%s”"), G_OBJECT_TYPE_NAME (object), self->name);
      return GCOGEN_STATUS_ERROR;
    }

  closure = g_closure_new_simple (sizeof *closure, g_atomic_rc_box_acquire (self));
  g_closure_set_marshal (closure, on_emission);
  g_closure_add_finalize_notifier (closure, self, on_disconnected);
  self->handler = g_signal_connect_closure_by_id (object, signal, detail, closure, FALSE);
  return GCOGEN_STATUS_READY;
}

static GcogenStatus
signal_pull (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error)
{
  Listener *self = *(Listener **) state;
  GcogenStatus status = self->handler == 0 ? connect_handler (self, error) : GCOGEN_STATUS_READY;
  GcogenBatch *used = self->lent;

  if (status != GCOGEN_STATUS_READY)
    return status;
  if (gcogen_batch_is_last (used))
    return gcogen_batch_finish (used, error);
  gcogen_batch_reset (used);

  g_mutex_lock (&self->lock);
  if (self->waiting->run.n_elements > 0 || gcogen_batch_is_last (self->waiting))
    {
      self->lent = self->waiting;
      self->waiting = used;
      *run = self->lent->run;
    }
  else
    {
      gcogen_waiter_set (&self->waiter, waiter);
      status = GCOGEN_STATUS_PENDING;
    }
  g_mutex_unlock (&self->lock);
  return status;
}

static gboolean
signal_close (gpointer state, GcogenWaiter *waiter)
{
  Listener *self = *(Listener **) state;
  g_autoptr (GObject) object = g_weak_ref_get (&self->object);

  if (object != NULL && self->handler != 0 && g_signal_handler_is_connected (object, self->handler))
    g_signal_handler_disconnect (object, self->handler);
  g_atomic_rc_box_release_full (self, clear_listener);
  return TRUE;
}

/**
 * gcogen_from_signal:
 * @object: (type GObject.Object): an object, which the generator does not keep alive
 * @detailed_signal: the name of one of its signals, such as `notify::title`
 * @max_emissions: the most emissions that may wait, or 0 for %GCOGEN_DEFAULT_MAX_EMISSIONS
 *
 * Gives the emissions of a signal from the first pull on, and ends when @object is disposed of.
 *
 * If more than @max_emissions pile up, the generator gives those that it has kept, and then fails with
 * %G_IO_ERROR_NO_SPACE. An unknown signal fails it with %G_IO_ERROR_INVALID_ARGUMENT.
 *
 * Returns: (transfer full): a generator of #GcogenEmission
 */
GcogenGenerator *
gcogen_from_signal (gpointer object, const char *detailed_signal, guint max_emissions)
{
  static const GcogenSourceFuncs funcs = { sizeof (Listener *), signal_pull, signal_close };
  Listener *self;

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (detailed_signal != NULL, NULL);

  self = g_atomic_rc_box_new0 (Listener);
  g_weak_ref_init (&self->object, object);
  g_mutex_init (&self->lock);
  self->name = g_strdup (detailed_signal);
  self->max_emissions = max_emissions > 0 ? max_emissions : GCOGEN_DEFAULT_MAX_EMISSIONS;
  self->lent = gcogen_batch_new (GCOGEN_TYPE_EMISSION);
  self->waiting = gcogen_batch_new (GCOGEN_TYPE_EMISSION);
  return gcogen_source_new (GCOGEN_TYPE_EMISSION, &funcs, &self);
}
