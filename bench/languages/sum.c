/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* The consumer in C of a script's producer. */

#include "sum.h"

static gboolean
add (const GValue *value, gpointer total)
{
  *(gint64 *) total += g_value_get_int64 (value);
  return TRUE;
}

gint64
sum_consume (GcogenGenerator *generator, GError **error)
{
  gint64 total = 0;

  gcogen_generator_foreach (generator, add, &total, NULL, error);
  return total;
}
