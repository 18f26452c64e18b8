/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/generator/gcogen-generator.h>

G_BEGIN_DECLS

/**
 * GCOGEN_DEFAULT_MAX_EMISSIONS:
 *
 * The most emissions that may wait for the consumer, unless the caller says otherwise.
 *
 * Since: 1.0
 */
#define GCOGEN_DEFAULT_MAX_EMISSIONS 1000000

#define GCOGEN_TYPE_EMISSION (gcogen_emission_get_type ())

typedef struct _GcogenEmission GcogenEmission;

/**
 * GcogenEmission:
 * @arguments: (array length=n_arguments): copies of the arguments, without the object itself
 * @n_arguments: how many there are
 *
 * One emission of a signal, as an inline element. What a %G_TYPE_POINTER argument points to is not
 * copied, and is probably gone.
 *
 * Since: 1.0
 */
struct _GcogenEmission
{
  GValue *arguments;
  guint n_arguments;
};

GCOGEN_API
GType gcogen_emission_get_type (void);

GCOGEN_API
const GValue *gcogen_emission_get_arguments (const GcogenEmission *self, guint *n_arguments);

GCOGEN_API
GcogenGenerator *gcogen_from_signal (gpointer object, const char *detailed_signal,
                                     guint max_emissions);

G_END_DECLS
