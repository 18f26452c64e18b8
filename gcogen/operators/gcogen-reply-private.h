/* SPDX-License-Identifier: LGPL-2.1-or-later */

#pragma once

#include <gcogen/operators/gcogen-reply.h>

/* A caller's function on GValues, with what it takes to call it on raw elements. */
typedef struct
{
  GCallback func;
  gpointer data;
  GDestroyNotify destroy;
  const GcogenElementType *argument_type;
  const GcogenElementType *result_type;
} GcogenCallback;

void gcogen_callback_clear (GcogenCallback *self);

/* These call the function, from any thread's own stack. The first is a GcogenRawMapFunc and the
 * second a GcogenRawFilterFunc, whose data is the callback. */
gboolean gcogen_callback_map (gconstpointer element, gpointer result, gpointer self,
                              GError **error);
gboolean gcogen_callback_test (gconstpointer element, gpointer self, GError **error);

/* For a GcogenPairFunc. @first is of the argument type. */
gboolean gcogen_callback_join (GcogenCallback *self, gconstpointer first,
                               const GcogenElementType *second_type, gconstpointer second,
                               gpointer result, GError **error);

/* For a function that has given no result: it must not pass for the end. */
void gcogen_callback_ensure_error (GError **error);
