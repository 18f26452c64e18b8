/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

/* A generator that is a struct and two functions, which are as in GcogenGeneratorInterface. */
typedef struct
{
  gsize state_size;
  GcogenStatus (*pull) (gpointer state, GcogenWaiter *waiter, GcogenRun *run, GError **error);
  gboolean (*close) (gpointer state, GcogenWaiter *waiter); /* optional */
} GcogenSourceFuncs;

/* Takes a copy of @state, which then never moves. */
GcogenGenerator *gcogen_source_new (GType element_type, const GcogenSourceFuncs *funcs,
                                    gconstpointer state);

gpointer gcogen_source_get_state (GcogenGenerator *source);
