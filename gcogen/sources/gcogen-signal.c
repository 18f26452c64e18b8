/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include "config.h"

#include <gcogen/consumer/gcogen-reader-private.h>
#include <gcogen/sources/gcogen-listener-private.h>
#include <gcogen/sources/gcogen-signal-bindings.h>
#include <gcogen/sources/gcogen-signal.h>

/**
 * SECTION:gcogen-signal
 * @title: Signals
 * @short_description: The emissions of a signal as a generator
 *
 * A signal cannot be held back, so its emissions queue up until they are pulled. They may come from
 * any thread.
 */

static void
copy_emission (gpointer copy, gconstpointer element)
{
  const GcogenEmission *emission = element;
  GValue *arguments = g_new0 (GValue, emission->n_arguments);

  for (guint i = 0; i < emission->n_arguments; i++)
    g_value_copy (&emission->arguments[i],
                  g_value_init (&arguments[i], G_VALUE_TYPE (&emission->arguments[i])));
  *(GcogenEmission *) copy = (GcogenEmission) { arguments, emission->n_arguments };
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
 *
 * Since: 1.0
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
 *
 * Since: 1.0
 */
GcogenReader *
gcogen_emission_create_reader (const GcogenEmission *self)
{
  return gcogen_reader_new_for_elements (gcogen_element_type_get (G_TYPE_VALUE), self->arguments,
                                         self->n_arguments);
}

static void
on_emission (GcogenListener *listener, const GValue *values, guint n_values, gpointer unused)
{
  GcogenEmission emission;

  copy_emission (&emission, &(GcogenEmission) { (GValue *) values + 1, n_values - 1 });
  if (!gcogen_listener_put (listener, &emission))
    clear_emission (&emission);
}

/**
 * gcogen_from_signal:
 * @object: (type GObject.Object): an object, which the generator does not keep alive
 * @detailed_signal: the name of one of its signals, such as `notify::title`
 * @max_emissions: the most emissions that may wait, or 0 for %GCOGEN_DEFAULT_MAX_EMISSIONS
 *
 * Gives the emissions of a signal from this call on, however late the first pull comes, and ends when
 * @object is disposed of. Any thread may emit, and any may pull. Listening never changes the result of
 * a signal. A blocking pull on this thread runs the present thread-default context, unless a main loop
 * does, so that an object which emits from there can.
 *
 * The generator fails with:
 *
 * - %G_IO_ERROR_NO_SPACE, after those that it has kept, if more than @max_emissions pile up;
 * - %G_IO_ERROR_NOT_CONNECTED if @object is freed before the first pull, and has never emitted;
 * - %G_IO_ERROR_INVALID_ARGUMENT if there is no such signal;
 * - %G_IO_ERROR_NOT_SUPPORTED if the signal has both a result and %G_SIGNAL_NO_HOOKS.
 *
 * Returns: (transfer full): a generator of #GcogenEmission
 *
 * Since: 1.0
 */
GcogenGenerator *
gcogen_from_signal (gpointer object, const char *detailed_signal, guint max_emissions)
{
  GcogenGenerator *generator;
  GcogenListener *listener;

  g_return_val_if_fail (G_IS_OBJECT (object), NULL);
  g_return_val_if_fail (detailed_signal != NULL, NULL);

  generator = gcogen_listener_new (GCOGEN_TYPE_EMISSION,
                                   max_emissions > 0 ? max_emissions : GCOGEN_DEFAULT_MAX_EMISSIONS,
                                   &listener);
  gcogen_listener_connect (listener, object, detailed_signal, on_emission, NULL, NULL);
  return generator;
}
