/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

/* Makes elements of the emissions of a signal, from any thread, and queues them for a generator. It
 * does not keep the object alive, and ends when that is disposed of. */
typedef struct _GcogenListener GcogenListener;

/* Runs in the emission. The first of the @values is the object. */
typedef void (*GcogenListenerFunc) (GcogenListener *listener, const GValue *values, guint n_values,
                                    gpointer user_data);

/* The generator keeps the @listener until it is closed. */
GcogenGenerator *gcogen_listener_new (GType element_type, guint max_waiting,
                                      GcogenListener **listener);

/* Listens from now on, or else fails the generator. */
void gcogen_listener_connect (GcogenListener *self, GObject *object, const char *detailed_signal,
                              GcogenListenerFunc func, gpointer user_data, GDestroyNotify destroy);

/* Moves an owned element in. If the result is FALSE, it is still the caller's. No code that a user
 * has supplied runs inside this call. */
gboolean gcogen_listener_put (GcogenListener *self, gconstpointer element);

/* Takes @error, which comes after the elements so far. */
void gcogen_listener_fail (GcogenListener *self, GError *error);
